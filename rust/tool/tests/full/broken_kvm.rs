// SPDX-License-Identifier: GPL-2.0

//! A KVM that opens but runs no guest, staged in a mount namespace of the test's own.

use crate::support::*;
use std::fs;
use tempfile::TempDir;

const STAGE: &str = r#"
    mkdir dev
    mount --rbind /dev dev
    mount -t tmpfs none /dev
    ln -s "$PWD/dev/null" "$PWD/dev/urandom" /dev
    touch /dev/kvm
    { cat /proc/cpuinfo; echo flags: svm; } >cpuinfo
    mount --bind cpuinfo /proc/cpuinfo
    # What is found out about KVM is kept until the next boot.
    pwd >boot_id
    mount --bind boot_id /proc/sys/kernel/random/boot_id
    chmod +x bin/*
    export STAGE="$PWD" QEMU="$(command -v qemu-system-x86_64)" PATH="$PWD/bin:$PATH"
"#;

#[test]
fn guests_that_hang_or_die_are_tried_once_and_then_emulated() {
    tool("build").succeeds();
    for under_kvm in ["exec sleep 600", "exit 1"] {
        let folder = TempDir::new().unwrap();
        let qemu = format!(
            r#"#!/bin/sh
            case "$*" in *"-accel kvm"*) echo tried >>"$STAGE/trials"; {under_kvm}; esac
            exec "$QEMU" "$@""#
        );
        write(&folder, "bin/qemu-system-x86_64", qemu);
        let script = format!(
            "{STAGE}
             '{TOOL}' exec -- sched-test run -w yield --json
             ! '{TOOL}' exec --accel kvm -- true"
        );
        write(&folder, "script", script);
        let said = shell("unshare --map-root-user --mount sh -e script 2>&1", &folder).succeeds();
        assert_has(&said, "no KVM (a guest does not boot under it)");
        assert_has(&said, r#""accelerator":"tcg""#);
        assert_has(&said, "KVM does not work: a guest does not boot");
        let trials = fs::read_to_string(folder.path().join("trials")).unwrap();
        assert_eq!(trials, "tried\n");
    }
}
