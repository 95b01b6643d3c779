//! Carries winding numbers along every edge and segment, and keeps the stretches that bound a body.

use alloc::{vec, vec::Vec};

use flinders_math::Stream;

use super::crossings::{Crossings, Stop};
use super::{Failure, Probe, Stretch};
use crate::edges::ends;
use crate::sets::{Buckets, NONE, Sets};
use crate::space::{Point, near_middle, normal};

struct Walk<'a> {
    probe: Probe,
    found: &'a Crossings,
    edge_stops: Buckets,
    /// For each triangle, the sides of segments that lie in it. A segment has two.
    sides: Buckets,
    /// For each segment, the winding in front of both its triangles at one of its ends, and which end.
    known_ends: Vec<(u32, u32)>,
    stretches: Vec<Stretch>,
}

pub(super) fn outline(
    probe: Probe,
    found: Crossings,
    twins: &[u32],
) -> Result<(Probe, Vec<Point>, Vec<Stretch>), Failure> {
    let count = probe.triangles.len();
    let mut walk = Walk {
        probe,
        found: &found,
        edge_stops: Buckets::new(3 * count, found.edge_stops.iter().map(|stop| stop.on)),
        sides: Buckets::new(count, found.segments.iter().flat_map(|segment| segment.triangles)),
        known_ends: vec![(NONE, NONE); found.segments.len()],
        stretches: Vec::with_capacity(3 * count),
    };
    let mut patches = Sets::new(count);
    twins.iter().zip(0..).filter(|(twin, _)| **twin != NONE).for_each(|(twin, half)| patches.join(twin / 3, half / 3));
    let (patch_of, patch_count) = patches.numbered();
    let mut reached = vec![false; count];
    for patch in Buckets::new(patch_count, patch_of.iter().copied()).iter() {
        let sized = patch.iter().map(|&triangle| (normal(walk.probe.at(triangle)).squared(), triangle));
        let Some((_, largest)) = sized.max_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
        reached[largest as usize] = true;
        let mut waiting = vec![(3 * largest, walk.first_winding(largest))];
        while let Some((first, mut winding)) = waiting.pop() {
            for turn in 0..3 {
                let half = first / 3 * 3 + (first + turn) % 3;
                winding = walk.along_edge(half, winding, turn > 0);
                let twin = twins[half as usize];
                if twin != NONE && !core::mem::replace(&mut reached[twin as usize / 3], true) {
                    waiting.push((twin, winding));
                }
            }
        }
    }
    let stops = Buckets::new(found.segments.len(), found.segment_stops.iter().map(|stop| stop.on));
    stops.iter().enumerate().for_each(|(segment, stops)| walk.along_segment(segment, stops));
    let Walk { probe, stretches, .. } = walk;
    if is_closed(&stretches) { Ok((probe, found.unmoved, stretches)) } else { Err(Failure::Coincidence) }
}

/// Whether each face's outline and each body's surface closes, by sums of hashes that cancel only if so.
fn is_closed(stretches: &[Stretch]) -> bool {
    let hash = |high: u32, low: u32| Stream::new(u64::from(high) << 32 | u64::from(low)).next_u64();
    let imbalance = |&Stretch { triangle, back, front, ends: [from, to] }: &Stretch| {
        let [from, to] = [hash(0, from), hash(0, to)];
        let bodies = hash(1, back).wrapping_sub(hash(1, front));
        let of_face = (hash(2, triangle) ^ bodies).wrapping_mul(from.wrapping_sub(to));
        let swept = from.wrapping_mul(to >> 32).wrapping_sub(to.wrapping_mul(from >> 32));
        of_face.wrapping_add(bodies.wrapping_mul(swept))
    };
    stretches.iter().map(imbalance).fold(0, u64::wrapping_add) == 0
}

impl Walk<'_> {
    fn cross(&mut self, winding: u32, triangle: u32, enters: bool) -> u32 {
        self.probe.windings.after(winding, self.probe.triangles[triangle as usize].body, enters)
    }

    fn stops(&self, half: u32) -> impl Iterator<Item = &Stop> {
        self.edge_stops.get(half).iter().map(|&stop| &self.found.edge_stops[stop as usize])
    }

    /// The winding in front of a triangle where its first edge begins: counted on a line to its middle,
    /// and then across it.
    fn first_winding(&mut self, triangle: u32) -> u32 {
        let (at, moved) = (self.probe.at(triangle), &self.found.moved);
        let (middle, up) = (near_middle(at), normal(at));
        let axis = up.longest_axis();
        let mut hits = self.probe.hits(middle, axis, 1.0);
        let forwards = up[axis] > 0.0;
        hits.retain(|hit| hit.2 != triangle && (hit.0 > middle[axis]) == forwards);
        let mut steps: Vec<_> = hits.iter().map(|&(_, leaves, other)| (other, leaves == forwards)).collect();
        let first_stop = self.stops(3 * triangle).find(|stop| stop.along != Stop::CORNER);
        let goal = at[0].towards(first_stop.map_or(at[1], |stop| moved[stop.point as usize]), 0.5772);
        for segment in self.sides.get(triangle).iter().map(|&side| &self.found.segments[side as usize / 2]) {
            let is_left = |from, to, point| normal([from, to, point]).dot(up) > 0.0;
            let [start, end] = segment.ends.map(|end| moved[end as usize]);
            let ends_left = is_left(start, end, goal);
            if is_left(start, end, middle) != ends_left && is_left(middle, goal, start) != is_left(middle, goal, end) {
                let is_first = segment.triangles[0] == triangle;
                steps.push((segment.triangles[usize::from(is_first)], ends_left == is_first));
            }
        }
        steps.into_iter().fold(0, |winding, (other, enters)| self.cross(winding, other, enters))
    }

    /// Gives the winding at the edge's end. `winding` is from before its first corner if `turns`.
    fn along_edge(&mut self, half: u32, mut winding: u32, turns: bool) -> u32 {
        let [mut from, to] = ends(self.probe.triangles[half as usize / 3].corners, half);
        for index in 0..self.edge_stops.get(half).len() {
            let stop = self.found.edge_stops[self.edge_stops.get(half)[index] as usize];
            if stop.along == Stop::CORNER {
                winding = if turns { self.cross(winding, stop.through, stop.enters) } else { winding };
                continue;
            }
            self.keep(half / 3, winding, [from, stop.point]);
            let after = self.cross(winding, stop.through, stop.enters);
            self.known_ends[stop.segment as usize] = (if stop.enters { winding } else { after }, stop.point);
            (from, winding) = (stop.point, after);
        }
        self.keep(half / 3, winding, [from, to]);
        winding
    }

    fn along_segment(&mut self, segment: usize, stops: &[u32]) {
        let found = self.found;
        let ([first, second], [mut from, end]) = (found.segments[segment].triangles, found.segments[segment].ends);
        let stops = stops.iter().map(|&stop| &found.segment_stops[stop as usize]);
        let (mut winding, known_at) = self.known_ends[segment];
        if known_at == end {
            winding = stops.clone().fold(winding, |winding, stop| self.cross(winding, stop.through, !stop.enters));
        }
        for stop in stops.map(Some).chain([None]) {
            let to = stop.map_or(end, |stop| stop.point);
            let [behind_first, behind_second] = [first, second].map(|triangle| self.cross(winding, triangle, true));
            self.keep(first, behind_second, [from, to]);
            self.keep(first, winding, [to, from]);
            self.keep(second, winding, [from, to]);
            self.keep(second, behind_first, [to, from]);
            (from, winding) = (to, stop.map_or(winding, |stop| self.cross(winding, stop.through, stop.enters)));
        }
    }

    /// `winding` is in front of the triangle, to the left of the stretch.
    fn keep(&mut self, triangle: u32, winding: u32, ends: [u32; 2]) {
        let behind = self.cross(winding, triangle, true);
        let (back, front) = (self.probe.windings.owner(behind), self.probe.windings.owner(winding));
        if back != front {
            self.stretches.push(Stretch { triangle, back, front, ends });
        }
        self.probe.is_bare[triangle as usize] |= back & front == NONE;
    }
}
