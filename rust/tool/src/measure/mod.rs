// SPDX-License-Identifier: GPL-2.0

//! Measuring the kernel that this program runs on.

pub mod counter;
pub mod cpus;
pub mod debugfs;
pub mod device;
pub mod machine;
mod mapping;
mod options;
mod pingpong;
mod plan;
mod ring;
pub mod task;
mod teardown;
pub mod watch;

pub use options::{name_of, Options, Statistic, Window, Workload};
use plan::Plan;

use crate::{
    process::Run,
    results::{Boot, Bucket, Clock, CpuSummary, Machine, Metric, Unit},
};
use anyhow::{ensure, Result};
use debugfs::Snapshot;
use itertools::Itertools;
use statrs::statistics::{Data, OrderStatistics};
use std::{
    process::{Command, Stdio},
    thread,
};

/// The unit of a duration that was read from the counter, and what turns ticks into it.
fn time_unit(machine: &Machine) -> (Unit, f64) {
    match machine.clock {
        Clock::Real => (Unit::Nanoseconds, 1e9 / machine.counter_hz),
        other => (other.tick(), 1.0),
    }
}

fn window(plan: &Plan, machine: &Machine, metric: Metric) -> Result<Metric> {
    let is_teardown = plan.workload.is_teardown();
    let snapshot = Snapshot::of_run(if is_teardown {
        teardown::run(plan)?
    } else {
        ring::run(plan)?
    })?;
    ensure!(
        snapshot.result != "unprobed",
        "this kernel has no probe, so nothing was timed"
    );
    let samples: u64 = snapshot.cpus.iter().map(|cpu| cpu.count).sum();
    ensure!(
        samples > 0,
        "no hand-off was a switch, so nothing was timed"
    );
    let average = |figure: fn(&CpuSummary) -> f64| {
        let sum: f64 = snapshot
            .cpus
            .iter()
            .map(|cpu| figure(cpu) * cpu.count as f64)
            .sum();
        sum / samples as f64 / f64::from(plan.pages)
    };
    Ok(Metric {
        unit: machine.clock.tick(),
        value: average(match plan.statistic() {
            Statistic::Trimmed => |cpu| cpu.trimmed,
            Statistic::Median => |cpu| cpu.median as f64,
            Statistic::Mean => |cpu| cpu.mean,
            Statistic::Min => |cpu| cpu.min as f64,
        }),
        floor: Some(average(|cpu| cpu.empty as f64)),
        disturbed: match is_teardown {
            true => samples != u64::from(plan.rounds),
            false => snapshot.result != "clean",
        },
        histogram: snapshot.histogram(),
        cpus: snapshot.cpus,
        ..metric
    })
}

fn whole_switch(plan: &Plan, machine: &Machine, metric: Metric) -> Result<Metric> {
    let (rally, (unit, scale)) = (pingpong::run(plan)?, time_unit(machine));
    let batches = rally
        .batches
        .iter()
        .map(|ticks| ticks * scale)
        .collect_vec();
    let counts = batches
        .iter()
        .map(|it| it.round() as u64)
        .sorted()
        .dedup_with_count();
    Ok(Metric {
        unit,
        histogram: counts
            .map(|(count, value)| Bucket(value, value, count as u64))
            .collect(),
        // Interrupts and neighbours only ever add time, so a low quantile is the steadiest figure.
        value: Data::new(batches).quantile(0.1),
        disturbed: !rally.switches_match(),
        multiply_ns: (plan.clock == Clock::Real).then(|| scale * rally.multiplication()),
        ..metric
    })
}

fn command(plan: &Plan, machine: &Machine, metric: Metric) -> Result<Metric> {
    let (words, (unit, scale)) = (&plan.options.command, time_unit(machine));
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).stdin(Stdio::null());
    task::pin_to_all(&plan.cpus)?;
    let start = counter::read();
    command.bytes()?;
    let value = counter::read().wrapping_sub(start) as f64 * scale;
    Ok(Metric {
        unit,
        value,
        ..metric
    })
}

fn measure(plan: &Plan, machine: &Machine) -> Result<Metric> {
    task::set_policy(plan.policy, task::PRIORITY)?;
    if plan.options.ibpb {
        task::opt_in_to_ibpb()?;
    }
    let metric = Metric {
        name: plan.name(),
        settings: plan.settings(task::has_ibpb()),
        ..Default::default()
    };
    match plan.workload {
        Workload::Command => command(plan, machine, metric),
        workload if workload.needs_module() => window(plan, machine, metric),
        _ => whole_switch(plan, machine, metric),
    }
}

/// Refuses what a guest with this many CPUs could not run, without running anything.
pub fn check(options: &Options, guest_cpus: Option<u32>) -> Result<()> {
    let available = guest_cpus.unwrap_or(cpus::LIMIT);
    let choose = |list: Option<&str>, count| {
        let cpus = list.map_or(Ok((0..available).take(count).collect()), |it| {
            cpus::parse(it, available - 1)
        })?;
        let last = cpus.last().copied().unwrap_or(0);
        ensure!(last < available, "the guest has no CPU {last}: raise --smp");
        Ok(cpus)
    };
    Plan::all(options, Clock::Instructions, choose).map(drop)
}

pub fn run(options: &Options, label: Option<String>) -> Result<Boot> {
    let machine = machine::describe()?;
    let plans = Plan::all(options, machine.clock, cpus::choose)?;
    if plans.iter().any(|plan| plan.workload.needs_module()) {
        device::Device::open()?;
        debugfs::read("info")?;
    }
    // A thread for each, so that the CPU, policy and mitigations of one do not carry over.
    let apart = |plan| thread::scope(|scope| scope.spawn(|| measure(plan, &machine)).join());
    let metrics = plans
        .iter()
        .map(|plan| apart(plan).expect("measuring does not panic"))
        .try_collect()?;
    Ok(Boot {
        kernel: label.unwrap_or(format!("{} {:.8}", machine.release, machine.build_id)),
        block: None,
        id: machine::boot_id(),
        machine,
        metrics,
    })
}
