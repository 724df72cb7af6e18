// SPDX-License-Identifier: GPL-2.0

//! Architectures and configs that the series touch, and that are compiled but not booted.

use crate::support::{tree::applied, *};
use tempfile::TempDir;

/// Compiles the scheduler and `objects` before and after `fast`, and expects no new warning.
fn compiles(release: &str, arch: &str, defconfig: &str, options: &str, objects: &str) {
    let (tree, output) = (applied(release), TempDir::new().unwrap());
    let output = output.path().display();
    let toolchain = match arch {
        "sparc64" => "--own-toolchain --cc gcc -- CROSS_COMPILE=sparc64-linux-gnu-",
        _ => "--",
    };
    let make = format!("'{TOOL}' make {toolchain} -s ARCH={arch} O={output}");
    let check_out = "git read-tree --reset -u";
    let [before, after] = ["base", "fast"].map(|series| {
        let build = format!("build --json --no-probe --kernel {release} --series {series}");
        let script = format!(
            "git add -A; trap \"{check_out} $(git write-tree)\" EXIT; {check_out} {}
             if ! test -e {output}/.config; then
                 {make} {defconfig}
                 scripts/config --file {output}/.config -e DEBUG_INFO_NONE -d GCC_PLUGINS {options}
                 {make} olddefconfig
             fi >/dev/null
             {make} kernel/sched/core.o {objects} 2>&1
             readelf -sW {output}/kernel/sched/core.o | grep -c 'FUNC.* finish_task_switch' || :",
            tool(&build).json()["tree"]
        );
        let mut shell = shell(&script, &tree);
        shell
            .env_remove("MAKEFLAGS")
            .env_remove("MAKELEVEL")
            .succeeds()
    });
    let mut warnings = after.lines().filter(|line| line.contains("warning:"));
    let is_inlined = [&before, &after].map(|said| said.lines().last() == Some("0"));
    assert!(
        warnings.all(|line| before.contains(line)) && is_inlined == [false, true],
        "{release} {arch}:\n{before}\n{after}"
    );
}

#[test]
fn i386_and_modular_kvm_compile() {
    let mm = "arch/x86/mm/tlb.o arch/x86/kernel/ldt.o";
    let (i386, kvm) = (
        format!("{mm} arch/x86/kernel/process_32.o"),
        format!("{mm} arch/x86/kvm/x86.o arch/x86/kvm/vmx/vmx.o"),
    );
    for release in ["6.18", "7.3"] {
        compiles(release, "i386", "defconfig", "-e SMP", &i386);
        let options = "-m KVM -m KVM_INTEL -e DEBUG_VM -e DEBUG_VIRTUAL";
        compiles(release, "x86_64", "defconfig", options, &kvm);
    }
}

#[test]
fn the_other_architectures_that_inline_touches_compile() {
    // arm has its hook only on CPUs without address space identifiers.
    let architectures = [
        ("arm", "multi_v5_defconfig"),
        ("riscv", "defconfig"),
        ("s390", "defconfig"),
        ("sparc64", "defconfig"),
    ];
    for release in ["6.18", "7.3"] {
        for (arch, defconfig) in architectures {
            // It holds the other caller of finish_arch_post_lock_switch().
            compiles(release, arch, defconfig, "", "kernel/kthread.o");
        }
    }
}
