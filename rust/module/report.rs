// SPDX-License-Identifier: GPL-2.0

//! What remains of a run once it has ended.

use crate::{
    abi::sched_test_run,
    recorder::Recorder,
    run::{Outcome, Run},
};
use kernel::{prelude::*, sync::Arc};

pub(crate) struct CpuReport {
    pub(crate) cpu: u32,
    /// The samples that the hand-offs on this CPU should have given.
    pub(crate) expected: u64,
    pub(crate) empty_window: u64,
    pub(crate) recorder: Arc<Recorder>,
}

/// Immutable once the run has an outcome, for the probe is disarmed by then.
pub(crate) struct Report {
    /// Counts the runs since the module was loaded.
    pub(crate) number: u64,
    pub(crate) request: sched_test_run,
    pub(crate) result: &'static str,
    pub(crate) cpus: KVVec<CpuReport>,
}

impl CpuReport {
    /// Whether each hand-off was timed, and nothing else ran in between.
    fn is_clean(&self) -> bool {
        self.recorder.others() == 0 && self.recorder.histogram.count() == self.expected
    }
}

impl Report {
    pub(crate) fn new(number: u64, run: &Run, outcome: Option<Outcome>) -> Result<Arc<Self>> {
        let mut cpus = KVVec::new();
        for station in run.stations.iter() {
            let cpu = CpuReport {
                cpu: station.cpu,
                expected: station.recorder.expected(),
                empty_window: station.empty_window(),
                recorder: station.recorder.clone(),
            };
            cpus.push(cpu, GFP_KERNEL)?;
        }
        let result = outcome.map_or("watching", |outcome| match outcome {
            Outcome::Finished if !cfg!(CONFIG_SCHED_PROBE) => "unprobed",
            Outcome::Finished if run.is_watch() => "watched",
            Outcome::Finished if cpus.iter().all(CpuReport::is_clean) => "clean",
            Outcome::Finished => "disturbed",
            Outcome::Cancelled => "cancelled",
            Outcome::TimedOut => "timed-out",
            Outcome::Migrated => "migrated",
        });
        let report = Self {
            number,
            request: run.request,
            result,
            cpus,
        };
        Ok(Arc::new(report, GFP_KERNEL)?)
    }
}
