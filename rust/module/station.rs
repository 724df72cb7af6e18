// SPDX-License-Identifier: GPL-2.0

//! One CPU's part in a run.

use crate::{probe, recorder::Recorder};
use core::sync::atomic::{
    AtomicU64,
    Ordering::{Acquire, Relaxed, Release},
};
use kernel::{prelude::*, sync::Arc};

/// Aligned so that the stations of two CPUs share no cache line.
#[repr(align(128))]
pub(crate) struct Station {
    pub(crate) cpu: u32,
    pub(crate) recorder: Arc<Recorder>,
    empty_window: AtomicU64,
    /// The token: how many hand-offs its ring had made when it last arrived here. It stays, so a
    /// member that is late still finds it.
    turn: AtomicU64,
}

impl Station {
    pub(crate) fn new(cpu: u32) -> Result<Self> {
        Ok(Self {
            cpu,
            recorder: Recorder::new()?,
            empty_window: AtomicU64::new(0),
            turn: AtomicU64::new(0),
        })
    }

    pub(crate) fn holds(&self, turn: u64) -> bool {
        self.turn.load(Acquire) == turn
    }

    pub(crate) fn give(&self, turn: u64) {
        self.turn.store(turn, Release);
    }

    pub(crate) fn measure_empty_window(&self) {
        self.empty_window.store(probe::empty_window(), Relaxed);
    }

    pub(crate) fn empty_window(&self) -> u64 {
        self.empty_window.load(Relaxed)
    }
}
