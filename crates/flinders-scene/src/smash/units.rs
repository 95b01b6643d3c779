//! How large a model really is, which decides how fast its pieces seem to fall.

use std::ops::RangeInclusive;

/// From corner to corner: from a die to a large house. A model of such a size is believed.
const PLAUSIBLE_METRES: RangeInclusive<f32> = 0.02..=64.0;
/// Centimetres and millimetres, in which the rest are mostly made.
const USUAL_UNITS_PER_METRE: [f32; 2] = [100.0, 1000.0];
/// A guess at those must leave the model between the size of a bucket and that of a lorry.
const LIKELY_METRES: RangeInclusive<f32> = 0.5..=10.0;
/// The size that throws are tuned for, and that a model is taken to be when nothing else fits.
const USUAL_METRES: f32 = 3.0;

/// The units of a lone model.
///
/// ```
/// use flinders_scene::Units;
///
/// assert_eq!(Units::guess(1.2, false).per_metre, 1.0);
/// assert_eq!(Units::guess(180.0, false).per_metre, 100.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Units {
    /// How many of them make a metre.
    pub per_metre: f32,
    /// Whether that is a guess that the user should be told of. Metres, for a model that could well be in them, are not.
    pub is_guess: bool,
}

impl Units {
    /// Each usual unit of length, and how many of it make a metre.
    pub const NAMED: [(&str, f32); 5] =
        [("m", 1.0), ("cm", 100.0), ("mm", 1000.0), ("in", 1.0 / 0.0254), ("ft", 1.0 / 0.3048)];

    /// Units that are known.
    pub fn given(per_metre: f32) -> Self {
        Self { per_metre, is_guess: false }
    }

    /// For a model that is `diagonal` from corner to corner. One made for the console is never in metric units.
    pub fn guess(diagonal: f32, is_from_console: bool) -> Self {
        if !is_from_console && PLAUSIBLE_METRES.contains(&diagonal) || diagonal == 0.0 {
            return Self::given(1.0);
        }
        let is_likely = |per_metre: &f32| !is_from_console && LIKELY_METRES.contains(&(diagonal / per_metre));
        let per_metre = USUAL_UNITS_PER_METRE.into_iter().find(is_likely).unwrap_or(diagonal / USUAL_METRES);
        Self { per_metre, is_guess: true }
    }

    /// How long such a model's break takes, and how fast its pieces go, beside those of the usual size. Under the same
    /// gravity, both go by the root of the size if the pieces are to land as many of its lengths away.
    pub fn tempo(self, diagonal: f32) -> f32 {
        (diagonal / self.per_metre / USUAL_METRES).sqrt()
    }
}
