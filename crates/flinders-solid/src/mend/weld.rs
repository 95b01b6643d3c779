//! Joins triangles that meet: at equal points, at nearly equal ones, and where a corner lies on an edge.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;

use super::Triangle;
use crate::Model;
use crate::edges::{each_bundle, of_triangles};
use crate::sets::{NONE, Sets};
use crate::space::{Bounds, Point};
use crate::tree::Tree;

/// Seams are closed across gaps of this many tolerances, which is about what six printed digits lose.
const SEAM: f64 = 4.0;
/// Compression rounds each material's part to a grid of its own, of about a thousandth of the model. A gap that wide
/// is closed only between points whose free edges are this many times as long.
const WIDE_SEAM: f64 = 640.0;
const EDGES_TO_GAP: f64 = 4.0;

pub(super) struct Welded {
    /// Triangles of different stuff share none.
    pub points: Vec<Point>,
    pub triangles: Vec<Triangle>,
    /// Each triangle that was left out for having the same corners as another, after that other's source.
    pub repeats: Vec<[u32; 2]>,
    stuffs: Vec<u32>,
}

impl Welded {
    pub(super) fn of(model: &Model<'_>, tolerance: f64) -> Self {
        let mut welded = Self { points: Vec::new(), triangles: Vec::new(), repeats: Vec::new(), stuffs: Vec::new() };
        let mut places = HashMap::with_capacity(model.positions.len());
        let mut known = vec![NONE; model.positions.len()];
        for ((corners, facet), source) in model.triangles.iter().zip(model.facets).zip(0..) {
            let corners = corners.map(|vertex| {
                let (known, position) = (&mut known[vertex as usize], model.positions[vertex as usize]);
                if welded.stuffs.get(*known as usize) != Some(&facet.stuff) {
                    *known = *places.entry((position, facet.stuff)).or_insert_with(|| {
                        welded.points.push(position.into());
                        welded.stuffs.push(facet.stuff);
                        welded.points.len() as u32 - 1
                    });
                }
                *known
            });
            welded.triangles.push(Triangle { corners, source });
        }
        welded.drop_repeats();
        let free = welded.free_edges();
        if !free.is_empty() {
            let free = if welded.close_gaps(&free, tolerance) { welded.free_edges() } else { free };
            welded.split_at_corners(&free, SEAM * tolerance);
        }
        welded
    }

    fn drop_repeats(&mut self) {
        let mut seen = HashMap::with_capacity(self.triangles.len());
        self.triangles.retain(|&Triangle { mut corners, source }| {
            corners.sort_unstable();
            if corners[0] == corners[1] || corners[1] == corners[2] {
                return false;
            }
            let first = *seen.entry(corners).or_insert(source);
            self.repeats.extend((first != source).then_some([first, source]));
            first == source
        });
    }

    /// The edges that only one triangle has, each with its number.
    fn free_edges(&self) -> Vec<([u32; 2], u32)> {
        let (edges, mut free) = (of_triangles(self.triangles.iter().map(|triangle| triangle.corners)), Vec::new());
        each_bundle(&edges, self.points.len(), |bundle| {
            if let &[half] = bundle {
                free.push((edges[half as usize], half));
            }
        });
        free
    }

    fn rim_points(&self, free: &[([u32; 2], u32)], reach: impl Fn(u32) -> f64) -> (Vec<u32>, Tree) {
        let mut rim: Vec<u32> = free.iter().flat_map(|edge| edge.0).collect();
        rim.sort_unstable();
        rim.dedup();
        let around = |&point: &u32| Bounds::around([self.points[point as usize]]).grown(reach(point));
        let tree = Tree::new(&rim.iter().map(around).collect::<Vec<_>>());
        (rim, tree)
    }

    /// Says whether there were any.
    fn close_gaps(&mut self, free: &[([u32; 2], u32)], tolerance: f64) -> bool {
        let mut reaches = vec![WIDE_SEAM * tolerance; self.points.len()];
        for &(ends, _) in free {
            let length = (self.points[ends[0] as usize] - self.points[ends[1] as usize]).length();
            for end in ends {
                reaches[end as usize] = reaches[end as usize].min(length / EDGES_TO_GAP).max(SEAM * tolerance);
            }
        }
        let (rim, tree) = self.rim_points(free, |point| reaches[point as usize] / 2.0);
        let (mut same, mut any) = (Sets::new(self.points.len()), false);
        let Ok(()) = tree.pairs::<core::convert::Infallible>(|a, b| {
            let (a, b) = (rim[a as usize], rim[b as usize]);
            let gap = self.points[a as usize] - self.points[b as usize];
            let is_near = gap.0.iter().all(|side| side.abs() <= reaches[a as usize].min(reaches[b as usize]));
            if is_near && self.stuffs[a as usize] == self.stuffs[b as usize] {
                same.join(a, b);
                any = true;
            }
            Ok(())
        });
        if any {
            self.triangles.iter_mut().for_each(|triangle| triangle.corners = triangle.corners.map(|at| same.find(at)));
            self.drop_repeats();
        }
        any
    }

    /// Splits each free edge at the free corners that lie on it.
    fn split_at_corners(&mut self, free: &[([u32; 2], u32)], reach: f64) {
        let (rim, tree) = self.rim_points(free, |_| reach);
        // A triangle that has been split is in several parts, any of which may have its next edge.
        let mut parts: HashMap<u32, Vec<usize>> = HashMap::new();
        for &([from, to], half) in free {
            let (start, end) = (self.points[from as usize], self.points[to as usize]);
            let mut stops = Vec::new();
            tree.search(&Bounds::around([start, end]), |index| {
                let (point, at) = (rim[index as usize], self.points[rim[index as usize] as usize]);
                let share = (at - start).dot(end - start) / (end - start).squared();
                let is_on = 0.0 < share && share < 1.0 && (start.towards(end, share) - at).squared() <= reach * reach;
                if is_on && point != to && self.stuffs[point as usize] == self.stuffs[from as usize] {
                    stops.push((share, point));
                }
            });
            if stops.is_empty() {
                continue;
            }
            stops.sort_by(|a, b| a.0.total_cmp(&b.0));
            let parts = parts.entry(half / 3).or_insert_with(|| vec![half as usize / 3]);
            let has_edge = |&part: &usize| {
                let corners = self.triangles[part].corners;
                (0..3)
                    .find(|&at| corners[at] == from && corners[(at + 1) % 3] == to)
                    .map(|at| (part, corners[(at + 2) % 3]))
            };
            let Some((part, apex)) = parts.iter().find_map(has_edge) else { continue };
            let mut last = from;
            for &(_, stop) in stops.iter().filter(|stop| stop.1 != apex) {
                parts.push(self.triangles.len());
                self.triangles.push(Triangle { corners: [last, stop, apex], ..self.triangles[part] });
                last = stop;
            }
            self.triangles[part].corners = [last, to, apex];
        }
    }
}
