// SPDX-License-Identifier: GPL-2.0

//! The stages of `sched-test`. Data flows one way:
//! [`kernel`] → [`guest`] → [`measure`] or [`trace`] → [`results`] → [`report`].

mod abi;
mod arch;
mod assets;
mod atomic_file;
mod cache;
pub mod commands;
pub mod guest;
pub mod kernel;
pub mod measure;
mod process;
pub mod report;
#[path = "../../module/request.rs"]
mod request;
pub mod results;
pub mod trace;
