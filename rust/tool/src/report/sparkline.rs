// SPDX-License-Identifier: GPL-2.0

//! Histograms, regrouped onto a common scale, and drawn in one line of text.

use crate::results::Bucket;

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const WIDTH: u64 = 20;

fn quantile(histogram: &[Bucket], fraction: f64) -> Option<u64> {
    let mut remaining = fraction * histogram.iter().map(|bucket| bucket.2 as f64).sum::<f64>();
    let reached = histogram.iter().find(|bucket| {
        remaining -= bucket.2 as f64;
        remaining <= 0.0
    });
    reached.map(|bucket| bucket.0)
}

/// The values that hold all but the outer 2% of each histogram.
pub fn range<'a>(histograms: impl Iterator<Item = &'a [Bucket]>) -> Option<(u64, u64)> {
    let ranges = histograms.filter_map(|it| quantile(it, 0.02).zip(quantile(it, 0.98)));
    ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// The least width with which `bins` cover `range`. It is whole, or some bins would take in more
/// of the whole values than their neighbours, and show as spikes.
pub fn bin_width((low, high): (u64, u64), bins: u64) -> u64 {
    high.saturating_sub(low) / bins + 1
}

/// The share of the samples in each bin of `range`. A wide bucket is spread over its bins.
pub fn shares(histogram: &[Bucket], (low, high): (u64, u64), width: u64) -> Vec<f64> {
    let total: f64 = histogram.iter().map(|it| it.2 as f64).sum();
    let share = |start: u64| {
        let end = start.saturating_add(width - 1);
        let overlapping = histogram.iter().filter(|it| it.0 <= end && it.1 >= start);
        let values = |from: u64, to: u64| to.saturating_sub(from) as f64 + 1.0;
        let counts = overlapping.map(|&Bucket(from, to, count)| {
            count as f64 * values(from.max(start), to.min(end)) / values(from, to)
        });
        counts.sum::<f64>() / total.max(1.0)
    };
    (low..=high).step_by(width as usize).map(share).collect()
}

pub fn draw(histogram: &[Bucket], range: (u64, u64)) -> String {
    let shares = shares(histogram, range, bin_width(range, WIDTH));
    let tallest = shares.iter().copied().fold(0.0, f64::max);
    let bar = |&share: &f64| {
        if share > 0.0 {
            BARS[(share / tallest * 7.0) as usize]
        } else {
            '·'
        }
    };
    shares.iter().map(bar).collect()
}
