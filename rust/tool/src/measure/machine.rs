// SPDX-License-Identifier: GPL-2.0

//! What the running kernel and its machine say about themselves.

use super::counter;
use crate::{
    cache,
    results::{Clock, Machine},
};
use anyhow::Result;
use object::{elf, read::elf::NoteIterator, NativeEndian};
use std::fs;

fn read(path: &str) -> String {
    fs::read_to_string(path).unwrap_or_default().trim().into()
}

/// The value of the first `name: value` line in a file of /proc.
pub fn field(path: &str, name: &str) -> Option<String> {
    let text = read(path);
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    fields
        .find(|(key, _)| key.trim() == name)
        .map(|(_, value)| value.trim().into())
}

fn build_id() -> Option<String> {
    let bytes = fs::read("/sys/kernel/notes").ok()?;
    let notes =
        NoteIterator::<elf::FileHeader64<NativeEndian>>::new(NativeEndian, 4, &bytes).ok()?;
    let mut notes = notes.map_while(Result::ok);
    let note = notes.find(|it| {
        it.name() == elf::ELF_NOTE_GNU && it.n_type(NativeEndian) == elf::NT_GNU_BUILD_ID
    })?;
    Some(hex::encode(note.desc()))
}

/// Tells machines apart without naming them.
pub fn host() -> String {
    let identity = ["/etc/machine-id", "/proc/sys/kernel/hostname"].map(read);
    cache::key(("sched-test", identity))[..8].into()
}

pub fn boot_id() -> String {
    read("/proc/sys/kernel/random/boot_id")
}

pub fn spectre_v2() -> String {
    read("/sys/devices/system/cpu/vulnerabilities/spectre_v2")
}

pub fn describe() -> Result<Machine> {
    let accelerator = counter::hypervisor();
    let clock = match accelerator == counter::EMULATOR {
        false => Clock::Real,
        true if counter::counts_instructions() => Clock::Instructions,
        true => Clock::Emulated,
    };
    let vulnerabilities = fs::read_dir("/sys/devices/system/cpu/vulnerabilities")
        .into_iter()
        .flatten();
    let mitigations = vulnerabilities.flatten().filter_map(|entry| {
        let state = fs::read_to_string(entry.path())
            .ok()
            .filter(|it| it != "Not affected\n")?;
        Some((entry.file_name().display().to_string(), state.trim().into()))
    });
    let cpuinfo = |name| field("/proc/cpuinfo", name);
    Ok(Machine {
        host: host(),
        cpu: cpuinfo("model name")
            .or(cpuinfo("CPU part").map(|part| format!("arm64 part {part}")))
            .unwrap_or_default(),
        online: read("/sys/devices/system/cpu/online"),
        accelerator,
        clock,
        counter_step: if clock == Clock::Instructions {
            1
        } else {
            counter::step()
        },
        counter_hz: counter::ticks_per_second().round(),
        release: read("/proc/sys/kernel/osrelease"),
        version: read("/proc/sys/kernel/version"),
        build_id: build_id().unwrap_or_default(),
        command_line: read("/proc/cmdline"),
        mitigations: mitigations.collect(),
    })
}
