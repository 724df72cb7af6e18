// SPDX-License-Identifier: GPL-2.0

//! `sched-test run`.

use super::show;
use crate::{
    atomic_file, measure,
    report::{self, table::Table},
    results::{CpuSummary, Machine, Metric, Results},
};
use anyhow::{ensure, Result};
use itertools::Itertools;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// Add this run to a results file, for "report"
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The kernel's name in reports [default: its release and build id]
    #[arg(long, value_name = "NAME")]
    label: Option<String>,
    /// Print a results file
    #[arg(long)]
    json: bool,
    /// The measurement options, as "compare" passes them to a guest
    #[arg(long, hide = true, value_parser = |text: &str| serde_json::from_str::<measure::Options>(text))]
    options: Option<measure::Options>,
    #[command(flatten)]
    measure: measure::Options,
}

pub const CPU_HEADINGS: [&str; 9] = [
    "cpu", "count", "min", "median", "p99", "max", "mean", "trimmed", "empty",
];

pub fn cpu_cells(it: &CpuSummary) -> Vec<String> {
    let whole =
        [it.cpu.into(), it.count, it.min, it.median, it.p99, it.max].map(|it| it.to_string());
    let means = [it.mean, it.trimmed].map(|it| format!("{it:.2}"));
    whole
        .into_iter()
        .chain(means)
        .chain([it.empty.to_string()])
        .collect()
}

fn table(metric: &Metric, machine: &Machine) -> Table {
    let (name, settings, unit) = (&metric.name, &metric.settings, metric.unit);
    let mut title = format!("{name} ({settings}): {:.2} {unit}", metric.value);
    if let Some(multiply) = metric.multiply_ns {
        title += &format!(
            ", as long as {:.0} multiplications",
            metric.value / multiply
        );
    }
    let mut table = Table::new(title, 0, CPU_HEADINGS);
    metric.cpus.iter().for_each(|cpu| table.row(cpu_cells(cpu)));
    if metric.disturbed {
        table.note(
            "DISTURBED: other tasks ran in between; try a quieter or isolated CPU, or fewer rounds",
        );
    }
    let step = machine.counter_step;
    if metric.cpus.iter().any(|cpu| cpu.is_at_floor(step)) {
        let ns = 1e9 * step as f64 / machine.counter_hz;
        table.note(format!(
            "below resolution: the counter moves once in {ns:.0} ns"
        ));
    }
    table
}

fn earlier_runs(path: &Path) -> Result<Results> {
    if !path.exists() {
        return Ok(Results::default());
    }
    let saved = Results::open(path)?;
    ensure!(
        saved.plan.is_none(),
        "that file is from \"compare\": give \"report\" both files instead"
    );
    Ok(saved)
}

impl Args {
    pub fn run(self) -> Result<()> {
        if let Some(path) = &self.output {
            atomic_file::check(path)?;
            earlier_runs(path)?;
        }
        let boot = measure::run(&self.options.unwrap_or(self.measure), self.label)?;
        let this_run = Results {
            boots: vec![boot],
            ..Default::default()
        };
        // Shown first, so that a full disk does not lose it.
        match self.json {
            true => show(this_run.to_json()?)?,
            false => {
                let boot = &this_run.boots[0];
                let metrics = boot.metrics.iter().map(|it| table(it, &boot.machine));
                show(metrics.chain(report::breakdowns(&this_run)).join(""))?
            }
        }
        let Some(path) = &self.output else {
            return Ok(());
        };
        // Read again, for a run on another CPU may have ended meanwhile.
        let _lock = atomic_file::lock(path);
        let mut saved = earlier_runs(path)?;
        saved.boots.extend(this_run.boots);
        saved.save(path)
    }
}
