//! From the directed edges of a flat face to its loops, its polygons and their triangles.
//!
//! Every edge that goes in comes out as the edge of one triangle, whatever the geometry. So a closed
//! surface stays closed even where rounding has made a face cross itself.

use alloc::vec::Vec;
use core::ops::Range;

use crate::space::{Point, Projection, turn};

/// Most faces are one loop of no more edges, which is found without sorting.
const FEW_EDGES: usize = 16;

#[derive(Clone, Copy)]
struct Corner {
    point: u32,
    at: [f64; 2],
}

struct Ring {
    corners: Range<usize>,
    /// Twice its area; negative if it is clockwise.
    area: f64,
    /// The ring that it is a hole in, or itself.
    outer: usize,
}

/// The loops of one face. It is used again and again, to keep its memory.
#[derive(Default)]
pub(crate) struct Outline {
    corners: Vec<Corner>,
    rings: Vec<Ring>,
    unused: Vec<bool>,
    joined: Vec<Corner>,
    links: Vec<[usize; 2]>,
}

impl Outline {
    /// Traces edges that leave each point as often as they reach it.
    pub(crate) fn trace(&mut self, edges: &mut [[u32; 2]], points: &[Point], normal: Point) {
        let projection = Projection::along(normal);
        let corner = |point: u32| Corner { point, at: projection.of(points[point as usize]) };
        self.corners.clear();
        self.rings.clear();
        if edges.len() <= FEW_EDGES && chain(edges) {
            self.corners.extend(edges.iter().map(|edge| corner(edge[0])));
            return self.close_ring(0);
        }
        self.unused.clear();
        self.unused.resize(edges.len(), true);
        edges.sort_unstable();
        for first in 0..edges.len() {
            let (start, mut edge) = (self.corners.len(), first);
            while core::mem::take(&mut self.unused[edge]) {
                let [from, to] = edges[edge];
                self.corners.push(corner(from));
                let leaving = (edges.partition_point(|edge| edge[0] < to)..edges.len())
                    .take_while(|&next| edges[next][0] == to)
                    .filter(|&next| self.unused[next] || next == first);
                // The sharpest left turn keeps regions that touch at a point apart.
                let turning = |next: usize| bearing(corner(from).at, corner(to).at, corner(edges[next][1]).at);
                edge = leaving.reduce(|a, b| if turning(b) > turning(a) { b } else { a }).unwrap_or(first);
            }
            self.close_ring(start);
        }
        if self.rings.len() > 1 {
            self.nest();
        }
    }

    fn close_ring(&mut self, start: usize) {
        let ring = &self.corners[start..];
        if ring.len() >= 3 {
            let area = ring.windows(2).map(|pair| turn(ring[0].at, pair[0].at, pair[1].at)).sum();
            self.rings.push(Ring { corners: start..self.corners.len(), area, outer: self.rings.len() });
        }
    }

    /// Gives each hole to the least ring around it.
    fn nest(&mut self) {
        for hole in 0..self.rings.len() {
            let area = self.rings[hole].area;
            if area >= 0.0 {
                continue;
            }
            let corners = self.ring(hole);
            let around = (0..self.rings.len()).filter(|&outer| {
                // A hole may touch its outer ring, so three of its edges vote.
                let inside = |third: &usize| {
                    let index = third * corners.len() / 3;
                    let (a, b) = (corners[index].at, corners[(index + 1) % corners.len()].at);
                    encloses(self.ring(outer), [(a[0] + b[0]) / 2.0, (a[1] + b[1]) / 2.0])
                };
                self.rings[outer].area >= -area && (0..3).filter(inside).count() >= 2
            });
            let least = around.min_by(|&a, &b| self.rings[a].area.total_cmp(&self.rings[b].area));
            self.rings[hole].outer = least.unwrap_or(hole);
        }
    }

    fn ring(&self, ring: usize) -> &[Corner] {
        &self.corners[self.rings[ring].corners.clone()]
    }

    /// Each ring's points, with one point of the ring that it is a hole in, or of itself.
    pub(crate) fn rings(&self) -> impl Iterator<Item = (impl Iterator<Item = u32> + Clone, u32)> {
        let points = |ring: usize| self.ring(ring).iter().map(|corner| corner.point);
        (0..self.rings.len()).map(move |ring| (points(ring), self.ring(self.rings[ring].outer)[0].point))
    }

    /// A corner nearer than `tolerance` to the line between its neighbours is the last to be an ear.
    pub(crate) fn triangulate(&mut self, tolerance: f64, mut emit: impl FnMut([u32; 3])) {
        if let [Ring { corners, area: 0.0.., .. }] = &self.rings[..] {
            return clip_ears(&self.corners[corners.clone()], &mut self.links, tolerance, &mut emit);
        }
        for outer in 0..self.rings.len() {
            if self.rings[outer].outer != outer {
                continue;
            }
            let mut joined = core::mem::take(&mut self.joined);
            joined.clear();
            joined.extend_from_slice(self.ring(outer));
            if self.rings[outer].area < 0.0 {
                joined.iter_mut().for_each(|corner| corner.at[0] = -corner.at[0]);
            }
            let holes = (0..self.rings.len()).filter(|&hole| hole != outer && self.rings[hole].outer == outer);
            let mut holes: Vec<_> = holes.map(|hole| self.ring(hole)).collect();
            holes.sort_by(|a, b| b[rightmost(b)].at[0].total_cmp(&a[rightmost(a)].at[0]));
            holes.iter().for_each(|hole| bridge(&mut joined, hole));
            clip_ears(&joined, &mut self.links, tolerance, &mut emit);
            self.joined = joined;
        }
    }
}

/// Puts edges end to end, and says whether they are one loop that has each point once.
#[inline]
fn chain(edges: &mut [[u32; 2]]) -> bool {
    for next in 1..edges.len() {
        let (end, mut found, mut count) = (edges[next - 1][1], 0, 0);
        for (index, edge) in edges.iter().enumerate().skip(next) {
            found = if edge[0] == end { index } else { found };
            count += u32::from(edge[0] == end);
        }
        if count != 1 || end == edges[0][0] {
            return false;
        }
        edges.swap(next, found);
    }
    edges.last().is_some_and(|last| last[1] == edges[0][0])
}

/// Grows with the angle of the turn at `b`, from -2 for right about to 2 for left about.
fn bearing(a: [f64; 2], b: [f64; 2], c: [f64; 2]) -> f64 {
    let (left, ahead) = (turn(a, b, c), (b[0] - a[0]) * (c[0] - b[0]) + (b[1] - a[1]) * (c[1] - b[1]));
    let size = 1.0 - ahead / (left.abs() + ahead.abs()).max(1e-30);
    if left > 0.0 { size } else { -size }
}

fn encloses(ring: &[Corner], point: [f64; 2]) -> bool {
    let crosses = |index: &usize| {
        let (a, b) = (ring[*index].at, ring[(index + 1) % ring.len()].at);
        (a[1] > point[1]) != (b[1] > point[1]) && (turn(a, b, point) > 0.0) == (b[1] > a[1])
    };
    (0..ring.len()).filter(crosses).count() % 2 == 1
}

fn rightmost(ring: &[Corner]) -> usize {
    (0..ring.len()).max_by(|&a, &b| ring[a].at[0].total_cmp(&ring[b].at[0])).unwrap_or(0)
}

fn squared_distance(a: [f64; 2], b: [f64; 2]) -> f64 {
    (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1])
}

/// Joins a hole to the nearest corner that can see it. Holes to its right must be joined already.
fn bridge(outer: &mut Vec<Corner>, hole: &[Corner]) {
    let (start, count) = (rightmost(hole), outer.len());
    let from = hole[start].at;
    let sees = |&index: &usize| {
        let [before, to, after] = [count - 1, 0, 1].map(|step| outer[(index + step) % count].at);
        let (left_of_in, left_of_out) = (turn(before, to, from) > 0.0, turn(to, after, from) > 0.0);
        let opens = if turn(before, to, after) > 0.0 { left_of_in && left_of_out } else { left_of_in || left_of_out };
        let blocks = |edge: usize| {
            let (a, b) = (outer[edge].at, outer[(edge + 1) % count].at);
            turn(from, to, a) * turn(from, to, b) < 0.0 && turn(a, b, from) * turn(a, b, to) < 0.0
        };
        (to == from || to[0] > from[0] && opens) && !(0..count).any(blocks)
    };
    let mut nearest: Vec<_> = (0..count).collect();
    nearest.sort_by(|&a, &b| squared_distance(outer[a].at, from).total_cmp(&squared_distance(outer[b].at, from)));
    let index = nearest.iter().copied().find(sees).unwrap_or(nearest[0]);
    let detour = hole[start..].iter().chain(&hole[..=start]).copied().chain([outer[index]]);
    outer.splice(index + 1..index + 1, detour);
}

fn clip_ears(ring: &[Corner], links: &mut Vec<[usize; 2]>, tolerance: f64, emit: &mut impl FnMut([u32; 3])) {
    let mut left = ring.len();
    links.clear();
    links.extend((0..left).map(|index| [index.wrapping_sub(1), index + 1]));
    (links[0][0], links[left - 1][1]) = (left - 1, 0);
    let (mut tip, mut misses, mut unspiked) = (0, 0, 0);
    while left > 3 {
        // Spikes of no width go first, since an ear at the foot of one would lie outside the face.
        if unspiked < left {
            if !is_spike(ring, links, tip, tolerance) {
                (tip, unspiked) = (links[tip][1], unspiked + 1);
                continue;
            }
            (tip, unspiked, left) = (clip(ring, links, tip, emit)[0], 0, left - 1);
            continue;
        }
        // Once round for a good ear, once for any, and then the thinnest corner goes.
        let margin = if misses < left { tolerance } else { 0.0 };
        if misses >= 2 * left {
            let size = |tip: usize| turn(ring[links[tip][0]].at, ring[tip].at, ring[links[tip][1]].at).abs();
            let around = core::iter::successors(Some(tip), |&index| Some(links[index][1])).take(left);
            tip = around.min_by(|&a, &b| size(a).total_cmp(&size(b))).unwrap_or(tip);
        } else if !is_ear(ring, links, tip, margin) {
            (tip, misses) = (links[tip][1], misses + 1);
            continue;
        }
        let [_, after] = clip(ring, links, tip, emit);
        // Skipping a corner makes strips, not fans of slivers.
        (tip, misses, left) = (links[after][1], 0, left - 1);
    }
    clip(ring, links, tip, emit);
}

/// Gives the corners on either side.
fn clip(ring: &[Corner], links: &mut [[usize; 2]], tip: usize, emit: &mut impl FnMut([u32; 3])) -> [usize; 2] {
    let [before, after] = links[tip];
    let [a, b, c] = [ring[before].point, ring[tip].point, ring[after].point];
    if a != b && b != c && c != a {
        emit([a, b, c]);
    }
    (links[before][1], links[after][0]) = (after, before);
    [before, after]
}

fn is_spike(ring: &[Corner], links: &[[usize; 2]], tip: usize, tolerance: f64) -> bool {
    let [a, b, c] = [ring[links[tip][0]].at, ring[tip].at, ring[links[tip][1]].at];
    let (ahead, area) = ((b[0] - a[0]) * (c[0] - b[0]) + (b[1] - a[1]) * (c[1] - b[1]), turn(a, b, c));
    ahead <= 0.0 && area * area <= 4.0 * tolerance * tolerance * squared_distance(a, b).max(squared_distance(b, c))
}

fn is_ear(ring: &[Corner], links: &[[usize; 2]], tip: usize, margin: f64) -> bool {
    let [before, after] = links[tip];
    let [a, b, c] = [ring[before].at, ring[tip].at, ring[after].at];
    let slack = margin * ((a[0] - c[0]).abs() + (a[1] - c[1]).abs());
    if turn(a, b, c) <= slack {
        return a == b || b == c;
    }
    let mut other = links[after][1];
    while other != before {
        let at = ring[other].at;
        let within = turn(c, a, at) >= -slack && turn(a, b, at) >= 0.0 && turn(b, c, at) >= 0.0;
        if within && at != a && at != b && at != c {
            return false;
        }
        other = links[other][1];
    }
    true
}

/// Whether each of two anticlockwise triangles reaches more than a distance in past every edge of the other.
#[inline]
pub(crate) fn overlaps(one: [[f64; 2]; 3], other: [[f64; 2]; 3], depth: f64) -> bool {
    let reaches = |[a, b, c]: [[f64; 2]; 3], from: [f64; 2], to: [f64; 2]| {
        let least = depth * ((to[0] - from[0]).abs() + (to[1] - from[1]).abs());
        (turn(from, to, a) > least) | (turn(from, to, b) > least) | (turn(from, to, c) > least)
    };
    let enters = |own, [a, b, c]: [[f64; 2]; 3]| reaches(own, a, b) & reaches(own, b, c) & reaches(own, c, a);
    enters(one, other) && enters(other, one)
}

/// Twice the area that two anticlockwise triangles share.
pub(crate) fn overlap(one: [[f64; 2]; 3], other: [[f64; 2]; 3]) -> f64 {
    // Each side adds at most one corner, or a few where rounding makes the shape waver.
    const MOST: usize = 12;
    if !overlaps(one, other, 0.0) {
        return 0.0;
    }
    let (mut shape, mut count) = ([[0.0; 2]; MOST], 3);
    shape[..3].copy_from_slice(&one);
    for side in 0..3 {
        let (before, had) = (shape, core::mem::take(&mut count));
        let height = |at| turn(other[side], other[(side + 1) % 3], at);
        for index in 0..had {
            let (a, b) = (before[index], before[(index + 1) % had]);
            let (from, to) = (height(a), height(b));
            let crossing = || [0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * (from / (from - to)));
            for at in [(from > 0.0).then_some(a), ((from > 0.0) != (to > 0.0)).then(crossing)].into_iter().flatten() {
                shape[count.min(MOST - 1)] = at;
                count = MOST.min(count + 1);
            }
        }
    }
    shape[..count].windows(2).map(|pair| turn(shape[0], pair[0], pair[1])).sum()
}
