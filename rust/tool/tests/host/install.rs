// SPDX-License-Identifier: GPL-2.0

//! Set-up, downloads, the cache, and what ships beside the binary.

use crate::support::*;
use std::{env, fs::File, process::Command};
use tempfile::TempDir;

/// A build of 6.18 whose Debian mirror lacks the source, and whose kernel.org is a folder.
fn build_from_mirror(folder: &TempDir, checksum_of: &str) -> Command {
    let script = format!(
        "mkdir -p linux bin site/v6.x; printf 'VERSION = 6\\nPATCHLEVEL = 18\\n' >linux/Makefile
         printf '#!/bin/sh\\necho file://%s/debian/\\n' \"$PWD\" >bin/apt-get; chmod +x bin/apt-get
         tar -cJf site/v6.x/linux-6.18.15.tar.xz linux; cd site/v6.x
         echo $(sha256sum <{checksum_of} | cut -c1-64) ' linux-6.18.15.tar.xz' >sha256sums.asc"
    );
    shell(&script, folder).succeeds();
    let (mut build, at) = (tool("build"), folder.path().display());
    build
        .env("SCHED_TEST_CACHE", format!("{at}/cache"))
        .env("SCHED_TEST_KERNEL_MIRROR", format!("file://{at}/site"));
    build.env("PATH", format!("{at}/bin:{}", env::var("PATH").unwrap()));
    build
}

#[test]
fn source_is_taken_from_the_next_place_and_only_with_the_right_hash() {
    let folder = TempDir::new().unwrap();
    build_from_mirror(&folder, "/dev/null").fails_saying("its SHA-256 is not");
    assert!(!folder
        .path()
        .join("cache/downloads/linux-6.18.15.tar.xz")
        .exists());
    // This tree has nothing for the probe to go into, which shows that it was unpacked.
    build_from_mirror(&folder, "linux-6.18.15.tar.xz").fails_saying("conflicts      probe/");
}

#[test]
fn another_distribution_is_told_which_packages_it_lacks() {
    let folder = TempDir::new().unwrap();
    let script = format!(
        "for tool in dirname readlink mkdir flock; do ln -s $(command -v $tool); done
         SCHED_TEST_CACHE=$PWD PATH=$PWD /bin/bash '{ROOT}/scripts/setup.sh' build"
    );
    let said = shell(&script, &folder).fails_saying("install what Debian calls: make gcc");
    assert_has(&said, "qemu-system-x86");
}

#[test]
fn a_cache_path_that_kbuild_cannot_take_is_refused() {
    tool("build")
        .env("SCHED_TEST_CACHE", "/tmp/my cache")
        .fails_saying("without spaces");
}

#[test]
fn the_cache_is_listed_and_pruned_but_not_while_in_use() {
    let folder = TempDir::new().unwrap();
    write(&folder, "builds/1234/description", "some kernel");
    write(&folder, "toolchain/bin/clang", "");
    let cache = |options: &str| {
        let mut command = tool(&format!("cache {options}"));
        command.env("SCHED_TEST_CACHE", folder.path());
        command
    };
    cache("--prune --older-than 1day").succeeds();
    assert_has(&cache("").succeeds(), "some kernel");

    let in_use = File::create(folder.path().join("users.lock")).unwrap();
    in_use.lock_shared().unwrap();
    cache("--prune").fails_saying("another sched-test");
    in_use.unlock().unwrap();
    cache("--prune").succeeds();
    assert!(
        !folder.path().join("builds/1234").exists()
            && folder.path().join("toolchain/bin/clang").exists()
    );
}

#[test]
fn doctor_gives_the_fix_for_what_is_missing() {
    let empty = TempDir::new().unwrap();
    tool("doctor")
        .env("SCHED_TEST_CACHE", empty.path())
        .fails_saying("clang: run \"sched-test build\"");
}

#[test]
fn completions_and_manual_pages_come_from_the_command_line() {
    assert_has(&tool("completions bash").succeeds(), "--fail-on-regression");
    let folder = TempDir::new().unwrap();
    tool("man").arg(folder.path()).succeeds();
    assert_has(
        &shell("cat sched-test.1 sched-test-compare.1", &folder).succeeds(),
        "layouts",
    );
}
