// SPDX-License-Identifier: GPL-2.0

//! Tests that need no kernel to be built.

mod histogram;
mod install;
mod parsers;
mod patches;
mod reports;
mod running;
mod saving;
mod statistics;
#[path = "../support/mod.rs"]
mod support;
