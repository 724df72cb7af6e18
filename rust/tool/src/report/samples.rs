// SPDX-License-Identifier: GPL-2.0

//! Boots, sorted into what may be compared: by hardware, then by metric, then by kernel.

use super::clock_speed::{self, Scaling};
use crate::results::{Boot, Bucket, Clock, Machine, Metric, Results, Unit};
use indexmap::IndexMap;
use itertools::Itertools;
use statrs::statistics::Statistics;
use std::collections::{BTreeMap, HashMap};

/// One metric in one boot. Several runs in a boot make one sample, not several.
pub struct Sample<'a> {
    pub boot: &'a Boot,
    pub runs: Vec<&'a Metric>,
    /// What brings its value to the clock speed of the other boots.
    pub scale: f64,
}

impl Sample<'_> {
    pub fn is_disturbed(&self) -> bool {
        self.runs.iter().any(|run| run.disturbed)
    }

    pub fn value(&self) -> f64 {
        self.scale * self.runs.iter().map(|run| run.value).mean()
    }
}

/// The samples of one metric on one kernel, by the id of their boot.
#[derive(Default)]
pub struct Series<'a>(pub IndexMap<&'a str, Sample<'a>>);

impl<'a> Series<'a> {
    pub fn runs(&self) -> impl Iterator<Item = &'a Metric> + '_ {
        self.0
            .values()
            .flat_map(|sample| sample.runs.iter().copied())
    }

    pub fn histogram(&self) -> Vec<Bucket> {
        let mut counts = BTreeMap::<_, u64>::new();
        for &Bucket(low, high, count) in self.runs().flat_map(|run| &run.histogram) {
            let total = counts.entry((low, high)).or_default();
            *total = total.saturating_add(count);
        }
        counts
            .into_iter()
            .map(|((low, high), count)| Bucket(low, high, count))
            .collect()
    }

    /// Pairs boots of the same block, and boots that were made by hand in their order.
    pub fn pair_with<'b>(&'b self, other: &'b Self) -> Vec<(&'b Sample<'a>, &'b Sample<'a>)> {
        let keyed = |series: &'b Self| {
            let mut by_hand = 0..;
            series
                .0
                .values()
                .map(move |sample| (sample.boot.block.ok_or_else(|| by_hand.next()), sample))
        };
        let partners: HashMap<_, _> = keyed(other).collect();
        keyed(self)
            .filter_map(|(key, sample)| Some((sample, *partners.get(&key)?)))
            .collect_vec()
    }
}

#[derive(Clone, Copy, Eq, Hash, PartialEq)]
pub struct MetricKey<'a> {
    pub name: &'a str,
    pub settings: &'a str,
    pub unit: Unit,
}

/// Everything measured on one piece of hardware.
pub struct Group<'a> {
    pub machine: &'a Machine,
    pub boots: Vec<&'a Boot>,
    pub metrics: IndexMap<MetricKey<'a>, IndexMap<&'a str, Series<'a>>>,
    pub scalings: HashMap<MetricKey<'a>, Scaling>,
}

pub fn group(results: &Results) -> Vec<Group<'_>> {
    let mut groups: IndexMap<([&str; 4], Clock), Group> = IndexMap::new();
    // The same boot can come in twice, in two copies of a file.
    let mut first_block = HashMap::new();
    for boot in &results.boots {
        let it = &boot.machine;
        let hardware = ([&*it.host, &it.cpu, &it.online, &it.accelerator], it.clock);
        if *first_block
            .entry((hardware, &boot.kernel, &boot.id))
            .or_insert(boot.block)
            != boot.block
        {
            continue;
        }
        let group = groups.entry(hardware).or_insert_with(|| Group {
            machine: it,
            boots: Vec::new(),
            metrics: IndexMap::new(),
            scalings: HashMap::new(),
        });
        group.boots.push(boot);
        for metric in &boot.metrics {
            let key = MetricKey {
                name: &metric.name,
                settings: &metric.settings,
                unit: metric.unit,
            };
            let series = group
                .metrics
                .entry(key)
                .or_default()
                .entry(&boot.kernel)
                .or_default();
            let sample = series.0.entry(&boot.id).or_insert(Sample {
                boot,
                runs: Vec::new(),
                scale: 1.0,
            });
            sample.runs.push(metric);
        }
    }
    let position = |kernel: &str| results.kernels.iter().position(|it| it.name == kernel);
    for group in groups.values_mut() {
        for (key, kernels) in &mut group.metrics {
            kernels.sort_by_cached_key(|kernel, _| position(kernel));
            group.scalings.insert(*key, clock_speed::scale(kernels));
        }
    }
    groups.into_values().collect()
}
