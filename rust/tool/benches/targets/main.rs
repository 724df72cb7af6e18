// SPDX-License-Identifier: GPL-2.0

//! The project's targets, beside what is reached. `cargo bench -- NAME...` runs some of the groups.

mod commands;
mod counts;
mod scaling;
mod simulations;
#[path = "../../tests/support/mod.rs"]
mod support;
mod times;

use sched_test::report::table::Table;
use std::{env, process::ExitCode};

pub struct Sheet {
    table: Table,
    missed: usize,
}

impl Sheet {
    fn row(&mut self, what: &str, reached: f64, target: String, met: Option<bool>) {
        self.missed += usize::from(met == Some(false));
        let state = met.map_or("", |met| if met { "met" } else { "MISSED" });
        self.table.row([
            what,
            &format!("{}", (reached * 100.0).round() / 100.0),
            &target,
            state,
        ]);
    }

    pub fn figure(&mut self, what: &str, reached: f64) {
        self.row(what, reached, String::new(), None);
    }

    pub fn at_most(&mut self, what: &str, reached: f64, limit: f64) {
        self.row(
            what,
            reached,
            format!("at most {limit:.2}"),
            Some(reached <= limit),
        );
    }

    pub fn at_least(&mut self, what: &str, reached: f64, limit: f64) {
        self.row(
            what,
            reached,
            format!("at least {limit:.2}"),
            Some(reached >= limit),
        );
    }
}

type Group = (&'static str, fn(&mut Sheet));

const GROUPS: [Group; 10] = [
    ("probe", counts::probe),
    ("series", counts::series),
    ("statistics", simulations::run),
    ("report", times::report),
    ("pipe", times::pipe),
    ("answers", times::answers),
    ("commands", commands::run),
    ("edit", times::edit),
    ("peer", times::peer),
    ("scaling", scaling::run),
];

fn main() -> ExitCode {
    let chosen: Vec<_> = env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let mut missed = 0;
    for (name, run) in GROUPS {
        if chosen.is_empty() || chosen.iter().any(|it| it == name) {
            let table = Table::new(name, 1, ["", "reached", "target", ""]);
            let mut sheet = Sheet { table, missed: 0 };
            run(&mut sheet);
            println!("{}", sheet.table);
            missed += sheet.missed;
        }
    }
    ExitCode::from(u8::from(missed > 0))
}
