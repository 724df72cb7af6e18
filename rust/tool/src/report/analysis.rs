// SPDX-License-Identifier: GPL-2.0

//! From samples to findings.

use super::{
    breakdown,
    findings::{Analysis, Finding, MachineFindings, MetricFindings, Row},
    samples::{self, Group, MetricKey, Series},
    stats::{self, Verdict},
    Options,
};
use crate::results::{Clock, KernelRecord, Machine, Results, Unit};
use anyhow::{ensure, Result};
use itertools::Itertools;
use statrs::statistics::Statistics;

pub const WHOLE_SWITCH: [&str; 3] = ["pipe", "futex", "yield"];

struct Judge<'a> {
    results: &'a Results,
    options: &'a Options,
    baseline: &'a str,
}

fn is_at_floor(series: &Series, step: u64) -> bool {
    let mut cpus = series.runs().flat_map(|run| &run.cpus).peekable();
    cpus.peek().is_some() && cpus.all(|cpu| cpu.is_at_floor(step))
}

fn mean_of(series: &Series) -> f64 {
    series.0.values().map(|sample| sample.value()).mean()
}

impl<'a> Judge<'a> {
    fn record(&self, kernel: &str) -> Option<&'a KernelRecord> {
        self.results
            .kernels
            .iter()
            .find(|record| record.name == kernel)
    }

    fn is_control(&self, kernel: &str) -> bool {
        self.record(kernel).is_some_and(|record| record.control)
    }

    fn finding(&self, machine: &Machine, kernel: &str, sides: [&Series; 2], alpha: f64) -> Finding {
        let pairs = sides[0].pair_with(sides[1]);
        let is_recorded_baseline = self
            .results
            .kernels
            .first()
            .is_some_and(|it| it.name == self.baseline);
        if is_recorded_baseline
            && self
                .record(kernel)
                .is_some_and(|it| it.changes.identical_code)
        {
            return Finding::IdenticalCode;
        }
        if sides
            .iter()
            .all(|series| is_at_floor(series, machine.counter_step))
        {
            return Finding::BelowResolution;
        }
        if machine.clock != Clock::Real {
            return Finding::Emulated;
        }
        let layouts = pairs.iter().map(|(a, b)| {
            (
                [a, b].map(|it| &it.boot.machine.build_id),
                a.value(),
                b.value(),
            )
        });
        let observations = stats::observations(layouts.clone());
        match stats::estimate(&observations, alpha, self.options.margin / 100.0) {
            Some(estimate) => Finding::Timed {
                over_layouts: !layouts.map(|(layout, ..)| layout).all_equal(),
                boots_needed: (estimate.observations_needed * pairs.len())
                    .div_ceil(estimate.observations),
                estimate,
            },
            None => Finding::TooFewBoots,
        }
    }

    fn metric(
        &self,
        group: &Group<'a>,
        key: &MetricKey<'a>,
        primary: bool,
        alpha: f64,
    ) -> MetricFindings<'a> {
        let (machine, by_kernel) = (group.machine, &group.metrics[key]);
        let nanoseconds = |unit| match unit {
            Unit::Ticks => 1e9 / machine.counter_hz,
            _ => 1.0,
        };
        let whole = group
            .metrics
            .iter()
            .filter(|(key, _)| WHOLE_SWITCH.contains(&key.name));
        let whole = whole
            .filter_map(|(key, kernels)| {
                Some(mean_of(kernels.get(self.baseline)?) * nanoseconds(key.unit))
            })
            .next();
        let (is_window, baseline) = (key.name.contains('/'), by_kernel.get(self.baseline));
        let is_per_switch = is_window || WHOLE_SWITCH.contains(&key.name);

        let kernels = by_kernel
            .iter()
            .sorted_by_key(|(&kernel, _)| kernel != self.baseline);
        let rows = kernels.map(|(&kernel, series)| {
            let other = baseline.filter(|_| kernel != self.baseline);
            let difference = other.map(|baseline| mean_of(series) - mean_of(baseline));
            let in_time = difference.map(|it| it * nanoseconds(key.unit));
            let rate = self
                .options
                .switch_rate
                .filter(|_| is_per_switch && machine.clock == Clock::Real);
            let pairs = other
                .map(|baseline| baseline.pair_with(series))
                .unwrap_or_default();
            Row {
                kernel,
                value: mean_of(series),
                boots: series.0.len(),
                disturbed_boots: series.0.values().filter(|it| it.is_disturbed()).count(),
                floor: Some(series.runs().filter_map(|run| run.floor).mean())
                    .filter(|it| it.is_finite()),
                finding: match other {
                    Some(baseline) => self.finding(machine, kernel, [baseline, series], alpha),
                    None if kernel == self.baseline => Finding::Baseline,
                    None => Finding::TooFewBoots,
                },
                difference,
                share_of_switch: in_time
                    .zip(whole)
                    .filter(|_| is_window)
                    .map(|(part, whole)| part / whole),
                share_of_cpu: in_time
                    .zip(rate)
                    .map(|(nanoseconds, rate)| nanoseconds * rate / 1e9),
                pairs: pairs.iter().map(|(a, b)| (a.value(), b.value())).collect(),
                histogram: series.histogram(),
            }
        });
        MetricFindings {
            name: key.name,
            settings: key.settings,
            unit: key.unit,
            primary,
            scaling: group.scalings[key],
            rows: rows.collect(),
        }
    }

    /// Takes the verdicts of a metric back if the baseline differs from itself in it.
    fn heed_control(&self, metric: &mut MetricFindings) -> Option<String> {
        let differs = |row: &Row| {
            matches!(
                row.finding.verdict(),
                Some(Verdict::Faster | Verdict::Slower)
            )
        };
        metric
            .rows
            .iter()
            .find(|row| self.is_control(row.kernel) && differs(row))?;
        for row in metric
            .rows
            .iter_mut()
            .filter(|row| !self.is_control(row.kernel))
        {
            if let Finding::Timed { estimate, .. } = &mut row.finding {
                estimate.verdict = Verdict::Inconclusive;
            }
        }
        let name = metric.name;
        Some(format!("{name}: the baseline differs from itself, so no verdict stands; quieten the machine and run again"))
    }

    fn machine(&self, group: &Group<'a>) -> MachineFindings<'a> {
        let position = |names: &[&str]| {
            group
                .metrics
                .keys()
                .position(|key| names.contains(&key.name))
        };
        let chosen = self
            .options
            .primary
            .as_deref()
            .and_then(|name| position(&[name]));
        let primary = chosen
            .or(position(&["command"]))
            .or(position(&WHOLE_SWITCH))
            .unwrap_or(0);
        let kernels = group.boots.iter().map(|boot| &*boot.kernel).unique();
        let candidates = kernels
            .filter(|it| *it != self.baseline && !self.is_control(it))
            .count()
            .max(1);
        let mut metrics = (0..)
            .zip(group.metrics.keys())
            .map(|(index, key)| {
                let others = (group.metrics.len() - 1) as f64;
                let alpha = if index == primary {
                    stats::PRIMARY_ALPHA
                } else {
                    stats::OTHERS_ALPHA / others
                };
                self.metric(group, key, index == primary, alpha / candidates as f64)
            })
            .collect_vec();

        let mut warnings = metrics
            .iter_mut()
            .filter_map(|metric| self.heed_control(metric))
            .collect_vec();
        if !group
            .boots
            .iter()
            .map(|boot| &boot.machine.mitigations)
            .all_equal()
        {
            warnings.push("the boots differ in their mitigations; --format csv lists them".into());
        }
        MachineFindings {
            machine: group.machine,
            warnings,
            metrics,
            breakdowns: breakdown::all(group),
        }
    }
}

impl<'a> Analysis<'a> {
    pub fn of(results: &'a Results, options: &'a Options) -> Result<Self> {
        let recorded = results.kernels.iter().map(|kernel| &*kernel.name);
        let names = recorded
            .chain(results.boots.iter().map(|boot| &*boot.kernel))
            .unique()
            .collect_vec();
        ensure!(!names.is_empty(), "the results are empty");
        let baseline = options.baseline.as_deref().unwrap_or(names[0]);
        ensure!(
            names.contains(&baseline),
            "no kernel is called {baseline:?}; there are {}",
            names.join(", ")
        );
        if let Some(primary) = &options.primary {
            let metrics = results
                .boots
                .iter()
                .flat_map(|boot| &boot.metrics)
                .map(|it| &it.name)
                .unique();
            ensure!(
                metrics.clone().contains(primary),
                "no metric is called {primary:?}; there are {}",
                metrics.format(", ")
            );
        }
        let judge = Judge {
            results,
            options,
            baseline,
        };
        Ok(Self {
            kernels: &results.kernels,
            margin: options.margin / 100.0,
            machines: samples::group(results)
                .iter()
                .map(|group| judge.machine(group))
                .collect(),
        })
    }
}
