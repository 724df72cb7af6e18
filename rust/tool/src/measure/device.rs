// SPDX-License-Identifier: GPL-2.0

//! `/dev/sched_test`: its ioctls, and their errors in words.

use crate::abi::*;
use anyhow::{anyhow, bail, Result};
use nix::errno::Errno;
use std::{
    fs::{self, File},
    io::ErrorKind,
    os::fd::AsRawFd,
};

const PATH: &str = "/dev/sched_test";

pub struct Device(File);

/// What would make `insmod` fail on this kernel.
pub fn load_obstacle() -> Option<&'static str> {
    let read = |path| fs::read_to_string(path).unwrap_or_default();
    let lockdown = read("/sys/kernel/security/lockdown");
    if read("/proc/sys/kernel/modules_disabled").starts_with('1') {
        Some("this kernel has module loading disabled")
    } else if read("/sys/module/module/parameters/sig_enforce").starts_with('Y')
        || !lockdown.is_empty() && !lockdown.contains("[none]")
    {
        Some(
            "this kernel loads only signed modules: sign it with scripts/sign-file, or build it in",
        )
    } else {
        None
    }
}

impl Device {
    pub fn open() -> Result<Self> {
        match File::open(PATH) {
            Ok(file) => Ok(Self(file)),
            Err(error) if error.kind() == ErrorKind::NotFound => bail!(
                "there is no {PATH}: load sched_test.ko{}, or use --workload pipe, which needs no module",
                load_obstacle().map(|it| format!(" ({it})")).unwrap_or_default()
            ),
            Err(error) => bail!("{PATH}: {error}; it is for root only"),
        }
    }

    fn ioctl<T>(&self, command: u32, argument: &T) -> nix::Result<()> {
        // SAFETY: The module only reads the argument, and memory that it points to.
        Errno::result(unsafe {
            libc::ioctl(
                self.0.as_raw_fd(),
                command.into(),
                std::ptr::from_ref(argument),
            )
        })
        .map(drop)
    }

    /// Leads `request` on `cpus`, until it ends.
    pub fn run(&self, request: sched_test_run, cpus: &[u32]) -> Result<()> {
        let request = sched_test_run {
            cpus: cpus.as_ptr() as u64,
            ..request
        };
        self.ioctl(SCHED_TEST_RUN, &request).map_err(|errno| {
            let meaning = match errno {
                Errno::EBUSY => "another run is under way",
                Errno::EPERM => "it takes CAP_SYS_ADMIN",
                Errno::ETIMEDOUT => "it passed its --deadline",
                Errno::ECANCELED => "a member left it",
                Errno::EXDEV => "a member was moved off its CPU",
                Errno::ENXIO => "one of its CPUs is offline",
                other => other.desc(),
            };
            anyhow!("the run failed: {meaning} ({errno:?})")
        })
    }

    pub fn join(&self, request: &sched_test_join) -> nix::Result<()> {
        self.ioctl(SCHED_TEST_JOIN, request)
    }

    pub fn stop(&self, key: u64) -> nix::Result<()> {
        self.ioctl(SCHED_TEST_STOP, &key)
    }
}
