// SPDX-License-Identifier: GPL-2.0

//! The instrument, checked against things that are known by other means.

use crate::support::*;

/// How far a median can be off: not at all, unless its samples share their buckets.
fn precision(length: f64) -> f64 {
    if length < 1024.0 {
        0.0
    } else {
        length / 100.0
    }
}

#[test]
fn the_modules_figure_is_the_traced_count() {
    for (series, window) in [
        ("base", "finish"),
        ("inline", "finish"),
        ("inline", "mm"),
        ("inline", "regs"),
        ("inline", "schedule"),
    ] {
        let trace = traced(&format!("{series} --armed {window}"));
        let figure = measured(
            &format!("--series {series}"),
            &format!("--window {window} --statistic median"),
        );
        let length = count(&trace, "window", "instructions") as f64;
        assert!(
            (figure[0] - length).abs() <= precision(length),
            "{series} {window}: {figure:?} for {length}"
        );
    }
}

#[test]
fn only_base_calls_finish_task_switch_between_the_stamps() {
    let calls_it = |series| {
        let listing = tool(&format!(
            "trace {series} --armed finish --listing --segment window"
        ))
        .succeeds();
        listing.contains("call finish_task_switch")
    };
    assert!(calls_it("base") && !calls_it("inline"));
}

#[test]
fn planted_delays_are_measured_as_their_length_and_in_their_own_window() {
    let run = "--workload ring,munmap --breakdown --pages 1 --rounds 50 --statistic median";
    let (before, after) = (
        measured("", run),
        measured(&format!("--patch '{}'", data("delays.patch")), run),
    );
    let planted = [
        ("mm", 200.0),
        ("regs", 400.0),
        ("finish", 100.0),
        ("schedule", 1500.0),
        ("unmap", 1600.0),
    ];
    for (index, (window, length)) in planted.into_iter().enumerate() {
        let (added, slack) = (
            after[index] - before[index],
            precision(after[index]) + precision(before[index]),
        );
        assert!((added - length).abs() <= slack, "{window}: {added}");
    }
}

#[test]
fn the_breakdown_adds_up_to_the_trace_of_a_kernel_without_the_probe() {
    let script = "sched-test run --breakdown --cpus 0,1 --rounds 50 -o saved >&2
        sched-test report --json saved";
    let report: serde_json::Value =
        serde_json::from_str(&with_module("--accel tcg", script)).unwrap();
    let rows = report["machines"][0]["breakdowns"][0]["rows"].as_array();
    assert_eq!(rows.unwrap().len(), 2);
    let trace = traced("base --workload ring");
    let [whole, finish] = [
        &trace["segments"]["schedule"],
        &trace["functions"]["finish_task_switch"],
    ]
    .map(|counts| counts["instructions"].as_f64().unwrap());
    for row in rows.unwrap() {
        // The window leaves out the function's own entry and exit.
        let timed = row["schedule"].as_f64().unwrap();
        assert!((timed / whole - 1.0).abs() < 0.04, "{row} for {whole}");
        let timed = row["parts"][2].as_f64().unwrap();
        assert!((timed - finish).abs() <= 8.0, "{row} for {finish}");
    }
}

#[test]
fn compiled_out_it_changes_no_code() {
    let (without, compiled_out) = (image("--no-probe"), image("--kconfig-add SCHED_PROBE=n"));
    assert_eq!(without.contents, compiled_out.contents);
    assert_ne!(without.contents, image("").contents);
}
