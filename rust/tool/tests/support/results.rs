// SPDX-License-Identifier: GPL-2.0

//! Made-up results, with a known truth.

use sched_test::results::{Boot, Bucket, KernelRecord, Machine, Metric, Results};
use statrs::distribution::{ContinuousCDF, Normal};

/// Fractions of the baseline.
#[derive(Clone, Copy)]
pub struct World {
    pub effect: f64,
    pub boot_noise: f64,
    pub layout_noise: f64,
    pub layouts: u32,
    pub boots: u32,
}

pub const QUIET: World = World {
    effect: 0.0,
    boot_noise: 0.002,
    layout_noise: 0.002,
    layouts: 8,
    boots: 16,
};

pub fn boot(kernel: &str, block: u32, layout: u32, value: f64) -> Boot {
    Boot {
        kernel: kernel.into(),
        block: Some(block),
        id: format!("{kernel} {block}"),
        machine: Machine {
            cpu: "Test CPU".into(),
            counter_step: 1,
            counter_hz: 2e9,
            build_id: format!("{kernel} {layout}"),
            ..Default::default()
        },
        metrics: vec![Metric {
            name: "pipe".into(),
            settings: "fifo processes".into(),
            value,
            histogram: (0..20)
                .map(|step| Bucket(value as u64 + step, value as u64 + step, 400 / (step + 1)))
                .collect(),
            ..Default::default()
        }],
    }
}

/// Boots of `old` and `new`, on a machine that also drifts.
pub fn simulate(world: World, seed: u64) -> Results {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut normal = || Normal::standard().inverse_cdf(random.f64().max(f64::MIN_POSITIVE));
    let luck: Vec<_> = (0..2 * world.layouts)
        .map(|_| world.layout_noise * normal())
        .collect();
    let mut boots = Vec::new();
    for block in 0..world.boots {
        let (drift, layout) = (0.02 * normal(), block % world.layouts);
        for (side, kernel, effect) in [(0, "old", 0.0), (1, "new", world.effect)] {
            let noise = drift + luck[(2 * layout + side) as usize] + world.boot_noise * normal();
            boots.push(boot(
                kernel,
                block,
                layout,
                1000.0 * (1.0 + effect) * noise.exp(),
            ));
        }
    }
    let record = |name: &str| KernelRecord {
        name: name.into(),
        ..Default::default()
    };
    Results {
        plan: None,
        kernels: vec![record("old"), record("new")],
        boots,
    }
}
