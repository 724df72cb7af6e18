// SPDX-License-Identifier: GPL-2.0

//! `sched-test make` and `sched-test module`: Kbuild, in the user's own tree.

use crate::{
    arch::{self, Arch},
    atomic_file,
    kernel::{
        config::Config,
        module,
        toolchain::{Compiler, Toolchain},
    },
};
use anyhow::{ensure, Context, Result};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct MakeArgs {
    /// x86_64 or arm64
    #[arg(long, default_value = "x86_64", value_parser = Arch::named)]
    arch: &'static Arch,
    #[command(flatten)]
    toolchain: Toolchain,
    /// For make, such as -C ~/linux bzImage
    #[arg(last = true)]
    arguments: Vec<String>,
}

impl MakeArgs {
    pub fn run(self) -> Result<u8> {
        let status = self
            .toolchain
            .make(self.arch)?
            .args(self.arguments)
            .status()?;
        Ok(status.code().context("make was killed")? as u8)
    }
}

#[derive(clap::Args)]
pub struct ModuleArgs {
    /// Where the kernel was built
    kdir: PathBuf,
    /// Where to put the module
    #[arg(long, short, value_name = "FILE", default_value = "sched_test.ko")]
    output: PathBuf,
}

impl ModuleArgs {
    pub fn run(self) -> Result<()> {
        atomic_file::check(&self.output)?;
        let kdir = self.kdir.display();
        let config = Config::read(&self.kdir.join(".config"))
            .with_context(|| format!("{kdir} is not a built kernel"))?;
        ensure!(
            config.has("SCHED_PROBE"),
            "{kdir} lacks the probe: run \"sched-test apply\" on its source, set CONFIG_SCHED_PROBE=y and rebuild it"
        );
        ensure!(config.has("RUST"), "{kdir} was built without CONFIG_RUST");
        for needed in ["rust/libkernel.rmeta", "Module.symvers"] {
            ensure!(
                self.kdir.join(needed).exists(),
                "{kdir} has no {needed}: it must be a tree in which \"make\" has finished, not a headers package"
            );
        }
        if let Ok(source) = self.kdir.join("source").read_link() {
            ensure!(
                self.kdir.join(&source).exists(),
                "the source of {kdir} has moved from {}: run make there again",
                source.display()
            );
        }

        let arch = arch::ALL
            .iter()
            .find(|it| config.has(&it.name.to_uppercase()));
        let arch = arch.context("the module is for x86_64 and arm64")?;
        let cc = if config.has("CC_IS_CLANG") {
            Compiler::Clang
        } else {
            Compiler::Gcc
        };
        let built_with = ["CC", "RUSTC"].map(|tool| {
            config
                .get(&format!("{tool}_VERSION_TEXT"))
                .trim_matches('"')
        });
        let is_the_kernels = |toolchain: &Toolchain| {
            toolchain
                .versions(arch)
                .is_ok_and(|it| it[..2] == built_with)
        };
        let mut toolchains = [true, false]
            .into_iter()
            .map(|own_toolchain| Toolchain { cc, own_toolchain });
        let toolchain = toolchains.find(is_the_kernels).with_context(|| {
            format!(
                "{kdir} was built with {}, and a module needs the same: put them on PATH",
                built_with.join(" and ")
            )
        })?;
        module::build(toolchain.make(arch)?, &self.kdir, &self.output)
    }
}
