// SPDX-License-Identifier: GPL-2.0

//! What a stretch of an executed path adds up to.

use super::decode::{Instruction, Kind};
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// An instruction, as it ran.
#[derive(Clone)]
pub struct Step {
    pub instruction: Instruction,
    pub function: String,
    pub offset: u64,
    /// Whether the instruction that ran next is not the next one in memory.
    pub taken: bool,
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Counts {
    pub instructions: u64,
    pub calls: u64,
    pub returns: u64,
    pub taken_branches: u64,
    pub cache_lines: u64,
    pub pages: u64,
    pub costly: BTreeMap<String, u64>,
}

impl Counts {
    pub const HEADINGS: [&str; 6] = [
        "instructions",
        "calls",
        "returns",
        "taken",
        "lines",
        "pages",
    ];

    pub fn of<'a>(steps: impl Iterator<Item = &'a Step> + Clone) -> Self {
        let instructions = || steps.clone().map(|step| &step.instruction);
        let of_kind = |kind| instructions().filter(|it| it.kind == kind).count() as u64;
        let blocks = |size: u64| {
            let ends = instructions().flat_map(|it| [it.address, it.address + it.length - 1]);
            ends.map(|address| address / size).unique().count() as u64
        };
        let costly = instructions().filter_map(|it| it.costly).counts();
        Self {
            instructions: instructions().count() as u64,
            calls: of_kind(Kind::Call),
            returns: of_kind(Kind::Return),
            taken_branches: steps.clone().filter(|step| step.taken).count() as u64,
            cache_lines: blocks(64),
            pages: blocks(4096),
            costly: costly
                .into_iter()
                .map(|(class, n)| (class.into(), n as u64))
                .collect(),
        }
    }

    /// In the order of [`Self::HEADINGS`].
    pub fn columns(&self) -> [u64; 6] {
        [
            self.instructions,
            self.calls,
            self.returns,
            self.taken_branches,
            self.cache_lines,
            self.pages,
        ]
    }
}
