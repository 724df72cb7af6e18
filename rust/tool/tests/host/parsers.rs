// SPDX-License-Identifier: GPL-2.0

//! The parsers that this project wrote itself: what they accept, and seeded damage to it.

use crate::support::{data, ktap, spec, write};
use sched_test::{
    guest::channel::{encode, Decoder, Frame},
    kernel::{
        config::{Config, Request},
        image::source_name,
        toolchain::check_rustc,
    },
    measure::{cpus, debugfs::Snapshot},
    report,
    results::Results,
    trace::log,
};
use std::fs;

const CONFIG: &str = "\u{feff}# note\r\nCONFIG_A=y\r\n  B = m  # why\n# CONFIG_C is not set\nCONFIG_D=\"x # \\\" y\"\nCONFIG_E=-1";
const LOG: &str = "Trace 1: 0x1 [0/ff10/0/0] a\nTrace 0: 0x1 [0/ee00/0/0]\nStopped execution of TB chain before 0x1 [ee00]
Trace 1: 0x1 [0/ff20/0/0]\ncpu_io_recompile: rewound execution of TB to ff20\nTrace 1: 0x1 [0/ff30/0/0]\nTrace 1: 0x1 [0/ff30/0/0]";
const SUMMARY: &str = "# run 1 key 7 result clean\n 1 10 3 4 5 6 4.50 4.25 2 10 0\n";
const HISTOGRAM: &str = "# run 1 key 7 result clean\n 1 3 3 10\n";

/// `text` with a few characters dropped, doubled or replaced.
fn damaged(text: &str, cases: u64) -> impl Iterator<Item = String> + '_ {
    (0..cases).map(|seed| {
        let (mut random, mut text) = (
            fastrand::Rng::with_seed(seed),
            text.chars().collect::<Vec<_>>(),
        );
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..text.len());
            match random.u8(..4) {
                0 if text.len() > 1 => drop(text.remove(at)),
                1 => drop(text.splice(at..at, vec![text[at]; random.usize(1..20)])),
                _ => {
                    text[at] = random
                        .choice("0019-,:/ \n\"#=é".chars().collect::<Vec<_>>())
                        .unwrap()
                }
            }
        }
        text.into_iter().collect()
    })
}

#[test]
fn configs_as_people_type_them() {
    let config = Config::parse(CONFIG).unwrap();
    assert_eq!(
        ["A", "B", "C", "D", "E"].map(|name| config.get(name)),
        ["y", "m", "n", "\"x # \\\" y\"", "-1"]
    );
    assert_eq!(Config::parse("CONFIG_A=Y").unwrap().get("A"), "y");
    let pasted = Config::parse("CONFIG_A=y\n#\u{a0}CONFIG_A is\u{a0}not set # why").unwrap();
    assert!(!pasted.has("A"));
    assert!(Config::parse("CONFIG_A=y\nCONFIG_B y")
        .err()
        .unwrap()
        .to_string()
        .contains("line 2"));
    for config in damaged(CONFIG, 20_000).filter_map(|text| Config::parse(&text).ok()) {
        assert_eq!(
            Config::parse(&config.to_string())
                .unwrap()
                .differences(&config)
                .count(),
            0
        );
    }
}

#[test]
fn a_distributions_config_loses_what_only_the_distribution_can_build() {
    let folder = tempfile::TempDir::new().unwrap();
    let theirs = "64BIT=y\nHZ=250\nSYSTEM_TRUSTED_KEYS=\"debian/certs/ca.pem\"\nDEBUG_INFO_BTF=y\nMODVERSIONS=y";
    write(&folder, "config", theirs);
    let spec = spec(&format!("--config {}/config", folder.path().display()));
    let ours = Request::of(&spec).unwrap().all();
    assert_eq!(
        ["HZ", "SYSTEM_TRUSTED_KEYS", "DEBUG_INFO_BTF", "MODVERSIONS"].map(|it| ours.get(it)),
        ["250", "\"\"", "n", "n"]
    );
}

#[test]
fn a_config_gets_a_second_serial_port_only_if_it_lacks_one() {
    let folder = tempfile::TempDir::new().unwrap();
    let names = ["SERIAL_8250_NR_UARTS", "SERIAL_8250_RUNTIME_UARTS"];
    for (theirs, expected) in [("0", "2"), ("1", "2"), ("32", "32")] {
        let ports = names.map(|name| format!("{name}={theirs}")).join("\n");
        write(&folder, theirs, format!("64BIT=y\n{ports}"));
        let spec = spec(&format!("--config {}/{theirs}", folder.path().display()));
        let ours = Request::of(&spec).unwrap().all();
        assert_eq!(names.map(|name| ours.get(name)), [expected; 2]);
    }
}

#[test]
fn cpu_lists_in_the_kernels_syntax() {
    assert_eq!(cpus::parse("6,0,2-3\n", 7).unwrap(), [0, 2, 3, 6]);
    assert_eq!(cpus::parse("0-N:2/4", 7).unwrap(), [0, 1, 4, 5]);
    for bad in ["3-1", "a", "0-7:0/0", "99999999999", "-1"] {
        assert!(cpus::parse(bad, 7).is_err(), "{bad}");
    }
    for list in damaged("0,2-5,8-15:1/2", 20_000).filter_map(|text| cpus::parse(&text, 7).ok()) {
        assert!(list.is_sorted() && list.iter().all(|&cpu| cpu < cpus::LIMIT));
    }
}

#[test]
fn a_frame_arrives_whole_or_not_at_all() {
    let frame = Frame::Stdout(b"ok 1\n\xff".into());
    let line = encode(0, &frame);
    let decode = |line: &str| Decoder::default().decode(line);
    assert_eq!(
        decode(&format!("[ 1.5] {line}\r")).unwrap(),
        Some(frame.clone())
    );
    assert!(decode(&line.replace(" o ", " o [ 1.6] kernel message ")).is_err());
    assert!(
        decode(&encode(1, &frame)).is_err(),
        "the one before it was lost"
    );
    for line in damaged(&line, 20_000) {
        assert!(
            decode(&line)
                .ok()
                .flatten()
                .is_none_or(|decoded| decoded == frame),
            "{line}"
        );
    }
}

#[test]
fn the_log_gives_only_what_our_cpu_completed() {
    assert_eq!(log::executed(LOG.as_bytes(), 1).unwrap(), [0xff10, 0xff30]);
    for text in damaged(LOG, 20_000) {
        assert!(log::executed(text.as_bytes(), 1).unwrap().len() <= 5);
    }
}

#[test]
fn debugfs_is_taken_only_for_our_own_run() {
    assert_eq!(
        Snapshot::parse(SUMMARY, HISTOGRAM, 7).unwrap().cpus[0].trimmed,
        4.25
    );
    for summary in damaged(SUMMARY, 20_000) {
        assert!(Snapshot::parse(&summary, HISTOGRAM, 8).is_err());
        assert!(Snapshot::parse(&summary, HISTOGRAM, 7).map_or(true, |it| it.cpus.len() <= 3));
    }
}

#[test]
fn damaged_results_are_refused_or_reported_on() {
    #[derive(clap::Parser)]
    struct Line {
        #[command(flatten)]
        options: report::Options,
    }
    let saved = fs::read_to_string(data("results-v1.json")).unwrap();
    let opened: Vec<_> = damaged(&saved, 3_000)
        .filter_map(|text| Results::parse(&text).ok())
        .collect();
    assert!(opened.len() > 100);
    for format in ["text", "commit", "json", "csv", "benchstat", "html"] {
        let Line { options } = clap::Parser::parse_from(["", "--format", format]);
        assert!(opened
            .iter()
            .all(|results| report::render(results, &options).is_ok()));
    }
}

#[test]
fn a_renamed_function_is_the_same_function() {
    for suffix in [
        "",
        ".isra.0",
        ".constprop.3",
        ".cold",
        ".llvm.8421",
        ".isra.0.cold",
    ] {
        assert_eq!(
            source_name(&format!("finish_task_switch{suffix}")),
            "finish_task_switch"
        );
    }
}

#[test]
fn the_known_bad_rustc_is_named() {
    assert!(check_rustc("6.18", "rustc 1.95.0 (59807616e 2026-04-14)").is_err());
    assert!(
        check_rustc("6.18", "rustc 1.91.1").is_ok() && check_rustc("7.3", "rustc 1.95.0").is_ok()
    );
}

#[test]
fn ktap_that_stops_short_is_no_pass() {
    let whole = "1..2\n# 1..2\n# ok 1 a\n# ok 2 a\nok 1 one\n# 1..1\n# ok 1 b\nok 2 two\n";
    assert_eq!(ktap::results(whole).unwrap().len(), 5);
    for lost in ["# ok 2 a\n", "ok 2 two\n", "# 1..1\n# ok 1 b\n"] {
        assert!(
            ktap::results(&whole.replacen(lost, "", 1)).is_err(),
            "{lost}"
        );
    }
}
