// SPDX-License-Identifier: GPL-2.0

//! Users' patches, in the forms that they arrive in, applied to a very small tree.

use crate::support::*;
use sched_test::kernel::{config::Request, source::Source};
use std::{fs, process::Command};
use tempfile::TempDir;

const FILE: &str = "my tree/kernel/sched/core.c";

fn diff(from: &str, to: &str) -> String {
    format!("--- a/kernel/sched/core.c\n+++ b/kernel/sched/core.c\n@@ -1,3 +1,3 @@\n first\n-{from}\n+{to}\n last\n")
}

fn mail(subject: &str, headers: &str, body: &str) -> String {
    format!("From x Mon Sep 17 00:00:00 2001\nFrom: A <a@example.org>\nSubject: [PATCH] {subject}\n{headers}\nWhy.\n---\n{body}\n")
}

struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        write(
            &folder,
            "my tree/Makefile",
            "VERSION = 6\nPATCHLEVEL = 18\n",
        );
        write(&folder, "my tree/Kconfig", "");
        write(&folder, FILE, "first\na=1\nlast\n");
        Self(folder)
    }

    fn apply(&self, files: &[(&str, &str)], path: &str) -> Command {
        files
            .iter()
            .for_each(|(name, contents)| write(&self.0, name, contents));
        let mut apply = tool(&format!("apply 'my tree' --no-probe --patch '{path}'"));
        apply
            .current_dir(&self.0)
            .env("SCHED_TEST_CACHE", self.0.path().join("cache"));
        apply
    }

    fn middle_line(&self) -> String {
        fs::read_to_string(self.0.path().join(FILE))
            .unwrap()
            .lines()
            .nth(1)
            .unwrap()
            .into()
    }
}

#[test]
fn every_form_of_a_patch_applies_alike() {
    let plain = diff("a=1", "a=3");
    let two_steps = mail("one", "", &diff("a=1", "a=2")) + &mail("two", "", &diff("a=2", "a=3"));
    let forms = [
        plain.clone(),
        plain.replace('\n', "\r\n"),
        format!("\u{feff}{}", plain.trim_end()),
        mail("0/2 cover letter", "", " core.c | 2 +-") + &two_steps,
        two_steps.replace('\n', "\r\n"),
        mail(
            "encoded",
            "Content-Transfer-Encoding: quoted-printable\n",
            &plain.replace('=', "=3D").replace("first", "fir=\nst"),
        ),
    ];
    for form in forms {
        let folder = Folder::new();
        folder.apply(&[("a patch", &form)], "a patch").succeeds();
        assert_eq!(folder.middle_line(), "a=3", "{form}");
    }
}

#[test]
fn a_folder_applies_in_the_order_of_its_names_or_its_series() {
    let (first, second) = (diff("a=1", "a=2"), diff("a=2", "a=3"));
    let by_name = [
        ("set/01.patch", &*first),
        ("set/02.patch", &second),
        ("set/notes.txt", "@@ -"),
    ];
    let by_series = [
        ("set/b", &*first),
        ("set/a", &second),
        ("set/series", "\u{feff}# order\r\nb\r\na -p1\r\n"),
    ];
    for files in [by_name, by_series] {
        let folder = Folder::new();
        folder.apply(&files, "set").succeeds();
        assert_eq!(folder.middle_line(), "a=3");
    }
}

#[test]
fn what_is_no_patch_is_refused_with_its_cause() {
    let run_together = diff("a=1", "a=2").replace('\n', " ");
    for (contents, cause) in [
        (&*run_together, "lost its line breaks"),
        ("Hello\n", "holds no diff"),
        ("\u{1f}\0\0", "not plain text"),
    ] {
        Folder::new()
            .apply(&[("p", contents)], "p")
            .fails_saying(cause);
    }
}

#[test]
fn patches_that_are_already_there_are_named() {
    let (folder, series) = (
        Folder::new(),
        mail("one", "", &diff("a=1", "a=2")) + &mail("two", "", &diff("a=2", "a=3")),
    );
    assert_eq!(
        folder.apply(&[("p", &series)], "p").succeeds(),
        "applied        one\napplied        two\n"
    );
    let longer = series + &mail("three", "", &diff("a=3", "a=4"));
    let said = folder.apply(&[("p", &longer)], "p").succeeds();
    assert_eq!(
        said,
        "already there  one\nalready there  two\napplied        three\n"
    );
    assert_eq!(folder.middle_line(), "a=4");
}

#[test]
fn a_conflict_half_way_leaves_the_tree_as_it_was() {
    let (folder, series) = (
        Folder::new(),
        mail("one", "", &diff("a=1", "a=2")) + &mail("two", "", &diff("b", "c")),
    );
    folder
        .apply(&[("p", &series)], "p")
        .fails_saying("applied        one\nconflicts      two");
    assert_eq!(folder.middle_line(), "a=1");
}

#[test]
fn edits_during_a_command_change_none_of_its_kernels() {
    let folder = Folder::new();
    let at = folder.0.path().display();
    let spec = spec(&format!(
        "--no-probe --tree '{at}/my tree' --patch {at}/p --kconfig-add {at}/c"
    ));
    let [first, second] = ["y", "n"].map(|value| {
        write(&folder.0, "my tree/Kconfig", value);
        write(&folder.0, "p", diff("a=1", value));
        write(&folder.0, "c", format!("CONFIG_A={value}"));
        let config = Request::of(&spec).unwrap().required.to_string();
        (Source::of(&spec).unwrap().tree, config)
    });
    assert_eq!(first, second);
    assert_eq!(first.1, "CONFIG_A=y\n");
}

#[test]
fn an_edit_counts_whatever_the_users_git_has_been_told() {
    let states = [
        "true",
        "git add -A",
        "git update-index --split-index",
        "git update-index --assume-unchanged kernel/sched/core.c",
        "git update-index --skip-worktree kernel/sched/core.c",
    ];
    for (before, after) in itertools::iproduct!(states, &states[..2]) {
        let folder = Folder::new();
        let edit = "sed -i s/a=1/a=2/ kernel/sched/core.c";
        let script = format!("cd my*; git init -q; git add -A; {before}; {edit}; {after} || :");
        shell(&script, &folder.0).succeeds();
        folder.apply(&[("p", &diff("a=2", "a=3"))], "p").succeeds();
        assert_eq!(folder.middle_line(), "a=3", "{script}");
    }
}
