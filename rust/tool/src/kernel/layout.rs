// SPDX-License-Identifier: GPL-2.0

//! Layout variants: the same code at other addresses. Padding is linked in ahead of each folder
//! on the path of a switch, so a variant costs one link.

use super::store::Store;

const FOLDERS: [&str; 10] = [
    "arch/x86/kernel",
    "arch/x86/mm",
    "arch/arm64/kernel",
    "arch/arm64/mm",
    "kernel/sched",
    "kernel/locking",
    "kernel/rcu",
    "kernel/futex",
    "mm",
    "fs",
];

/// The files to write into `tree` for this seed.
pub fn files(store: &Store, tree: &str, seed: u32) -> Vec<(String, String)> {
    if seed == 0 {
        return Vec::new();
    }
    let mut random = fastrand::Rng::with_seed(seed.into());
    let mut files = Vec::new();
    for folder in FOLDERS {
        let path = format!("{folder}/Makefile");
        let Ok(makefile) = store.read(tree, &path) else {
            continue;
        };
        // Up to a page of INT3, which objtool takes for the padding that it is.
        let padding = [".text", ".sched.text"].map(|section| {
            let bytes = 16 * random.u32(..256);
            format!(".section {section}, \"ax\"\n.fill {bytes}, 1, 0xcc\n")
        });
        // Last in the file, so that no assignment undoes it.
        files.push((
            path,
            format!("{makefile}\nobj-y := layout_padding.o $(obj-y)\n"),
        ));
        files.push((format!("{folder}/layout_padding.S"), padding.concat()));
    }
    files
}
