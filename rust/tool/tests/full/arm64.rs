// SPDX-License-Identifier: GPL-2.0

use crate::support::*;

#[test]
fn the_modules_figure_is_the_traced_count() {
    let length = |series: &str, window: &str| {
        let trace = traced(&format!("{series} --arch arm64 --armed {window}"));
        let figure = measured(
            &format!("--arch arm64 --series {series}"),
            &format!("--window {window} --statistic median"),
        );
        let length = count(&trace, "window", "instructions");
        assert_eq!(figure, [length as f64], "{series} {window}");
        length
    };
    assert!(length("inline", "finish") < length("base", "finish"));
    length("inline", "mm");
}

/// The tracer's marker takes the floating-point registers, which a member would otherwise keep.
#[test]
fn regs_is_the_traced_count_beside_the_marker() {
    let trace = traced("inline --arch arm64 --armed regs");
    let length = count(&trace, "window", "instructions");
    let report = with_module(
        "--arch arm64 --series inline",
        "sched-test mark 1 & sched-test run --window regs --cpus 1 --rounds 50000 --statistic median",
    );
    assert_has(&report, &format!(": {length}.00 instructions"));
}

#[test]
fn the_selftests_pass() {
    tree::passes(
        "6.18",
        "--arch arm64 --series inline",
        "",
        &["ring.sh", "windows.sh", "lifetime.sh"],
        "",
    );
}

#[test]
fn a_counter_coarser_than_the_window_is_said_to_be() {
    let coarse = "--cpu-model neoverse-n1,cntfrq=10000000";
    let report = tool(&format!(
        "compare inline --arch arm64 -w ring --no-trace {coarse}"
    ))
    .succeeds();
    assert_has(&report, "below resolution");
}
