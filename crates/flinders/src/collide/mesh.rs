use alloc::{sync::Arc, vec::Vec};

use fearless_simd::Level;
use flinders_body::{Aabb, Tree};
use flinders_math::{UNIT_BITS, Vector};

use super::facet::{Facet, Triangle, crossing, is_in_front};
use super::grid::Grid;
use super::path::{Clearance, Path, SLACK, rough_length};
use super::prefilter::{GROUP, MOST_FILTERED, Prefilter, Probe};
use super::ridge::{Ridges, ridges};
use super::{Bounds, Touch};
use crate::simd::BASELINE;
use crate::{Remains, Simd};

/// How far outside a triangle a point may be and still count as over it.
const MARGIN: i64 = 2;
/// Takes a segment off the edges that round coordinates would put it on, where it would cross two triangles.
const ASKEW: Vector = Vector::new(1, 0, 2);
/// Blocks this near each other are one solid.
const JOINT: i64 = crate::space::METRE / 200;

/// The triangles that a collider has now.
#[derive(Clone)]
pub(crate) struct CollisionMesh {
    pub(super) all: Arc<Triangles>,
    /// If they are a structure's, this says which of them are there.
    pub(super) remains: Option<Remains>,
}

impl core::ops::Deref for CollisionMesh {
    type Target = Triangles;

    #[inline(always)]
    fn deref(&self) -> &Triangles {
        &self.all
    }
}

/// Triangles in world units, ready to be searched. They are derived from a mesh, and shared.
pub(crate) struct Triangles {
    /// The hash of the shape that it was made from.
    pub(super) key: u64,
    pub(super) triangles: Vec<Triangle>,
    pub(super) facets: Vec<Facet>,
    /// Its leaves are the groups.
    pub(super) tree: Tree,
    /// One for each group.
    prefilters: Vec<Prefilter>,
    /// The face and material of each.
    pub(super) sources: Vec<[u32; 2]>,
    /// Group by group.
    pub(super) faces: Vec<Face>,
    grid: Grid,
    /// Whether whatever is inside may leave.
    pub(super) one_sided: bool,
}

/// All that a body needs of a triangle, in one line of the processor's cache.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Face {
    pub corners: Triangle,
    pub normal: [i32; 3],
    pub ridges: Ridges,
    pub index: u32,
}

impl Triangles {
    pub(super) fn new(source: impl Iterator<Item = (Triangle, [u32; 2])>, one_sided: bool) -> Self {
        let count = source.size_hint().0;
        let (mut triangles, mut facets, mut sources) =
            (Vec::with_capacity(count), Vec::with_capacity(count), Vec::with_capacity(count));
        for (triangle, source) in source {
            if let Some(facet) = Facet::new(&triangle) {
                triangles.push(triangle);
                facets.push(facet);
                sources.push(source);
            }
        }
        let tree = Tree::of(&Vec::from_iter(triangles.iter().copied().map(Aabb::around)));
        let prefilter = |group| Prefilter::new(tree.leaf(group).items().iter().map(|&index| &facets[index as usize]));
        let prefilters = Vec::from_iter((0..triangles.len().div_ceil(GROUP)).map(prefilter));
        let (grid, ridges) = (Grid::new(&tree, &prefilters), ridges(&triangles, &facets));
        let face = |&index: &u32| {
            let at = index as usize;
            Face { corners: triangles[at], normal: facets[at].normal, ridges: ridges[at], index }
        };
        let mut faces = Vec::with_capacity(triangles.len());
        (0..prefilters.len()).for_each(|group| faces.extend(tree.leaf(group).items().iter().map(face)));
        Self { key: 0, grid, triangles, facets, tree, prefilters, sources, faces, one_sided }
    }

    /// Visits each triangle within `radius` of a point, and perhaps others.
    pub(super) fn around(&self, point: Vector, radius: i64, visit: impl FnMut(u32)) {
        self.tree.meeting(BASELINE, &Bounds::between(point, point).grow(radius).into(), visit);
    }

    /// Visits each triangle within `reach` of a segment, and perhaps others.
    pub(super) fn along(&self, simd: Level, ends: [Vector; 2], reach: i64, visit: impl FnMut(u32)) {
        self.tree.along(simd, ends.map(Vector::to_array), reach, visit);
    }

    pub(super) fn with_key(mut self, key: u64) -> Self {
        self.key = key;
        self
    }
}

impl CollisionMesh {
    #[inline(always)]
    pub(super) fn has(&self, index: u32) -> bool {
        self.remains.as_ref().is_none_or(|remains| remains.shows(self.sources[index as usize][0]))
    }

    /// Finds the triangles that a move passes through, or ends over and nearer to than `reach`. Gives
    /// about the room that the others leave it.
    #[inline(always)]
    pub(super) fn sweep(&self, simd: Simd, path: &Path, reach: i64, mut found: impl FnMut(u32, Touch)) -> Clearance {
        let Path { from, to, .. } = *path;
        let travel = rough_length(to - from) + SLACK;
        let listed = path.goes_on.then(|| self.grid.groups_around(to, reach + travel)).flatten();
        let Some((groups, range)) = listed else {
            self.sweep_far(simd, from, to, reach, &mut found);
            return Clearance::all_round(0);
        };
        let (probe, mut room) = (Probe::new(path, reach, travel, range), Clearance::all_round(range - reach));
        for groups in groups.chunks(MOST_FILTERED) {
            let (mut near, others) = probe.prefilter(simd.or_baseline(), &self.prefilters, groups);
            room = room.min(others);
            while near != 0 {
                let bit = near.trailing_zeros() as usize;
                near &= near - 1;
                let index = self.tree.leaf(groups[bit / GROUP] as usize).items()[bit % GROUP];
                let [end, outside] = self.measure(index, to);
                match self.touch(index, (from, to), [end, outside], reach) {
                    Some(touch) => found(index, touch),
                    None => room = room.min(Clearance::all_round((end.abs() - reach).max(outside))),
                }
            }
        }
        room
    }

    /// For a move that needs no room found, and for a long one or a large piece, which no one list covers.
    fn sweep_far(&self, simd: Simd, from: Vector, to: Vector, reach: i64, found: &mut dyn FnMut(u32, Touch)) {
        self.along(simd.or_baseline(), [from, to], reach + SLACK, |index| {
            if let Some(touch) = self.touch(index, (from, to), self.measure(index, to), reach) {
                found(index, touch);
            }
        });
    }

    /// How far a point is in front of a triangle, and how far outside it.
    #[inline(always)]
    pub(super) fn measure(&self, index: u32, point: Vector) -> [i64; 2] {
        let facet = &self.facets[index as usize];
        [facet.height(point), facet.outside(point)]
    }

    /// `end` and `outside` are the [measures](Self::measure) of where the move ends.
    #[inline(always)]
    pub(super) fn touch(
        &self,
        index: u32,
        (from, to): (Vector, Vector),
        [end, outside]: [i64; 2],
        reach: i64,
    ) -> Option<Touch> {
        if !self.has(index) {
            return None;
        }
        let facet = &self.facets[index as usize];
        let start = facet.height(from);
        if (start.min(end) <= Facet::ERROR) & (start.max(end) >= -Facet::ERROR) {
            return self.touch_near_plane(index, (from, to), [start, end, outside], reach);
        }
        let touches = (end.abs() < reach) & (outside <= MARGIN) & !(self.one_sided & (start < 0));
        let normal = Vector::from(facet.normal) * start.signum();
        touches.then_some(Touch { normal, start: start.abs(), end: end.abs(), crossing: None })
    }

    /// The rarer case, in which rounding could hide a crossing and the exact test may be needed.
    fn touch_near_plane(
        &self,
        index: u32,
        (from, to): (Vector, Vector),
        measures: [i64; 3],
        reach: i64,
    ) -> Option<Touch> {
        let (facet, triangle) = (&self.facets[index as usize], &self.triangles[index as usize]);
        let ([start, end, outside_at_end], path) = (measures, to - from);
        let travel = path.x.abs() + path.y.abs() + path.z.abs();
        if outside_at_end > travel + 2 * Facet::ERROR {
            return None;
        }
        let in_front = if start.abs() > Facet::ERROR { start > 0 } else { is_in_front(triangle, from) };
        if self.one_sided && !in_front {
            return None;
        }
        let side = if in_front { 1 } else { -1 };
        let (start, end) = ((start * side).max(0), end * side);
        let touch = |end, crossing| Some(Touch { normal: Vector::from(facet.normal) * side, start, end, crossing });
        if end < -Facet::ERROR {
            let time = (start << UNIT_BITS) / (start - end);
            let outside = facet.outside(from + path.scale(time));
            if outside <= MARGIN {
                return touch(end, Some(time));
            }
            // The shallower the path, the less sure is the place where it meets the plane.
            if (outside - 2 * Facet::ERROR).saturating_mul(start - end) > 2 * Facet::ERROR * travel {
                return None;
            }
        }
        match crossing(triangle, from, to) {
            Some(time) => touch(end.min(0), Some(time)),
            None if outside_at_end <= MARGIN && (0..reach).contains(&end) => touch(end, None),
            None => None,
        }
    }

    /// Visits each triangle that a segment passes through, with the fraction of the way at which.
    fn crossings(&self, from: Vector, to: Vector, mut visit: impl FnMut(i64, u32)) {
        self.along(BASELINE, [from, to], 0, |index| {
            let (facet, triangle) = (&self.facets[index as usize], &self.triangles[index as usize]);
            let (start, end) = (facet.height(from), facet.height(to));
            if start.min(end) <= Facet::ERROR
                && start.max(end) >= -Facet::ERROR
                && self.has(index)
                && let Some(time) = crossing(triangle, from, to)
                && (!self.one_sided || is_in_front(triangle, from))
            {
                visit(time, index);
            }
        });
    }

    /// The first of its [crossings](Self::crossings).
    pub(super) fn cast(&self, from: Vector, to: Vector) -> Option<(i64, u32)> {
        let mut first: Option<(i64, u32)> = None;
        self.crossings(from, to, |time, index| {
            first = Some(first.map_or((time, index), |best| best.min((time, index))))
        });
        first
    }

    /// How many more of its solids one point is in than another: the faces entered between them, less those left.
    pub(super) fn winding(&self, from: Vector, to: Vector) -> i32 {
        let (from, mut winding) = (from + ASKEW, 0);
        self.crossings(from, to + ASKEW, |_, index| {
            winding += if is_in_front(&self.triangles[index as usize], from) { 1 } else { -1 };
        });
        winding
    }

    /// The fraction of the way at which a segment comes out of the solid that it starts in. Levels are built of blocks
    /// that touch and overlap, so that need not be at the first face.
    pub(super) fn exit(&self, from: Vector, to: Vector) -> Option<i64> {
        let (past, mut first) = ((to - from).try_normalize()?.scale(JOINT), None);
        self.crossings(from, to, |time, index| {
            if first.is_none_or(|best| time < best)
                && !is_in_front(&self.triangles[index as usize], from)
                && self.winding(from, from + (to - from).scale(time) + past) < 0
            {
                first = Some(time);
            }
        });
        first
    }

    /// A triangle's normal, on the side where a point is.
    pub(super) fn normal_facing(&self, index: u32, point: Vector) -> Vector {
        let normal = Vector::from(self.facets[index as usize].normal);
        if is_in_front(&self.triangles[index as usize], point) { normal } else { -normal }
    }
}
