// SPDX-License-Identifier: GPL-2.0

//! CPU lists, in the kernel's syntax.

use super::task;
use anyhow::{ensure, Context, Result};
use itertools::Itertools;
use std::{fs, thread};

/// Beyond any kernel's `NR_CPUS`.
pub const LIMIT: u32 = 16384;

/// One item of a list: `3`, `0-7`, or `0-15:2/4` for the first two of every four.
fn item(text: &str, last: u32) -> Option<Vec<u32>> {
    let number = |text: &str| {
        if text == "N" {
            Some(last)
        } else {
            text.parse().ok().filter(|&it| it < LIMIT)
        }
    };
    let (range, stride) = text.split_once(':').unwrap_or((text, "1/1"));
    let range = if range == "all" { "0-N" } else { range };
    let (from, to) = range.split_once('-').unwrap_or((range, range));
    let (used, group) = stride.split_once('/')?;
    let (from, to, used, group) = (number(from)?, number(to)?, number(used)?, number(group)?);
    let is_valid = from <= to && (1..=group).contains(&used);
    is_valid.then(|| {
        (from..=to)
            .filter(|cpu| (cpu - from) % group < used)
            .collect()
    })
}

/// The CPUs in `list`, in order. `N` stands for `last`.
pub fn parse(list: &str, last: u32) -> Result<Vec<u32>> {
    let items = list.split([',', ' ', '\n']).filter(|text| !text.is_empty());
    let items = items.map(|text| {
        item(text, last).with_context(|| format!("{text:?} is not a CPU or a range of CPUs"))
    });
    let cpus: Vec<u32> = items.flatten_ok().try_collect()?;
    Ok(cpus.into_iter().sorted().dedup().collect())
}

fn system_list(name: &str) -> Result<Vec<u32>> {
    parse(
        &fs::read_to_string(format!("/sys/devices/system/cpu/{name}"))?,
        0,
    )
}

pub fn online() -> Result<Vec<u32>> {
    system_list("online")
}

pub fn isolated() -> Vec<u32> {
    system_list("isolated").unwrap_or_default()
}

/// The CPUs in a user's list, all of which must be online.
pub fn listed(list: &str) -> Result<Vec<u32>> {
    let (cpus, online) = (
        parse(list, system_list("possible")?.pop().unwrap_or(0))?,
        online()?,
    );
    let missing = cpus.iter().filter(|cpu| !online.contains(cpu)).join(", ");
    ensure!(missing.is_empty(), "CPU {missing} is offline or absent");
    Ok(cpus)
}

/// Tries it, because neither the affinity mask nor the online list tells what a cpuset allows.
fn check_usable(cpu: u32) -> Result<()> {
    thread::spawn(move || task::pin(cpu))
        .join()
        .expect("pinning does not panic")
}

/// The online CPUs that this task may use, isolated ones last.
fn usable() -> Result<Vec<u32>> {
    let isolated = isolated();
    let usable = online()?
        .into_iter()
        .filter(|&cpu| check_usable(cpu).is_ok());
    Ok(usable.sorted_by_key(|cpu| isolated.contains(cpu)).collect())
}

/// The CPUs that the user listed, or else the `count` quietest.
pub fn choose(list: Option<&str>, count: usize) -> Result<Vec<u32>> {
    let cpus = match list {
        Some("all") => usable()?.into_iter().sorted().collect(),
        Some(list) => listed(list)?,
        None => usable()?.into_iter().tail(count).sorted().collect(),
    };
    cpus.iter().try_for_each(|&cpu| check_usable(cpu))?;
    Ok(cpus)
}
