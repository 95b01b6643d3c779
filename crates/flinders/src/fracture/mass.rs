//! Volumes, centres of mass and inertias, in stored units. Only IEEE's exact operations are used.

use super::geometry::Floats;
use crate::geometry::Vec3;

/// The integrals of 1, of each coordinate, and of each product of two, about a point near the shape.
#[derive(Clone, Copy, Default)]
pub(super) struct Moments {
    about: Floats,
    pub amount: f64,
    first: Floats,
    second: [Floats; 3],
}

impl Moments {
    /// Over what some triangles enclose, or else over their surface. `SECOND` is needed only for an inertia.
    pub(super) fn of<const SECOND: bool>(positions: &[[i32; 3]], triangles: &[[u32; 3]], is_solid: bool) -> Self {
        let at = |vertex: u32| positions[vertex as usize].map(f64::from);
        let mut sums = Self { about: triangles.first().map_or([0.0; 3], |first| at(first[0])), ..Self::default() };
        // A tetrahedron has a fourth corner at `about`.
        let (corners, pairs) = if is_solid { (4.0, 20.0) } else { (3.0, 12.0) };
        for triangle in triangles {
            let [a, b, c] = triangle.map(|vertex| Vec3::from(at(vertex)) - sums.about.into());
            let out = (b - a).cross(c - a);
            let amount = if is_solid { out.dot(a) / 6.0 } else { out.length() / 2.0 };
            let [a, b, c, sum] = [a, b, c, a + b + c].map(Vec3::to_array);
            sums.amount += amount;
            (0..3).for_each(|axis| sums.first[axis] += amount / corners * sum[axis]);
            for (i, j) in (0..if SECOND { 9 } else { 0 }).map(|index| (index / 3, index % 3)) {
                sums.second[i][j] += amount / pairs * (a[i] * a[j] + b[i] * b[j] + c[i] * c[j] + sum[i] * sum[j]);
            }
        }
        sums
    }

    pub(super) fn centre(&self) -> Option<Floats> {
        (self.amount > 0.0).then(|| [0, 1, 2].map(|axis| self.about[axis] + self.first[axis] / self.amount))
    }

    /// The inertia tensor of a unit of mass, about a point.
    pub(super) fn inertia(&self, point: Floats) -> [Floats; 3] {
        let (offset, amount) = ((Vec3::from(point) - self.about.into()).to_array(), self.amount.max(1.0));
        let spread = |i: usize, j: usize| {
            (self.second[i][j] - self.first[i] * offset[j] - self.first[j] * offset[i]) / amount + offset[i] * offset[j]
        };
        let trace = spread(0, 0) + spread(1, 1) + spread(2, 2);
        [0, 1, 2].map(|i| [0, 1, 2].map(|j| if i == j { trace } else { 0.0 } - spread(i, j)))
    }
}
