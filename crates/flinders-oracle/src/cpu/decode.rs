//! Instruction words to operations. The common ones get a kind each; the rest keep their word.

use super::{Cpu, GP};

/// Where results for `$zero`, and for instructions with no result, go.
pub(super) const SINK: u8 = 32;
/// In a branch's target: the delay slot runs only if it is taken.
pub(super) const LIKELY: u32 = 1;

#[derive(Clone, Copy)]
pub(crate) struct Word(pub(crate) u32);

impl Word {
    pub(crate) const fn opcode(self) -> u32 {
        self.0 >> 26
    }

    pub(crate) const fn rs(self) -> usize {
        (self.0 >> 21 & 31) as usize
    }

    pub(crate) const fn rt(self) -> usize {
        (self.0 >> 16 & 31) as usize
    }

    pub(crate) const fn rd(self) -> usize {
        (self.0 >> 11 & 31) as usize
    }

    pub(crate) const fn sa(self) -> usize {
        (self.0 >> 6 & 31) as usize
    }

    pub(crate) const fn function(self) -> u32 {
        self.0 & 63
    }

    pub(crate) const fn signed(self) -> u32 {
        self.0 as i16 as u32
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub(crate) enum Kind {
    Nop, Addiu, Slti, Sltiu, Andi, Ori, Xori, Lui, Daddiu,
    Addu, Subu, And, Or, Xor, Nor, Slt, Sltu, Daddu, Dsubu, Movz, Movn,
    Sll, Srl, Sra, Sllv, Srlv, Srav, Dsll, Dsrl, Dsra, Dsllv, Dsrlv, Dsrav,
    Mfhi, Mflo, Mult, Multu,
    Lb, Lbu, Lh, Lhu, Lw, Lwu, Ld, Lq, Lwc1,
    Sb, Sh, Sw, Sd, Sq, Swc1,
    Beq, Bne, Blez, Bgtz, Bltz, Bgez, Bltzal, Bgezal,
    /// On coprocessor `s`'s condition being `t`.
    BranchOnCoprocessor,
    J, Jal, Jr, Jalr, Return,
    /// This and the kinds after it have the whole word in `immediate`.
    Syscall,
    PartialLoad, Integer, Mmi, Cop0, Fpu, Gte, Vu0, Unknown,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Op {
    pub(crate) kind: Kind,
    /// The general register written. On the R3000A it is always right, as the load delay needs.
    pub(crate) d: u8,
    pub(crate) s: u8,
    pub(crate) t: u8,
    pub(crate) immediate: u32,
}

/// Where control may go after an instruction and its delay slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flow {
    Next,
    Either(u32),
    Jump(u32),
    Call(Option<u32>),
    /// A jump through a register other than `$ra`.
    Computed,
    Return,
}

impl Op {
    pub(crate) fn flow(self) -> Flow {
        use Kind::*;
        let target = self.immediate & !LIKELY;
        match self.kind {
            Beq if self.s == self.t => Flow::Jump(target),
            Bgez | Blez if self.s == 0 => Flow::Jump(target),
            Bgezal if self.s == 0 => Flow::Call(Some(target)),
            Beq | Bne | Blez | Bgtz | Bltz | Bgez | Bltzal | Bgezal | BranchOnCoprocessor => Flow::Either(target),
            J => Flow::Jump(target),
            Jal => Flow::Call(Some(target)),
            Jalr => Flow::Call(None),
            Jr => Flow::Computed,
            Return => Flow::Return,
            _ => Flow::Next,
        }
    }

    /// Whether it makes an address from `$gp`.
    pub(super) fn leans_on_gp(self) -> bool {
        use Kind::*;
        let addresses = matches!(
            self.kind,
            Addiu
                | Daddiu
                | Lb
                | Lbu
                | Lh
                | Lhu
                | Lw
                | Lwu
                | Ld
                | Lq
                | Lwc1
                | Sb
                | Sh
                | Sw
                | Sd
                | Sq
                | Swc1
                | PartialLoad
        );
        addresses && usize::from(self.s) == GP && self.d != self.s
    }

    /// Whether, on the R3000A, its result arrives one instruction late.
    pub(super) fn is_delayed_load(self, cpu: Cpu) -> bool {
        use Kind::*;
        cpu == Cpu::R3000 && self.d != SINK && matches!(self.kind, Lb | Lbu | Lh | Lhu | Lw | PartialLoad | Cop0 | Gte)
    }
}

fn op(word: Word, kind: Kind, destination: usize, immediate: u32) -> Op {
    let d = if destination == 0 { SINK } else { destination as u8 };
    Op { kind, d, s: word.rs() as u8, t: word.rt() as u8, immediate }
}

fn whole(word: Word, kind: Kind, destination: usize) -> Op {
    op(word, kind, destination, word.0)
}

/// `next` is the address of the instruction that runs after it, which branches are relative to.
pub(crate) fn decode(cpu: Cpu, word: Word, next: u32) -> Op {
    use Kind::*;
    let ee = cpu == Cpu::Ee;
    let target = next.wrapping_add(word.signed() << 2);
    let signed = |kind| op(word, kind, word.rt(), word.signed());
    let unsigned = |kind| op(word, kind, word.rt(), word.0 & 0xffff);
    let store = |kind| op(word, kind, 0, word.signed());
    let jump = next & 0xf000_0000 | (word.0 & 0x03ff_ffff) << 2;
    let comparison = [Beq, Bne, Blez, Bgtz][word.opcode() as usize & 3];
    match word.opcode() {
        0x00 => special(ee, word),
        0x01 => register_immediate(ee, word, target),
        0x02 => op(word, J, 0, jump),
        0x03 => op(word, Jal, 31, jump),
        0x04..=0x07 => op(word, comparison, 0, target),
        0x08 => whole(word, Integer, word.rt()),
        0x09 => signed(Addiu),
        0x0a => signed(Slti),
        0x0b => signed(Sltiu),
        0x0c => unsigned(Andi),
        0x0d => unsigned(Ori),
        0x0e => unsigned(Xori),
        0x0f => op(word, Lui, word.rt(), word.0 << 16),
        0x10..=0x12 => coprocessor(ee, word, target),
        0x20 => signed(Lb),
        0x21 => signed(Lh),
        0x22 | 0x26 => whole(word, PartialLoad, word.rt()),
        0x23 => signed(Lw),
        0x24 => signed(Lbu),
        0x25 => signed(Lhu),
        0x28 => store(Sb),
        0x29 => store(Sh),
        0x2a | 0x2e => whole(word, Integer, 0),
        0x2b => store(Sw),
        0x32 | 0x3a if !ee => whole(word, Gte, 0),
        _ if !ee => whole(word, Unknown, 0),
        0x14..=0x17 => op(word, comparison, 0, target | LIKELY),
        0x18 => whole(word, Integer, word.rt()),
        0x19 => signed(Daddiu),
        0x1a | 0x1b => whole(word, PartialLoad, word.rt()),
        0x1c => whole(word, Mmi, word.rd()),
        0x1e => signed(Lq),
        0x1f => store(Sq),
        0x27 => signed(Lwu),
        0x2c | 0x2d => whole(word, Integer, 0),
        // `cache` and `pref`: there are no caches.
        0x2f | 0x33 => store(Nop),
        0x31 => store(Lwc1),
        0x36 | 0x3e => whole(word, Vu0, 0),
        0x37 => signed(Ld),
        0x39 => store(Swc1),
        0x3f => store(Sd),
        _ => whole(word, Unknown, 0),
    }
}

fn special(ee: bool, word: Word) -> Op {
    use Kind::*;
    let kind = match word.function() {
        0x00 if word.rd() == 0 => Nop,
        0x00 => Sll,
        0x02 => Srl,
        0x03 => Sra,
        0x04 => Sllv,
        0x06 => Srlv,
        0x07 => Srav,
        0x08 => return op(word, if word.rs() == 31 { Return } else { Jr }, 0, 0),
        0x09 => Jalr,
        0x0c => return whole(word, Syscall, 0),
        0x0d | 0x11 | 0x13 | 0x1a | 0x1b => return whole(word, Integer, 0),
        0x10 => Mfhi,
        0x12 => Mflo,
        0x18 | 0x19 => return op(word, [Mult, Multu][word.0 as usize & 1], if ee { word.rd() } else { 0 }, 0),
        0x20 | 0x22 => return whole(word, Integer, word.rd()),
        0x21 => Addu,
        0x23 => Subu,
        0x24 => And,
        0x25 => Or,
        0x26 => Xor,
        0x27 => Nor,
        0x2a => Slt,
        0x2b => Sltu,
        _ if !ee => return whole(word, Unknown, 0),
        0x0a => Movz,
        0x0b => Movn,
        // `sync`
        0x0f => return op(word, Nop, 0, 0),
        0x14 => Dsllv,
        0x16 => Dsrlv,
        0x17 => Dsrav,
        0x28 | 0x2c | 0x2e => return whole(word, Integer, word.rd()),
        0x29 | 0x30..=0x34 | 0x36 => return whole(word, Integer, 0),
        0x2d => Daddu,
        0x2f => Dsubu,
        0x38 | 0x3c => Dsll,
        0x3a | 0x3e => Dsrl,
        0x3b | 0x3f => Dsra,
        _ => return whole(word, Unknown, 0),
    };
    op(word, kind, word.rd(), word.sa() as u32 + if word.function() >= 0x3c { 32 } else { 0 })
}

fn register_immediate(ee: bool, word: Word, target: u32) -> Op {
    use Kind::*;
    let (plain, linking) = [(Bltz, Bltzal), (Bgez, Bgezal)][word.rt() & 1];
    match word.rt() {
        0x10 | 0x11 => op(word, linking, 31, target),
        0x00 | 0x01 => op(word, plain, 0, target),
        // The R3000A looks at no other bits.
        _ if !ee => op(word, plain, 0, target),
        0x02 | 0x03 => op(word, plain, 0, target | LIKELY),
        0x12 | 0x13 => op(word, linking, 31, target | LIKELY),
        0x08..=0x0c | 0x0e | 0x18 | 0x19 => whole(word, Integer, 0),
        _ => whole(word, Unknown, 0),
    }
}

fn coprocessor(ee: bool, word: Word, target: u32) -> Op {
    let number = word.opcode() as usize & 3;
    let kinds = if ee { [Kind::Cop0, Kind::Fpu, Kind::Vu0] } else { [Kind::Cop0, Kind::Unknown, Kind::Gte] };
    match word.rs() {
        8 if kinds[number] != Kind::Unknown => {
            let likely = if ee && word.rt() & 2 != 0 { LIKELY } else { 0 };
            Op {
                kind: Kind::BranchOnCoprocessor,
                d: SINK,
                s: number as u8,
                t: word.rt() as u8 & 1,
                immediate: target | likely,
            }
        }
        0..=2 => whole(word, kinds[number], word.rt()),
        _ => whole(word, kinds[number], 0),
    }
}
