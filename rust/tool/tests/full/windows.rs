// SPDX-License-Identifier: GPL-2.0

//! Each patch shows where it acts, and nowhere else.

use crate::support::*;

/// How much less the least of each figure is with `patch`.
fn saved(build: &str, patch: &str, run: &str) -> Vec<f64> {
    let run = format!("{run} --statistic min");
    let (before, after) = (
        measured(build, &run),
        measured(&format!("{build} {patch}"), &run),
    );
    before
        .iter()
        .zip(after)
        .map(|(before, after)| before - after)
        .collect()
}

#[test]
fn inlining_enter_lazy_tlb_shortens_only_the_way_into_a_kernel_thread() {
    let path = shell("ls \"$PWD\"/0001-*", format!("{ROOT}/patches/6.18/inline")).succeeds();
    let patch = format!("--patch '{}'", path.trim());
    let saved = saved("", &patch, "--workload ring,kthread --window mm,finish");
    let has_changed = saved.iter().map(|&it| it != 0.0).collect::<Vec<_>>();
    assert!(
        has_changed == [false, false, true, false] && saved[2] > 0.0,
        "{saved:?}"
    );
}

#[test]
fn zap_leaves_the_switch_alone_and_saves_nothing_on_a_page() {
    for build in BUILDS {
        let release = spec(build).release.name;
        let patch = format!("--patch '{ROOT}/patches/{release}/zap'");
        // On top of fast, which leaves mm/ alone and saves a whole build with each compiler.
        let saved = saved(
            &format!("{build} --series fast"),
            &patch,
            "--workload ring,munmap --window schedule",
        );
        assert!(saved[0] == 0.0 && saved[1] < 0.5, "{build}: {saved:?}");
    }
}
