// SPDX-License-Identifier: GPL-2.0

//! Workloads for the window around page table teardown. Each round tears down one mapping.

use super::{
    mapping::Mapping,
    task::{self, Team},
    watch, Plan, Workload,
};
use anyhow::Result;

/// Makes one run, and returns its key.
pub fn run(plan: &Plan) -> Result<u64> {
    let (pages, stride) = (plan.pages as usize, plan.stride as usize);
    let round = || match plan.workload {
        Workload::Munmap => Ok(Mapping::touched(pages, stride).map(drop)?),
        _ => {
            let mut team = Team::default();
            team.start(false, move || {
                Mapping::touched(pages, stride).map(std::mem::forget)
            })?;
            team.finish()
        }
    };
    task::pin(plan.cpus[0])?;
    round()?;
    let request = plan.request();
    watch::during(request, &plan.cpus, |_| {
        (0..plan.rounds).try_for_each(|_| round())
    })?;
    Ok(request.key)
}
