// SPDX-License-Identifier: GPL-2.0

//! From source, series, config and toolchain to a built kernel.

mod blockers;
mod builder;
mod built;
pub mod config;
pub mod image;
mod layout;
pub mod module;
pub mod patch;
mod progress;
mod read_once;
pub mod release;
mod slot;
pub mod source;
pub mod store;
pub mod toolchain;

pub use built::{Kernel, Module};

use crate::arch::Arch;
use std::path::PathBuf;

/// Everything that decides what a kernel is built from.
#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Kernel")]
pub struct Spec {
    /// The pinned release to start from: 6.18 or 7.3
    #[arg(long = "kernel", value_name = "RELEASE", default_value = "6.18", value_parser = release::Release::named)]
    pub release: &'static release::Release,
    /// Start from this kernel tree instead, uncommitted edits included. It is only read
    #[arg(long, value_name = "DIR", conflicts_with = "release")]
    pub tree: Option<PathBuf>,
    /// Take this git revision of the tree instead of its working files
    #[arg(long, value_name = "REV", requires = "tree")]
    pub revision: Option<String>,
    /// base, inline, fast, traceable or zap (repeatable)
    #[arg(long, value_name = "NAME")]
    pub series: Vec<String>,
    /// A patch, an mbox or a folder of patches, applied after the series (repeatable)
    #[arg(long = "patch", value_name = "FILE")]
    pub patches: Vec<PathBuf>,
    /// A whole config, or one of lean, defconfig, published-timing and published-size
    #[arg(long, value_name = "FILE", default_value = "lean")]
    pub config: String,
    /// CONFIG_NAME=value, or a file of such lines (repeatable)
    #[arg(long, value_name = "OPTION")]
    pub kconfig_add: Vec<String>,
    /// Leave out the probe, and with it the module
    #[arg(long)]
    pub no_probe: bool,
    /// x86_64 or arm64
    #[arg(long, default_value = "x86_64", value_parser = Arch::named)]
    pub arch: &'static Arch,
    #[command(flatten)]
    pub toolchain: toolchain::Toolchain,
    /// Shift the code by padding drawn from this seed; 0 adds none
    #[arg(long, value_name = "SEED", default_value_t = 0)]
    pub layout: u32,
    /// No variant of it will follow, so it is not worth a build directory of its own.
    #[arg(skip)]
    pub one_off: bool,
}

impl Spec {
    /// A few words that tell this kernel from the others in a command's progress.
    pub fn describe(&self) -> String {
        let start = match (&self.revision, &self.tree) {
            (Some(revision), _) => revision.clone(),
            (None, Some(tree)) => tree.display().to_string(),
            (None, None) => self.release.version.into(),
        };
        let mut words = vec![start, self.arch.name.into(), self.toolchain.cc.to_string()];
        words.extend(self.series.iter().cloned());
        let names = self.patches.iter().filter_map(|patch| patch.file_name());
        words.extend(names.map(|name| name.display().to_string()));
        words.extend((!self.no_probe).then(|| "probe".into()));
        words.extend((self.layout > 0).then(|| format!("layout {}", self.layout)));
        words.join(" ")
    }
}
