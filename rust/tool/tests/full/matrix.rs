// SPDX-License-Identifier: GPL-2.0

use crate::support::*;
use std::fs;

#[test]
fn the_module_works_by_hand_in_every_build() {
    let script =
        "sched-test run --rounds 100; cat /sys/kernel/debug/sched_test/summary; rmmod sched_test";
    for build in BUILDS {
        assert_has(
            &with_module(&format!("{build} --series fast"), script),
            "result clean",
        );
    }
}

#[test]
fn nothing_is_called_or_jumped_over_in_the_window_of_fast() {
    for build in BUILDS {
        let trace = traced(&format!(
            "fast {build} --armed finish --append spectre_v2=off"
        ));
        assert_eq!(
            ["calls", "taken_branches"].map(|what| count(&trace, "window", what)),
            [0, 0],
            "{build}"
        );
    }
}

#[test]
fn traceable_keeps_its_kprobe_in_every_build() {
    for build in BUILDS {
        let exec = format!(
            "exec {build} --series traceable --no-probe --file '{}' -- sh /kprobe.sh",
            data("kprobe.sh")
        );
        assert_has(&tool(&exec).succeeds(), "every switch seen");
    }
}

#[test]
fn objtool_and_the_compilers_are_silent() {
    for build in BUILDS {
        let kernel = tool(&format!("build --json {build} --series fast")).json();
        let log = fs::read_to_string(kernel["log"].as_str().unwrap()).unwrap();
        assert!(
            !log.contains("objtool:") && !log.contains(": warning:"),
            "{log}"
        );
    }
}

#[test]
fn asking_for_a_default_takes_no_new_build_directory() {
    // tinyconfig has this too, and every object depends on it.
    let [plain, asked] = ["", "--kconfig-add MMU=y"]
        .map(|option| tool(&format!("build --kdir {option}")).succeeds());
    assert_eq!(plain, asked);
}

#[test]
fn selftests_and_checks_on_7_3() {
    tree::passes(
        "7.3",
        "--series inline --accel tcg",
        "",
        &["ring.sh", "windows.sh"],
        "",
    );
    lint::checkpatch("7.3");
    lint::module_clippy("7.3");
}

/// In the default config, since the published ones take an hour and a half to build.
#[test]
fn the_published_tables_agree_with_run_and_build() {
    let tables = tool("published --config lean --size-config lean --accel tcg").succeeds();
    assert_has(&tables, "need hardware");
    let figures = |start: &str, nth: usize| {
        let mut rows = tables.lines().filter(|line| line.trim().starts_with(start));
        let words = rows.nth(nth).unwrap().split_whitespace();
        words
            .filter_map(|word| word.parse().ok())
            .collect::<Vec<f64>>()
    };
    for (column, series) in ["base", "inline"].into_iter().enumerate() {
        let window = measured(&format!("--series {series}"), "--raw --statistic median")[0];
        assert!(
            (figures("clang", 0)[column] / window - 1.0).abs() < 0.2,
            "{tables}"
        );
        let text = image(&format!("--series {series} --no-probe")).text_bytes;
        assert_eq!(figures("clang", 2)[column], text as f64, "{tables}");
    }
}

/// Prints the figures that the patches' messages give.
#[test]
fn each_patch_of_fast_builds_and_pays() {
    for (release, cc) in [("6.18", "clang"), ("7.3", "gcc")] {
        let folder = format!("{ROOT}/patches/{release}");
        let mut options = format!("--kernel {release} --cc {cc} --no-probe --series inline");
        let costs = |options: &str| {
            let trace = traced(&format!("{options} --append spectre_v2=off"));
            let counts = ["instructions", "taken_branches"].map(|it| count(&trace, "schedule", it));
            [counts[0], counts[1], image(options).function_bytes() as i64]
        };
        let mut before = costs(&options);
        for patch in shell("ls fast/*.patch", &folder).succeeds().lines() {
            options += &format!(" --patch '{folder}/{patch}'");
            let after = costs(&options);
            println!("{release} {patch}: {before:?} to {after:?}");
            assert!((0..3).any(|cost| after[cost] < before[cost]), "{patch}");
            before = after;
        }
    }
}
