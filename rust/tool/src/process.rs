// SPDX-License-Identifier: GPL-2.0

//! Other programs: running them, and making sure that none outlives this one.

use anyhow::{ensure, Context, Result};
use itertools::Itertools;
use nix::sys::{prctl, signal::Signal};
use std::{
    io::{Seek, Write},
    os::unix::process::CommandExt,
    process::{Child, Command},
};

pub trait Run {
    /// Its standard output. Failure is an error that carries its standard error.
    fn bytes(&mut self) -> Result<Vec<u8>>;

    fn text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).trim_end().into())
    }

    fn feed(&mut self, input: &[u8]) -> Result<&mut Self>;

    /// Starts it so that it gets `SIGTERM` when the calling thread ends, however that happens.
    fn spawn_tied(&mut self) -> Result<Child>;
}

fn cannot_run(command: &Command) -> String {
    let program = command.get_program().display();
    format!("cannot run {program} (see \"sched-test doctor\")")
}

impl Run for Command {
    fn bytes(&mut self) -> Result<Vec<u8>> {
        let output = self.output().with_context(|| cannot_run(self))?;
        ensure!(
            output.status.success(),
            "{} failed: {}",
            self.get_program().display(),
            last_lines(&String::from_utf8_lossy(&output.stderr), 15)
        );
        Ok(output.stdout)
    }

    fn feed(&mut self, input: &[u8]) -> Result<&mut Self> {
        let mut file = tempfile::tempfile()?;
        file.write_all(input)?;
        file.rewind()?;
        Ok(self.stdin(file))
    }

    fn spawn_tied(&mut self) -> Result<Child> {
        // SAFETY: prctl() is safe between fork and exec.
        unsafe { self.pre_exec(|| Ok(prctl::set_pdeathsig(Signal::SIGTERM)?)) };
        self.spawn().with_context(|| cannot_run(self))
    }
}

pub fn last_lines(text: &str, count: usize) -> String {
    text.lines().tail(count).join("\n")
}
