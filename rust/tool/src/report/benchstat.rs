// SPDX-License-Identifier: GPL-2.0

//! Go's benchmark format, one line for each boot. Read it with `benchstat -col kernel`.

use super::{samples, table::printable};
use crate::results::Results;
use itertools::Itertools;

pub fn render(results: &Results) -> String {
    let mut out = String::new();
    for group in samples::group(results) {
        let machine = group.machine;
        for (key, value) in [
            ("host", &machine.host),
            ("cpu", &machine.cpu),
            ("accelerator", &machine.accelerator),
        ] {
            out += &format!("{key}: {}\n", printable(value));
        }
        for (metric, kernels) in &group.metrics {
            let name = printable(&format!("{}/{}", metric.name, metric.settings));
            let name = name.replace(", ", "/").split_whitespace().join("_");
            for (kernel, series) in kernels {
                out += &format!("kernel: {}\n", printable(kernel));
                for sample in series.0.values() {
                    let disturbed = if sample.is_disturbed() { "yes" } else { "no" };
                    out += &format!("disturbed: {disturbed}\n");
                    out += &format!(
                        "BenchmarkSwitch/{name} 1 {} {}/op\n",
                        sample.value(),
                        metric.unit
                    );
                }
            }
        }
    }
    out
}
