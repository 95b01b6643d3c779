//! Closed polyhedra, and what is left of one behind a plane.
//!
//! A polyhedron is only its edges, each of which names the face on either side. A face may be concave,
//! have holes or be in several parts. Each point is put on one side of a plane, once, and all else
//! follows from that by counting, so no rounding can open the result.

use alloc::vec::Vec;

use crate::sets::NONE;
use crate::space::{AXES, Bounds, Point};

/// What a face was before it was cut.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    /// In the plane of this triangle of the soup, and shaded like it.
    Surface(u32),
    /// The same, but against another body.
    Contact(u32),
    /// A crack, the lid of a hole or the wall of a cavity.
    Inside,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Face {
    /// Of length 1, or 0 if the face has no area.
    pub normal: Point,
    pub offset: f64,
    pub origin: Origin,
}

/// Faces come in pairs: `face ^ 1` is the other side of `face`.
#[derive(Clone, Default)]
pub(crate) struct Faces(Vec<Face>);

impl Faces {
    /// A copy with room for so many more pairs.
    pub(crate) fn with_room(&self, pairs: usize) -> Self {
        let mut all = Vec::with_capacity(self.0.len() + 2 * pairs);
        all.extend_from_slice(&self.0);
        Self(all)
    }

    pub(crate) fn add(&mut self, normal: Point, through: Point, origin: Origin) -> u32 {
        let normal = normal.unit();
        let offset = normal.dot(through);
        self.0.extend([
            Face { normal, offset, origin },
            Face { normal: -normal, offset: -offset, origin: Origin::Inside },
        ]);
        self.0.len() as u32 - 2
    }

    pub(crate) fn crack(&mut self, normal: Point, through: Point) -> u32 {
        self.add(normal, through, Origin::Inside)
    }

    /// The six faces of a box, in the order -x, +x, -y and so on.
    pub(crate) fn add_box(&mut self, bounds: &Bounds) -> [u32; 6] {
        [0, 1, 2, 3, 4, 5].map(|side| match side % 2 {
            0 => self.crack(-AXES[side / 2], bounds.min),
            _ => self.crack(AXES[side / 2], bounds.max),
        })
    }
}

impl core::ops::Index<u32> for Faces {
    type Output = Face;

    #[inline(always)]
    fn index(&self, face: u32) -> &Face {
        &self.0[face as usize]
    }
}

/// It runs forwards round its left face, and backwards round its right.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Edge {
    pub from: u32,
    pub to: u32,
    pub left: u32,
    pub right: u32,
}

#[derive(Clone, Default)]
pub(crate) struct Polyhedron {
    pub points: Vec<Point>,
    pub edges: Vec<Edge>,
}

impl Polyhedron {
    /// `sides` are from [`Faces::add_box`].
    pub(crate) fn cuboid(bounds: &Bounds, sides: [u32; 6]) -> Self {
        let corner = |bits: usize| Point([0, 1, 2].map(|axis| [bounds.min, bounds.max][bits >> axis & 1][axis]));
        let edge = |index: usize| {
            let (axis, u, v) = (index / 4, index & 1, index >> 1 & 1);
            let (u_axis, v_axis) = ((axis + 1) % 3, (axis + 2) % 3);
            let from = (u << u_axis | v << v_axis) as u32;
            let (on_u, on_v) = (sides[2 * u_axis + u], sides[2 * v_axis + v]);
            let (left, right) = if u == v { (on_u, on_v) } else { (on_v, on_u) };
            Edge { from, to: from | 1 << axis, left, right }
        };
        Self { points: (0..8).map(corner).collect(), edges: (0..12).map(edge).collect() }
    }

    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::around(self.points.iter().copied())
    }

    pub(crate) fn area(&self, faces: &Faces) -> f64 {
        let middle = self.bounds().centre();
        let swept = |edge: &Edge| {
            let (from, to) = (self.points[edge.from as usize] - middle, self.points[edge.to as usize] - middle);
            (faces[edge.left].normal - faces[edge.right].normal).dot(from.cross(to))
        };
        self.edges.iter().map(swept).sum::<f64>() / 2.0
    }

    pub(crate) fn volume(&self, faces: &Faces) -> f64 {
        let middle = self.bounds().centre();
        let foot = |face: u32| faces[face].normal * (faces[face].offset - faces[face].normal.dot(middle));
        let swept = |edge: &Edge| {
            let (from, to) = (self.points[edge.from as usize] - middle, self.points[edge.to as usize] - middle);
            (foot(edge.left) - foot(edge.right)).dot(from.cross(to))
        };
        self.edges.iter().map(swept).sum::<f64>() / 6.0
    }
}

/// Clips polyhedra, and keeps its memory from one to the next.
#[derive(Default)]
pub(crate) struct Clipper {
    /// A point this near a plane is on it.
    tolerance: f64,
    /// Of these three, only the start is in use.
    heights: Vec<f64>,
    renumbered: Vec<u32>,
    crossed: Vec<Edge>,
    new_points: Vec<Point>,
    /// For each face, the new point at which its outline comes back. It is left all `NONE`.
    returns: Vec<u32>,
    /// The face, whether its outline comes back here, and the new point, from the top bit down.
    crossings: Vec<u64>,
}

/// The start of a buffer, which grows if it must.
#[inline(always)]
fn room<T: Clone>(buffer: &mut Vec<T>, length: usize, filler: T) -> &mut [T] {
    if buffer.len() < length {
        buffer.resize(length, filler);
    }
    &mut buffer[..length]
}

impl Clipper {
    pub(crate) fn new(tolerance: f64) -> Self {
        Self { tolerance, ..Self::default() }
    }

    /// Makes `part` what is behind all of some faces.
    pub(crate) fn within(&mut self, whole: &Polyhedron, faces: &Faces, walls: &[u32], part: &mut Polyhedron) {
        part.points.clone_from(&whole.points);
        part.edges.clone_from(&whole.edges);
        walls.iter().for_each(|&wall| self.clip(part, faces, wall));
    }

    /// Keeps what is behind a face. Its loops over every point and edge do not branch.
    pub(crate) fn clip(&mut self, Polyhedron { points, edges }: &mut Polyhedron, faces: &Faces, wall: u32) {
        let Face { normal, offset, .. } = faces[wall];
        // What is on a plane is behind the first of its two faces, and so in just one of two neighbours.
        let limit = if wall & 1 == 0 { self.tolerance } else { (-self.tolerance).next_down() };
        let (heights, renumbered) =
            (room(&mut self.heights, points.len(), 0.0), room(&mut self.renumbered, points.len(), 0));
        let mut kept = 0;
        for ((point, height), number) in points.iter().zip(&mut *heights).zip(&mut *renumbered) {
            *height = normal.dot(*point) - offset;
            *number = kept | u32::from(*height > limit).wrapping_neg();
            kept += u32::from(*height <= limit);
        }
        if kept as usize == points.len() {
            return;
        }
        let (crossed, mut whole, mut count) = (room(&mut self.crossed, edges.len(), Edge::default()), 0, 0);
        for index in 0..edges.len() {
            let edge = edges[index];
            let (from, to) = (renumbered[edge.from as usize], renumbered[edge.to as usize]);
            (edges[whole], crossed[count]) = (Edge { from, to, ..edge }, edge);
            whole += usize::from((from | to) as i32 >= 0);
            count += usize::from(((from ^ to) as i32) < 0);
        }
        edges.truncate(whole);
        self.new_points.clear();
        for (&Edge { from, to, left, right }, point) in crossed[..count].iter().zip(kept..) {
            let (start, end) = (heights[from as usize], heights[to as usize]);
            self.new_points.push(match (points[from as usize], points[to as usize]) {
                (from, _) if start.abs() <= self.tolerance => from,
                (_, to) if end.abs() <= self.tolerance => to,
                (from, to) => from.towards(to, start / (start - end)),
            });
            let (left, right) = core::hint::select_unpredictable(end > limit, (left, right), (right, left));
            edges.push(Edge { from: renumbered[from as usize] & renumbered[to as usize], to: point, left, right });
        }
        let mut place = 0;
        for (index, &number) in renumbered.iter().enumerate() {
            points[place] = points[index];
            place += usize::from(number != NONE);
        }
        points.truncate(place);
        points.extend_from_slice(&self.new_points);
        room(&mut self.returns, faces.0.len(), NONE);
        self.close(points, edges, whole, wall);
    }

    /// Joins each place where a face's outline leaves to the one where it next comes back. Each edge from `first` on
    /// ends on the wall, where its left face leaves and its right one returns.
    fn close(&mut self, points: &[Point], edges: &mut Vec<Edge>, first: usize, wall: u32) {
        let (cut, mut is_simple) = (first..edges.len(), true);
        for edge in &edges[first..] {
            is_simple &= core::mem::replace(&mut self.returns[edge.right as usize], edge.to) == NONE;
        }
        is_simple &= edges[first..].iter().all(|edge| self.returns[edge.left as usize] != NONE);
        self.crossings.clear();
        for index in cut.clone() {
            let Edge { to: point, left, right, .. } = edges[index];
            if is_simple {
                edges.push(Edge { from: point, to: self.returns[left as usize], left, right: wall });
            } else {
                let point = u64::from(point);
                self.crossings.extend([u64::from(left) << 33 | point, u64::from(right) << 33 | 1 << 32 | point]);
            }
        }
        edges[cut].iter().for_each(|edge| self.returns[edge.right as usize] = NONE);
        self.crossings.sort_unstable();
        for face in self.crossings.chunk_by_mut(|a, b| a >> 33 == b >> 33) {
            let at = |crossing: &u64| points[*crossing as u32 as usize];
            let axis = if face.len() > 2 { Bounds::around(face.iter().map(at)).size().longest_axis() } else { 0 };
            let (leaving, returning) = face.split_at_mut(face.len() / 2);
            if leaving.len() > 1 {
                leaving.sort_by(|a, b| at(a)[axis].total_cmp(&at(b)[axis]));
                returning.sort_by(|a, b| at(a)[axis].total_cmp(&at(b)[axis]));
            }
            for (&from, &to) in leaving.iter().zip(&*returning) {
                edges.push(Edge { from: from as u32, to: to as u32, left: (from >> 33) as u32, right: wall });
            }
        }
    }
}
