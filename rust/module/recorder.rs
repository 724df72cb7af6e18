// SPDX-License-Identifier: GPL-2.0

//! The samples of one CPU, and the sinks that decide which windows are samples.

use crate::{abi, histogram::Histogram};
use core::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use kernel::{prelude::*, sync::Arc, task::Task};

/// While the probe is armed, only this recorder's own CPU writes to it.
pub(crate) struct Recorder {
    /// The addresses of the tasks in the hand-off that is under way. They are only compared.
    from: AtomicUsize,
    to: AtomicUsize,
    idle: AtomicUsize,
    recording: AtomicBool,
    expected: AtomicU64,
    others: AtomicU64,
    pub(crate) histogram: Histogram,
}

// SAFETY: Only atomic integers and booleans, for all of which zero is valid.
unsafe impl Zeroable for Recorder {}

/// Not `fetch_add`: there is one writer, and a locked instruction would disturb the measurement.
fn add(counter: &AtomicU64, amount: u64) {
    counter.store(counter.load(Relaxed).wrapping_add(amount), Relaxed);
}

impl Recorder {
    pub(crate) fn new() -> Result<Arc<Self>> {
        Arc::init(pin_init::init_zeroed(), GFP_KERNEL)
    }

    /// Announces a hand-off, which should cause `switches` switches on this CPU.
    pub(crate) fn expect(&self, from: &Task, to: &Task, switches: u64) {
        add(&self.expected, switches);
        self.from.store(from.as_ptr() as usize, Relaxed);
        self.to.store(to.as_ptr() as usize, Relaxed);
        self.recording.store(true, Relaxed);
    }

    pub(crate) fn stop(&self) {
        self.recording.store(false, Relaxed);
        self.to.store(0, Relaxed);
    }

    pub(crate) fn expected(&self) -> u64 {
        self.expected.load(Relaxed)
    }

    /// The switches on this CPU, while it was recording, that no hand-off accounts for.
    pub(crate) fn others(&self) -> u64 {
        self.others.load(Relaxed)
    }
}

/// Records the switch from a member to its successor.
///
/// # Safety
///
/// `data` must point to a live [`Recorder`].
pub(crate) unsafe extern "C" fn handoff_sink(
    data: *mut c_void,
    ticks: u64,
    prev: *const c_void,
    next: *const c_void,
) {
    // SAFETY: By the caller's promise.
    let recorder = unsafe { &*data.cast::<Recorder>() };
    if next as usize == recorder.to.load(Relaxed) && prev as usize == recorder.from.load(Relaxed) {
        recorder.to.store(0, Relaxed);
        recorder.histogram.record(ticks);
    } else if recorder.recording.load(Relaxed) {
        add(&recorder.others, 1);
    }
}

/// Records the switches from this CPU's member to idle and back.
///
/// # Safety
///
/// `data` must point to a live [`Recorder`], and `next` to a live task.
pub(crate) unsafe extern "C" fn idle_sink(
    data: *mut c_void,
    ticks: u64,
    prev: *const c_void,
    next: *const c_void,
) {
    // SAFETY: By the caller's promise.
    let (recorder, to_idle) = unsafe { (&*data.cast::<Recorder>(), abi::sched_test_is_idle(next)) };
    // `prev` may have been freed, so the idle task is known by the address it had on its way in.
    if to_idle {
        recorder.idle.store(next as usize, Relaxed);
    }
    if !recorder.recording.load(Relaxed) {
        return;
    }
    let (member, idle) = (recorder.from.load(Relaxed), recorder.idle.load(Relaxed));
    if [(member, idle), (idle, member)].contains(&(prev as usize, next as usize)) {
        recorder.histogram.record(ticks);
    } else {
        add(&recorder.others, 1);
    }
}

/// Records every window.
///
/// # Safety
///
/// `data` must point to a live [`Recorder`].
pub(crate) unsafe extern "C" fn watch_sink(
    data: *mut c_void,
    ticks: u64,
    _prev: *const c_void,
    _next: *const c_void,
) {
    // SAFETY: By the caller's promise.
    unsafe { &*data.cast::<Recorder>() }.histogram.record(ticks);
}
