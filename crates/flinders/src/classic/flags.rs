use crate::Blend;
use crate::collide::{DAMAGEABLE, LEVEL, OBJECTS};

/// A launch's flag word.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Flags(pub u32);

impl Flags {
    /// Gravity 13, hits the level, a random axis, and one bit whose use is unknown.
    pub(crate) const SHARD: u32 = 0xc01_0700;
    pub(crate) const DAMAGES: u32 = 0x8_0000;
    const SKIPS_THE_LEVEL: u32 = 0x1000_0000;

    fn has(self, bit: u32) -> bool {
        self.0 & bit != 0
    }

    fn kind(self) -> u32 {
        self.0 & 0xf
    }

    pub(crate) fn is_model(self) -> bool {
        matches!(self.kind(), 1 | 2 | 4)
    }

    pub(crate) fn is_quad(self) -> bool {
        matches!(self.kind(), 3 | 5..=11)
    }

    pub(crate) fn shares_sequence(self) -> bool {
        matches!(self.kind(), 3 | 8)
    }

    /// Such a kind also takes its radius as its half size, and blends additively.
    pub(crate) fn starts_sequence(self) -> bool {
        matches!(self.kind(), 7 | 9..=11)
    }

    /// The half size that the kind has whatever the launch says.
    pub(crate) fn fixed_half_size(self) -> Option<i32> {
        (self.kind() == 6).then_some(225)
    }

    pub(crate) fn takes_colour(self) -> bool {
        self.starts_sequence() || self.kind() == 1
    }

    pub(crate) fn growth(self, given: i32) -> i32 {
        if self.kind() == 11 { 256 } else { given }
    }

    pub(crate) fn gravity(self) -> i32 {
        match self.0 & 0xf00 {
            0x100 => -6,
            0x200 => -3,
            0x400 => 1,
            0x500 => 3,
            0x600 => 6,
            0x700 => 13,
            0x800 => 27,
            _ => 0,
        }
    }

    pub(crate) fn fade(self) -> i32 {
        match self.0 & 0x7000 {
            0x1000 => 19,
            0x2000 => 38,
            0x3000 => 57,
            0x4000 => 153,
            0x5000 => 9,
            _ => 0,
        }
    }

    /// That the damage bit alone meets only what can be damaged is a reading of the description.
    pub(crate) fn mask(self) -> u8 {
        let meets = [(0x1_0000, LEVEL), (0x2_0000, OBJECTS), (Self::DAMAGES, DAMAGEABLE)];
        let mask: u8 = meets.iter().filter(|(bit, _)| self.has(*bit)).map(|(_, mask)| mask).sum();
        if self.has(Self::SKIPS_THE_LEVEL) { mask & !LEVEL } else { mask }
    }

    pub(crate) fn ends_on(self, stopped: bool, turned: bool) -> bool {
        (stopped && self.has(0x100_0000)) || (turned && self.has(0x200_0000)) || self.has(0x2000_0000)
    }

    pub(crate) fn has_random_axis(self) -> bool {
        self.has(0x400_0000)
    }

    pub(crate) fn blend(self, face_word: u32) -> Blend {
        if self.starts_sequence() {
            Blend::Add
        } else if face_word & 0x200_0000 == 0 || self.kind() == 6 {
            // The console never draws a texel of 0, even on an opaque face.
            Blend::Mask
        } else {
            [Blend::Average, Blend::Add, Blend::Subtract, Blend::AddQuarter][(face_word >> 21 & 3) as usize]
        }
    }
}
