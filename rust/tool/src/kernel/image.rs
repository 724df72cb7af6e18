// SPDX-License-Identifier: GPL-2.0

//! What a vmlinux says about its own code.

use anyhow::{Context, Result};
use object::{Object, ObjectSection, ObjectSymbol, ReadCache, SectionKind, SymbolKind};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    fs,
    path::Path,
};

/// The parts of `.text` that the linker script marks, with the stem of their markers.
const REGIONS: [(&str, &str); 4] = [
    (".sched.text", "__sched_text"),
    (".noinstr.text", "__noinstr_text"),
    (".spinlock.text", "__lock_text"),
    (".entry.text", "__entry_text"),
];

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Function {
    pub bytes: u64,
    pub section: String,
}

pub struct Image {
    pub text_bytes: u64,
    /// A hash of all code and data, but not of line numbers.
    pub contents: String,
    /// By the name in the source: the parts that a compiler splits off or clones are summed.
    pub functions: BTreeMap<String, Function>,
    addresses: HashMap<String, u64>,
    names: BTreeMap<u64, String>,
}

/// `finish_task_switch` for `finish_task_switch.isra.0`, `.constprop.1`, `.cold` or `.llvm.123`.
pub fn source_name(symbol: &str) -> &str {
    symbol.split('.').next().unwrap_or(symbol)
}

pub fn build_id(vmlinux: &Path) -> Result<String> {
    let file = ReadCache::new(fs::File::open(vmlinux)?);
    let id = object::File::parse(&file)?
        .build_id()?
        .context("vmlinux has no build id")?;
    Ok(hex::encode(id))
}

pub fn symbol_addresses<const N: usize>(
    vmlinux: &Path,
    names: [&str; N],
) -> Result<[Option<u64>; N]> {
    let bytes = fs::read(vmlinux)?;
    let elf = object::File::parse(&*bytes)?;
    Ok(names.map(|name| Some(elf.symbol_by_name(name)?.address())))
}

impl Image {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&fs::read(path)?).with_context(|| format!("reading {}", path.display()))
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let elf = object::File::parse(bytes)?;
        let mut image = Self {
            text_bytes: elf.section_by_name(".text").context("no .text")?.size(),
            contents: String::new(),
            functions: BTreeMap::new(),
            addresses: HashMap::new(),
            names: BTreeMap::new(),
        };
        let mut hash = Sha256::new();
        for section in elf.sections() {
            if section.kind() == SectionKind::Text
                || [".data", ".rodata"].contains(&section.name()?)
            {
                hash.update(section.data()?);
            }
        }
        image.contents = hex::encode(hash.finalize());

        let mut code = Vec::new();
        for symbol in elf.symbols() {
            let section = symbol
                .section_index()
                .and_then(|it| elf.section_by_index(it).ok());
            let name = symbol.name()?;
            let is_padding = name.is_empty()
                || ["__pfx_", "__cfi_", "$"]
                    .iter()
                    .any(|it| name.starts_with(it));
            if let Some(section) =
                section.filter(|it| it.kind() == SectionKind::Text && !is_padding)
            {
                image.addresses.insert(name.into(), symbol.address());
                code.push((symbol, name, section.name()?));
            }
        }
        // The largest symbol names an address, and the largest part of a function its section.
        code.sort_by_key(|(symbol, ..)| Reverse(symbol.size()));
        for (symbol, name, section) in code {
            let name = format!("{:#}", rustc_demangle::demangle(source_name(name)));
            image.names.entry(symbol.address()).or_insert(name.clone());
            if symbol.kind() == SymbolKind::Text && symbol.size() > 0 {
                let section = image.region_of(symbol.address()).unwrap_or(section).into();
                let function = image
                    .functions
                    .entry(name)
                    .or_insert(Function { bytes: 0, section });
                function.bytes += symbol.size();
            }
        }
        Ok(image)
    }

    fn region_of(&self, address: u64) -> Option<&'static str> {
        REGIONS.iter().find_map(|(name, stem)| {
            let marker = |end| self.addresses.get(&format!("{stem}_{end}")).copied();
            (marker("start")?..marker("end")?)
                .contains(&address)
                .then_some(*name)
        })
    }

    /// The entry of a function, under whatever suffix the compiler gave it.
    pub fn address_of(&self, function: &str) -> Option<u64> {
        self.addresses.get(function).copied().or_else(|| {
            let is_entry = |name: &str| source_name(name) == function && !name.contains(".cold");
            let clones = self.addresses.iter().filter(|(name, _)| is_entry(name));
            clones.map(|(_, &address)| address).min()
        })
    }

    /// The symbol that `address` lies in, and the offset into it.
    pub fn locate(&self, address: u64) -> (&str, u64) {
        let before = self.names.range(..=address).next_back();
        match before.filter(|_| self.names.range(address..).next().is_some()) {
            Some((start, name)) => (name, address - start),
            None => ("(outside vmlinux)", 0),
        }
    }

    pub fn function_bytes(&self) -> u64 {
        self.functions.values().map(|function| function.bytes).sum()
    }
}
