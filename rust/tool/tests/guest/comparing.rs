// SPDX-License-Identifier: GPL-2.0

use crate::support::{tree::applied, *};
use sched_test::results::Results;
use tempfile::TempDir;

#[test]
fn the_main_job() {
    let report = tool("compare inline --accel tcg --workload yield,ring").succeeds();
    for part in [
        "Tracers lose: finish_task_switch",
        ".sched.text",
        "The finish window",
        "of a switch",
        "not time",
    ] {
        assert_has(&report, part);
    }
    assert!(!report.contains("DISTURBED"), "{report}");
}

#[test]
fn longer_code_is_a_regression_and_identical_code_is_named() {
    let compare = |patch| {
        let options = "--accel tcg --no-probe --workload yield --fail-on-regression";
        // Through a pipe, which can be read only once.
        let script = format!(
            "cat '{}' | '{TOOL}' compare {options} /dev/stdin",
            data(patch)
        );
        let mut compare = shell(&script, "/");
        compare
            .env("XDG_STATE_HOME", env!("CARGO_TARGET_TMPDIR"))
            .output()
            .unwrap()
    };
    let (longer, same) = (compare("delays.patch"), compare("comment.patch"));
    assert_eq!(
        (longer.status.code(), same.status.code()),
        (Some(1), Some(0))
    );
    assert_has(&both_streams(&longer), "(+1500)");
    assert_has(&both_streams(&same), "identical code");
}

#[test]
fn two_revisions_of_a_tree_that_stays_as_it_was() {
    let tree = applied("6.18");
    let script = "export GIT_INDEX_FILE=.git/scratch; cp .git/index .git/scratch; git add -A; git write-tree";
    let patched = shell(script, &tree).succeeds();
    let state = || {
        shell("git --no-optional-locks status --porcelain --ignored; cksum .git/index; git rev-parse HEAD", &tree).succeeds()
    };
    let before = state();
    let report = tool(&format!(
        "compare --tree {tree} HEAD {patched} --accel tcg --workload yield"
    ))
    .succeeds();
    assert_has(&report, "Tracers lose: finish_task_switch");
    assert_eq!(state(), before);
}

#[test]
fn a_users_command_runs_in_each_guest() {
    let report = tool(
        "compare inline --accel tcg --no-trace --json -- bash -c 'for i in {1..9}; do :; done'",
    )
    .json();
    let metric = &report["machines"][0]["metrics"][0];
    assert_eq!(
        (&metric["name"], &metric["unit"]),
        (&"command".into(), &"instructions".into())
    );
    assert!(metric["rows"][1]["value"].as_f64().unwrap() > 1e5);
}

#[test]
fn a_lab_is_interleaved_over_layouts_and_resumes_after_a_failure() {
    let folder = TempDir::new().unwrap();
    let compare = |options: &str| {
        let mut command = tool(&format!(
            "compare inline -w yield --no-trace --layouts 2 -o saved {options} --boot-command"
        ));
        command
            .arg(format!(
                "echo >>boots; test $(wc -l <boots) != 3 && {LAB} $KERNEL"
            ))
            .current_dir(&folder);
        command
    };
    let saved = || Results::open(&folder.path().join("saved")).unwrap().boots;
    compare("--boots 2").fails_saying("the guest stopped");
    let finished = saved();
    assert_eq!(finished.len(), 2);

    compare("--boots 4 --resume").fails_saying("cannot be resumed");
    let report = compare("--boots 2 --resume").succeeds();
    assert!(
        report.contains("A/A") && report.contains("say nothing of speed"),
        "{report}"
    );
    let boots = saved();
    assert_eq!(
        boots
            .iter()
            .map(|boot| boot.block.unwrap())
            .collect::<Vec<_>>(),
        [0, 0, 0, 1, 1, 1]
    );
    assert_eq!(boots[1].id, finished[1].id);
    assert!(itertools::Itertools::all_unique(
        &mut boots.iter().map(|boot| &boot.machine.build_id)
    ));
}

#[test]
fn a_lab_that_boots_the_wrong_thing_is_caught() {
    let other = tool("build --json --series inline").json();
    let compare = |command: String, cause| {
        tool("compare base -w yield --no-trace --boots 1 --boot-command")
            .arg(command)
            .fails_saying(cause);
    };
    compare(format!("{LAB} {}", other["image"]), "the guest ran build");
    compare(
        format!("CMDLINE=${{CMDLINE% *}}; {LAB} $KERNEL"),
        "command line was",
    );
}
