// SPDX-License-Identifier: GPL-2.0

//! The command line, and `/init` in a guest.

use clap::Parser;
use sched_test::{commands::Command, guest};
use std::process::ExitCode;

/// Tells our failure from that of a guest's command, and makes `git bisect run` skip the commit.
const FAILED: u8 = 125;

fn main() -> ExitCode {
    let status = if guest::init::is_init() {
        guest::init::run()
    } else {
        Command::parse().run()
    };
    ExitCode::from(status.unwrap_or_else(|error| {
        eprintln!("sched-test: {error:#}");
        FAILED
    }))
}
