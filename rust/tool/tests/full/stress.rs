// SPDX-License-Identifier: GPL-2.0

use crate::support::tree::*;

const STORM: &str = "storm.sh";
const LAPS: usize = 10;

fn passes_in_full(release: &str, guest: &str, then: &str) {
    let others = STRESS_TESTS.into_iter().filter(|&test| test != STORM);
    passes(release, guest, "", &others.collect::<Vec<_>>(), then);
    // A boot for each lap, since QEMU 7.2 seldom gets through all of them without a stray INT3.
    for _ in 0..LAPS {
        passes(release, guest, "SCHED_TEST_LAPS=1", &[STORM], then);
    }
}

/// Both at once, since a guest spends most of the tests on one CPU.
fn passes_on_both_releases(guest: &str, then: &str) {
    std::thread::scope(|scope| {
        for release in ["6.18", "7.3"] {
            scope.spawn(move || passes_in_full(release, guest, then));
        }
    });
}

#[test]
fn under_kasan_lockdep_and_kmemleak() {
    passes_on_both_releases(&debug_guest("stress"), NO_LEAKS);
}

#[test]
fn under_preempt_rt_nohz_full_core_scheduling_and_kcfi() {
    let guest = format!("{} --append nohz_full=1", debug_guest("realtime"));
    passes_on_both_releases(&guest, "");
}
