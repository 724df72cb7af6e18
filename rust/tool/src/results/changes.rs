// SPDX-License-Identifier: GPL-2.0

//! How one built kernel differs from another.

use super::{Changes, KernelRecord};
use crate::{
    guest,
    kernel::{config::Config, image::Image, Kernel},
    trace::{Scenario, Trace},
};
use anyhow::Result;
use itertools::Itertools;

/// A built kernel, opened up.
pub struct Inspected {
    pub kernel: Kernel,
    pub image: Image,
    pub trace: Option<Trace>,
}

impl Inspected {
    pub fn new(kernel: Kernel, tracing: Option<(&guest::Options, &Scenario)>) -> Result<Self> {
        let image = Image::read(&kernel.vmlinux)?;
        let trace =
            tracing.map(|(options, scenario)| Trace::take(&kernel, &image, options, scenario));
        Ok(Self {
            trace: trace.transpose()?,
            kernel,
            image,
        })
    }

    fn path(&self) -> impl Iterator<Item = &String> {
        self.trace
            .iter()
            .flat_map(|trace| trace.summary.functions.keys())
    }

    fn changes_from(&self, baseline: &Self) -> Result<Changes> {
        let (old, new) = (&baseline.image.functions, &self.image.functions);
        let names = old.keys().merge(new.keys()).dedup();
        let changed = names.filter(|name| old.get(*name) != new.get(*name));
        let skipped = baseline.path().filter(|name| !self.path().contains(name));
        let (bypassed_symbols, lost_symbols) =
            skipped.cloned().partition(|name| new.contains_key(name));
        let (before, after) = (
            Config::read(&baseline.kernel.config)?,
            Config::read(&self.kernel.config)?,
        );
        let option = |name: &String| {
            (
                name.clone(),
                (before.get(name).into(), after.get(name).into()),
            )
        };
        Ok(Changes {
            identical_code: self.image.contents == baseline.image.contents,
            functions: changed
                .map(|name| {
                    (
                        name.clone(),
                        (old.get(name).cloned(), new.get(name).cloned()),
                    )
                })
                .collect(),
            lost_symbols,
            bypassed_symbols,
            config: before.differences(&after).map(option).collect(),
        })
    }

    pub fn record(&self, name: &str, baseline: &Self) -> Result<KernelRecord> {
        Ok(KernelRecord {
            name: name.into(),
            key: self.kernel.key.clone(),
            description: self.kernel.description.clone(),
            compiler: self.kernel.compiler.clone(),
            control: false,
            text_bytes: self.image.text_bytes,
            function_bytes: self.image.function_bytes(),
            trace: self.trace.as_ref().map(|trace| trace.summary.clone()),
            changes: if std::ptr::eq(self, baseline) {
                Changes::default()
            } else {
                self.changes_from(baseline)?
            },
            notes: Vec::new(),
        })
    }
}
