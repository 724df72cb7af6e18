// SPDX-License-Identifier: GPL-2.0

//! Findings as tables, which the terminal, a commit message and the web page all show.

use super::{
    analysis::{Analysis, Finding, MachineFindings, MetricFindings, Row},
    clock_speed::Scaling,
    sparkline,
    stats::Verdict,
    table::Table,
};
use crate::{
    kernel::image::Function,
    results::{Clock, KernelRecord, Unit},
    trace::view,
};
use itertools::Itertools;

/// Of the functions off the traced path, only this many of the most changed are listed.
const OTHER_FUNCTIONS: usize = 3;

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
        None if ["pipe", "futex", "yield"].contains(&metric.name) => {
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

fn sizes(kernels: &[&KernelRecord]) -> Table {
    let title = format!(
        "Code, in bytes ({})",
        kernels[0]
            .compiler
            .split(" (http")
            .next()
            .unwrap_or_default()
    );
    let mut table = Table::new(
        title,
        1,
        ["kernel", ".text", "change", "functions", "change"],
    );
    for kernel in kernels {
        let change = |now: u64, before: u64| match kernel.name == kernels[0].name {
            true => String::new(),
            false => format!("{:+}", i128::from(now) - i128::from(before)),
        };
        table.row([
            kernel.name.clone(),
            kernel.text_bytes.to_string(),
            change(kernel.text_bytes, kernels[0].text_bytes),
            kernel.function_bytes.to_string(),
            change(kernel.function_bytes, kernels[0].function_bytes),
        ]);
        table.notes.extend(
            kernel
                .notes
                .iter()
                .map(|note| format!("{}: {note}", kernel.name)),
        );
    }
    table
}

fn changes(kernel: &KernelRecord, baseline: &KernelRecord, all: bool) -> Table {
    let (changes, name) = (&kernel.changes, &kernel.name);
    let mut table = Table::new(
        format!("What {name} changes"),
        2,
        ["function", "section", "before", "after"],
    );
    let is_on_path = |name: &String| {
        [kernel, baseline]
            .iter()
            .flat_map(|it| &it.trace)
            .any(|it| it.functions.contains_key(name))
    };
    let bytes = |function: &Option<Function>| function.as_ref().map_or(0, |it| it.bytes);
    let by_size = changes
        .functions
        .iter()
        .sorted_by_key(|(_, (old, new))| u64::MAX - bytes(old).abs_diff(bytes(new)));
    let (on_path, mut others): (Vec<_>, Vec<_>) = by_size.partition(|(name, _)| is_on_path(name));
    let unlisted = others.split_off(if all {
        others.len()
    } else {
        others.len().min(OTHER_FUNCTIONS)
    });
    for (name, (old, new)) in on_path.into_iter().chain(others) {
        let sections = [old, new]
            .into_iter()
            .flatten()
            .map(|it| &it.section)
            .dedup()
            .join(" to ");
        let size = |function: &Option<Function>| {
            function
                .as_ref()
                .map_or("-".into(), |it| it.bytes.to_string())
        };
        table.row([name.clone(), sections, size(old), size(new)]);
    }
    let options = changes
        .config
        .iter()
        .map(|(name, (old, new))| format!("{name} {old} to {new}"))
        .join(", ");
    let notes = [
        (
            !unlisted.is_empty(),
            format!("and {} more, which --all-functions lists", unlisted.len()),
        ),
        (
            changes.identical_code,
            "Nothing: the generated code is identical.".into(),
        ),
        (
            !changes.lost_symbols.is_empty(),
            format!("Tracers lose: {}", changes.lost_symbols.join(", ")),
        ),
        (
            !changes.bypassed_symbols.is_empty(),
            format!(
                "Still there for other callers, but off this path: {}",
                changes.bypassed_symbols.join(", ")
            ),
        ),
        (!options.is_empty(), format!("Config: {options}")),
    ];
    table.notes = notes
        .into_iter()
        .filter_map(|(applies, note)| applies.then_some(note))
        .collect();
    table
}

/// What is known without booting for time: sizes, changed functions and the traced path.
pub fn kernels(records: &[KernelRecord], all_functions: bool) -> Vec<Table> {
    let kernels = records.iter().filter(|it| !it.control).collect_vec();
    let Some((baseline, candidates)) = kernels.split_first() else {
        return Vec::new();
    };
    let mut tables = candidates
        .iter()
        .map(|it| changes(it, baseline, all_functions))
        .collect_vec();
    tables.push(sizes(&kernels));
    let traces = kernels
        .iter()
        .filter_map(|it| Some((&*it.name, it.trace.as_ref()?)))
        .collect_vec();
    tables.extend((!traces.is_empty()).then(|| view::segments(&traces)));
    tables
}

pub fn all(analysis: &Analysis, all_functions: bool, with_sparklines: bool) -> Vec<Table> {
    let mut tables = kernels(analysis.kernels, all_functions);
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
