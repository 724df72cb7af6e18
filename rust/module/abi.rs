// SPDX-License-Identifier: GPL-2.0

//! The ioctl ABI and the C glue, as bindgen sees them.

#![allow(dead_code, non_camel_case_types, unreachable_pub)]

use kernel::transmute::FromBytes;

include!(env!("SCHED_TEST_BINDINGS"));

// SAFETY: Only integers, so every bit pattern is valid.
unsafe impl FromBytes for sched_test_run {}
// SAFETY: Only integers, so every bit pattern is valid.
unsafe impl FromBytes for sched_test_join {}
