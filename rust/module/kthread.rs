// SPDX-License-Identifier: GPL-2.0

//! Kernel threads as members, for switches to a task that has no address space.

use crate::{
    abi::{self, SCHED_TEST_KTHREAD},
    member::Member,
    run::Run,
};
use core::ptr;
use kernel::{error::from_err_ptr, prelude::*, sync::aref::ARef, task::Task};

/// # Invariants
///
/// `task` is a kernel thread that has not been stopped, and uses nothing but `_member`.
struct Kthread<'a> {
    task: ARef<Task>,
    _member: KBox<Member<'a>>,
}

/// # Safety
///
/// `member` must point to a [`Member`] that outlives the thread.
unsafe extern "C" fn serve(member: *mut c_void) -> c_int {
    // The leader learns the outcome from the run.
    // SAFETY: By the caller's promise.
    let _ = unsafe { &*member.cast::<Member<'_>>() }.serve(None);
    0
}

impl<'a> Kthread<'a> {
    /// Starts a thread in the first seat of `station`, which must be vacant.
    fn start(run: &'a Run, station: usize) -> Result<Self> {
        let member = KBox::new(Member::new(run, station, 0), GFP_KERNEL)?;
        let data = ptr::from_ref(&*member).cast_mut().cast();
        // SAFETY: `member` stays on the heap until `drop` has stopped the thread. The thread
        // cannot exit before it is woken, so the pointer is valid until a reference is taken.
        let task = unsafe {
            let task = abi::sched_test_create_kthread(Some(serve), data, run.stations[station].cpu);
            ARef::from(&*from_err_ptr(task)?.cast::<Task>())
        };
        // INVARIANT: Created just above.
        let thread = Self {
            task,
            _member: member,
        };
        run.take_seat(station, &thread.task)?;
        thread.task.wake_up();
        Ok(thread)
    }
}

impl Drop for Kthread<'_> {
    fn drop(&mut self) {
        // SAFETY: By the invariant. This interrupts the thread and waits for it to exit.
        unsafe { abi::sched_test_stop_kthread(self.task.as_ptr().cast()) };
    }
}

/// Runs `work` while the kernel threads that `run` asks for, if any, take part in it.
pub(crate) fn with_members<R>(run: &Run, work: impl FnOnce() -> R) -> Result<R> {
    let mut threads = KVVec::new();
    if run.request.workload == SCHED_TEST_KTHREAD {
        for station in 0..run.stations.len() {
            threads.push(Kthread::start(run, station)?, GFP_KERNEL)?;
        }
    }
    Ok(work())
}
