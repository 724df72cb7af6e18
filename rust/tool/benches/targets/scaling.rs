// SPDX-License-Identifier: GPL-2.0

//! How a run's time and memory grow with its members and its CPUs, in an emulated guest.

use crate::{support::*, Sheet};
use itertools::Itertools;

/// A guest's clock counts the instructions of all its CPUs, and the time that it sleeps.
const COSTS: [&str; 2] = ["guest ms", "guest KiB"];

fn costs(cpus: u32, members: u32) -> [f64; 2] {
    let script = format!(
        "used() {{ awk '/^(AnonPages|KernelStack|PageTables|Slab):/ {{ n += $2 }} END {{ print n }}' /proc/meminfo; }}
         run='sched-test run --cpus all --members {members} --warmup 1'
         before=$(used)
         $run --policy fair --rounds 1000000 2>/dev/null &
         until grep -q 'state running' /sys/kernel/debug/sched_test/status; do sleep 0.05; done
         echo $(($(used) - before)); kill $!; wait; sleep 1
         time -f %e $run --rounds 200 2>&1 >/dev/null"
    );
    let output = with_module(&format!("--accel tcg --smp {cpus} --memory 1024"), &script);
    let figures = output
        .split_whitespace()
        .map(|it| it.parse::<f64>().unwrap());
    let (kib, seconds) = figures.collect_tuple().unwrap();
    [1e3 * seconds, kib]
}

/// Growth is linear if one more of `what` costs no more among many than among few.
fn growth(sheet: &mut Sheet, what: &str, sizes: [u32; 3], measure: fn(u32) -> [f64; 2]) {
    let measured = sizes.map(measure);
    for (index, cost) in COSTS.into_iter().enumerate() {
        for (size, figures) in sizes.iter().zip(&measured) {
            sheet.figure(&format!("{cost}, {size} {what}"), figures[index]);
        }
        let [among_few, among_many] = [0, 1].map(|from| {
            (measured[from + 1][index] - measured[from][index])
                / f64::from(sizes[from + 1] - sizes[from])
        });
        let name = format!("{cost} for each further one, above {}", sizes[1]);
        sheet.at_most(&name, among_many, 1.25 * among_few);
    }
}

pub fn run(sheet: &mut Sheet) {
    growth(sheet, "members on 1 CPU", [2, 256, 1024], |it| costs(1, it));
    growth(sheet, "CPUs of 64 members", [1, 4, 16], |it| costs(it, 64));
}
