// SPDX-License-Identifier: GPL-2.0

//! The instrument, checked against things that are known by other means.

use crate::support::*;
use sched_test::kernel::image::Image;
use std::path::Path;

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
        assert_eq!(
            figure,
            [count(&trace, "window", "instructions") as f64],
            "{series} {window}"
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
    let added: Vec<_> = after
        .iter()
        .zip(before)
        .map(|(after, before)| after - before)
        .collect();
    assert_eq!(
        added[..4],
        [200.0, 400.0, 100.0, 1500.0],
        "mm, regs, finish, schedule"
    );
    // Its samples are too long for a bucket each.
    assert!((added[4] - 1600.0).abs() < 64.0, "unmap: {}", added[4]);
}

#[test]
fn compiled_out_it_changes_no_code() {
    let image = |options: &str| {
        let kernel = tool(&format!("build --json {options}")).json();
        Image::read(Path::new(kernel["vmlinux"].as_str().unwrap())).unwrap()
    };
    let (without, compiled_out) = (image("--no-probe"), image("--kconfig-add SCHED_PROBE=n"));
    assert_eq!(without.contents, compiled_out.contents);
    assert_ne!(without.contents, image("").contents);
}
