// SPDX-License-Identifier: GPL-2.0

//! `sched-test published`: the two tables of the published series, measured here.

use super::{
    compare::{Comparison, Output},
    show,
};
use crate::{
    kernel::{config::Request, image::Image, toolchain::Compiler, Kernel, Module, Spec},
    measure::{Statistic, Workload},
    report::table::Table,
    results::{Clock, Results},
};
use anyhow::{Context, Result};
use itertools::iproduct;
use statrs::statistics::Statistics;

const SIDES: [&str; 2] = ["base", "inline"];
const COMPILERS: [Compiler; 2] = [Compiler::Gcc, Compiler::Clang];

#[derive(clap::Args)]
#[command(mut_arg("config", |it| it.default_value("published-timing")), mut_arg("cc", |it| it.hide(true)))]
pub struct Args {
    /// The config for the size table
    #[arg(long, value_name = "FILE", default_value = "published-size")]
    size_config: String,
    #[command(flatten)]
    comparison: Comparison,
}

fn mean_window(results: &Results, kernel: &str) -> f64 {
    let boots = results.boots.iter().filter(|boot| boot.kernel == kernel);
    boots
        .flat_map(|boot| &boot.metrics)
        .map(|metric| metric.value)
        .mean()
}

impl Args {
    fn size_spec(&self, cc: Compiler, series: &str) -> Spec {
        let mut spec = Spec {
            no_probe: true,
            config: self.size_config.clone(),
            one_off: true,
            ..self.comparison.spec.clone()
        };
        spec.series.push(series.into());
        spec.toolchain.cc = cc;
        spec
    }

    fn window_table(&self) -> Result<Table> {
        let mut table = Table::new(
            "",
            2,
            ["compiler", "command line", "base", "inline", "change"],
        );
        for (cc, mitigation) in iproduct!(COMPILERS, ["", "spectre_v2_user=on"]) {
            let mut comparison = self.comparison.clone();
            comparison.no_trace = true;
            comparison.measure.workloads = vec![Workload::Ring];
            comparison.spec.toolchain.cc = cc;
            comparison.guest.append = format!("{} {mitigation}", comparison.guest.append);
            (comparison.measure.raw, comparison.measure.statistic) = (true, Some(Statistic::Mean));
            let results = comparison.carry_out(&SIDES.map(Into::into), &Output::default())?;

            let clock = results.boots.first().context("no boots")?.machine.clock;
            let [base, inline] = SIDES.map(|kernel| mean_window(&results, kernel));
            let mut metrics = results.boots.iter().flat_map(|boot| &boot.metrics);
            let disturbed = if metrics.any(|it| it.disturbed) {
                " DISTURBED"
            } else {
                ""
            };
            let change = format!("{:+.1}%{disturbed}", 100.0 * (inline / base - 1.0));
            table.row([
                cc.to_string(),
                mitigation.into(),
                format!("{base:.2}"),
                format!("{inline:.2}"),
                change,
            ]);
            table.title = format!(
                "finish_task_switch(): the mean of raw stamps, in {}",
                clock.tick()
            );
            if clock != Clock::Real {
                table.notes = vec![
                    "Emulated: these are not time. The spectre_v2_user=on rows need hardware, \
                    since what that mitigation costs is mispredicted branches, not instructions."
                        .into(),
                ];
            }
        }
        Ok(table)
    }

    fn size_table(&self) -> Result<Table> {
        let mut table = Table::new(
            ".text, in bytes",
            1,
            [
                "compiler",
                "base",
                "inline",
                "change",
                "change in functions",
            ],
        );
        for cc in COMPILERS {
            let [base, inline] = SIDES.map(|series| {
                let spec = self.size_spec(cc, series);
                let image = Image::read(&Kernel::build(&spec, Module::IfProbed)?.vmlinux)?;
                anyhow::Ok([image.text_bytes, image.function_bytes()].map(|bytes| bytes as i64))
            });
            let (base, inline) = (base?, inline?);
            let [text, functions] =
                [0, 1].map(|measure| format!("{:+}", inline[measure] - base[measure]));
            table.row([
                cc.to_string(),
                base[0].to_string(),
                inline[0].to_string(),
                text,
                functions,
            ]);
        }
        Ok(table)
    }

    pub fn run(self) -> Result<()> {
        // A mistake in it should not wait for the first table.
        Request::of(&self.size_spec(COMPILERS[0], SIDES[0]))?;
        show(self.window_table()?)?;
        show(format_args!("\n{}", self.size_table()?))
    }
}
