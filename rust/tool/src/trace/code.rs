// SPDX-License-Identifier: GPL-2.0

//! The guest's code, read and decoded on demand.

use super::decode::{Decoder, Instruction};
use crate::guest::gdb::Stub;
use anyhow::Result;
use std::collections::HashMap;

pub struct Code {
    stub: Stub,
    decode: Decoder,
    blocks: HashMap<u64, Vec<u8>>,
}

impl Code {
    pub fn new(stub: Stub, decode: Decoder) -> Self {
        Self {
            stub,
            decode,
            blocks: HashMap::new(),
        }
    }

    pub fn at(&mut self, address: u64) -> Result<Instruction> {
        const BLOCK: u64 = 512;
        const LONGEST: usize = 15;
        let start = address - address % BLOCK;
        if !self.blocks.contains_key(&start) {
            let mut bytes = self.stub.read(start, BLOCK)?;
            bytes.extend(
                self.stub
                    .read(start + BLOCK, LONGEST as u64)
                    .unwrap_or_default(),
            );
            self.blocks.insert(start, bytes);
        }
        (self.decode)(address, &self.blocks[&start][(address - start) as usize..])
    }
}
