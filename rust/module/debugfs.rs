// SPDX-License-Identifier: GPL-2.0

//! The read-only files in `/sys/kernel/debug/sched_test/`.
//!
//! Each is rendered when it is opened, so a slow reader never sees two runs mixed. The kernel
//! crate's debugfs wrappers set no owner, which makes unloading under an open file unsafe.

use crate::{abi, control::Control, device::operations_owned_by, sched::Deadline, text};
use core::{array, fmt, mem::ManuallyDrop, ptr};
use kernel::{bindings, c_str, error::from_err_ptr, prelude::*, sync::Arc};

const FILES: [(&CStr, text::Render); 4] = [
    (c_str!("info"), text::info),
    (c_str!("status"), text::status),
    (c_str!("summary"), text::summary),
    (c_str!("histogram"), text::histogram),
];

/// How long unloading waits for tasks that have looked a file up.
const PATIENCE_MS: u32 = 2000;

/// What an inode points to.
struct Source {
    control: Arc<Control>,
    render: text::Render,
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
pub(crate) struct Files {
    sources: KBox<[Source; FILES.len()]>,
    operations: KBox<bindings::file_operations>,
}

/// # Invariants
///
/// `dentry` came from `debugfs_create_dir`, and each of `files` from `debugfs_create_file_full`,
/// with pointers to `_sources` and `operations`.
pub(crate) struct Directory {
    dentry: *mut bindings::dentry,
    files: [*mut bindings::dentry; FILES.len()],
    _sources: KBox<[Source; FILES.len()]>,
    operations: ManuallyDrop<KBox<bindings::file_operations>>,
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
        });
        let operations = bindings::file_operations {
            open: Some(open),
            read: Some(read),
            llseek: Some(bindings::default_llseek),
            release: Some(release),
            ..operations_owned_by(module)
        };
        Ok(Self {
            sources: KBox::init(sources, GFP_KERNEL)?,
            operations: KBox::new(operations, GFP_KERNEL)?,
        })
    }

    /// Cannot fail, so that loading never fails after a file could have been opened.
    pub(crate) fn publish(self) -> Directory {
        // SAFETY: The name is a C string, and a null parent is the root.
        let dentry = unsafe {
            bindings::debugfs_create_dir(c_str!("sched_test").as_char_ptr(), ptr::null_mut())
        };
        // SAFETY: debugfs accepts an error pointer as the parent. The source and the operations
        // are on the heap, where they stay for as long as `Directory::drop` finds a need.
        let files = array::from_fn(|index| unsafe {
            bindings::debugfs_create_file_full(
                FILES[index].0.as_char_ptr(),
                0o444,
                dentry,
                ptr::from_ref(&self.sources[index]).cast_mut().cast(),
                ptr::null(),
                &*self.operations,
            )
        });
        // INVARIANT: Established just above.
        Directory {
            dentry,
            files,
            _sources: self.sources,
            operations: ManuallyDrop::new(self.operations),
        }
    }
}

/// Removes a file, and says whether all who had looked it up have let go of it by `deadline`.
///
/// # Safety
///
/// `file` must have come from `debugfs_create_file_full`, and not have been removed.
unsafe fn remove_and_drain(file: *mut bindings::dentry, deadline: Deadline) -> bool {
    if from_err_ptr(file).is_err() {
        return true;
    }
    // SAFETY: The file exists, and our own reference keeps its dentry until the end.
    unsafe {
        abi::sched_test_dget(file.cast());
        bindings::debugfs_remove(file);
        let is_drained = || abi::sched_test_d_count(file.cast()) == 1;
        while !is_drained() && !deadline.has_passed() {
            bindings::msleep(1);
        }
        let result = is_drained();
        bindings::dput(file);
        result
    }
}

impl Drop for Directory {
    /// On a file's first open, debugfs reads its operations before it checks that the file is still
    /// there. So they must outlive each reference to a dentry, and not just the removal.
    fn drop(&mut self) {
        let deadline = Deadline::after_ms(PATIENCE_MS);
        // SAFETY: By the invariant.
        let drained = (self.files).map(|file| unsafe { remove_and_drain(file, deadline) });
        // SAFETY: By the invariant.
        unsafe { bindings::debugfs_remove(self.dentry) };

        // SAFETY: This is the field's last use.
        let operations = unsafe { ManuallyDrop::take(&mut self.operations) };
        if drained.contains(&false) {
            // An O_PATH descriptor can be kept for ever, and then be opened through /proc.
            pr_notice!("a debugfs file is still referenced, so its operations stay allocated\n");
            // SAFETY: It is a slab object.
            unsafe { abi::sched_test_not_a_leak(KBox::into_raw(operations).cast()) };
        }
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
