//! The one convex hull.

use alloc::{collections::BinaryHeap, vec::Vec};

use crate::Vector;

/// Points are rounded to a cube of this many bits a side, so that the volume of any four fits an `i64`.
const SIDE_BITS: u32 = 20;
/// Stands for the point that gives a flat set a volume while its outline is found.
const APEX: u32 = u32::MAX;

/// A convex hull whose vertices are some of the points that it was made from.
///
/// The farthest point is always added next, so a hull that stops early is the nearest that its few
/// vertices allow. Its tests are exact, on points rounded to a millionth of their extent.
///
/// ```
/// use flinders_math::ConvexHull;
///
/// let corners = (0..8).map(|index| [index & 1, index >> 1 & 1, index >> 2].map(|side| side * 1000));
/// let points: Vec<_> = corners.chain([[500, 500, 500], [500, 0, 0]]).collect();
/// let hull = ConvexHull::new(&points, usize::MAX, 0.0);
/// assert_eq!((hull.vertices.len(), hull.triangles.len(), hull.error), (8, 12, 0.0));
/// ```
#[derive(Clone, Debug, Default)]
pub struct ConvexHull {
    /// Indices of the points, in order.
    pub vertices: Vec<u32>,
    /// Indices of the points, anticlockwise from outside. A flat hull has each twice, back to back,
    /// and points in a line have none.
    pub triangles: Vec<[u32; 3]>,
    /// How far outside it the farthest point is.
    pub error: f64,
}

#[derive(Clone, Copy)]
struct Face {
    corners: [u32; 3],
    normal: Vector,
    offset: i64,
}

struct Builder {
    points: Vec<Vector>,
    apex: Vector,
    faces: Vec<Face>,
    rim: Vec<[u32; 2]>,
}

impl ConvexHull {
    /// The hull of some points. It stops growing once it has had `most_vertices`, which is taken to be at
    /// least 4, or when no point is more than `tolerance` outside it.
    pub fn new(points: &[[i32; 3]], most_vertices: usize, tolerance: f64) -> Self {
        let Some(&first) = points.first() else { return Self::default() };
        let ends = |pick| points.iter().fold(Vector::from(first), |end, &point| end.zip(point.into(), pick));
        let (least, greatest) = (ends(i64::min as fn(i64, i64) -> i64), ends(i64::max));
        let shift = ((greatest - least).max_abs() | 1).ilog2().saturating_sub(SIDE_BITS - 1);
        let rounded = |point: [i32; 3]| (Vector::from(point) - least).map(|value| value >> shift);
        let key = |point: Vector| point.x << (2 * SIDE_BITS) | point.y << SIDE_BITS | point.z;
        let mut order: Vec<_> = points.iter().zip(0u32..).map(|(&point, index)| (key(rounded(point)), index)).collect();
        order.sort_unstable();
        order.dedup_by_key(|(key, _)| *key);

        let distinct = order.iter().map(|&(_, index)| rounded(points[index as usize])).collect();
        let builder = Builder { points: distinct, apex: Vector::ZERO, faces: Vec::with_capacity(64), rim: Vec::new() };
        let grain = f64::from(1 << shift);
        let mut hull = builder.build(most_vertices, tolerance / grain);
        let indices = hull.vertices.iter_mut().chain(hull.triangles.as_flattened_mut());
        indices.for_each(|index| *index = order[*index as usize].1);
        hull.vertices.sort_unstable();
        hull.vertices.dedup();
        Self { error: hull.error * grain, ..hull }
    }
}

impl Builder {
    fn point(&self, index: u32) -> Vector {
        self.points.get(index as usize).copied().unwrap_or(self.apex)
    }

    fn farthest(&self, measure: impl Fn(Vector) -> i64) -> (i64, u32) {
        self.points.iter().zip(0..).map(|(&point, index)| (measure(point), index)).max().unwrap_or_default()
    }

    fn face(&self, corners: [u32; 3]) -> Face {
        let [a, b, c] = corners.map(|corner| self.point(corner));
        let normal = (b - a).cross(c - a);
        Face { corners, normal, offset: normal.dot(a) }
    }

    fn build(mut self, most_vertices: usize, tolerance: f64) -> ConvexHull {
        let from = |start: Vector| move |point: Vector| (point - start).dot(point - start);
        let a = self.farthest(from(self.points[0])).1;
        let b = self.farthest(from(self.point(a))).1;
        let (start, line) = (self.point(a), self.point(b) - self.point(a));
        let (width, c) = self.farthest(|point| line.cross(point - start).max_abs());
        if width == 0 {
            return ConvexHull { vertices: alloc::vec![a, b], ..ConvexHull::default() };
        }
        let base = self.face([a, b, c]);
        let (height, d) = self.farthest(|point| (base.normal.dot(point) - base.offset).abs());
        let axis = (0..3).max_by_key(|&axis| base.normal[axis].abs()).unwrap_or(0);
        self.apex = start + Vector::from([0, 1, 2].map(|index| i64::from(index == axis)));
        let d = if height == 0 { APEX } else { d };
        let (b, c) = if base.normal.dot(self.point(d)) > base.offset { (c, b) } else { (b, c) };
        for corners in [[a, b, c], [b, a, d], [c, b, d], [a, c, d]] {
            self.faces.push(self.face(corners));
        }

        let error = self.grow(most_vertices.saturating_sub(4), tolerance);
        let faces = self.faces.iter().map(|face| face.corners).filter(|corners| !corners.contains(&APEX));
        let mut triangles: Vec<_> = faces.collect();
        if d == APEX {
            triangles = triangles.into_iter().flat_map(|[a, b, c]| [[a, b, c], [a, c, b]]).collect();
        }
        ConvexHull { vertices: triangles.as_flattened().to_vec(), triangles, error }
    }

    /// Adds the farthest points, and gives the distance of the next.
    fn grow(&mut self, mut room: usize, tolerance: f64) -> f64 {
        // A distance only falls as the hull grows, so an old one is measured again only when it leads.
        let measured = (0..self.points.len() as u32).filter_map(|index| Some((self.distance(index)?, index)));
        let mut outside: BinaryHeap<_> = measured.collect();
        while let Some((_, index)) = outside.pop() {
            let Some(bits) = self.distance(index) else { continue };
            if outside.peek().is_some_and(|&(next, _)| next > bits) {
                outside.push((bits, index));
                continue;
            }
            let distance = libm::sqrt(f64::from_bits(bits));
            if room == 0 || distance < tolerance {
                return distance;
            }
            self.add(index);
            room -= 1;
        }
        0.0
    }

    /// The bits of the squared distance to a point that is outside, which sort as the distances do.
    fn distance(&self, index: u32) -> Option<u64> {
        let (point, mut nearest) = (self.point(index), None::<f64>);
        for face in &self.faces {
            let height = face.normal.dot(point) - face.offset;
            if height > 0 {
                let (squared, is_over) = self.squared_distance(face, point, height as f64);
                if is_over {
                    return Some(squared.to_bits());
                }
                nearest = Some(nearest.map_or(squared, |nearest| nearest.min(squared)));
            }
        }
        nearest.map(f64::to_bits)
    }

    /// To the triangle, since at a knife's edge a far point is near every plane. Also whether it is over it.
    fn squared_distance(&self, face: &Face, point: Vector, height: f64) -> (f64, bool) {
        let dot = |a: Vector, b: Vector| a.x as f64 * b.x as f64 + a.y as f64 * b.y as f64 + a.z as f64 * b.z as f64;
        let mut nearest = f64::INFINITY;
        for edge in 0..3 {
            let start = self.point(face.corners[edge]);
            let (along, offset) = (self.point(face.corners[(edge + 1) % 3]) - start, point - start);
            if dot(along.cross(offset), face.normal) < 0.0 {
                let (reach, length) = (along.dot(offset) as f64, along.dot(along) as f64);
                let share = (reach / length).clamp(0.0, 1.0);
                nearest = nearest.min(offset.dot(offset) as f64 - share * (2.0 * reach - share * length));
            }
        }
        if nearest.is_finite() {
            (nearest.abs(), false)
        } else {
            (height * height / dot(face.normal, face.normal), true)
        }
    }

    /// Replaces the faces that a point sees with a cone from their rim.
    fn add(&mut self, index: u32) {
        let (point, mut rim) = (self.point(index), core::mem::take(&mut self.rim));
        self.faces.retain(|&Face { corners: [a, b, c], normal, offset }| {
            let is_seen = normal.dot(point) > offset;
            if is_seen {
                for [from, to] in [[a, b], [b, c], [c, a]] {
                    match rim.iter().position(|&edge| edge == [to, from]) {
                        Some(shared) => _ = rim.swap_remove(shared),
                        None => rim.push([from, to]),
                    }
                }
            }
            !is_seen
        });
        for [from, to] in rim.drain(..) {
            self.faces.push(self.face([from, to, index]));
        }
        self.rim = rim;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Stream;

    /// Six times the volume of a triangle and a point behind it.
    fn depth(points: &[[i32; 3]], triangle: [u32; 3], point: [i32; 3]) -> i64 {
        let [a, b, c] = triangle.map(|corner| Vector::from(points[corner as usize]));
        (b - a).cross(c - a).dot(a - point.into())
    }

    #[test]
    fn a_hull_is_closed_and_holds_every_point_even_on_a_lattice() {
        let mut stream = Stream::new(1);
        for (count, side) in [(5, 2), (12, 3), (40, 4), (200, 900_000)].repeat(40) {
            let points: Vec<_> = (0..count).map(|_| [(); 3].map(|()| (stream.next_u64() % side) as i32)).collect();
            let hull = ConvexHull::new(&points, usize::MAX, 0.0);
            let edges: Vec<_> = hull.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]).collect();
            assert!(edges.iter().all(|&[from, to]| edges.contains(&[to, from])));
            assert!(hull.triangles.iter().all(|&face| points.iter().all(|&point| depth(&points, face, point) >= 0)));
            assert!(hull.vertices.len() >= 2 && hull.error == 0.0);
        }
    }

    #[test]
    fn a_flat_set_keeps_its_outline_and_a_line_its_ends() {
        let flat = [[0, 0, 0], [50, 50, 50], [100, 0, 100], [100, 100, 100], [0, 100, 0], [20, 30, 20]];
        let hull = ConvexHull::new(&flat, usize::MAX, 0.0);
        assert_eq!((&hull.vertices[..], hull.triangles.len()), (&[0, 2, 3, 4][..], 4));
        let line = ConvexHull::new(&[[1, 1, 1], [i32::MAX; 3], [-i32::MAX; 3]], 8, 0.0);
        assert_eq!((&line.vertices[..], line.triangles.len()), (&[1, 2][..], 0));
    }

    #[test]
    fn the_error_of_a_small_hull_is_measured_past_a_knife_edge() {
        // A blade 2 thick, with a point 300 beyond one edge, which is within a unit of both its faces.
        let blade = [[0, 0, 0], [10_000, 0, 0], [5000, 8000, 0], [5000, 3000, 2], [5000, -300, 0]];
        assert!((ConvexHull::new(&blade, 4, 0.0).error - 300.0).abs() < 0.01);
        assert_eq!(ConvexHull::new(&blade, 8, 100.0).vertices.len(), 5);
    }
}
