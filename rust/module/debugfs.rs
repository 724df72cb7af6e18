// SPDX-License-Identifier: GPL-2.0

//! The read-only files in `/sys/kernel/debug/sched_test/`.
//!
//! Each is rendered when it is opened, so a slow reader never sees two runs mixed. The kernel
//! crate's debugfs wrappers set no owner, which makes unloading under an open file unsafe.

use crate::{control::Control, device::operations_owned_by, text};
use core::{fmt, ptr};
use kernel::{bindings, c_str, prelude::*, sync::Arc};

const FILES: [(&CStr, text::Render); 4] = [
    (c_str!("info"), text::info),
    (c_str!("status"), text::status),
    (c_str!("summary"), text::summary),
    (c_str!("histogram"), text::histogram),
];

/// What an inode points to.
struct Source {
    control: Arc<Control>,
    render: text::Render,
    operations: bindings::file_operations,
}

/// What an open file points to.
struct Contents(KVVec<u8>);

impl fmt::Write for Contents {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0
            .extend_from_slice(text.as_bytes(), GFP_KERNEL)
            .map_err(|_| fmt::Error)
    }
}

impl Source {
    fn contents(&self) -> Result<KBox<Contents>> {
        let mut contents = KBox::new(Contents(KVVec::new()), GFP_KERNEL)?;
        (self.render)(&self.control.snapshot()?, &mut *contents).map_err(|_| ENOMEM)?;
        Ok(contents)
    }
}

/// The files, allocated but not yet visible.
pub(crate) struct Files(KBox<[Source; FILES.len()]>);

/// # Invariants
///
/// `dentry` came from `debugfs_create_dir`, and the files in it point into `_files`.
pub(crate) struct Directory {
    dentry: *mut bindings::dentry,
    _files: Files,
}

// SAFETY: Any thread may remove a debugfs directory.
unsafe impl Send for Directory {}
// SAFETY: A shared reference gives access to nothing.
unsafe impl Sync for Directory {}

impl Files {
    pub(crate) fn new(module: &'static ThisModule, control: &Arc<Control>) -> Result<Self> {
        let sources = pin_init::init_array_from_fn(|index| Source {
            control: control.clone(),
            render: FILES[index].1,
            operations: bindings::file_operations {
                open: Some(open),
                read: Some(read),
                llseek: Some(bindings::default_llseek),
                release: Some(release),
                ..operations_owned_by(module)
            },
        });
        Ok(Self(KBox::init(sources, GFP_KERNEL)?))
    }

    /// Cannot fail, so that loading never fails after a file could have been opened.
    pub(crate) fn publish(self) -> Directory {
        // SAFETY: The name is a C string, and a null parent is the root.
        let dentry = unsafe {
            bindings::debugfs_create_dir(c_str!("sched_test").as_char_ptr(), ptr::null_mut())
        };
        for ((name, _), source) in FILES.iter().zip(self.0.iter()) {
            // SAFETY: debugfs accepts an error pointer as the parent. `source` is on the heap,
            // where it stays until `Directory::drop` has removed the file.
            unsafe {
                bindings::debugfs_create_file_full(
                    name.as_char_ptr(),
                    0o444,
                    dentry,
                    ptr::from_ref(source).cast_mut().cast(),
                    ptr::null(),
                    &source.operations,
                )
            };
        }
        // INVARIANT: Established just above.
        Directory {
            dentry,
            _files: self,
        }
    }
}

impl Drop for Directory {
    fn drop(&mut self) {
        // SAFETY: By the invariant. This waits for any `open` that is under way.
        unsafe { bindings::debugfs_remove(self.dentry) };
    }
}

/// # Safety
///
/// `inode` must be one that [`Files::publish`] made, and `file` must be opening it.
unsafe extern "C" fn open(inode: *mut bindings::inode, file: *mut bindings::file) -> c_int {
    // SAFETY: `publish` stored a `Source` there, and debugfs holds off its removal.
    let source = unsafe { &*(*inode).i_private.cast::<Source>() };
    match source.contents() {
        Ok(contents) => {
            // SAFETY: Nobody else has `file` yet.
            unsafe { (*file).private_data = KBox::into_raw(contents).cast() };
            0
        }
        Err(error) => error.to_errno(),
    }
}

/// # Safety
///
/// `file` must have been opened by [`open`], and `position` must be valid.
unsafe extern "C" fn read(
    file: *mut bindings::file,
    buffer: *mut c_char,
    length: usize,
    position: *mut bindings::loff_t,
) -> isize {
    // SAFETY: `open` stored the contents, which do not change until `release`. The user's buffer
    // is checked by the copy.
    unsafe {
        let Contents(text) = &*(*file).private_data.cast::<Contents>();
        let start = text.as_ptr().cast();
        bindings::simple_read_from_buffer(buffer.cast(), length, position, start, text.len())
    }
}

/// # Safety
///
/// `file` must have been opened by [`open`], and this must be its last use.
unsafe extern "C" fn release(_: *mut bindings::inode, file: *mut bindings::file) -> c_int {
    // SAFETY: `open` made this pointer with `KBox::into_raw`.
    drop(unsafe { KBox::from_raw((*file).private_data.cast::<Contents>()) });
    0
}
