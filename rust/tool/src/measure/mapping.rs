// SPDX-License-Identifier: GPL-2.0

//! Anonymous memory, straight from the kernel.

use nix::sys::mman::{madvise, mmap_anonymous, munmap, MapFlags, MmapAdvise, ProtFlags};
use std::{
    ffi::c_void,
    num::NonZeroUsize,
    ptr::NonNull,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

pub struct Mapping {
    start: NonNull<c_void>,
    bytes: usize,
}

// SAFETY: It gives access to atomics only.
unsafe impl Send for Mapping {}
// SAFETY: As above.
unsafe impl Sync for Mapping {}

impl Mapping {
    fn new(bytes: usize, sharing: MapFlags) -> nix::Result<Self> {
        let length = NonZeroUsize::new(bytes).unwrap_or(NonZeroUsize::MIN);
        let access = ProtFlags::PROT_READ | ProtFlags::PROT_WRITE;
        // SAFETY: The kernel picks an address that is not in use.
        let start =
            unsafe { mmap_anonymous(None, length, access, sharing | MapFlags::MAP_NORESERVE) }?;
        Ok(Self {
            start,
            bytes: length.get(),
        })
    }

    /// Memory that stays shared across a fork.
    pub fn shared(words: usize) -> nix::Result<Self> {
        Self::new(words * size_of::<u64>(), MapFlags::MAP_SHARED)
    }

    /// Private memory in which `pages` small pages, `stride` pages apart, are present.
    pub fn touched(pages: usize, stride: usize) -> nix::Result<Self> {
        let step = stride * page_size();
        let mapping = Self::new(pages * step, MapFlags::MAP_PRIVATE)?;
        // SAFETY: The range is the mapping's. A kernel that refuses has no huge pages anyway.
        unsafe { madvise(mapping.start, mapping.bytes, MmapAdvise::MADV_NOHUGEPAGE) }.ok();
        for word in mapping.words().iter().step_by(step / size_of::<u64>()) {
            word.store(1, Relaxed);
        }
        Ok(mapping)
    }

    pub fn words(&self) -> &[AtomicU64] {
        // SAFETY: The memory is mapped, aligned and zeroed for as long as `self` lives.
        unsafe {
            std::slice::from_raw_parts(self.start.as_ptr().cast(), self.bytes / size_of::<u64>())
        }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: Nothing borrows it any longer.
        unsafe { munmap(self.start, self.bytes) }.ok();
    }
}

pub fn page_size() -> usize {
    // SAFETY: No preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}
