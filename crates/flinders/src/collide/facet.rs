use flinders_math::{ONE, UNIT_BITS, Vector, shift_round};

use crate::geometry::{Meeting, Vec3, line_meets_exactly};

/// A triangle with a frame of its own, in which a point's place takes a few 64-bit products.
///
/// The results are within [`Facet::ERROR`] of the truth. [`crossing`] is exact, and slower.
#[derive(Clone, Copy, Debug)]
pub(super) struct Facet {
    /// The start of the longest edge.
    corner: [i32; 3],
    pub normal: [i32; 3],
    along: [i32; 3],
    across: [i32; 3],
    length: u32,
    /// The outward normals, in the plane, of the edges at the start and end of the longest.
    sides: [[i32; 2]; 2],
}

pub(super) type Triangle = [[i32; 3]; 3];

impl Facet {
    /// In world units, for a point anywhere in the world.
    pub(super) const ERROR: i64 = 4;

    /// `None` for a triangle of no area.
    pub(super) fn new(triangle: &Triangle) -> Option<Self> {
        let (a, b, c, length) =
            (Vector::from(triangle[0]), Vector::from(triangle[1]), Vector::from(triangle[2]), Vector::length);
        let [a, b, c] = match [length(b - a), length(c - b), length(a - c)] {
            [first, second, third] if third >= first.max(second) => [c, a, b],
            [first, second, _] if second >= first => [b, c, a],
            _ => [a, b, c],
        };
        let wide = wide_cross(b - a, c - a);
        let wide = if needs_room(wide) { wide.map(|component| component / 16) } else { wide };
        let normal = Vector::new(wide[0] as i64, wide[1] as i64, wide[2] as i64).try_normalize()?;
        let unit = |vector: Vec3| vector * (1.0 / vector.length());
        let (up, longest) = (Vec3::of_unit(normal), Vec3::of(b - a));
        let (along, across) = (unit(longest), unit(up.cross(longest)));
        let fixed = |value: f64| (value * ONE as f64 + 0.5f64.copysign(value)) as i32;
        // The edges' normals come from the edges themselves, which rounding the apex would tilt.
        let side = |edge: Vector| {
            let outward = unit(Vec3::of(edge).cross(up));
            [fixed(outward.dot(along)), fixed(outward.dot(across))]
        };
        Some(Self {
            corner: a.narrow(),
            normal: normal.narrow(),
            along: [fixed(along.x), fixed(along.y), fixed(along.z)],
            across: [fixed(across.x), fixed(across.y), fixed(across.z)],
            length: (longest.length() + 0.5) as u32,
            sides: [side(a - c), side(c - b)],
        })
    }

    /// How far a point is in front of the plane.
    #[inline(always)]
    pub(super) fn height(&self, point: Vector) -> i64 {
        (point - self.corner.into()).along(self.normal.into())
    }

    /// At least how far a point's foot on the plane is outside the triangle; 0 or less inside.
    #[inline(always)]
    pub(super) fn outside(&self, point: Vector) -> i64 {
        let offset = point - self.corner.into();
        let (start, across) = (offset.along(self.along.into()), offset.along(self.across.into()));
        let end = start - i64::from(self.length);
        let beyond = |[x, y]: [i32; 2], along: i64| along * i64::from(x) + across * i64::from(y);
        let sides = shift_round(beyond(self.sides[0], start).max(beyond(self.sides[1], end)), UNIT_BITS);
        sides.max(-across).max(-start).max(end)
    }

    /// Its plane, and then those that face out through its edges: a unit normal, and how far in front the origin is.
    #[inline]
    pub(super) fn planes(&self) -> [(Vec3, f64); 4] {
        let unit = |vector: [i32; 3]| Vec3::from(vector) * (1.0 / ONE as f64);
        let (corner, along, across) = (Vec3::from(self.corner), unit(self.along), unit(self.across));
        let side = |[x, y]: [i32; 2]| (along * f64::from(x) + across * f64::from(y)) * (1.0 / ONE as f64);
        let plane = |normal: Vec3, point: Vec3| (normal, -normal.dot(point));
        [
            plane(unit(self.normal), corner),
            plane(-across, corner),
            plane(side(self.sides[0]), corner),
            plane(side(self.sides[1]), corner + along * f64::from(self.length)),
        ]
    }
}

fn needs_room(wide: [i128; 3]) -> bool {
    wide.iter().any(|component| component.unsigned_abs() >> 61 > 0)
}

#[inline]
fn wide_cross(a: Vector, b: Vector) -> [i128; 3] {
    let times = |one: i64, other: i64| i128::from(one) * i128::from(other);
    [times(a.y, b.z) - times(a.z, b.y), times(a.z, b.x) - times(a.x, b.z), times(a.x, b.y) - times(a.y, b.x)]
}

fn volume(a: Vector, b: Vector, c: Vector) -> i128 {
    let [x, y, z] = wide_cross(a, b);
    x * i128::from(c.x) + y * i128::from(c.y) + z * i128::from(c.z)
}

/// Whether a point is exactly in front of the triangle's plane, or on it.
pub(super) fn is_in_front(triangle: &Triangle, point: Vector) -> bool {
    let [a, b, c] = triangle.map(Vector::from);
    volume(b - a, c - a, point - a) >= 0
}

/// The fraction of [`ONE`] at which a segment passes through a triangle, or ends on it.
///
/// Edges count as inside, so nothing slips between neighbours. A start on the plane is in front.
pub(super) fn crossing(triangle: &Triangle, from: Vector, to: Vector) -> Option<i64> {
    let Meeting { volume, approach } = line_meets_exactly(triangle.map(Vector::from), from, to)?;
    let (start, end) = (-volume, approach - volume);
    if (start > 0 && end > 0) || (start == 0 && end >= 0) || (start < 0 && end < 0) {
        return None;
    }
    let (part, whole) = (start.unsigned_abs(), (start - end).unsigned_abs());
    let excess = whole.ilog2().saturating_sub(90);
    Some((((part >> excess) << UNIT_BITS) / (whole >> excess)) as i64)
}
