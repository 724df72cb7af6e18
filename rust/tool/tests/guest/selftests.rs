// SPDX-License-Identifier: GPL-2.0

use crate::support::{tree::*, *};

#[test]
fn rings_and_windows() {
    passes(
        "6.18",
        "--series inline --accel tcg",
        "",
        &["ring.sh", "windows.sh"],
        "",
    );
}

#[test]
fn short_stress_under_kasan_lockdep_and_kmemleak() {
    let short =
        "SCHED_TEST_SEQUENCES=300 SCHED_TEST_CYCLES=10 SCHED_TEST_LAPS=1 SCHED_TEST_STRIDE=16";
    passes(
        "6.18",
        &debug_guest("stress"),
        short,
        &STRESS_TESTS,
        NO_LEAKS,
    );
}

#[test]
fn lockdown_leaves_results_readable_and_a_refused_module_is_explained() {
    let script = "mount -t securityfs none /sys/kernel/security; echo integrity >/sys/kernel/security/lockdown
        sched-test run --rounds 10; rmmod sched_test; ! insmod /sched_test.ko; ! sched-test run 2>&1";
    let output = with_module(&debug_guest("stress").replace("--parallel", ""), script);
    assert_has(&output, "ring/finish");
    assert_has(&output, "only signed modules");
}

#[test]
fn unmounted_debugfs_is_explained() {
    assert_has(
        &with_module("", "umount /sys/kernel/debug; ! sched-test run 2>&1"),
        "mount -t debugfs",
    );
}

#[test]
fn a_terminal_gets_histograms_while_a_watch_lasts() {
    let folder = tempfile::TempDir::new().unwrap();
    let watch =
        "insmod /sched_test.ko; TERM=vt100 sched-test watch -d 1s >/dev/null 2>/dev/console";
    let mut exec = tool(&format!(
        "exec --boot-command '{LAB} $KERNEL | tee console' -- '{watch}'"
    ));
    exec.current_dir(&folder).succeeds();
    let console = shell("tr -cd '[:print:]' <console", &folder).succeeds();
    assert!(
        console.matches("histograms run from").count() >= 2,
        "{console}"
    );
}

#[test]
fn a_ring_works_on_a_single_cpu() {
    assert_eq!(
        measured("--smp 1", "--rounds 50"),
        measured("", "--rounds 50")
    );
}

#[test]
fn an_isolated_cpu_is_preferred() {
    let output = with_module(
        "--smp 3 --append isolcpus=1",
        "sched-test run --rounds 10 --json",
    );
    assert_has(&output, r#""cpu":1,"count":20,"#);
}
