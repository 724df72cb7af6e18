// SPDX-License-Identifier: GPL-2.0

//! Tables of what is known without timing a kernel: sizes, changed functions and the traced path.

use super::table::Table;
use crate::{kernel::image::Function, results::KernelRecord, trace::view};
use itertools::Itertools;

/// Of the functions off the traced path, only this many of the most changed are listed.
const OTHER_FUNCTIONS: usize = 3;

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

pub fn tables(records: &[KernelRecord], all_functions: bool) -> Vec<Table> {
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
