//! MIPS relocations, as the System V ABI's supplement gives them.

use object::elf;

use super::file::{Binding, File, Section};

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Word,
    Jump,
    High,
    Low,
    FromGp,
    Branch,
}

/// A word that uses a symbol's address.
pub(super) struct Use {
    field: Field,
    word: u32,
    pub(super) addend: u32,
}

pub(super) fn reaches(base: u32, target: u32) -> bool {
    i16::try_from(target.wrapping_sub(base) as i32).is_ok()
}

const fn low_half(word: u32) -> u32 {
    word as i16 as u32
}

impl Use {
    /// `None` for a relocation that is only a hint.
    pub(super) fn read(file: &File, section: &Section, position: usize) -> Result<Option<Self>, String> {
        let relocation = section.relocations[position];
        let word_at =
            |offset: u32| section.bytes[offset as usize..].first_chunk().map_or(0, |word| u32::from_le_bytes(*word));
        let word = word_at(relocation.offset);
        let (field, addend) = match relocation.kind {
            elf::R_MIPS_NONE | elf::R_MIPS_JALR => return Ok(None),
            elf::R_MIPS_32 => (Field::Word, word),
            elf::R_MIPS_26 => (Field::Jump, word << 6 >> 4),
            elf::R_MIPS_HI16 => {
                // The rest of its addend is in the next low half of the same symbol.
                let mut later = section.relocations[position..].iter();
                let low = later.find(|low| low.kind == elf::R_MIPS_LO16 && low.symbol == relocation.symbol);
                (Field::High, (word << 16).wrapping_add(low.map_or(0, |low| low_half(word_at(low.offset)))))
            }
            elf::R_MIPS_LO16 => (Field::Low, low_half(word)),
            elf::R_MIPS_GPREL16 | elf::R_MIPS_LITERAL => (Field::FromGp, low_half(word)),
            elf::R_MIPS_PC16 => (Field::Branch, low_half(word) << 2),
            elf::R_MIPS_GOT16 | elf::R_MIPS_CALL16 | elf::R_MIPS_GPREL32 | elf::R_MIPS_GOT_DISP..=elf::R_MIPS_SUB => {
                return Err("it is position-independent: compile it with -mno-abicalls -fno-pic".into());
            }
            kind => return Err(format!("it has a relocation of type {kind}, which no console's compiler uses")),
        };
        let is_local = file.symbols[relocation.symbol].binding == Binding::Local;
        let assumed = if field == Field::FromGp && is_local { file.assumed_gp } else { 0 };
        let addend = relocation.addend.map_or(addend, |addend| addend as u32).wrapping_add(assumed);
        Ok(Some(Self { field, word, addend }))
    }

    pub(super) fn is_call(&self) -> bool {
        matches!(self.field, Field::Jump | Field::Branch)
    }

    pub(super) fn is_from_gp(&self) -> bool {
        self.field == Field::FromGp
    }

    const fn mask(&self) -> u32 {
        match self.field {
            Field::Word => u32::MAX,
            Field::Jump => 0x03ff_ffff,
            _ => 0xffff,
        }
    }

    pub(super) const fn cleared(&self) -> u32 {
        self.word & !self.mask()
    }

    /// The word at `place`, unless a branch cannot reach `target`.
    pub(super) fn apply(&self, place: u32, target: u32, gp: u32) -> Option<u32> {
        let bits = match self.field {
            Field::Word | Field::Low => target,
            Field::Jump => target >> 2,
            Field::High => target.wrapping_add(0x8000) >> 16,
            Field::FromGp => target.wrapping_sub(gp),
            Field::Branch => i16::try_from(target.wrapping_sub(place) as i32 >> 2).ok()? as u32,
        };
        Some(self.cleared() | bits & self.mask())
    }

    /// The instruction with `$zero` in place of `$gp`, for a target in the window.
    pub(super) const fn rebased_on_zero(&self, target: u32) -> u32 {
        self.word & 0xfc1f_0000 | target & 0xffff
    }
}
