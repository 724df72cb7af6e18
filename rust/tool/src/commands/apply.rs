// SPDX-License-Identifier: GPL-2.0

//! `sched-test apply`. The new tree is worked out in full before any file of the user's changes.

use super::{show, show_json};
use crate::{
    assets,
    kernel::{
        patch,
        release::Release,
        source::{stack, version_of, Draft},
        store::Store,
    },
    process::Run,
};
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// A kernel source tree
    tree: PathBuf,
    /// base, inline, fast, traceable or zap (repeatable)
    #[arg(long, value_name = "NAME")]
    series: Vec<String>,
    /// A patch, an mbox or a folder of patches, applied after the series (repeatable)
    #[arg(long = "patch", value_name = "FILE")]
    patches: Vec<PathBuf>,
    /// Leave out the probe, and with it the module
    #[arg(long)]
    no_probe: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let own = patch::read_all(&self.patches)?;
        let store = Store::open(Some(&self.tree))?;
        let said = store.with_snapshot(&self.tree, |before, index| {
            let version = version_of(&store, &before)?;
            let mut patches = stack(&version, &self.series, own, !self.no_probe)?;
            let draft = Draft::new(&store, &before)?;
            if !self.no_probe {
                patches.extend(patch::built_in(Release::nearest(&version), "module")?);
                for (path, contents) in assets::module_in_tree() {
                    draft.write(&path, contents)?;
                }
            }
            let said = draft.apply(&patches)?;
            let after = draft.tree()?;
            let mut git = store.git_in(&self.tree.canonicalize()?, index);
            git.args(["read-tree", "-m", "-u", &before, &after])
                .bytes()?;
            Ok(said)
        })?;
        if !self.no_probe {
            eprintln!("Set CONFIG_RUST, CONFIG_SCHED_PROBE and CONFIG_SCHED_TEST, then build.");
        }
        match self.json {
            true => show_json(&said),
            false => said
                .iter()
                .try_for_each(|line| show(format_args!("{line}\n"))),
        }
    }
}
