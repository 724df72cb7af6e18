// SPDX-License-Identifier: GPL-2.0

//! The cost of a whole switch, from two tasks on one CPU. It needs no module and no privilege.

use super::{
    counter,
    mapping::Mapping,
    task::{self, Team},
    Plan, Workload,
};
use crate::results::Clock;
use anyhow::Result;
use itertools::Itertools;
use nix::{
    errno::Errno,
    sched::{sched_getcpu, sched_yield},
    sys::resource::{getrusage, UsageWho},
    unistd::{pipe, read, write},
};
use statrs::statistics::Statistics;
use std::{
    os::fd::OwnedFd,
    sync::{
        atomic::{AtomicU64, Ordering::SeqCst},
        Arc,
    },
    thread,
    time::Duration,
};

/// Round trips that are timed together: short enough that most batches meet no interrupt.
const BATCH: u32 = 25;
/// A pair keeps whatever luck it has with its stacks and pipes, so a run is split among several.
const MAX_PAIRS: u32 = 50;
const ROUNDS_A_PAIR: u32 = 2000;

/// The shared words. Two follow for each batch: its ticks, and those of the multiplications after it.
const TURN: usize = 0;
const SWITCHES: usize = 1;
const BATCHES: usize = 2;

struct Court {
    workload: Workload,
    pipes: [(OwnedFd, OwnedFd); 2],
    shared: Mapping,
    times_clock: bool,
}

#[derive(Default)]
pub struct Rally {
    /// Counter ticks a switch, in each batch.
    pub batches: Vec<f64>,
    /// Counter ticks a multiplication, after each batch.
    multiplications: Vec<f64>,
    /// Of the serving tasks, as the kernel counted them.
    switches: u64,
}

impl Rally {
    /// Ticks a multiplication around the fastest batches, which are those that give the figure.
    pub fn multiplication(&self) -> f64 {
        let both = self.batches.iter().zip(&self.multiplications);
        let fastest = both.k_smallest_by(self.batches.len().div_ceil(5), |a, b| a.0.total_cmp(b.0));
        // A mean sees between a coarse counter's steps, once interrupts have been left out.
        let kept = (9 * fastest.len()).div_ceil(10);
        fastest
            .map(|it| *it.1)
            .k_smallest_by(kept, f64::total_cmp)
            .mean()
    }

    /// Whether there was one switch for each pass, within 1%.
    pub fn switches_match(&self) -> bool {
        let rounds = self.batches.len() as u64 * u64::from(BATCH);
        self.switches.abs_diff(rounds) <= rounds / 100
    }
}

fn futex(word: &AtomicU64, operation: i32, value: u64) {
    // SAFETY: Both architectures are little-endian, so the word starts with its low half. Callers
    // look at the word again, which makes the result of no interest.
    unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), operation, value, 0usize) };
}

fn own_switches() -> nix::Result<u64> {
    let usage = getrusage(UsageWho::RUSAGE_THREAD)?;
    Ok((usage.voluntary_context_switches() + usage.involuntary_context_switches()) as u64)
}

impl Court {
    fn word(&self, index: usize) -> &AtomicU64 {
        &self.shared.words()[index]
    }

    fn batches(&self) -> &[[AtomicU64; 2]] {
        self.shared.words()[BATCHES..].as_chunks().0
    }

    fn pass_to(&self, side: usize) -> nix::Result<()> {
        if self.workload == Workload::Pipe {
            return write(&self.pipes[side].1, &[0]).map(drop);
        }
        self.word(TURN).store(side as u64, SeqCst);
        if self.workload == Workload::Futex {
            futex(self.word(TURN), libc::FUTEX_WAKE, 1);
        }
        Ok(())
    }

    fn wait_for_turn(&self, side: usize) -> nix::Result<()> {
        if self.workload == Workload::Pipe {
            return read(&self.pipes[side].0, &mut [0]).map(drop);
        }
        while self.word(TURN).load(SeqCst) != side as u64 {
            match self.workload {
                Workload::Futex => futex(self.word(TURN), libc::FUTEX_WAIT, 1 - side as u64),
                _ => sched_yield()?,
            }
        }
        Ok(())
    }

    fn rally(&self, rounds: u32) -> nix::Result<()> {
        (0..rounds).try_for_each(|_| self.pass_to(1).and_then(|()| self.wait_for_turn(0)))
    }

    fn serve(&self, cpu: u32, warmup: u32) -> nix::Result<()> {
        self.rally(warmup)?;
        let before = own_switches()?;
        for [batch, multiplications] in self.batches() {
            let start = counter::read();
            self.rally(BATCH)?;
            batch.store(counter::read().wrapping_sub(start), SeqCst);
            if self.times_clock {
                multiplications.store(counter::time_multiplications(), SeqCst);
            }
            stay_on(cpu)?;
        }
        self.word(SWITCHES).store(own_switches()? - before, SeqCst);
        Ok(())
    }

    fn answer(&self, cpu: u32, rounds: u64) -> nix::Result<()> {
        (0..rounds).try_for_each(|_| self.wait_for_turn(1).and_then(|()| self.pass_to(0)))?;
        stay_on(cpu)
    }
}

fn stay_on(cpu: u32) -> nix::Result<()> {
    (sched_getcpu()? == cpu as usize)
        .then_some(())
        .ok_or(Errno::EXDEV)
}

/// Adds what one pair of tasks does to `rally`.
fn play(plan: &Plan, batches: u32, warmup: u32, rally: &mut Rally) -> Result<()> {
    let court = Arc::new(Court {
        workload: plan.workload,
        pipes: [pipe()?, pipe()?],
        shared: Mapping::shared(BATCHES + 2 * batches as usize)?,
        times_clock: plan.clock == Clock::Real,
    });
    let (cpu, rounds) = (
        plan.cpus[0],
        u64::from(warmup) + u64::from(batches) * u64::from(BATCH),
    );
    let (mut team, server, other) = (Team::default(), court.clone(), court.clone());
    team.start(plan.options.threads, move || other.answer(cpu, rounds))?;
    team.start(plan.options.threads, move || server.serve(cpu, warmup))?;
    team.finish()?;

    let each = |ticks: &AtomicU64, count: u32| ticks.load(SeqCst) as f64 / f64::from(count);
    for [batch, multiplications] in court.batches() {
        rally.batches.push(each(batch, 2 * BATCH));
        rally
            .multiplications
            .push(each(multiplications, counter::MULTIPLICATIONS));
    }
    rally.switches += court.word(SWITCHES).load(SeqCst);
    Ok(())
}

pub fn run(plan: &Plan) -> Result<Rally> {
    task::pin(plan.cpus[0])?;
    // A task left waiting behind real-time ones would change the path of every wake-up.
    thread::sleep(Duration::from_millis(20));
    let pairs = (plan.rounds / ROUNDS_A_PAIR).clamp(1, MAX_PAIRS);
    let (batches, warmup) = (
        plan.rounds.div_ceil(BATCH * pairs),
        plan.warmup.div_ceil(pairs),
    );
    let mut rally = Rally::default();
    (0..pairs).try_for_each(|_| play(plan, batches, warmup, &mut rally))?;
    Ok(rally)
}
