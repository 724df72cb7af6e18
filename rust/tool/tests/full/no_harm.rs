// SPDX-License-Identifier: GPL-2.0

//! `fast` against the kernel's own tests, and in builds that it was not written for.

use crate::support::{tree::selftests, *};

/// With SMAP, QEMU 7.2 turns a far return in user space into a kernel fault.
const CPU: &str = "max,smap=off";

#[test]
fn the_kernels_own_selftests_do_not_tell_fast_from_base() {
    // One futex test, which is not run, needs a newer libnuma than Debian 12's. Unless it is named,
    // ldt_gdt_64 is built only where there is a 32-bit libc.
    let make_options = "-i TARGETS_C_64BIT_ONLY='fsgsbase ldt_gdt'";
    let programs = selftests("6.18", "x86_64", "x86 membarrier rseq futex", make_options);
    let script = data("kernel-selftests.sh");
    let guest = format!("--no-probe --accel tcg --cpu-model {CPU} --timeout 1h");
    let job = format!("--file {programs} --file '{script}' -- sh /kernel-selftests.sh");
    for release in ["6.18", "7.3"] {
        let [base, fast] = ["base", "fast"].map(|series| {
            let kernel = format!("--kernel {release} --series {series}");
            tool(&format!("exec {kernel} {guest} {job}")).succeeds()
        });
        println!("{fast}");
        assert_eq!(base, fast);
        // A program that is missing or dies also does the same on both. 32-bit ones are a bonus.
        for line in fast.lines().filter(|line| !line.contains("_32 ")) {
            let words: Vec<_> = line.split_whitespace().collect();
            assert!(matches!(words[..], [.., "0", _, "0"]), "{line}");
        }
        for passing in [
            "fsgsbase_64",
            "ldt_gdt_64",
            "iopl_64",
            "rseq/basic_test",
            "futex_wait",
        ] {
            assert_has(&fast, &format!("{passing} 0 "));
        }
    }
}

#[test]
fn no_other_switch_gets_longer_than_with_inline() {
    let scenarios = [
        "",
        "--policy fair --workload pipe",
        "--threads",
        "--workload to-idle",
        "--workload from-idle",
        "--cpu-model qemu64",
        "--cpu-model qemu64 --threads",
        "--cpu-model Skylake-Server --append 'pti=on spectre_v2_user=on'",
    ];
    for build in BUILDS {
        for scenario in scenarios {
            let traces = traced(&format!("inline fast {build} {scenario}"));
            let [inline, fast] = [0, 1].map(|side| {
                ["instructions", "taken_branches"]
                    .map(|what| count(&traces[side], "schedule", what))
            });
            println!("{build} {scenario}: {inline:?} {fast:?}");
            assert!(
                fast[0] <= inline[0] && fast[1] <= inline[1],
                "{build} {scenario}"
            );
        }
    }
}
