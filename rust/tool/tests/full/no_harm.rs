// SPDX-License-Identifier: GPL-2.0

//! `fast` against the kernel's own tests, and in builds that it was not written for.

use crate::support::{tree::with_selftests, *};

/// With SMAP, QEMU 7.2 turns a far return in user space into a kernel fault.
const CPU: &str = "max,smap=off";
const TARGETS: &str = "x86 membarrier rseq futex";
const PROGRAMS: &str = "x86/fsgsbase_64 x86/fsgsbase_restore_64 x86/ldt_gdt_64 x86/sigreturn_64 x86/iopl_64 \
    x86/ioperm_64 x86/sysret_ss_attrs_64 x86/fsgsbase_restore_32 x86/ldt_gdt_32 x86/sigreturn_32 \
    membarrier/membarrier_test_* rseq/basic_test rseq/basic_percpu_ops_test rseq/syscall_errors_test \
    futex/futex_wait* futex/futex_requeue*";

#[test]
fn the_kernels_own_selftests_do_not_tell_fast_from_base() {
    // Each program's exit status, and how many of its checks passed and failed.
    let script = format!(
        "for test in {PROGRAMS}; do
            [ -e $test ] || continue
            (cd ${{test%/*}}; LD_LIBRARY_PATH=. ./${{test#*/}}) >/tmp/log 2>&1
            echo $test $? $(grep -cE '^(ok|.OK)' /tmp/log) $(grep -cE '^(not ok|.FAIL)' /tmp/log)
         done"
    );
    for release in ["6.18", "7.3"] {
        let [base, fast] = ["base", "fast"].map(|series| {
            with_selftests(
                release,
                TARGETS,
                &format!("--series {series} --no-probe --parallel --cpu-model {CPU}"),
                &script,
            )
        });
        println!("{fast}");
        assert_eq!(base, fast);
        for passing in [
            "x86/fsgsbase_64 0",
            "x86/iopl_64 0",
            "rseq/basic_test 0",
            "futex/futex_wait 0",
        ] {
            assert_has(&fast, passing);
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
