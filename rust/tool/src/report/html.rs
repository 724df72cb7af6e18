// SPDX-License-Identifier: GPL-2.0

//! One page that needs no other file.

use super::{
    builds,
    findings::{Analysis, MetricFindings},
    plot, summary,
    table::Table,
};
use anyhow::Result;
use maud::{html, Markup, PreEscaped, DOCTYPE};

const STYLE: &str = "body { font: 15px/1.5 system-ui, sans-serif; max-width: 62em; margin: 2em auto; padding: 0 1em }
h2 { font-size: 1.1em; margin: 2em 0 .5em } p { margin: .4em 0; color: #444 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .15em .7em; text-align: right; border-bottom: 1px solid #ddd } .label { text-align: left }
figure { margin: 1em 0 } figcaption { color: #444 } figcaption span { margin-right: 1em }";

fn table(table: &Table) -> Markup {
    let columns = table.used_columns();
    html! {
        h2 { (table.title) }
        table {
            tr { @for &column in &columns { th.label[column < table.labels] { (table.headings[column]) } } }
            @for row in &table.rows {
                tr { @for &column in &columns { td.label[column < table.labels] { (row[column]) } } }
            }
        }
        @for note in &table.notes { p { (note) } }
    }
}

fn figure(metric: &MetricFindings) -> Result<Markup> {
    let pairs = plot::pairs(metric)?;
    Ok(html! {
        figure {
            // No text of the user's goes into a plot.
            @for svg in plot::distributions(metric)?.iter().chain(&pairs) { (PreEscaped(svg)) }
            figcaption {
                @for (index, row) in metric.rows.iter().enumerate() {
                    @let colour = plot::colour(index);
                    span style={ "color: rgb(" (colour.0) "," (colour.1) "," (colour.2) ")" } { "■ " (row.kernel) }
                }
                @if pairs.is_some() { "A pair below the diagonal took less than its baseline." }
            }
        }
    })
}

pub fn render(analysis: &Analysis) -> Result<String> {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head { meta charset="utf-8"; title { "sched-test report" } style { (PreEscaped(STYLE)) } }
            body {
                h1 { "sched-test report" }
                @for findings in &analysis.machines {
                    (table(&summary::machine(findings)))
                    @for metric in &findings.metrics {
                        (table(&summary::metric(metric, analysis.margin, false)))
                        (figure(metric)?)
                    }
                    @for breakdown in &findings.breakdowns { (table(&breakdown.table())) }
                }
                @for about in builds::tables(analysis.kernels, true).iter().rev() { (table(about)) }
            }
        }
    };
    Ok(page.into_string() + "\n")
}
