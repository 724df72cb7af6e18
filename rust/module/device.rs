// SPDX-License-Identifier: GPL-2.0

//! `/dev/sched_test`.
//!
//! The kernel crate's `MiscDevice` sets no owner on 6.18, so the module could be unloaded under an
//! open file. This registers file operations that have one.

use crate::control::Control;
use core::ptr;
use kernel::{
    bindings, c_str, container_of, error::to_result, prelude::*, sync::Arc, types::Opaque,
};

/// # Invariants
///
/// `misc` is registered, with `operations` as its file operations.
#[pin_data(PinnedDrop)]
pub(crate) struct Device {
    control: Arc<Control>,
    #[pin]
    operations: Opaque<bindings::file_operations>,
    #[pin]
    misc: Opaque<bindings::miscdevice>,
}

// SAFETY: Any thread may deregister a misc device.
unsafe impl Send for Device {}
// SAFETY: Shared references only reach `control`, which is `Sync`.
unsafe impl Sync for Device {}

/// File operations that do nothing yet, but keep `module` loaded while a file has them.
pub(crate) fn operations_owned_by(module: &'static ThisModule) -> bindings::file_operations {
    bindings::file_operations {
        owner: module.as_ptr(),
        ..Default::default()
    }
}

impl Device {
    pub(crate) fn register(
        module: &'static ThisModule,
        control: Arc<Control>,
    ) -> impl PinInit<Self, Error> {
        try_pin_init!(&this in Self {
            control,
            operations: Opaque::new(bindings::file_operations {
                unlocked_ioctl: Some(ioctl),
                // The arguments have one layout for 32-bit and 64-bit callers.
                compat_ioctl: Some(ioctl),
                ..operations_owned_by(module)
            }),
            misc <- Opaque::try_ffi_init(move |misc: *mut bindings::miscdevice| {
                // SAFETY: `misc` is valid for writes. It is pinned, like `operations`, which is
                // initialised, and `drop` deregisters it before either goes away.
                to_result(unsafe {
                    misc.write(bindings::miscdevice {
                        minor: bindings::MISC_DYNAMIC_MINOR as c_int,
                        name: c_str!("sched_test").as_char_ptr(),
                        fops: ptr::addr_of!((*this.as_ptr()).operations).cast(),
                        mode: 0o600,
                        ..Default::default()
                    });
                    bindings::misc_register(misc)
                })
            }),
        })
    }
}

#[pinned_drop]
impl PinnedDrop for Device {
    fn drop(self: Pin<&mut Self>) {
        // SAFETY: By the invariant, it is registered.
        unsafe { bindings::misc_deregister(self.misc.get()) };
    }
}

/// # Safety
///
/// `file` must be open on a [`Device`].
unsafe extern "C" fn ioctl(file: *mut bindings::file, command: c_uint, arg: c_ulong) -> c_long {
    // SAFETY: `misc_open` put the address of `Device::misc` in `private_data`. The open file pins
    // the module, and with it the device.
    let device = unsafe {
        let misc = (*file).private_data.cast::<Opaque<bindings::miscdevice>>();
        &*container_of!(misc, Device, misc)
    };
    match device.control.ioctl(command, arg) {
        Ok(()) => 0,
        Err(error) => error.to_errno() as c_long,
    }
}
