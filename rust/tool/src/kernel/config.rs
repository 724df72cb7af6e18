// SPDX-License-Identifier: GPL-2.0

//! Kernel configs: reading them, and working out the one that a build asks for.

use super::{patch::ensure_text, read_once::ReadOnce, Spec};
use crate::assets;
use anyhow::{bail, Context, Result};
use itertools::Itertools;
use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, fmt, fs, path::Path, sync::LazyLock};

/// Values by name, without `CONFIG_`. "Not set" is the value `n`.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Config(pub BTreeMap<String, String>);

impl Config {
    pub fn parse(text: &str) -> Result<Self> {
        static LINE: LazyLock<Regex> = LazyLock::new(|| {
            let set = r#"(?:CONFIG_)?(\w+)\s*=\s*("(?:[^"\\\x{fffd}]|\\.)*"|[-\w]*)"#;
            let line = format!(r"^(?:{set}|#\s*CONFIG_(\w+)\s+is\s+not\s+set)\s*(?:#.*)?$");
            // Text that was copied from a web page has no-break spaces.
            Regex::new(&line.replace(r"\s", r"[\s\xa0]")).unwrap()
        });
        let mut config = Self::default();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').split(['\n', '\r'])) {
            let line = line.trim();
            match LINE.captures(line) {
                Some(parts) => match parts.get(3) {
                    Some(name) => config.set(name.as_str(), "n"),
                    None if ["Y", "M", "N"].contains(&&parts[2]) => {
                        config.set(&parts[1], &parts[2].to_lowercase())
                    }
                    None => config.set(&parts[1], &parts[2]),
                },
                None if line.is_empty() || line.starts_with('#') => {}
                None => bail!("line {number} is not CONFIG_NAME=value: {line:.60}"),
            }
        }
        Ok(config)
    }

    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let bytes = fs::read(path)?;
            ensure_text(&bytes)?;
            Self::parse(&String::from_utf8_lossy(&bytes).replace("\r\n", "\n"))
        };
        read().with_context(|| format!("reading the config {}", path.display()))
    }

    fn users(path: &str) -> Result<Self> {
        static READ: ReadOnce<String, Config> = ReadOnce::new();
        READ.get(path.into(), || Self::read(Path::new(path)))
    }

    fn built_in(name: &str) -> Result<Self> {
        let text = assets::text(&assets::SCRIPTS, &format!("configs/{name}.config"));
        Self::parse(text.with_context(|| format!("no built-in config is called {name}"))?)
    }

    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("n", String::as_str)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name) != "n"
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.0.insert(name.into(), value.into());
    }

    pub fn add(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }

    /// The names whose values differ.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a String> {
        let names = self.0.keys().merge(other.0.keys()).dedup();
        names.filter(|name| self.get(name) != other.get(name))
    }
}

impl fmt::Display for Config {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0
            .iter()
            .try_for_each(|(name, value)| match value.as_str() {
                "n" => writeln!(out, "# CONFIG_{name} is not set"),
                _ => writeln!(out, "CONFIG_{name}={value}"),
            })
    }
}

/// The config that a build asks for. Kconfig has the last word.
#[derive(Serialize)]
pub struct Request {
    /// The make target that gives the starting point, unless `wanted` is a whole config.
    pub target: Option<&'static str>,
    /// Options that may drop out, with a warning.
    pub wanted: Config,
    /// Options that must hold.
    pub required: Config,
}

impl Request {
    pub fn of(spec: &Spec) -> Result<Self> {
        let (target, mut wanted, on_top) = match spec.config.as_str() {
            "lean" => (
                Some("tinyconfig"),
                Config::built_in("lean")?,
                format!("lean-{}", spec.arch.name),
            ),
            "defconfig" => (Some("defconfig"), Config::default(), "guest".into()),
            name @ ("published-timing" | "published-size") => {
                (Some("defconfig"), Config::built_in(name)?, "guest".into())
            }
            path => (None, Config::users(path)?, "guest".into()),
        };
        if target.is_none() && !wanted.has("64BIT") {
            bail!(
                "{} is not a whole 64-bit config; give a fragment to --kconfig-add",
                spec.config
            );
        }
        wanted.add(&Config::built_in(&on_top)?);
        // A guest reports on its second serial port, and a microVM's config may allow only one.
        for name in ["SERIAL_8250_NR_UARTS", "SERIAL_8250_RUNTIME_UARTS"] {
            if ["0", "1"].contains(&wanted.get(name)) {
                wanted.set(name, "2");
            }
        }

        let mut required = Config::default();
        if spec.no_probe {
            wanted.0.remove("SCHED_PROBE");
        } else {
            for name in ["SCHED_PROBE", "RUST", "MODULES", "DEBUG_FS"] {
                required.set(name, "y");
            }
        }
        for addition in &spec.kconfig_add {
            required.add(
                &if addition.contains('=') && !Path::new(addition).exists() {
                    Config::parse(addition).context("--kconfig-add")?
                } else {
                    Config::users(addition)?
                },
            );
        }
        Ok(Self {
            target,
            wanted,
            required,
        })
    }

    pub fn all(&self) -> Config {
        let mut all = self.wanted.clone();
        all.add(&self.required);
        all
    }
}
