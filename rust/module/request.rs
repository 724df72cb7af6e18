// SPDX-License-Identifier: GPL-2.0

//! Limits on ioctl arguments. The tool compiles this file too, to say why a request is refused.

use crate::abi::*;

fn require(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    holds.then_some(()).ok_or(otherwise)
}

fn check_common(timeout_ms: u32, reserved: &[u32]) -> Result<(), &'static str> {
    require(
        (1..=SCHED_TEST_MAX_TIMEOUT_MS).contains(&timeout_ms),
        "the timeout must be between 1 ms and 600 s",
    )?;
    require(
        reserved.iter().all(|&word| word == 0),
        "reserved fields must be zero",
    )
}

impl sched_test_run {
    /// The tasks that the token visits in one round.
    pub(crate) fn ring_length(&self) -> u64 {
        match self.workload {
            SCHED_TEST_KTHREAD => u64::from(self.members) + 1,
            SCHED_TEST_IDLE => self.nr_cpus.into(),
            _ => self.members.into(),
        }
    }

    /// Checks everything but the CPU numbers, which are behind a pointer.
    pub(crate) fn check(&self) -> Result<(), &'static str> {
        require(self.nr_cpus > 0, "a run needs at least one CPU")?;
        require(self.window <= SCHED_TEST_UNMAP, "unknown window")?;
        require(self.flags & !SCHED_TEST_RAW == 0, "unknown flags")?;
        check_common(self.timeout_ms, &self.reserved)?;
        match self.workload {
            SCHED_TEST_RING | SCHED_TEST_KTHREAD => require(
                self.ring_length() >= 2 && self.members <= SCHED_TEST_MAX_MEMBERS,
                "a ring has 2 to 1024 members",
            )?,
            SCHED_TEST_IDLE => require(
                self.nr_cpus >= 2 && self.members == 1,
                "a hand-off through idle needs two or more CPUs, with one member each",
            )?,
            SCHED_TEST_WATCH => {
                let unused = self.members | self.rounds | self.warmup;
                return require(unused == 0, "watching has no members and no rounds");
            }
            _ => return Err("unknown workload"),
        }
        let fits = |rounds: u32| {
            (1..=SCHED_TEST_MAX_HANDOFFS.into()).contains(&(self.ring_length() * u64::from(rounds)))
        };
        require(
            fits(self.rounds) && fits(self.warmup),
            "rounds times members must be between 1 and 2^30",
        )?;
        require(
            self.window != SCHED_TEST_UNMAP,
            "a ring unmaps nothing, so the unmap window would stay empty",
        )
    }
}

impl sched_test_join {
    pub(crate) fn check(&self) -> Result<(), &'static str> {
        require(
            self.working_set_size <= SCHED_TEST_MAX_WORKING_SET,
            "a working set is at most 16 MiB",
        )?;
        check_common(self.timeout_ms, &self.reserved)
    }
}
