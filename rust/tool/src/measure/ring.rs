// SPDX-License-Identifier: GPL-2.0

//! The module's hand-off workloads.

use super::{
    cpus,
    device::Device,
    mapping::{page_size, Mapping},
    task::{self, Team},
    Plan,
};
use crate::abi::*;
use anyhow::{anyhow, Result};
use std::sync::Arc;

fn join_request(plan: &Plan, run: &sched_test_run) -> sched_test_join {
    sched_test_join {
        key: run.key,
        working_set_size: plan.options.working_set.0.try_into().unwrap_or(u32::MAX),
        timeout_ms: run.timeout_ms,
        ..Default::default()
    }
}

pub fn check(plan: &Plan) -> Result<()> {
    let request = plan.request();
    request
        .check()
        .and(join_request(plan, &request).check())
        .map_err(|why| anyhow!(why))
}

/// Makes one run, and returns its key.
pub fn run(plan: &Plan) -> Result<u64> {
    let (device, request) = (Arc::new(Device::open()?), plan.request());
    let mut team = Team::default();
    for &cpu in &plan.cpus {
        task::pin(cpu)?;
        for _ in 0..request.members {
            let (device, mut join) = (device.clone(), join_request(plan, &request));
            team.start(plan.options.threads, move || {
                let memory =
                    Mapping::touched((join.working_set_size as usize).div_ceil(page_size()), 1)?;
                join.working_set = memory.words().as_ptr() as u64;
                device.join(&join)
            })?;
        }
    }
    // Out of the rings' way, if there is anywhere else to go.
    let mut elsewhere = cpus::online()?;
    elsewhere.retain(|cpu| !plan.cpus.contains(cpu));
    task::pin_to_all(&elsewhere).ok();
    device.run(request, &plan.cpus)?;
    team.finish()?;
    Ok(request.key)
}
