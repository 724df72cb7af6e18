// SPDX-License-Identifier: GPL-2.0

//! The boots of a comparison: how many, of which builds, in what order, and what each must prove.

use crate::{
    commands::sides::Side,
    guest::{self, qemu::Accelerator, Guest},
    kernel::{image, Kernel, Module, Spec},
    measure::{self, machine},
    results::{Boot, Results},
};
use anyhow::{ensure, Context, Result};
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;
use std::sync::Mutex;

/// Sets the control's layouts apart from the baseline's.
const CONTROL_SEEDS: u32 = 1000;

#[derive(clap::Args, Clone)]
pub struct Design {
    /// Boots of each kernel, fixed beforehand [default: 2 for each layout, or 1 under emulation]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    boots: Option<u32>,
    /// Code layouts to spread them over [default: 8, or 1 under emulation]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..CONTROL_SEEDS as i64))]
    layouts: Option<u32>,
    /// Leave out the A/A control, which is the baseline again in other layouts
    #[arg(long)]
    pub no_control: bool,
}

fn is_emulated(guest: &guest::Options) -> bool {
    guest.accel == Accelerator::Tcg && guest.boot_command.is_none()
}

impl Design {
    pub fn check(&self) -> Result<()> {
        let too_few = self
            .boots
            .zip(self.layouts)
            .is_some_and(|(boots, layouts)| boots < layouts);
        ensure!(
            !too_few,
            "each layout needs a boot: --boots is less than --layouts"
        );
        Ok(())
    }

    /// The boots of each kernel, and the layouts.
    pub fn size(&self, guest: &guest::Options) -> (u32, u32) {
        let (layouts, repeats) = if is_emulated(guest) { (1, 1) } else { (8, 2) };
        let layouts = self
            .layouts
            .unwrap_or(layouts.min(self.boots.unwrap_or(layouts)));
        (self.boots.unwrap_or(layouts * repeats), layouts)
    }
}

/// A build, and what to measure in it.
#[derive(Serialize)]
struct Target {
    #[serde(skip)]
    kernel: Kernel,
    build_id: String,
    job: String,
}

/// One side of a comparison. Whole switches are measured without the probe and windows with it,
/// so each layout has up to two builds.
#[derive(Serialize)]
pub struct Entrant {
    name: String,
    layouts: Vec<Vec<Target>>,
}

impl Target {
    fn build(spec: &Spec, options: &measure::Options) -> Result<Option<Self>> {
        let mut options = options.clone();
        options
            .workloads
            .retain(|workload| workload.needs_module() != spec.no_probe);
        options.command.retain(|_| spec.no_probe);
        if options.workloads.is_empty() && options.command.is_empty() {
            return Ok(None);
        }
        let kernel = Kernel::build(spec, Module::IfProbed)?;
        let load = if spec.no_probe {
            ""
        } else {
            kernel.module_loader()?
        };
        let options = serde_json::to_string(&options)?;
        Ok(Some(Self {
            job: format!(
                "{load}sched-test run --json --options {}",
                shlex::try_quote(&options)?
            ),
            build_id: image::build_id(&kernel.vmlinux)?,
            kernel,
        }))
    }

    fn boot(&self, guest: &guest::Options) -> Result<Boot> {
        // A lab that serves a stale image, or replays an old console, cannot know this.
        let id = format!("{:016x}", fastrand::u64(..));
        let guest = guest::Options {
            append: format!("{} sched_test_boot={id}", guest.append)
                .trim()
                .into(),
            ..guest.clone()
        };
        let output = Guest::start(&self.kernel, &guest, &self.job)?.output()?;
        let mut boot = Results::parse(&String::from_utf8(output)?)?
            .boots
            .pop()
            .context("no results")?;
        let (machine, wanted) = (&mut boot.machine, guest.command_line(&self.kernel)?);
        ensure!(
            machine.build_id == self.build_id,
            "the guest ran build {}, not {}",
            machine.build_id,
            self.build_id
        );
        ensure!(
            machine.command_line.contains(&wanted),
            "the guest's command line was {:?}, not {wanted:?}",
            machine.command_line
        );
        machine.host = match &guest.boot_command {
            Some(command) => crate::cache::key((machine::host(), command))[..8].into(),
            None => machine::host(),
        };
        Ok(Boot { id, ..boot })
    }
}

impl Entrant {
    pub fn build(
        side: &Side,
        is_control: bool,
        layouts: u32,
        options: &measure::Options,
    ) -> Result<Self> {
        let first_seed = side.spec.layout + if is_control { CONTROL_SEEDS } else { 0 };
        let mut builds = (0..layouts).map(|_| Vec::new()).collect_vec();
        // All the layouts of one build in a row, since each is then only a link away.
        for no_probe in [true, false] {
            for (layout, targets) in (first_seed..).zip(&mut builds) {
                targets.extend(Target::build(
                    &Spec {
                        no_probe,
                        layout,
                        ..side.spec.clone()
                    },
                    options,
                )?);
            }
        }
        Ok(Self {
            name: side.name.clone(),
            layouts: builds,
        })
    }
}

/// Makes the boots that `results` lacks. A block boots each kernel once, in random order.
pub fn make_all(
    results: Results,
    entrants: &[Entrant],
    blocks: u32,
    guest: &guest::Options,
    save: impl Fn(&Results) -> Result<()> + Sync,
) -> Result<Results> {
    let done = results
        .boots
        .iter()
        .map(|it| (it.block, &it.kernel, &it.machine.build_id))
        .collect::<std::collections::HashSet<_>>();
    let mut pending = Vec::new();
    for block in 0..blocks {
        for build in 0..entrants[0].layouts[0].len() {
            let mut order = entrants.iter().collect_vec();
            fastrand::shuffle(&mut order);
            let targets = order.into_iter().map(|it| {
                (
                    block,
                    &it.name,
                    &it.layouts[block as usize % it.layouts.len()][build],
                )
            });
            pending.extend(targets.filter(|(_, name, target)| {
                !done.contains(&(Some(block), *name, &target.build_id))
            }));
        }
    }

    let (total, results) = (results.boots.len() + pending.len(), Mutex::new(results));
    let make = |&(block, name, target): &(u32, &String, &Target)| {
        let boot = target
            .boot(guest)
            .with_context(|| format!("booting {name}"))?;
        let mut results = results.lock().expect("no boot panics");
        results.boots.push(Boot {
            kernel: name.clone(),
            block: Some(block),
            ..boot
        });
        eprintln!("boot {} of {total}: {name}", results.boots.len());
        save(&results)
    };
    // Guests that count instructions cannot disturb each other.
    match is_emulated(guest) {
        true => pending.iter().par_bridge().try_for_each(make)?,
        false => pending.iter().try_for_each(make)?,
    }
    Ok(results.into_inner()?)
}
