//! A tree of boxes that also bounds its triangles' normals, so that a search that starts on the
//! surface and looks inwards skips all that is nearby.

use alloc::{vec, vec::Vec};

use flinders_math::{ONE, UNIT_BITS, Vector};

use super::super::geometry::Bounds;
use super::super::topology::Topology;
use crate::Mesh;

const LEAF: usize = 8;
const BRANCHES: usize = 4;

/// About the most boxes that all the searches of one pass open, however tangled the mesh.
#[derive(Clone, Copy)]
pub(crate) struct Effort(usize);

impl Effort {
    /// For a cut that format 1 files can name, and whose shapes must therefore stay as they are.
    pub(crate) const SURFACE_CUT: Self = Self(1 << 27);
    pub(crate) const SHEETS: Self = Self(1 << 23);
}

#[derive(Clone, Copy)]
struct Node {
    bounds: Bounds,
    normals: Bounds,
}

pub(super) struct Tree {
    /// In an order that keeps neighbours together.
    triangles: Vec<u32>,
    /// The leaves first, and the root last.
    levels: Vec<Vec<Node>>,
    /// How many boxes one search may open.
    fuel: usize,
}

/// Looks for triangles near a place that face a certain way.
pub(super) struct Probe {
    bounds: Bounds,
    /// Along a diagonal of the bounds, if only that segment is wanted.
    segment: Option<Vector>,
    pub facing: Vector,
    pub least_cosine: i64,
}

impl Probe {
    pub(super) fn segment(from: Vector, to: Vector, facing: Vector) -> Self {
        Self { bounds: Bounds::around([from, to]), segment: Some(to - from), facing, least_cosine: 0 }
    }

    pub(super) fn around(bounds: Bounds, facing: Vector, least_cosine: i64) -> Self {
        Self { bounds, segment: None, facing, least_cosine }
    }

    #[inline(always)]
    fn may_meet(&self, node: &Node) -> bool {
        let overlap = (self.bounds.max - node.bounds.min).zip(node.bounds.max - self.bounds.min, |a, b| a | b);
        if overlap.x | overlap.y | overlap.z < 0 {
            return false;
        }
        let products = |normal: Vector| normal.zip(self.facing, |a, b| a * b);
        let best = products(node.normals.min).zip(products(node.normals.max), i64::max);
        (best.x + best.y + best.z) >> UNIT_BITS >= self.least_cosine
            && self.segment.is_none_or(|along| self.line_meets(along, node.bounds))
    }

    fn line_meets(&self, along: Vector, bounds: Bounds) -> bool {
        let apart = (self.bounds.min + self.bounds.max - bounds.min - bounds.max).cross(along).map(i64::abs);
        let (size, along) = (bounds.size(), along.map(i64::abs));
        apart.x <= size.y * along.z + size.z * along.y
            && apart.y <= size.z * along.x + size.x * along.z
            && apart.z <= size.x * along.y + size.y * along.x
    }
}

impl Tree {
    pub(super) fn new(mesh: &Mesh, topology: &Topology, Effort(work): Effort) -> Self {
        let bounds = Bounds::of_mesh(mesh);
        let shift = ((3 * bounds.size().max_abs()).max(1).ilog2() + 1).saturating_sub(10);
        let key = |triangle: u32| {
            let [a, b, c] = topology.triangle(triangle);
            let [x, y, z] = (a + b + c - bounds.min * 3).to_array().map(|value| spread((value >> shift) as u64));
            (x << 2 | y << 1 | z) << 32 | u64::from(triangle)
        };
        let mut keys: Vec<u64> = topology.triangles().map(key).collect();
        keys.sort_unstable();
        let triangles: Vec<u32> = keys.into_iter().map(|key| key as u32).collect();
        let leaf = |triangles: &[u32]| Node {
            bounds: Bounds::around(triangles.iter().flat_map(|&triangle| topology.triangle(triangle))),
            normals: Bounds::around(triangles.iter().map(|&triangle| topology.normal(triangle))),
        };
        let union = |a: Node, b: Node| Node { bounds: a.bounds.union(b.bounds), normals: a.normals.union(b.normals) };
        let mut levels: Vec<Vec<Node>> = vec![triangles.chunks(LEAF).map(leaf).collect()];
        while let Some(level) = levels.last().filter(|level| level.len() > BRANCHES) {
            levels.push(level.chunks(BRANCHES).filter_map(|nodes| nodes.iter().copied().reduce(union)).collect());
        }
        Self { fuel: (work / triangles.len().max(1)).max(64), triangles, levels }
    }

    /// Which triangles have nothing within `reach` but surface that faces much as they do. Most of a
    /// dense model is like that, and needs no closer look.
    pub(super) fn calm_triangles(&self, count: usize, reach: i64) -> Vec<bool> {
        let (mut calm, level) = (vec![false; count], usize::from(self.levels.len() > 1));
        let members = self.triangles.chunks(LEAF * BRANCHES.pow(level as u32));
        for (&Node { bounds, normals }, triangles) in self.levels[level].iter().zip(members) {
            let bounds = Bounds { min: bounds.min - Vector::splat(reach), max: bounds.max + Vector::splat(reach) };
            let is_calm = self.is_calm_below(self.levels.len() - 1, 0, &Node { bounds, normals });
            triangles.iter().for_each(|&triangle| calm[triangle as usize] = is_calm);
        }
        calm
    }

    fn is_calm_below(&self, level: usize, first: usize, around: &Node) -> bool {
        (first..).zip(&self.levels[level][first..]).take(BRANCHES).all(|(index, node)| {
            around.bounds.gaps(node.bounds) != Vector::ZERO
                || least_cosine(around.normals, node.normals) > ONE / 4
                || level > 0 && self.is_calm_below(level - 1, index * BRANCHES, around)
        })
    }

    /// Visits the triangles that the probe may meet.
    pub(super) fn search(&self, probe: &Probe, visit: &mut impl FnMut(u32)) {
        let mut fuel = self.fuel;
        self.search_below(self.levels.len() - 1, 0, probe, &mut fuel, visit);
    }

    fn search_below(&self, level: usize, first: usize, probe: &Probe, fuel: &mut usize, visit: &mut impl FnMut(u32)) {
        for (index, node) in (first..).zip(&self.levels[level][first..]).take(BRANCHES) {
            if *fuel == 0 || !probe.may_meet(node) {
                continue;
            }
            *fuel -= 1;
            match level.checked_sub(1) {
                Some(below) => self.search_below(below, index * BRANCHES, probe, fuel, visit),
                None => self.triangles[index * LEAF..].iter().take(LEAF).for_each(|&triangle| visit(triangle)),
            }
        }
    }
}

/// No vector in one box has a lesser dot product with any in the other.
fn least_cosine(a: Bounds, b: Bounds) -> i64 {
    let products = |a: Vector| a.zip(b.min, |a, b| a * b).zip(a.zip(b.max, |a, b| a * b), i64::min);
    products(a.min).zip(products(a.max), i64::min).to_array().iter().sum::<i64>() >> UNIT_BITS
}

/// Puts two zero bits between each of the low ten.
fn spread(value: u64) -> u64 {
    let steps = [(16, 0x0300_00ff), (8, 0x0300_f00f), (4, 0x030c_30c3), (2, 0x0924_9249)];
    steps.into_iter().fold(value, |value, (shift, mask)| (value | value << shift) & mask)
}
