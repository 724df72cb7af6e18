// SPDX-License-Identifier: GPL-2.0

//! A long `make`: its progress on the terminal, and its output in a log.

use crate::process::Run;
use anyhow::{ensure, Result};
use indicatif::{ProgressBar, ProgressStyle};
use itertools::Itertools;
use std::{
    fs::File,
    io::{self, BufRead, BufReader, Write},
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

pub fn follow(mut make: Command, what: &str, log: &Path) -> Result<()> {
    eprintln!("building {what}");
    let (output, writer) = io::pipe()?;
    make.stdin(Stdio::null())
        .stderr(writer.try_clone()?)
        .stdout(writer);
    let mut child = make.spawn_tied()?;
    drop(make);

    let style = ProgressStyle::with_template("  {elapsed}, {pos} steps {wide_msg}")?;
    let bar = ProgressBar::no_length().with_style(style);
    let (mut kept, mut messages) = (File::create(log)?, Vec::new());
    let (started, mut minutes) = (Instant::now(), 0);
    for line in BufReader::new(output).split(b'\n') {
        let line = String::from_utf8_lossy(&line?).into_owned();
        writeln!(kept, "{line}")?;
        bar.inc(1);
        if bar.is_hidden() && started.elapsed().as_secs() / 60 > minutes {
            minutes += 1;
            eprintln!("  {minutes} min, {} steps", bar.position());
        }
        match line.strip_prefix("  ") {
            Some(step) if step.starts_with(|c: char| c.is_ascii_uppercase()) => {
                bar.set_message(line)
            }
            // How Kbuild warns of tools that may not work together, such as clang and libclang.
            _ if line.starts_with("***") => bar.suspend(|| eprintln!("{line}")),
            _ => messages.push(line),
        }
    }
    bar.finish_and_clear();
    ensure!(
        child.wait()?.success(),
        "building {what} failed:\n{}\nThe whole log is {}",
        messages.iter().tail(30).join("\n"),
        log.display()
    );
    Ok(())
}
