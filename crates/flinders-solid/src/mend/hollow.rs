//! Gives a part an inner wall.

use alloc::vec::Vec;

use super::{Part, Triangle, close};
use crate::arrange::pierce;
use crate::sets::{Buckets, NONE};
use crate::space::{Bounds, Point, corners_at, mitres, near_middle, normal};
use crate::tree::Tree;

/// Holes of less than this share of a part's area are flaws, and stay closed.
const FLAW: f64 = 0.02;
/// How far the wall may draw back from a sharp edge, in walls.
const LONGEST_MITRE: f64 = 5.0;
/// How often each point of the wall is moved to bring it inside the surface.
const ROUNDS: usize = 10;
/// About how many triangles are asked whether there is room behind them.
const SOUNDINGS: usize = 96;

/// An open part becomes its own wall, so that a pot keeps its mouth. A closed one gets a cavity, which is given back.
/// A part stays solid if it is too thin for a cavity, or if no wall is found that stays inside it.
pub(super) fn hollow(part: &mut Part, wall: f64) -> Option<Part> {
    let is_open = part.lid_area > FLAW * part.area;
    let is_kept = |triangle: &Triangle| !is_open || triangle.source != NONE;
    let triangles: Vec<_> = part.triangles.iter().filter(|it| is_kept(it)).map(|triangle| triangle.corners).collect();
    let tree = Tree::new(&part.triangles.iter().map(|triangle| Bounds::around(part.at(triangle))).collect::<Vec<_>>());
    let surface = Surface { part, tree, is_open };
    let inner = (is_open || surface.has_room(wall)).then(|| surface.inner_wall(&triangles, wall))??;
    part.is_hollow = true;
    if is_open {
        part.triangles.retain(is_kept);
        close::thicken(part, &inner, false);
        return None;
    }
    let triangles = triangles.into_iter().map(Triangle::lining).collect();
    let mut void = Part { is_void: true, ..Part::new(inner, triangles, Vec::new(), part.stuff) };
    void.measure();
    Some(void)
}

/// Where a segment goes through a triangle, away from its own ends.
fn crossing([from, to]: [Point; 2], at: [Point; 3]) -> Option<Point> {
    let up = normal(at);
    let (start, end) = (up.dot(from - at[0]), up.dot(to - at[0]));
    let side = |edge: usize| normal([from, at[edge], at[(edge + 1) % 3]]).dot(to - from) * start <= 0.0;
    let crosses = start * end < 0.0 && start.abs().min(end.abs()) > 1e-4 * (start - end).abs() && (0..3).all(side);
    crosses.then(|| from.towards(to, start / (start - end)))
}

struct Surface<'a> {
    part: &'a Part,
    tree: Tree,
    is_open: bool,
}

impl Surface<'_> {
    fn winding(&self, point: Point) -> i32 {
        let (point, mut winding) = (point + Point([0.0, 0.293, 0.577]), 0);
        self.tree.search(&Bounds { min: point, max: Point([Bounds::FAR, point[1], point[2]]) }, |other| {
            let hit = pierce(self.part.at(&self.part.triangles[other as usize]), point, 0);
            winding += hit.filter(|hit| hit.0 > point[0]).map_or(0, |(_, leaves)| if leaves { 1 } else { -1 });
        });
        winding
    }

    /// How many triangles something comes out through. Where the part passes through itself, those are inside it.
    fn exits(&self, bounds: &Bounds, meeting: impl Fn([Point; 3]) -> Option<Point>) -> usize {
        let (mut count, step) = (0, self.part.bounds.size().length() / 4096.0);
        self.tree.search(bounds, |other| {
            let other = &self.part.triangles[other as usize];
            let at = self.part.at(other);
            let is_exit = |point: Point| self.winding(point + normal(at).unit() * step) <= 0;
            count += usize::from((!self.is_open || other.source != NONE) && meeting(at).is_some_and(is_exit));
        });
        count
    }

    fn is_blocked(&self, segment: [Point; 2]) -> bool {
        self.exits(&Bounds::around(segment), |other| crossing(segment, other)) > 0
    }

    fn exits_of(&self, at: [Point; 3]) -> usize {
        let through =
            |one: [Point; 3], other| (0..3).find_map(|edge| crossing([one[edge], one[(edge + 1) % 3]], other));
        self.exits(&Bounds::around(at), |other| through(at, other).or_else(|| through(other, at)))
    }

    /// Whether a fair share of it is thicker than two walls.
    fn has_room(&self, wall: f64) -> bool {
        let vote = |triangle| {
            let at = self.part.at(triangle);
            let (middle, out) = (near_middle(at), normal(at));
            out.length() * if self.is_blocked([middle, middle - out.unit() * (2.3 * wall)]) { -0.45 } else { 0.55 }
        };
        self.part.triangles.iter().step_by(self.part.triangles.len().div_ceil(SOUNDINGS)).map(vote).sum::<f64>() > 0.0
    }

    /// Where two inner walls pass through each other the winding number leaves the part solid, so only the surface
    /// stops them. A point that takes its triangles out through that draws back among its neighbours, or to its own place.
    fn inner_wall(&self, triangles: &[[u32; 3]], wall: f64) -> Option<Vec<Point>> {
        let points = &self.part.points;
        let ways = mitres(points, triangles, if self.is_open { 2.0 } else { LONGEST_MITRE });
        let mut inner: Vec<_> = points.iter().zip(ways).map(|(&point, way)| point - way * wall).collect();
        let around = Buckets::new(points.len(), triangles.as_flattened().iter().copied());
        let mut suspects: Vec<_> = triangles.to_vec();
        for _ in 0..ROUNDS {
            suspects.retain(|&corners| self.exits_of(corners_at(&inner, corners)) > 0);
            if suspects.is_empty() {
                return Some(inner.iter().map(|point| point.rounded().into()).collect());
            }
            let mut moving = suspects.as_flattened().to_vec();
            moving.sort_unstable();
            moving.dedup();
            suspects.clear();
            for point in moving {
                let fan = || around.get(point).iter().map(|&corner| triangles[corner as usize / 3]);
                let others = || fan().flatten().filter(|&other| other != point).map(|other| inner[other as usize]);
                let mean = others().fold(Point::ZERO, |sum, at| sum + at) * (1.0 / others().count() as f64);
                let (now, own) = (inner[point as usize], points[point as usize]);
                let cost = |place: &Point| {
                    let at = |corner: u32| if corner == point { *place } else { inner[corner as usize] };
                    fan().map(|corners| self.exits_of(corners.map(at))).sum::<usize>()
                };
                if cost(&now) > 0 {
                    let places = [now.towards(mean, 0.5), now.towards(own, 0.5), mean, now.towards(own, 0.85)];
                    inner[point as usize] = places.into_iter().min_by_key(cost).unwrap_or(now);
                    suspects.extend(fan());
                }
            }
            suspects.sort_unstable();
            suspects.dedup();
        }
        None
    }
}
