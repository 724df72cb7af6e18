// SPDX-License-Identifier: GPL-2.0

//! The contents of the debugfs files: `key value` lines, or columns under `#` comments.

use crate::{abi::*, control::State, histogram::EXACT_BELOW, recorder::Recorder, report::Report};
use core::fmt::{Result, Write};

/// In the order of their numbers in the ABI.
const WORKLOADS: [&str; 4] = ["ring", "kthread", "idle", "watch"];
const WINDOWS: [&str; 5] = ["finish", "mm", "regs", "schedule", "unmap"];

pub(crate) type Render = fn(&State, &mut dyn Write) -> Result;

fn stamps(report: &Report) -> &'static str {
    if report.request.flags & SCHED_TEST_RAW == 0 {
        "fenced"
    } else {
        "raw"
    }
}

pub(crate) fn info(_: &State, out: &mut dyn Write) -> Result {
    writeln!(out, "abi {SCHED_TEST_ABI_VERSION}")?;
    writeln!(out, "probe {}", u8::from(cfg!(CONFIG_SCHED_PROBE)))?;
    for (key, names) in [("windows", &WINDOWS[..]), ("workloads", &WORKLOADS[..])] {
        write!(out, "{key}")?;
        names.iter().try_for_each(|name| write!(out, " {name}"))?;
        writeln!(out)?;
    }
    writeln!(out, "max_members {SCHED_TEST_MAX_MEMBERS}")?;
    writeln!(out, "max_handoffs {SCHED_TEST_MAX_HANDOFFS}")?;
    writeln!(out, "max_timeout_ms {SCHED_TEST_MAX_TIMEOUT_MS}")?;
    writeln!(out, "max_working_set {SCHED_TEST_MAX_WORKING_SET}")?;
    writeln!(out, "exact_below {EXACT_BELOW}")?;
    writeln!(out, "bytes_per_cpu {}", size_of::<Recorder>())
}

pub(crate) fn status(state: &State, out: &mut dyn Write) -> Result {
    match state.active.as_ref().map(|run| run.vacant_seats()) {
        None => writeln!(out, "state idle")?,
        Some(0) => writeln!(out, "state running")?,
        Some(vacant) => writeln!(out, "state waiting\nvacant {vacant}")?,
    }
    let Some(report) = &state.last else {
        return writeln!(out, "run 0\nresult none");
    };
    writeln!(out, "run {}", report.number)?;
    writeln!(out, "result {}", report.result)?;
    writeln!(out, "key {}", report.request.key)?;
    writeln!(
        out,
        "workload {}",
        WORKLOADS[report.request.workload as usize]
    )?;
    writeln!(out, "window {}", WINDOWS[report.request.window as usize])?;
    writeln!(out, "stamps {}", stamps(report))?;
    writeln!(out, "members {}", report.request.members)?;
    writeln!(out, "rounds {}", report.request.rounds)?;
    writeln!(out, "warmup {}", report.request.warmup)
}

/// Names the run, so that a reader can tell that two files show the same one.
fn title(report: &Report, out: &mut dyn Write) -> Result {
    let (number, key, result) = (report.number, report.request.key, report.result);
    let (window, stamps) = (WINDOWS[report.request.window as usize], stamps(report));
    writeln!(
        out,
        "# run {number} key {key} result {result} window {window} stamps {stamps} unit ticks"
    )
}

pub(crate) fn summary(state: &State, out: &mut dyn Write) -> Result {
    let Some(report) = &state.last else {
        return writeln!(out, "# no run yet");
    };
    title(report, out)?;
    writeln!(
        out,
        "# cpu      count    min median    p99      max     mean  trimmed  empty   expected others"
    )?;
    for cpu in report.cpus.iter() {
        let s = cpu.recorder.histogram.summary();
        write!(out, "{:5} {:10} {:6} ", cpu.cpu, s.count, s.min)?;
        write!(out, "{:6} {:6} {:8} ", s.median, s.p99, s.max)?;
        for hundredths in [s.mean, s.trimmed_mean] {
            write!(out, "{:5}.{:02} ", hundredths / 100, hundredths % 100)?;
        }
        write!(out, "{:6} {:10} ", cpu.empty_window, cpu.expected)?;
        writeln!(out, "{:6}", cpu.recorder.others())?;
    }
    Ok(())
}

pub(crate) fn histogram(state: &State, out: &mut dyn Write) -> Result {
    let Some(report) = &state.last else {
        return writeln!(out, "# no run yet");
    };
    title(report, out)?;
    writeln!(out, "# cpu        low       high      count")?;
    for cpu in report.cpus.iter() {
        for bucket in cpu.recorder.histogram.buckets() {
            write!(out, "{:5} {:10} ", cpu.cpu, bucket.low)?;
            writeln!(out, "{:10} {:10}", bucket.high, bucket.count)?;
        }
    }
    Ok(())
}
