// SPDX-License-Identifier: GPL-2.0

//! What a guest is given, and how it is booted.

use super::{
    clocks,
    qemu::{self, Accelerator},
};
use crate::kernel::Kernel;
use anyhow::{ensure, Result};
use std::{path::PathBuf, time::Duration};

#[derive(clap::Args, Clone)]
#[group(id = "guest")]
#[command(next_help_heading = "Guest")]
pub struct Options {
    /// More for the kernel's command line
    #[arg(
        long,
        value_name = "WORDS",
        default_value = "",
        hide_default_value = true
    )]
    pub append: String,
    /// Put this file or folder into the guest's /, with the libraries it needs (repeatable)
    #[arg(long = "file", value_name = "PATH")]
    pub files: Vec<PathBuf>,
    /// CPUs in the guest
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..256))]
    pub smp: u32,
    /// Memory in the guest
    #[arg(long, value_name = "MIB", default_value_t = 512)]
    pub memory: u32,
    /// QEMU's -cpu
    #[arg(long, value_name = "MODEL")]
    pub cpu_model: Option<String>,
    /// How QEMU runs the guest
    #[arg(long, default_value = "auto")]
    pub accel: Accelerator,
    /// Emulate CPUs in parallel, which finds races but counts nothing. QEMU 7.2 sometimes crashes a
    /// kernel that patches its own code this way
    #[arg(long)]
    pub parallel: bool,
    /// Give up on a boot after this long
    #[arg(long, value_name = "TIME", default_value = "5min", value_parser = humantime::parse_duration)]
    pub timeout: Duration,
    /// Instead of QEMU, a shell command that boots $KERNEL with $INITRAMFS and $CMDLINE, and
    /// prints the console
    #[arg(long, value_name = "COMMAND")]
    pub boot_command: Option<String>,
}

impl Options {
    /// Refuses what is wrong whatever the kernel, before one is built.
    pub fn check(&self) -> Result<()> {
        for file in &self.files {
            ensure!(file.exists(), "--file {}: no such file", file.display());
        }
        Ok(())
    }

    /// These options, with the accelerator decided.
    pub fn settled(&self, kernel: &Kernel) -> Result<Self> {
        Ok(Self {
            accel: qemu::choose(kernel, self)?,
            ..self.clone()
        })
    }

    pub fn counts_instructions(&self) -> bool {
        self.accel == Accelerator::Tcg && !self.parallel
    }

    pub fn command_line(&self, kernel: &Kernel) -> Result<String> {
        let mut line = format!("console={}", kernel.arch.console);
        line += " loglevel=5 panic=-1 oops=panic printk.devkmsg=on";
        if self.accel == Accelerator::Tcg {
            line += " nokaslr norandmaps no_timer_check tsc=reliable ";
            line += crate::measure::counter::EMULATED_WORD;
        }
        if self.counts_instructions() {
            line += &format!(" {}", clocks::parameters(kernel)?);
        }
        Ok(format!("{line} {}", self.append).trim_end().into())
    }
}
