// SPDX-License-Identifier: GPL-2.0

//! No result is lost, and no other file is harmed.

use crate::support::*;
use sched_test::results::Results;
use std::{fs, process::Stdio};
use tempfile::TempDir;

const QUICK: &str = "--policy fair --rounds 500";

fn boots_in(folder: &TempDir, name: &str) -> usize {
    Results::open(&folder.path().join(name))
        .unwrap()
        .boots
        .len()
}

#[test]
fn runs_are_added_to_a_file_and_one_boot_is_one_sample() {
    let folder = TempDir::new().unwrap();
    for label in ["old", "old", "new"] {
        tool(&format!("run -w pipe {QUICK} -o saved --label {label}"))
            .current_dir(&folder)
            .succeeds();
    }
    assert_eq!(boots_in(&folder, "saved"), 3);
    assert_has(
        &tool("report saved").current_dir(&folder).succeeds(),
        "needs 2 or more pairs",
    );
}

#[test]
fn a_file_of_the_users_is_never_replaced_unasked() {
    let folder = TempDir::new().unwrap();
    write(&folder, "notes", "mine");
    for (command, cause) in [
        ("run -w pipe", "not JSON"),
        ("compare fast", "--resume or --force"),
        ("compare fast --resume", "not JSON"),
    ] {
        tool(&format!("{command} -o notes"))
            .current_dir(&folder)
            .fails_saying(cause);
    }
    assert_eq!(
        fs::read_to_string(folder.path().join("notes")).unwrap(),
        "mine"
    );
}

#[test]
fn a_failed_write_keeps_the_results_so_far() {
    let folder = TempDir::new().unwrap();
    let run = format!("'{TOOL}' run -w pipe {QUICK} -o saved");
    shell(&run, &folder).succeeds();
    let before = fs::read(folder.path().join("saved")).unwrap();
    let said =
        shell(&format!("trap '' XFSZ; ulimit -f 1; {run}"), &folder).fails_saying("writing saved");
    assert_has(&said, "pipe (fair processes");
    assert_eq!(fs::read(folder.path().join("saved")).unwrap(), before);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn runs_at_the_same_time_are_all_kept() {
    let folder = TempDir::new().unwrap();
    let runs = [(); 4].map(|()| {
        let mut run = tool("run -o saved -- sleep 0.3");
        run.current_dir(&folder)
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    });
    assert!(runs.map(|mut run| run.wait().unwrap().success()) == [true; 4]);
    assert_eq!(boots_in(&folder, "saved"), 4);
}

#[test]
fn a_link_stays_a_link_and_a_private_file_private() {
    let folder = TempDir::new().unwrap();
    let run = format!("'{TOOL}' run -w pipe {QUICK} >/dev/null -o");
    let script = format!(
        "{run} saved; chmod 600 saved; ln -s saved link; {run} link; stat -c %A saved link"
    );
    assert_eq!(
        shell(&script, &folder).succeeds(),
        "-rw-------\nlrwxrwxrwx\n"
    );
    assert_eq!(boots_in(&folder, "saved"), 2);
}

#[test]
fn only_an_ordinary_file_is_replaced() {
    let folder = TempDir::new().unwrap();
    shell("mkfifo pipe", &folder).succeeds();
    for command in ["run", "compare fast --force", "module ."] {
        for output in ["pipe", "."] {
            tool(&format!("{command} -o {output}"))
                .current_dir(&folder)
                .fails_saying("not an ordinary file");
        }
    }
}
