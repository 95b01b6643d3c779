//! The inner wall that gives pieces their backs: the surface moved inwards, as far as it can go
//! without coming out on another side. It is found before cutting, and cut along with the surface.

mod beams;
mod tree;

use alloc::{vec, vec::Vec};

use flinders_math::{ONE, UNIT_BITS, Vector};

use super::geometry::{Bounds, Triangle, fraction, height_above};
use super::surface::CutTriangle;
use super::topology::Topology;
use crate::Mesh;
use crate::geometry::line_meets_exactly;
use beams::Beams;
use flinders_solid::{Buckets, NONE};
pub(super) use tree::Effort;
use tree::{Probe, Tree};

/// The share of the way to the far side that a wall may take, so that two never meet.
const SHARE: i64 = ONE * 45 / 100;
/// At a sharp corner the wall goes in by no more than this many thicknesses.
const LONGEST_MITRE: i64 = 2;
/// How many times a back that still crosses the surface is drawn in by half.
const RETREATS: u32 = 8;
/// A back is fine if it is this many times as deep as it is wide.
const FINE: i64 = 8;

pub(super) struct Shell {
    /// From each point to the inner wall.
    pub offsets: Vec<[i32; 3]>,
    /// Which of the source's triangles are see-through. Empty if there is no thickness.
    pub cards: Vec<bool>,
}

impl Shell {
    pub(super) fn new(mesh: &Mesh, topology: &Topology, thickness: u32, effort: Effort) -> Self {
        let mut shell = Self { offsets: vec![[0; 3]; topology.positions.len()], cards: Vec::new() };
        if thickness > 0 {
            shell.cards = super::paint::cards(mesh, topology);
            let tree = Tree::new(mesh, topology, effort);
            let calm = tree.calm_triangles(topology.parts.len(), reach(LONGEST_MITRE * i64::from(thickness)));
            let walls = Walls { topology, tree, calm, inwards: inwards(topology) };
            shell.push_in(&walls, Bounds::of_mesh(mesh), thickness.into());
            shell.retreat(&walls);
        }
        shell
    }

    /// Whether a facet gets a back.
    #[inline]
    pub(super) fn backs(&self, facet: &CutTriangle) -> bool {
        self.cards.get(facet.triangle as usize) == Some(&false)
            && facet.points.iter().any(|&point| self.offsets[point as usize] != [0; 3])
    }

    fn push_in(&mut self, walls: &Walls<'_>, bounds: Bounds, thickness: i64) {
        let topology = walls.topology;
        let solid = |triangle: usize| !self.cards[triangle] && topology.normals[triangle] != [0; 3];
        let points = topology.corner_points.iter().enumerate();
        let stars = Buckets::new(
            self.offsets.len(),
            points.map(|(corner, &point)| if solid(corner / 3) { point } else { NONE }),
        );
        // A wall behind a free edge must not leave the model's box, unless the model is a mere sheet.
        let slack = bounds.size().map(|size| if size < thickness { 2 * thickness } else { 0 });
        let room = Bounds { min: bounds.min - slack, max: bounds.max + slack };
        let (mut normals, mut beams) = (Vec::new(), Beams::new(topology.parts.len(), thickness));
        for (point, corners) in (0..).zip(stars.iter()).filter(|(_, corners)| !corners.is_empty()) {
            normals.clear();
            normals.extend(corners.iter().map(|&corner| topology.normal(corner / 3) * walls.inwards));
            let Some((direction, least_cosine)) = mitre(&normals) else { continue };
            let (from, part) = (topology.position(point), topology.parts[corners[0] as usize / 3]);
            let length = (thickness << UNIT_BITS) / least_cosine.max(ONE / LONGEST_MITRE);
            let is_calm = corners.iter().all(|&corner| walls.calm[corner as usize / 3]);
            let clear = if is_calm {
                ONE
            } else {
                let reach = reach(length);
                beams.clear_fraction(from, direction.scale(reach), part, || {
                    walls.clear_fraction(from, direction, reach, part)
                })
            };
            let offset = direction.scale((length * clear) >> UNIT_BITS);
            self.offsets[point as usize] = (room.nearest_to(from + offset) - from).narrow();
        }
    }

    /// The corners of a back are inside now, but between them it may still cut across a hollow.
    fn retreat(&mut self, walls: &Walls<'_>) {
        let topology = walls.topology;
        let mut moved = vec![true; self.offsets.len()];
        for _ in 0..RETREATS {
            let mut crossing = vec![false; self.offsets.len()];
            for triangle in topology.triangles().filter(|&triangle| !self.cards[triangle as usize]) {
                let points = topology.points(triangle).map(|point| point as usize);
                if !walls.calm[triangle as usize]
                    && points.iter().any(|&point| moved[point])
                    && walls.is_crossed_by_back(triangle, points.map(|point| self.offsets[point].into()))
                {
                    points.iter().for_each(|&point| crossing[point] = true);
                }
            }
            if !crossing.contains(&true) {
                break;
            }
            for (offset, _) in self.offsets.iter_mut().zip(&crossing).filter(|(_, crossing)| **crossing) {
                *offset = offset.map(|value| value / 2);
            }
            moved = crossing;
        }
    }
}

/// How far away the other side must be to leave room for a wall of this depth.
fn reach(depth: i64) -> i64 {
    (depth << UNIT_BITS) / SHARE
}

/// What a normal is multiplied by to point into the model: 1 only if it is closed and inside out.
fn inwards(topology: &Topology) -> i64 {
    let closed = topology.triangles().all(|triangle| topology.closed[topology.parts[triangle as usize] as usize]);
    let volume =
        || -> i128 { topology.triangles().map(|index| -height_above(topology.triangle(index), Vector::ZERO)).sum() };
    if closed && volume() < 0 { 1 } else { -1 }
}

/// The direction that is most nearly along all of these unit vectors, and its least cosine with
/// any. `None` if there is no side that they all point to.
fn mitre(normals: &[Vector]) -> Option<(Vector, i64)> {
    let worst =
        |direction: Vector| normals.iter().map(|&normal| (normal.along(direction), normal)).min_by_key(|pair| pair.0);
    // The point of the normals' convex hull that is nearest zero lies in that direction.
    let mut nearest = normals.iter().fold(Vector::ZERO, |sum, &normal| sum + normal).div_round(normals.len() as i64);
    let mut best = (Vector::ZERO, ONE / 256);
    for _ in 0..200 {
        let Some(direction) = nearest.try_normalize() else { break };
        let (cosine, normal) = worst(direction)?;
        if cosine > best.1 {
            best = (direction, cosine);
        }
        let towards = normal - nearest;
        let (gain, squared) = (-nearest.dot(towards), towards.dot(towards));
        let near_the_best = cosine > nearest.length() * 15 / 16;
        if near_the_best || squared == 0 {
            break;
        }
        nearest += towards.scale(fraction(gain.into(), squared.into()).min(ONE));
    }
    (best.0 != Vector::ZERO).then_some(best)
}

/// The source's surface, as something that the inner wall must not pass through.
struct Walls<'a> {
    topology: &'a Topology,
    tree: Tree,
    calm: Vec<bool>,
    inwards: i64,
}

impl Walls<'_> {
    /// How much of `reach` lies before the first way out of `part`. A closed part may run into
    /// others, as it is solid itself.
    fn clear_fraction(&self, from: Vector, direction: Vector, reach: i64, part: u32) -> i64 {
        let (to, topology) = (from + direction.scale(reach), self.topology);
        let probe = Probe::segment(from, to, direction * -self.inwards);
        let mut clear = ONE;
        self.tree.search(&probe, &mut |index| {
            let counts = !topology.closed[part as usize] || topology.parts[index as usize] == part;
            if counts && topology.normal(index).dot(probe.facing) > 0 {
                clear = clear.min(meeting(from, to, topology.triangle(index)).unwrap_or(ONE));
            }
        });
        clear
    }

    fn is_crossed_by_back(&self, triangle: u32, offsets: Triangle) -> bool {
        let topology = self.topology;
        let front = topology.triangle(triangle);
        let back = [front[0] + offsets[0], front[1] + offsets[1], front[2] + offsets[2]];
        let (bounds, depth) = (Bounds::around(back), offsets.iter().map(|offset| offset.max_abs()).min().unwrap_or(0));
        // The rays of so fine a mesh are close enough together to have found every hollow.
        if bounds.size().max_abs() * FINE < depth {
            return false;
        }
        let probe = Probe::around(bounds, -topology.normal(triangle), -ONE * 3 / 4);
        let mut crossed = false;
        self.tree.search(&probe, &mut |index| {
            crossed = crossed
                || topology.parts[index as usize] == topology.parts[triangle as usize]
                    && topology.normal(index).along(probe.facing) > probe.least_cosine
                    && cross(back, topology.triangle(index));
        });
        crossed
    }
}

/// How far along a segment it meets a triangle, edges and ends included.
fn meeting(from: Vector, to: Vector, triangle: Triangle) -> Option<i64> {
    let (start, end) = (height_above(triangle, from), height_above(triangle, to));
    (start.signum() != end.signum() && line_meets_exactly(triangle, from, to).is_some())
        .then(|| fraction(start, start - end))
}

/// Whether two triangles pass through each other. Touching does not count.
fn cross(first: Triangle, second: Triangle) -> bool {
    let pierces = |edges: Triangle, face: Triangle| {
        let sides = edges.map(|corner| height_above(face, corner).signum());
        (0..3).any(|i| {
            sides[i] * sides[(i + 1) % 3] < 0 && line_meets_exactly(face, edges[i], edges[(i + 1) % 3]).is_some()
        })
    };
    Bounds::around(first).gaps(Bounds::around(second)) == Vector::ZERO
        && (pierces(first, second) || pierces(second, first))
}
