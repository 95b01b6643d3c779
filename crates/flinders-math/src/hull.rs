//! The one convex hull.

use alloc::vec::Vec;

use crate::Vector;

/// Points are rounded to a cube of this many bits a side, so that the volume of any four fits an `i64`.
const SIDE_BITS: u32 = 20;
const NONE: u32 = u32::MAX;

/// A convex hull whose vertices are some of the points that it was made from.
///
/// Far points are added first, so a hull that stops early is about the nearest that its few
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
    /// One over the normal's length.
    scale: f32,
    /// The first of a list of points that are in front of it, and the highest of them, with its height.
    first: u32,
    highest: u32,
    height: f32,
    /// How far that point is from the triangle.
    distance: f32,
}

/// Makes hulls by Barber, Dobkin and Huhdanpaa's Quickhull, and keeps its memory from one to the next.
#[derive(Default)]
pub struct HullBuilder {
    points: Vec<Vector>,
    /// For each point that is outside, the next in its face's list.
    next: Vec<u32>,
    faces: Vec<Face>,
    seen: Vec<usize>,
    edges: Vec<[u32; 2]>,
    loose: Vec<u32>,
    hull: ConvexHull,
}

impl ConvexHull {
    /// The hull of some points. It stops growing once it has had `most_vertices`, which is taken to be at
    /// least 4, or when no point is more than `tolerance` outside it.
    pub fn new(points: &[[i32; 3]], most_vertices: usize, tolerance: f64) -> Self {
        let mut builder = HullBuilder::default();
        builder.build(points, most_vertices, tolerance);
        builder.hull
    }
}

impl Face {
    #[inline(always)]
    fn height(&self, point: Vector) -> i64 {
        self.normal.dot(point) - self.offset
    }
}

impl HullBuilder {
    /// As [`ConvexHull::new`].
    pub fn build(&mut self, points: &[[i32; 3]], most_vertices: usize, tolerance: f64) -> &ConvexHull {
        self.hull.vertices.clear();
        self.hull.triangles.clear();
        self.hull.error = 0.0;
        let Some(&first) = points.first() else { return &self.hull };
        let (mut least, mut greatest) = (Vector::from(first), Vector::from(first));
        for &point in points {
            (least, greatest) = (least.zip(point.into(), i64::min), greatest.zip(point.into(), i64::max));
        }
        let shift = ((greatest - least).max_abs() | 1).ilog2().saturating_sub(SIDE_BITS - 1);
        self.points.clear();
        self.points.extend(points.iter().map(|&point| (Vector::from(point) - least).map(|value| value >> shift)));
        if self.start() {
            let grain = f64::from(1 << shift);
            self.hull.error = f64::from(self.grow(most_vertices.saturating_sub(4), (tolerance / grain) as f32)) * grain;
            self.list(points.len() as u32);
        }
        self.hull.vertices.sort_unstable();
        self.hull.vertices.dedup();
        &self.hull
    }

    /// Writes out the faces, less those at a point that was added to give a flat set a volume.
    fn list(&mut self, apex: u32) {
        let ConvexHull { vertices, triangles, .. } = &mut self.hull;
        for corners @ [a, b, c] in self.faces.iter().map(|face| face.corners).filter(|it| !it.contains(&apex)) {
            triangles.push(corners);
            triangles.extend((self.points.len() > apex as usize).then_some([a, c, b]));
        }
        self.next.fill(0);
        triangles.as_flattened().iter().for_each(|&corner| self.next[corner as usize] = 1);
        vertices.extend((0..apex).filter(|&point| self.next[point as usize] == 1));
    }

    #[inline(always)]
    fn point(&self, index: u32) -> Vector {
        self.points[index as usize]
    }

    #[inline(always)]
    fn farthest(&self, measure: impl Fn(Vector) -> i64) -> (i64, u32) {
        let measures = self.points.iter().map(|&point| measure(point)).zip(0..);
        measures.fold((0, 0), |best, next| core::hint::select_unpredictable(next.0 > best.0, next, best))
    }

    #[inline(always)]
    fn face(&self, corners @ [a, b, c]: [u32; 3]) -> Face {
        let normal = (self.point(b) - self.point(a)).cross(self.point(c) - self.point(a));
        let (x, y, z) = (normal.x as f32, normal.y as f32, normal.z as f32);
        let (offset, scale) = (normal.dot(self.point(a)), 1.0 / libm::sqrtf(x * x + y * y + z * z));
        Face { corners, normal, offset, scale, first: NONE, highest: NONE, height: 0.0, distance: 0.0 }
    }

    /// Makes the first four faces, unless the points are in a line.
    fn start(&mut self) -> bool {
        let from = |start: Vector| move |point: Vector| (point - start).dot(point - start);
        let a = self.farthest(from(self.points[0])).1;
        let (length, b) = self.farthest(from(self.point(a)));
        let (start, line) = (self.point(a), self.point(b) - self.point(a));
        let (width, c) = self.farthest(|point| line.cross(point - start).max_abs());
        if width == 0 {
            self.hull.vertices.extend([a, if length == 0 { a } else { b }]);
            return false;
        }
        let base = self.face([a, b, c]);
        let (height, mut d) = self.farthest(|point| base.height(point).abs());
        self.loose.clear();
        self.loose.extend(0..self.points.len() as u32);
        self.next.resize(self.points.len(), NONE);
        if height == 0 {
            let axis = (0..3).max_by_key(|&axis| base.normal[axis].abs()).unwrap_or(0);
            d = self.points.len() as u32;
            self.points.push(start + Vector::from([0, 1, 2].map(|index| i64::from(index == axis))));
        }
        let (b, c) = if base.height(self.point(d)) > 0 { (c, b) } else { (b, c) };
        self.faces.clear();
        for corners in [[a, b, c], [b, a, d], [c, b, d], [a, c, d]] {
            self.faces.push(self.face(corners));
        }
        self.share_out(0);
        true
    }

    /// Gives each loose point to the one of the faces from `first` on that it is highest over, if any.
    fn share_out(&mut self, first: usize) {
        for index in self.loose.drain(..) {
            let (point, mut best) = (self.points[index as usize], (0, usize::MAX));
            for (place, face) in self.faces.iter().enumerate().skip(first) {
                // The bits of a float that is above 0 sort as it does, and the rest are below 1.
                let height = (face.height(point) as f32 * face.scale).to_bits() as i32;
                best = core::hint::select_unpredictable(height > best.0, (height, place), best);
            }
            if let (height, Some(face)) = (f32::from_bits(best.0 as u32), self.faces.get_mut(best.1)) {
                self.next[index as usize] = core::mem::replace(&mut face.first, index);
                (face.height, face.highest) = core::hint::select_unpredictable(
                    height > face.height,
                    (height, index),
                    (face.height, face.highest),
                );
            }
        }
        for place in first..self.faces.len() {
            if let Some(face) = self.faces.get(place).filter(|face| face.highest != NONE) {
                self.faces[place].distance = self.distance_to(face, self.point(face.highest)).max(f32::MIN_POSITIVE);
            }
        }
    }

    /// Adds far points, and gives the distance of the farthest that is left.
    fn grow(&mut self, mut room: usize, tolerance: f32) -> f32 {
        loop {
            let keys = self.faces.iter().zip(0..).map(|(face, place)| u64::from(face.distance.to_bits()) << 32 | place);
            let place = keys.max().unwrap_or(0) as u32 as usize;
            let Face { mut highest, height, distance, .. } = self.faces[place];
            if room == 0 || distance == 0.0 || distance < tolerance {
                let error;
                (error, highest) = self.worst();
                if room == 0 || highest == NONE || error < tolerance {
                    return error;
                }
            } else if height < tolerance && self.distance(highest) < tolerance {
                self.faces[place].distance = 0.0;
                continue;
            }
            self.add(highest);
            room -= 1;
        }
    }

    fn listed(next: &[u32], face: &Face) -> impl Iterator<Item = u32> {
        let some = |index: u32| (index != NONE).then_some(index);
        core::iter::successors(some(face.first), move |&index| some(next[index as usize]))
    }

    /// The point that is farthest outside, after its distance.
    fn worst(&self) -> (f32, u32) {
        let mut worst = (0.0, NONE);
        for face in &self.faces {
            for index in Self::listed(&self.next, face) {
                if self.distance_to(face, self.point(index)) > worst.0 {
                    worst = Some((self.distance(index), index)).filter(|next| next.0 > worst.0).unwrap_or(worst);
                }
            }
        }
        worst
    }

    /// Of a point that is outside.
    fn distance(&self, index: u32) -> f32 {
        let seen = self.faces.iter().filter(|face| face.height(self.point(index)) > 0);
        seen.map(|face| self.distance_to(face, self.point(index))).fold(f32::MAX, f32::min)
    }

    /// To the triangle, since at a knife's edge a far point is near every plane.
    fn distance_to(&self, face: &Face, point: Vector) -> f32 {
        let dot = |a: Vector, b: Vector| a.x as f64 * b.x as f64 + a.y as f64 * b.y as f64 + a.z as f64 * b.z as f64;
        let [a, b, c] = face.corners;
        let mut nearest = f64::MAX;
        for (from, to) in [(a, b), (b, c), (c, a)] {
            let (along, offset) = (self.point(to) - self.point(from), point - self.point(from));
            if dot(along.cross(offset), face.normal) < 0.0 {
                let (reach, length) = (along.dot(offset) as f64, along.dot(along) as f64);
                let share = (reach / length).clamp(0.0, 1.0);
                nearest = nearest.min(offset.dot(offset) as f64 - share * (2.0 * reach - share * length));
            }
        }
        if nearest < f64::MAX { libm::sqrtf(nearest.abs() as f32) } else { face.height(point) as f32 * face.scale }
    }

    /// Replaces the faces that a point sees with a cone from their rim.
    fn add(&mut self, index: u32) {
        let (point, mut count) = (self.point(index), 0);
        self.seen.resize(self.seen.len().max(self.faces.len()), 0);
        for (place, face) in self.faces.iter().enumerate() {
            self.seen[count] = place;
            count += usize::from(face.height(point) > 0);
        }
        self.edges.clear();
        for &place in self.seen[..count].iter().rev() {
            let face @ Face { corners: [a, b, c], .. } = self.faces.swap_remove(place);
            self.edges.extend([[a, b], [b, c], [c, a]]);
            self.loose.extend(Self::listed(&self.next, &face).filter(|&other| other != index));
        }
        let first = self.faces.len();
        for &[from, to] in &self.edges {
            if !self.edges.iter().fold(false, |is_inner, &edge| is_inner | (edge == [to, from])) {
                self.faces.push(self.face([from, to, index]));
            }
        }
        self.share_out(first);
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
