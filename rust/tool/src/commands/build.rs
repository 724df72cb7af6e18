// SPDX-License-Identifier: GPL-2.0

//! `sched-test build`.

use super::{show, show_json};
use crate::kernel::{Kernel, Module, Spec};
use anyhow::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print only a KDIR to build modules against, which is good until the next build
    #[arg(long, conflicts_with = "json")]
    kdir: bool,
    #[command(flatten)]
    spec: Spec,
}

impl Args {
    pub fn run(self) -> Result<()> {
        if self.kdir {
            return show(format_args!(
                "{}\n",
                Kernel::build_directory(&self.spec)?.display()
            ));
        }
        let kernel = Kernel::build(&self.spec, Module::IfProbed)?;
        if self.json {
            return show_json(&kernel);
        }
        let files = [
            ("vmlinux", &kernel.vmlinux),
            ("image", &kernel.image),
            ("config", &kernel.config),
        ];
        let mut files = files
            .into_iter()
            .chain(kernel.module.iter().map(|path| ("module", path)));
        files.try_for_each(|(name, path)| show(format_args!("{name:8}{}\n", path.display())))
    }
}
