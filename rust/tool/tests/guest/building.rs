// SPDX-License-Identifier: GPL-2.0

use crate::support::{tree::applied, *};
use std::{fs, path::Path, process::Stdio};
use tempfile::TempDir;

#[test]
fn a_second_build_comes_from_the_cache() {
    let first = tool("build --json").json();
    let again = tool("build --json --series base").output().unwrap();
    assert_eq!(String::from_utf8_lossy(&again.stderr), "");
    assert_has(&both_streams(&again), first["module"].as_str().unwrap());
}

#[test]
fn an_option_that_drops_out_is_named_with_its_blocker() {
    tool("build --kconfig-add MODVERSIONS=y")
        .fails_saying("CONFIG_RUST=y became n: needs !MODVERSIONS || GENDWARFKSYMS");
}

#[test]
fn kconfig_runs_again_only_when_its_input_changes() {
    let configure = || Path::new(tool("build --kdir").succeeds().trim()).join(".config");
    let written = |config: &Path| config.metadata().unwrap().modified().unwrap();
    let config = configure();
    let (first, text) = (written(&config), fs::read_to_string(&config).unwrap());
    assert_eq!(written(&configure()), first);

    fs::write(&config, text.replace("CONFIG_SYSVIPC=y", "")).unwrap();
    assert_eq!(fs::read_to_string(configure()).unwrap(), text);

    tool("build --patch")
        .arg(data("no-rust.patch"))
        .fails_saying("CONFIG_RUST=y became n");
}

#[test]
fn a_killed_build_is_not_cached_and_two_commands_share_the_next() {
    let folder = TempDir::new().unwrap();
    // New on each run, so that there is something to build.
    let edit = fs::read_to_string(data("comment.patch"))
        .unwrap()
        .replace("A comment", &format!("{:?}", folder.path()));
    write(&folder, "edit", edit);
    let build = || {
        let mut command = tool("build --json --no-probe --patch edit");
        command
            .current_dir(&folder)
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let mut victim = build();
    let progress = std::io::BufRead::lines(std::io::BufReader::new(victim.stderr.take().unwrap()));
    assert!(progress
        .map_while(Result::ok)
        .any(|line| line.starts_with("building")));
    victim.kill().and_then(|()| victim.wait()).unwrap();

    let outputs = [build(), build()].map(|child| child.wait_with_output().unwrap());
    assert!(
        outputs.iter().all(|output| output.status.success()),
        "{}",
        both_streams(&outputs[0])
    );
    assert_eq!(outputs[0].stdout, outputs[1].stdout);
    assert_eq!(
        outputs
            .iter()
            .filter(|output| both_streams(output).contains("building"))
            .count(),
        1
    );
}

#[test]
fn in_tree_as_a_module_and_built_in() {
    let tree = applied("6.18");
    let exec = |value, script| {
        tool(&format!(
            "exec --tree {tree} --kconfig-add SCHED_TEST={value} -- '{script}'"
        ))
        .succeeds()
    };
    let run = "sched-test run --rounds 10 && grep . /sys/kernel/debug/sched_test/status /proc/sys/kernel/tainted";
    for output in [
        exec("m", format!("insmod /sched_test.ko && {run}")),
        exec("y", run.into()),
    ] {
        assert!(
            output.contains("result clean") && output.contains("tainted:0"),
            "{output}"
        );
    }
}

#[test]
fn out_of_tree_against_a_kdir() {
    let (kdir, folder) = (
        tool("build --kdir --series inline").succeeds(),
        TempDir::new().unwrap(),
    );
    tool(&format!("module {kdir} -o own.ko"))
        .current_dir(&folder)
        .succeeds();
    let mut exec = tool(
        "exec --series inline --file own.ko -- 'insmod /own.ko && sched-test run --rounds 10'",
    );
    assert_has(&exec.current_dir(&folder).succeeds(), "ring/finish");
}

#[test]
fn host_programs_get_the_systems_linker_wherever_the_pinned_one_is_on_path() {
    let kernel = tool("build --json").json();
    let cache = Path::new(kernel["repository"].as_str().unwrap())
        .parent()
        .unwrap();
    let mut make = tool("make -- -s -f /dev/null --eval 'all: ; which ld'");
    make.env(
        "PATH",
        format!("{}/toolchain/bin:/usr/bin:/bin", cache.display()),
    );
    assert_has(&make.succeeds(), "/usr/bin/ld");
}

#[test]
fn a_libclang_that_is_not_the_compilers_is_named() {
    let (kernel, kdir) = (tool("build --json").json(), TempDir::new().unwrap());
    // A KDIR that does nothing but the kernel's own check, with a bindgen of another libclang.
    let check = format!("{}/scripts/rust_is_available.sh", applied("6.18"));
    let makefile = format!("modules: ; @BINDGEN=./bindgen CC=$(LLVM)clang {check}");
    write(&kdir, "Makefile", makefile);
    write(
        &kdir,
        "bindgen",
        "#!/bin/sh\necho bindgen 0.73.2; echo clang version 19.1.0 >&2",
    );
    let script = format!(
        "chmod +x bindgen; cp {} .config; mkdir rust; touch rust/libkernel.rmeta Module.symvers",
        kernel["config"]
    );
    shell(&script, &kdir).succeeds();
    let mut module = tool("module .");
    module
        .env("PATH", "/usr/bin:/bin")
        .current_dir(&kdir)
        .fails_saying("libclang version: 19.1.0");
}
