// SPDX-License-Identifier: GPL-2.0

//! Histograms, regrouped onto a common scale, and drawn in one line of text.

use crate::results::Bucket;

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const WIDTH: usize = 20;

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

/// The share of the samples in each of up to `bins` equal parts of `range`.
pub fn shares(histogram: &[Bucket], (low, high): (u64, u64), bins: usize) -> Vec<f64> {
    let span = high.saturating_sub(low) as f64 + 1.0;
    let mut shares = vec![0.0; bins.min(span as usize)];
    let (total, bins): (f64, _) = (histogram.iter().map(|it| it.2 as f64).sum(), shares.len());
    for bucket in histogram.iter().filter(|it| (low..=high).contains(&it.0)) {
        let bin = (bucket.0 - low) as f64 / span * bins as f64;
        shares[(bin as usize).min(bins - 1)] += bucket.2 as f64 / total;
    }
    shares
}

pub fn draw(histogram: &[Bucket], range: (u64, u64)) -> String {
    let shares = shares(histogram, range, WIDTH);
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
