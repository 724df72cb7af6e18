// SPDX-License-Identifier: GPL-2.0

//! Plain text that fits a commit message.

use super::table::{wrap, Table};
use itertools::Itertools;

const WIDTH: usize = 72;

/// A row as a sentence, for a table in which not even one figure fits beside the labels.
fn spelled_out(table: &Table, row: &[String]) -> String {
    let (labels, figures) = row.split_at(table.labels);
    let figures = table.headings[table.labels..]
        .iter()
        .zip(figures)
        .filter(|(_, cell)| !cell.is_empty());
    let mut figures = figures.map(|(heading, cell)| format!("{heading} {cell}").trim().to_string());
    wrap(
        &format!("{}: {}", labels.join(" "), figures.join(", ")),
        WIDTH,
        "  ",
    )
}

/// The table in as many parts as it takes, each with the labels.
fn folded(table: &Table) -> Option<Vec<String>> {
    let columns = table.used_columns();
    let (labels, mut figures) = columns.split_at(columns.partition_point(|&it| it < table.labels));
    let mut lines = Vec::new();
    while !figures.is_empty() {
        let parts = (1..=figures.len()).rev();
        let (taken, part) = parts
            .map(|count| (count, table.lines(&[labels, &figures[..count]].concat())))
            .find(|(_, part)| part.iter().all(|line| line.chars().count() <= WIDTH))?;
        lines.extend((!lines.is_empty()).then(String::new));
        lines.extend(part);
        figures = &figures[taken..];
    }
    Some(lines)
}

pub fn render(tables: &[Table]) -> String {
    let paragraph = |table: &Table| {
        let sentences = || {
            table
                .rows
                .iter()
                .map(|row| spelled_out(table, row))
                .collect()
        };
        let lines = folded(table).unwrap_or_else(sentences);
        let title = wrap(&format!("{}:", table.title), WIDTH, "");
        [title]
            .into_iter()
            .chain(lines)
            .chain(table.wrapped_notes(WIDTH))
            .join("\n")
            + "\n"
    };
    tables.iter().map(paragraph).join("\n")
}
