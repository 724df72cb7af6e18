// SPDX-License-Identifier: GPL-2.0

//! A whole kernel tree as a user would have it, and the selftests built from it.

use super::{ktap, shell, tool, Expect, ROOT};
use std::{
    collections::HashMap,
    env,
    path::Path,
    sync::{LazyLock, Mutex},
};

/// A git checkout of `release` with one commit, to which `inline` and the module have been applied.
pub fn applied(release: &str) -> String {
    static READY: LazyLock<Mutex<HashMap<String, String>>> = LazyLock::new(Default::default);
    let mut ready = READY
        .lock()
        .unwrap_or_else(|poisoned| poisoned.into_inner());
    let path = ready.entry(release.into()).or_insert_with(|| {
        let base = tool(&format!("build --json --no-probe --kernel {release}")).json();
        let (repository, tree) = (base["repository"].as_str().unwrap(), base["tree"].as_str().unwrap());
        let cache = Path::new(repository).parent().unwrap().display();
        let path = format!("{cache}/work/tests/linux-{release}");
        let script = format!(
            "git init -q {path}; cd {path}
             echo {repository}/objects >.git/objects/info/alternates
             git -c checkout.workers=0 reset -q --hard $(git -c user.name=t -c user.email=t@t commit-tree -m base {tree})
             git clean -qfd"
        );
        shell(&script, "/").succeeds();
        tool(&format!("apply {path} --series inline")).succeeds();
        path
    });
    path.clone()
}

/// Builds and installs collections of selftests with the kernel's own makefiles.
pub fn selftests(release: &str, arch: &str, targets: &str, make_options: &str) -> String {
    let tree = applied(release);
    let installed = format!("{tree}-{arch}-{}/kselftest", targets.replace(' ', "-"));
    let mut make = format!("make -s -j2 O={tree}-{arch}-objects");
    if arch == "arm64" {
        make += " ARCH=arm64 CC=$PWD/../../../toolchain/bin/aarch64-conda-linux-gnu-gcc USERLDFLAGS=-static";
    }
    let script = format!(
        "{make} headers
         {make} {make_options} -C tools/testing/selftests FORCE_TARGETS=1 TARGETS='{targets}' \
            INSTALL_PATH={installed} install"
    );
    shell(&script, &tree).env_remove("MAKEFLAGS").succeeds();
    installed
}

/// Runs a script in a guest that has our selftests in its working directory.
fn with_selftests(release: &str, options: &str, script: &str) -> String {
    // The kernel's runner needs bash on 7.3, and this machine's is of no use to a foreign guest.
    let files = match options.contains("--arch arm64") {
        true => format!("--file {}", selftests(release, "arm64", "sched_test", "")),
        false => format!(
            "--file {} --file /bin/bash",
            selftests(release, "x86_64", "sched_test", "")
        ),
    };
    let mut exec = tool(&format!(
        "exec --kernel {release} {files} --timeout 2h {options} --"
    ));
    exec.arg(format!("ln -s /bash /bin/bash; cd /kselftest; {script}"));
    if options.contains("--parallel") {
        // Set-up puts a newer QEMU there if the system's own is known to oops such a guest.
        let qemu = format!("{}/../../../qemu/root/usr/bin", applied(release));
        exec.env("PATH", format!("{qemu}:{}", env::var("PATH").unwrap()));
    }
    exec.succeeds()
}

/// Runs some of our selftests under the kernel's runner. `then` runs after them, and must succeed.
#[track_caller]
pub fn passes(release: &str, options: &str, settings: &str, tests: &[&str], then: &str) {
    let chosen: String = tests
        .iter()
        .map(|test| format!(" -t sched_test:{test}"))
        .collect();
    // No taint but those of an unsigned, out-of-tree module: any warning would add one.
    let untainted =
        "test $(($(cat /proc/sys/kernel/tainted) & ~12288)) = 0 || { dmesg | tail -n 80; exit 1; }";
    let script = format!("{settings} ./run_kselftest.sh {chosen}; set -e; {untainted}; {then}");
    let output = with_selftests(release, options, &script);
    println!("{output}");
    ktap::assert_all_pass(&output);
}

pub const STRESS_TESTS: [&str; 6] = [
    "abi_test",
    "fuzz_test",
    "load_test",
    "lifetime.sh",
    "cpus.sh",
    "storm.sh",
];
pub const NO_LEAKS: &str = "rmmod sched_test; sleep 6; leaks=/sys/kernel/debug/kmemleak
    echo scan >$leaks; echo scan >$leaks; ! grep . $leaks";

/// `fast` with one of the stress configs.
pub fn debug_kernel(config: &str) -> String {
    format!("--series fast --kconfig-add '{ROOT}/scripts/configs/{config}.config'")
}

/// That kernel, on CPUs that really run at once.
pub fn debug_guest(config: &str) -> String {
    format!("{} --smp 3 --memory 1536 --parallel", debug_kernel(config))
}
