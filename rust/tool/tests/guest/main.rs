// SPDX-License-Identifier: GPL-2.0

//! Tests that build and boot real kernels: 6.18 with clang. `full` has the rest of the matrix.

mod booting;
mod building;
mod checks;
mod comparing;
mod probe;
mod selftests;
#[path = "../support/mod.rs"]
mod support;
mod tracing;
