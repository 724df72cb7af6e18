// SPDX-License-Identifier: GPL-2.0

//! The kernel's probe, armed for the length of a closure.

use crate::{
    abi::{self, sched_test_run, SCHED_TEST_IDLE, SCHED_TEST_RAW, SCHED_TEST_WATCH},
    recorder::{self, Recorder},
};
use core::ptr;
use kernel::{cpu::nr_cpu_ids, error::to_result, prelude::*};

/// Runs `work` while each CPU's windows go to its recorder. Afterwards, no CPU is in the sink.
pub(crate) fn while_armed<'a, R>(
    request: &sched_test_run,
    recorders: impl Iterator<Item = (u32, &'a Recorder)>,
    work: impl FnOnce() -> R,
) -> Result<R> {
    let mut cpu_data = KVVec::from_elem(ptr::null_mut(), nr_cpu_ids() as usize, GFP_KERNEL)?;
    for (cpu, recorder) in recorders {
        *cpu_data.get_mut(cpu as usize).ok_or(EINVAL)? = ptr::from_ref(recorder).cast_mut().cast();
    }
    let sink = match request.workload {
        SCHED_TEST_WATCH => recorder::watch_sink,
        SCHED_TEST_IDLE => recorder::idle_sink,
        _ => recorder::handoff_sink,
    };
    let fenced = request.flags & SCHED_TEST_RAW == 0;
    // SAFETY: `cpu_data` has `nr_cpu_ids` entries, each null or a recorder that is borrowed until
    // after the probe is disarmed below. The kernel does not unwind, so that is always reached.
    to_result(unsafe {
        abi::sched_test_arm(request.window, Some(sink), cpu_data.as_ptr(), fenced)
    })?;
    let result = work();
    // SAFETY: The probe was armed above.
    unsafe { abi::sched_test_disarm() };
    Ok(result)
}

/// The least that a window with nothing in it takes on this CPU.
pub(crate) fn empty_window() -> u64 {
    // SAFETY: No preconditions.
    let tries = (0..64).map(|_| unsafe { abi::sched_test_empty_window() });
    tries.min().unwrap_or(0)
}
