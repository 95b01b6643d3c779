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
        let corners = triangle.map(Vector::from);
        let longest = |&start: &usize| (corners[(start + 1) % 3] - corners[start]).length();
        let [a, b, c] = match (0..3).max_by_key(longest)? {
            0 => corners,
            1 => [corners[1], corners[2], corners[0]],
            _ => [corners[2], corners[0], corners[1]],
        };
        let wide = wide_cross(b - a, c - a);
        let wide = if needs_room(wide) { wide.map(|component| component / 16) } else { wide };
        let normal = Vector::from(wide.map(|component| component as i64)).try_normalize()?;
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

    /// The unit normal and a point of its plane, and then of the planes that face out through its edges.
    pub(super) fn planes(&self) -> [(Vector, Vector); 4] {
        let [corner, along, across] = [self.corner, self.along, self.across].map(Vector::from);
        let [start, end] = self.sides.map(|[x, y]| along.scale(x.into()) + across.scale(y.into()));
        [
            (self.normal.into(), corner),
            (-across, corner),
            (start, corner),
            (end, corner + along.scale(self.length.into())),
        ]
    }
}

fn needs_room(wide: [i128; 3]) -> bool {
    wide.iter().any(|component| component.unsigned_abs() >> 61 > 0)
}

fn wide_cross(a: Vector, b: Vector) -> [i128; 3] {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| i128::from(a[i]) * i128::from(b[j]) - i128::from(a[j]) * i128::from(b[i]))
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
