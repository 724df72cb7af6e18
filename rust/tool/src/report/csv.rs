// SPDX-License-Identifier: GPL-2.0

//! One row for each metric of each boot.

use crate::results::Results;
use anyhow::Result;
use itertools::Itertools;

/// Keeps a spreadsheet from running a user's text as a formula.
fn text(cell: &str) -> String {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{cell}", if is_formula { "'" } else { "" })
}

pub fn render(results: &Results) -> Result<String> {
    let mut out = csv::Writer::from_writer(Vec::new());
    let headings = "kernel,metric,settings,value,unit,floor,disturbed,block,host,cpu,accelerator,build_id,command_line,mitigations,multiply_ns";
    out.write_record(headings.split(','))?;
    for boot in &results.boots {
        let machine = &boot.machine;
        let mitigations = machine
            .mitigations
            .iter()
            .map(|(name, state)| format!("{name}: {state}"))
            .join(" | ");
        let facts = [
            &machine.host,
            &machine.cpu,
            &machine.accelerator,
            &machine.build_id,
            &machine.command_line,
            &mitigations,
        ];
        for metric in &boot.metrics {
            let names = [&boot.kernel, &metric.name, &metric.settings].map(|it| text(it));
            let figures = (
                metric.value,
                metric.unit.to_string(),
                metric.floor,
                metric.disturbed,
                boot.block,
            );
            out.serialize((names, figures, facts.map(|it| text(it)), metric.multiply_ns))?;
        }
    }
    Ok(String::from_utf8(out.into_inner()?)?)
}
