// SPDX-License-Identifier: GPL-2.0

//! The module's histogram, against a sorted list of the same samples.

#[path = "../../../module/histogram.rs"]
mod module;

use module::{Histogram, EXACT_BELOW};

fn of(samples: &[u64]) -> Histogram {
    // SAFETY: All zero bytes is the empty histogram.
    let histogram: Histogram = unsafe { std::mem::zeroed() };
    samples.iter().for_each(|&sample| histogram.record(sample));
    histogram
}

/// Sorted samples of up to `bits` bits, spread over all magnitudes.
fn cases(bits: u32) -> impl Iterator<Item = Vec<u64>> {
    (0..300).map(move |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut sample = || random.u64(..) >> random.u32(64 - bits..64);
        let mut samples: Vec<_> = (0..=seed * 7).map(|_| sample()).collect();
        samples.sort();
        samples
    })
}

fn mean(samples: &[u64]) -> f64 {
    samples.iter().sum::<u64>() as f64 / samples.len() as f64
}

fn assert_statistics(samples: &[u64], tolerance: f64) {
    let (summary, count) = (of(samples).summary(), samples.len());
    let near = |got: f64, true_value: f64, tolerance: f64| {
        assert!(
            (got - true_value).abs() <= tolerance * true_value + 0.0051,
            "{got} for {true_value}"
        );
    };
    assert_eq!(
        (summary.count, summary.min, summary.max),
        (count as u64, samples[0], samples[count - 1])
    );
    near(summary.mean as f64 / 100.0, mean(samples), 0.0);
    near(
        summary.median as f64,
        samples[count.div_ceil(2) - 1] as f64,
        tolerance,
    );
    near(
        summary.p99 as f64,
        samples[(count * 99).div_ceil(100) - 1] as f64,
        tolerance,
    );
    near(
        summary.trimmed_mean as f64 / 100.0,
        mean(&samples[count / 100..count - count / 100]),
        tolerance,
    );
}

#[test]
fn small_values_give_exact_statistics() {
    cases(EXACT_BELOW.ilog2()).for_each(|samples| assert_statistics(&samples, 0.0));
}

#[test]
fn large_values_give_statistics_within_one_percent() {
    cases(40).for_each(|samples| assert_statistics(&samples, 0.01));
}

#[test]
fn each_sample_is_in_the_one_bucket_that_spans_it() {
    for samples in cases(64) {
        let (histogram, mut rest) = (of(&samples), &samples[..]);
        for bucket in histogram.buckets() {
            let (inside, after) = rest.split_at(bucket.count as usize);
            assert!(inside
                .iter()
                .all(|sample| (bucket.low..=bucket.high).contains(sample)));
            assert!(after.first().is_none_or(|&next| next > bucket.high));
            rest = after;
        }
        assert!(rest.is_empty());
    }
}

#[test]
fn extremes_are_kept() {
    assert_eq!(of(&[]).summary().count, 0);
    let summary = of(&[0, u64::MAX, u64::MAX]).summary();
    assert_eq!((summary.count, summary.min, summary.max), (3, 0, u64::MAX));
}
