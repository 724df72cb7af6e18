// SPDX-License-Identifier: GPL-2.0

//! `sched-test watch`.

use super::{
    run::{cpu_cells, CPU_HEADINGS},
    show, show_json,
};
use crate::{
    abi::*,
    measure::{cpus, debugfs::Snapshot, machine, name_of, watch, Window},
    report::{sparkline, table::Table},
    results::Unit,
};
use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use std::{process::Command, sync::mpsc::channel, thread, time::Duration};

#[derive(clap::Args)]
pub struct Args {
    /// CPUs in the kernel's syntax, such as 0,4-7
    #[arg(long, short, value_name = "LIST", default_value = "all")]
    cpus: String,
    /// Stop after this long, if Ctrl-C or the command's end does not come first
    #[arg(long, short, value_name = "TIME", default_value = "10min", value_parser = humantime::parse_duration)]
    duration: Duration,
    /// What to time
    #[arg(long, default_value = "schedule")]
    window: Window,
    /// Stamp without a fence
    #[arg(long)]
    raw: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// A command to record during
    #[arg(last = true)]
    command: Vec<String>,
}

fn table(snapshot: &Snapshot, window: Window, unit: Unit) -> Table {
    let title = format!("The {} window, in {unit}", name_of(window));
    let mut table = Table::new(title, 0, CPU_HEADINGS.into_iter().chain(["histogram"]));
    let histograms = snapshot.buckets.iter().copied().into_group_map();
    let range = sparkline::range(histograms.values().map(Vec::as_slice));
    for cpu in &snapshot.cpus {
        let bars = histograms
            .get(&cpu.cpu)
            .zip(range)
            .map(|(it, range)| sparkline::draw(it, range));
        table.row(cpu_cells(cpu).into_iter().chain([bars.unwrap_or_default()]));
    }
    table
        .notes
        .extend(range.map(|(low, high)| format!("histograms run from {low} to {high}")));
    table
}

impl Args {
    pub fn run(self) -> Result<u8> {
        let cpus = match self.cpus.as_str() {
            "all" => cpus::online()?,
            list => cpus::listed(list)?,
        };
        let unit = machine::describe()?.clock.tick();
        let request = sched_test_run {
            key: fastrand::u64(..),
            nr_cpus: cpus.len() as u32,
            workload: SCHED_TEST_WATCH,
            window: self.window as u32,
            timeout_ms: self.duration.as_millis().try_into().unwrap_or(u32::MAX),
            flags: if self.raw { SCHED_TEST_RAW } else { 0 },
            ..Default::default()
        };
        let (end, ended) = channel();
        let interrupt = end.clone();
        ctrlc::set_handler(move || interrupt.send(()).unwrap_or(()))?;

        let command = watch::during(request, &cpus, |is_over| {
            let command = self.command.split_first().map(|(program, arguments)| {
                let child = Command::new(program).args(arguments).spawn();
                let mut child = child.with_context(|| format!("cannot run {program}"))?;
                anyhow::Ok(thread::spawn(move || {
                    let status = child.wait().ok().and_then(|it| it.code()).unwrap_or(1) as u8;
                    end.send(()).ok();
                    status
                }))
            });
            let command = command.transpose()?;
            let live = ProgressBar::no_length().with_style(ProgressStyle::with_template("{msg}")?);
            while ended.recv_timeout(Duration::from_millis(250)).is_err() && !is_over() {
                if !live.is_hidden() {
                    live.set_message(
                        table(&Snapshot::of_run(request.key)?, self.window, unit).to_string(),
                    );
                }
            }
            live.finish_and_clear();
            Ok(command)
        })?;

        let snapshot = Snapshot::of_run(request.key)?;
        match self.json {
            true => show_json(
                &serde_json::json!({"unit": unit, "cpus": snapshot.cpus, "histogram": snapshot.buckets}),
            )?,
            false => show(table(&snapshot, self.window, unit))?,
        }
        Ok(command.map_or(0, |it| it.join().expect("waiting does not panic")))
    }
}
