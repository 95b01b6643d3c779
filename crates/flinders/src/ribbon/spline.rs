//! A smooth curve through samples that are a tick apart.

use crate::geometry::Vec3;

/// A slope is kept to this many of the shorter of its two chords, so that the curve does not overshoot a stop.
const STEEPEST: f64 = 2.0;
/// A curve is drawn with chords that each turn by about this many radians.
const BEND: f64 = 0.1;
const MOST_CHORDS: f64 = 16.0;

/// The cubic between two samples.
#[derive(Clone, Copy)]
pub(super) struct Segment {
    ends: [Vec3; 2],
    slopes: [Vec3; 2],
}

impl Segment {
    /// From the sample `index` to the next, of `count` that are real.
    pub(super) fn new(sample: impl Fn(usize) -> Vec3, index: usize, count: usize) -> Self {
        let ends = [sample(index), sample(index + 1)];
        let chord = ends[1] - ends[0];
        let slope = |other: Vec3| {
            let mean = (chord + other) / 2.0;
            let limit = STEEPEST * STEEPEST * chord.dot(chord).min(other.dot(other));
            if mean.dot(mean) > limit { mean * libm::sqrt(limit / mean.dot(mean)) } else { mean }
        };
        let before = index.checked_sub(1).map(|earlier| slope(ends[0] - sample(earlier)));
        let after = (index + 2 < count).then(|| slope(sample(index + 2) - ends[1]));
        // At an end of the curve, the slope is the other one mirrored in the chord, as on a circle.
        let mirrored = |known: Option<Vec3>| match (known, chord.try_normalize()) {
            (Some(known), Some(unit)) => known - known.reject(unit) * 2.0,
            _ => chord,
        };
        Self { ends, slopes: [before.unwrap_or_else(|| mirrored(after)), after.unwrap_or_else(|| mirrored(before))] }
    }

    /// How many chords it needs.
    pub(super) fn chords(&self) -> f64 {
        let chord = self.ends[1] - self.ends[0];
        let bend = self.slopes.map(|slope| slope.cross(chord).length()).iter().sum::<f64>() / chord.dot(chord);
        if bend > 0.0 { (bend / BEND).min(MOST_CHORDS) } else { 0.0 }
    }

    pub(super) fn at(&self, share: f64) -> Vec3 {
        let ([from, to], [leaving, arriving], rest) = (self.ends, self.slopes, 1.0 - share);
        from.lerp(to, share * share * (3.0 - 2.0 * share)) + (leaving * rest - arriving * share) * (share * rest)
    }

    /// For an arm that swings: its length changes evenly, so that its end keeps to the arc.
    pub(super) fn arm_at(&self, share: f64) -> Vec3 {
        let length = self.ends[0].length() * (1.0 - share) + self.ends[1].length() * share;
        self.at(share).try_normalize().map_or(Vec3::ZERO, |unit| unit * length)
    }
}
