//! The distance between two convex shapes, by Gilbert, Johnson and Keerthi's method; and how deep they overlap.

use crate::Vec3;
use crate::shape::Hull;

const MOST_ROUNDS: usize = 20;
/// Distances are found to this share of a skin.
const PRECISION: f32 = 0.03;

pub(super) trait Convex {
    /// Its farthest point in a direction.
    fn support(&self, direction: Vec3) -> Vec3;
    /// The unit normals of its faces.
    fn normals(&self) -> impl Iterator<Item = Vec3>;
}

impl Convex for Hull<'_> {
    #[inline(always)]
    fn support(&self, direction: Vec3) -> Vec3 {
        Hull::support(self, direction)
    }

    fn normals(&self) -> impl Iterator<Item = Vec3> {
        Hull::normals(self)
    }
}

/// A segment.
impl Convex for [Vec3; 2] {
    #[inline(always)]
    fn support(&self, direction: Vec3) -> Vec3 {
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

/// A point of the shapes' difference, and the other's share in it.
#[derive(Clone, Copy, Default)]
struct Vertex {
    point: Vec3,
    on_other: Vec3,
}

/// The fewest vertices whose hull holds the nearest point so far.
#[derive(Clone, Copy, Default)]
struct Simplex {
    vertices: [Vertex; 3],
    count: usize,
    nearest: Vertex,
}

impl<B: Convex> Pair<'_, B> {
    /// Follows the hull along `way` until it is within `slack` of the other, if it ever is. `guess` is roughly
    /// from the other to the hull. The normal is the one at the meeting, so a near miss is no hit.
    #[inline(always)]
    pub(super) fn approach(&self, guess: Vec3, way: Vec3, slack: f32) -> Option<Approach> {
        let (mut guess, mut time, mut found) = (guess, 0.0, None);
        for _ in 0..4 {
            let approach = match self.distance(way * time, guess, way * (1.0 - time), self.skins + slack) {
                Distance::Far => return None,
                Distance::Overlapping => return found.or_else(|| Some(self.penetration(guess))),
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
    fn vertex(&self, shift: Vec3, direction: Vec3) -> Vertex {
        let on_other = self.other.support(direction) + self.origin;
        Vertex { point: self.hull.support(-direction) + shift - on_other, on_other }
    }

    /// It is far once some direction shows that it cannot come within `reach`, even by moving along `way`.
    #[inline(never)]
    fn distance(&self, shift: Vec3, guess: Vec3, way: Vec3, reach: f32) -> Distance {
        let precision = self.skin * PRECISION;
        let (mut normal, mut length) = (guess.try_normalize().unwrap_or(Vec3::Y), f32::MAX);
        let mut simplex = Simplex::default();
        for _ in 0..MOST_ROUNDS {
            let vertex = self.vertex(shift, normal);
            let least = vertex.point.dot(normal);
            if least + way.dot(normal).min(0.0) > reach {
                return Distance::Far;
            }
            if length - least <= precision {
                break;
            }
            let Some(next) = simplex.with(vertex) else { return Distance::Overlapping };
            let next_length = next.nearest.point.length();
            if next_length < precision {
                return Distance::Overlapping;
            }
            if next_length >= length {
                break;
            }
            (simplex, length, normal) = (next, next_length, next.nearest.point * (1.0 / next_length));
        }
        Distance::Apart(Approach { normal, gap: length - self.skins, on_other: simplex.nearest.on_other, shift })
    }

    /// The best of the faces' normals, bettered by drawing the shapes apart along it and measuring again.
    #[cold]
    fn penetration(&self, guess: Vec3) -> Approach {
        let along = |normal: Vec3| {
            let Vertex { point, on_other } = self.vertex(Vec3::ZERO, normal);
            Approach { normal, gap: point.dot(normal) - self.skins, on_other, shift: Vec3::ZERO }
        };
        let mut best = along(guess.try_normalize().unwrap_or(Vec3::Y));
        // A face that looks away from the other shape is hardly ever the way out.
        let normals = self.hull.normals().map(|normal| -normal).chain(self.other.normals());
        let likely = best.normal;
        for normal in normals.filter(|normal| normal.dot(likely) > -0.2) {
            best = Some(along(normal)).filter(|next| next.gap > best.gap).unwrap_or(best);
        }
        for _ in 0..3 {
            let apart = best.normal * -best.gap;
            let Distance::Apart(next) = self.distance(apart, best.normal, Vec3::ZERO, f32::MAX) else { break };
            let gap = next.gap - apart.dot(next.normal);
            let is_settled = gap < best.gap + self.skin;
            best = Approach { gap, shift: Vec3::ZERO, ..next };
            if is_settled {
                break;
            }
        }
        best
    }
}

/// Whether two shapes are within a distance of each other.
pub(super) fn come_within(one: impl Fn(Vec3) -> Vec3, other: impl Fn(Vec3) -> Vec3, reach: f32) -> bool {
    let (mut simplex, mut normal, mut length) = (Simplex::default(), Vec3::Y, f32::MAX);
    for _ in 0..2 * MOST_ROUNDS {
        let point = one(-normal) - other(normal);
        if point.dot(normal) > reach {
            return false;
        }
        let Some(next) = simplex.with(Vertex { point, on_other: Vec3::ZERO }) else { return true };
        let next_length = next.nearest.point.length();
        if next_length <= reach.max(1e-6) || next_length >= length {
            return next_length <= reach + 1e-5;
        }
        (simplex, length, normal) = (next, next_length, next.nearest.point * (1.0 / next_length));
    }
    false
}

impl Simplex {
    /// With one more vertex, or `None` if the origin is then inside.
    #[inline(always)]
    fn with(&self, new: Vertex) -> Option<Self> {
        let [a, b, c] = self.vertices;
        match self.count {
            0 => Some(Self::point(new)),
            1 => Some(Self::segment(new, a)),
            2 => Some(Self::triangle(new, a, b)),
            _ => {
                let mut best = None::<Self>;
                let volume = (a.point - new.point).cross(b.point - new.point).dot(c.point - new.point);
                for (one, other) in [(a, b), (b, c), (c, a)] {
                    let side = one.point.cross(other.point).dot(new.point);
                    if (side > 0.0) == (volume > 0.0) {
                        best = Some(Self::triangle(new, one, other).or_nearer(best));
                    }
                }
                best
            }
        }
    }

    #[inline(always)]
    fn or_nearer(self, other: Option<Self>) -> Self {
        other.filter(|other| other.nearest.point.square() < self.nearest.point.square()).unwrap_or(self)
    }

    #[inline(always)]
    fn point(a: Vertex) -> Self {
        Self { vertices: [a; 3], count: 1, nearest: a }
    }

    /// The nearest point is never the old vertex alone, as the new one was found beyond it.
    #[inline(always)]
    fn segment(new: Vertex, old: Vertex) -> Self {
        let along = old.point - new.point;
        let (part, whole) = (-new.point.dot(along), along.square());
        if part <= 1e-20 {
            return Self::point(new);
        }
        let share = (part / whole).min(1.0);
        let nearest =
            Vertex { point: new.point + along * share, on_other: new.on_other + (old.on_other - new.on_other) * share };
        Self { vertices: [new, old, old], count: 2, nearest }
    }

    #[inline(always)]
    fn triangle(new: Vertex, b: Vertex, c: Vertex) -> Self {
        let (to_b, to_c) = (b.point - new.point, c.point - new.point);
        let normal = to_b.cross(to_c);
        let (whole, for_b, for_c) =
            (normal.square(), to_c.cross(new.point).dot(normal), new.point.cross(to_b).dot(normal));
        if (for_b > 0.0) & (for_c > 0.0) & (whole > 1e-30) {
            let (for_b, for_c) = (for_b / whole, for_c / whole);
            let on_other = new.on_other + (b.on_other - new.on_other) * for_b + (c.on_other - new.on_other) * for_c;
            let nearest = Vertex { point: normal * (normal.dot(new.point) / whole), on_other };
            return Self { vertices: [new, b, c], count: 3, nearest };
        }
        Self::segment(new, b).or_nearer(Some(Self::segment(new, c)))
    }
}
