// SPDX-License-Identifier: GPL-2.0

//! The first process of a guest: it runs `/.job`, sends its output to the host, and reboots.

use super::channel::{self, Frame};
use anyhow::Result;
use nix::{
    mount::{mount, MsFlags},
    sys::{
        reboot::{reboot, RebootMode},
        signal::{kill, Signal},
        termios::tcdrain,
        wait::{wait, WaitStatus},
    },
    unistd::Pid,
};
use std::{
    env,
    fs::{self, File},
    io::{Read, Write},
    os::unix::fs::symlink,
    process::{self, Command, Stdio},
    sync::Mutex,
    thread,
};

pub const JOB: &str = ".job";
/// Holds the name of the device that output goes to.
pub const PORT: &str = ".port";

pub fn is_init() -> bool {
    process::id() == 1 && env::args_os().next().is_some_and(|name| name == "/init")
}

struct Port(Mutex<(File, u64)>);

impl Port {
    fn send(&self, frame: &Frame) {
        let (file, sent) = &mut *self.0.lock().expect("no sender panics");
        // The prefix has /dev/kmsg print the line at once. If this fails, the host sees the gap.
        file.write_all(format!("<1>{}", channel::encode(*sent, frame)).as_bytes())
            .ok();
        tcdrain(&*file).ok();
        *sent += 1;
    }

    fn forward(&self, mut from: impl Read, frame: fn(Vec<u8>) -> Frame) {
        let mut buffer = [0; channel::MAX_PAYLOAD];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            self.send(&frame(buffer[..length].into()));
        }
    }
}

/// Waits for `job`, and reaps the orphans that come to init meanwhile.
fn status_of(job: Pid) -> Result<u8> {
    loop {
        match wait()? {
            WaitStatus::Exited(pid, status) if pid == job => return Ok(status as u8),
            WaitStatus::Signaled(pid, signal, _) if pid == job => return Ok(128 + signal as u8),
            _ => {}
        }
    }
}

pub fn run() -> Result<u8> {
    for (kind, at) in [
        ("devtmpfs", "/dev"),
        ("proc", "/proc"),
        ("sysfs", "/sys"),
        ("debugfs", "/sys/kernel/debug"),
        ("tracefs", "/sys/kernel/tracing"),
    ] {
        // Only the first three are in every kernel, and whatever needs another says so.
        mount(Some(kind), at, Some(kind), MsFlags::empty(), None::<&str>).ok();
    }
    for (name, target) in [("fd", ""), ("stdin", "0"), ("stdout", "1"), ("stderr", "2")] {
        symlink(format!("/proc/self/fd/{target}"), format!("/dev/{name}"))?;
    }
    let device = File::options()
        .write(true)
        .open(fs::read_to_string(PORT)?)?;
    let port = Port(Mutex::new((device, 0)));

    let mut shell = Command::new("/bin/sh");
    shell
        .arg(JOB)
        .env("PATH", "/bin:/")
        .env("HOME", "/")
        .stdin(Stdio::null());
    let mut job = shell
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    let pid = Pid::from_raw(job.id() as i32);
    let status = thread::scope(|scope| {
        scope.spawn(|| job.stdout.take().map(|it| port.forward(it, Frame::Stdout)));
        scope.spawn(|| job.stderr.take().map(|it| port.forward(it, Frame::Stderr)));
        let status = status_of(pid);
        // What the job left running in this guest would hold the pipes open.
        kill(Pid::from_raw(-1), Signal::SIGKILL).ok();
        status
    })?;
    port.send(&Frame::Exit(status));
    // Some guests halt on power-off and leave QEMU running. None fails to reset.
    match reboot(RebootMode::RB_AUTOBOOT)? {}
}
