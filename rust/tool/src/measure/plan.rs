// SPDX-License-Identifier: GPL-2.0

//! One measurement, with its defaults filled in and its limits checked.

use super::{name_of, ring, task::Policy, Options, Statistic, Window, Workload};
use crate::{abi::*, results::Clock};
use anyhow::{ensure, Context, Result};
use itertools::{iproduct, Itertools};
use nix::unistd::geteuid;

pub struct Plan<'a> {
    pub options: &'a Options,
    pub workload: Workload,
    pub clock: Clock,
    window: Window,
    pub cpus: Vec<u32>,
    pub policy: Policy,
    pub rounds: u32,
    pub warmup: u32,
    /// Of a teardown's mapping; 1 for the other workloads.
    pub pages: u32,
    pub stride: u32,
}

fn default_rounds(options: &Options, workload: Workload, pages: u32, clock: Clock) -> u32 {
    // Counts do not vary, so a few hundred switches say all there is to say.
    let (switches, all_pages) = if clock == Clock::Real {
        (200_000, 1 << 18)
    } else {
        (1_000, 1 << 11)
    };
    match workload {
        _ if workload.is_teardown() => (all_pages / pages).clamp(4, 1000),
        Workload::Ring | Workload::Kthread => (switches / options.members.max(1)).max(2),
        _ => switches / 2,
    }
}

impl<'a> Plan<'a> {
    /// `choose_cpus` is given the user's list, and how many to pick without one.
    pub fn all(
        options: &'a Options,
        clock: Clock,
        choose_cpus: impl Fn(Option<&str>, usize) -> Result<Vec<u32>>,
    ) -> Result<Vec<Self>> {
        let mut workloads = options.workloads.clone();
        workloads.extend((!options.command.is_empty()).then_some(Workload::Command));
        workloads.extend(workloads.is_empty().then_some(Workload::Ring));

        let mut plans = Vec::new();
        for workload in workloads {
            let windows: &[_] = match workload {
                _ if !workload.is_ring() => &[Window::Unmap],
                _ if options.breakdown => {
                    &[Window::Mm, Window::Regs, Window::Finish, Window::Schedule]
                }
                _ => &options.windows,
            };
            let mut cpus = choose_cpus(
                options.cpus.as_deref(),
                if workload == Workload::Idle { 2 } else { 1 },
            )?;
            if !workload.is_ring() && workload != Workload::Command {
                cpus = cpus.pop().into_iter().collect();
            }
            // A stranger's command could keep a CPU for ever, so it is real-time only on request.
            let is_fifo = geteuid().is_root() && workload != Workload::Command;
            let (sizes, strides): (&[_], &[_]) = match workload.is_teardown() {
                true => (&options.pages, &options.strides),
                false => (&[1], &[1]),
            };
            for (&window, &stride, &pages) in iproduct!(windows, strides, sizes) {
                let rounds = options
                    .rounds
                    .unwrap_or(default_rounds(options, workload, pages, clock));
                let plan = Self {
                    options,
                    workload,
                    clock,
                    window,
                    cpus: cpus.clone(),
                    policy: options.policy.unwrap_or(if is_fifo {
                        Policy::Fifo
                    } else {
                        Policy::Fair
                    }),
                    rounds,
                    warmup: options.warmup.unwrap_or(rounds.div_ceil(10)),
                    pages,
                    stride,
                };
                ensure!(!plan.cpus.is_empty(), "the list of CPUs is empty");
                if workload.is_ring() {
                    ring::check(&plan).with_context(|| plan.name())?;
                }
                plans.push(plan);
            }
        }
        let identity = |plan: &Self| (plan.name(), plan.pages, plan.stride);
        Ok(plans.into_iter().unique_by(identity).collect())
    }

    /// A request with a fresh key, and without its pointer to the CPUs.
    pub fn request(&self) -> sched_test_run {
        let members = self.options.members;
        let (workload, members) = match self.workload {
            Workload::Ring => (SCHED_TEST_RING, members),
            Workload::Kthread => (SCHED_TEST_KTHREAD, members.saturating_sub(1)),
            Workload::Idle => (SCHED_TEST_IDLE, 1),
            _ => (SCHED_TEST_WATCH, 0),
        };
        let in_ring = |rounds| if self.workload.is_ring() { rounds } else { 0 };
        sched_test_run {
            key: fastrand::u64(..),
            nr_cpus: self.cpus.len() as u32,
            workload,
            window: self.window as u32,
            members,
            rounds: in_ring(self.rounds),
            warmup: in_ring(self.warmup),
            timeout_ms: self
                .options
                .deadline
                .as_millis()
                .try_into()
                .unwrap_or(u32::MAX),
            flags: if self.options.raw { SCHED_TEST_RAW } else { 0 },
            ..Default::default()
        }
    }

    pub fn statistic(&self) -> Statistic {
        // A long window meets timer ticks and wide buckets, and only its least count is exact.
        let is_counted_teardown = self.workload.is_teardown() && self.clock == Clock::Instructions;
        let default = if is_counted_teardown {
            Statistic::Min
        } else {
            Statistic::Trimmed
        };
        self.options.statistic.unwrap_or(default)
    }

    pub fn name(&self) -> String {
        match self.workload.is_ring() {
            true => format!("{}/{}", name_of(self.workload), name_of(self.window)),
            false => name_of(self.workload),
        }
    }

    /// All else that two figures must share to be compared.
    pub fn settings(&self, ibpb: bool) -> String {
        let (options, workload) = (self.options, self.workload);
        let tasks = if options.threads {
            "threads"
        } else {
            "processes"
        };
        let policy = name_of(self.policy);
        let mut words = vec![match workload {
            Workload::Ring | Workload::Kthread => format!("{} {policy} {tasks}", options.members),
            Workload::Command => format!("{}, {policy}", options.command.join(" ")),
            _ if workload.is_teardown() => {
                format!("per page, {} pages, stride {}", self.pages, self.stride)
            }
            _ => format!("{policy} {tasks}"),
        }];
        let mut add = |condition: bool, word: String| words.extend(condition.then_some(word));
        add(self.cpus.len() > 1, format!("{} CPUs", self.cpus.len()));
        add(
            workload.is_ring() && options.working_set.0 > 0,
            format!("{} bytes read", options.working_set.0),
        );
        add(workload.needs_module() && options.raw, "raw stamps".into());
        add(
            workload.needs_module() && self.statistic() != Statistic::Trimmed,
            name_of(self.statistic()),
        );
        add(ibpb, "IBPB".into());
        words.join(", ")
    }
}
