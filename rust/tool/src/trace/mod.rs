// SPDX-License-Identifier: GPL-2.0

//! The exact path of one switch. QEMU logs every instruction between two markers, and the code is
//! read back from the guest, so it is seen as the kernel patched it at boot.

mod code;
pub mod counts;
pub mod decode;
pub mod log;
pub mod marker;
mod scenario;
pub mod switches;
pub mod view;

pub use scenario::{Scenario, Workload};

use crate::{
    guest::{self, gdb::Stub, qemu::Accelerator, Guest},
    kernel::{image::Image, Kernel},
};
use anyhow::{ensure, Context, Result};
use code::Code;
use counts::{Counts, Step};
use decode::Kind;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, HashMap},
    fs::File,
    io::BufReader,
};

/// What a results file keeps of a trace.
#[derive(Clone, Deserialize, Serialize)]
pub struct Summary {
    pub scenario: String,
    pub segments: BTreeMap<String, Counts>,
    /// Over the whole path, by the function that each instruction lies in.
    pub functions: BTreeMap<String, Counts>,
    /// The share of the logged switches that took this path.
    pub share: f64,
}

pub struct Trace {
    pub summary: Summary,
    pub steps: Vec<Step>,
    switch_mm: &'static str,
}

fn log_between_markers(stub: &mut Stub, start: u64, stop: u64) -> Result<()> {
    stub.run_to(start)?;
    // QEMU 8.1 renamed the command.
    let single =
        stub.monitor("one-insn-per-tb on")?.is_empty() || stub.monitor("singlestep on")?.is_empty();
    ensure!(single, "this QEMU cannot translate single instructions");
    stub.monitor("log exec,nochain")?;
    stub.run_to(stop)?;
    stub.monitor("log none").map(drop)
}

impl Trace {
    pub fn take(
        kernel: &Kernel,
        image: &Image,
        options: &guest::Options,
        scenario: &Scenario,
    ) -> Result<Self> {
        let arch = kernel.arch;
        let address_of = |name: &str| {
            image
                .address_of(name)
                .with_context(|| format!("the kernel has no {name}()"))
        };
        let marker = |name| address_of(&format!("{}{name}", arch.syscall_prefix));
        let (start, stop) = (marker(marker::START)?, marker(marker::STOP)?);
        let (schedule, switch_to) = (address_of("__schedule")?, address_of("__switch_to")?);
        let switch_mm = address_of(arch.switch_mm)?;

        let options = guest::Options {
            accel: Accelerator::Tcg,
            parallel: false,
            boot_command: None,
            ..options.clone()
        };
        // The last CPU has the least housekeeping.
        let cpu = options.smp - 1;
        let job = scenario.job(kernel, cpu)?;
        let (guest, stub) = Guest::steered(kernel, &options, &job, &["-D", "executed"], |stub| {
            log_between_markers(stub, start, stop)
        })?;

        let executed = log::executed(
            BufReader::new(File::open(guest.folder().join("executed"))?),
            cpu,
        )?;
        let mut code = Code::new(stub, arch.decode);
        let mut known = HashMap::new();
        let mut paths = switches::passes(&executed, schedule, |address| {
            *known.entry(address).or_insert_with(|| {
                let before = code.at(address.wrapping_sub(arch.call_length));
                before.is_ok_and(|it| it.kind == Kind::Call && it.target == Some(schedule))
            })
        });
        paths.retain(|path| path.contains(&switch_to) && scenario.wants(path.contains(&switch_mm)));
        ensure!(
            paths.len() as u64 >= marker::LOGGED / 4,
            "the workload made only {} such switches",
            paths.len()
        );
        let (path, times) =
            switches::commonest(&paths).context("the workload made no such switch")?;

        let mut steps = Vec::new();
        for (&address, &next) in path.iter().tuple_windows() {
            let instruction = code.at(address)?;
            let (function, offset) = image.locate(address);
            let taken = next != address + instruction.length;
            steps.push(Step {
                instruction,
                function: function.into(),
                offset,
                taken,
            });
        }
        let by_function = steps.iter().into_group_map_by(|step| step.function.clone());
        let summary = Summary {
            scenario: scenario.describe(),
            segments: switches::SEGMENTS
                .iter()
                .filter_map(|&name| {
                    let range = switches::segment(name, &steps, arch.switch_mm)?;
                    Some((name.into(), Counts::of(steps[range].iter())))
                })
                .collect(),
            functions: by_function
                .into_iter()
                .map(|(name, steps)| (name, Counts::of(steps.into_iter())))
                .collect(),
            share: times as f64 / paths.len() as f64,
        };
        Ok(Self {
            summary,
            steps,
            switch_mm: arch.switch_mm,
        })
    }

    pub fn segment(&self, name: &str) -> &[Step] {
        switches::segment(name, &self.steps, self.switch_mm).map_or(&[], |range| &self.steps[range])
    }
}
