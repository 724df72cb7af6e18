// SPDX-License-Identifier: GPL-2.0

//! A guest's output, as numbered and checksummed lines on a serial port. Other text on the port
//! is ignored, and a line that was lost or damaged is an error, never a shorter result.

use anyhow::{bail, ensure, Context, Result};
use base64::{prelude::BASE64_STANDARD as BASE64, Engine};
use itertools::Itertools;

const MARK: &str = "@sched-test ";
/// Keeps a line within what the kernel's log takes as one record.
pub const MAX_PAYLOAD: usize = 512;

#[derive(Clone, Debug, PartialEq)]
pub enum Frame {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
    Exit(u8),
}

pub fn encode(number: u64, frame: &Frame) -> String {
    let (kind, payload) = match frame {
        Frame::Stdout(bytes) => ('o', &bytes[..]),
        Frame::Stderr(bytes) => ('e', &bytes[..]),
        Frame::Exit(status) => ('x', std::slice::from_ref(status)),
    };
    let body = format!("{number} {kind} {}", BASE64.encode(payload));
    format!("{MARK}{body} {:08x}\n", crc32fast::hash(body.as_bytes()))
}

#[derive(Default)]
pub struct Decoder {
    expected: u64,
}

impl Decoder {
    /// The frame in `line`, if it holds one.
    pub fn decode(&mut self, line: &str) -> Result<Option<Frame>> {
        let Some((_, text)) = line.split_once(MARK) else {
            return Ok(None);
        };
        let damaged = "a line of the guest's output was damaged on its way";
        let (body, checksum) = text.trim_end().rsplit_once(' ').context(damaged)?;
        ensure!(
            checksum == format!("{:08x}", crc32fast::hash(body.as_bytes())),
            damaged
        );
        let (number, kind, payload) = body.split(' ').collect_tuple().context(damaged)?;
        ensure!(
            number == self.expected.to_string(),
            "a line of the guest's output was lost"
        );
        self.expected += 1;
        Ok(Some(match (kind, &BASE64.decode(payload)?[..]) {
            ("o", bytes) => Frame::Stdout(bytes.into()),
            ("e", bytes) => Frame::Stderr(bytes.into()),
            ("x", &[status]) => Frame::Exit(status),
            _ => bail!(damaged),
        }))
    }
}
