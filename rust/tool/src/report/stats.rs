// SPDX-License-Identifier: GPL-2.0

//! The paired comparison behind a verdict.

use itertools::Itertools;
use serde::Serialize;
use statrs::{
    distribution::{ContinuousCDF, StudentsT},
    statistics::Statistics,
};
use std::hash::Hash;

/// The chance of any false verdict in a report is at most their sum, 5%.
pub const PRIMARY_ALPHA: f64 = 0.04;
pub const OTHERS_ALPHA: f64 = 0.01;
pub const POWER: f64 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Faster,
    Slower,
    Equivalent,
    Inconclusive,
}

/// Changes are fractions of the baseline: -0.02 is 2% faster.
#[derive(Clone, Serialize)]
pub struct Estimate {
    pub change: f64,
    pub low: f64,
    pub high: f64,
    pub confidence: f64,
    pub p_value: f64,
    pub verdict: Verdict,
    /// The independent observations that it rests on: layouts, or with one layout, boots.
    pub observations: usize,
    /// How many would find a change of this size, or of the margin's, with [`POWER`].
    pub observations_needed: usize,
}

fn student(observations: usize) -> StudentsT {
    StudentsT::new(0.0, 1.0, observations as f64 - 1.0).expect("there are two or more")
}

pub fn observations_needed(deviation: f64, effect: f64, alpha: f64) -> usize {
    let suffice = |count: usize| {
        let t = student(count);
        (t.inverse_cdf(1.0 - alpha / 2.0) + t.inverse_cdf(POWER)) * deviation
            <= effect * (count as f64).sqrt()
    };
    let (mut too_few, mut enough) = (1, 100_000);
    while enough - too_few > 1 {
        let middle = (too_few + enough) / 2;
        *if suffice(middle) {
            &mut enough
        } else {
            &mut too_few
        } = middle;
    }
    enough
}

/// Log ratios that are independent of each other. Boots of one layout share its luck, so each
/// layout gives one; where there is only one layout, each pair of boots does.
pub fn observations<L: Hash + Eq + Ord>(pairs: impl Iterator<Item = (L, f64, f64)>) -> Vec<f64> {
    let ratios = pairs.map(|(layout, baseline, candidate)| (layout, (candidate / baseline).ln()));
    let by_layout = ratios
        .filter(|(_, ratio)| ratio.is_finite())
        .into_group_map();
    let layouts = by_layout
        .into_iter()
        .sorted_by(|a, b| a.0.cmp(&b.0))
        .map(|(_, ratios)| ratios);
    layouts
        .exactly_one()
        .unwrap_or_else(|several| several.map(Statistics::mean).collect())
}

/// Student's t interval on log ratios. It takes two or more.
pub fn estimate(log_ratios: &[f64], alpha: f64, margin: f64) -> Option<Estimate> {
    let count = Some(log_ratios.len()).filter(|&count| count >= 2)?;
    let (mean, deviation, t) = (log_ratios.mean(), log_ratios.std_dev(), student(count));
    let error = deviation / (count as f64).sqrt();
    let reach = t.inverse_cdf(1.0 - alpha / 2.0) * error;
    let (low, high) = ((mean - reach).exp_m1(), (mean + reach).exp_m1());
    let verdict = match () {
        () if -margin < low && high < margin => Verdict::Equivalent,
        () if high < 0.0 => Verdict::Faster,
        () if low > 0.0 => Verdict::Slower,
        () => Verdict::Inconclusive,
    };
    Some(Estimate {
        change: mean.exp_m1(),
        low,
        high,
        confidence: 1.0 - alpha,
        p_value: if mean == 0.0 {
            1.0
        } else {
            2.0 * t.sf(mean.abs() / error)
        },
        verdict,
        observations: count,
        observations_needed: match verdict {
            Verdict::Inconclusive => {
                observations_needed(deviation, mean.abs().max(margin), alpha).max(count + 1)
            }
            _ => count,
        },
    })
}
