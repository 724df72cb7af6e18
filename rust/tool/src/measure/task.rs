// SPDX-License-Identifier: GPL-2.0

//! The tasks of a workload. They inherit their CPU, policy and mitigations from the thread that
//! starts them, so a setting that is refused is refused before anything runs.

use super::machine;
use anyhow::{bail, ensure, Context, Result};
use nix::{
    errno::Errno,
    sys::{
        prctl,
        signal::{kill, Signal},
        wait::{wait, waitpid, WaitStatus},
    },
    unistd::{fork, ForkResult, Pid},
};
use std::thread;

/// That of the kernel's own real-time threads, one of which may be a member.
pub const PRIORITY: i32 = 50;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum, serde::Deserialize, serde::Serialize)]
pub enum Policy {
    /// SCHED_FIFO, all at one priority
    Fifo,
    /// SCHED_OTHER
    Fair,
}

pub fn pin_to_all(cpus: &[u32]) -> nix::Result<()> {
    // Not a cpu_set_t, which ends at 1,024.
    let mut mask = [0u64; super::cpus::LIMIT as usize / 64];
    for cpu in cpus {
        mask[*cpu as usize / 64] |= 1 << (cpu % 64);
    }
    // SAFETY: The size is that of `mask`.
    Errno::result(unsafe {
        libc::syscall(libc::SYS_sched_setaffinity, 0, size_of_val(&mask), &mask)
    })
    .map(drop)
}

pub fn pin(cpu: u32) -> Result<()> {
    pin_to_all(&[cpu]).with_context(|| format!("CPU {cpu} is offline or outside this cpuset"))
}

pub fn set_policy(policy: Policy, priority: i32) -> Result<()> {
    let (policy, sched_priority) = match policy {
        Policy::Fifo => (libc::SCHED_FIFO, priority),
        Policy::Fair => (libc::SCHED_OTHER, 0),
    };
    // SAFETY: The parameter is valid for the call.
    let status =
        unsafe { libc::sched_setscheduler(0, policy, &libc::sched_param { sched_priority }) };
    Errno::result(status).context("cannot set the scheduling policy (try --policy fair)")?;
    Ok(())
}

/// Whether a switch between processes that inherit this thread's state issues an IBPB.
pub fn has_ibpb() -> bool {
    let (mode, own) = (
        machine::spectre_v2(),
        machine::field("/proc/thread-self/status", "SpeculationIndirectBranch"),
    );
    mode.contains("IBPB: always-on")
        || mode.contains("IBPB: conditional") && own.is_some_and(|it| it.ends_with("disabled"))
}

pub fn opt_in_to_ibpb() -> Result<()> {
    // The libc crate has these only for x86.
    const PR_SET_SPECULATION_CTRL: i32 = 53;
    const PR_SPEC_INDIRECT_BRANCH: u64 = 1;
    const PR_SPEC_DISABLE: u64 = 1 << 2;
    // SAFETY: This prctl takes only integers. Its status says nothing: it can succeed and do nothing.
    unsafe {
        libc::prctl(
            PR_SET_SPECULATION_CTRL,
            PR_SPEC_INDIRECT_BRANCH,
            PR_SPEC_DISABLE,
            0u64,
            0u64,
        )
    };
    ensure!(
        has_ibpb(),
        "IBPB is not available: spectre_v2 reads {:?}",
        machine::spectre_v2()
    );
    Ok(())
}

/// Tasks that have been started. Dropping it kills those that are processes.
#[derive(Default)]
pub struct Team {
    processes: Vec<Pid>,
    threads: Vec<thread::JoinHandle<nix::Result<()>>>,
}

impl Team {
    /// Starts `work` in a thread or in a process. In a process, it must take no lock.
    pub fn start(
        &mut self,
        as_thread: bool,
        work: impl FnOnce() -> nix::Result<()> + Send + 'static,
    ) -> Result<()> {
        if as_thread {
            self.threads
                .push(thread::Builder::new().stack_size(128 << 10).spawn(work)?);
            return Ok(());
        }
        // SAFETY: The child only runs `work`, and leaves without running destructors.
        match unsafe { fork() }.context("cannot start a member")? {
            ForkResult::Parent { child } => self.processes.push(child),
            ForkResult::Child => {
                let result = prctl::set_pdeathsig(Signal::SIGKILL).and_then(|()| work());
                // SAFETY: As above.
                unsafe { libc::_exit(result.map_or_else(|errno| errno as i32, |()| 0)) }
            }
        }
        Ok(())
    }

    /// Waits for all of them, or until one fails.
    pub fn finish(mut self) -> Result<()> {
        while !self.processes.is_empty() {
            let status = wait()?;
            let Some(index) = self
                .processes
                .iter()
                .position(|&pid| Some(pid) == status.pid())
            else {
                continue;
            };
            self.processes.swap_remove(index);
            match status {
                WaitStatus::Exited(_, 0) => {}
                WaitStatus::Exited(_, errno) => {
                    bail!("a member failed: {}", Errno::from_raw(errno))
                }
                other => bail!("a member was killed: {other:?}"),
            }
        }
        for thread in self.threads.drain(..) {
            thread
                .join()
                .expect("members do not panic")
                .context("a member failed")?;
        }
        Ok(())
    }
}

impl Drop for Team {
    fn drop(&mut self) {
        for &pid in &self.processes {
            kill(pid, Signal::SIGKILL).ok();
        }
        for &pid in &self.processes {
            waitpid(pid, None).ok();
        }
    }
}
