// SPDX-License-Identifier: GPL-2.0

use crate::support::tree::*;

const STORM: &str = "storm.sh";
const LAPS: usize = 10;

/// The storm is spread over several boots, so that one of them is short enough to get through
/// without a stray INT3.
fn passes_in_full(release: &str, guest: &str, storms: usize, then: &str) {
    let others = STRESS_TESTS.into_iter().filter(|&test| test != STORM);
    passes(release, guest, "", &others.collect::<Vec<_>>(), then);
    let laps = format!("SCHED_TEST_LAPS={}", LAPS / storms);
    for _ in 0..storms {
        passes(release, guest, &laps, &[STORM], then);
    }
}

/// Both at once, since a guest spends most of the tests on one CPU.
fn passes_on_both_releases(guest: &str, storms: usize, then: &str) {
    std::thread::scope(|scope| {
        for release in ["6.18", "7.3"] {
            scope.spawn(move || passes_in_full(release, guest, storms, then));
        }
    });
}

#[test]
fn under_kasan_lockdep_and_kmemleak() {
    passes_on_both_releases(&debug_guest("stress"), 2, NO_LEAKS);
}

#[test]
fn under_preempt_rt_nohz_full_core_scheduling_and_kcfi() {
    let guest = format!("{} --append nohz_full=1", debug_guest("realtime"));
    passes_on_both_releases(&guest, LAPS, "");
}
