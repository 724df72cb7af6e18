// SPDX-License-Identifier: GPL-2.0

//! The kernels that a command line names, such as `base`, `fast+fix.patch` or `HEAD~1`.

use crate::kernel::{patch, source::Source, store::ask_user_repository, Spec};
use anyhow::{bail, ensure, Result};
use itertools::Itertools;
use std::path::Path;

pub const HELP: &str = "A series, a patch file or folder, CONFIG_NAME=value or, with --tree, a git revision; join several with +";

#[derive(Clone)]
pub struct Side {
    pub name: String,
    pub spec: Spec,
}

fn is_revision(spec: &Spec, name: &str) -> bool {
    let check = [
        "rev-parse",
        "--verify",
        "--end-of-options",
        &format!("{name}^{{tree}}"),
    ];
    spec.tree
        .as_ref()
        .is_some_and(|tree| ask_user_repository(tree, &check).is_ok())
}

/// Adds what `part` names to `spec`, if it names anything.
fn add(spec: &mut Spec, part: &str) -> bool {
    let path = Path::new(part);
    match part {
        _ if patch::series_names().contains(&part) => spec.series.push(part.into()),
        _ if part.starts_with("CONFIG_") && part.contains('=') => {
            spec.kconfig_add.push(part.into())
        }
        _ if path.exists() && !path.is_dir() => spec.patches.push(part.into()),
        _ if is_revision(spec, part) => spec.revision = Some(part.into()),
        _ if path.is_dir() => spec.patches.push(part.into()),
        _ => return false,
    }
    true
}

impl Side {
    pub fn parse(name: &str, shared: &Spec) -> Result<Self> {
        let mut spec = shared.clone();
        // A file's own name may have a + in it.
        let is_one_part = (!name.contains('+') || Path::new(name).exists()) && add(&mut spec, name);
        for part in name.split('+').filter(|_| !is_one_part) {
            if !add(&mut spec, part) {
                let or_revision = if shared.tree.is_some() {
                    ", nor a revision"
                } else {
                    ""
                };
                bail!(
                    "{part:?} is not a file, nor one of {}{or_revision}",
                    patch::series_names().join(", ")
                );
            }
        }
        Ok(Self {
            name: name.into(),
            spec,
        })
    }

    /// Also applies each one's patches, so that no mistake has to wait for a build.
    pub fn parse_all(names: &[String], shared: &Spec) -> Result<Vec<Self>> {
        ensure!(names.iter().all_unique(), "a kernel is named twice");
        let sides: Vec<_> = names
            .iter()
            .map(|name| Self::parse(name, shared))
            .try_collect()?;
        sides
            .iter()
            .try_for_each(|side| Source::of(&side.spec).map(drop))?;
        Ok(sides)
    }
}
