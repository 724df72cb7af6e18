// SPDX-License-Identifier: GPL-2.0

//! Patches: the built-in series, and users' files in whatever form they arrive.

use super::{read_once::ReadOnce, release::Release, store::plain_git};
use crate::{assets, process::Run};
use anyhow::{bail, ensure, Context, Result};
use itertools::Itertools;
use std::{
    fs,
    path::{Path, PathBuf},
};

#[derive(Clone, serde::Serialize)]
pub struct Patch {
    /// Not part of a cache key: a new name or message gives the same source.
    #[serde(skip)]
    pub name: String,
    pub diff: Vec<u8>,
}

/// These are added by options and commands, not chosen by name.
const PARTS: [&str; 2] = ["probe", "module"];

/// The first word of each line of a series file, as quilt reads it.
fn listed(series: &str) -> impl Iterator<Item = &str> {
    let words = series
        .trim_start_matches('\u{feff}')
        .lines()
        .filter_map(|line| line.split_whitespace().next());
    words.filter(|word| !word.starts_with('#'))
}

pub fn series_names() -> Vec<&'static str> {
    let files = assets::PATCHES.dirs().flat_map(|release| release.files());
    let names = files.filter_map(|file| file.path().file_stem()?.to_str());
    names
        .filter(|name| !PARTS.contains(name))
        .sorted()
        .dedup()
        .collect()
}

pub fn built_in(release: &Release, name: &str) -> Result<Vec<Patch>> {
    let read = |file: &str| assets::text(&assets::PATCHES, &format!("{}/{file}", release.name));
    let series = read(&format!("{name}.series")).with_context(|| {
        format!(
            "no series is called {name:?}; there are {}",
            series_names().join(", ")
        )
    })?;
    listed(series)
        .map(|file| {
            let text = read(file).with_context(|| format!("{file} is missing"))?;
            let start = text.find("\ndiff --git ").map_or(0, |at| at + 1);
            Ok(Patch {
                name: file.into(),
                diff: text[start..].into(),
            })
        })
        .collect()
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    if let Ok(series) = fs::read_to_string(folder.join("series")) {
        return Ok(listed(&series).map(|name| folder.join(name)).collect());
    }
    let mut files: Vec<_> = fs::read_dir(folder)?
        .map_ok(|entry| entry.path())
        .try_collect()?;
    let is_patch = |extension: &str| ["patch", "diff", "eml", "mbox", "mbx"].contains(&extension);
    files.retain(|file| {
        file.extension()
            .and_then(|it| it.to_str())
            .is_some_and(is_patch)
    });
    files.sort();
    Ok(files)
}

pub fn ensure_text(bytes: &[u8]) -> Result<()> {
    ensure!(
        !bytes.contains(&0),
        "it is not plain text; unpack it, or save it as UTF-8"
    );
    Ok(())
}

fn has_change(diff: &[u8]) -> bool {
    let mut lines = diff.split(|&byte| byte == b'\n');
    lines.any(|line| line.starts_with(b"@@ -") || line.starts_with(b"rename from "))
}

/// Lets git split and decode `file`. Mails without a diff, such as cover letters, are dropped.
fn unpack(file: &Path) -> Result<Vec<Patch>> {
    let bytes = fs::read(file)?;
    // Some editors start a file with a byte order mark, or drop its last line end.
    let mut bytes = bytes
        .strip_prefix(b"\xef\xbb\xbf")
        .unwrap_or(&bytes)
        .to_vec();
    if !bytes.ends_with(b"\n") {
        bytes.push(b'\n');
    }
    let scratch = tempfile::tempdir()?;
    let git = || {
        let mut git = plain_git();
        git.current_dir(&scratch);
        git
    };
    let count: usize = git()
        .args(["mailsplit", "-b", "-o."])
        .feed(&bytes)?
        .text()?
        .parse()?;
    let mut patches = Vec::new();
    for number in 1..=count {
        let mail = fs::File::open(scratch.path().join(format!("{number:04}")))?;
        let decode = ["mailinfo", "--quoted-cr=strip", "message", "diff"];
        let headers = git().args(decode).stdin(mail).text()?;
        let subject = headers
            .lines()
            .find_map(|line| line.strip_prefix("Subject: "));
        let diff = fs::read(scratch.path().join("diff"))?;
        if has_change(&diff) {
            let name = subject.map_or(file.display().to_string(), Into::into);
            patches.push(Patch { name, diff });
        } else {
            let mail = fs::read(scratch.path().join(format!("{number:04}")))?;
            let text = String::from_utf8_lossy(&mail);
            let run_together = |line: &str| line.contains("+++ ") && line.contains("@@ -");
            ensure!(
                !text.split('\n').any(run_together),
                "the diff has lost its line breaks; save it again as plain text"
            );
            ensure_text(&mail)?;
        }
    }
    Ok(patches)
}

fn read(path: &Path) -> Result<Vec<Patch>> {
    let files = if path.is_dir() {
        files_in(path)?
    } else {
        vec![path.into()]
    };
    let mut patches = Vec::new();
    for file in files {
        patches.extend(unpack(&file).with_context(|| format!("reading {}", file.display()))?);
    }
    if patches.is_empty() {
        bail!("{} holds no diff", path.display());
    }
    Ok(patches)
}

/// Reads paths that are each a patch, an mbox, or a folder of them.
pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Patch>> {
    static READ: ReadOnce<PathBuf, Vec<Patch>> = ReadOnce::new();
    let each = paths
        .iter()
        .map(|path| READ.get(path.clone(), || read(path)));
    each.flatten_ok().collect()
}
