// SPDX-License-Identifier: GPL-2.0

//! The wait for each subcommand, on a small and a large input, once its kernels are built.

use crate::{
    support::{results::*, *},
    times::median_seconds,
    Sheet,
};
use tempfile::TempDir;

pub fn run(sheet: &mut Sheet) {
    let (tree, folder) = (tree::applied("6.18"), TempDir::new().unwrap());
    for boots in [5, 5_000] {
        let path = folder.path().join(format!("{}-boots", 2 * boots));
        simulate(World { boots, ..QUIET }, 1).save(&path).unwrap();
    }
    shell(&format!("ln -s '{tree}' linux"), &folder).succeeds();
    let mut time = |arguments: &str| {
        let mut command = match arguments.strip_prefix("in a guest: ") {
            Some(job) => tool(&format!(
                "exec --accel tcg -- 'insmod /sched_test.ko && sched-test {job}'"
            )),
            None => tool(arguments),
        };
        command.current_dir(&folder);
        sheet.figure(&format!("seconds, {arguments}"), median_seconds(command));
    };
    [
        "compare inline -w yield --no-trace",
        "compare base inline fast",
        "published --config lean --size-config lean",
        "trace base",
        "trace base fast --diff",
        "exec -- true",
        "exec --smp 16 --memory 4096 --file linux/kernel -- true",
        "run -w pipe --rounds 1000",
        "run -w pipe,futex,yield --rounds 1000000",
        "in a guest: watch -d 10ms",
        "in a guest: watch -d 10s",
        "report 10-boots",
        "report 10000-boots",
        "build",
        "build --no-probe --tree linux",
        "apply linux --no-probe",
        "apply linux --series inline",
        "make -- -s -C linux kernelversion",
        "cache",
        "doctor",
        "completions zsh",
        "man pages",
    ]
    .into_iter()
    .for_each(&mut time);
    let kdir = tool("build --kdir").succeeds();
    shell(&format!("ln -s {} kdir", kdir.trim()), &folder).succeeds();
    time("module kdir");
}
