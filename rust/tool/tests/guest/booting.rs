// SPDX-License-Identifier: GPL-2.0

use crate::support::*;
use itertools::iproduct;
use nix::{
    sys::signal::{kill, signal as set_handler, SigHandler, Signal},
    unistd::Pid,
};
use std::{fs, os::unix::process::CommandExt, process::Stdio, thread::sleep, time::Duration};
use tempfile::TempDir;

/// How many processes have `word` on their command line, our own tool aside.
fn qemus_with(word: &str) -> usize {
    let lines = fs::read_dir("/proc")
        .unwrap()
        .filter_map(|entry| fs::read_to_string(entry.ok()?.path().join("cmdline")).ok());
    lines
        .filter(|line| line.starts_with("qemu-system") && line.contains(word))
        .count()
}

fn unique_word(test: &str) -> String {
    format!("{test}_{}", std::process::id())
}

#[test]
fn output_status_files_and_words_come_through() {
    let folder = TempDir::new().unwrap();
    write(&folder, "my file", b"\xff\x00 bytes\n");
    let script = "cat \"$1\"; echo \"$2\" >&2; echo noise >/dev/kmsg; exit 7";
    let mut exec = tool("exec --accel tcg --file 'my file' -- sh -c");
    let output = exec
        .args([script, "sh", "/my file", "$HOME; a"])
        .current_dir(&folder)
        .output()
        .unwrap();
    assert_eq!(
        (output.status.code(), &output.stdout[..]),
        (Some(7), &b"\xff\x00 bytes\n"[..])
    );
    assert!(output.stderr.ends_with(b"$HOME; a\n"));
}

#[test]
fn the_accelerator_is_said_and_recorded() {
    let output = tool("exec -- sched-test run -w yield --json")
        .output()
        .unwrap();
    let (said, recorded) = (
        both_streams(&output).contains("no KVM"),
        both_streams(&output).contains("\"accelerator\":\"tcg\""),
    );
    assert!(
        output.status.success() && said == recorded,
        "{}",
        both_streams(&output)
    );
}

#[test]
fn the_apic_timer_is_preset_to_what_the_kernel_would_find() {
    let period = |way: &str, line: &str| {
        let job = format!("dmesg | sed -n \"s/.*{line} //p\"");
        let exec = format!("exec {way} --append apic=verbose -- '{job}'");
        tool(&exec).succeeds().trim().parse::<u32>().unwrap()
    };
    let unaided = format!("--accel tcg --boot-command '{LAB} $KERNEL -icount shift=0,sleep=off'");
    assert_eq!(
        period("--accel tcg", "lapic timer already calibrated"),
        period(&unaided, "calibration result:")
    );
}

#[test]
fn a_guest_that_never_reaches_its_kernel_is_ended() {
    tool("exec --accel tcg --timeout 1ms -- true").fails_saying("did not finish in 1ms");
    tool("exec --accel tcg --cpu-model qemu32 -- true").fails_saying("finished (exit status: 0)");
}

#[test]
fn a_panic_gives_the_console_and_its_log() {
    let said = tool("exec --append rdinit=/bin/false -- true").fails_saying("Kernel panic");
    assert_has(
        &fs::read_to_string(said.trim().rsplit(' ').next().unwrap()).unwrap(),
        "Kernel panic",
    );
}

#[test]
fn a_guest_that_hangs_or_halts_is_ended() {
    tool("build").succeeds();
    std::thread::scope(|scope| {
        for (name, script) in [("hang", "while :; do :; done"), ("halt", "halt -f")] {
            scope.spawn(move || {
                let word = unique_word(name);
                let options = format!("--timeout 20s --smp 1 --append {word}");
                let said = tool(&format!(
                    "exec {options} -- 'echo $((6 * 7)) up; sleep 1; {script}'"
                ))
                .fails_saying("The whole log is");
                assert_has(&said, "42 up");
                assert_eq!(qemus_with(&word), 0, "{said}");
            });
        }
    });
}

#[test]
fn no_qemu_outlives_an_interrupted_or_killed_command() {
    let word = unique_word("killed");
    let lab = "--boot-command 'qemu-system-x86_64 -nodefaults -display none -kernel $KERNEL -S -append \"$CMDLINE\"; :'";
    for (way, signal) in iproduct!(["", lab], [Signal::SIGINT, Signal::SIGKILL]) {
        let mut exec = tool(&format!(
            "exec {way} --append {word} -- 'while :; do :; done'"
        ));
        // A shell that starts tests in the background has them ignore Ctrl-C.
        let restore = || Ok(unsafe { set_handler(Signal::SIGINT, SigHandler::SigDfl) }.map(drop)?);
        // SAFETY: Choosing the default action is safe between fork and exec.
        unsafe { exec.pre_exec(restore) };
        let mut child = exec.stderr(Stdio::null()).spawn().unwrap();
        while qemus_with(&word) == 0 {
            assert!(child.try_wait().unwrap().is_none());
            sleep(Duration::from_millis(50));
        }
        kill(Pid::from_raw(child.id() as i32), signal).unwrap();
        child.wait().unwrap();
        let gone = (0..200).any(|_| {
            sleep(Duration::from_millis(50));
            qemus_with(&word) == 0
        });
        assert!(gone);
    }
}
