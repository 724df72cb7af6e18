// SPDX-License-Identifier: GPL-2.0

//! Which switch is traced, and the guest's job that makes it.

use crate::{
    kernel::{Kernel, Module},
    measure::{name_of, task::Policy, Window},
};
use anyhow::{ensure, Result};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Workload {
    /// Two tasks that call sched_yield()
    Yield,
    /// Two tasks that pass a byte through pipes
    Pipe,
    /// Two tasks that wake each other through a futex
    Futex,
    /// The module's ring
    Ring,
    /// From a member of the module's ring to a kernel thread
    ToKthread,
    /// From that kernel thread back
    FromKthread,
    /// From a task that sleeps to idle
    ToIdle,
    /// From idle back
    FromIdle,
}

/// Which switch to trace.
#[derive(clap::Args, Clone, Copy)]
pub struct Scenario {
    /// What makes the switches
    #[arg(long, short, default_value = "yield")]
    pub workload: Workload,
    /// The scheduling policy of its tasks
    #[arg(long, default_value = "fifo")]
    pub policy: Policy,
    /// Make them threads of one process
    #[arg(long)]
    pub threads: bool,
    /// Build the probe in, arm this window on the ring, and count the window too
    #[arg(long, value_name = "WINDOW")]
    pub armed: Option<Window>,
}

impl Scenario {
    fn run_workload(&self) -> Option<String> {
        match self.workload {
            Workload::ToKthread | Workload::FromKthread => Some("kthread".into()),
            Workload::ToIdle | Workload::FromIdle => None,
            Workload::Yield if self.armed.is_some() => Some("ring".into()),
            other => Some(name_of(other)),
        }
    }

    pub fn check(&self) -> Result<()> {
        let can_arm = self.module() == Module::Always && self.armed != Some(Window::Unmap);
        ensure!(
            self.armed.is_none() || can_arm,
            "--armed takes a window of the switch, and the ring or a kthread workload"
        );
        Ok(())
    }

    pub fn module(&self) -> Module {
        match self.run_workload().as_deref() {
            Some("ring" | "kthread") => Module::Always,
            _ => Module::IfProbed,
        }
    }

    pub(super) fn job(&self, kernel: &Kernel, cpu: u32) -> Result<String> {
        let placing = format!("--cpus {cpu} --policy {}", name_of(self.policy));
        let load = if self.module() == Module::Always {
            kernel.module_loader()?
        } else {
            ""
        };
        let workload = self.run_workload().map_or(format!("nap {cpu} {}", name_of(self.policy)), |name| {
            let threads = if self.threads { "--threads" } else { "" };
            let window = name_of(self.armed.unwrap_or(Window::Finish));
            format!("run -w {name} {placing} {threads} --window {window} --warmup 1 --rounds 10000000")
        });
        // Whichever of the two fails first ends the job.
        Ok(format!(
            "{{ sched-test mark {cpu} || kill $$; }} &\n{load}sched-test {workload}"
        ))
    }

    pub(super) fn describe(&self) -> String {
        let is_two_way = matches!(self.workload, Workload::Yield | Workload::Ring);
        let name = self
            .run_workload()
            .filter(|_| is_two_way)
            .unwrap_or(name_of(self.workload));
        let tasks = if self.threads { "threads" } else { "processes" };
        format!("{name}, {} {tasks}", name_of(self.policy))
    }

    /// Whether a switch that does or does not enter the address space code is the one wanted.
    pub(super) fn wants(&self, enters_mm_code: bool) -> bool {
        match self.workload {
            Workload::ToKthread | Workload::ToIdle => !enters_mm_code,
            Workload::FromKthread | Workload::FromIdle => enters_mm_code,
            _ => true,
        }
    }
}
