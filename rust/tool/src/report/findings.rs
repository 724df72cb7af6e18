// SPDX-License-Identifier: GPL-2.0

//! What a report says, in the shape that `--format json` prints. Every format starts from it.

use super::{
    breakdown::Breakdown,
    clock_speed::Scaling,
    stats::{Estimate, Verdict},
};
use crate::results::{Bucket, Clock, KernelRecord, Machine, Unit};
use itertools::Itertools;
use serde::Serialize;

#[derive(Serialize)]
pub struct Analysis<'a> {
    pub kernels: &'a [KernelRecord],
    pub margin: f64,
    pub machines: Vec<MachineFindings<'a>>,
}

#[derive(Serialize)]
pub struct MachineFindings<'a> {
    pub machine: &'a Machine,
    pub warnings: Vec<String>,
    pub metrics: Vec<MetricFindings<'a>>,
    pub breakdowns: Vec<Breakdown<'a>>,
}

#[derive(Serialize)]
pub struct MetricFindings<'a> {
    pub name: &'a str,
    pub settings: &'a str,
    pub unit: Unit,
    pub primary: bool,
    pub scaling: Scaling,
    /// The baseline's comes first.
    pub rows: Vec<Row<'a>>,
}

#[derive(Serialize)]
pub struct Row<'a> {
    pub kernel: &'a str,
    /// The mean over its boots.
    pub value: f64,
    pub boots: usize,
    pub disturbed_boots: usize,
    pub floor: Option<f64>,
    pub finding: Finding,
    /// From the baseline's value, in the metric's unit.
    pub difference: Option<f64>,
    /// That difference as a fraction of the baseline's whole switch.
    pub share_of_switch: Option<f64>,
    /// And as a fraction of a CPU, at the given switch rate.
    pub share_of_cpu: Option<f64>,
    /// The baseline's value and this kernel's, for each pair of boots.
    pub pairs: Vec<(f64, f64)>,
    pub histogram: Vec<Bucket>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Finding {
    Baseline,
    IdenticalCode,
    BelowResolution,
    /// A count, or emulated time: neither gets a verdict on speed.
    Emulated,
    TooFewBoots,
    Timed {
        #[serde(flatten)]
        estimate: Estimate,
        over_layouts: bool,
        boots_needed: usize,
    },
}

impl Finding {
    pub fn verdict(&self) -> Option<Verdict> {
        match self {
            Self::Timed { estimate, .. } => Some(estimate.verdict),
            _ => None,
        }
    }
}

impl Analysis<'_> {
    /// Whether a candidate is slower in time or, where nothing was timed, longer in instructions.
    pub fn has_regression(&self) -> bool {
        let is_control = |name| self.kernels.iter().any(|it| it.name == name && it.control);
        let timed = self
            .machines
            .iter()
            .filter(|it| it.machine.clock == Clock::Real)
            .collect_vec();
        let mut rows = timed
            .iter()
            .flat_map(|it| &it.metrics)
            .flat_map(|it| &it.rows);
        let traces = self
            .kernels
            .iter()
            .filter_map(|it| it.trace.as_ref()?.segments.get("schedule"));
        let lengths = traces.map(|counts| counts.instructions).collect_vec();
        let counted = self.machines.iter().flat_map(|it| &it.metrics);
        let mut counted = counted.filter(|it| it.primary && it.unit == Unit::Instructions);
        match timed.is_empty() {
            false => rows.any(|row| {
                row.finding.verdict() == Some(Verdict::Slower) && !is_control(row.kernel)
            }),
            true => {
                let grew = |metric: &MetricFindings| {
                    metric
                        .rows
                        .iter()
                        .any(|row| row.value > metric.rows[0].value * (1.0 + self.margin))
                };
                lengths.iter().any(|&length| length > lengths[0]) || counted.any(grew)
            }
        }
    }
}
