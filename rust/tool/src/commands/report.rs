// SPDX-License-Identifier: GPL-2.0

//! `sched-test report`.

use super::show;
use crate::{report, results::Results};
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// Results from "compare" or "run --output", from one machine or several
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    report: report::Options,
}

impl Args {
    pub fn run(self) -> Result<u8> {
        let mut results = Results::default();
        for file in &self.files {
            results.merge(Results::open(file)?)?;
        }
        let (text, status) = report::render(&results, &self.report)?;
        show(text).map(|()| status)
    }
}
