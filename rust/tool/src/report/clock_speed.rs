// SPDX-License-Identifier: GPL-2.0

//! Taking the drift of the CPU's clock speed out of whole switches.

use super::{
    samples::{Sample, Series},
    stats,
};
use indexmap::IndexMap;
use serde::Serialize;
use statrs::statistics::{Data, Median, Statistics};

/// The chance of blaming a kernel for mere drift: too small to add to that of a false verdict.
const ALPHA: f64 = 0.0005;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Scaling {
    NotRecorded,
    ToMedian,
    /// Then the clock speed is an effect of the kernel, and scaling would hide it.
    KernelsDiffer,
}

fn multiply_ns(sample: &Sample) -> Option<f64> {
    let times: Option<Vec<_>> = sample.runs.iter().map(|run| run.multiply_ns).collect();
    times.map(Statistics::mean).filter(|&time| time > 0.0)
}

fn differ(first: &Series, other: &Series) -> bool {
    let pairs = first.pair_with(other).into_iter();
    let ratios = pairs.filter_map(|(a, b)| Some((multiply_ns(b)? / multiply_ns(a)?).ln()));
    stats::estimate(&Vec::from_iter(ratios), ALPHA, 0.0).is_some_and(|it| it.p_value < ALPHA)
}

/// Brings the boots of one metric to their median clock speed.
pub fn scale(kernels: &mut IndexMap<&str, Series>) -> Scaling {
    let samples = kernels.values().flat_map(|series| series.0.values());
    let Some(times) = samples.map(multiply_ns).collect::<Option<Vec<_>>>() else {
        return Scaling::NotRecorded;
    };
    if kernels.values().skip(1).any(|it| differ(&kernels[0], it)) {
        return Scaling::KernelsDiffer;
    }
    let median = Data::new(times.clone()).median();
    let samples = kernels.values_mut().flat_map(|it| it.0.values_mut());
    for (sample, time) in samples.zip(times) {
        sample.scale = median / time;
    }
    Scaling::ToMedian
}
