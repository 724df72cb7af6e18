// SPDX-License-Identifier: GPL-2.0

//! What differs between the architectures that can be built and booted.

use crate::trace::decode::{self, Decoder};
use anyhow::{Context, Result};

pub struct Arch {
    /// Kbuild's `ARCH`.
    pub name: &'static str,
    /// Rust's, and the first word of the cross compiler's triple.
    pub cpu: &'static str,
    pub image: &'static str,
    pub machine: &'static str,
    /// Its counter must tick once a nanosecond, which under `-icount` is once an instruction.
    pub emulated_cpu: &'static str,
    pub console: &'static str,
    /// A second serial port, which keeps results apart from the kernel's log.
    pub data_port: Option<&'static str>,
    pub syscall_prefix: &'static str,
    /// The function that starts the `tail` segment.
    pub switch_mm: &'static str,
    pub call_length: u64,
    pub decode: Decoder,
}

pub static ALL: [Arch; 2] = [
    Arch {
        name: "x86_64",
        cpu: "x86_64",
        image: "arch/x86/boot/bzImage",
        machine: "pc",
        emulated_cpu: "max",
        console: "ttyS0",
        data_port: Some("/dev/ttyS1"),
        syscall_prefix: "__x64_sys_",
        switch_mm: "switch_mm_irqs_off",
        call_length: 5,
        decode: decode::x86,
    },
    Arch {
        name: "arm64",
        cpu: "aarch64",
        image: "arch/arm64/boot/Image",
        machine: "virt,gic-version=3",
        emulated_cpu: "neoverse-n1,cntfrq=1000000000",
        console: "ttyAMA0",
        data_port: None,
        syscall_prefix: "__arm64_sys_",
        switch_mm: "check_and_switch_context",
        call_length: 4,
        decode: decode::arm64,
    },
];

impl Arch {
    pub fn named(name: &str) -> Result<&'static Self> {
        let found = ALL.iter().find(|arch| arch.name == name);
        found.context("the architectures are x86_64 and arm64")
    }

    pub fn is_native(&self) -> bool {
        self.cpu == std::env::consts::ARCH
    }
}
