// SPDX-License-Identifier: GPL-2.0

//! A hand-off workload for the scheduler, and the time that each part of a switch takes.

mod abi;
mod control;
mod debugfs;
mod device;
mod histogram;
mod kthread;
mod member;
mod probe;
mod recorder;
mod report;
mod request;
mod run;
mod sched;
mod station;
mod text;

use kernel::prelude::*;

module! {
    type: SchedTest,
    name: "sched_test",
    authors: ["The sched-test developers"],
    description: "Context switch workload and timing",
    license: "GPL",
}

struct SchedTest {
    _directory: debugfs::Directory,
    _device: Pin<KBox<device::Device>>,
}

impl kernel::Module for SchedTest {
    fn init(module: &'static ThisModule) -> Result<Self> {
        let control = control::Control::new()?;
        let files = debugfs::Files::new(module, &control)?;
        // The last step that can fail: from here on, user space may hold a file open.
        let device = KBox::pin_init(device::Device::register(module, control), GFP_KERNEL)?;
        Ok(Self {
            _directory: files.publish(),
            _device: device,
        })
    }
}
