// SPDX-License-Identifier: GPL-2.0

//! The rest of the matrix: both releases and compilers, other configs and other architectures.

mod architectures;
mod arm64;
mod broken_kvm;
mod full_disk;
mod install;
mod matrix;
mod no_harm;
mod stress;
#[path = "../support/mod.rs"]
mod support;
mod windows;
