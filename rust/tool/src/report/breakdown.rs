// SPDX-License-Identifier: GPL-2.0

//! Where a switch's cost goes on each CPU, from a workload that was timed in all four windows.

use super::{
    samples::{Group, MetricKey},
    table::Table,
};
use crate::results::Unit;
use itertools::Itertools;
use serde::Serialize;
use statrs::statistics::Statistics;

const WHOLE: &str = "schedule";
const PARTS: [&str; 3] = ["mm", "regs", "finish"];

#[derive(Serialize)]
pub struct Breakdown<'a> {
    pub workload: &'a str,
    pub settings: &'a str,
    pub unit: Unit,
    pub rows: Vec<Row<'a>>,
}

#[derive(Serialize)]
pub struct Row<'a> {
    pub kernel: &'a str,
    pub cpu: u32,
    pub schedule: f64,
    /// `mm`, `regs` and `finish`.
    pub parts: [f64; 3],
    pub below_resolution: bool,
}

fn row<'a>(group: &Group<'a>, whole: &MetricKey, kernel: &'a str, cpu: u32) -> Option<Row<'a>> {
    let mut below_resolution = false;
    let mut net_length = |window: &str| {
        let name = whole.name.replace(WHOLE, window);
        let (_, kernels) = group.metrics.iter().find(|(key, _)| {
            (key.name, key.settings, key.unit) == (&name, whole.settings, whole.unit)
        })?;
        let summaries = kernels.get(kernel)?.runs().flat_map(|run| &run.cpus);
        let summaries = summaries.filter(|it| it.cpu == cpu).collect_vec();
        let step = group.machine.counter_step;
        below_resolution |= summaries.iter().all(|it| it.is_at_floor(step));
        let lengths = summaries.iter().map(|it| it.trimmed - it.empty as f64);
        Some(lengths.mean()).filter(|it| it.is_finite())
    };
    let (schedule, [mm, regs, finish]) = (net_length(WHOLE)?, PARTS.map(net_length));
    Some(Row {
        kernel,
        cpu,
        schedule,
        parts: [mm?, regs?, finish?],
        below_resolution,
    })
}

pub fn all<'a>(group: &Group<'a>) -> Vec<Breakdown<'a>> {
    let breakdowns = group.metrics.iter().filter_map(|(key, kernels)| {
        let workload = key.name.strip_suffix(WHOLE)?.strip_suffix('/')?;
        let rows = kernels.iter().flat_map(|(&kernel, series)| {
            let cpus = series.runs().flat_map(|run| &run.cpus).map(|it| it.cpu);
            let cpus = cpus.sorted().dedup();
            cpus.filter_map(move |cpu| row(group, key, kernel, cpu))
        });
        Some(Breakdown {
            workload,
            settings: key.settings,
            unit: key.unit,
            rows: rows.collect(),
        })
    });
    breakdowns.filter(|it| !it.rows.is_empty()).collect()
}

impl Breakdown<'_> {
    pub fn table(&self) -> Table {
        let (workload, settings, unit) = (self.workload, self.settings, self.unit);
        let title = format!("Where a switch goes, {workload} workload ({settings}), in {unit}");
        let headings = ["kernel", "cpu", WHOLE].into_iter().chain(PARTS);
        let mut table = Table::new(title, 1, headings.chain(["the rest"]));
        for row in &self.rows {
            let rest = row.schedule - row.parts.iter().sum::<f64>();
            let with_share = |part: f64| match row.below_resolution {
                true => "-".into(),
                false => format!("{part:.0} ({:.0}%)", 100.0 * part / row.schedule),
            };
            let labels = [row.kernel.into(), row.cpu.to_string()].into_iter();
            let parts = row.parts.into_iter().chain([rest]).map(with_share);
            table.row(labels.chain([format!("{:.0}", row.schedule)]).chain(parts));
        }
        table.note("each is the window's trimmed mean less its empty window");
        if self.rows.iter().any(|row| row.below_resolution) {
            table.note("-: a window is below the counter's resolution");
        }
        table
    }
}
