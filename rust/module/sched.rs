// SPDX-License-Identifier: GPL-2.0

//! Safe forms of the scheduler services that the kernel crate lacks.

use crate::abi;
use kernel::{
    bindings,
    prelude::*,
    sync::{
        lock::{Backend, Guard},
        CondVar, CondVarTimeoutResult,
    },
    time::{msecs_to_jiffies, Jiffies},
};

/// Sleeps until `ready` holds, or fails with `EINTR` on a signal. `ready` must not sleep.
///
/// Whoever makes it hold must wake this task afterwards. No wake-up is lost, because `ready` is
/// asked after the task has been marked as sleeping.
pub(crate) fn sleep_until(ready: impl Fn() -> bool) -> Result {
    let result = loop {
        // SAFETY: Only writes the state of the current task, which is restored below.
        unsafe { abi::sched_test_set_interruptible() };
        if current!().signal_pending() {
            break Err(EINTR);
        }
        if ready() {
            break Ok(());
        }
        // SAFETY: Only members come here, in process context and holding no lock.
        unsafe { bindings::schedule() };
    };
    // SAFETY: Only writes the state of the current task.
    unsafe { abi::sched_test_set_running() };
    result
}

pub(crate) fn this_cpu() -> u32 {
    // SAFETY: No preconditions.
    unsafe { abi::sched_test_this_cpu() }
}

/// The CPU of the current task, if it may run on no other.
pub(crate) fn pinned_cpu() -> Option<u32> {
    // SAFETY: No preconditions.
    unsafe { abi::sched_test_pinned_cpu() }.try_into().ok()
}

pub(crate) fn cpu_online(cpu: u32) -> bool {
    // SAFETY: The glue checks the range.
    unsafe { abi::sched_test_cpu_online(cpu) }
}

/// Whether the current task has `CAP_SYS_ADMIN` in the initial user namespace.
pub(crate) fn is_admin() -> bool {
    // SAFETY: No preconditions in process context.
    unsafe { abi::sched_test_is_admin() }
}

fn now() -> Jiffies {
    // SAFETY: No preconditions.
    unsafe { abi::sched_test_jiffies() }
}

/// A point in time, cheap enough to check on every hand-off.
#[derive(Clone, Copy)]
pub(crate) struct Deadline(Jiffies);

impl Deadline {
    pub(crate) fn after_ms(ms: u32) -> Self {
        // One more, since the current jiffy is already partly over.
        Self(now().wrapping_add(msecs_to_jiffies(ms) + 1))
    }

    fn remaining(self) -> Jiffies {
        (self.0.wrapping_sub(now()) as c_long).max(0) as Jiffies
    }

    pub(crate) fn has_passed(self) -> bool {
        self.remaining() == 0
    }

    /// Waits on `changed` until `found` gives a value, or fails with `EINTR` or `ETIMEDOUT`.
    pub(crate) fn wait_for<T, B: Backend, R>(
        self,
        changed: &CondVar,
        guard: &mut Guard<'_, T, B>,
        found: impl Fn(&T) -> Option<R>,
    ) -> Result<R> {
        loop {
            if let Some(value) = found(guard) {
                return Ok(value);
            }
            if self.has_passed() {
                return Err(ETIMEDOUT);
            }
            let woken = changed.wait_interruptible_timeout(guard, self.remaining());
            if matches!(woken, CondVarTimeoutResult::Signal { .. }) {
                return Err(EINTR);
            }
        }
    }
}
