// SPDX-License-Identifier: GPL-2.0

//! The checks that need a kernel tree.

use super::{both_streams, shell, tool, tree::applied, Expect, ROOT};
use tempfile::TempDir;

pub fn checkpatch(release: &str) {
    // Only people sign off, and only upstream has a MAINTAINERS entry to give.
    let check = "scripts/checkpatch.pl --quiet --no-signoff --ignore FILE_PATH_CHANGES";
    let script = format!(
        "PATH=$PWD/../../../python/bin:$PATH # for its SPDX check
         {check} '{ROOT}'/patches/{release}/*/*.patch
         {check} --file drivers/misc/sched_test/* include/uapi/linux/sched_test.h \
            tools/testing/selftests/sched_test/*.[ch]"
    );
    shell(&script, applied(release)).succeeds();
}

pub fn module_clippy(release: &str) {
    let kdir = tool(&format!("build --kdir --series inline --kernel {release}")).succeeds();
    let folder = TempDir::new().unwrap();
    shell(
        &format!("cd '{ROOT}'; cp -r --parents Kbuild rust/module rust/uapi \"$OLDPWD\""),
        &folder,
    )
    .succeeds();
    let mut make = tool(&format!(
        "make -- -s -C {kdir} M={} CLIPPY=1 modules",
        folder.path().display()
    ));
    // Clippy would take this package's least Rust version for the kernel's.
    make.env_remove("CARGO_PKG_RUST_VERSION");
    let output = make
        .env_remove("MAKEFLAGS")
        .env_remove("MAKELEVEL")
        .output()
        .unwrap();
    assert_eq!(
        (output.status.success(), &*both_streams(&output)),
        (true, "")
    );
}
