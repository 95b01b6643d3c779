//! From clipped cells to pieces. A cell may hold several islands, and a piece may be several islands joined.

mod join;
mod mesh;
mod touch;

use alloc::{vec, vec::Vec};
use core::ops::Range;

use flinders_math::Stream;

use crate::body::Bodies;
use crate::clip::{Faces, Origin, Polyhedron};
use crate::pattern::{Cell, Label};
use crate::polygon::Outline;
use crate::sets::{NONE, Sets};
use crate::space::{Bounds, Point, normal};
use crate::welder::Welder;
use crate::{Model, Pieces};

/// One loop of one face.
struct Ring {
    face: u32,
    island: u32,
    /// Among the corners of all the rings.
    corners: Range<u32>,
    /// Negative for a hole.
    area: f64,
    /// The ring of the same points that faces it, if there is one.
    twin: u32,
}

struct Island {
    body: u32,
    label: Label,
    weight: f64,
    axes: [Point; 3],
    volume: f64,
    area: f64,
    bounds: Bounds,
    /// Whether it is the largest in its cell.
    is_main: bool,
}

pub(crate) struct Islands<'a> {
    model: &'a Model<'a>,
    tolerance: f64,
    welder: Welder,
    list: Vec<Island>,
    rings: Vec<Ring>,
    corners: Vec<u32>,
    outline: Outline,
    /// For each welded point, the last cell that had it and its number there.
    seen: Vec<(u32, u32)>,
    cell_count: u32,
    halves: Vec<(u32, [u32; 2])>,
}

impl<'a> Islands<'a> {
    /// With room for a number of cells.
    pub(crate) fn new(model: &'a Model<'a>, tolerance: f64, cells: usize) -> Self {
        let ring_count = 3 * model.triangles.len() / 2 + 24 * cells;
        let welder = Welder::new(2.0 * tolerance, ring_count * 2 / 3);
        let (rings, corners) = (Vec::with_capacity(ring_count), Vec::with_capacity(4 * ring_count));
        let (list, outline, seen, halves) = Default::default();
        Self { model, tolerance, welder, list, rings, corners, outline, seen, cell_count: 0, halves }
    }

    /// Takes what a cell has of a body.
    pub(crate) fn add(&mut self, bodies: &Bodies, body: u32, cell: &Cell, part: &Polyhedron, faces: &Faces) {
        let first_ring = self.rings.len();
        let (island_of, count) = self.trace(part, faces).numbered();
        let (label, weight, axes, bounds) = (cell.label, cell.weight, cell.axes, Bounds::EMPTY);
        let island = |_| Island { body, label, weight, axes, volume: 0.0, area: 0.0, bounds, is_main: false };
        let (mut islands, middle): (Vec<_>, _) = ((0..count).map(island).collect(), part.bounds().centre());
        for ring in &mut self.rings[first_ring..] {
            ring.island = island_of[ring.island as usize];
            let (island, face) = (&mut islands[ring.island as usize], &faces[ring.face]);
            let corners = &self.corners[ring.corners.start as usize..ring.corners.end as usize];
            let points = corners.iter().map(|&corner| self.welder.points[corner as usize]);
            let first = self.welder.points[corners[0] as usize];
            let fan = points.clone().zip(points.clone().skip(1)).map(|(a, b)| normal([first, a, b]));
            let out = fan.fold(Point::ZERO, |sum, out| sum + out);
            ring.area = out.dot(face.normal) / 2.0;
            island.volume += out.dot(first - middle) / 6.0;
            island.area += ring.area;
            island.bounds = island.bounds.with(Bounds::around(points));
        }
        // A cavity that no crack reached is part of what is round it.
        let mut homes: Vec<_> = (0..count).collect();
        for cavity in 0..count {
            let Island { volume, bounds, .. } = islands[cavity];
            let around =
                (0..count).filter(|&outer| islands[outer].volume > -volume && islands[outer].bounds.holds(&bounds));
            if let Some(outer) =
                (volume < 0.0).then(|| around.min_by_key(|&outer| islands[outer].volume as u128)).flatten()
            {
                homes[cavity] = outer;
                islands[outer].volume += volume;
                islands[cavity].bounds = Bounds::EMPTY;
            }
        }
        let (first_island, mut numbers) = (self.list.len(), vec![NONE; count]);
        for (index, island) in islands.into_iter().enumerate().filter(|(_, island)| island.bounds.size()[0] >= 0.0) {
            numbers[index] = self.list.len() as u32;
            self.list.push(island);
        }
        self.rings[first_ring..].iter_mut().for_each(|ring| ring.island = numbers[homes[ring.island as usize]]);
        let own = self.list[first_island..].iter_mut();
        own.max_by(|a, b| a.volume.total_cmp(&b.volume)).into_iter().for_each(|island| island.is_main = true);
        if let Label::Limb(_) = cell.label {
            self.follow_skin(bodies, faces, first_ring);
        }
    }

    /// Adds the rings, each with one of the part's points in place of its island. Gives which points are joined.
    fn trace(&mut self, part: &Polyhedron, faces: &Faces) -> Sets {
        let welded: Vec<u32> = part.points.iter().map(|&point| self.welder.number(point)).collect();
        self.seen.resize(self.welder.points.len(), (NONE, 0));
        self.cell_count += 1;
        let (mut sets, mut has_welded) = (Sets::new(welded.len()), false);
        for (&point, index) in welded.iter().zip(0..) {
            let seen = &mut self.seen[point as usize];
            *seen = if seen.0 == self.cell_count { *seen } else { (self.cell_count, index) };
            has_welded |= seen.1 != index;
        }
        self.halves.clear();
        for edge in &part.edges {
            let (from, to) = (welded[edge.from as usize], welded[edge.to as usize]);
            if from != to {
                self.halves.extend([(edge.left, [from, to]), (edge.right, [to, from])]);
            }
        }
        if has_welded {
            mesh::cancel(&mut self.halves);
        }
        self.halves.sort_unstable_by_key(|&(face, [from, _])| u64::from(face) << 32 | u64::from(from));
        let mut edges = Vec::new();
        for halves in self.halves.chunk_by(|a, b| a.0 == b.0) {
            let face = halves[0].0;
            edges.clear();
            edges.extend(halves.iter().map(|half| half.1));
            self.outline.trace(&mut edges, &self.welder.points, faces[face].normal);
            for (points, outer) in self.outline.rings() {
                let start = self.corners.len() as u32;
                self.corners.extend(points);
                let island = self.seen[self.corners[start as usize] as usize].1;
                let joined = self.corners[start as usize..].iter().chain([&outer]);
                joined.for_each(|&corner| sets.join(island, self.seen[corner as usize].1));
                self.rings.push(Ring {
                    face,
                    island,
                    corners: start..self.corners.len() as u32,
                    area: 0.0,
                    twin: NONE,
                });
            }
        }
        sets
    }

    fn follow_skin(&mut self, bodies: &Bodies, faces: &Faces, first_ring: usize) {
        let mut votes = alloc::collections::BTreeMap::<(u32, u16), f64>::new();
        for ring in &self.rings[first_ring..] {
            let Origin::Surface(triangle) = faces[ring.face].origin else { continue };
            let source = self.model.triangles[bodies.soup.triangles[triangle as usize].source as usize];
            for &corner in self.corners_of(ring) {
                let at = self.welder.points[corner as usize];
                let distance =
                    |vertex: &u32| (Point::from(self.model.positions[*vertex as usize]) - at).squared() as u64;
                let nearest = source.into_iter().min_by_key(distance).unwrap_or(source[0]);
                *votes.entry((ring.island, self.model.joints[nearest as usize])).or_default() +=
                    ring.area / ring.corners.len() as f64;
            }
        }
        let mut votes: Vec<_> = votes.into_iter().collect();
        votes.sort_by(|a, b| a.1.total_cmp(&b.1));
        votes.iter().for_each(|&((island, limb), _)| self.list[island as usize].label = Label::Limb(limb));
    }

    fn corners_of(&self, ring: &Ring) -> &[u32] {
        &self.corners[ring.corners.start as usize..ring.corners.end as usize]
    }

    fn find_twins(&mut self, faces: &Faces) {
        let key = |(ring, index): (&Ring, u32)| {
            let hashes = self.corners_of(ring).iter().map(|&corner| Stream::new(corner.into()).next_u64());
            (hashes.fold(u64::from(ring.face >> 1), u64::wrapping_add), ring.face, index)
        };
        let is_shared = |(ring, _): &(&Ring, u32)| !matches!(faces[ring.face].origin, Origin::Surface(_));
        let mut keys: Vec<_> = self.rings.iter().zip(0..).filter(is_shared).map(key).collect();
        keys.sort_unstable();
        for same in keys.chunk_by(|a, b| a.0 == b.0) {
            if let &[(_, face, one), (_, behind, other)] = same
                && face ^ 1 == behind
            {
                (self.rings[one as usize].twin, self.rings[other as usize].twin) = (other, one);
            }
        }
    }

    /// `budgets` has the most pieces of each body, and `most` is of them all.
    pub(crate) fn finish(mut self, bodies: &Bodies, faces: &Faces, budgets: &[u32], most: Option<u32>) -> Pieces {
        self.find_twins(faces);
        let (piece_of, count) = join::join(&self, bodies, budgets, most);
        let (mut pieces, sides) = mesh::mesh(&self, bodies, faces, &piece_of, count);
        touch::find_neighbours(&mut pieces, sides, self.tolerance);
        pieces
    }
}
