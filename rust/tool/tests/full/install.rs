// SPDX-License-Identifier: GPL-2.0

//! The tool as Cargo installs it, away from the checkout.

use crate::support::*;
use tempfile::TempDir;

/// `install` may use `$CARGO` and `$ROOT`, and must put the tool into `installed/`.
fn does_the_main_job_after(install: &str) {
    let folder = TempDir::new().unwrap();
    let script = format!(
        "{install} --quiet --locked --root installed
         mkdir empty; cd empty
         ../installed/bin/sched-test compare inline --workload yield,ring --output results.json"
    );
    let mut shell = shell(&script, &folder);
    let objects = format!("{}/install", env!("CARGO_TARGET_TMPDIR"));
    shell.envs([
        ("CARGO", env!("CARGO")),
        ("ROOT", ROOT),
        ("CARGO_TARGET_DIR", &objects),
    ]);
    let report = shell.succeeds();
    assert_has(&report, "Tracers lose: finish_task_switch");
    assert_has(&report, "The finish window");
}

#[test]
fn from_a_git_url() {
    does_the_main_job_after(
        r#"git clone -q "$ROOT" clone; "$CARGO" install --git "file://$PWD/clone""#,
    );
}

#[test]
fn from_a_package() {
    does_the_main_job_after(
        r#""$CARGO" package --quiet --locked --no-verify --allow-dirty --manifest-path "$ROOT/Cargo.toml"
        tar -xf "$CARGO_TARGET_DIR"/package/sched-test-"$CARGO_PKG_VERSION".crate
        "$CARGO" install --path sched-test-*"#,
    );
}
