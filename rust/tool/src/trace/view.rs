// SPDX-License-Identifier: GPL-2.0

//! Traces as tables, listings and differences.

use super::{
    counts::{Counts, Step},
    switches::SEGMENTS,
    Summary,
};
use crate::{kernel::image::Image, report::table::Table};
use itertools::Itertools;
use similar::{capture_diff_slices, Algorithm, ChangeTag};
use std::iter::once;

/// Each count, with its change from the baseline's if there is one.
fn cells(counts: &Counts, baseline: Option<&Counts>) -> Vec<String> {
    let before = baseline.unwrap_or(counts).columns();
    let cell = |(now, before): (u64, u64)| match now as i64 - before as i64 {
        0 => now.to_string(),
        change => format!("({change:+}) {now}"),
    };
    counts.columns().into_iter().zip(before).map(cell).collect()
}

/// The segments of several kernels, the first of which is the baseline.
pub fn segments(traces: &[(&str, &Summary)]) -> Table {
    let (_, baseline) = traces[0];
    let title = format!("One switch, exactly ({})", baseline.scenario);
    let mut table = Table::new(
        title,
        2,
        ["segment", "kernel"].into_iter().chain(Counts::HEADINGS),
    );
    for segment in SEGMENTS {
        for (name, trace) in traces {
            if let Some(counts) = trace.segments.get(segment) {
                let labels = [segment.to_string(), name.to_string()];
                table.row(
                    labels
                        .into_iter()
                        .chain(cells(counts, baseline.segments.get(segment))),
                );
            }
        }
    }
    for (name, trace) in traces {
        let costly = trace
            .segments
            .get("schedule")
            .into_iter()
            .flat_map(|counts| &counts.costly);
        let costly = costly
            .map(|(class, n)| format!("{n} {}", class.replace('_', " ")))
            .join(", ");
        let percent = 100.0 * trace.share;
        table.note(format!(
            "{name}: the path of {percent:.0}% of switches; costly: {costly}"
        ));
    }
    table
}

/// A segment of several kernels by function, in the order that the functions first run.
pub fn functions(segment: &str, traces: &[(&str, &[Step])]) -> Table {
    let headings = ["function", "kernel"].into_iter().chain(Counts::HEADINGS);
    let mut table = Table::new(format!("The {segment} segment by function"), 2, headings);
    let all = traces.iter().flat_map(|(_, steps)| *steps);
    for function in all.map(|step| &step.function).unique() {
        let counts =
            |steps: &[Step]| Counts::of(steps.iter().filter(|step| step.function == *function));
        let baseline = counts(traces[0].1);
        for (name, steps) in traces {
            let labels = once(function.clone()).chain(once(name.to_string()));
            table.row(labels.chain(cells(&counts(steps), Some(&baseline))));
        }
    }
    table
}

fn line(step: &Step, image: &Image) -> String {
    let instruction = &step.instruction;
    let mut text = instruction.text.clone();
    if let Some((function, offset)) = instruction.target.map(|target| image.locate(target)) {
        let without_address = text.rsplit_once(' ').map_or("", |(start, _)| start);
        text = format!("{without_address} {function}+{offset:#x}");
    }
    let remarks = step
        .taken
        .then_some("taken")
        .into_iter()
        .chain(instruction.costly)
        .join(", ");
    let place = format!("{}+{:#x}", step.function, step.offset);
    let separator = if remarks.is_empty() { "" } else { "# " };
    format!("{place:36} {text:44} {separator}{remarks}")
        .trim_end()
        .into()
}

pub fn listing(steps: &[Step], image: &Image) -> String {
    let with_address =
        |step: &Step| format!("{:x}  {}\n", step.instruction.address, line(step, image));
    steps.iter().map(with_address).collect()
}

/// Two paths in the manner of `diff`. Registers and addresses differ throughout, so instructions
/// are matched by their mnemonics.
pub fn difference(sides: [(&[Step], &Image); 2]) -> String {
    let keys = sides.map(|(steps, _)| {
        let key = |step: &'_ Step| {
            (
                step.instruction.text.split(' ').next().map(String::from),
                step.taken,
            )
        };
        steps.iter().map(key).collect_vec()
    });
    let mut text = String::new();
    for operation in capture_diff_slices(Algorithm::Patience, &keys[0], &keys[1]) {
        for change in operation.iter_changes(&keys[0], &keys[1]) {
            let ((steps, image), index) = match change.tag() {
                ChangeTag::Delete => (sides[0], change.old_index()),
                _ => (sides[1], change.new_index()),
            };
            text.extend(
                index.map(|index| format!("{} {}\n", change.tag(), line(&steps[index], image))),
            );
        }
    }
    text
}
