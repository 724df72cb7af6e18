// SPDX-License-Identifier: GPL-2.0

//! A metric's distributions and its pairs of boots, as SVG.

use super::{findings::MetricFindings, sparkline};
use anyhow::Result;
use itertools::Itertools;
use plotters::{coord::types::RangedCoordf64, prelude::*};
use std::ops::Range;

/// Okabe and Ito's, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 6] = [
    RGBColor(90, 90, 90),
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
];
/// More points than this only make the page slow.
const MAX_POINTS: usize = 500;

type Chart<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<RangedCoordf64, RangedCoordf64>>;

pub fn colour(row: usize) -> RGBColor {
    COLOURS[row % COLOURS.len()]
}

fn chart(
    axes: [(String, Range<f64>); 2],
    draw: impl FnOnce(&mut Chart) -> Result<()>,
) -> Result<String> {
    let [(x_name, x_range), (y_name, y_range)] = axes;
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (440, 280)).into_drawing_area();
        let mut builder = ChartBuilder::on(&area);
        builder
            .margin(12)
            .x_label_area_size(40)
            .y_label_area_size(76);
        let mut chart = builder.build_cartesian_2d(x_range, y_range)?;
        let label = |value: &f64| ((value * 1e3).round() / 1e3).to_string();
        let mut mesh = chart.configure_mesh();
        mesh.x_label_formatter(&label).y_label_formatter(&label);
        mesh.disable_mesh()
            .x_labels(6)
            .y_labels(6)
            .label_style(("sans-serif", 15));
        mesh.x_desc(x_name).y_desc(y_name).draw()?;
        draw(&mut chart)?;
        area.present()?;
    }
    Ok(svg)
}

pub fn distributions(metric: &MetricFindings) -> Result<Option<String>> {
    let Some((low, high)) = sparkline::range(metric.rows.iter().map(|row| &row.histogram[..]))
    else {
        return Ok(None);
    };
    let range = (low.saturating_sub(2), high.saturating_add(2));
    let width = sparkline::bin_width(range, 80);
    let curves = metric
        .rows
        .iter()
        .map(|row| sparkline::shares(&row.histogram, range, width))
        .collect_vec();
    let edge = |bin: usize| range.0 as f64 - 0.5 + bin as f64 * width as f64;
    let tallest = curves.iter().flatten().copied().fold(0.01, f64::max);
    let axes = [
        (metric.unit.to_string(), edge(0)..edge(curves[0].len())),
        ("% of samples".into(), 0.0..105.0 * tallest),
    ];
    let svg = chart(axes, |chart| {
        for (row, shares) in curves.iter().enumerate() {
            let steps = (0..)
                .zip(shares)
                .flat_map(|(bin, share)| [bin, bin + 1].map(|it| (edge(it), 100.0 * share)));
            chart.draw_series(LineSeries::new(steps, colour(row).stroke_width(2)))?;
        }
        Ok(())
    });
    svg.map(Some)
}

pub fn pairs(metric: &MetricFindings) -> Result<Option<String>> {
    let values = metric
        .rows
        .iter()
        .flat_map(|row| &row.pairs)
        .flat_map(|&(a, b)| [a, b]);
    let Some((low, high)) = values.minmax().into_option() else {
        return Ok(None);
    };
    let slack = ((high - low) / 10.0).max(high / 1000.0).max(0.01);
    let (low, high) = (low - slack, high + slack);
    let axes =
        ["baseline", "paired boot"].map(|side| (format!("{side}, {}", metric.unit), low..high));
    let svg = chart(axes, |chart| {
        chart.draw_series(LineSeries::new([(low, low), (high, high)], colour(0)))?;
        for (index, row) in metric.rows.iter().enumerate() {
            let shown = row.pairs.iter().step_by(row.pairs.len() / MAX_POINTS + 1);
            chart.draw_series(
                shown.map(|&pair| Circle::new(pair, 4, colour(index).mix(0.7).filled())),
            )?;
        }
        Ok(())
    });
    svg.map(Some)
}
