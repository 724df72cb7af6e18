// SPDX-License-Identifier: GPL-2.0

//! One run: who has joined it, and how it ends.

use crate::{
    abi::{sched_test_run, SCHED_TEST_IDLE, SCHED_TEST_WATCH},
    sched::Deadline,
    station::Station,
};
use core::sync::atomic::{
    AtomicBool, AtomicUsize,
    Ordering::{AcqRel, Acquire, Release},
};
use kernel::{
    bindings, new_condvar, new_mutex,
    prelude::*,
    sync::{aref::ARef, Arc, CondVar, Mutex},
    task::Task,
};

/// Why a run ended.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Outcome {
    Finished,
    Cancelled,
    TimedOut,
    Migrated,
}

/// For the codes that 6.18's kernel crate has no name for.
fn errno(code: u32) -> Error {
    Error::from_errno(-(code as c_int))
}

impl Outcome {
    fn into_result(self) -> Result {
        match self {
            Self::Finished => Ok(()),
            Self::Cancelled => Err(errno(bindings::ECANCELED)),
            Self::TimedOut => Err(ETIMEDOUT),
            Self::Migrated => Err(EXDEV),
        }
    }
}

struct Roster {
    /// The members at each station, in the order that the token visits them.
    seats: KVVec<KVec<ARef<Task>>>,
    vacant: usize,
    outcome: Option<Outcome>,
}

#[pin_data]
pub(crate) struct Run {
    pub(crate) request: sched_test_run,
    pub(crate) stations: KVVec<Station>,
    leader: ARef<Task>,
    pub(crate) deadline: Deadline,
    unfinished_rings: AtomicUsize,
    /// Mirrors `roster.outcome.is_some()`, for members, who take no lock between hand-offs.
    ended: AtomicBool,
    #[pin]
    roster: Mutex<Roster>,
    /// Notified when the last seat is taken.
    #[pin]
    full: CondVar,
    /// Notified when the outcome is set.
    #[pin]
    over: CondVar,
}

fn seats_per_cpu(request: &sched_test_run) -> usize {
    match request.workload {
        SCHED_TEST_IDLE => 1,
        _ => request.ring_length() as usize,
    }
}

impl Run {
    /// A run on `cpus`, which are sorted, that the current task leads.
    pub(crate) fn new(request: sched_test_run, cpus: &[u32]) -> Result<Arc<Self>> {
        let members = seats_per_cpu(&request);
        let (mut stations, mut seats) = (KVVec::new(), KVVec::new());
        for &cpu in cpus {
            stations.push(Station::new(cpu)?, GFP_KERNEL)?;
            seats.push(KVec::with_capacity(members, GFP_KERNEL)?, GFP_KERNEL)?;
        }
        let roster = Roster {
            seats,
            vacant: members * cpus.len(),
            outcome: None,
        };
        let rings = match request.workload {
            SCHED_TEST_IDLE => 1,
            _ => cpus.len(),
        };
        let run = pin_init!(Self {
            deadline: Deadline::after_ms(request.timeout_ms),
            request,
            stations,
            leader: ARef::from(&**current!()),
            unfinished_rings: AtomicUsize::new(rings),
            ended: AtomicBool::new(false),
            roster <- new_mutex!(roster),
            full <- new_condvar!(),
            over <- new_condvar!(),
        });
        Arc::pin_init(run, GFP_KERNEL)
    }

    pub(crate) fn is_watch(&self) -> bool {
        self.request.workload == SCHED_TEST_WATCH
    }

    /// Does for a watch what members do for a ring. The probe must be armed.
    pub(crate) fn prepare(&self) {
        if self.is_watch() {
            self.stations.iter().for_each(Station::measure_empty_window);
        }
    }

    pub(crate) fn vacant_seats(&self) -> usize {
        self.roster.lock().vacant
    }

    /// Ends the run for everyone. Returns the outcome, which is the first one given.
    fn end(&self, outcome: Outcome) -> Outcome {
        let mut roster = self.roster.lock();
        if roster.outcome.is_none() {
            self.ended.store(true, Release);
            self.full.notify_all();
            self.over.notify_all();
            for member in roster.seats.iter().flatten() {
                member.wake_up();
            }
        }
        *roster.outcome.get_or_insert(outcome)
    }

    /// Ends the run as the current task leaves it, and works out what that task is told.
    pub(crate) fn leave(&self, reason: Result) -> (Outcome, Result) {
        let outcome = self.end(match reason {
            Err(error) if error == ETIMEDOUT && self.is_watch() => Outcome::Finished,
            Err(error) if error == ETIMEDOUT => Outcome::TimedOut,
            Err(error) if error == EXDEV => Outcome::Migrated,
            _ => Outcome::Cancelled,
        });
        if outcome == Outcome::Cancelled && current!().signal_pending() {
            return (outcome, Err(EINTR));
        }
        if reason == Err(EFAULT) {
            return (outcome, reason);
        }
        (outcome, outcome.into_result())
    }

    /// Waits for the end of the run, as its leader.
    pub(crate) fn lead(&self) -> (Outcome, Result) {
        let mut roster = self.roster.lock();
        let waited = self
            .deadline
            .wait_for(&self.over, &mut roster, |roster| roster.outcome);
        drop(roster);
        self.leave(waited.map(drop))
    }

    /// Ends the run early, which is how a watch is meant to end.
    pub(crate) fn stop(&self) {
        self.end(if self.is_watch() {
            Outcome::Finished
        } else {
            Outcome::Cancelled
        });
    }

    /// Whether members should leave. Real-time rings can keep the leader off every CPU, so they
    /// look for its signals too.
    pub(crate) fn is_ending(&self) -> bool {
        self.ended.load(Acquire) || self.leader.signal_pending()
    }

    pub(crate) fn ring_finished(&self) {
        if self.unfinished_rings.fetch_sub(1, AcqRel) == 1 {
            self.end(Outcome::Finished);
        }
    }

    pub(crate) fn take_seat(&self, station: usize, task: &Task) -> Result<usize> {
        let mut roster = self.roster.lock();
        let seat = roster.seats[station].len();
        if seat == seats_per_cpu(&self.request) {
            return Err(errno(bindings::EUSERS));
        }
        roster.seats[station].push(task.into(), GFP_KERNEL)?;
        roster.vacant -= 1;
        if roster.vacant == 0 {
            self.full.notify_all();
        }
        Ok(seat)
    }

    /// Waits until all seats are taken, and returns the task in one of them.
    pub(crate) fn wait_for_occupant(&self, station: usize, seat: usize) -> Result<ARef<Task>> {
        let mut roster = self.roster.lock();
        self.deadline.wait_for(&self.full, &mut roster, |roster| {
            (roster.vacant == 0 || roster.outcome.is_some()).then_some(())
        })?;
        let occupant = roster.seats[station].get(seat).cloned();
        occupant.ok_or(errno(bindings::ECANCELED))
    }
}
