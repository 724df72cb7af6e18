// SPDX-License-Identifier: GPL-2.0

//! QEMU's command line, and the choice between KVM and emulation.

use super::{Guest, Options};
use crate::{
    cache,
    kernel::{config::Config, Kernel},
};
use anyhow::{bail, ensure, Context, Result};
use std::{
    fs::{self, File},
    process::Command,
    time::Duration,
};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Accelerator {
    /// KVM if a guest really boots under it
    Auto,
    Kvm,
    /// Emulation, in which a counter tick is an instruction
    Tcg,
}

/// What can be said against KVM without starting a guest.
pub fn check_kvm() -> Result<()> {
    File::options()
        .read(true)
        .write(true)
        .open("/dev/kvm")
        .context("/dev/kvm")?;
    let cpuinfo = fs::read_to_string("/proc/cpuinfo")?;
    let has_extension = cpuinfo
        .split_whitespace()
        .any(|flag| flag == "vmx" || flag == "svm");
    ensure!(
        has_extension || !cfg!(target_arch = "x86_64"),
        "/dev/kvm opens, but the CPU has neither vmx nor svm"
    );
    Ok(())
}

/// Why `kernel` cannot run under KVM, or nothing. A guest is tried once in each boot of the host.
fn kvm_obstacle(kernel: &Kernel, options: &Options) -> Result<String> {
    if !kernel.arch.is_native() {
        return Ok(format!("this machine is not {}", kernel.arch.name));
    }
    if let Err(error) = check_kvm() {
        return Ok(format!("{error:#}"));
    }
    let boot = cache::key(fs::read_to_string("/proc/sys/kernel/random/boot_id")?);
    cache::remembered(&format!("kvm-{boot}"), || {
        let boots = |accel, timeout| {
            let trial = Options {
                accel,
                timeout,
                ..options.clone()
            };
            Guest::start(kernel, &trial, "true")?.output()
        };
        if boots(Accelerator::Kvm, Duration::from_secs(8)).is_ok() {
            return Ok(String::new());
        }
        // KVM is to blame only if the kernel boots without it.
        boots(Accelerator::Tcg, options.timeout)?;
        Ok("a guest does not boot under it".into())
    })
}

/// Replaces `Auto` with what works, and says so if that is emulation.
pub fn choose(kernel: &Kernel, options: &Options) -> Result<Accelerator> {
    if options.accel == Accelerator::Tcg || options.boot_command.is_some() {
        return Ok(options.accel);
    }
    match &*kvm_obstacle(kernel, options)? {
        "" => Ok(Accelerator::Kvm),
        obstacle if options.accel == Accelerator::Kvm => bail!("KVM does not work: {obstacle}"),
        obstacle => {
            eprintln!("no KVM ({obstacle}): emulating, so figures are counts, not time");
            Ok(Accelerator::Tcg)
        }
    }
}

/// QEMU, to be run in a folder that holds `initramfs`. It writes `console` and `port` there.
pub fn command(kernel: &Kernel, options: &Options, command_line: &str) -> Result<Command> {
    let arch = kernel.arch;
    let mut qemu = Command::new(format!("qemu-system-{}", arch.cpu));
    qemu.args([
        "-nodefaults",
        "-no-user-config",
        "-no-reboot",
        "-display",
        "none",
    ]);
    qemu.args(["-machine", arch.machine, "-smp", &options.smp.to_string()]);
    qemu.args(["-m", &options.memory.to_string()]);
    let (mut image, mut cpu) = (&kernel.image, "host");
    if options.accel == Accelerator::Kvm {
        qemu.args(["-accel", "kvm"]);
    } else {
        qemu.args(["-accel", "tcg", "-seed", "1"]);
        if !options.parallel {
            qemu.args([
                "-icount",
                "shift=0,sleep=off",
                "-rtc",
                "base=2025-01-01,clock=vm",
            ]);
        }
        cpu = arch.emulated_cpu;
        // Saves the guest from decompressing itself.
        if Config::read(&kernel.config)?.has("PVH") {
            image = &kernel.vmlinux;
        }
    }
    qemu.args(["-cpu", options.cpu_model.as_deref().unwrap_or(cpu)]);
    qemu.arg("-kernel").arg(image);
    qemu.args([
        "-initrd",
        "initramfs",
        "-append",
        command_line,
        "-serial",
        "file:console",
    ]);
    if arch.data_port.is_some() {
        qemu.args(["-serial", "file:port"]);
    }
    Ok(qemu)
}
