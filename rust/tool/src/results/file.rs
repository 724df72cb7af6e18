// SPDX-License-Identifier: GPL-2.0

//! Saving, opening and merging results.

use super::Results;
use crate::atomic_file;
use anyhow::{ensure, Context, Result};
use serde::{Deserialize, Serialize};
use std::{fs, path::Path};

const FORMAT: &str = "sched-test-results";
const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Header {
    format: Option<String>,
    version: Option<u32>,
}

#[derive(Serialize)]
struct Saved<'a> {
    format: &'a str,
    version: u32,
    #[serde(flatten)]
    results: &'a Results,
}

impl Results {
    pub fn to_json(&self) -> Result<String> {
        let saved = Saved {
            format: FORMAT,
            version: VERSION,
            results: self,
        };
        Ok(serde_json::to_string(&saved)? + "\n")
    }

    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim_start_matches('\u{feff}');
        let header: Header = serde_json::from_str(text).context("it is damaged, or not JSON")?;
        ensure!(
            header.format.as_deref() == Some(FORMAT),
            "it is not a sched-test results file"
        );
        let version = header.version.context("it is damaged: it has no version")?;
        ensure!(
            version <= VERSION,
            "its format is version {version}, newer than this sched-test's {VERSION}: upgrade"
        );
        let results: Self = serde_json::from_str(text).context("it is damaged")?;
        for metric in results.boots.iter().flat_map(|boot| &boot.metrics) {
            ensure!(
                metric.value >= 0.0,
                "it is damaged: {} is negative",
                metric.name
            );
        }
        Ok(results)
    }

    pub fn open(path: &Path) -> Result<Self> {
        let open = || Self::parse(&fs::read_to_string(path)?);
        open().with_context(|| format!("cannot use {}", path.display()))
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        atomic_file::write(path, self.to_json()?.as_bytes())
    }

    /// Adds the kernels and boots of another file.
    pub fn merge(&mut self, other: Self) -> Result<()> {
        for kernel in other.kernels {
            match self.kernels.iter().find(|known| known.name == kernel.name) {
                Some(known) => ensure!(
                    known.key == kernel.key,
                    "two different kernels are called {:?} ({}, and {}): report on them apart",
                    kernel.name,
                    known.description,
                    kernel.description
                ),
                None => self.kernels.push(kernel),
            }
        }
        // Each file numbers its blocks from 0.
        let blocks = self.boots.iter().filter_map(|boot| boot.block);
        let used = blocks.max().map_or(0, |last| last.saturating_add(1));
        self.boots.extend(other.boots.into_iter().map(|mut boot| {
            boot.block = boot.block.map(|block| block.saturating_add(used));
            boot
        }));
        Ok(())
    }
}
