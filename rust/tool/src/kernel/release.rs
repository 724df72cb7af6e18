// SPDX-License-Identifier: GPL-2.0

//! The pinned kernel releases, and fetching their source.

use crate::{cache, process::Run};
use anyhow::{bail, ensure, Context, Result};
use itertools::Itertools;
use sha2::{Digest, Sha256};
use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::Command,
};

pub struct Release {
    /// Also the name of its folder in `patches/`.
    pub name: &'static str,
    pub version: &'static str,
    /// Of Debian's tarball, which lacks the non-free files of kernel.org's.
    debian_sha256: &'static str,
}

/// Oldest first.
pub static ALL: [Release; 2] = [
    Release {
        name: "6.18",
        version: "6.18.15",
        debian_sha256: "fdf4c4d487c95b17a41cb38003faef86669e532a44fe702eb31a3390b6a60cca",
    },
    Release {
        name: "7.3",
        version: "7.3.11",
        debian_sha256: "49998d4a47740ffe55da6aa1bbdadc7a0ec8ff4302a4ab808d525348511a83b9",
    },
];

fn curl(url: &str) -> Command {
    let mut curl = Command::new("curl");
    curl.args(["-fsSL", "--retry", "2", "--connect-timeout", "10", url]);
    curl
}

fn download(url: &str, sha256: &str, to: &Path) -> Result<()> {
    let scratch = cache::scratch()?;
    let partial = scratch.path().join("download");
    curl(url).arg("-o").arg(&partial).bytes()?;
    let mut hash = Sha256::new();
    io::copy(&mut fs::File::open(&partial)?, &mut hash)?;
    ensure!(
        hex::encode(hash.finalize()) == sha256,
        "its SHA-256 is not {sha256}"
    );
    Ok(fs::rename(partial, to)?)
}

fn debian_mirrors() -> Vec<String> {
    let query = ["indextargets", "--format", "$(REPO_URI)", "Origin: Debian"];
    let mirrors = Command::new("apt-get")
        .args(query)
        .text()
        .unwrap_or_default();
    mirrors.lines().unique().map(Into::into).collect()
}

/// `(6, 18)` for "6.18.15".
pub fn numbers(version: &str) -> Option<(u32, u32)> {
    version
        .split('.')
        .map_while(|part| part.parse().ok())
        .next_tuple()
}

impl Release {
    pub fn named(name: &str) -> Result<&'static Self> {
        let found = ALL.iter().find(|it| it.name == name || it.version == name);
        let names = ALL.iter().map(|it| it.name).join(" and ");
        found.with_context(|| format!("the pinned releases are {names}; use --tree for another"))
    }

    /// The release whose patches are most likely to fit a tree of `version`.
    pub fn nearest(version: &str) -> &'static Self {
        let not_newer = ALL.iter().rfind(|it| numbers(it.name) <= numbers(version));
        not_newer.unwrap_or(&ALL[0])
    }

    fn download_upstream(&self, name: &str, to: &Path) -> Result<()> {
        let site = env::var("SCHED_TEST_KERNEL_MIRROR")
            .unwrap_or("https://cdn.kernel.org/pub/linux/kernel".into());
        let (major, _) = numbers(self.version).context("bad version")?;
        let sums = curl(&format!("{site}/v{major}.x/sha256sums.asc")).text()?;
        let sha256 = sums.lines().find_map(|line| line.strip_suffix(name));
        let sha256 = sha256.context("sha256sums.asc does not list it")?.trim();
        download(&format!("{site}/v{major}.x/{name}"), sha256, to)
    }

    pub fn tarball(&self) -> Result<PathBuf> {
        let name = format!("linux-{}.tar.xz", self.version);
        let path = cache::dir("downloads")?.join(&name);
        if path.exists() {
            return Ok(path);
        }
        eprintln!("downloading Linux {}", self.version);
        let mut failures = Vec::new();
        for mirror in debian_mirrors() {
            let url = format!(
                "{mirror}pool/main/l/linux/linux_{}.orig.tar.xz",
                self.version
            );
            match download(&url, self.debian_sha256, &path) {
                Ok(()) => return Ok(path),
                Err(error) => failures.push(format!("{url}: {error:#}")),
            }
        }
        if let Err(error) = self.download_upstream(&name, &path) {
            failures.push(format!("kernel.org: {error:#}"));
            bail!("cannot download {name}:\n{}", failures.join("\n"));
        }
        Ok(path)
    }
}
