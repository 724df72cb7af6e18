// SPDX-License-Identifier: GPL-2.0

//! A built kernel, which the cache keeps under the hash of all its inputs.

use super::{builder::Builder, config::Config, Spec};
use crate::{arch::Arch, assets, cache};
use anyhow::{ensure, Result};
use serde::Serialize;
use std::{fs, path::PathBuf};

#[derive(Clone, Serialize)]
pub struct Kernel {
    /// The hash of everything that it was built from.
    pub key: String,
    pub description: String,
    pub compiler: String,
    /// A git repository, and the tree in it that holds the patched source.
    pub repository: PathBuf,
    pub tree: String,
    pub vmlinux: PathBuf,
    pub image: PathBuf,
    pub config: PathBuf,
    pub module: Option<PathBuf>,
    pub log: PathBuf,
    /// The options that were asked for and did not hold, each with its reason.
    pub dropped: Vec<String>,
    #[serde(skip)]
    pub arch: &'static Arch,
}

/// When to build the module.
#[derive(Clone, Copy, PartialEq)]
pub enum Module {
    IfProbed,
    /// Without the probe it times nothing, but its ring can be traced.
    Always,
}

impl Kernel {
    /// A directory in which this kernel has been built. The next build may reuse it.
    pub fn build_directory(spec: &Spec) -> Result<PathBuf> {
        let builder = Builder::new(spec)?;
        let slot = builder.compile(cache::scratch()?.path())?;
        builder.prepare_for_modules(&slot)?;
        Ok(slot.objects())
    }

    /// The start of a guest's job that needs the module.
    pub fn module_loader(&self) -> Result<&'static str> {
        if Config::read(&self.config)?.get("SCHED_TEST") == "y" {
            return Ok("");
        }
        ensure!(
            self.module.is_some(),
            "the module needs CONFIG_RUST and CONFIG_MODULES"
        );
        Ok("insmod /sched_test.ko && ")
    }

    pub fn build(spec: &Spec, module: Module) -> Result<Self> {
        let builder = Builder::new(spec)?;
        let inputs = (&builder.source.tree, &builder.request, &builder.versions);
        let key = cache::key((inputs, spec.arch.name));
        let entry = cache::dir("builds")?.join(&key);
        let _lock = cache::lock(&cache::dir("locks")?.join(&key))?;

        let (staged, mut slot) = (cache::scratch()?, None);
        if !entry.exists() {
            let objects = slot.insert(builder.compile(staged.path())?).objects();
            for (from, to) in [
                ("vmlinux", "vmlinux"),
                (spec.arch.image, "image"),
                (".config", "config"),
            ] {
                fs::copy(objects.join(from), staged.path().join(to))?;
                fs::File::open(staged.path().join(to))?.sync_all()?;
            }
            fs::write(staged.path().join("description"), spec.describe())?;
            fs::rename(&staged, &entry)?;
        }

        cache::mark_used(&entry);
        let config = Config::read(&entry.join("config"))?;
        let loadable =
            config.has("RUST") && config.has("MODULES") && config.get("SCHED_TEST") != "y";
        let wanted = module == Module::Always || config.has("SCHED_PROBE");
        let folder = entry.join(cache::key(assets::module_out_of_tree()));
        let module = (loadable && wanted).then(|| folder.join("sched_test.ko"));
        if let Some(path) = module.as_ref().filter(|path| !path.exists()) {
            let slot = slot.map_or_else(|| builder.compile(staged.path()), Ok)?;
            fs::create_dir_all(&folder)?;
            builder.build_module(&slot, &config, path)?;
        }

        let [compiler, ..] = builder.versions;
        Ok(Self {
            key,
            description: spec.describe(),
            compiler,
            repository: builder.source.store.repository,
            tree: builder.source.tree,
            vmlinux: entry.join("vmlinux"),
            image: entry.join("image"),
            config: entry.join("config"),
            module,
            log: entry.join("log"),
            dropped: fs::read_to_string(entry.join("dropped"))?
                .lines()
                .map(Into::into)
                .collect(),
            arch: spec.arch,
        })
    }
}
