// SPDX-License-Identifier: GPL-2.0

//! What the tests and the benchmark share. They drive the binary as a user would.

#![allow(dead_code)] // Each of them uses a part.

pub mod ktap;
pub mod lint;
pub mod results;
pub mod tree;

use sched_test::kernel::{image::Image, Spec};
use serde_json::Value;
use std::{
    fs,
    path::Path,
    process::{Command, Output},
};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const TOOL: &str = env!("CARGO_BIN_EXE_sched-test");
pub const BUILDS: [&str; 4] = [
    "--kernel 6.18 --cc clang",
    "--kernel 6.18 --cc gcc",
    "--kernel 7.3 --cc clang",
    "--kernel 7.3 --cc gcc",
];

/// A lab's boot command, but for the kernel's path.
pub const LAB: &str =
    "qemu-system-x86_64 -nodefaults -display none -no-reboot -m 512 -smp 2 -cpu max -serial stdio \
    -initrd $INITRAMFS -append \"$CMDLINE\" -kernel";

/// `sched-test` with these arguments, which are split as a shell would split them.
pub fn tool(arguments: &str) -> Command {
    let mut command = Command::new(TOOL);
    command.args(shlex::split(arguments).unwrap());
    command.env("XDG_STATE_HOME", env!("CARGO_TARGET_TMPDIR"));
    command
}

/// The kernel that these options of `sched-test build` ask for.
pub fn spec(options: &str) -> Spec {
    #[derive(clap::Parser)]
    #[command(no_binary_name = true)]
    struct Line {
        #[command(flatten)]
        spec: Spec,
    }
    <Line as clap::Parser>::parse_from(shlex::split(options).unwrap()).spec
}

pub fn shell(script: &str, folder: impl AsRef<Path>) -> Command {
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(folder);
    command
}

pub fn both_streams(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into()
}

pub trait Expect {
    /// Its standard output.
    fn succeeds(&mut self) -> String;
    fn fails_saying(&mut self, text: &str) -> String;

    #[track_caller]
    fn json(&mut self) -> Value {
        serde_json::from_str(&self.succeeds()).unwrap()
    }
}

impl Expect for Command {
    #[track_caller]
    fn succeeds(&mut self) -> String {
        let output = self.output().unwrap();
        assert!(
            output.status.success(),
            "{self:?}: {}\n{}",
            output.status,
            both_streams(&output)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn fails_saying(&mut self, text: &str) -> String {
        let output = self.output().unwrap();
        let said = both_streams(&output);
        assert!(
            !output.status.success() && said.contains(text),
            "{self:?} should fail with {text:?}:\n{said}"
        );
        said
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in:\n{text}");
}

/// Runs a script in a guest, with the module loaded.
#[track_caller]
pub fn with_module(options: &str, script: &str) -> String {
    let script = format!("set -e; insmod /sched_test.ko; {script}");
    tool(&format!("exec {options} --")).arg(script).succeeds()
}

/// The values of the metrics that `sched-test run` gives in a guest.
#[track_caller]
pub fn measured(options: &str, run: &str) -> Vec<f64> {
    let output = with_module(
        &format!("--accel tcg {options}"),
        &format!("sched-test run --json {run}"),
    );
    let results: Value = serde_json::from_str(&output).unwrap();
    let metrics = results["boots"][0]["metrics"].as_array().unwrap().iter();
    metrics
        .map(|metric| metric["value"].as_f64().unwrap())
        .collect()
}

#[track_caller]
pub fn traced(arguments: &str) -> Value {
    tool(&format!("trace --json {arguments}")).json()
}

#[track_caller]
pub fn count(trace: &Value, segment: &str, what: &str) -> i64 {
    trace["segments"][segment][what].as_i64().unwrap()
}

/// The vmlinux that `sched-test build` gives.
pub fn image(options: &str) -> Image {
    let kernel = tool(&format!("build --json {options}")).json();
    Image::read(Path::new(kernel["vmlinux"].as_str().unwrap())).unwrap()
}

pub fn data(name: &str) -> String {
    format!("{ROOT}/rust/tool/tests/data/{name}")
}

pub fn write(folder: impl AsRef<Path>, name: &str, contents: impl AsRef<[u8]>) {
    let path = folder.as_ref().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}
