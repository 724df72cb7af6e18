// SPDX-License-Identifier: GPL-2.0

//! Kernel source as git trees in a private repository. A tree's id is the hash of its contents,
//! so it names builds, and checking one out touches only the files that differ.

use super::release::Release;
use crate::{cache, process::Run};
use anyhow::{ensure, Context, Result};
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

pub type TreeId = String;

#[derive(Clone)]
pub struct Store {
    pub repository: PathBuf,
    /// The objects of the user's repository, which are read in place.
    borrowed: Option<PathBuf>,
}

/// git, deaf to the user's settings and to those of a `git bisect run` around us.
pub fn plain_git() -> Command {
    let mut git = Command::new("git");
    for name in [
        "GIT_DIR",
        "GIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_OBJECT_DIRECTORY",
    ] {
        git.env_remove(name);
    }
    git.env("GIT_CONFIG_GLOBAL", "/dev/null")
        .env("GIT_CONFIG_NOSYSTEM", "1")
        .env("LC_ALL", "C");
    git
}

/// Asks the user's own repository, with the user's own settings.
pub fn ask_user_repository(tree: &Path, arguments: &[&str]) -> Result<String> {
    Command::new("git")
        .arg("-C")
        .arg(tree)
        .args(arguments)
        .text()
}

/// Starts `index` as a copy of the user's, which saves hashing every file that is as git knows it.
fn borrow_index(folder: &Path, index: &Path) -> Result<()> {
    let ask = |question: &[&str]| ask_user_repository(folder, question);
    let is_top = ask(&["rev-parse", "--show-prefix"])?.is_empty();
    // Other letters are for files whose edits git has been told to overlook.
    if is_top
        && ask(&["ls-files", "-v"])?
            .lines()
            .all(|line| line.starts_with('H'))
    {
        let theirs = folder.join(ask(&["rev-parse", "--git-path", "index"])?);
        // git trusts an entry only if its file is older than the index.
        let written = theirs.metadata()?.modified()?;
        fs::copy(theirs, index)?;
        fs::File::open(index)?.set_modified(written)?;
    }
    Ok(())
}

impl Store {
    pub fn open(user_tree: Option<&Path>) -> Result<Self> {
        let repository = cache::dir("source")?;
        if !repository.join("objects/pack").exists() {
            let _lock = cache::lock(&repository.join("init.lock"))?;
            plain_git()
                .args(["init", "-q", "--bare"])
                .arg(&repository)
                .bytes()?;
        }
        let where_objects_are = [
            "rev-parse",
            "--path-format=absolute",
            "--git-path",
            "objects",
        ];
        let borrowed =
            user_tree.and_then(|tree| ask_user_repository(tree, &where_objects_are).ok());
        Ok(Self {
            repository,
            borrowed: borrowed.map(Into::into),
        })
    }

    pub fn git(&self) -> Command {
        let mut git = plain_git();
        git.env("GIT_DIR", &self.repository)
            .current_dir(&self.repository);
        for setting in [
            "core.compression=0",
            "core.trustctime=false",
            "checkout.workers=0",
        ] {
            git.args(["-c", setting]);
        }
        if let Some(objects) = &self.borrowed {
            // Quoted, because a colon would otherwise split the path.
            git.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", format!("{objects:?}"));
        }
        git
    }

    /// git on `index`, which the caller must have to itself.
    pub fn git_on(&self, index: &Path) -> Command {
        fs::remove_file(index.with_added_extension("lock")).ok();
        let mut git = self.git();
        git.env("GIT_INDEX_FILE", index);
        git
    }

    /// git on `index` and the files in `folder`.
    pub fn git_in(&self, folder: &Path, index: &Path) -> Command {
        let mut git = self.git_on(index);
        git.env("GIT_WORK_TREE", folder).current_dir(folder);
        git
    }

    pub fn read(&self, tree: &str, path: &str) -> Result<String> {
        self.git()
            .args(["cat-file", "blob", &format!("{tree}:{path}")])
            .text()
    }

    pub fn import_release(&self, release: &Release) -> Result<TreeId> {
        let _lock = cache::lock(&self.repository.join(format!("{}.lock", release.version)))?;
        cache::remembered(&format!("linux-{}", release.version), || {
            let tarball = release.tarball()?;
            eprintln!("unpacking Linux {}", release.version);
            let (files, state) = (cache::scratch()?, cache::scratch()?);
            let mut tar = Command::new("tar");
            tar.args(["--strip-components=1", "-xf"]).arg(tarball);
            tar.current_dir(&files).env("XZ_OPT", "-T0").bytes()?;
            let index = state.path().join("index");
            // Files above the threshold go straight into one pack, not into 90,000 loose objects.
            let add = ["-c", "core.bigFileThreshold=1", "add", "--all", "--force"];
            self.git_in(files.path(), &index).args(add).bytes()?;
            self.git_on(&index).arg("write-tree").text()
        })
    }

    /// Records the files in `folder` that are tracked or not ignored, and passes `then` their tree
    /// and an index that matches them.
    pub fn with_snapshot<T>(
        &self,
        folder: &Path,
        then: impl FnOnce(TreeId, &Path) -> Result<T>,
    ) -> Result<T> {
        ensure!(
            folder.join("kernel/sched").is_dir() && folder.join("Kconfig").exists(),
            "{} is not a kernel source tree",
            folder.display()
        );
        let folder = folder.canonicalize()?;
        // Kept, so that next time only the files that have changed are read.
        let index = cache::dir("trees")?.join(cache::key((&folder, &self.borrowed)));
        let _lock = cache::lock(&index.with_extension("busy"))?;
        if !index.exists() && borrow_index(&folder, &index).is_err() {
            fs::remove_file(&index).ok();
        }
        let record = || {
            self.git_in(&folder, &index)
                .args(["add", "--all"])
                .bytes()?;
            self.git_on(&index).arg("write-tree").text()
        };
        // The index may name borrowed objects that the user has since pruned.
        let tree = record().or_else(|_| {
            fs::remove_file(&index).ok();
            record().with_context(|| format!("reading {}", folder.display()))
        })?;
        then(tree, &index)
    }
}
