//! Balls and capsules. A capsule's axis is along y, and a ball is one whose axis has no length.

use flinders_math::{ONE, UNIT_BITS, Vector, isqrt};

use super::collider::{Touch, touch_plane};

#[derive(Clone, Copy)]
pub(super) struct Round {
    pub radius: i64,
    pub half_length: i64,
}

impl Round {
    /// From the nearest point of its axis.
    #[inline(always)]
    fn outwards(self, point: Vector) -> Vector {
        Vector { y: point.y - point.y.clamp(-self.half_length, self.half_length), ..point }
    }

    /// Below 0 inside.
    #[inline(always)]
    pub(super) fn distance(self, point: Vector) -> i64 {
        self.outwards(point).length() - self.radius
    }

    pub(super) fn touch(self, from: Vector, to: Vector, reach: i64) -> Option<Touch> {
        if self.distance(from) < 0 {
            return None;
        }
        let normal = self.enter(from, to).map(|(_, normal)| normal).or_else(|| self.outwards(to).try_normalize())?;
        let touch =
            touch_plane(normal, self.radius + ((normal.y.abs() * self.half_length) >> UNIT_BITS), from, to, reach)?;
        Some(Touch { start: if touch.crossing.is_some() { touch.start } else { self.distance(from) }, ..touch })
    }

    /// The fraction of the way at which a segment that starts outside enters it, and the normal there.
    pub(super) fn enter(self, from: Vector, to: Vector) -> Option<(i64, Vector)> {
        if self.half_length == 0 {
            return enter_ball(self.radius, from, to);
        }
        let level = |point: Vector| Vector { y: 0, ..point };
        let side = enter_ball(self.radius, level(from), level(to));
        let side = side.filter(|&(time, _)| (from + (to - from).scale(time)).y.abs() <= self.half_length);
        let end = |y: i64| enter_ball(self.radius, from - Vector::new(0, y, 0), to - Vector::new(0, y, 0));
        let entries = [side, end(self.half_length), end(-self.half_length)];
        entries.into_iter().flatten().min().filter(|_| self.distance(from) >= 0)
    }
}

fn enter_ball(radius: i64, from: Vector, to: Vector) -> Option<(i64, Vector)> {
    let (heading, length) = ((to - from).try_normalize()?, (to - from).length());
    let nearest = -from.along(heading);
    let miss = (from + heading.scale(nearest)).length();
    if from.length() < radius || nearest <= 0 || miss > radius {
        return None;
    }
    let distance = (nearest - isqrt((radius * radius - miss * miss) as u64) as i64).max(0);
    let normal = (from + heading.scale(distance)).try_normalize().unwrap_or(-heading);
    (distance <= length).then(|| (((distance << UNIT_BITS) / length).min(ONE), normal))
}
