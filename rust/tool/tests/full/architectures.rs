// SPDX-License-Identifier: GPL-2.0

use crate::support::{tree::applied, *};
use tempfile::TempDir;

/// Compiles `objects` from a release with `series` applied, and expects no warning.
fn compiles(release: &str, series: &str, arch: &str, options: &str, objects: &str) {
    let kernel = tool(&format!(
        "build --json --no-probe --kernel {release} --series {series}"
    ))
    .json();
    let (tree, output) = (applied(release), TempDir::new().unwrap());
    let check_out = |id: &str| format!("git read-tree --reset -u {id}");
    let cc = if arch == "sparc64" {
        "--own-toolchain --cc gcc -- CROSS_COMPILE=sparc64-linux-gnu-"
    } else {
        "--"
    };
    let make = format!(
        "'{TOOL}' make {cc} -s ARCH={arch} O={}",
        output.path().display()
    );
    let script = format!(
        "git add -A; before=$(git write-tree); trap \"{}\" EXIT; {}
         {make} defconfig >/dev/null; scripts/config --file {}/.config {options}
         {make} olddefconfig; {make} {objects} 2>&1",
        check_out("$before"),
        check_out(kernel["tree"].as_str().unwrap()),
        output.path().display()
    );
    let said = shell(&script, tree)
        .env_remove("MAKEFLAGS")
        .env_remove("MAKELEVEL")
        .succeeds();
    assert!(
        !said.contains("warning:"),
        "{release} {series} {arch}: {said}"
    );
}

#[test]
fn i386_and_modular_kvm_compile() {
    for release in ["6.18", "7.3"] {
        let objects = "kernel/sched/core.o arch/x86/mm/tlb.o arch/x86/kernel/ldt.o";
        compiles(
            release,
            "fast",
            "i386",
            "-e SMP",
            &format!("{objects} arch/x86/kernel/process_32.o"),
        );
        let kvm = format!("{objects} arch/x86/kvm/x86.o arch/x86/kvm/vmx/vmx.o");
        compiles(
            release,
            "fast",
            "x86_64",
            "-m KVM -m KVM_INTEL -e DEBUG_VM -e DEBUG_VIRTUAL",
            &kvm,
        );
    }
}

#[test]
fn the_other_architectures_that_inline_touches_compile() {
    for release in ["6.18", "7.3"] {
        for arch in ["arm", "riscv", "s390", "sparc64"] {
            for series in ["base", "fast"] {
                compiles(
                    release,
                    series,
                    arch,
                    "-d DEBUG_INFO_BTF -d GCC_PLUGINS",
                    "kernel/sched/core.o",
                );
            }
        }
    }
}

#[test]
fn arm64_module_agrees_with_its_trace() {
    let lengths = ["base", "inline"].map(|series| {
        let trace = traced(&format!("{series} --arch arm64 --armed finish"));
        let figure = measured(
            &format!("--arch arm64 --series {series}"),
            "--statistic median",
        );
        assert_eq!(
            figure,
            [count(&trace, "window", "instructions") as f64],
            "{series}"
        );
        figure[0]
    });
    assert!(lengths[1] < lengths[0]);
}

#[test]
fn arm64_passes_the_shell_selftests() {
    tree::passes(
        "6.18",
        "--arch arm64 --series inline",
        "",
        &["ring.sh", "windows.sh"],
        "",
    );
}

#[test]
fn a_counter_coarser_than_the_window_is_said_to_be() {
    let options = "--arch arm64 --series inline --cpu-model neoverse-n1,cntfrq=10000000";
    assert_has(&with_module(options, "sched-test run"), "below resolution");
}
