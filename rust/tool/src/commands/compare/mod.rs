// SPDX-License-Identifier: GPL-2.0

//! `sched-test compare`.

mod boots;
mod output;

use super::{
    show,
    sides::{self, Side},
};
use crate::{
    cache, guest,
    kernel::{Kernel, Module, Spec},
    measure::{self, task::Policy, Workload},
    report,
    results::{changes::Inspected, KernelRecord, Results},
    trace::{self, Scenario},
};
use anyhow::{ensure, Context, Result};
use boots::{Design, Entrant};
use itertools::Itertools;
pub use output::Output;
use rayon::prelude::*;

const CONTROL: &str = "A/A";

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "KERNEL", help = format!("{}. One alone is compared with base", sides::HELP))]
    sides: Vec<String>,
    #[command(flatten)]
    pub comparison: Comparison,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    report: report::Options,
}

#[derive(clap::Args, Clone)]
pub struct Comparison {
    #[command(flatten)]
    design: Design,
    /// Leave out the exact trace, which needs QEMU
    #[arg(long)]
    pub no_trace: bool,
    #[command(flatten)]
    pub spec: Spec,
    #[command(flatten)]
    pub measure: measure::Options,
    #[command(flatten)]
    pub guest: guest::Options,
}

impl Comparison {
    /// Refuses what is wrong whatever the kernels, before one is built.
    fn check(&self) -> Result<()> {
        self.guest.check()?;
        self.design.check()?;
        let needs_module = self.measure.workloads.iter().any(|it| it.needs_module());
        ensure!(
            !(needs_module && self.spec.no_probe),
            "that workload needs the module, which --no-probe leaves out"
        );
        let guest_cpus = self.guest.boot_command.is_none().then_some(self.guest.smp);
        measure::check(&self.measure, guest_cpus)
    }

    fn inspect(&self, sides: &[Side]) -> Result<Vec<Inspected>> {
        let build = |side: &Side| Kernel::build(&side.spec, Module::IfProbed);
        let kernels: Vec<_> = sides.iter().map(build).try_collect()?;
        let scenario = Scenario {
            workload: trace::Workload::Yield,
            policy: self.measure.policy.unwrap_or(Policy::Fifo),
            threads: self.measure.threads,
            armed: None,
        };
        let tracing = (!self.no_trace).then_some((&self.guest, &scenario));
        kernels
            .into_par_iter()
            .map(|kernel| Inspected::new(kernel, tracing))
            .collect()
    }

    /// Fills in the workloads, unless the user has chosen them. Returns a note if the window has
    /// to be left out, which only one that the user did not ask for may be.
    fn choose_workloads(&mut self, sides: &[Side]) -> Result<Option<String>> {
        let workloads = &mut self.measure.workloads;
        if !workloads.is_empty() || !self.measure.command.is_empty() {
            return Ok(None);
        }
        *workloads = vec![Workload::Pipe, Workload::Futex, Workload::Yield];
        if self.spec.no_probe {
            return Ok(None);
        }
        let probed = |side: &Side| {
            let kernel = Kernel::build(
                &Spec {
                    no_probe: false,
                    ..side.spec.clone()
                },
                Module::IfProbed,
            )?;
            kernel.module_loader().map(drop)
        };
        let obstacle = sides.iter().try_for_each(probed).err();
        workloads.extend(obstacle.is_none().then_some(Workload::Ring));
        Ok(obstacle.map(|error| {
            eprintln!("going on without the module: {error:#}");
            let why = error.to_string().lines().take(2).join(" ");
            format!("no window was measured, because {why}")
        }))
    }

    /// Builds and measures `names`, and saves the results after each boot.
    pub fn carry_out(mut self, names: &[String], output: &Output) -> Result<Results> {
        let path = output.path()?;
        let save = |results: &Results| results.save(&path);
        self.check()?;
        if let Some(program) = self.measure.command.first_mut() {
            // The host's program rather than busybox's of that name, unless it is only in the guest.
            if let Ok(path) = which::which(&program) {
                *program = format!("/{}", path.file_name().context("not a program")?.display());
                self.guest.files.push(path);
            }
        }
        let mut sides = Side::parse_all(
            names,
            &Spec {
                no_probe: true,
                ..self.spec.clone()
            },
        )?;

        let inspected = self.inspect(&sides)?;
        let note = self.choose_workloads(&sides)?;
        let records = sides
            .iter()
            .zip(&inspected)
            .map(|(side, it)| it.record(&side.name, &inspected[0]));
        let mut kernels: Vec<_> = records.try_collect()?;
        kernels[0].notes.extend(note);

        let guest = self.guest.settled(&inspected[0].kernel)?;
        let (boots, layouts) = self.design.size(&guest);
        if layouts > 1 && !self.design.no_control {
            sides.push(Side {
                name: CONTROL.into(),
                ..sides[0].clone()
            });
            kernels.push(KernelRecord {
                name: CONTROL.into(),
                control: true,
                notes: Vec::new(),
                ..kernels[0].clone()
            });
        }
        let enter = |(side, record): (&Side, &KernelRecord)| {
            Entrant::build(side, record.control, layouts, &self.measure)
        };
        let entrants: Vec<_> = sides.iter().zip(&kernels).map(enter).try_collect()?;

        let conditions = (
            guest.command_line(&inspected[0].kernel)?,
            guest.smp,
            guest.memory,
            &guest.cpu_model,
            &guest.boot_command,
        );
        let plan = cache::key((&entrants, boots, &self.measure, conditions));
        let results = Results {
            boots: output.finished_boots(&path, &plan)?,
            plan: Some(plan),
            kernels,
        };
        save(&results)?;
        boots::make_all(results, &entrants, boots, &guest, save)
    }
}

impl Args {
    pub fn run(mut self) -> Result<u8> {
        match self.sides.len() {
            0 => self.sides = ["base", "inline", "fast"].map(Into::into).into(),
            1 if self.sides[0] != "base" => self.sides.insert(0, "base".into()),
            _ => {}
        }
        let results = self.comparison.carry_out(&self.sides, &self.output)?;
        let (text, status) = report::render(&results, &self.report)?;
        show(text).map(|()| status)
    }
}
