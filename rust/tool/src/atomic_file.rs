// SPDX-License-Identifier: GPL-2.0

//! Files that are replaced whole or not at all.

use anyhow::{ensure, Context, Result};
use std::{
    fs::{File, Permissions},
    io::Write,
    os::unix::fs::PermissionsExt,
    path::{self, Path, PathBuf},
};
use tempfile::NamedTempFile;

/// The file that `path` names, behind any link. A rename would replace a device or a pipe too.
fn target(path: &Path) -> Result<PathBuf> {
    if !path.exists() {
        return Ok(path::absolute(path)?);
    }
    ensure!(path.is_file(), "it is not an ordinary file");
    Ok(path.canonicalize()?)
}

fn successor_of(target: &Path) -> Result<NamedTempFile> {
    let file = tempfile::Builder::new()
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(target.parent().context("it is not a file")?)?;
    if let Ok(old) = target.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok(file)
}

/// Refuses a path that [`write`] would refuse, before any work is done for it.
pub fn check(path: &Path) -> Result<()> {
    let tried = target(path).and_then(|it| successor_of(&it).map(drop));
    tried.with_context(|| format!("cannot write {}", path.display()))
}

pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        let target = target(path)?;
        let mut file = successor_of(&target)?;
        file.write_all(contents)?;
        file.as_file().sync_all()?;
        file.persist(target)?;
        Ok(())
    };
    write().with_context(|| format!("writing {}", path.display()))
}

/// Holds off others who read `path` to write it back. The file itself comes and goes, so the lock
/// is on its folder. NFS and small kernels have no such lock, which is no reason not to write.
pub fn lock(path: &Path) -> Option<File> {
    let folder = File::open(target(path).ok()?.parent()?).ok()?;
    folder.lock().ok().map(|()| folder)
}
