// SPDX-License-Identifier: GPL-2.0

//! Building a kernel, or finding it in the cache under the hash of all its inputs.

use super::{
    blockers::Kconfig,
    config::{Config, Request},
    module,
    slot::Slot,
    source::Source,
    toolchain::{check_rustc, follow},
    Spec,
};
use crate::{arch::Arch, assets, cache, process::Run};
use anyhow::{ensure, Result};
use itertools::Itertools;
use serde::Serialize;
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::Mutex,
};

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

const IN_TREE_MODULE: &str = "drivers/misc/sched_test/sched_test.ko";

/// The kernels of a comparison mostly drop the same options.
fn name_once(dropped: &[String]) {
    const SHOWN: usize = 5;
    static NAMED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let mut named = NAMED.lock().expect("printing does not panic");
    let new = dropped.iter().filter(|&line| named.insert(line.clone()));
    let new = new.collect_vec();
    new.iter().take(SHOWN).for_each(|line| eprintln!("{line}"));
    if new.len() > SHOWN {
        let more = new.len() - SHOWN;
        eprintln!("and {more} more, which \"build --json\" lists");
    }
}

struct Builder<'a> {
    spec: &'a Spec,
    source: Source,
    request: Request,
    versions: [String; 3],
}

impl<'a> Builder<'a> {
    fn new(spec: &'a Spec) -> Result<Self> {
        Ok(Self {
            spec,
            request: Request::of(spec)?,
            source: Source::of(spec)?,
            versions: spec.toolchain.versions(spec.arch)?,
        })
    }

    fn make(&self, slot: &Slot) -> Result<Command> {
        let mut make = self.spec.toolchain.reproducible_make(self.spec.arch)?;
        make.current_dir(slot.source()).arg("O=obj");
        Ok(make)
    }

    /// Writes the slot's `.config`, and returns the options that dropped out of it.
    fn configure(&self, slot: &Slot) -> Result<Vec<String>> {
        let path = slot.objects().join(".config");
        let mut start = String::new();
        if let Some(target) = self.request.target {
            self.make(slot)?.arg(target).bytes()?;
            start = fs::read_to_string(&path)?;
            slot.remember_defaults(&start)?;
        }
        // Appended, not merged: in a choice, the line that comes last wins.
        let asked = self.request.all();
        fs::write(
            &path,
            format!("{start}{}{}", self.request.wanted, self.request.required),
        )?;
        self.make(slot)?.arg("olddefconfig").bytes()?;

        let config = Config::read(&path)?;
        if config.has("RUST") {
            check_rustc(&self.source.version, &self.versions[1])?;
        }
        let was_dropped = |name: &&String| {
            let is_switch = ["y", "m"].contains(&asked.get(name));
            let required = self.request.required.0.contains_key(*name);
            asked.get(name) != config.get(name) && (required || is_switch && !config.has(name))
        };
        let dropped = asked.0.keys().filter(was_dropped).collect_vec();
        if dropped.is_empty() {
            return Ok(Vec::new());
        }
        let files = self
            .source
            .store
            .git_on(&slot.index())
            .args(["ls-files", "*Kconfig*"])
            .text()?;
        let kconfig = Kconfig::read(&slot.source(), files.lines());
        let explain = |name: &&String| kconfig.explain(name, asked.get(name), &config);
        let is_required = |name: &&&String| self.request.required.0.contains_key(**name);
        let mut fatal = dropped.iter().filter(is_required).map(explain).join("\n");
        if fatal.contains("RUST_IS_AVAILABLE") {
            let why = self.make(slot)?.arg("rustavailable").bytes().err();
            fatal.extend(why.map(|error| format!("\n{error}")));
        }
        ensure!(fatal.is_empty(), "the config does not hold:\n{fatal}");
        let chosen = dropped.iter().filter(|name| !kconfig.is_derived(name));
        Ok(chosen.map(explain).collect())
    }

    /// Brings a slot up to date, and leaves the log and the dropped options in `notes`.
    fn compile(&self, notes: &Path) -> Result<Slot> {
        let (spec, request) = (self.spec, &self.request);
        let family = format!(
            "{}-{}-{}-{}",
            self.source.version,
            spec.arch.name,
            spec.toolchain.cc,
            cache::key((
                &self.versions,
                request.target,
                request.target.is_none().then_some(&request.wanted)
            ))
        );
        let slot = Slot::take(&family, &self.source, &request.all(), spec.one_off)?;
        let dropped = self.configure(&slot)?;
        name_once(&dropped);
        fs::write(notes.join("dropped"), dropped.join("\n"))?;

        let mut make = self.make(&slot)?;
        make.args(Path::new(spec.arch.image).file_name());
        let log = slot.source().with_file_name("build.log");
        follow(make, &spec.describe(), &log)?;
        fs::copy(log, notes.join("log"))?;
        Ok(slot)
    }

    /// In place of "make modules", which for a distribution's config takes an hour.
    fn prepare_for_modules(&self, slot: &Slot) -> Result<()> {
        self.make(slot)?.arg("modules_prepare").bytes()?;
        let objects = slot.objects();
        fs::copy(
            objects.join("vmlinux.symvers"),
            objects.join("Module.symvers"),
        )?;
        Ok(())
    }

    fn build_module(&self, slot: &Slot, config: &Config, to: &Path) -> Result<()> {
        self.prepare_for_modules(slot)?;
        if config.get("SCHED_TEST") == "m" {
            self.make(slot)?.arg(IN_TREE_MODULE).bytes()?;
            return cache::write_atomically(to, &fs::read(slot.objects().join(IN_TREE_MODULE))?);
        }
        let mut make = self.spec.toolchain.reproducible_make(self.spec.arch)?;
        make.arg("SCHED_TEST_RING_ONLY=1");
        module::build(make, &slot.objects(), to)
    }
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
