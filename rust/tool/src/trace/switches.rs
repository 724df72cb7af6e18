// SPDX-License-Identifier: GPL-2.0

//! Finding the switches in what a CPU executed, and the segments in a switch.

use super::{counts::Step, decode::Kind};
use itertools::Itertools;
use std::ops::Range;

/// The names of the segments, from the outermost in.
pub const SEGMENTS: [&str; 4] = ["schedule", "tail", "resume", "window"];

/// Each pass through `__schedule()`, up to and including the address that it returned to.
pub fn passes(
    executed: &[u64],
    entry: u64,
    mut is_return_site: impl FnMut(u64) -> bool,
) -> Vec<&[u64]> {
    // Counting calls against returns would not do: mitigations leave them unbalanced.
    let (mut passes, mut start) = (Vec::new(), None);
    for (index, &address) in executed.iter().enumerate() {
        if address == entry {
            start = Some(index);
        } else if let Some(first) = start.take_if(|_| is_return_site(address)) {
            passes.push(&executed[first..=index]);
        }
    }
    passes
}

/// The commonest of `paths`, the shorter of two equally common ones, and how often it occurs.
pub fn commonest<'a>(paths: &[&'a [u64]]) -> Option<(&'a [u64], usize)> {
    let counted = paths.iter().copied().counts().into_iter();
    counted.min_by_key(|&(path, times)| (usize::MAX - times, path.len(), path))
}

/// Where a segment lies in a switch. A switch that keeps its address space has no `tail`, and
/// only one with an armed probe has a `window`: the instructions that its stamps count.
pub fn segment(name: &str, steps: &[Step], switch_mm: &str) -> Option<Range<usize>> {
    let first_in = |function: &str, from: usize| {
        (from..steps.len()).find(|&index| steps[index].function == function)
    };
    let start = match name {
        "tail" => first_in(switch_mm, 0)?,
        "resume" => first_in("__schedule", first_in("__switch_to", 0)?)?,
        "window" => {
            let is_stamp =
                |step: &Step| step.instruction.kind == Kind::Stamp && step.function == "__schedule";
            let (open, close) = steps.iter().positions(is_stamp).collect_tuple()?;
            return Some(open + 1..close + 1);
        }
        _ => 0,
    };
    Some(start..steps.len())
}
