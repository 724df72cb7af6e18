// SPDX-License-Identifier: GPL-2.0

//! From a starting point and patches to the tree that is built.

use super::{
    layout,
    patch::{self, Patch},
    read_once::ReadOnce,
    release::Release,
    store::{ask_user_repository, Store, TreeId},
    Spec,
};
use crate::{cache, process::Run};
use anyhow::{bail, Context, Result};
use itertools::Itertools;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// A tree that is being changed, with no files checked out.
pub struct Draft<'a> {
    store: &'a Store,
    index: PathBuf,
    _scratch: TempDir,
}

impl<'a> Draft<'a> {
    pub fn new(store: &'a Store, tree: &str) -> Result<Self> {
        let scratch = cache::scratch()?;
        let index = scratch.path().join("index");
        store.git_on(&index).args(["read-tree", tree]).bytes()?;
        Ok(Self {
            store,
            index,
            _scratch: scratch,
        })
    }

    fn patch(&self, diff: &[u8], options: &[&str]) -> Result<()> {
        let mut git = self.store.git_on(&self.index);
        git.args(["apply", "--cached", "--whitespace=nowarn"])
            .args(options);
        git.feed(diff)?.bytes().map(drop)
    }

    /// Which of `patches` the tree holds. They are taken out last first, because a later one may
    /// have rewritten the lines of an earlier one.
    fn holds(&self, patches: &[Patch]) -> Result<Vec<bool>> {
        let undone = Self::new(self.store, &self.tree()?)?;
        let taken_out = |patch: &Patch| undone.patch(&patch.diff, &["--reverse"]).is_ok();
        let mut held = patches.iter().rev().map(taken_out).collect_vec();
        held.reverse();
        Ok(held)
    }

    /// Applies those of `patches` that are not there yet, and says for each which it was.
    pub fn apply(&self, patches: &[Patch]) -> Result<Vec<String>> {
        let applied = |patch: &Patch| format!("applied        {}", patch.name);
        // git takes all of them or none, and reads its index of 90,000 files once.
        let all = patches
            .iter()
            .flat_map(|patch| &patch.diff)
            .copied()
            .collect_vec();
        if self.patch(&all, &[]).is_ok() {
            return Ok(patches.iter().map(applied).collect());
        }
        let (mut said, mut held) = (Vec::new(), Vec::new());
        for (number, patch) in patches.iter().enumerate() {
            if let Err(conflict) = self.patch(&patch.diff, &[]) {
                if !held.get(number).unwrap_or(&false) {
                    held = self.holds(patches)?;
                }
                if !held[number] {
                    said.push(format!("conflicts      {}", patch.name));
                    bail!("a patch does not apply:\n{}\n{conflict:#}", said.join("\n"));
                }
                said.push(format!("already there  {}", patch.name));
            } else {
                said.push(applied(patch));
            }
        }
        Ok(said)
    }

    pub fn write(&self, path: &str, contents: &[u8]) -> Result<()> {
        let mut git = self.store.git();
        let blob = git
            .args(["hash-object", "-w", "--stdin"])
            .feed(contents)?
            .text()?;
        let mode = if contents.starts_with(b"#!") {
            "100755"
        } else {
            "100644"
        };
        let add = ["update-index", "--add", "--cacheinfo", mode, &blob, path];
        self.store.git_on(&self.index).args(add).bytes().map(drop)
    }

    pub fn tree(&self) -> Result<TreeId> {
        self.store.git_on(&self.index).arg("write-tree").text()
    }
}

/// "6.18" and the like, from the top Makefile.
pub fn version_of(store: &Store, tree: &str) -> Result<String> {
    let makefile = store.read(tree, "Makefile")?;
    let field = |name| {
        let value = makefile.lines().find_map(|line| line.strip_prefix(name));
        value.context("the top Makefile gives no kernel version")
    };
    Ok(format!(
        "{}.{}",
        field("VERSION = ")?,
        field("PATCHLEVEL = ")?
    ))
}

/// The patches of `series`, then `own`, then the probe.
pub fn stack(version: &str, series: &[String], own: Vec<Patch>, probe: bool) -> Result<Vec<Patch>> {
    let built_in = |name: &str| patch::built_in(Release::nearest(version), name);
    let mut patches: Vec<_> = series
        .iter()
        .map(|name| built_in(name))
        .flatten_ok()
        .try_collect()?;
    patches.extend(own);
    if probe {
        patches.extend(built_in("probe")?);
    }
    Ok(patches)
}

/// A revision of the user's repository, or else its working files, as they first were.
fn users_tree(store: &Store, folder: &Path, revision: Option<&str>) -> Result<TreeId> {
    static READ: ReadOnce<(PathBuf, Option<String>), TreeId> = ReadOnce::new();
    READ.get((folder.into(), revision.map(Into::into)), || {
        let Some(revision) = revision else {
            return store.with_snapshot(folder, |tree, _| Ok(tree));
        };
        let name = format!("{revision}^{{tree}}");
        ask_user_repository(
            folder,
            &["rev-parse", "--verify", "--end-of-options", &name],
        )
        .with_context(|| format!("{} has no revision {revision:?}", folder.display()))
    })
}

pub struct Source {
    pub store: Store,
    pub tree: TreeId,
    pub version: String,
}

impl Source {
    pub fn of(spec: &Spec) -> Result<Self> {
        // Mistakes in these should not have to wait for a download.
        let own = patch::read_all(&spec.patches)?;
        stack(spec.release.name, &spec.series, Vec::new(), false)?;

        let store = Store::open(spec.tree.as_deref())?;
        let start = match &spec.tree {
            Some(folder) => users_tree(&store, folder, spec.revision.as_deref())?,
            None => store.import_release(spec.release)?,
        };
        let version = version_of(&store, &start)?;
        let patches = stack(&version, &spec.series, own, !spec.no_probe)?;
        let recipe = cache::key((&start, &patches, spec.layout, &spec.tree));
        let tree = cache::remembered(&format!("tree-{recipe}"), || {
            let draft = Draft::new(&store, &start)?;
            let said = draft.apply(&patches)?;
            if !spec.patches.is_empty() || said.iter().any(|line| !line.starts_with("applied")) {
                eprintln!("{}", said.join("\n"));
            }
            for (path, contents) in layout::files(&store, &draft.tree()?, spec.layout) {
                draft.write(&path, contents.as_bytes())?;
            }
            draft.tree()
        })?;
        Ok(Self {
            store,
            tree,
            version,
        })
    }
}
