// SPDX-License-Identifier: GPL-2.0

//! Why Kconfig did not keep an option as it was asked to.

use super::config::Config;
use itertools::Itertools;
use regex_lite::{Captures, Regex};
use std::{collections::HashMap, fs, path::Path, sync::LazyLock};

#[derive(Default)]
struct Symbol {
    has_prompt: bool,
    depends_on: Vec<String>,
    selected_by: Vec<String>,
}

#[derive(Default)]
pub struct Kconfig(HashMap<String, Symbol>);

/// Whether a Kconfig expression is known to be false.
fn fails(expression: &str, config: &Config) -> bool {
    static TERM: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(\w+)(?:\s*(!?=|[<>]=?)\s*(\w+))?").unwrap());
    let with_values = TERM.replace_all(expression, |term: &Captures| {
        let value = config.get(&term[1]);
        match term.get(2).map(|operator| operator.as_str()) {
            None => (value != "n").to_string(),
            Some(operator @ ("=" | "!=")) => ((value == &term[3]) == (operator == "=")).to_string(),
            Some(operator) => format!("({} {operator} {})", value.parse().unwrap_or(0), &term[3]),
        }
    });
    evalexpr::eval_boolean(&with_values) == Ok(false)
}

impl Kconfig {
    pub fn read<'a>(root: &Path, files: impl Iterator<Item = &'a str>) -> Self {
        let mut kconfig = Self::default();
        for text in files.filter_map(|file| fs::read_to_string(root.join(file)).ok()) {
            kconfig.add(&text.replace("\\\n", " "));
        }
        kconfig
    }

    fn add(&mut self, text: &str) {
        let (mut current, mut enclosing) = (None, Vec::new());
        for line in text.lines() {
            let words = line
                .split_whitespace()
                .take_while(|word| !word.starts_with('#'));
            let at_margin = !line.starts_with(char::is_whitespace);
            match (&words.collect_vec()[..], current) {
                (["config" | "menuconfig", name], _) => {
                    current = Some(*name);
                    self.symbol(name)
                        .depends_on
                        .extend(enclosing.iter().cloned());
                }
                (["if", condition @ ..], _) if at_margin => enclosing.push(condition.join(" ")),
                (["endif"], _) => drop(enclosing.pop()),
                (["menu" | "choice" | "comment", ..], _) if at_margin => current = None,
                (["depends", "on", condition @ ..], Some(name)) => {
                    self.symbol(name).depends_on.push(condition.join(" "));
                }
                (["select", other, ..], Some(name)) => {
                    self.symbol(other).selected_by.push(name.into())
                }
                (["bool" | "tristate" | "prompt", _, ..], Some(name)) => {
                    self.symbol(name).has_prompt = true
                }
                _ => {}
            }
        }
    }

    fn symbol(&mut self, name: &str) -> &mut Symbol {
        self.0.entry(name.into()).or_default()
    }

    /// Whether nobody chooses `name`: it follows from other options, or from the compiler.
    pub fn is_derived(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|symbol| !symbol.has_prompt)
    }

    /// Says why `name` is not `asked` in `config`.
    pub fn explain(&self, name: &str, asked: &str, config: &Config) -> String {
        let reason = self
            .0
            .get(name)
            .map_or("this kernel has no such option".into(), |symbol| {
                let unmet = symbol
                    .depends_on
                    .iter()
                    .filter(|it| fails(it, config))
                    .join(", and ");
                let selectors = symbol
                    .selected_by
                    .iter()
                    .filter(|it| config.has(it))
                    .join(", ");
                if asked != "n" && !unmet.is_empty() {
                    format!("needs {unmet}")
                } else if asked == "n" && !selectors.is_empty() {
                    format!("selected by {selectors}")
                } else {
                    "its menu, its choice or the toolchain decides it".into()
                }
            });
        format!(
            "CONFIG_{name}={asked} became {}: {reason}",
            config.get(name)
        )
    }
}
