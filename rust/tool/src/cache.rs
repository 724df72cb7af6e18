// SPDX-License-Identifier: GPL-2.0

//! The cache directory. An entry is made under `tmp/` and renamed, so it is whole or absent.

use crate::atomic_file;
use anyhow::{ensure, Context, Result};
use serde::Serialize;
use sha2::{Digest, Sha256};
use std::{
    env,
    fs::{self, File},
    path::{self, Path, PathBuf},
    sync::OnceLock,
    time::SystemTime,
};
use tempfile::TempDir;

pub fn location() -> Result<PathBuf> {
    let root = match env::var_os("SCHED_TEST_CACHE") {
        Some(path) => path::absolute(path)?,
        None => dirs::cache_dir()
            .context("HOME is not set")?
            .join("sched-test"),
    };
    let plain = |c: char| c.is_ascii_alphanumeric() || "/._+@-".contains(c);
    ensure!(
        root.to_string_lossy().chars().all(plain),
        "Kbuild cannot work in {root:?}: set SCHED_TEST_CACHE to a path without spaces or punctuation"
    );
    Ok(root)
}

/// The file that each command holds a shared lock on while it uses the cache.
pub fn users_lock() -> Result<File> {
    let root = location()?;
    fs::create_dir_all(&root).with_context(|| format!("creating {}", root.display()))?;
    Ok(File::create(root.join("users.lock"))?)
}

/// A directory of the cache, created if need be.
pub fn dir(name: &str) -> Result<PathBuf> {
    static IN_USE: OnceLock<File> = OnceLock::new();
    let root = location()?;
    if IN_USE.get().is_none() {
        let lock = users_lock()?;
        if lock.try_lock().is_ok() {
            // Nobody else is here, so this is what killed commands left behind.
            fs::remove_dir_all(root.join("tmp")).ok();
        }
        lock.lock_shared()?;
        IN_USE.set(lock).ok();
    }
    let path = root.join(name);
    fs::create_dir_all(&path).with_context(|| format!("creating {}", path.display()))?;
    Ok(path)
}

pub fn scratch() -> Result<TempDir> {
    Ok(TempDir::new_in(dir("tmp")?)?)
}

/// Holds `path` against other commands until the result is dropped.
pub fn lock(path: &Path) -> Result<File> {
    let file = File::create(path).with_context(|| format!("creating {}", path.display()))?;
    if file.try_lock().is_err() {
        eprintln!(
            "waiting for another sched-test to release {}",
            path.display()
        );
        file.lock()?;
    }
    Ok(file)
}

/// Keeps an entry from being pruned as old.
pub fn mark_used(entry: &Path) {
    File::open(entry)
        .and_then(|it| it.set_modified(SystemTime::now()))
        .ok();
}

/// A short name for `value`.
pub fn key(value: impl Serialize) -> String {
    let bytes = serde_json::to_vec(&value).expect("keys are plain data");
    hex::encode(&Sha256::digest(bytes)[..10])
}

/// The text that `compute` gave for this name before, or else gives now.
pub fn remembered(name: &str, compute: impl FnOnce() -> Result<String>) -> Result<String> {
    let path = dir("memo")?.join(name);
    fs::read_to_string(&path).or_else(|_| {
        let text = compute()?;
        atomic_file::write(&path, text.as_bytes())?;
        Ok(text)
    })
}
