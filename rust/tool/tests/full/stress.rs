// SPDX-License-Identifier: GPL-2.0

use crate::support::tree::*;

/// Both at once, since a guest spends most of the tests on one CPU.
fn passes_on_both_releases(guest: &str, then: &str) {
    std::thread::scope(|scope| {
        for release in ["6.18", "7.3"] {
            scope.spawn(move || passes(release, guest, "", &STRESS_TESTS, then));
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
