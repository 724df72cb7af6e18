// SPDX-License-Identifier: GPL-2.0

use crate::support::{tree::*, *};

/// Built in turn, and then run at once, since a guest spends most of the tests on one CPU.
fn passes_on_both_releases(config: &str, options: &str, then: &str) {
    let releases = ["6.18", "7.3"];
    for release in releases {
        let kernel = debug_kernel(config);
        tool(&format!("build --kernel {release} {kernel}")).succeeds();
    }
    let guest = &format!("{} {options}", debug_guest(config));
    std::thread::scope(|scope| {
        for release in releases {
            scope.spawn(move || passes(release, guest, "", &STRESS_TESTS, then));
        }
    });
}

#[test]
fn under_kasan_lockdep_and_kmemleak() {
    passes_on_both_releases("stress", "", NO_LEAKS);
}

#[test]
fn under_preempt_rt_nohz_full_core_scheduling_and_kcfi() {
    passes_on_both_releases("realtime", "--append nohz_full=1", "");
}
