// SPDX-License-Identifier: GPL-2.0

//! Build directories. Each is moved from one source and config to the next, so that Kbuild redoes
//! only what differs; a change that would redo most of one gets a directory of its own.

use super::{config::Config, source::Source};
use crate::{atomic_file, cache, process::Run};
use anyhow::Result;
use itertools::Itertools;
use std::{
    collections::HashSet,
    fs::{self, File},
    path::{Path, PathBuf},
};
use walkdir::WalkDir;

/// A slot is not moved if that would redo this percentage of it. One that was never finished has
/// nothing to lose, and is priced just below.
const WORTH_KEEPING: usize = 50;

/// Beside a family's slots: the config that its make target gives.
const DEFAULTS: &str = "defaults.config";

pub struct Slot {
    root: PathBuf,
    _lock: File,
}

/// Kbuild's records of how it made each object: `.core.o.cmd` beside `core.o`.
fn records(objects: &Path) -> impl Iterator<Item = PathBuf> {
    let paths = WalkDir::new(objects)
        .into_iter()
        .flatten()
        .map(|entry| entry.into_path());
    paths.filter(|path| path.to_string_lossy().ends_with(".o.cmd"))
}

/// What moving a slot would cost: the share of a sample of its objects that depend on a changed
/// header or option, then the number of changed files.
fn cost(root: &Path, source: &Source, config: &Config) -> Result<(usize, usize)> {
    // Asking for what the make target gives anyway changes nothing.
    let [before, config] = [&Config::read(&root.join("asked.config"))?, config].map(|asked| {
        let mut whole = Config::read(&root.with_file_name(DEFAULTS)).unwrap_or_default();
        whole.add(asked);
        whole
    });
    let mut git = source.store.git();
    git.env("GIT_INDEX_FILE", root.join("index"));
    let files = git
        .args(["diff-index", "--cached", "--name-only", &source.tree])
        .text()?;
    let headers = files.lines().filter(|file| file.ends_with(".h"));
    let options = config
        .differences(&before)
        .map(|name| format!("include/config/{name})"));
    let changed: HashSet<_> = headers
        .map(|file| format!("../{file}"))
        .chain(options)
        .collect();

    let sample = records(&root.join("linux/obj")).step_by(16).collect_vec();
    let is_stale = |record: &&PathBuf| {
        let text = fs::read_to_string(record).unwrap_or_default();
        text.split_ascii_whitespace()
            .any(|word| changed.contains(word))
    };
    let percent = 100 * sample.iter().filter(is_stale).count() / sample.len().max(1);
    let is_finished = root.join("linux/obj/vmlinux.a").exists();
    let percent = if is_finished {
        percent
    } else {
        WORTH_KEEPING - 1
    };
    Ok((percent, files.lines().count() + changed.len()))
}

impl Slot {
    /// Takes the slot of `family` that is nearest, and checks `source` out in it.
    pub fn take(family: &str, source: &Source, config: &Config, one_off: bool) -> Result<Self> {
        let folder = cache::dir(&format!("work/{family}"))?;
        cache::mark_used(&folder);
        let numbered = |number: usize| folder.join(number.to_string());
        let existing = (0..)
            .map(numbered)
            .take_while(|root| root.exists())
            .collect_vec();
        let nearest = existing
            .iter()
            .map(|root| {
                (
                    cost(root, source, config).unwrap_or((WORTH_KEEPING - 1, usize::MAX)),
                    root,
                )
            })
            .filter(|((percent, _), _)| one_off || *percent < WORTH_KEEPING)
            .min();
        let root = nearest.map_or(numbered(existing.len()), |(_, root)| root.clone());
        fs::create_dir_all(root.join("linux"))?;
        let slot = Self {
            _lock: cache::lock(&root.join("lock"))?,
            root,
        };
        let mut git = source.store.git_in(&slot.source(), &slot.index());
        git.args(["read-tree", "--reset", "-u", &source.tree])
            .bytes()?;
        fs::create_dir_all(slot.objects())?;
        fs::write(slot.root.join("asked.config"), config.to_string())?;
        slot.drop_unfinished_objects();
        Ok(slot)
    }

    /// A record is written after its object. An object that is newer was cut off by a kill or a
    /// full disk, and make would take it for up to date.
    fn drop_unfinished_objects(&self) {
        let modified = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
        for record in records(&self.objects()) {
            let stem = record.file_stem().unwrap_or_default().to_string_lossy();
            let object = record.with_file_name(stem.trim_start_matches('.'));
            if modified(&object) > modified(&record)
                && !record.starts_with(self.objects().join("tools"))
            {
                fs::remove_file(object).ok();
            }
        }
    }

    pub fn remember_defaults(&self, config: &str) -> Result<()> {
        atomic_file::write(&self.root.with_file_name(DEFAULTS), config.as_bytes())
    }

    pub fn source(&self) -> PathBuf {
        self.root.join("linux")
    }

    /// Inside the source, which keeps the slot's own path out of what is built.
    pub fn objects(&self) -> PathBuf {
        self.root.join("linux/obj")
    }

    pub fn index(&self) -> PathBuf {
        self.root.join("index")
    }
}
