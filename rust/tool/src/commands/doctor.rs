// SPDX-License-Identifier: GPL-2.0

//! `sched-test doctor`. It changes nothing.

use super::{show, show_json};
use crate::{
    cache,
    guest::qemu,
    measure::{cpus, debugfs, device, machine},
    process::Run,
    report::table::Table,
};
use anyhow::{anyhow, ensure, Context, Result};
use bytesize::ByteSize;
use itertools::Itertools;
use nix::sys::statvfs::statvfs;
use std::{fs, path::Path, process::Command};

const SET_UP: &str = "run \"sched-test build\", which installs it";

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Check {
    what: &'static str,
    ok: bool,
    /// Whether nothing can be compared without it.
    required: bool,
    found: String,
    fix: Option<&'static str>,
}

fn version(program: impl AsRef<Path>) -> Result<String> {
    let text = Command::new(program.as_ref())
        .arg("--version")
        .text()
        .map_err(|_| anyhow!("not installed"))?;
    let first = text.lines().next().unwrap_or_default();
    Ok(first.split(" (http").next().unwrap_or(first).into())
}

fn build_tools() -> Result<String> {
    let programs = [
        "make", "gcc", "git", "curl", "xz", "flex", "bison", "bc", "perl", "busybox",
    ];
    let missing = programs
        .iter()
        .filter(|it| which::which(it).is_err())
        .join(", ");
    ensure!(missing.is_empty(), "missing {missing}");
    Ok("installed".into())
}

fn free_space() -> Result<String> {
    let cache = cache::location()?;
    let disk = statvfs(
        cache
            .ancestors()
            .find(|it| it.exists())
            .context("no such disk")?,
    )?;
    let free = ByteSize(disk.blocks_available() * disk.fragment_size());
    ensure!(
        free >= ByteSize::gib(10),
        "only {free} free in {}",
        cache.display()
    );
    Ok(format!("{free} free in {}", cache.display()))
}

fn steady_clock() -> Result<String> {
    let governor = fs::read_to_string("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor");
    let governor = governor.map_or("none".into(), |it| it.trim().to_string());
    ensure!(
        ["none", "performance"].contains(&&*governor),
        "the governor is {governor}"
    );
    Ok(format!("governor: {governor}"))
}

fn isolated_cpus() -> Result<String> {
    let isolated = cpus::isolated();
    ensure!(!isolated.is_empty(), "none");
    Ok(isolated.iter().join(","))
}

impl Args {
    pub fn run(self) -> Result<u8> {
        let pinned = |tool| version(cache::location()?.join("toolchain/bin").join(tool));
        let counter = machine::describe().map(|it| {
            format!(
                "{:.0} MHz, in steps of {}",
                it.counter_hz / 1e6,
                it.counter_step
            )
        });
        let module = device::Device::open()
            .and_then(|_| debugfs::read("info"))
            .map(|_| "loaded".into());
        let checks = [
            ("build tools", true, build_tools(), SET_UP),
            ("clang", true, pinned("clang"), SET_UP),
            ("gcc", true, pinned("x86_64-conda-linux-gnu-gcc"), SET_UP),
            ("rustc", true, pinned("rustc"), SET_UP),
            ("bindgen", true, pinned("bindgen"), SET_UP),
            ("QEMU", true, version("qemu-system-x86_64"), SET_UP),
            ("cache", true, free_space(), "run \"sched-test cache --prune\", or set SCHED_TEST_CACHE"),
            ("QEMU for arm64", false, version("qemu-system-aarch64"), "run \"make arm64\""),
            ("KVM", false, qemu::check_kvm().map(|()| "available".into()), "guests will count instructions; for time, use --boot-command or \"run\""),
            ("module", false, module.map_err(|_| anyhow!(device::load_obstacle().unwrap_or("not usable here"))), "\"run\" can still time pipe, futex and yield; windows need sched_test.ko, root and debugfs"),
            ("counter", false, counter, "mount /proc and /sys"),
            ("CPU frequency", false, steady_clock(), "set the performance governor before timing"),
            ("isolated CPUs", false, isolated_cpus(), "boot with isolcpus= for steadier times"),
        ];
        let checks = checks.map(|(what, required, result, fix)| Check {
            what,
            required,
            ok: result.is_ok(),
            fix: result.is_err().then_some(fix),
            found: result.unwrap_or_else(|error| format!("{error:#}")),
        });

        let mut table = Table::new("This machine", 3, ["check", "state", "found"]);
        for check in &checks {
            let state = if check.ok {
                "ok"
            } else if check.required {
                "FAILED"
            } else {
                "no"
            };
            table.row([check.what, state, &check.found]);
            table
                .notes
                .extend(check.fix.map(|fix| format!("{}: {fix}", check.what)));
        }
        if self.json {
            show_json(&checks)?
        } else {
            show(table)?
        }
        Ok(checks
            .iter()
            .any(|check| check.required && !check.ok)
            .into())
    }
}
