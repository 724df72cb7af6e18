// SPDX-License-Identifier: GPL-2.0

//! The ioctl ABI, as bindgen sees it.

#![allow(dead_code, non_camel_case_types)]

include!(concat!(env!("OUT_DIR"), "/abi.rs"));
