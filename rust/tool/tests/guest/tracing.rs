// SPDX-License-Identifier: GPL-2.0

use crate::support::*;

#[test]
fn a_trace_repeats_exactly() {
    for workload in ["yield", "pipe", "ring"] {
        let arguments = format!("base --workload {workload}");
        assert_eq!(traced(&arguments), traced(&arguments));
    }
}

#[test]
fn it_follows_the_code_as_patched_at_boot() {
    let calls = |mitigations| {
        count(
            &traced(&format!("base --append {mitigations}")),
            "tail",
            "calls",
        )
    };
    assert!(
        calls("spectre_v2=on") >= calls("spectre_v2=off") + 32,
        "the return stack is filled"
    );
}

#[test]
fn each_series_is_shorter_than_the_one_it_builds_on() {
    let traces = traced("base inline traceable fast --append spectre_v2=off");
    assert!((0..4).all(|index| traces[index]["share"].as_f64() > Some(0.8)));
    let lengths = [0, 1, 2, 3].map(|index| count(&traces[index], "tail", "instructions"));
    assert!(lengths.is_sorted_by(|a, b| a > b), "{lengths:?}");
    let swapgs = |index: usize| traces[index]["segments"]["tail"]["costly"]["swapgs"].clone();
    assert_eq!((swapgs(0), swapgs(3)), (4.into(), 2.into()));
}

#[test]
fn the_views_add_up_to_the_counts() {
    let trace = traced("base");
    let functions = trace["functions"].as_object().unwrap().values();
    let total: i64 = functions
        .map(|counts| counts["instructions"].as_i64().unwrap())
        .sum();
    assert_eq!(total, count(&trace, "schedule", "instructions"));

    let views = tool("trace base inline --diff --functions --segment resume").succeeds();
    let marked = |mark: &str| views.lines().filter(|line| line.starts_with(mark)).count() as i64;
    let saved = count(&trace, "resume", "instructions")
        - count(&traced("inline"), "resume", "instructions");
    assert_eq!(marked("- ") - marked("+ "), saved, "{views}");
    assert_has(&views, "The resume segment by function");
}

#[test]
fn a_kprobe_on_traceable_sees_every_switch_and_its_prev() {
    let output = tool("exec --series traceable --no-probe --file")
        .arg(data("kprobe.sh"))
        .args(["--", "sh /kprobe.sh"])
        .succeeds();
    assert_has(&output, "every switch seen");
}

#[test]
fn on_fast_that_kprobe_fails_to_attach() {
    let attach = "echo p finish_task_switch >/sys/kernel/tracing/kprobe_events";
    tool("exec --series fast --no-probe --")
        .arg(attach)
        .fails_saying("write error");
}
