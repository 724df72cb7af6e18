// SPDX-License-Identifier: GPL-2.0

//! The guest's whole file system: busybox, this program, the module and the user's files.

use super::init;
use crate::{cache, kernel::Kernel, process::Run};
use anyhow::{ensure, Context, Result};
use cpio::NewcBuilder;
use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{BufWriter, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
    process::{self, Command},
};
use walkdir::WalkDir;

/// Modes and contents by path. Sorted, so each folder comes before what is in it.
#[derive(Default)]
pub struct Initramfs(BTreeMap<PathBuf, (u32, Vec<u8>)>);

impl Initramfs {
    fn add(&mut self, path: impl AsRef<Path>, mode: u32, contents: impl Into<Vec<u8>>) {
        let path = path.as_ref().strip_prefix("/").unwrap_or(path.as_ref());
        for folder in path.ancestors().skip(1).filter(|it| *it != Path::new("")) {
            self.0
                .entry(folder.into())
                .or_insert((libc::S_IFDIR | 0o755, Vec::new()));
        }
        self.0.insert(path.into(), (mode, contents.into()));
    }

    /// Copies a file and, if it is a program, the libraries that it loads.
    fn copy(&mut self, from: &Path, to: &Path) -> Result<()> {
        let contents = fs::read(from).with_context(|| format!("reading {}", from.display()))?;
        let mode = from.metadata()?.permissions().mode();
        if contents.starts_with(b"\x7fELF") && mode & 0o111 != 0 {
            // ldd fails on a static program, which needs nothing.
            let needs = Command::new("ldd")
                .arg(from.canonicalize().unwrap_or(from.into()))
                .text()
                .unwrap_or_default();
            let is_32_bit = contents.starts_with(b"\x7fELF\x01");
            let folder = if is_32_bit { "lib32" } else { "lib" };
            for line in needs.lines() {
                let found = line
                    .rsplit("=> ")
                    .next()
                    .and_then(|it| it.trim().rsplit_once(" ("));
                if let Some(library) = found
                    .map(|(it, _)| Path::new(it))
                    .filter(|it| it.is_absolute())
                {
                    // The loader is looked for by its path, the others by name.
                    let by_name = Path::new(folder).join(library.file_name().unwrap_or_default());
                    let place = if line.contains("=>") {
                        &by_name
                    } else {
                        library
                    };
                    self.add(place, libc::S_IFREG | 0o755, fs::read(library)?);
                }
            }
        }
        self.add(to, libc::S_IFREG | (mode & 0o777) | 0o444, contents);
        Ok(())
    }

    pub fn new(kernel: &Kernel, job: &str, port: &str) -> Result<Self> {
        let host_busybox = which::which("busybox").context("busybox is not installed")?;
        let (busybox, tool) = if kernel.arch.is_native() {
            // This very program, even if its file has been replaced since it started.
            (
                host_busybox.clone(),
                format!("/proc/{}/exe", process::id()).into(),
            )
        } else {
            let folder = cache::dir(&format!("guest/{}", kernel.arch.name))?;
            let name = kernel.arch.name;
            ensure!(
                folder.join("sched-test").exists(),
                "an {name} guest needs its own programs: run \"make {name}\" in the sched-test source"
            );
            (folder.join("busybox"), folder.join("sched-test"))
        };
        let mut files = Self::default();
        for applet in Command::new(host_busybox).arg("--list").text()?.lines() {
            files.add(format!("bin/{applet}"), libc::S_IFLNK | 0o777, "busybox");
        }
        files.copy(&busybox, Path::new("bin/busybox"))?;
        files.copy(&tool, Path::new("bin/sched-test"))?;
        if let Some(module) = &kernel.module {
            files.copy(module, Path::new("sched_test.ko"))?;
        }
        files.add("init", libc::S_IFLNK | 0o777, "bin/sched-test");
        files.add("usr/bin/env", libc::S_IFLNK | 0o777, "/bin/busybox");
        for folder in ["dev", "proc", "sys", "tmp"] {
            files.add(folder, libc::S_IFDIR | 0o1777, "");
        }
        let users = "root:x:0:0::/:/bin/sh\nnobody:x:65534:65534::/:/bin/sh\n";
        for (path, text) in [("etc/passwd", users), (init::JOB, job), (init::PORT, port)] {
            files.add(path, libc::S_IFREG | 0o644, text);
        }
        Ok(files)
    }

    /// Puts a file or a folder into `/`, under its own name.
    pub fn add_from_host(&mut self, path: &Path) -> Result<()> {
        let path = std::path::absolute(path)?;
        let name = Path::new(
            path.file_name()
                .context("--file needs a path that ends in a name")?,
        );
        ensure!(
            !self.0.contains_key(name),
            "the guest already has a /{}",
            name.display()
        );
        for entry in WalkDir::new(&path).follow_links(true) {
            let entry = entry?;
            if entry.file_type().is_file() {
                let place = name.iter().chain(entry.path().strip_prefix(&path)?);
                self.copy(entry.path(), &place.collect::<PathBuf>())?;
            }
        }
        Ok(())
    }

    /// Not compressed: an emulated guest takes longer to unpack it than to copy it.
    pub fn write(&self, path: &Path) -> Result<()> {
        let mut archive = BufWriter::new(File::create(path)?);
        for (inode, (name, (mode, contents))) in (1..).zip(&self.0) {
            let entry = NewcBuilder::new(&name.to_string_lossy())
                .ino(inode)
                .mode(*mode);
            let mut entry = entry.write(&mut archive, contents.len().try_into()?);
            entry.write_all(contents)?;
            entry.finish()?;
        }
        Ok(cpio::newc::trailer(archive)?.flush()?)
    }
}
