// SPDX-License-Identifier: GPL-2.0

//! Where time is a count of instructions, every clock runs at 1 GHz. A kernel that is told so
//! skips calibrating them, which would be most of its boot.

use super::gdb::Stub;
use crate::kernel::{config::Config, image::symbol_addresses, Kernel};
use anyhow::Result;

fn ticks_in_a_jiffy(kernel: &Kernel) -> Result<u32> {
    let hz: u32 = Config::read(&kernel.config)?.get("HZ").parse()?;
    Ok(1_000_000_000 / hz)
}

/// What the kernel's command line can tell it.
pub fn parameters(kernel: &Kernel) -> Result<String> {
    let loops = ticks_in_a_jiffy(kernel)?;
    Ok(format!("tsc_early_khz=1000000 lpj={loops}"))
}

/// The local APIC's timer has no parameter, only a variable that some hypervisors fill in.
pub fn preset_apic_timer(kernel: &Kernel, stub: &mut Stub) -> Result<()> {
    let names = ["start_kernel", "lapic_timer_period"];
    if let [Some(start), Some(period)] = symbol_addresses(&kernel.vmlinux, names)? {
        // Any sooner, it would be cleared with the rest of .bss.
        stub.run_to(start)?;
        stub.write(period, &ticks_in_a_jiffy(kernel)?.to_le_bytes())?;
    }
    Ok(())
}
