// SPDX-License-Identifier: GPL-2.0

//! Configuring and compiling a kernel and its module in a build directory.

use super::{
    blockers::Kconfig,
    config::{Config, Request},
    module,
    progress::follow,
    slot::Slot,
    source::Source,
    toolchain::check_rustc,
    Spec,
};
use crate::{atomic_file, cache, process::Run};
use anyhow::{ensure, Result};
use itertools::Itertools;
use std::{collections::BTreeSet, fs, path::Path, process::Command, sync::Mutex};

const IN_TREE_MODULE: &str = "drivers/misc/sched_test/sched_test.ko";

/// The files of a tree that can change what a request configures to.
const KCONFIG_INPUTS: [&str; 5] = [
    "*Kconfig*",
    "*/configs/*",
    "scripts",
    "Makefile",
    "arch/*/Makefile*",
];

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

pub struct Builder<'a> {
    spec: &'a Spec,
    pub source: Source,
    pub request: Request,
    pub versions: [String; 3],
}

impl<'a> Builder<'a> {
    pub fn new(spec: &'a Spec) -> Result<Self> {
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

    /// Kconfig starts the compiler hundreds of times, which is much of a small rebuild.
    fn configure_unless_done(&self, slot: &Slot) -> Result<Vec<String>> {
        let mut git = self.source.store.git_on(&slot.index());
        let inputs = git.args(["ls-files", "-s"]).args(KCONFIG_INPUTS).bytes()?;
        let state = || {
            let config = fs::read(slot.objects().join(".config")).ok();
            cache::key((&inputs, &self.request, config))
        };
        let record = slot.source().with_file_name("configured");
        let last = fs::read_to_string(&record).unwrap_or_default();
        if let Some(dropped) = last.strip_prefix(&state()) {
            return Ok(dropped.lines().map(Into::into).collect());
        }
        let dropped = self.configure(slot)?;
        atomic_file::write(&record, (state() + &dropped.join("\n")).as_bytes())?;
        Ok(dropped)
    }

    /// Brings a slot up to date, and leaves the log and the dropped options in `notes`.
    pub fn compile(&self, notes: &Path) -> Result<Slot> {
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
        let dropped = self.configure_unless_done(&slot)?;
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
    pub fn prepare_for_modules(&self, slot: &Slot) -> Result<()> {
        self.make(slot)?.arg("modules_prepare").bytes()?;
        let objects = slot.objects();
        fs::copy(
            objects.join("vmlinux.symvers"),
            objects.join("Module.symvers"),
        )?;
        Ok(())
    }

    pub fn build_module(&self, slot: &Slot, config: &Config, to: &Path) -> Result<()> {
        self.prepare_for_modules(slot)?;
        if config.get("SCHED_TEST") == "m" {
            self.make(slot)?.arg(IN_TREE_MODULE).bytes()?;
            return atomic_file::write(to, &fs::read(slot.objects().join(IN_TREE_MODULE))?);
        }
        let mut make = self.spec.toolchain.reproducible_make(self.spec.arch)?;
        make.arg("SCHED_TEST_RING_ONLY=1");
        module::build(make, &slot.objects(), to)
    }
}
