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
#[derive(Clone, Copy, Debug)]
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
    heights: Vec<f64>,
    renumbered: Vec<u32>,
    /// The face, whether its outline comes back here, and the new point, from the top bit down.
    crossings: Vec<u64>,
    spare: Polyhedron,
}

impl Clipper {
    pub(crate) fn new(tolerance: f64) -> Self {
        Self { tolerance, ..Self::default() }
    }

    /// What is behind all of some faces.
    pub(crate) fn within(&mut self, whole: &Polyhedron, faces: &Faces, walls: &[u32]) -> Polyhedron {
        let (mut part, mut walls) = (Polyhedron::default(), walls.iter());
        if !walls.any(|&wall| self.clip_into(whole, faces, wall, &mut part)) {
            return whole.clone();
        }
        walls.for_each(|&wall| _ = self.clip(&mut part, faces, wall));
        part
    }

    /// Keeps what is behind a face. Says whether anything went.
    pub(crate) fn clip(&mut self, solid: &mut Polyhedron, faces: &Faces, wall: u32) -> bool {
        let mut kept = core::mem::take(&mut self.spare);
        let changed = self.clip_into(solid, faces, wall, &mut kept);
        self.spare = if changed { core::mem::replace(solid, kept) } else { kept };
        changed
    }

    fn clip_into(&mut self, solid: &Polyhedron, faces: &Faces, wall: u32, kept: &mut Polyhedron) -> bool {
        let Face { normal, offset, .. } = faces[wall];
        // What is on a plane is behind the first of its two faces, and so in just one of two neighbours.
        let limit = if wall & 1 == 0 { self.tolerance } else { (-self.tolerance).next_down() };
        self.heights.clear();
        self.heights.extend(solid.points.iter().map(|point| normal.dot(*point) - offset));
        if self.heights.iter().all(|&height| height <= limit) {
            return false;
        }
        kept.points.clear();
        kept.edges.clear();
        self.renumbered.clear();
        self.renumbered.extend(solid.points.iter().zip(&self.heights).map(|(&point, &height)| {
            if height > limit {
                return NONE;
            }
            kept.points.push(point);
            kept.points.len() as u32 - 1
        }));
        self.crossings.clear();
        for edge in &solid.edges {
            let (from, to) = (self.renumbered[edge.from as usize], self.renumbered[edge.to as usize]);
            if from & to == NONE {
                continue;
            }
            if from != NONE && to != NONE {
                kept.edges.push(Edge { from, to, ..*edge });
                continue;
            }
            let point = kept.points.len() as u32;
            kept.points.push(self.crossing(solid, edge));
            let (leaves, returns) = if to == NONE { (edge.left, edge.right) } else { (edge.right, edge.left) };
            kept.edges.push(Edge { from: from.min(to), to: point, left: leaves, right: returns });
            let point = u64::from(point);
            self.crossings.extend([u64::from(leaves) << 33 | point, u64::from(returns) << 33 | 1 << 32 | point]);
        }
        self.close(kept, wall);
        true
    }

    fn crossing(&self, solid: &Polyhedron, edge: &Edge) -> Point {
        let (from, to) = (edge.from as usize, edge.to as usize);
        match (self.heights[from], self.heights[to]) {
            (height, _) if height.abs() <= self.tolerance => solid.points[from],
            (_, height) if height.abs() <= self.tolerance => solid.points[to],
            (start, end) => solid.points[from].towards(solid.points[to], start / (start - end)),
        }
    }

    /// Joins each place where a face's outline leaves to the one where it next comes back.
    fn close(&mut self, kept: &mut Polyhedron, wall: u32) {
        self.crossings.sort_unstable();
        for face in self.crossings.chunk_by_mut(|a, b| a >> 33 == b >> 33) {
            let at = |crossing: &u64| kept.points[*crossing as u32 as usize];
            let axis = if face.len() > 2 { Bounds::around(face.iter().map(at)).size().longest_axis() } else { 0 };
            let (leaving, returning) = face.split_at_mut(face.len() / 2);
            if leaving.len() > 1 {
                leaving.sort_by(|a, b| at(a)[axis].total_cmp(&at(b)[axis]));
                returning.sort_by(|a, b| at(a)[axis].total_cmp(&at(b)[axis]));
            }
            for (&from, &to) in leaving.iter().zip(&*returning) {
                kept.edges.push(Edge { from: from as u32, to: to as u32, left: (from >> 33) as u32, right: wall });
            }
        }
    }
}
