// SPDX-License-Identifier: GPL-2.0

//! Recording every window on some CPUs, while something else goes on.

use super::{debugfs, device::Device};
use crate::abi::sched_test_run;
use anyhow::{anyhow, Result};
use nix::sys::signal::SigSet;
use std::{thread, time::Duration};

/// Runs `work` while `request` records. `work` can ask whether that has reached its time limit.
pub fn during<T>(
    request: sched_test_run,
    cpus: &[u32],
    work: impl FnOnce(&dyn Fn() -> bool) -> Result<T>,
) -> Result<T> {
    request.check().map_err(|why| anyhow!(why))?;
    let device = Device::open()?;
    debugfs::read("info")?;
    let ours = format!("\nkey {}\n", request.key);
    thread::scope(|scope| {
        let leader = scope.spawn(|| {
            // A signal is for the caller to act on. Here it would cancel the run.
            SigSet::all().thread_block()?;
            device.run(request, cpus)
        });
        let recorded = (|| {
            while !debugfs::read("status")?.contains(&ours) && !leader.is_finished() {
                thread::sleep(Duration::from_millis(5));
            }
            work(&|| leader.is_finished())
        })();
        device.stop(request.key).ok();
        leader
            .join()
            .expect("the leader does not panic")
            .and(recorded)
    })
}
