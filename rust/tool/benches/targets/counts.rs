// SPDX-License-Identifier: GPL-2.0

//! Targets in instructions and bytes.

use crate::{support::*, Sheet};

const OFF: &str = "--append spectre_v2=off";

pub fn probe(sheet: &mut Sheet) {
    let plain = traced(&format!("base --workload ring {OFF}"));
    for window in ["finish", "mm", "regs", "schedule"] {
        let armed = traced(&format!("base --armed {window} {OFF}"));
        let added =
            count(&armed, "schedule", "instructions") - count(&plain, "schedule", "instructions");
        sheet.at_most(
            &format!("instructions a switch, {window} armed"),
            added as f64,
            60.0,
        );
        if window == "finish" {
            let functions =
                ["finish_task_switch", "_raw_spin_unlock"].map(|it| &armed["functions"][it]);
            let own: i64 = functions
                .iter()
                .filter_map(|it| it["instructions"].as_i64())
                .sum();
            // The call itself is not the probe's.
            sheet.at_most(
                "of them, inside the window",
                (count(&armed, "window", "instructions") - own - 1) as f64,
                8.0,
            );
        }
    }
    let bytes = with_module(
        "",
        "awk '$1 == \"bytes_per_cpu\" { print $2 }' /sys/kernel/debug/sched_test/info",
    );
    let both_runs = 2 * bytes.trim().parse::<u64>().unwrap().next_power_of_two();
    sheet.at_most(
        "KiB a CPU, for the last run and the current one",
        both_runs as f64 / 1024.0,
        64.0,
    );
}

pub fn series(sheet: &mut Sheet) {
    for build in BUILDS {
        let name = build.replace("--kernel ", "").replace("--cc ", "");
        let traces = traced(&format!("base inline fast traceable {build} {OFF}"));
        let [base, inline, fast, traceable] = [0, 1, 2, 3].map(|index| &traces[index]);
        let saved = |trace, segment| {
            (count(base, segment, "instructions") - count(trace, segment, "instructions")) as f64
        };
        for segment in ["tail", "schedule"] {
            sheet.at_least(
                &format!("{name}: fast saves in {segment}"),
                saved(fast, segment),
                4.0 * saved(inline, segment),
            );
        }
        sheet.at_least(
            &format!("{name}: traceable saves in tail"),
            saved(traceable, "tail"),
            2.0 * saved(inline, "tail"),
        );
        let taken = |trace| count(trace, "tail", "taken_branches") as f64;
        sheet.at_most(
            &format!("{name}: taken branches in tail"),
            taken(fast),
            taken(base) / 2.0,
        );
        sheet.at_most(
            &format!("{name}: calls in tail"),
            count(fast, "tail", "calls") as f64,
            3.0,
        );

        let armed = traced(&format!("fast {build} --armed finish {OFF}"));
        sheet.at_most(
            &format!("{name}: calls and taken branches in the window"),
            count(&armed, "window", "taken_branches") as f64,
            0.0,
        );

        let [base, inline, fast] = ["base", "inline", "fast"].map(|series| {
            let image = image(&format!("--no-probe --series {series} {build}"));
            [image.text_bytes as f64, image.function_bytes() as f64]
        });
        for (index, what) in [".text", "functions"].into_iter().enumerate() {
            sheet.at_most(
                &format!("{name}: bytes added to {what}"),
                fast[index] - base[index],
                inline[index] - base[index],
            );
        }
    }
}
