// SPDX-License-Identifier: GPL-2.0

//! Targets in this machine's own time.

use crate::{
    support::{results::*, *},
    Sheet,
};
use statrs::statistics::{Data, Median, Statistics};
use std::{process::Command, time::Instant};
use tempfile::TempDir;

fn seconds(command: &mut Command) -> f64 {
    let start = Instant::now();
    command.succeeds();
    start.elapsed().as_secs_f64()
}

/// After a first run that fills the caches.
pub fn median_seconds(mut command: Command) -> f64 {
    command.succeeds();
    Data::new([(); 3].map(|()| seconds(&mut command))).median()
}

fn peak_mebibytes(arguments: &str) -> f64 {
    let report = shell(
        &format!("busybox time -f %M '{TOOL}' {arguments} 2>&1 >/dev/null"),
        "/",
    )
    .succeeds();
    report.trim().parse::<f64>().unwrap() / 1024.0
}

pub fn report(sheet: &mut Sheet) {
    let folder = TempDir::new().unwrap();
    let [small, large] = [1_000, 10_000].map(|boots| {
        let path = folder.path().join(boots.to_string());
        simulate(
            World {
                boots: boots / 2,
                ..QUIET
            },
            1,
        )
        .save(&path)
        .unwrap();
        let arguments = format!("report --format html {}", path.display());
        (median_seconds(tool(&arguments)), peak_mebibytes(&arguments))
    });
    sheet.at_most("seconds, 1,000 boots", small.0, 1.0);
    sheet.at_most("seconds, 10,000 boots", large.0, 12.0 * small.0);
    sheet.figure("MiB, 1,000 boots", small.1);
    sheet.at_most("MiB, 10,000 boots", large.1, 10.0 * small.1);
}

pub fn pipe(sheet: &mut Sheet) {
    let cpu = std::thread::available_parallelism().unwrap().get() - 1;
    let (mut raw, mut multiplications, mut perfs) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..60 {
        // Warm-up included, both make 100,000 round trips.
        let run =
            format!("run --json -w pipe --policy fair --cpus {cpu} --rounds 95000 --warmup 5000");
        let metric = tool(&run).json()["boots"][0]["metrics"][0].take();
        let [value, multiply] = ["value", "multiply_ns"].map(|it| metric[it].as_f64().unwrap());
        raw.push(2.0 * value);
        multiplications.push(value / multiply);
        let perf = format!(
            "taskset -c {cpu} perf bench sched pipe -l 100000 | awk '/usecs/ {{ print $1 }}'"
        );
        perfs.push(1000.0 * shell(&perf, "/").succeeds().trim().parse::<f64>().unwrap());
    }
    let [ours, scaled, perf] = [raw, multiplications, perfs].map(|runs| {
        (
            Data::new(runs.clone()).median(),
            100.0 * (&runs).std_dev() / runs.mean(),
        )
    });
    sheet.figure("ns a round trip, perf bench", perf.0);
    sheet.figure("ns a round trip, sched-test", ours.0);
    sheet.at_most("% apart", 100.0 * (ours.0 / perf.0 - 1.0).abs(), 10.0);
    sheet.figure("% run-to-run deviation, perf bench", perf.1);
    sheet.figure("% run-to-run deviation, sched-test, raw", ours.1);
    sheet.at_most(
        "the same at one clock speed, as reported",
        scaled.1,
        perf.1 / 2.0,
    );
}

pub fn answers(sheet: &mut Sheet) {
    sheet.figure(
        "seconds, build from the cache",
        median_seconds(tool("build")),
    );
    let measure = "exec --accel tcg -- 'insmod /sched_test.ko && sched-test run'";
    sheet.at_most(
        "seconds, emulated boot and measurement",
        median_seconds(tool(measure)),
        5.0,
    );
    sheet.at_most("seconds, trace", median_seconds(tool("trace base")), 5.0);
    sheet.at_most(
        "seconds, make with all cached",
        median_seconds(shell("make -s", ROOT)),
        30.0,
    );
}

pub fn edit(sheet: &mut Sheet) {
    let tree = tree::applied("6.18");
    let edit_and_trace = |nops: u32| {
        let edit = format!(
            "s/^\\(\\tprepare_task_switch(rq, prev, next);\\).*/\\1 asm(\".skip {nops}, 0x90\");/"
        );
        Command::new("sed")
            .args(["-i", &edit, "kernel/sched/core.c"])
            .current_dir(&tree)
            .succeeds();
        seconds(&mut tool(&format!("trace --tree {tree}")))
    };
    // Lengths that the cache is unlikely to have seen.
    edit_and_trace(fastrand::u32(1..2000));
    sheet.at_most(
        "seconds from an edit of core.c to new counts",
        edit_and_trace(fastrand::u32(1..2000)),
        60.0,
    );
}

/// On defconfig, because virtme-ng needs the virtio and 9p that the default config lacks.
pub fn peer(sheet: &mut Sheet) {
    let (options, job) = ("--config defconfig --no-probe", "run -w pipe --rounds 500");
    let kernel = tool(&format!("build --json {options}")).json();
    // Without udev its output comes only on the console, which loglevel keeps from costing time.
    let virtme = format!(
        "PATH={}/../python/bin:$PATH vng --run {} --disable-kvm --cpus 2 --memory 512M \
         --verbose --append loglevel=1 --exec '{TOOL} {job}' 2>&1 | grep '^pipe'",
        kernel["repository"], kernel["image"]
    );
    let theirs = median_seconds(shell(&virtme, "/"));
    sheet.figure("seconds, emulated boot and measurement, virtme-ng", theirs);
    let ours = tool(&format!("exec --accel tcg {options} -- sched-test {job}"));
    sheet.at_most(
        "seconds, the same with sched-test",
        median_seconds(ours),
        theirs,
    );
}
