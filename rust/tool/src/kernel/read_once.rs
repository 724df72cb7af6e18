// SPDX-License-Identifier: GPL-2.0

//! A command reads each of the user's inputs once. So a pipe will do for a file, and an edit or a
//! commit during a long comparison cannot give one name to two kernels.

use anyhow::Result;
use std::{collections::BTreeMap, sync::Mutex};

pub struct ReadOnce<K, V>(Mutex<BTreeMap<K, V>>);

impl<K: Ord, V: Clone> ReadOnce<K, V> {
    pub const fn new() -> Self {
        Self(Mutex::new(BTreeMap::new()))
    }

    pub fn get(&self, input: K, read: impl FnOnce() -> Result<V>) -> Result<V> {
        let mut known = self.0.lock().expect("reading does not panic");
        if let Some(value) = known.get(&input) {
            return Ok(value.clone());
        }
        Ok(known.entry(input).or_insert(read()?).clone())
    }
}
