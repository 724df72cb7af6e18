// SPDX-License-Identifier: GPL-2.0

//! Whether verdicts are as often right as they claim, in worlds with boot and layout noise.

use crate::{support::results::*, Sheet};
use rayon::prelude::*;
use sched_test::report::{
    self,
    findings::{Analysis, Finding},
    stats::{self, Estimate, Verdict},
};

const TRIALS: u64 = 20_000;
const NOISY: World = World {
    boot_noise: 0.02,
    layout_noise: 0.03,
    ..QUIET
};

/// The percentage of trials whose estimate satisfies `holds`.
fn rate(world: World, holds: impl Fn(&Estimate) -> bool + Sync) -> f64 {
    #[derive(clap::Parser)]
    struct Line {
        #[command(flatten)]
        options: report::Options,
    }
    let Line { options } = clap::Parser::parse_from([""]);
    let trial = |&seed: &u64| {
        let results = simulate(world, seed);
        let analysis = Analysis::of(&results, &options).unwrap();
        matches!(&analysis.machines[0].metrics[0].rows[1].finding, Finding::Timed { estimate, .. } if holds(estimate))
    };
    100.0 * (0..TRIALS).into_par_iter().filter(trial).count() as f64 / TRIALS as f64
}

pub fn run(sheet: &mut Sheet) {
    let differs = |it: &Estimate| matches!(it.verdict, Verdict::Faster | Verdict::Slower);
    for (name, world) in [
        ("layout noise", NOISY),
        (
            "boot noise only",
            World {
                layout_noise: 0.0,
                ..NOISY
            },
        ),
    ] {
        sheet.at_most(
            &format!("% false verdicts on A/A, {name}"),
            rate(world, differs),
            5.0,
        );
    }

    // Three standard errors of a rate over this many trials.
    let slack = |rate: f64| 300.0 * (rate * (1.0 - rate) / TRIALS as f64).sqrt();
    let (effect, confidence) = (-0.04_f64, 1.0 - stats::PRIMARY_ALPHA);
    let covered = rate(World { effect, ..NOISY }, |it| {
        it.low <= effect && effect <= it.high
    });
    sheet.at_least(
        "% of 96% intervals that cover",
        covered,
        100.0 * confidence - slack(confidence),
    );

    // Of a layout's mean log ratio: two sides, and two boots of each.
    let deviation = (2.0 * NOISY.layout_noise.powi(2) + NOISY.boot_noise.powi(2)).sqrt();
    let layouts =
        stats::observations_needed(deviation, effect.ln_1p().abs(), stats::PRIMARY_ALPHA) as u32;
    let found = rate(
        World {
            effect,
            layouts,
            boots: 2 * layouts,
            ..NOISY
        },
        |it| it.verdict == Verdict::Faster,
    );
    let what = format!("% of 4% effects found, with the {layouts} layouts asked for");
    sheet.at_least(&what, found, 100.0 * stats::POWER - slack(stats::POWER));
}
