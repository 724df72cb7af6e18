// SPDX-License-Identifier: GPL-2.0

//! The few requests that are made of QEMU's gdb stub.

use anyhow::{ensure, Context, Result};
use std::{
    io::{BufRead, BufReader, Read, Write},
    process::{Child, ChildStdin, ChildStdout},
};

pub struct Stub {
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Stub {
    /// `qemu` must have been started with `-gdb stdio`.
    pub fn of(qemu: &mut Child) -> Result<Self> {
        Ok(Self {
            requests: qemu.stdin.take().context("no pipe to QEMU")?,
            replies: BufReader::new(qemu.stdout.take().context("no pipe from QEMU")?),
        })
    }

    fn receive(&mut self) -> Result<String> {
        let mut reply = Vec::new();
        self.replies.skip_until(b'$')?;
        self.replies.read_until(b'#', &mut reply)?;
        self.replies
            .read_exact(&mut [0; 2])
            .context("the guest stopped")?;
        reply.pop();
        self.requests.write_all(b"+").context("the guest stopped")?;
        Ok(String::from_utf8(reply)?)
    }

    fn send(&mut self, request: &str) -> Result<()> {
        let checksum = request.bytes().fold(0, u8::wrapping_add);
        let packet = format!("${request}#{checksum:02x}");
        Ok(self.requests.write_all(packet.as_bytes())?)
    }

    fn ask(&mut self, request: &str) -> Result<String> {
        self.send(request)?;
        self.receive()
    }

    /// Lets the guest run on to its end.
    pub fn resume(&mut self) -> Result<()> {
        self.send("c")
    }

    pub fn run_to(&mut self, address: u64) -> Result<()> {
        ensure!(
            self.ask(&format!("Z1,{address:x},1"))? == "OK",
            "QEMU refused a breakpoint"
        );
        ensure!(self.ask("c")?.starts_with("T05"), "the guest stopped");
        self.ask(&format!("z1,{address:x},1")).map(drop)
    }

    /// Runs a monitor command and returns what it printed, which for ours means an error.
    pub fn monitor(&mut self, command: &str) -> Result<String> {
        let (mut reply, mut printed) = (
            self.ask(&format!("qRcmd,{}", hex::encode(command)))?,
            Vec::new(),
        );
        while let Some(text) = reply.strip_prefix('O').filter(|_| reply != "OK") {
            printed.extend(hex::decode(text)?);
            reply = self.receive()?;
        }
        Ok(String::from_utf8_lossy(&printed).into())
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        let request = format!("M{address:x},{:x}:{}", bytes.len(), hex::encode(bytes));
        ensure!(
            self.ask(&request)? == "OK",
            "cannot write the guest at {address:#x}"
        );
        Ok(())
    }

    pub fn read(&mut self, address: u64, length: u64) -> Result<Vec<u8>> {
        let reply = self.ask(&format!("m{address:x},{length:x}"))?;
        hex::decode(reply).with_context(|| format!("cannot read the guest at {address:#x}"))
    }
}
