// SPDX-License-Identifier: GPL-2.0

use crate::support::{results::*, *};
use itertools::Itertools;
use sched_test::report::sparkline;
use sched_test::results::{Bucket, Clock, CpuSummary, KernelRecord, Metric, Results, Unit};
use std::{fs, process::Command};
use tempfile::TempDir;

fn with_effect(effect: f64) -> Results {
    simulate(World { effect, ..QUIET }, 1)
}

fn report_on(files: &[&Results], options: &str) -> (Command, TempDir) {
    let (mut command, folder) = (tool(&format!("report {options}")), TempDir::new().unwrap());
    for (number, results) in files.iter().enumerate() {
        let path = folder.path().join(format!("results {number}.json"));
        results.save(&path).unwrap();
        command.arg(path);
    }
    (command, folder)
}

fn report(results: &Results, options: &str) -> String {
    report_on(&[results], options).0.succeeds()
}

#[test]
fn each_of_the_four_verdicts() {
    assert_has(&report(&with_effect(-0.05), ""), "faster");
    assert_has(&report(&with_effect(0.05), ""), "slower");
    assert_has(&report(&with_effect(0.0), ""), "equivalent within 1%");
    let noisy = simulate(
        World {
            layout_noise: 0.05,
            ..QUIET
        },
        1,
    );
    assert_has(&report(&noisy, ""), "inconclusive: needs");
}

#[test]
fn only_a_regression_fails_and_only_when_asked() {
    let status = |effect, options| {
        report_on(&[&with_effect(effect)], options)
            .0
            .output()
            .unwrap()
            .status
            .code()
    };
    assert_eq!(status(0.05, "--fail-on-regression"), Some(1));
    assert_eq!(status(-0.05, "--fail-on-regression"), Some(0));
    assert_eq!(status(0.05, ""), Some(0));
}

#[test]
fn emulated_figures_get_no_verdict() {
    for clock in [Clock::Instructions, Clock::Emulated] {
        let mut results = with_effect(-0.2);
        for boot in &mut results.boots {
            (boot.machine.clock, boot.metrics[0].unit) = (clock, clock.tick());
        }
        let text = report(&results, "");
        assert!(
            text.contains("Emulated") && !text.contains("faster"),
            "{text}"
        );
    }
}

#[test]
fn hardware_is_never_pooled() {
    let mut other = with_effect(0.05);
    other
        .boots
        .iter_mut()
        .for_each(|boot| boot.machine.host = "other".into());
    let text = report_on(&[&with_effect(-0.05), &other], "").0.succeeds();
    assert!(text.contains("faster") && text.contains("slower"), "{text}");
}

#[test]
fn a_boot_counts_once() {
    let results = with_effect(0.0);
    let json = report_on(&[&results, &results], "--json").0.json();
    assert_eq!(
        json["machines"][0]["metrics"][0]["rows"][1]["boots"],
        QUIET.boots
    );
}

#[test]
fn different_kernels_of_one_name_are_not_merged() {
    let mut other = with_effect(0.0);
    other.kernels[1].key = "another".into();
    report_on(&[&with_effect(0.0), &other], "")
        .0
        .fails_saying("two different kernels");
}

#[test]
fn boots_made_by_hand_are_paired_in_order() {
    let mut results = simulate(
        World {
            effect: -0.05,
            layouts: 1,
            ..QUIET
        },
        1,
    );
    results.kernels.clear();
    results.boots.iter_mut().for_each(|boot| boot.block = None);
    let text = report(&results, "");
    assert!(
        text.contains("faster") && text.contains("all of one layout"),
        "{text}"
    );
}

#[test]
fn a_failed_control_takes_the_verdicts_back() {
    let mut results = with_effect(-0.05);
    results.kernels.push(KernelRecord {
        name: "A/A".into(),
        control: true,
        ..Default::default()
    });
    let mut again = with_effect(0.05).boots;
    again.retain(|boot| boot.kernel == "new");
    again.iter_mut().for_each(|boot| boot.kernel = "A/A".into());
    results.boots.extend(again);
    let text = report(&results, "--fail-on-regression");
    assert!(
        text.contains("differs from itself") && !text.contains("faster"),
        "{text}"
    );
}

/// No effect in cycles, and a clock that is slower by the factor `slowing`.
fn with_clock(slowing: impl Fn(&str) -> f64) -> Results {
    let mut results = with_effect(0.0);
    for boot in &mut results.boots {
        let (metric, factor) = (&mut boot.metrics[0], slowing(&boot.kernel));
        metric.value *= factor;
        metric.multiply_ns = Some(0.75 * factor);
    }
    results
}

#[test]
fn a_drifting_clock_is_taken_out_but_not_one_that_the_kernel_slows() {
    fastrand::seed(1);
    let mut drifting = with_clock(|_| 1.0 + 0.2 * fastrand::f64());
    assert_has(&report(&drifting, ""), "equivalent");
    drifting.boots[0].metrics[0].multiply_ns = None;
    assert_has(&report(&drifting, ""), "inconclusive");

    let slowed =
        with_clock(|kernel| if kernel == "new" { 1.05 } else { 1.0 } + 0.01 * fastrand::f64());
    let text = report(&slowed, "");
    assert!(
        text.contains("slower") && text.contains("different clock speeds"),
        "{text}"
    );
}

#[test]
fn identical_code_gets_no_verdict() {
    let mut results = with_effect(-0.05);
    results.kernels[1].changes.identical_code = true;
    let text = report(&results, "");
    assert!(
        text.contains("identical code") && !text.contains("faster"),
        "{text}"
    );
}

#[test]
fn a_window_under_a_coarse_counter_is_below_resolution() {
    // As on some AMD parts, and as with arm64's generic timer.
    for (step, empty, median) in [(27, 27, 28), (1, 0, 1)] {
        let mut results = with_effect(0.0);
        for boot in &mut results.boots {
            boot.machine.counter_step = step;
            boot.metrics[0].cpus = vec![CpuSummary {
                median,
                empty,
                ..Default::default()
            }];
        }
        let text = report(&results, "");
        assert!(
            text.contains("below resolution") && !text.contains("equivalent"),
            "{text}"
        );
    }
}

#[test]
fn a_window_is_put_as_a_share_of_a_switch_and_of_a_cpu() {
    let mut results = with_effect(0.0);
    for boot in &mut results.boots {
        boot.metrics[0].value = 1000.0;
        let mut window = boot.metrics[0].clone();
        (window.name, window.unit) = ("ring/finish".into(), Unit::Ticks);
        window.value = if boot.kernel == "old" { 50.0 } else { 30.0 };
        boot.metrics.push(window);
    }
    // 20 ticks at 2 GHz are 10 ns.
    let text = report(&results, "--switch-rate 100000");
    assert!(
        text.contains("-1.00%") && text.contains("-0.1000%"),
        "{text}"
    );
}

#[test]
fn a_breakdown_needs_all_four_windows_and_keeps_cpus_apart() {
    let mut results = with_effect(0.0);
    let windows = [
        ("mm", 200),
        ("regs", 100),
        ("finish", 50),
        ("schedule", 1000),
    ];
    for boot in &mut results.boots {
        boot.metrics.extend(windows.map(|(window, length)| {
            Metric {
                name: format!("ring/{window}"),
                value: 1.0,
                cpus: [1, 2]
                    .map(|cpu| CpuSummary {
                        cpu,
                        trimmed: f64::from(7 + cpu * length),
                        median: (7 + cpu * length).into(),
                        empty: 7,
                        ..Default::default()
                    })
                    .into(),
                ..Default::default()
            }
        }));
    }
    let words = |results: &Results| report(results, "").split_whitespace().join(" ");
    assert_has(
        &words(&results),
        "old 1 1000 200 (20%) 100 (10%) 50 (5%) 650 (65%) old 2 2000 400",
    );
    for boot in &mut results.boots {
        boot.metrics.retain(|metric| metric.name != "ring/regs");
    }
    assert!(!words(&results).contains("Where a switch goes"));
}

#[test]
fn every_format_shows_a_disturbed_boot() {
    let mut results = with_effect(0.0);
    results.boots[1].metrics[0].disturbed = true;
    let marks = [
        ("text", "DISTURBED"),
        ("commit", "DISTURBED"),
        ("html", "DISTURBED"),
        ("csv", ",true,"),
        ("json", "\"disturbed_boots\":1"),
        ("benchstat", "disturbed: yes"),
    ];
    for (format, mark) in marks {
        assert_has(&report(&results, &format!("--format {format}")), mark);
    }
}

#[test]
fn users_text_stays_text() {
    let name = format!("=cmd|<script>\u{1b}[2J\n{}", "long ".repeat(30));
    let mut results = with_effect(-0.05);
    results.kernels[1].name = name.clone();
    results
        .boots
        .iter_mut()
        .filter(|boot| boot.kernel == "new")
        .for_each(|boot| boot.kernel = name.clone());
    let as_format = |format| report(&results, &format!("--format {format}"));
    assert!(!as_format("html").contains("<script>"));
    assert!(!as_format("text").contains('\u{1b}'));
    assert_has(&as_format("csv"), "\"'=cmd");
    assert!(as_format("commit").lines().all(|line| line.len() <= 72));
    assert!(as_format("benchstat")
        .lines()
        .all(|line| line.starts_with("Benchmark") || line.contains(": ")));
}

#[test]
fn a_wide_table_is_folded_for_a_commit_message() {
    let text = report(&with_effect(-0.05), "--format commit --switch-rate 1e5");
    assert!(text.lines().all(|line| line.len() <= 72), "{text}");
    assert_has(&text, "-0.4655%     16\n\n  kernel  verdict\n");
}

#[test]
fn even_samples_give_an_even_histogram() {
    for step in [1, 8] {
        let buckets = (0..104)
            .step_by(step)
            .map(|it| Bucket(it, it + step as u64 - 1, 5));
        let bars = sparkline::draw(&buckets.collect_vec(), (0, 101));
        assert!(bars.chars().all(|bar| bar >= '▇'), "{bars}");
    }
}

#[test]
fn the_page_has_both_plots_and_needs_no_other_file() {
    let page = report(&with_effect(-0.05), "--format html");
    assert_eq!(page.matches("<svg").count(), 2);
    assert_eq!(page.matches("<circle").count(), QUIET.boots as usize);
    assert!(!page.contains("src=") && !page.contains("href="));
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    let (good, folder) = (with_effect(0.0).to_json().unwrap(), TempDir::new().unwrap());
    for (contents, cause) in [
        (good[..good.len() / 2].into(), "damaged"),
        (
            good.replace("\"version\":1,", "\"version\":2,"),
            "newer than",
        ),
        (
            good.replace("\"value\"", "\"other\""),
            "missing field `value`",
        ),
        ("{}".into(), "not a sched-test results file"),
    ] {
        write(&folder, "bad.json", contents);
        tool("report bad.json")
            .current_dir(&folder)
            .fails_saying(cause);
    }
}

/// Nothing in a saved file may be lost, in this release or a later one.
#[test]
fn version_1_opens_whole() {
    let saved = fs::read_to_string(data("results-v1.json")).unwrap();
    let as_value = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    assert_eq!(
        as_value(&Results::parse(&saved).unwrap().to_json().unwrap()),
        as_value(&saved)
    );
    assert_has(
        &tool("report").arg(data("results-v1.json")).succeeds(),
        "Tracers lose: finish_task_switch",
    );
}
