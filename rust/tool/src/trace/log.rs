// SPDX-License-Identifier: GPL-2.0

//! QEMU's `-d exec` log, taken with one instruction to a translation block.

use std::io::{self, BufRead};

/// The addresses that `cpu` executed, in order. A repeated string instruction counts once.
pub fn executed(log: impl BufRead, cpu: u32) -> io::Result<Vec<u64>> {
    let (mut addresses, mut last_was_ours) = (Vec::new(), false);
    let ours = format!("Trace {cpu}: ");
    for line in log.lines() {
        let line = line?;
        if line.starts_with("Trace ") {
            // [code segment/address/flags/flags]
            let address = line
                .strip_prefix(&ours)
                .and_then(|rest| rest.split('/').nth(1));
            let address = address.and_then(|it| u64::from_str_radix(it, 16).ok());
            last_was_ours = address.is_some();
            addresses.extend(address);
        } else if line.starts_with("Stopped execution") || line.contains("rewound execution") {
            // The block was logged on entry, then left before its instruction had run.
            if std::mem::take(&mut last_was_ours) {
                addresses.pop();
            }
        }
    }
    addresses.dedup();
    Ok(addresses)
}
