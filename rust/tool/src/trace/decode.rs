// SPDX-License-Identifier: GPL-2.0

//! One machine instruction: what it says, where it goes, and whether it is a costly one.

use anyhow::{anyhow, ensure, Result};
use iced_x86::{DecoderOptions, FlowControl, Formatter, GasFormatter, Mnemonic as M};
use yaxpeax_arch::{Decoder as _, U8Reader};
use yaxpeax_arm::armv8::a64::{InstDecoder, Operand};

pub type Decoder = fn(address: u64, bytes: &[u8]) -> Result<Instruction>;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Call,
    Return,
    /// Reads the cycle counter.
    Stamp,
    Other,
}

#[derive(Clone)]
pub struct Instruction {
    pub address: u64,
    pub length: u64,
    pub text: String,
    pub kind: Kind,
    /// Of a direct jump or call.
    pub target: Option<u64>,
    /// The class of an instruction that costs far more than most.
    pub costly: Option<&'static str>,
}

pub fn x86(address: u64, bytes: &[u8]) -> Result<Instruction> {
    let decoded = iced_x86::Decoder::with_ip(64, bytes, address, DecoderOptions::NONE).decode();
    ensure!(
        !decoded.is_invalid(),
        "cannot decode the instruction at {address:#x}"
    );
    let (mut formatter, mut text) = (GasFormatter::new(), String::new());
    formatter.options_mut().set_uppercase_hex(false);
    formatter.format(&decoded, &mut text);

    let in_memory = decoded
        .op_kinds()
        .any(|kind| kind == iced_x86::OpKind::Memory);
    let costly = match decoded.mnemonic() {
        _ if decoded.has_lock_prefix() => Some("locked"),
        M::Xchg if in_memory => Some("locked"),
        M::Lfence | M::Mfence | M::Sfence | M::Serialize | M::Cpuid => Some("fence"),
        M::Swapgs => Some("swapgs"),
        M::Mov if decoded.op0_register().is_cr() => Some("control_register_write"),
        M::Wrmsr | M::Wrmsrns => Some("msr_write"),
        M::Wrfsbase | M::Wrgsbase => Some("segment_base_write"),
        _ if decoded.is_save_restore_instruction() => Some("state_save"),
        _ => None,
    };
    Ok(Instruction {
        address,
        length: decoded.len() as u64,
        text,
        kind: match decoded.flow_control() {
            FlowControl::Call | FlowControl::IndirectCall => Kind::Call,
            FlowControl::Return => Kind::Return,
            _ if decoded.mnemonic() == M::Rdtsc => Kind::Stamp,
            _ => Kind::Other,
        },
        target: Some(decoded.near_branch_target()).filter(|&target| target != 0),
        costly,
    })
}

pub fn arm64(address: u64, bytes: &[u8]) -> Result<Instruction> {
    /// `mrs Xt, cntvct_el0`, without its register.
    const READ_COUNTER: [u8; 3] = [0xe0, 0x3b, 0xd5];
    let decoded = InstDecoder::default().decode(&mut U8Reader::new(bytes));
    let decoded = decoded.map_err(|error| anyhow!("cannot decode {address:#x}: {error}"))?;
    let text = decoded.to_string();
    let mnemonic = text.split(' ').next().unwrap_or_default();
    let is_one_of = |starts: &[&str]| starts.iter().any(|start| mnemonic.starts_with(start));

    let atomic = [
        "cas", "swp", "ldadd", "ldclr", "ldset", "stadd", "stclr", "stset", "stx", "stlx",
    ];
    let classes: [(&[&str], _); 3] = [
        (&atomic, "locked"),
        (&["dmb", "dsb", "isb"], "fence"),
        (&["msr"], "control_register_write"),
    ];
    let offset = decoded.operands.iter().find_map(|operand| match operand {
        Operand::PCOffset(offset) if !is_one_of(&["adr", "ldr"]) => Some(*offset),
        _ => None,
    });
    Ok(Instruction {
        address,
        length: 4,
        kind: match mnemonic {
            _ if is_one_of(&["bl"]) => Kind::Call,
            _ if is_one_of(&["ret"]) => Kind::Return,
            _ if bytes[1..4] == READ_COUNTER && bytes[0] >> 5 == 2 => Kind::Stamp,
            _ => Kind::Other,
        },
        target: offset.map(|offset| address.wrapping_add_signed(offset)),
        costly: classes
            .iter()
            .find(|(starts, _)| is_one_of(starts))
            .map(|class| class.1),
        text,
    })
}
