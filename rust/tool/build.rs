// SPDX-License-Identifier: GPL-2.0

//! Makes the tool's side of the ioctl ABI from the header that the module is built from.

use std::{env, error::Error, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    for embedded in ["patches", "scripts", "rust/module", "rust/uapi"] {
        println!("cargo::rerun-if-changed={embedded}");
    }
    bindgen::builder()
        .header("rust/uapi/sched_test.h")
        // The ABI is the same everywhere, and the host's are the headers that are installed.
        .clang_arg(format!("--target={}", env::var("HOST")?))
        .clang_args(["--sysroot=/"])
        .allowlist_item("sched_test_.*|SCHED_TEST_.*")
        .prepend_enum_name(false)
        .generate_comments(false)
        .derive_default(true)
        .generate()?
        .write_to_file(PathBuf::from(env::var("OUT_DIR")?).join("abi.rs"))?;
    Ok(())
}
