// SPDX-License-Identifier: GPL-2.0

//! A titled table, and its form in a terminal.

use itertools::Itertools;
use std::{fmt, iter::once};

pub struct Table {
    pub title: String,
    /// How many columns, from the left, name a row. The others hold figures.
    pub labels: usize,
    pub headings: Vec<String>,
    pub rows: Vec<Vec<String>>,
    pub notes: Vec<String>,
}

/// Users' text, made harmless to a terminal and to a format with one record a line.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

impl Table {
    pub fn new(
        title: impl Into<String>,
        labels: usize,
        headings: impl IntoIterator<Item: ToString>,
    ) -> Self {
        Self {
            title: title.into(),
            labels,
            headings: headings.into_iter().map(|it| it.to_string()).collect(),
            rows: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Text with no table under it.
    pub fn heading(title: impl Into<String>) -> Self {
        Self::new(title, 0, [""; 0])
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item: ToString>) {
        self.rows
            .push(cells.into_iter().map(|it| it.to_string()).collect());
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// The columns that have something in them.
    pub fn used_columns(&self) -> Vec<usize> {
        let is_used = |column: &usize| self.rows.iter().any(|row| !row[*column].is_empty());
        (0..self.headings.len()).filter(is_used).collect()
    }

    /// These columns of the heading and the rows, aligned.
    pub fn lines(&self, columns: &[usize]) -> Vec<String> {
        let rows = once(&self.headings).chain(&self.rows);
        let widest = |column: usize| rows.clone().map(|row| row[column].chars().count()).max();
        let widths = columns
            .iter()
            .map(|&column| widest(column).unwrap_or(0))
            .collect_vec();
        let line = |row: &Vec<String>| {
            let mut cells = columns.iter().zip(&widths).map(|(&column, &width)| {
                let text = printable(&row[column]);
                if column < self.labels {
                    format!("{text:width$}")
                } else {
                    format!("{text:>width$}")
                }
            });
            format!("  {}", cells.join("  ")).trim_end().to_string()
        };
        rows.clone()
            .filter(|_| !columns.is_empty())
            .map(line)
            .collect()
    }

    pub fn wrapped_notes(&self, width: usize) -> impl Iterator<Item = String> + '_ {
        self.notes.iter().map(move |note| wrap(note, width, "  "))
    }
}

pub fn wrap(text: &str, width: usize, indent: &str) -> String {
    let deeper = format!("{indent}  ");
    let options = textwrap::Options::new(width)
        .initial_indent(indent)
        .subsequent_indent(&deeper);
    textwrap::fill(
        &printable(text),
        options.word_splitter(textwrap::WordSplitter::NoHyphenation),
    )
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut lines = once(printable(&self.title))
            .chain(self.lines(&self.used_columns()))
            .chain(self.wrapped_notes(100));
        lines.try_for_each(|line| writeln!(out, "{line}"))
    }
}
