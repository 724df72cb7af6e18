// SPDX-License-Identifier: GPL-2.0

//! The files that the binary carries, so that it works outside the checkout.

use anyhow::Result;
use include_dir::{include_dir, Dir};
use std::{fs, path::Path};

pub static PATCHES: Dir = include_dir!("$CARGO_MANIFEST_DIR/patches");
pub static SCRIPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/scripts");
static MODULE: Dir = include_dir!("$CARGO_MANIFEST_DIR/rust/module");
const ABI_HEADER: &[u8] = include_bytes!("../../uapi/sched_test.h");

/// A path and its contents.
pub type File = (String, &'static [u8]);

pub fn text(dir: &'static Dir, path: &str) -> Option<&'static str> {
    dir.get_file(path)?.contents_utf8()
}

fn placed<'a>(dir: &'static Dir, at: &'a str) -> impl Iterator<Item = File> + 'a {
    dir.files().map(move |file| {
        let name = file.path().file_name().unwrap_or_default();
        (format!("{at}/{}", name.display()), file.contents())
    })
}

/// The module as an out-of-tree build takes it.
pub fn module_out_of_tree() -> Vec<File> {
    let others: [File; 2] = [
        ("Kbuild".into(), include_bytes!("../../../Kbuild")),
        ("rust/uapi/sched_test.h".into(), ABI_HEADER),
    ];
    placed(&MODULE, "rust/module").chain(others).collect()
}

/// The module, its manual and its selftests, at their places in a kernel tree.
pub fn module_in_tree() -> Vec<File> {
    let others: [File; 3] = [
        (
            "drivers/misc/sched_test/Kconfig".into(),
            include_bytes!("../../../Kconfig"),
        ),
        ("include/uapi/linux/sched_test.h".into(), ABI_HEADER),
        (
            "Documentation/misc-devices/sched_test.rst".into(),
            include_bytes!("../../../Documentation/module.rst"),
        ),
    ];
    let selftests = SCRIPTS.get_dir("selftests").into_iter();
    placed(&MODULE, "drivers/misc/sched_test")
        .chain(selftests.flat_map(|dir| placed(dir, "tools/testing/selftests/sched_test")))
        .chain(others)
        .collect()
}

pub fn unpack(files: &[File], into: &Path) -> Result<()> {
    for (name, contents) in files {
        let path = into.join(name);
        fs::create_dir_all(path.parent().unwrap_or(into))?;
        fs::write(path, contents)?;
    }
    Ok(())
}
