// SPDX-License-Identifier: GPL-2.0

//! A histogram of fixed size and its statistics. It needs no kernel and is tested on the host.

// The kernel's own atomics are calls into C, which the probe's budget has no room for. Nothing
// here orders memory: a reader that overlaps the writer may miss its latest samples.
use core::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// Each value below this has a bucket to itself.
pub(crate) const EXACT_BELOW: u64 = 1024;
/// Above that, each doubling is split into `1 << SPLIT_BITS` buckets.
const SPLIT_BITS: u32 = 6;
/// Values from `1 << TOP_BITS` on share the last bucket.
const TOP_BITS: u32 = 40;
const BUCKETS: usize =
    EXACT_BELOW as usize + (((TOP_BITS - EXACT_BELOW.ilog2()) as usize) << SPLIT_BITS);

/// Holds up to `u32::MAX` samples from one writer. All zero bytes is the empty histogram.
pub(crate) struct Histogram {
    sum: AtomicU64,
    max: AtomicU64,
    /// `!min`, so that zero stands for "no sample yet".
    inverted_min: AtomicU64,
    counts: [AtomicU32; BUCKETS],
}

/// The samples from `low` through `high`.
pub(crate) struct Bucket {
    pub(crate) low: u64,
    pub(crate) high: u64,
    pub(crate) count: u64,
}

/// Means are in hundredths. Above [`EXACT_BELOW`], quantiles and the trimmed mean are within 1%.
#[derive(Default)]
pub(crate) struct Summary {
    pub(crate) count: u64,
    pub(crate) min: u64,
    pub(crate) median: u64,
    pub(crate) p99: u64,
    pub(crate) max: u64,
    pub(crate) mean: u64,
    /// Without the lowest and the highest 1% of the samples.
    pub(crate) trimmed_mean: u64,
}

fn index_of(value: u64) -> usize {
    if value < EXACT_BELOW {
        return value as usize;
    }
    let bits = value.ilog2();
    let part = (value >> (bits - SPLIT_BITS)) as usize % (1 << SPLIT_BITS);
    let doubling = (bits - EXACT_BELOW.ilog2()) as usize;
    (EXACT_BELOW as usize + (doubling << SPLIT_BITS) + part).min(BUCKETS - 1)
}

fn lowest_of(index: usize) -> u64 {
    let Some(above) = (index as u64).checked_sub(EXACT_BELOW) else {
        return index as u64;
    };
    let start = EXACT_BELOW << (above >> SPLIT_BITS);
    start + (start >> SPLIT_BITS) * (above % (1 << SPLIT_BITS))
}

fn hundredths(sum: u64, count: u64) -> u64 {
    (sum / count)
        .saturating_mul(100)
        .saturating_add((sum % count * 100 + count / 2) / count)
}

impl Bucket {
    fn middle(&self) -> u64 {
        self.low + self.high.saturating_sub(self.low) / 2
    }
}

impl Histogram {
    /// Adds a sample, without locked instructions and without a way to panic.
    #[inline(always)]
    pub(crate) fn record(&self, value: u64) {
        self.sum
            .store(self.sum.load(Relaxed).wrapping_add(value), Relaxed);
        if value > self.max.load(Relaxed) {
            self.max.store(value, Relaxed);
        }
        if !value > self.inverted_min.load(Relaxed) {
            self.inverted_min.store(!value, Relaxed);
        }
        if let Some(count) = self.counts.get(index_of(value)) {
            count.store(count.load(Relaxed).wrapping_add(1), Relaxed);
        }
    }

    /// The buckets that hold samples, lowest first, narrowed to the minimum and the maximum.
    pub(crate) fn buckets(&self) -> impl Iterator<Item = Bucket> + '_ {
        let (min, max) = (!self.inverted_min.load(Relaxed), self.max.load(Relaxed));
        let counts = self.counts.iter().map(|count| count.load(Relaxed));
        counts
            .enumerate()
            .filter(|&(_, count)| count > 0)
            .map(move |(index, count)| Bucket {
                low: lowest_of(index).max(min),
                high: match index + 1 {
                    BUCKETS => max,
                    next => (lowest_of(next) - 1).min(max),
                },
                count: count.into(),
            })
    }

    pub(crate) fn count(&self) -> u64 {
        self.buckets().map(|bucket| bucket.count).sum()
    }

    /// Sums the samples whose rank, from 0, is in `first..end`.
    fn sum_of_ranks(&self, first: u64, end: u64) -> u64 {
        let mut below = 0;
        self.buckets().fold(0u64, |sum, bucket| {
            let from = below.max(first);
            below += bucket.count;
            let inside = below.min(end).saturating_sub(from);
            sum.saturating_add(bucket.middle().saturating_mul(inside))
        })
    }

    pub(crate) fn summary(&self) -> Summary {
        let count = self.count();
        if count == 0 {
            return Summary::default();
        }
        let percentile = |percent: u64| {
            let rank = (count * percent).div_ceil(100);
            self.sum_of_ranks(rank - 1, rank)
        };
        let trim = count / 100;
        Summary {
            count,
            min: !self.inverted_min.load(Relaxed),
            median: percentile(50),
            p99: percentile(99),
            max: self.max.load(Relaxed),
            mean: hundredths(self.sum.load(Relaxed), count),
            trimmed_mean: hundredths(self.sum_of_ranks(trim, count - trim), count - 2 * trim),
        }
    }
}
