// SPDX-License-Identifier: GPL-2.0

//! Booting a kernel, in QEMU or through the user's own command, to run one shell script.

pub mod channel;
mod clocks;
pub mod gdb;
pub mod init;
mod initramfs;
mod options;
pub mod qemu;

pub use options::Options;

use crate::{
    cache,
    kernel::Kernel,
    process::{last_lines, Run},
};
use anyhow::{anyhow, bail, ensure, Result};
use channel::{Decoder, Frame};
use gdb::Stub;
use initramfs::Initramfs;
use nix::{
    sys::signal::{killpg, Signal},
    unistd::Pid,
};
use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};
use tempfile::TempDir;
use wait_timeout::ChildExt;

/// A running guest. Dropping it ends the guest and all that its boot command started.
pub struct Guest {
    child: Child,
    /// The file that frames arrive in.
    port: PathBuf,
    timeout: Duration,
    deadline: Instant,
    /// How long the boot command may take to clean up after a finished job.
    grace: Duration,
    folder: TempDir,
}

fn lab_command(
    command: &str,
    kernel: &Kernel,
    command_line: &str,
    folder: &Path,
) -> Result<Command> {
    let mut shell = Command::new("sh");
    // The outer shell passes the signal that it gets at our death on to its whole group.
    let supervise = r#"trap 'trap - TERM; kill 0' TERM; sh -c "$1" & wait $!"#;
    shell.args(["-c", supervise, "sh", command]);
    shell
        .env("KERNEL", &kernel.image)
        .env("CMDLINE", command_line);
    shell.env("INITRAMFS", folder.join("initramfs"));
    shell
        .stdin(Stdio::null())
        .stdout(File::create(folder.join("console"))?);
    Ok(shell)
}

impl Guest {
    /// Boots `kernel` to run `job`.
    pub fn start(kernel: &Kernel, options: &Options, job: &str) -> Result<Self> {
        if options.counts_instructions() && options.boot_command.is_none() {
            return Ok(Self::steered(kernel, options, job, &[], Stub::resume)?.0);
        }
        Self::spawn(kernel, options, job, &[])
    }

    /// Starts a guest that counts instructions, and hands it to `steer` early in its boot, halted.
    pub fn steered(
        kernel: &Kernel,
        options: &Options,
        job: &str,
        qemu_args: &[&str],
        steer: impl FnOnce(&mut Stub) -> Result<()>,
    ) -> Result<(Self, Stub)> {
        let qemu_args = [qemu_args, &["-S", "-gdb", "stdio"]].concat();
        let mut guest = Self::spawn(kernel, options, job, &qemu_args)?;
        let mut stub = Stub::of(&mut guest.child)?;
        let (group, timeout) = (guest.group(), guest.timeout);
        let (_until_return, watchdog) = mpsc::channel::<()>();
        thread::spawn(move || {
            if watchdog.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout) {
                killpg(group, Signal::SIGKILL).ok();
            }
        });
        let steered = clocks::preset_apic_timer(kernel, &mut stub).and_then(|()| steer(&mut stub));
        if let Err(error) = steered {
            // A QEMU that is on its way out has a status of its own to give.
            guest.child.wait_timeout(Duration::from_secs(1))?;
            killpg(group, Signal::SIGKILL).ok();
            // The job's own complaint, if it made one, says more.
            return Err(guest.output().err().unwrap_or_else(|| guest.explain(error)));
        }
        Ok((guest, stub))
    }

    fn spawn(kernel: &Kernel, options: &Options, job: &str, qemu_args: &[&str]) -> Result<Self> {
        let folder = cache::scratch()?;
        let data_port = kernel
            .arch
            .data_port
            .filter(|_| options.boot_command.is_none());
        // Through the kernel's log, a line at least cannot be cut in two by one of the kernel's.
        let mut files = Initramfs::new(kernel, job, data_port.unwrap_or("/dev/kmsg"))?;
        options
            .files
            .iter()
            .try_for_each(|path| files.add_from_host(path))?;
        files.write(&folder.path().join("initramfs"))?;
        let port = folder.path().join(data_port.map_or("console", |_| "port"));
        File::create(&port)?;

        let line = options.command_line(kernel)?;
        let mut command = match &options.boot_command {
            Some(command) => lab_command(command, kernel, &line, folder.path())?,
            None => {
                let mut qemu = qemu::command(kernel, options, &line)?;
                qemu.args(qemu_args).current_dir(&folder);
                qemu.stdin(Stdio::piped()).stdout(Stdio::piped());
                qemu
            }
        };
        command.stderr(File::create(folder.path().join("errors"))?);
        Ok(Self {
            child: command.process_group(0).spawn_tied()?,
            port,
            timeout: options.timeout,
            deadline: Instant::now() + options.timeout,
            grace: Duration::from_secs(if options.boot_command.is_some() {
                10
            } else {
                0
            }),
            folder,
        })
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// `error`, with the end of the console and the place where all of it is kept.
    fn explain(&self, error: anyhow::Error) -> anyhow::Error {
        let read = |name| fs::read(self.folder().join(name)).unwrap_or_default();
        let log = [read("console"), read("errors")].concat();
        let name = format!(
            "console{}.log",
            self.folder().file_name().unwrap_or_default().display()
        );
        let saved = cache::dir("logs")
            .map(|logs| logs.join(name))
            .unwrap_or_default();
        fs::write(&saved, &log).ok();
        let end = last_lines(&String::from_utf8_lossy(&log), 25);
        anyhow!(
            "{error:#}. Its console ends:\n{end}\nThe whole log is {}",
            saved.display()
        )
    }

    fn follow(&mut self, mut on_output: impl FnMut(Frame) -> Result<()>) -> Result<u8> {
        let mut port = BufReader::new(File::open(&self.port)?);
        let (mut decoder, mut line) = (Decoder::default(), Vec::new());
        loop {
            let exit = self.child.wait_timeout(Duration::from_millis(10))?;
            while port.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
                match decoder.decode(&String::from_utf8_lossy(&line))? {
                    Some(Frame::Exit(status)) => return Ok(status),
                    Some(frame) => on_output(frame)?,
                    None => {}
                }
                line.clear();
            }
            let limit = humantime::format_duration(self.timeout);
            ensure!(
                Instant::now() < self.deadline,
                "the guest did not finish in {limit} (--timeout)"
            );
            if let Some(exit) = exit {
                bail!("the guest stopped before its job had finished ({exit})");
            }
        }
    }

    /// Passes on the job's output as it comes, and returns its exit status.
    pub fn stream(&mut self, on_output: impl FnMut(Frame) -> Result<()>) -> Result<u8> {
        let status = self
            .follow(on_output)
            .map_err(|error| self.explain(error))?;
        self.child.wait_timeout(self.grace)?;
        Ok(status)
    }

    /// The job's standard output. Its failure is an error.
    pub fn output(&mut self) -> Result<Vec<u8>> {
        let (mut output, mut errors) = (Vec::new(), Vec::new());
        let status = self.stream(|frame| {
            match frame {
                Frame::Stdout(bytes) => output.extend(bytes),
                Frame::Stderr(bytes) => errors.extend(bytes),
                Frame::Exit(_) => {}
            }
            Ok(())
        })?;
        let errors = String::from_utf8_lossy(&errors);
        ensure!(status == 0, "in the guest: {}", last_lines(&errors, 15));
        Ok(output)
    }

    fn group(&self) -> Pid {
        Pid::from_raw(self.child.id() as i32)
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        for signal in [Signal::SIGTERM, Signal::SIGKILL] {
            killpg(self.group(), signal).ok();
            if let Ok(Some(_)) = self.child.wait_timeout(Duration::from_secs(5)) {
                break;
            }
        }
    }
}
