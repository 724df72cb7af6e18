// SPDX-License-Identifier: GPL-2.0

//! The cycle counter that the probe reads, and what its ticks mean on this machine.

use itertools::Itertools;
use std::{arch::asm, time::Instant};

#[cfg(target_arch = "x86_64")]
mod native {
    use super::asm;
    use std::arch::x86_64::{__cpuid, _mm_lfence, _rdtsc};

    pub fn read() -> u64 {
        // SAFETY: Every x86-64 CPU has both instructions.
        unsafe {
            _mm_lfence();
            _rdtsc()
        }
    }

    /// Executes two instructions a turn.
    pub fn spin(turns: u64) {
        // SAFETY: Only counts a register down.
        unsafe { asm!("2: dec {0}", "jnz 2b", inout(reg) turns => _) };
    }

    pub fn square(mut value: u64) -> u64 {
        // SAFETY: Only changes that register.
        unsafe { asm!("imul {0}, {0}", inout(reg) value) };
        value
    }

    pub fn hypervisor() -> String {
        // SAFETY: Every x86-64 CPU has CPUID.
        let (features, name) = unsafe { (__cpuid(1), __cpuid(0x4000_0000)) };
        let bytes = [name.ebx, name.ecx, name.edx]
            .map(u32::to_le_bytes)
            .concat();
        match String::from_utf8_lossy(&bytes).trim_matches('\0') {
            _ if features.ecx >> 31 == 0 => "none".into(),
            "TCGTCGTCGTCG" => super::EMULATOR.into(),
            "KVMKVMKVM" => "kvm".into(),
            other => other.into(),
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod native {
    use super::asm;

    pub fn read() -> u64 {
        let ticks;
        // SAFETY: Linux lets user space read the virtual counter.
        unsafe { asm!("isb", "mrs {0}, cntvct_el0", out(reg) ticks) };
        ticks
    }

    /// Executes two instructions a turn.
    pub fn spin(turns: u64) {
        // SAFETY: Only counts a register down.
        unsafe { asm!("2: subs {0}, {0}, #1", "b.ne 2b", inout(reg) turns => _) };
    }

    pub fn square(mut value: u64) -> u64 {
        // SAFETY: Only changes that register.
        unsafe { asm!("mul {0}, {0}, {0}", inout(reg) value) };
        value
    }

    /// User space cannot ask the CPU, so this goes by the command line of an emulated guest.
    pub fn hypervisor() -> String {
        let command_line = std::fs::read_to_string("/proc/cmdline").unwrap_or_default();
        let is_emulated = command_line.contains(super::EMULATED_WORD);
        if is_emulated {
            super::EMULATOR
        } else {
            "unknown"
        }
        .into()
    }
}

pub use native::{hypervisor, read};

pub const EMULATOR: &str = "tcg";
/// On the command line of every guest that this program emulates.
pub const EMULATED_WORD: &str = "sched_test_emulated";

fn time_spin(turns: u64) -> u64 {
    let start = read();
    native::spin(turns);
    read().wrapping_sub(start)
}

/// Each waits for the one before, so they take a fixed number of the CPU's own cycles.
pub const MULTIPLICATIONS: u32 = 1600;

pub fn time_multiplications() -> u64 {
    let start = read();
    (0..MULTIPLICATIONS).fold(3, |value, _| native::square(value));
    read().wrapping_sub(start)
}

/// Whether a tick is exactly an instruction, as under QEMU's `-icount shift=0`.
pub fn counts_instructions() -> bool {
    let least = |turns| (0..5).map(|_| time_spin(turns)).min().unwrap_or(0);
    let base = least(1);
    [7, 1000, 4999]
        .iter()
        .all(|&turns| least(1 + turns).wrapping_sub(base) == 2 * turns)
}

/// The ticks by which the counter advances at once.
pub fn step() -> u64 {
    let lengths = (1..=512).map(time_spin).sorted().take(460).dedup();
    let gaps = lengths
        .tuple_windows()
        .map(|(a, b)| b - a)
        .sorted()
        .collect_vec();
    // A step that is no whole number of ticks leaves gaps of 1 between the real ones.
    gaps.get(gaps.len() * 3 / 4).copied().unwrap_or(1)
}

pub fn ticks_per_second() -> f64 {
    let (start, first) = (Instant::now(), read());
    std::thread::sleep(std::time::Duration::from_millis(10));
    (read() - first) as f64 / start.elapsed().as_secs_f64()
}
