// SPDX-License-Identifier: GPL-2.0

//! The subcommands. Data goes to standard output, progress to standard error.

mod apply;
mod build;
mod cache;
mod compare;
mod doctor;
mod exec;
mod kbuild;
mod published;
mod report;
mod run;
mod sides;
mod trace;
mod watch;

use crate::{measure::task::Policy, trace::marker};
use anyhow::Result;
use clap::CommandFactory;
use std::{
    fmt::Display,
    io::{self, ErrorKind, Write},
    path::PathBuf,
};

/// Takes a Linux patch to a verdict on what it does to a context switch.
#[derive(clap::Parser)]
#[command(name = "sched-test", version)]
pub enum Command {
    /// Build, boot, measure and judge some kernels; the first is the baseline
    Compare(Box<compare::Args>),
    /// Show exactly what one switch executes
    Trace(trace::Args),
    /// Measure the running kernel
    Run(run::Args),
    /// Record the real switches of the running kernel, with live histograms
    Watch(watch::Args),
    /// Tables, verdicts and plots from saved results
    Report(report::Args),
    /// Make the published series' own table, with both compilers
    Published(published::Args),
    /// Build one kernel, and print where its files are
    Build(build::Args),
    /// Run a shell command in a kernel's guest
    Exec(exec::Args),
    /// Put a series, the probe and the module into a kernel tree
    Apply(apply::Args),
    /// Run make with the pinned compilers
    Make(kbuild::MakeArgs),
    /// Build sched_test.ko against a patched and built kernel
    Module(kbuild::ModuleArgs),
    /// Say what this machine can build and measure, and how to fix what it cannot
    Doctor(doctor::Args),
    /// List or prune the cache
    Cache(cache::Args),
    /// Print completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write the manual pages into a folder
    Man {
        /// Such as ~/.local/share/man/man1
        folder: PathBuf,
    },
    #[command(hide = true)]
    Mark { cpu: u32 },
    #[command(hide = true)]
    Nap { cpu: u32, policy: Policy },
}

/// Prints `text` as it is. A reader that has seen enough, such as `head`, is no error.
fn show(text: impl Display) -> Result<()> {
    match write!(io::stdout(), "{text}") {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}

fn show_json(value: &impl serde::Serialize) -> Result<()> {
    show(serde_json::to_string_pretty(value)? + "\n")
}

impl Command {
    /// Returns the exit status.
    pub fn run(self) -> Result<u8> {
        match self {
            Self::Compare(args) => return args.run(),
            Self::Report(args) => return args.run(),
            Self::Exec(args) => return args.run(),
            Self::Make(args) => return args.run(),
            Self::Doctor(args) => return args.run(),
            Self::Watch(args) => return args.run(),
            Self::Trace(args) => args.run()?,
            Self::Run(args) => args.run()?,
            Self::Published(args) => args.run()?,
            Self::Build(args) => args.run()?,
            Self::Apply(args) => args.run()?,
            Self::Module(args) => args.run()?,
            Self::Cache(args) => args.run()?,
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "sched-test", &mut script);
                show(String::from_utf8(script)?)?;
            }
            Self::Man { folder } => {
                std::fs::create_dir_all(&folder)?;
                clap_mangen::generate_to(Self::command(), folder)?;
            }
            Self::Mark { cpu } => marker::mark(cpu)?,
            Self::Nap { cpu, policy } => marker::nap(cpu, policy)?,
        }
        Ok(0)
    }
}
