// SPDX-License-Identifier: GPL-2.0

//! `run` on this machine's own kernel, and mistakes that must be caught before any build.

use crate::support::*;
use sched_test::results::Results;
use std::{os::unix::process::CommandExt, process::Command};
use tempfile::TempDir;

#[test]
fn whole_switches_need_no_module_and_no_root() {
    let folder = TempDir::new_in("/tmp").unwrap();
    shell(&format!("chmod 755 . && cp '{TOOL}' ."), &folder).succeeds();
    let mut run = Command::new(folder.path().join("sched-test"));
    run.args("run --json --rounds 500 -w pipe,futex,yield".split(' '));
    if nix::unistd::geteuid().is_root() {
        run.uid(65534);
    }
    let boot = Results::parse(&run.succeeds()).unwrap().boots.remove(0);
    assert_eq!(
        boot.metrics.iter().map(|it| &*it.name).collect::<Vec<_>>(),
        ["pipe", "futex", "yield"]
    );
    assert!(boot
        .metrics
        .iter()
        .all(|it| it.value > 0.0 && it.settings.starts_with("fair")));
    // A few cycles, at any clock speed that there is.
    let mut multiplications = boot.metrics.iter().map(|it| it.multiply_ns.unwrap());
    assert!(multiplications.all(|ns| (0.3..30.0).contains(&ns)));
}

#[test]
fn a_command_is_timed_with_its_words_intact() {
    let folder = TempDir::new().unwrap();
    let timed = tool("run --json -- sh -c 'sleep 0.05; touch \"$1\"' sh 'a; b'")
        .current_dir(&folder)
        .json();
    assert!(timed["boots"][0]["metrics"][0]["value"].as_f64().unwrap() > 49e6);
    assert!(folder.path().join("a; b").exists());
    tool("run -- false").fails_saying("false failed");
}

#[test]
fn mistakes_are_named_before_anything_is_fetched() {
    let cache = TempDir::new().unwrap();
    for (arguments, cause) in [
        ("run", "load sched_test.ko"),
        ("run -w pipe --cpus 9999", "CPU 9999"),
        ("build --series quick", "base, fast, inline, traceable, zap"),
        ("build --kernel 5.4", "6.18 and 7.3"),
        ("build --patch missing", "reading missing"),
        (
            "build --kconfig-add 'CONFIG_A=y y'",
            "not CONFIG_NAME=value",
        ),
        ("build --config /bin/sh", "not plain text"),
        ("build --tree /", "not a kernel source tree"),
        ("compare base nonsense", "\"nonsense\" is not a file"),
        ("compare fast -w ring --members 5000", "2 to 1024"),
        ("compare fast --cpus 7", "raise --smp"),
        (
            "compare fast --boots 2 --layouts 4",
            "each layout needs a boot",
        ),
        ("compare fast -o /missing/results", "cannot write"),
        ("published --cpus 7", "raise --smp"),
        ("published --size-config missing", "the config missing"),
        ("exec --file missing -- true", "no such file"),
        ("trace --diff fast", "two kernels"),
    ] {
        tool(arguments)
            .env("SCHED_TEST_CACHE", cache.path())
            .fails_saying(cause);
    }
    assert!(!cache.path().join("downloads").exists());
}

#[test]
fn a_kdir_that_cannot_work_is_refused_with_what_it_lacks() {
    let kdir = TempDir::new().unwrap();
    let refused = |cause| tool("module").arg(kdir.path()).fails_saying(cause);
    refused("not a built kernel");
    write(&kdir, ".config", "CONFIG_X86_64=y\n");
    refused("lacks the probe");
    write(&kdir, ".config", "CONFIG_X86_64=y\nCONFIG_SCHED_PROBE=y\nCONFIG_RUST=y\nCONFIG_RUSTC_VERSION_TEXT=\"rustc 1.0\"\n");
    refused("not a headers package");
    write(&kdir, "rust/libkernel.rmeta", "");
    write(&kdir, "Module.symvers", "");
    refused("rustc 1.0, and a module needs the same");
    std::os::unix::fs::symlink("/moved/away", kdir.path().join("source")).unwrap();
    refused("has moved");
}
