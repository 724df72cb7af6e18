// SPDX-License-Identifier: GPL-2.0

//! Where a comparison saves its results, and what becomes of a file that is already there.

use crate::{
    atomic_file,
    results::{Boot, Results},
};
use anyhow::{ensure, Context, Result};
use std::{
    fs,
    path::{Path, PathBuf},
    process,
    time::SystemTime,
};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Results")]
pub struct Output {
    /// The results file [default: a new one in ~/.local/state/sched-test]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Keep the boots in that file, and make the rest
    #[arg(long, requires = "output")]
    resume: bool,
    /// Replace that file
    #[arg(long, requires = "output", conflicts_with = "resume")]
    force: bool,
}

impl Output {
    /// Refuses a path that cannot be used, before any work is done.
    pub fn path(&self) -> Result<PathBuf> {
        let Some(path) = &self.output else {
            let folder = dirs::state_dir()
                .context("HOME is not set")?
                .join("sched-test");
            fs::create_dir_all(&folder)
                .with_context(|| format!("creating {}", folder.display()))?;
            let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
            return Ok(folder.join(format!("{}-{}.json", now.replace(':', ""), process::id())));
        };
        let name = path.display();
        atomic_file::check(path)?;
        ensure!(
            !path.exists() || self.resume || self.force,
            "{name} exists: add --resume or --force"
        );
        if self.resume && path.exists() {
            Results::open(path)?;
        }
        Ok(path.clone())
    }

    pub fn finished_boots(&self, path: &Path, plan: &str) -> Result<Vec<Boot>> {
        let name = path.display();
        eprintln!("results go to {name}");
        if self.force || !path.exists() {
            return Ok(Vec::new());
        }
        ensure!(self.resume, "{name} has appeared meanwhile");
        let saved = Results::open(path)?;
        ensure!(
            saved.plan.as_deref() == Some(plan),
            "{name} is from other kernels or options, so it cannot be resumed with these"
        );
        Ok(saved.boots)
    }
}
