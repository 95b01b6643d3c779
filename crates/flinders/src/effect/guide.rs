//! What steers an effect while it runs: the host's word, and the way that its emitter has come.

use flinders_math::digest;

use crate::geometry::{Affine, Vec3};
use crate::space::EXTENT;
use crate::span::{FIXED_ONE, from_fixed, to_fixed};
use crate::stored::{COUNTS, UNIT, about_zero};
use crate::{Error, FlightId};

/// Factors for red, green, blue and alpha.
type Tint = [f32; 4];

definition! {
    /// Factors by which a game changes an effect while it runs, under modern rules.
    ///
    /// ```
    /// use flinders::{Effect, EffectDef, EmitDef, Layer, Tuning, World};
    ///
    /// let exhaust = Effect::new(EffectDef::default().layer(Layer::default().rate(60.0).life(9.0)))?;
    /// let mut world = World::default();
    /// let engine = world.emit(&exhaust, &EmitDef::default())?;
    /// world.tune_emitter(engine, &Tuning::default().rate(0.5))?;
    /// (0..60).for_each(|_| world.step());
    /// assert_eq!(world.flight_count(), 30);
    /// # Ok::<(), flinders::Error>(())
    /// ```
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Tuning: Default + Check {
        /// Multiplies how many flights are thrown from now on.
        pub rate: f32 = 1.0, in 0.0..=1000.0;
        /// Multiplies the speed of those thrown from now on, and all that the effect's own forces do.
        pub speed: f32 = 1.0, in 0.0..=1000.0;
        /// Multiplies the size at which all its flights, ribbons and lights are drawn, and that of new decals.
        pub size: f32 = 1.0, in 0.0..=1000.0;
        /// Multiplies their sRGB colour and alpha. Effects that its flights start take on the colour and the size.
        pub colour: Tint = [1.0; 4], in 0.0..=1000.0;
    }
}

/// A [`Tuning`] in fixed point.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Tuned {
    pub rate: i64,
    pub speed: i64,
    pub size: i64,
    pub colour: [i64; 4],
}

digest!(Tuned { rate, speed, size, colour });

const FACTORS: core::ops::RangeInclusive<i64> = 0..=1000 * FIXED_ONE;

stored!(Tuned as StoredTuned { rate: i64 = FACTORS, speed: i64 = FACTORS, size: i64 = FACTORS, colour: [i64; 4] = FACTORS });

impl Default for Tuned {
    fn default() -> Self {
        Self { rate: FIXED_ONE, speed: FIXED_ONE, size: FIXED_ONE, colour: [FIXED_ONE; 4] }
    }
}

impl Tuned {
    pub(super) fn new(tuning: &Tuning) -> Result<Self, Error> {
        tuning.check_ranges()?;
        let [rate, speed, size] = [tuning.rate, tuning.speed, tuning.size].map(to_fixed);
        Ok(Self { rate, speed, size, colour: tuning.colour.map(to_fixed) })
    }

    /// A colour times a curve's factors and its own.
    pub(crate) fn tint(&self, colour: [f32; 4], curve: [f32; 4]) -> [f32; 4] {
        [0, 1, 2, 3].map(|channel| colour[channel] * curve[channel] * from_fixed(self.colour[channel]) as f32)
    }
}

/// What the host has said of a running effect, besides where it is.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Guide {
    pub tuned: Tuned,
    /// How far the tuned rate has put its flows ahead of its age: a fine time.
    pub surplus: i64,
    /// Where its beams end.
    pub target: Option<[i32; 3]>,
    /// The flight that moves it.
    pub rides: Option<FlightId>,
}

digest!(Guide { tuned, surplus, target, rides });
stored_defaults!(StoredGuide: Guide::default());
stored!(Guide as StoredGuide {
    tuned: Tuned, surplus: i64 = about_zero(1 << 61), target: Option<[i32; 3]> = about_zero(EXTENT), rides: Option<FlightId>,
});

impl Guide {
    /// That of an effect which one of its flights starts.
    pub(super) fn handed_on(&self) -> Self {
        Self {
            tuned: Tuned { size: self.tuned.size, colour: self.tuned.colour, ..Tuned::default() },
            ..Self::default()
        }
    }
}

/// An emitter's mouth, and its axes as unit vectors.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Frame {
    pub origin: [i32; 3],
    pub axes: [[i32; 3]; 3],
}

digest!(Frame { origin, axes });
stored!(Frame as StoredFrame { origin: [i32; 3], axes: [[i32; 3]; 3] = about_zero(UNIT) });

impl Frame {
    pub(crate) fn affine(&self) -> Affine {
        Affine { axes: self.axes.map(Vec3::of_unit), origin: Vec3::of(self.origin) }
    }
}

/// How an emitter moved in the last step. Only one whose effect needs to know has it.
#[derive(Clone, Copy)]
pub(crate) struct Course {
    /// At the start and at the end, as is the next.
    pub frames: [Frame; 2],
    /// How far it has gone in all, times its tuned rate.
    pub travelled: [u64; 2],
    /// As the emitter's, but it goes on when that has nothing more to throw.
    pub age: u64,
}

digest!(Course { frames, travelled, age });
stored!(Course as StoredCourse { frames: [Frame; 2], travelled: [u64; 2] = COUNTS, age: u64 = COUNTS });

impl Course {
    pub(super) fn at(frame: Frame, age: u64) -> Self {
        Self { frames: [frame; 2], travelled: [0; 2], age }
    }

    pub(super) fn advance(&mut self, frame: Frame, rate: i64) {
        let ([_, last], [_, travelled]) = (self.frames, self.travelled);
        let way = (Vec3::of(frame.origin) - Vec3::of(last.origin)).length() * from_fixed(rate);
        let travelled = [travelled, travelled + libm::rint(way) as u64];
        *self = Self { frames: [last, frame], travelled, age: self.age + crate::time::TICK };
    }

    /// What the step did to a point that is fixed to the emitter, if it did anything.
    pub(super) fn carry(&self) -> Option<Affine> {
        let [before, after] = Some(self.frames).filter(|[before, after]| before != after)?;
        Some(before.affine().inverse()?.then(&after.affine()))
    }
}
