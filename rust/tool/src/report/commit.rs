// SPDX-License-Identifier: GPL-2.0

//! Plain text that fits a commit message.

use super::table::{wrap, Table};
use itertools::Itertools;

const WIDTH: usize = 72;

/// A row as a sentence, for a table that is too wide.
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

pub fn render(tables: &[Table]) -> String {
    let paragraph = |table: &Table| {
        let mut lines = table.lines();
        if lines.iter().any(|line| line.chars().count() > WIDTH) {
            lines = table
                .rows
                .iter()
                .map(|row| spelled_out(table, row))
                .collect();
        }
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
