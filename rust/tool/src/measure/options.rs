// SPDX-License-Identifier: GPL-2.0

//! What to measure. `compare` hands these to the `run` in its guests as JSON.

use super::task::Policy;
use bytesize::ByteSize;
use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use std::time::Duration;

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize, ValueEnum)]
pub enum Workload {
    /// Tasks that wake each other inside the kernel, a ring on each CPU
    Ring,
    /// That ring, with a kernel thread as one member
    Kthread,
    /// One ring across CPUs, each of which goes idle in between
    Idle,
    /// Whole switches: two tasks pass a byte through pipes
    Pipe,
    /// Whole switches: two tasks wake each other through a futex
    Futex,
    /// Whole switches: two tasks call sched_yield()
    Yield,
    /// Page table teardown, by munmap()
    Munmap,
    /// Page table teardown, by fork() and exit()
    Exit,
    /// The command after "--"
    #[value(skip)]
    Command,
}

impl Workload {
    pub fn is_ring(self) -> bool {
        matches!(self, Self::Ring | Self::Kthread | Self::Idle)
    }

    pub fn is_teardown(self) -> bool {
        matches!(self, Self::Munmap | Self::Exit)
    }

    pub fn needs_module(self) -> bool {
        self.is_ring() || self.is_teardown()
    }
}

/// In the order of `enum sched_test_window`.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize, ValueEnum)]
pub enum Window {
    /// finish_task_switch()
    Finish,
    /// The address space step of context_switch()
    Mm,
    /// switch_to()
    Regs,
    /// From the top of __schedule() through finish_task_switch()
    Schedule,
    /// unmap_vmas()
    Unmap,
}

#[derive(Clone, Copy, Deserialize, PartialEq, Serialize, ValueEnum)]
pub enum Statistic {
    /// The mean without the lowest and the highest 1%
    Trimmed,
    Median,
    Mean,
    Min,
}

#[derive(clap::Args, Clone, Deserialize, Serialize)]
#[group(id = "measurement")]
#[command(next_help_heading = "Measurement")]
pub struct Options {
    /// What to run, separated by commas
    #[arg(long = "workload", short, value_name = "NAME", value_delimiter = ',')]
    pub workloads: Vec<Workload>,
    /// What to time in a ring, separated by commas
    #[arg(
        long = "window",
        value_name = "NAME",
        value_delimiter = ',',
        default_value = "finish"
    )]
    pub windows: Vec<Window>,
    /// Time all four windows of a switch, and show where its cost goes
    #[arg(long, conflicts_with = "windows")]
    pub breakdown: bool,
    /// CPUs in the kernel's syntax, such as 0,4-7 [default: the last isolated or else online one]
    #[arg(long, short, value_name = "LIST")]
    pub cpus: Option<String>,
    /// Tasks in each ring
    #[arg(long, value_name = "N", default_value_t = 2)]
    pub members: u32,
    /// Recorded rounds [default: by workload, and fewer under emulation]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub rounds: Option<u32>,
    /// Rounds before those [default: a tenth as many]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub warmup: Option<u32>,
    /// End a ring that takes longer than this
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = humantime::parse_duration)]
    pub deadline: Duration,
    /// The tasks' scheduling policy [default: fifo for root, else fair]
    #[arg(long)]
    pub policy: Option<Policy>,
    /// Make the tasks threads of one process
    #[arg(long)]
    pub threads: bool,
    /// Have the tasks opt in to IBPB, and check that they got it
    #[arg(long, conflicts_with = "threads")]
    pub ibpb: bool,
    /// Memory that each member of a ring reads in its turn, such as 32KiB
    #[arg(long, value_name = "SIZE", default_value = "0")]
    pub working_set: ByteSize,
    /// Stamp without a fence, as the published figures were
    #[arg(long)]
    pub raw: bool,
    /// Which of a window's figures stands for it [default: trimmed, or min for counted teardown]
    #[arg(long)]
    pub statistic: Option<Statistic>,
    /// Present pages in the mapping that is torn down, separated by commas
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "512", value_parser = clap::value_parser!(u32).range(1..=1 << 22))]
    pub pages: Vec<u32>,
    /// Their distances in pages: 1 is dense, 512 puts each in a page table of its own
    #[arg(long = "stride", value_name = "N", value_delimiter = ',', default_value = "1", value_parser = clap::value_parser!(u32).range(1..=1 << 18))]
    pub strides: Vec<u32>,
    /// A command to time, from start to exit
    #[arg(last = true)]
    pub command: Vec<String>,
}

/// The name that `value` has on the command line.
pub fn name_of(value: impl ValueEnum) -> String {
    value
        .to_possible_value()
        .map_or("command".into(), |it| it.get_name().into())
}
