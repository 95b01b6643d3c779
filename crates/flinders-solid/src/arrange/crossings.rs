//! Where triangles in general position cross: in segments, which cross each other at triple points.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::{FINENESS, Failure, Probe};
use crate::edges::ends;
use crate::sets::{Buckets, NONE};
use crate::space::{Bounds, Point, normal};

/// The most pairs that are tried, and the most points that are made: so many, and so many more for each triangle.
const MOST_TESTS: [usize; 2] = [20_000_000, 200];
const MOST_POINTS: [usize; 2] = [200_000, 2];

/// Where two triangles cross. In the first, what is left of it is behind the second; in the second, in front of the first.
pub(super) struct Segment {
    pub triangles: [u32; 2],
    pub ends: [u32; 2],
}

/// A place where an edge or a segment goes through a triangle.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    /// The edge or the segment.
    pub on: u32,
    /// Stops sort by this. It is [`Stop::CORNER`] where a segment meets the corner at which an edge begins.
    pub along: f64,
    pub point: u32,
    pub through: u32,
    /// Whether it goes in at the front.
    pub enters: bool,
    /// On an edge, the segment that ends here.
    pub segment: u32,
}

impl Stop {
    pub(super) const CORNER: f64 = -2.0;
}

#[derive(Default)]
pub(super) struct Crossings {
    pub moved: Vec<Point>,
    pub unmoved: Vec<Point>,
    pub segments: Vec<Segment>,
    pub edge_stops: Vec<Stop>,
    pub segment_stops: Vec<Stop>,
    /// The point, and its share of the way from the lesser end, for each edge and triangle.
    known: HashMap<[u32; 3], (u32, f64)>,
}

/// Six times the volume of a tetrahedron, positive if the last point is in front. It is rounded only once.
#[cold]
fn exact_height([a, b, c]: [Point; 3], point: Point) -> f64 {
    let [u, v, w] = [b, c, point].map(|to| ((to - a) * FINENESS).0.map(|value| i128::from(value as i64)));
    let minor = |i: usize, j: usize| u[i] * v[j] - u[j] * v[i];
    (minor(1, 2) * w[0] + minor(2, 0) * w[1] + minor(0, 1) * w[2]) as f64
}

/// A triangle's plane, with what bounds the rounding of heights above it.
#[derive(Clone, Copy)]
struct Plane {
    normal: Point,
    doubt: f64,
}

impl Plane {
    #[inline]
    fn of(at: [Point; 3]) -> Self {
        // Squared. The rounding is under 1e-15 of the product of the three lengths.
        Self { normal: normal(at), doubt: 1e-28 * (at[1] - at[0]).squared() * (at[2] - at[0]).squared() }
    }

    /// A bit for each of three points that is in front, less those that are `skipped`. It branches only on a doubt.
    #[inline(always)]
    fn sides(&self, at: &[Point; 3], points: &[Point; 3], skipped: u8) -> Result<u8, Failure> {
        let (mut in_front, mut doubtful) = (0, 0);
        for (corner, &point) in points.iter().enumerate() {
            let (offset, height) = (point - at[0], self.normal.dot(point - at[0]));
            in_front |= u8::from(height > 0.0) << corner;
            doubtful |= u8::from(height * height <= self.doubt * offset.squared()) << corner;
        }
        if doubtful & !skipped != 0 {
            for corner in (0..3).filter(|corner| (doubtful & !skipped) >> corner & 1 == 1) {
                in_front = in_front & !(1 << corner) | u8::from(self.has_in_front(at, points[corner])?) << corner;
            }
        }
        Ok(in_front & !skipped)
    }

    #[inline(always)]
    fn has_in_front(&self, at: &[Point; 3], point: Point) -> Result<bool, Failure> {
        let offset = point - at[0];
        let mut height = self.normal.dot(offset);
        if height * height <= self.doubt * offset.squared() {
            height = exact_height(*at, point);
        }
        if height == 0.0 { Err(Failure::Coincidence) } else { Ok(height > 0.0) }
    }
}

pub(super) fn find(probe: &Probe, unmoved: &[Point]) -> Result<Crossings, Failure> {
    let mut found = Crossings { moved: probe.points.clone(), unmoved: unmoved.to_vec(), ..Crossings::default() };
    let planes: Vec<_> = (0..probe.triangles.len() as u32).map(|triangle| Plane::of(probe.at(triangle))).collect();
    let [mut tests, most_points] =
        [MOST_TESTS, MOST_POINTS].map(|[least, each]| least.saturating_add(each.saturating_mul(planes.len())));
    let mut spend = |found: &Crossings| {
        tests = tests.checked_sub(1).ok_or(Failure::Tangled)?;
        if found.moved.len() - unmoved.len() > most_points { Err(Failure::Tangled) } else { Ok(()) }
    };
    probe.tree.pairs(|a, b| spend(&found).and_then(|()| found.cross(probe, &planes, [a, b])))?;
    found.find_triple_points(probe, &planes, spend)?;
    for stops in [&mut found.edge_stops, &mut found.segment_stops] {
        stops.sort_by(|a, b| a.on.cmp(&b.on).then(a.along.total_cmp(&b.along)));
    }
    Ok(found)
}

impl Crossings {
    #[inline]
    fn cross(&mut self, probe: &Probe, planes: &[Plane], pair: [u32; 2]) -> Result<(), Failure> {
        let corners = [probe.triangles[pair[0] as usize].corners, probe.triangles[pair[1] as usize].corners];
        let shared = |own: usize| {
            let ([a, b, c], [x, y, z]) = (corners[own], corners[1 - own]);
            let has = |point: u32| u8::from((point == x) | (point == y) | (point == z));
            has(a) | has(b) << 1 | has(c) << 2
        };
        if shared(0).count_ones() > 1 {
            return Ok(());
        }
        let (at, shared) = ([probe.at(pair[0]), probe.at(pair[1])], [shared(0), shared(1)]);
        // A bit for each corner that is in front of the other triangle.
        let mut in_front = [0u8; 2];
        for own in 0..2 {
            in_front[own] = planes[pair[1 - own] as usize].sides(&at[1 - own], &at[own], shared[own])?;
            if (in_front[own] == 0) | (in_front[own] | shared[own] == 7) {
                return Ok(());
            }
        }
        let (segment, mut segment_ends) = (self.segments.len() as u32, [NONE; 2]);
        for (own, edge) in (0..2).flat_map(|own| (0..3).map(move |edge| (own, edge))) {
            let (next, other) = ((edge + 1) % 3, &at[1 - own]);
            let enters = in_front[own] >> edge & 1 == 1;
            if shared[own] & (1 << edge | 1 << next) != 0 || enters == (in_front[own] >> next & 1 == 1) {
                continue;
            }
            let mut is_through = true;
            for side in 0..3 {
                let fin = [at[own][edge], at[own][next], other[side]];
                is_through = is_through && Plane::of(fin).has_in_front(&fin, other[(side + 1) % 3])? != enters;
            }
            if is_through {
                let (on, through) = (3 * pair[own] + edge as u32, pair[1 - own]);
                let (point, along) = self.edge_point(ends(corners[own], on), through, other);
                self.edge_stops.push(Stop { on, along, point, through, enters, segment });
                segment_ends[usize::from(enters == (own == 0))] = point;
            }
        }
        if segment_ends == [NONE; 2] {
            return Ok(());
        }
        if let Some(end) = segment_ends.iter().position(|&point| point == NONE) {
            if shared[0] == 0 {
                return Err(Failure::Coincidence);
            }
            let point = corners[0][shared[0].ilog2() as usize];
            segment_ends[end] = point;
            for own in 0..2 {
                let (on, enters) = (3 * pair[own] + shared[own].ilog2(), (end == 1) == (own == 0));
                self.edge_stops.push(Stop { on, along: Stop::CORNER, point, through: pair[1 - own], enters, segment });
            }
        }
        self.segments.push(Segment { triangles: pair, ends: segment_ends });
        Ok(())
    }

    fn edge_point(&mut self, [from, to]: [u32; 2], triangle: u32, at: &[Point; 3]) -> (u32, f64) {
        let ends = [from.min(to), from.max(to)];
        let key = [ends[0], ends[1], triangle];
        let (point, share) = self.known.get(&key).copied().unwrap_or_else(|| {
            let [start, end] = ends.map(|point| exact_height(*at, self.moved[point as usize]));
            let made = (self.add_point(ends, start / (start - end)), start / (start - end));
            *self.known.entry(key).or_insert(made)
        });
        (point, if from < to { share } else { -share })
    }

    fn add_point(&mut self, [from, to]: [u32; 2], share: f64) -> u32 {
        for points in [&mut self.moved, &mut self.unmoved] {
            points.push(points[from as usize].towards(points[to as usize], share));
        }
        self.moved.len() as u32 - 1
    }

    /// Each is found once, in the first of its three triangles.
    fn find_triple_points(
        &mut self,
        probe: &Probe,
        planes: &[Plane],
        mut spend: impl FnMut(&Self) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let by_first = Buckets::new(planes.len(), self.segments.iter().map(|segment| segment.triangles[0]));
        let numbers: HashMap<_, u32> = self.segments.iter().map(|segment| segment.triangles).zip(0..).collect();
        let around = |segment: &Segment| Bounds::around(segment.ends.map(|end| self.moved[end as usize])).grown(1.0);
        let boxes: Vec<_> = self.segments.iter().map(around).collect();
        for segments in by_first.iter().filter(|segments| segments.len() > 1) {
            for (&one, &other) in (1..segments.len()).flat_map(|i| segments[..i].iter().map(move |a| (a, &segments[i])))
            {
                spend(self)?;
                let (first, second) = (&self.segments[one as usize], &self.segments[other as usize]);
                if !boxes[one as usize].meets(&boxes[other as usize])
                    || first.ends.iter().any(|end| second.ends.contains(end))
                {
                    continue;
                }
                let ([a, b], c) = (first.triangles, second.triangles[1]);
                let Some(&third) = numbers.get(&[b.min(c), b.max(c)]) else { continue };
                let stops = [(one, c), (other, b), (third, a)].map(|(on, through)| {
                    let height =
                        |end: u32| planes[through as usize].normal.dot(self.moved[end as usize] - probe.at(through)[0]);
                    let [start, end] = self.segments[on as usize].ends.map(height);
                    let (point, enters) = (self.moved.len() as u32, start > 0.0);
                    (enters != (end > 0.0)).then(|| Stop {
                        on,
                        along: start / (start - end),
                        point,
                        through,
                        enters,
                        segment: on,
                    })
                });
                if let [Some(first), Some(second), Some(third)] = stops {
                    self.add_point(self.segments[one as usize].ends, first.along);
                    self.segment_stops.extend([first, second, third]);
                }
            }
        }
        Ok(())
    }
}
