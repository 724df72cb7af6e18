// SPDX-License-Identifier: GPL-2.0

//! The ioctls, and the state that they share with debugfs.

use crate::{
    abi::*,
    kthread,
    member::Member,
    probe,
    report::Report,
    run::{Outcome, Run},
    sched::{self, Deadline},
};
use kernel::{
    cpu::nr_cpu_ids,
    new_condvar, new_mutex,
    prelude::*,
    sync::{Arc, CondVar, Mutex},
    transmute::FromBytes,
    uaccess::UserSlice,
};

#[derive(Clone, Default)]
pub(crate) struct State {
    pub(crate) active: Option<Arc<Run>>,
    pub(crate) last: Option<Arc<Report>>,
}

impl State {
    fn publish(&mut self, run: &Run, outcome: Option<Outcome>) -> Result {
        let number = self.last.as_ref().map_or(0, |last| last.number) + 1;
        self.last = Some(Report::new(number, run, outcome)?);
        Ok(())
    }

    fn run_with(&self, key: u64) -> Option<Arc<Run>> {
        self.active.clone().filter(|run| run.request.key == key)
    }
}

#[pin_data]
pub(crate) struct Control {
    #[pin]
    state: Mutex<State>,
    /// Notified when a run becomes active.
    #[pin]
    announced: CondVar,
    /// Held by the leader, from before the probe is armed until the report is published.
    #[pin]
    leading: Mutex<()>,
}

fn read_argument<T: FromBytes>(address: usize) -> Result<T> {
    UserSlice::new(UserPtr::from_addr(address), size_of::<T>())
        .reader()
        .read()
}

fn read_cpus(request: &sched_test_run) -> Result<KVVec<u32>> {
    if request.nr_cpus > nr_cpu_ids() {
        return Err(EINVAL);
    }
    let address = UserPtr::from_addr(request.cpus.try_into().map_err(|_| EFAULT)?);
    let mut list = UserSlice::new(address, request.nr_cpus as usize * size_of::<u32>()).reader();
    let mut cpus = KVVec::<u32>::new();
    while !list.is_empty() {
        cpus.push(list.read()?, GFP_KERNEL)?;
    }
    if cpus.windows(2).any(|pair| pair[0] >= pair[1]) {
        return Err(EINVAL);
    }
    if !cpus.iter().all(|&cpu| sched::cpu_online(cpu)) {
        return Err(ENXIO);
    }
    Ok(cpus)
}

impl Control {
    pub(crate) fn new() -> Result<Arc<Self>> {
        let control = pin_init!(Self {
            state <- new_mutex!(State::default()),
            announced <- new_condvar!(),
            leading <- new_mutex!(()),
        });
        Arc::pin_init(control, GFP_KERNEL)
    }

    /// The state as debugfs shows it, in which a watch that is under way counts as the last run.
    pub(crate) fn snapshot(&self) -> Result<State> {
        let mut state = self.state.lock().clone();
        if let Some(run) = state.active.clone().filter(|run| run.is_watch()) {
            state.publish(&run, None)?;
        }
        Ok(state)
    }

    pub(crate) fn ioctl(&self, command: u32, argument: usize) -> Result {
        if !sched::is_admin() {
            return Err(EPERM);
        }
        match command {
            SCHED_TEST_RUN => self.lead(read_argument(argument)?),
            SCHED_TEST_JOIN => self.join(read_argument(argument)?),
            SCHED_TEST_STOP => self.stop(read_argument(argument)?),
            _ => Err(ENOTTY),
        }
    }

    fn lead(&self, request: sched_test_run) -> Result {
        request.check().map_err(|_| EINVAL)?;
        let cpus = read_cpus(&request)?;
        let _leading = self.leading.try_lock().ok_or(EBUSY)?;
        let run = Run::new(request, &cpus)?;

        let recorders = run.stations.iter().map(|at| (at.cpu, &*at.recorder));
        let (outcome, result) = probe::while_armed(&request, recorders, || {
            kthread::with_members(&run, || {
                run.prepare();
                self.state.lock().active = Some(run.clone());
                self.announced.notify_all();
                run.lead()
            })
        })??;

        let mut state = self.state.lock();
        state.active = None;
        state.publish(&run, Some(outcome))?;
        result
    }

    fn join(&self, request: sched_test_join) -> Result {
        request.check().map_err(|_| EINVAL)?;
        let cpu = sched::pinned_cpu().ok_or(EINVAL)?;
        let address = UserPtr::from_addr(request.working_set.try_into().map_err(|_| EFAULT)?);
        let working_set = UserSlice::new(address, request.working_set_size as usize).reader();
        let run = Deadline::after_ms(request.timeout_ms).wait_for(
            &self.announced,
            &mut self.state.lock(),
            |state| state.run_with(request.key),
        )?;
        let station = run.stations.binary_search_by_key(&cpu, |at| at.cpu);
        let station = station.map_err(|_| ENXIO)?;
        let seat = run.take_seat(station, current!())?;
        Member::new(&run, station, seat).serve(Some(working_set))
    }

    fn stop(&self, key: u64) -> Result {
        let run = self.state.lock().run_with(key).ok_or(ESRCH)?;
        run.stop();
        Ok(())
    }
}
