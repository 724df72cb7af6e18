// SPDX-License-Identifier: GPL-2.0

//! The module's results, read from debugfs as any user would read them.

use crate::results::{Bucket, CpuSummary};
use anyhow::{ensure, Context, Result};
use itertools::Itertools;
use std::{collections::BTreeMap, fs, io::ErrorKind, path::Path};

const FOLDER: &str = "/sys/kernel/debug/sched_test";

pub struct Snapshot {
    pub result: String,
    pub cpus: Vec<CpuSummary>,
    pub buckets: Vec<(u32, Bucket)>,
}

pub fn read(name: &str) -> Result<String> {
    let path = Path::new(FOLDER).join(name);
    fs::read_to_string(&path).map_err(|error| {
        let hint = match error.kind() {
            ErrorKind::NotFound => "; try \"mount -t debugfs none /sys/kernel/debug\"",
            _ => "",
        };
        anyhow::anyhow!("{}: {error}{hint}", path.display())
    })
}

/// The word after `name` in a file's title.
fn titled<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    text.lines()
        .next()?
        .split(' ')
        .skip_while(|word| *word != name)
        .nth(1)
}

fn rows<T: serde::de::DeserializeOwned>(text: &str) -> Result<Vec<T>> {
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    let records = lines.map(|line| line.split_whitespace().collect::<csv::StringRecord>());
    records
        .map(|record| record.deserialize(None))
        .try_collect()
        .context("debugfs has an unknown format")
}

impl Snapshot {
    pub fn parse(summary: &str, histogram: &str, key: u64) -> Result<Self> {
        let is_ours = |text| titled(text, "key") == Some(&key.to_string());
        ensure!(
            is_ours(summary) && is_ours(histogram),
            "debugfs shows another run than ours"
        );
        let buckets = rows(histogram)?.into_iter();
        Ok(Self {
            result: titled(summary, "result").unwrap_or_default().into(),
            cpus: rows(summary)?,
            buckets: buckets
                .map(|(cpu, low, high, count)| (cpu, Bucket(low, high, count)))
                .collect(),
        })
    }

    pub fn of_run(key: u64) -> Result<Self> {
        Self::parse(&read("summary")?, &read("histogram")?, key)
    }

    /// The buckets of all CPUs together.
    pub fn histogram(&self) -> Vec<Bucket> {
        let mut counts = BTreeMap::new();
        for (_, Bucket(low, high, count)) in &self.buckets {
            *counts.entry((*low, *high)).or_default() += count;
        }
        counts
            .into_iter()
            .map(|((low, high), count)| Bucket(low, high, count))
            .collect()
    }
}
