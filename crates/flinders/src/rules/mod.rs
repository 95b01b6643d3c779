//! The two sets of rules. [`Rules`] holds their numbers, and [`Rulebook`] is all else in which they differ.

mod modern;
mod rulebook;

use flinders_math::{classic::Generator, digest};

pub(crate) use rulebook::{Appearance, Rulebook};

/// The units, rounding, limits and generators that flights follow.
///
/// | | [`modern`](Self::modern), the default | [`classic`](Self::classic) |
/// |---|---|---|
/// | For | looking right with no tuning | a 1998 PlayStation game's numbers, quirks and all |
/// | Space | metres, +y up | whole units, +y down |
/// | Time | a fixed step at any rate | 300 ticks a second, in steps that may vary |
/// | Thresholds | [`WorldDef::capacity`](crate::WorldDef::capacity) | 10 shards, 64 flights, 32 sequences |
#[derive(Clone, Debug, PartialEq)]
pub struct Rules {
    pub(crate) rounding: Rounding,
    /// Where behaviour differs by more than numbers, this being present makes the choice.
    pub(crate) classic: Option<ClassicRules>,
}

/// How a velocity becomes whole units of position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rounding {
    pub fraction_bits: u32,
    /// Whether the fraction that is shifted out goes into the next step.
    pub carries: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ClassicRules {
    pub ticks_per_second: u32,
    pub shard_slots: u32,
    pub flight_slots: u32,
    pub sequence_slots: u32,
    pub direction_stream: Generator,
    pub preset_stream: Generator,
    pub game_stream: Generator,
}

digest!(Rules { rounding, classic });
digest!(Rounding { fraction_bits, carries });
digest!(ClassicRules {
    ticks_per_second,
    shard_slots,
    flight_slots,
    sequence_slots,
    direction_stream,
    preset_stream,
    game_stream
});

impl Rounding {
    pub(crate) const MODERN: Self = Self { fraction_bits: 8, carries: true };
}

impl Default for Rules {
    fn default() -> Self {
        Self::modern()
    }
}

impl Rules {
    /// The rules for new games.
    pub fn modern() -> Self {
        Self { rounding: Rounding::MODERN, classic: None }
    }

    /// The rules for ports.
    pub fn classic() -> Self {
        let classic = ClassicRules {
            ticks_per_second: 300,
            shard_slots: 10,
            flight_slots: 64,
            sequence_slots: 32,
            direction_stream: Generator::effect(1_092_843),
            preset_stream: Generator::effect(48_732),
            game_stream: Generator::effect(0x02dc_f1a5),
        };
        Self { rounding: Rounding { fraction_bits: 6, carries: false }, classic: Some(classic) }
    }

    /// Whether these are the classic rules.
    pub fn is_classic(&self) -> bool {
        self.classic.is_some()
    }

    /// The direction against gravity.
    pub fn up(&self) -> [f32; 3] {
        [0.0, self.rulebook().up()[1].signum() as f32, 0.0]
    }

    /// The one place where the two sets part.
    #[inline]
    pub(crate) fn rulebook(&self) -> &'static dyn Rulebook {
        if self.is_classic() { &crate::classic::Classic } else { &modern::Modern }
    }
}
