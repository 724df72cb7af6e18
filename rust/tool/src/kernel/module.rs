// SPDX-License-Identifier: GPL-2.0

//! Building the module out of tree.

use super::progress::follow;
use crate::{assets, atomic_file, cache};
use anyhow::Result;
use std::{fs, path::Path, process::Command};

/// Builds it with `make` against the built kernel in `objects`, and puts it at `to`.
pub fn build(mut make: Command, objects: &Path, to: &Path) -> Result<()> {
    let scratch = cache::scratch()?;
    assets::unpack(&assets::module_out_of_tree(), scratch.path())?;
    make.arg("-C").arg(objects);
    make.arg(format!("M={}", scratch.path().display()))
        .arg("modules");
    follow(make, "the module", &cache::dir("logs")?.join("module.log"))?;
    let built = fs::read(scratch.path().join("rust/module/sched_test.ko"))?;
    atomic_file::write(to, &built)
}
