// SPDX-License-Identifier: GPL-2.0

//! `sched-test exec`.

use crate::{
    guest::{self, channel::Frame, Guest},
    kernel::{Kernel, Module, Spec},
};
use anyhow::Result;
use std::io::{self, Write};

#[derive(clap::Args)]
pub struct Args {
    /// A shell script as one argument, or a program and its arguments
    #[arg(last = true, required = true)]
    command: Vec<String>,
    #[command(flatten)]
    spec: Spec,
    #[command(flatten)]
    guest: guest::Options,
}

impl Args {
    pub fn run(self) -> Result<u8> {
        let job = match &self.command[..] {
            [script] => script.clone(),
            words => shlex::try_join(words.iter().map(String::as_str))?,
        };
        self.guest.check()?;
        let kernel = Kernel::build(&self.spec, Module::IfProbed)?;
        Guest::start(&kernel, &self.guest.settled(&kernel)?, &job)?.stream(|frame| {
            match frame {
                Frame::Stdout(bytes) => io::stdout().write_all(&bytes)?,
                Frame::Stderr(bytes) => io::stderr().write_all(&bytes)?,
                Frame::Exit(_) => {}
            }
            Ok(())
        })
    }
}
