// SPDX-License-Identifier: GPL-2.0

//! A limit on the size of files stands in for a full disk, since it needs no root.

use crate::support::*;
use std::fs;
use tempfile::TempDir;

fn without_room(arguments: &str, folder: &TempDir) -> String {
    // In blocks of 512 bytes: enough for git's index, and not for vmlinux.
    let script = format!("trap '' XFSZ; ulimit -f 24000; ! '{TOOL}' {arguments} 2>&1");
    shell(&script, folder).succeeds()
}

#[test]
fn a_build_that_runs_out_of_room_leaves_nothing_broken() {
    let folder = TempDir::new().unwrap();
    // New on each run, so that there is something to build.
    let edit = fs::read_to_string(data("comment.patch")).unwrap();
    write(
        &folder,
        "edit",
        edit.replace("A comment", &format!("{:?}", folder.path())),
    );
    let kernel = format!("--no-probe --patch {}/edit", folder.path().display());
    assert_has(
        &without_room(&format!("build {kernel}"), &folder),
        "File too large",
    );
    assert_eq!(image(&kernel).contents, image("--no-probe").contents);
}

#[test]
fn a_guest_that_cannot_be_packed_says_why() {
    let folder = TempDir::new().unwrap();
    tool("build").succeeds();
    write(&folder, "large", vec![0; 16 << 20]);
    assert_has(
        &without_room("exec --file large -- true", &folder),
        "File too large",
    );
}
