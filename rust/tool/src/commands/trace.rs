// SPDX-License-Identifier: GPL-2.0

//! `sched-test trace`.

use super::{
    show, show_json,
    sides::{self, Side},
};
use crate::{
    guest,
    kernel::{Kernel, Spec},
    results::changes::Inspected,
    trace::{switches::SEGMENTS, view, Scenario},
};
use anyhow::{ensure, Result};
use itertools::Itertools;
use rayon::prelude::*;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "KERNEL", help = sides::HELP)]
    sides: Vec<String>,
    #[command(flatten)]
    scenario: Scenario,
    /// Break the counts down by function
    #[arg(long)]
    functions: bool,
    /// List the instructions
    #[arg(long)]
    listing: bool,
    /// List the instructions of two kernels as a difference
    #[arg(long)]
    diff: bool,
    /// The part of the switch that those three show
    #[arg(long, default_value = "schedule", value_parser = SEGMENTS)]
    segment: String,
    /// Print JSON: an object for one kernel, a list for several
    #[arg(long, conflicts_with_all = ["listing", "diff"])]
    json: bool,
    #[command(flatten)]
    spec: Spec,
    #[command(flatten)]
    guest: guest::Options,
}

impl Args {
    pub fn run(mut self) -> Result<()> {
        ensure!(
            !self.diff || self.sides.len() == 2,
            "--diff takes two kernels"
        );
        self.scenario.check()?;
        self.guest.check()?;
        self.spec.no_probe = self.scenario.armed.is_none();
        let sides = match self.sides.is_empty() {
            true => vec![Side {
                name: self.spec.describe(),
                spec: self.spec,
            }],
            false => Side::parse_all(&self.sides, &self.spec)?,
        };
        let build = |side: &Side| Kernel::build(&side.spec, self.scenario.module());
        let kernels: Vec<_> = sides.iter().map(build).try_collect()?;
        let inspect = |kernel| Inspected::new(kernel, Some((&self.guest, &self.scenario)));
        let inspected: Vec<_> = kernels
            .into_par_iter()
            .map(inspect)
            .collect::<Result<_>>()?;

        let names = sides.iter().map(|side| side.name.as_str());
        let traces = names
            .zip(inspected.iter().flat_map(|it| &it.trace))
            .collect_vec();
        let summaries = traces
            .iter()
            .map(|(name, trace)| (*name, &trace.summary))
            .collect_vec();
        if self.json {
            return match &summaries.iter().map(|(_, summary)| summary).collect_vec()[..] {
                [only] => show_json(only),
                several => show_json(&several),
            };
        }
        let segments = traces
            .iter()
            .map(|(name, trace)| (*name, trace.segment(&self.segment)))
            .collect_vec();
        for ((name, steps), it) in segments.iter().zip(&inspected).filter(|_| self.listing) {
            show(format_args!(
                "{name}\n{}\n",
                view::listing(steps, &it.image)
            ))?;
        }
        if self.diff {
            show(
                view::difference([0, 1].map(|side| (segments[side].1, &inspected[side].image)))
                    + "\n",
            )?;
        }
        if self.functions {
            show(format_args!(
                "{}\n",
                view::functions(&self.segment, &segments)
            ))?;
        }
        show(view::segments(&summaries))
    }
}
