//! The distance between two convex shapes, by Gilbert, Johnson and Keerthi's method; and how deep they overlap.

use fearless_simd::{Level, Simd, dispatch};

use super::simplex::{Simplex, Vertex};
use crate::Vec3;
use crate::shape::Hull;

const MOST_ROUNDS: usize = 20;
/// Distances are found to this share of a skin.
const PRECISION: f32 = 0.03;

pub(super) trait Convex {
    /// Its farthest point in a direction.
    fn support<S: Simd>(&self, simd: S, direction: Vec3) -> Vec3;
    /// The unit normals of its faces.
    fn normals(&self) -> impl Iterator<Item = Vec3>;
}

impl Convex for Hull<'_> {
    #[inline(always)]
    fn support<S: Simd>(&self, simd: S, direction: Vec3) -> Vec3 {
        Hull::support(self, simd, direction)
    }

    fn normals(&self) -> impl Iterator<Item = Vec3> {
        Hull::normals(self)
    }
}

/// A segment.
impl Convex for [Vec3; 2] {
    #[inline(always)]
    fn support<S: Simd>(&self, _: S, direction: Vec3) -> Vec3 {
        self[usize::from((self[1] - self[0]).dot(direction) > 0.0)]
    }

    fn normals(&self) -> impl Iterator<Item = Vec3> {
        core::iter::empty()
    }
}

/// A hull, and something that it may meet. Points are measured from the centre of the hull's body.
pub(super) struct Pair<'a, B> {
    pub hull: &'a Hull<'a>,
    pub other: &'a B,
    /// The point that the other is measured from.
    pub origin: Vec3,
    /// Both together.
    pub skins: f32,
    /// The thinner one, which sets the precision.
    pub skin: f32,
}

/// Where two shapes are nearest when they first meet.
#[derive(Clone, Copy, Debug)]
pub(super) struct Approach {
    /// Of unit length, from the other to the hull.
    pub normal: Vec3,
    /// Between the skins, once the hull has moved by `shift`.
    pub gap: f32,
    pub on_other: Vec3,
    pub shift: Vec3,
}

enum Distance {
    Far,
    Apart(Approach),
    Overlapping,
}

impl<B: Convex> Pair<'_, B> {
    /// Follows the hull along `way` until it is within `slack` of the other, if it ever is. `guess` is roughly
    /// from the other to the hull. The normal is the one at the meeting, so a near miss is no hit.
    #[inline(always)]
    pub(super) fn approach<S: Simd>(&self, simd: S, guess: Vec3, way: Vec3, slack: f32) -> Option<Approach> {
        let (mut guess, mut time, mut found) = (guess, 0.0, None);
        for _ in 0..4 {
            let approach = match self.distance(simd, way * time, guess, way * (1.0 - time), self.skins + slack) {
                Distance::Far => return None,
                Distance::Overlapping if found.is_some() => return found,
                Distance::Overlapping => return Some(self.penetration(simd, guess)),
                Distance::Apart(approach) => approach,
            };
            if approach.gap <= slack {
                return Some(approach);
            }
            let closing = -way.dot(approach.normal);
            if closing * (1.0 - time) <= approach.gap - slack {
                return None;
            }
            time = f32::min(time + (approach.gap - slack / 2.0) / closing, 1.0);
            (guess, found) = (approach.normal, Some(approach));
        }
        found
    }

    #[inline(always)]
    fn vertex<S: Simd>(&self, simd: S, shift: Vec3, direction: Vec3) -> Vertex {
        let on_other = self.other.support(simd, direction) + self.origin;
        Vertex { point: self.hull.support(simd, -direction) + shift - on_other, on_other }
    }

    /// It is far once some direction shows that it cannot come within `reach`, even by moving along `way`.
    #[inline(always)]
    fn distance<S: Simd>(&self, simd: S, shift: Vec3, guess: Vec3, way: Vec3, reach: f32) -> Distance {
        let precision = self.skin * PRECISION;
        // No direction is made of unit length, so that no search waits for a square root.
        let mut direction = if guess.square() > 1e-14 { guess } else { Vec3::Y };
        let (mut length, mut square, mut simplex) = (direction.length(), f32::MAX, None::<Simplex>);
        for _ in 0..MOST_ROUNDS {
            let vertex = self.vertex(simd, shift, direction);
            let (least, closing) = (vertex.point.dot(direction), way.dot(direction));
            if least + if closing < 0.0 { closing } else { 0.0 } > reach * length {
                return Distance::Far;
            }
            if square - least <= precision * length {
                break;
            }
            let (next, is_inside) = match &simplex {
                Some(simplex) => simplex.with(simd, vertex),
                None => (Simplex::point(vertex), false),
            };
            let next_square = next.nearest.point.square();
            if (is_inside & (least <= 0.0)) | (next_square < precision * precision) {
                return Distance::Overlapping;
            }
            if next_square >= square {
                break;
            }
            (direction, square, length, simplex) =
                (next.nearest.point, next_square, libm::sqrtf(next_square), Some(next));
        }
        let Some(Simplex { nearest: Vertex { on_other, .. }, .. }) = simplex else { return Distance::Far };
        Distance::Apart(Approach { normal: direction * (1.0 / length), gap: length - self.skins, on_other, shift })
    }

    #[inline(always)]
    fn along<S: Simd>(&self, simd: S, normal: Vec3) -> Approach {
        let Vertex { point, on_other } = self.vertex(simd, Vec3::ZERO, normal);
        Approach { normal, gap: point.dot(normal) - self.skins, on_other, shift: Vec3::ZERO }
    }

    /// The best of the faces' normals, bettered by drawing the shapes apart along it and measuring again.
    #[cold]
    fn penetration<S: Simd>(&self, simd: S, guess: Vec3) -> Approach {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut best = self.along(simd, guess.try_normalize().unwrap_or(Vec3::Y));
                // A face that looks away from the other shape is hardly ever the way out.
                let normals = self.hull.normals().map(|normal| -normal).chain(self.other.normals());
                let likely = best.normal;
                for normal in normals.filter(|normal| normal.dot(likely) > -0.2) {
                    best = Some(self.along(simd, normal)).filter(|next| next.gap > best.gap).unwrap_or(best);
                }
                for _ in 0..3 {
                    let apart = best.normal * -best.gap;
                    let Distance::Apart(next) = self.distance(simd, apart, best.normal, Vec3::ZERO, 1e9) else { break };
                    let gap = next.gap - apart.dot(next.normal);
                    let is_settled = gap < best.gap + self.skin;
                    best = Approach { gap, shift: Vec3::ZERO, ..next };
                    if is_settled {
                        break;
                    }
                }
                best
            },
        )
    }
}

/// Whether two shapes are within a distance of each other.
pub(super) fn come_within(one: impl Fn(Vec3) -> Vec3, other: impl Fn(Vec3) -> Vec3, reach: f32) -> bool {
    let (mut simplex, mut normal, mut length) = (None::<Simplex>, Vec3::Y, f32::MAX);
    for _ in 0..2 * MOST_ROUNDS {
        let vertex = Vertex { point: one(-normal) - other(normal), on_other: Vec3::ZERO };
        let least = vertex.point.dot(normal);
        if least > reach {
            return false;
        }
        let with = |simplex: Simplex| dispatch!(Level::baseline(), simd => simplex.with(simd, vertex));
        let (next, is_inside) = simplex.map_or((Simplex::point(vertex), false), with);
        let next_length = if is_inside && least <= 0.0 { 0.0 } else { next.nearest.point.length() };
        if next_length <= reach.max(1e-6) || next_length >= length {
            return next_length <= reach + 1e-5;
        }
        (simplex, length, normal) = (Some(next), next_length, next.nearest.point * (1.0 / next_length));
    }
    false
}
