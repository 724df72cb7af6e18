// SPDX-License-Identifier: GPL-2.0

//! What a results file holds. `Documentation/results.rst` is its specification.

pub mod changes;
mod file;

use crate::{kernel::image::Function, trace};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, fmt};

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Results {
    /// A hash of what `compare` set out to do, which a resumed run must match.
    pub plan: Option<String>,
    /// The first is the baseline. Kernels that were booted by hand have no entry.
    pub kernels: Vec<KernelRecord>,
    pub boots: Vec<Boot>,
}

/// What is known of a kernel without timing it.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct KernelRecord {
    pub name: String,
    /// The hash of what it was built from.
    pub key: String,
    pub description: String,
    pub compiler: String,
    /// Whether it is the baseline again, in other layouts.
    pub control: bool,
    pub text_bytes: u64,
    pub function_bytes: u64,
    pub trace: Option<trace::Summary>,
    /// Against the baseline.
    pub changes: Changes,
    pub notes: Vec<String>,
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Changes {
    pub identical_code: bool,
    /// Before and after, for each function whose size or section differs.
    pub functions: BTreeMap<String, (Option<Function>, Option<Function>)>,
    /// Functions on the baseline's path that no longer exist.
    pub lost_symbols: Vec<String>,
    /// Functions on the baseline's path that still exist, and that the path no longer enters.
    pub bypassed_symbols: Vec<String>,
    /// Before and after.
    pub config: BTreeMap<String, (String, String)>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Boot {
    pub kernel: String,
    /// Boots of one block were made one after another, and are paired.
    pub block: Option<u32>,
    /// The same for all the runs made in one boot.
    pub id: String,
    pub machine: Machine,
    pub metrics: Vec<Metric>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    #[default]
    Real,
    /// Emulated, with a tick for each instruction.
    Instructions,
    /// Emulated, with ticks that mean nothing.
    Emulated,
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Machine {
    pub host: String,
    pub cpu: String,
    pub online: String,
    pub accelerator: String,
    pub clock: Clock,
    pub counter_step: u64,
    pub counter_hz: f64,
    pub release: String,
    pub version: String,
    pub build_id: String,
    pub command_line: String,
    pub mitigations: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    #[default]
    Nanoseconds,
    Ticks,
    Instructions,
    EmulatedTicks,
}

/// One figure from one boot. Less is better.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Metric {
    pub name: String,
    pub settings: String,
    pub unit: Unit,
    pub value: f64,
    /// What an empty window reads. It has not been subtracted.
    pub floor: Option<f64>,
    /// How long a multiplication took meanwhile, which gives the CPU's clock speed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub multiply_ns: Option<f64>,
    pub disturbed: bool,
    pub cpus: Vec<CpuSummary>,
    pub histogram: Vec<Bucket>,
}

/// A row of the module's `summary`.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct CpuSummary {
    pub cpu: u32,
    pub count: u64,
    pub min: u64,
    pub median: u64,
    pub p99: u64,
    pub max: u64,
    pub mean: f64,
    pub trimmed: f64,
    pub empty: u64,
    pub expected: u64,
    pub others: u64,
}

/// The lowest value, the highest, and how many samples lie between them.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Bucket(pub u64, pub u64, pub u64);

impl CpuSummary {
    /// Whether a counter that moves by `step` is too coarse to tell this window from an empty one.
    pub fn is_at_floor(&self, step: u64) -> bool {
        // One more, for a step that is no whole number of ticks. A tick itself can be too coarse.
        self.median.saturating_sub(self.empty) <= step.saturating_add(u64::from(step > 1))
    }
}

impl Clock {
    pub fn tick(self) -> Unit {
        match self {
            Self::Real => Unit::Ticks,
            Self::Instructions => Unit::Instructions,
            Self::Emulated => Unit::EmulatedTicks,
        }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Nanoseconds => "ns",
            Self::Ticks => "ticks",
            Self::Instructions => "instructions",
            Self::EmulatedTicks => "emulated-ticks",
        })
    }
}
