// SPDX-License-Identifier: GPL-2.0

use crate::support::tree::*;

#[test]
fn under_kasan_lockdep_and_kmemleak() {
    for release in ["6.18", "7.3"] {
        passes(
            release,
            &debug_guest(&["stress"]),
            "",
            &STRESS_TESTS,
            NO_LEAKS,
        );
    }
}

#[test]
fn under_preempt_rt_nohz_full_core_scheduling_and_kcfi() {
    for release in ["6.18", "7.3"] {
        let guest = format!("{} --append nohz_full=1", debug_guest(&["realtime"]));
        passes(
            release,
            &guest,
            "",
            &["lifetime.sh", "cpus.sh", "storm.sh"],
            "",
        );
    }
}
