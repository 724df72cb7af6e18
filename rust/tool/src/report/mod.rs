// SPDX-License-Identifier: GPL-2.0

//! Tables, verdicts and plots from results. Nothing here knows of QEMU or Kbuild.

mod analysis;
mod benchstat;
mod breakdown;
mod builds;
mod clock_speed;
mod commit;
mod csv;
pub mod findings;
mod html;
mod plot;
mod samples;
pub mod sparkline;
pub mod stats;
mod summary;
pub mod table;

use crate::results::Results;
use anyhow::{ensure, Result};
use findings::Analysis;
use itertools::Itertools;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    /// Tables and histograms
    Text,
    /// At most 72 columns, for a commit message
    Commit,
    Json,
    /// A row for each metric of each boot
    Csv,
    /// Go's benchmark format
    Benchstat,
    /// One page, with plots
    Html,
}

fn positive(text: &str) -> Result<f64> {
    let number: f64 = text.trim_end_matches('%').parse()?;
    ensure!(number > 0.0 && number.is_finite(), "it must be above 0");
    Ok(number)
}

#[derive(clap::Args, Clone)]
#[group(id = "report")]
#[command(next_help_heading = "Report")]
pub struct Options {
    /// What to print
    #[arg(long, default_value = "text")]
    pub format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    pub json: bool,
    /// The kernel that the others are judged against [default: the first]
    #[arg(long, value_name = "NAME")]
    pub baseline: Option<String>,
    /// The metric that decides, such as futex or ring/finish [default: the first whole switch]
    #[arg(long, value_name = "METRIC")]
    pub primary: Option<String>,
    /// A change within this many percent counts as none
    #[arg(long, value_name = "PERCENT", default_value = "1", value_parser = positive)]
    pub margin: f64,
    /// Switches a second on one CPU, to put each change as a share of that CPU
    #[arg(long, value_name = "RATE", value_parser = positive)]
    pub switch_rate: Option<f64>,
    /// List every function that changed, not only those on the switch path
    #[arg(long)]
    pub all_functions: bool,
    /// Exit with 1 if a kernel is slower than the baseline or, under emulation, executes more
    #[arg(long)]
    pub fail_on_regression: bool,
}

/// A table for each workload that was timed in all four windows of a switch.
pub fn breakdowns(results: &Results) -> Vec<table::Table> {
    let groups = samples::group(results);
    let breakdowns = groups.iter().flat_map(breakdown::all);
    breakdowns.map(|it| it.table()).collect()
}

/// The report, and the exit status that goes with it.
pub fn render(results: &Results, options: &Options) -> Result<(String, u8)> {
    let analysis = Analysis::of(results, options)?;
    let tables = |with_sparklines| summary::all(&analysis, options.all_functions, with_sparklines);
    let text = match if options.json {
        Format::Json
    } else {
        options.format
    } {
        Format::Text => tables(true).iter().join("\n"),
        Format::Commit => commit::render(&tables(false)),
        Format::Json => serde_json::to_string(&analysis)? + "\n",
        Format::Csv => csv::render(results)?,
        Format::Benchstat => benchstat::render(results),
        Format::Html => html::render(&analysis)?,
    };
    Ok((
        text,
        u8::from(options.fail_on_regression && analysis.has_regression()),
    ))
}
