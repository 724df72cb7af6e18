// SPDX-License-Identifier: GPL-2.0

//! The compilers, and the `make` command that uses them.

use super::release::numbers;
use crate::{arch::Arch, assets, cache, process::Run};
use anyhow::{ensure, Result};
use std::{
    env,
    ffi::OsString,
    fmt, fs,
    path::{Path, PathBuf},
    process::Command,
    sync::OnceLock,
};

/// Huge pages and a deeper free list for the compilers' heaps save about a tenth of their time.
const COMPILER_MALLOC: &str =
    "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864:glibc.malloc.tcache_count=1000";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Compiler {
    Clang,
    Gcc,
}

impl fmt::Display for Compiler {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(if *self == Self::Clang { "clang" } else { "gcc" })
    }
}

#[derive(clap::Args, Clone, Copy)]
pub struct Toolchain {
    /// The C compiler
    #[arg(long, default_value = "clang")]
    pub cc: Compiler,
    /// Use the compilers on PATH, not the pinned ones
    #[arg(long)]
    pub own_toolchain: bool,
}

/// Runs one step of `scripts/setup.sh`, which does nothing if all is there.
pub fn set_up(step: &str) -> Result<()> {
    let scripts = cache::scratch()?;
    for file in assets::SCRIPTS.files() {
        fs::write(scripts.path().join(file.path()), file.contents())?;
    }
    let mut bash = Command::new("bash");
    bash.arg(scripts.path().join("setup.sh")).arg(step);
    let status = bash.env("SCHED_TEST_CACHE", cache::location()?).status()?;
    ensure!(status.success(), "set-up failed");
    Ok(())
}

/// Where the pinned tools are, once they have been installed.
pub fn pinned() -> Result<PathBuf> {
    static INSTALLED: OnceLock<()> = OnceLock::new();
    if INSTALLED.get().is_none() {
        set_up("build")?;
        INSTALLED.set(()).ok();
    }
    cache::dir("toolchain")
}

/// Names a pair of kernel and rustc that passes `make rustavailable` and then fails to build.
pub fn check_rustc(kernel: &str, rustc_version: &str) -> Result<()> {
    let rustc = rustc_version.split(' ').nth(1).and_then(numbers);
    ensure!(
        !(numbers(kernel) <= Some((6, 18)) && rustc >= Some((1, 95))),
        "{rustc_version} rejects the target file of Linux {kernel}: use 1.91, or drop --own-toolchain"
    );
    Ok(())
}

/// On 7.3 the host's gcc looks there for ld.lld, but must find the system's ld first.
fn path_ending_in(folder: &Path) -> Result<OsString> {
    let path = env::var_os("PATH").unwrap_or_default();
    let others = env::split_paths(&path).filter(|it| it != folder);
    Ok(env::join_paths(others.chain([folder.into()]))?)
}

impl Toolchain {
    /// What goes before the name of a tool, and before that of a gcc tool.
    fn prefixes(&self, arch: &Arch) -> Result<(String, String)> {
        Ok(match (self.own_toolchain, arch.is_native()) {
            (true, true) => Default::default(),
            (true, false) => (String::new(), format!("{}-linux-gnu-", arch.cpu)),
            (false, _) => {
                let bin = format!("{}/bin/", pinned()?.display());
                (bin.clone(), format!("{bin}{}-conda-linux-gnu-", arch.cpu))
            }
        })
    }

    /// The versions of the C compiler, rustc and bindgen. The last two may be missing.
    pub fn versions(&self, arch: &Arch) -> Result<[String; 3]> {
        let (bin, cross) = self.prefixes(arch)?;
        let version = |program: String| {
            let text = Command::new(program).arg("--version").text()?;
            anyhow::Ok(text.lines().next().unwrap_or_default().to_string())
        };
        let cc = if self.cc == Compiler::Clang {
            &bin
        } else {
            &cross
        };
        Ok([
            version(format!("{cc}{}", self.cc))?,
            version(format!("{bin}rustc")).unwrap_or_default(),
            version(format!("{bin}bindgen")).unwrap_or_default(),
        ])
    }

    pub fn make(&self, arch: &Arch) -> Result<Command> {
        let (bin, cross) = self.prefixes(arch)?;
        let mut make = Command::new("make");
        make.arg(format!("-j{}", std::thread::available_parallelism()?));
        make.arg(format!("ARCH={}", arch.name)).arg(match self.cc {
            Compiler::Clang if self.own_toolchain => "LLVM=1".into(),
            Compiler::Clang => format!("LLVM={bin}"),
            Compiler::Gcc => format!("CROSS_COMPILE={cross}"),
        });
        // The system's own, so that host programs find its libelf.
        make.args(["HOSTCC=gcc", "HOSTCXX=g++", "HOSTLD=ld", "HOSTAR=ar"]);
        if !self.own_toolchain {
            for (variable, tool) in [
                ("RUSTC", "rustc"),
                ("HOSTRUSTC", "rustc"),
                ("RUSTFMT", "rustfmt"),
                ("CLIPPY_DRIVER", "clippy-driver"),
                ("BINDGEN", "bindgen"),
            ] {
                make.arg(format!("{variable}={bin}{tool}"));
            }
            let root = pinned()?;
            make.env("RUST_LIB_SRC", root.join("lib/rustlib/src/rust/library"))
                .env("LIBCLANG_PATH", root.join("lib"))
                .env("PATH", path_ending_in(&root.join("bin"))?);
        }
        Ok(make)
    }

    /// `make`, with nothing from the environment, the date or the machine in its output.
    pub fn reproducible_make(&self, arch: &Arch) -> Result<Command> {
        let mut make = self.make(arch)?;
        let steers_kbuild = |name: &str| {
            let starts = [
                "MAKE", "MFLAGS", "KBUILD_", "KCONFIG_", "KC", "KA", "KRUST", "LLVM", "CROSS_",
            ];
            starts.iter().any(|start| name.starts_with(start))
        };
        for (name, _) in env::vars_os() {
            if steers_kbuild(&name.to_string_lossy()) {
                make.env_remove(name);
            }
        }
        make.arg("LOCALVERSION=").envs([
            ("KBUILD_BUILD_TIMESTAMP", "Thu Jan  1 00:00:00 UTC 1970"),
            ("KBUILD_BUILD_USER", "sched-test"),
            ("KBUILD_BUILD_HOST", "sched-test"),
            ("KBUILD_BUILD_VERSION", "1"),
            ("LC_ALL", "C"),
            ("GLIBC_TUNABLES", COMPILER_MALLOC),
        ]);
        Ok(make)
    }
}
