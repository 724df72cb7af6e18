// SPDX-License-Identifier: GPL-2.0

//! Findings as tables, which the terminal, a commit message and the web page all show.

use super::{
    analysis::WHOLE_SWITCH,
    builds,
    clock_speed::Scaling,
    findings::{Analysis, Finding, MachineFindings, MetricFindings, Row},
    sparkline,
    stats::Verdict,
    table::Table,
};
use crate::results::{Clock, Unit};
use itertools::Itertools;

fn percent(fraction: f64) -> String {
    format!("{:+.2}%", 100.0 * fraction)
}

fn verdict(row: &Row, margin: f64) -> String {
    let finding = match &row.finding {
        Finding::Baseline | Finding::Emulated => String::new(),
        Finding::IdenticalCode => "identical code".into(),
        Finding::BelowResolution => "below resolution".into(),
        Finding::TooFewBoots => "inconclusive: needs 2 or more pairs of boots".into(),
        Finding::Timed {
            estimate,
            boots_needed,
            ..
        } => match estimate.verdict {
            Verdict::Faster => "faster".into(),
            Verdict::Slower => "slower".into(),
            Verdict::Equivalent => format!("equivalent within {}%", 100.0 * margin),
            Verdict::Inconclusive if *boots_needed <= row.pairs.len() => "inconclusive".into(),
            Verdict::Inconclusive => format!(
                "inconclusive: needs {} more boots",
                boots_needed - row.pairs.len()
            ),
        },
    };
    let disturbed = (row.disturbed_boots > 0)
        .then(|| format!("{} of {} DISTURBED", row.disturbed_boots, row.boots));
    [finding]
        .into_iter()
        .filter(|it| !it.is_empty())
        .chain(disturbed)
        .join(", ")
}

pub fn metric(metric: &MetricFindings, margin: f64, with_sparklines: bool) -> Table {
    let unit = metric.unit.to_string();
    let headings = [
        "kernel",
        &unit,
        "change",
        "",
        "interval",
        "of a switch",
        "of a CPU",
        "empty",
        "boots",
        "histogram",
        "verdict",
    ];
    let is_timed = metric
        .rows
        .iter()
        .any(|row| row.finding.verdict().is_some());
    let what = match metric.name.split_once('/') {
        Some((workload, window)) => format!("The {window} window, {workload} workload"),
        None if WHOLE_SWITCH.contains(&metric.name) => {
            format!("A whole switch, {} ping-pong", metric.name)
        }
        None if ["munmap", "exit"].contains(&metric.name) => {
            format!("Page table teardown by {}", metric.name)
        }
        None => metric.name.into(),
    };
    let rank = if metric.primary && is_timed {
        ", the primary metric"
    } else {
        ""
    };
    let mut table = Table::new(format!("{what} ({}){rank}", metric.settings), 1, headings);
    let range = sparkline::range(metric.rows.iter().map(|row| &row.histogram[..]));
    // Counted whole switches differ only in the batches that met a timer tick.
    let has_shape = metric.unit != Unit::Instructions || metric.name.contains('/');
    let range = range.filter(|(low, high)| with_sparklines && has_shape && low < high);
    let mut notes = Vec::new();
    for row in &metric.rows {
        let (mut relative, mut interval) = (
            row.difference.map(|it| it / metric.rows[0].value),
            String::new(),
        );
        if let Finding::Timed {
            estimate,
            over_layouts,
            ..
        } = &row.finding
        {
            relative = Some(estimate.change);
            interval = format!("{} to {}", percent(estimate.low), percent(estimate.high));
            let over = if *over_layouts {
                "layouts"
            } else {
                "pairs of boots, all of one layout"
            };
            notes.push(format!(
                "{:.1}% intervals over {} {over}",
                100.0 * estimate.confidence,
                estimate.observations
            ));
        }
        table.row([
            row.kernel.into(),
            format!("{:.2}", row.value),
            row.difference
                .map(|it| format!("{it:+.2}"))
                .unwrap_or_default(),
            relative
                .filter(|it| it.is_finite())
                .map(percent)
                .unwrap_or_default(),
            interval,
            row.share_of_switch.map(percent).unwrap_or_default(),
            row.share_of_cpu
                .map(|it| format!("{:+.4}%", 100.0 * it))
                .unwrap_or_default(),
            row.floor
                .map(|it| format!("{}", (it * 100.0).round() / 100.0))
                .unwrap_or_default(),
            if metric.rows.iter().any(|row| row.boots > 1) {
                row.boots.to_string()
            } else {
                String::new()
            },
            range
                .map(|range| sparkline::draw(&row.histogram, range))
                .unwrap_or_default(),
            verdict(row, margin),
        ]);
    }
    notes.extend(range.map(|(low, high)| format!("histograms run from {low} to {high}")));
    notes.extend(match metric.scaling {
        Scaling::NotRecorded => None,
        Scaling::ToMedian => Some("at the median clock speed of the boots".into()),
        Scaling::KernelsDiffer => Some("the kernels ran at different clock speeds".into()),
    });
    table.notes = notes.into_iter().unique().collect();
    table
}

pub fn machine(findings: &MachineFindings) -> Table {
    let machine = findings.machine;
    let mut table = Table::heading(format!(
        "On {} (host {}, CPUs {})",
        machine.cpu, machine.host, machine.online
    ));
    table.note(match machine.clock {
        Clock::Instructions => {
            "Emulated: these are instructions, not time, and get no verdict on speed.".into()
        }
        Clock::Emulated => {
            "Emulated, and not counting instructions: these figures say nothing of speed.".into()
        }
        Clock::Real => format!(
            "Hypervisor: {}. The counter runs at {:.0} MHz, in steps of {}. Spectre v2: {}.",
            machine.accelerator,
            machine.counter_hz / 1e6,
            machine.counter_step,
            machine
                .mitigations
                .get("spectre_v2")
                .map_or("not affected", String::as_str)
        ),
    });
    table.notes.extend(findings.warnings.iter().cloned());
    table
}

pub fn all(analysis: &Analysis, all_functions: bool, with_sparklines: bool) -> Vec<Table> {
    let mut tables = builds::tables(analysis.kernels, all_functions);
    for findings in &analysis.machines {
        tables.push(machine(findings));
        tables.extend(
            findings
                .metrics
                .iter()
                .map(|it| metric(it, analysis.margin, with_sparklines)),
        );
        tables.extend(findings.breakdowns.iter().map(|it| it.table()));
    }
    tables
}
