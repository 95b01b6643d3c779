//! Closes the holes in a part.

use alloc::{vec, vec::Vec};

use hashbrown::HashSet;

use super::{Part, Triangle};
use crate::edges::{each_bundle, of_triangles};
use crate::polygon::Outline;
use crate::sets::{Buckets, NONE};
use crate::space::{Point, mitres, normal};

/// A hole is flat if no corner is farther from its plane than this share of its width.
const FLAT: f64 = 0.02;
/// Holes are matched into rings only in a part with no more than this many, since each is tried with each.
const MOST_MATCHED: usize = 256;

/// The edges that a lid for all the holes must have.
pub(super) fn rim(part: &Part) -> Vec<[u32; 2]> {
    let (edges, mut rim) = (of_triangles(part.triangles.iter().map(|triangle| triangle.corners)), Vec::new());
    each_bundle(&edges, part.points.len(), |bundle| {
        let [from, to] = edges[bundle[0] as usize];
        let excess: i32 = bundle.iter().map(|&half| if edges[half as usize][0] == from { 1 } else { -1 }).sum();
        rim.extend((0..excess.abs()).map(|_| if excess > 0 { [to, from] } else { [from, to] }));
    });
    rim
}

struct Hole {
    points: Vec<u32>,
    middle: Point,
    /// Twice its area long.
    normal: Point,
}

impl Hole {
    fn edges(&self) -> impl Iterator<Item = [u32; 2]> {
        (0..self.points.len()).map(|index| [self.points[index], self.points[(index + 1) % self.points.len()]])
    }

    fn lies_in(&self, plane: &Self, points: &[Point], slack: f64) -> bool {
        let up = plane.normal.unit();
        self.points.iter().all(|&point| (points[point as usize] - plane.middle).dot(up).abs() <= slack)
    }
}

/// Loops that pass no point twice.
fn holes(part: &Part, rim: &[[u32; 2]]) -> Vec<Hole> {
    let leaving = Buckets::new(part.points.len(), rim.iter().map(|edge| edge[0]));
    let (mut taken, mut place) = (vec![0; part.points.len()], vec![NONE; part.points.len()]);
    let (mut path, mut holes) = (Vec::new(), Vec::new());
    for &[mut point, _] in rim {
        loop {
            if place[point as usize] != NONE {
                let points = path.split_off(place[point as usize] as usize);
                points.iter().for_each(|&point| place[point as usize] = NONE);
                let at = |point: u32| part.points[point as usize];
                let middle =
                    points.iter().fold(Point::ZERO, |sum, &point| sum + at(point)) * (1.0 / points.len() as f64);
                let mut hole = Hole { points, middle, normal: Point::ZERO };
                hole.normal = hole.edges().fold(Point::ZERO, |sum, [a, b]| sum + normal([middle, at(a), at(b)]));
                holes.push(hole);
            }
            let Some(&edge) = leaving.get(point).get(taken[point as usize]) else { break };
            taken[point as usize] += 1;
            place[point as usize] = path.len() as u32;
            path.push(point);
            point = rim[edge as usize][1];
        }
    }
    holes
}

/// A flat hole gets a flat lid, with any holes in its plane as holes in that. Others get a fan.
pub(super) fn fill(part: &mut Part, rim: &[[u32; 2]], tolerance: f64) {
    if rim.is_empty() {
        return;
    }
    let (mut holes, mut outline) = (holes(part, rim), Outline::default());
    holes.sort_by(|a, b| a.normal.squared().total_cmp(&b.normal.squared()));
    while let Some(hole) = holes.pop() {
        let mut edges: Vec<_> = hole.edges().collect();
        if hole.lies_in(&hole, &part.points, FLAT * libm::sqrt(hole.normal.length())) {
            if holes.len() <= MOST_MATCHED {
                let is_inner = |other: &mut Hole| {
                    other.normal.dot(hole.normal) < 0.0 && other.lies_in(&hole, &part.points, 4.0 * tolerance)
                };
                holes.extract_if(.., is_inner).for_each(|inner| edges.extend(inner.edges()));
            }
            outline.trace(&mut edges, &part.points, hole.normal);
            outline.triangulate(tolerance, |corners| part.triangles.push(Triangle::lining(corners)));
        } else {
            let apex = part.points.len() as u32;
            part.points.push(hole.middle.rounded().into());
            part.triangles.extend(edges.iter().map(|&[from, to]| Triangle::lining([from, to, apex])));
        }
    }
    part_repeats(part);
}

/// No jog can part two triangles on the same points, so a lid that repeats one is given a point of its own.
fn part_repeats(part: &mut Part) {
    let mut seen = HashSet::with_capacity(part.triangles.len());
    for index in 0..part.triangles.len() {
        let Triangle { corners: mut sorted @ [a, b, c], source } = part.triangles[index];
        sorted.sort_unstable();
        if !seen.insert(sorted) {
            let (middle, [x, y, z]) = (part.points.len() as u32, part.at(&part.triangles[index]));
            part.points.push(((x + y + z) * (1.0 / 3.0)).rounded().into());
            part.triangles[index].corners = [a, b, middle];
            part.triangles.extend([[b, c, middle], [c, a, middle]].map(|corners| Triangle { corners, source }));
        }
    }
}

/// Makes a slab of a sheet, behind it. With `is_two_faced` the back looks like the front.
pub(super) fn back(part: &mut Part, depth: f64, is_two_faced: bool) {
    part.triangles.retain(|triangle| triangle.source != NONE);
    let ways = mitres(&part.points, &Vec::from_iter(part.triangles.iter().map(|triangle| triangle.corners)), 2.0);
    let behind = |(&point, way): (&Point, Point)| Point::from((point - way * depth).rounded());
    thicken(part, &part.points.iter().zip(ways).map(behind).collect::<Vec<_>>(), is_two_faced);
}

/// Closes an open part with a copy of itself on other points, and a strip round each hole.
pub(super) fn thicken(part: &mut Part, inner: &[Point], is_two_faced: bool) {
    let (count, rim) = (part.points.len() as u32, rim(part));
    part.points.extend_from_slice(inner);
    for index in 0..part.triangles.len() {
        let Triangle { corners: [a, b, c], source } = part.triangles[index];
        let source = if is_two_faced { source } else { NONE };
        part.triangles.push(Triangle { corners: [a + count, c + count, b + count], source });
    }
    for [from, to] in rim {
        part.triangles.extend([[from, to, to + count], [from, to + count, from + count]].map(Triangle::lining));
    }
    part.measure();
}
