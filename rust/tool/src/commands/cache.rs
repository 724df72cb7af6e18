// SPDX-License-Identifier: GPL-2.0

//! `sched-test cache`. Results are never in the cache, so all of it can be made again.

use super::show;
use crate::{cache, report::table::Table};
use anyhow::{Context, Result};
use bytesize::ByteSize;
use itertools::Itertools;
use rayon::prelude::*;
use std::{
    fs::{self, Metadata},
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::Duration,
};

#[derive(clap::Args)]
pub struct Args {
    /// Remove build directories, kernels and logs; keep the source and the compilers
    #[arg(long)]
    prune: bool,
    /// Only those that have not been used for this long, such as 30days
    #[arg(long, value_name = "TIME", requires = "prune", value_parser = humantime::parse_duration)]
    older_than: Option<Duration>,
}

fn children(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .sorted()
        .collect()
}

/// The bytes on disk. A file with several names, as the compilers' have, is shared among them.
fn size(path: &Path) -> u64 {
    let share = |file: &Metadata| file.blocks() * 512 / file.nlink().max(1);
    let Ok(entries) = fs::read_dir(path) else {
        return path.metadata().map_or(0, |file| share(&file));
    };
    // Not walkdir, which looks each of a million files up by its whole path.
    let sizes = entries.flatten().collect_vec().into_par_iter();
    sizes
        .map(|entry| match entry.metadata() {
            Ok(folder) if folder.is_dir() => size(&entry.path()),
            other => other.map_or(0, |file| share(&file)),
        })
        .sum()
}

/// What a built kernel was made from, cut to the width of a column.
fn description(entry: &Path) -> String {
    let is_kernel = entry.parent().is_some_and(|it| it.ends_with("builds"));
    let text = fs::read_to_string(entry.join("description")).ok();
    format!("{:.60}", text.filter(|_| is_kernel).unwrap_or_default())
}

fn idle_time(path: &Path) -> Duration {
    let modified = path.metadata().and_then(|it| it.modified()).ok();
    modified
        .and_then(|it| it.elapsed().ok())
        .unwrap_or_default()
}

impl Args {
    pub fn run(self) -> Result<()> {
        let root = cache::location()?;
        let parts = ["work", "builds", "logs"].map(|it| root.join(it));
        let mut entries = parts.iter().flat_map(|it| children(it)).collect_vec();
        let lock = cache::users_lock()?;
        if self.prune {
            lock.try_lock()
                .context("another sched-test is using the cache")?;
            entries.retain(|entry| idle_time(entry) >= self.older_than.unwrap_or_default());
        } else {
            entries.extend(
                children(&root)
                    .into_iter()
                    .filter(|it| !parts[..2].contains(it)),
            );
            entries.retain(|entry| entry.is_dir());
        }

        let title = format!(
            "{} {}",
            if self.prune { "Removed from" } else { "In" },
            root.display()
        );
        let mut table = Table::new(title, 2, ["entry", "holds", "size", "days unused"]);
        let sizes: Vec<_> = entries.par_iter().map(|entry| size(entry)).collect();
        for (entry, size) in entries.iter().zip(&sizes) {
            table.row([
                entry.strip_prefix(&root)?.display().to_string(),
                description(entry),
                ByteSize(*size).to_string(),
                (idle_time(entry).as_secs() / 86_400).to_string(),
            ]);
            if self.prune {
                // Moved first, so that an interruption leaves no half of an entry.
                let bin = tempfile::tempdir_in(
                    fs::create_dir_all(root.join("tmp")).map(|()| root.join("tmp"))?,
                )?;
                fs::rename(entry, bin.path().join("entry"))?;
            }
        }
        table.note(format!("{} in all", ByteSize(sizes.iter().sum())));
        show(table)
    }
}
