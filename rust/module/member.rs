// SPDX-License-Identifier: GPL-2.0

//! A task in a ring: it waits for the token, passes it on, and sleeps again.

use crate::{abi::SCHED_TEST_IDLE, run::Run, sched};
use core::mem::MaybeUninit;
use kernel::{prelude::*, uaccess::UserSliceReader};

pub(crate) struct Member<'a> {
    run: &'a Run,
    station: usize,
    seat: usize,
}

fn touch(working_set: &UserSliceReader) -> Result {
    let mut rest = working_set.clone_reader();
    let mut chunk = [MaybeUninit::uninit(); 512];
    while !rest.is_empty() {
        let length = rest.len().min(chunk.len());
        rest.read_raw(&mut chunk[..length])?;
    }
    Ok(())
}

impl<'a> Member<'a> {
    pub(crate) fn new(run: &'a Run, station: usize, seat: usize) -> Self {
        Self { run, station, seat }
    }

    /// Takes part until the run ends. Whatever makes this member leave ends it for all.
    pub(crate) fn serve(&self, working_set: Option<UserSliceReader>) -> Result {
        self.run.leave(self.circulate(working_set)).1
    }

    fn circulate(&self, working_set: Option<UserSliceReader>) -> Result {
        let (run, request) = (self.run, &self.run.request);
        let length = request.ring_length();
        let across_cpus = request.workload == SCHED_TEST_IDLE;
        let (position, next_station, next_seat) = if across_cpus {
            (self.station, (self.station + 1) % length as usize, 0)
        } else {
            (self.seat, self.station, (self.seat + 1) % length as usize)
        };
        // Across CPUs a hand-off is a switch to idle and one back, and the token goes around once
        // more to stop each CPU's recorder.
        let (switches, extra_turns) = if across_cpus { (2, length - 1) } else { (1, 0) };
        let first_recorded = u64::from(request.warmup) * length;
        let end = first_recorded + u64::from(request.rounds) * length;

        let station = &run.stations[self.station];
        let successor = run.wait_for_occupant(next_station, next_seat)?;
        if self.seat == 0 {
            station.measure_empty_window();
        }

        let mut turn = position as u64;
        loop {
            sched::sleep_until(|| station.holds(turn) || run.is_ending())?;
            if run.is_ending() {
                return Ok(());
            }
            if run.deadline.has_passed() {
                return Err(ETIMEDOUT);
            }
            if sched::this_cpu() != station.cpu {
                return Err(EXDEV);
            }
            working_set.as_ref().map_or(Ok(()), touch)?;

            if turn >= end {
                station.recorder.stop();
            } else if turn >= first_recorded {
                station.recorder.expect(current!(), &successor, switches);
            }
            if turn == end + extra_turns {
                run.ring_finished();
            } else {
                run.stations[next_station].give(turn + 1);
                successor.wake_up();
            }
            turn += length;
        }
    }
}
