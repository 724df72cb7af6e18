// SPDX-License-Identifier: GPL-2.0

//! The guest's side of a trace: two system calls that tell the host when to log.

use crate::measure::task::{self, Policy};
use anyhow::{bail, Context, Result};
use nix::{
    sys::{
        signal::{SigEvent, SigevNotify, Signal},
        timer::{Expiration, Timer, TimerSetTimeFlags},
    },
    time::ClockId,
    unistd::{getpgid, getsid},
};
use std::{fs, thread::sleep, time::Duration};

/// No workload makes either call.
pub const START: &str = "getpgid";
pub const STOP: &str = "getsid";

/// The least number of switches between the two.
pub const LOGGED: u64 = 150;

fn switches_so_far() -> Result<u64> {
    let stat = fs::read_to_string("/proc/stat")?;
    let count = stat.lines().find_map(|line| line.strip_prefix("ctxt "));
    Ok(count.context("/proc/stat counts no switches")?.parse()?)
}

/// At a breakpoint QEMU skips to the next timer. If that wakes another CPU, chance decides which
/// of the two goes on first, so the next timer had better be this CPU's.
fn imminent_timer() -> nix::Result<Timer> {
    let ignored = SigEvent::new(SigevNotify::SigevSignal {
        signal: Signal::SIGURG,
        si_value: 0,
    });
    let mut timer = Timer::new(ClockId::CLOCK_MONOTONIC, ignored)?;
    let soon = Expiration::OneShot(Duration::from_micros(20).into());
    timer.set(soon, TimerSetTimeFlags::empty())?;
    Ok(timer)
}

/// Waits until a workload is switching steadily, then marks out some 200 of its switches.
pub fn mark(cpu: u32) -> Result<()> {
    task::pin(cpu)?;
    task::set_policy(Policy::Fifo, 99)?;
    let (interval, mut busy_intervals) = (Duration::from_millis(2), 0);
    for _ in 0..5000 {
        let before = switches_so_far()?;
        sleep(interval);
        let switches = switches_so_far()? - before;
        busy_intervals = if switches >= 20 {
            busy_intervals + 1
        } else {
            0
        };
        if busy_intervals == 3 {
            let _timer = imminent_timer();
            getpgid(None)?;
            // Counted, not only timed: the guest's clock also runs while another CPU does.
            let enough = switches_so_far()? + LOGGED;
            while switches_so_far()? < enough {
                sleep(interval * (LOGGED + LOGGED / 4) as u32 / switches as u32);
            }
            getsid(None)?;
            return Ok(());
        }
    }
    bail!("the workload did not start switching")
}

/// Switches to idle and back, for ever.
pub fn nap(cpu: u32, policy: Policy) -> Result<()> {
    task::pin(cpu)?;
    task::set_policy(policy, task::PRIORITY)?;
    loop {
        sleep(Duration::from_micros(10));
    }
}
