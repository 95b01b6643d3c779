//! A tree of boxes with eight to a node, which are tested at once.

mod change;
mod node;

use alloc::vec::Vec;

use fearless_simd::{Level, Simd, dispatch};

pub use node::Aabb;
use node::{Node, Ray};

use crate::wide::{WIDTH, each_bit};

const NONE: u32 = u32::MAX;
/// A tree gains a level only after four times the insertions that made the last.
const DEEPEST: usize = 32;

/// Boxes, each with a small number for a name.
#[derive(Clone)]
pub struct Tree {
    nodes: Vec<Node>,
    /// The node of each item.
    leaves: Vec<u32>,
    root: u32,
    free: u32,
}

impl Default for Tree {
    fn default() -> Self {
        Self { nodes: Vec::new(), leaves: Vec::new(), root: NONE, free: NONE }
    }
}

/// Up to eight items that lie close together.
#[derive(Clone, Copy)]
pub struct Leaf<'a>(&'a Node);

impl<'a> Leaf<'a> {
    /// Their names.
    #[inline(always)]
    pub fn items(self) -> &'a [u32] {
        &self.0.children[..self.0.count]
    }

    /// The box around them.
    pub fn bounds(self) -> Aabb {
        self.0.bounds()
    }

    /// A bit for each whose box meets another.
    #[inline(always)]
    pub fn meeting<S: Simd>(self, simd: S, bounds: &Aabb) -> u64 {
        self.0.meeting(simd, bounds)
    }
}

/// What a search looks for.
trait Query {
    fn lanes<S: Simd>(&self, simd: S, node: &Node) -> u64;
}

impl Query for Aabb {
    #[inline(always)]
    fn lanes<S: Simd>(&self, simd: S, node: &Node) -> u64 {
        node.meeting(simd, self)
    }
}

impl Query for Ray {
    #[inline(always)]
    fn lanes<S: Simd>(&self, simd: S, node: &Node) -> u64 {
        node.near(simd, self)
    }
}

/// Orders items, by their middles, so that each run of 8, of 64 and so on lies close together.
fn halve(items: &mut [([i32; 3], u32)]) {
    if items.len() <= WIDTH {
        return items.sort_unstable_by_key(|item| item.1);
    }
    let point = |&(middle, _): &([i32; 3], u32)| Aabb { least: middle, greatest: middle };
    let Aabb { least, greatest } = items.iter().fold(point(&items[0]), |all, item| all.union(&point(item)));
    let run = WIDTH.pow((items.len() - 1).ilog2() / WIDTH.ilog2());
    let middle = items.len().div_ceil(2 * run) * run;
    let axis = (0..3).max_by_key(|&axis| greatest[axis].abs_diff(least[axis])).unwrap_or(0);
    items.select_nth_unstable_by_key(middle, |(centre, item)| i64::from(centre[axis % 3]) << 32 | i64::from(*item));
    let (low, high) = items.split_at_mut(middle);
    halve(low);
    halve(high);
}

impl Tree {
    /// A tree whose items are the indices of some boxes. Until it is changed, it is the same on every machine, and
    /// so is the order of its searches.
    pub fn of(boxes: &[Aabb]) -> Self {
        let middle = |bounds: &Aabb| [0, 1, 2].map(|axis| (bounds.doubled_middle(axis) >> 1) as i32);
        let mut items: Vec<_> = boxes.iter().map(middle).zip(0..).collect();
        halve(&mut items);
        let mut tree = Self { leaves: alloc::vec![NONE; boxes.len()], ..Self::default() };
        tree.nodes.reserve_exact(boxes.len() / (WIDTH - 1) + DEEPEST / 4);
        for items in items.chunks(WIDTH) {
            let leaf = tree.allocate(true);
            items.iter().for_each(|&(_, item)| tree.adopt(leaf, item, &boxes[item as usize]));
        }
        let mut level = 0..tree.nodes.len() as u32;
        while level.len() > 1 {
            for first in level.clone().step_by(WIDTH) {
                let parent = tree.allocate(false);
                for child in first..level.end.min(first + WIDTH as u32) {
                    tree.adopt(parent, child, &tree.nodes[child as usize].bounds());
                }
            }
            level = level.end..tree.nodes.len() as u32;
        }
        Self { root: level.next().unwrap_or(NONE), ..tree }
    }

    /// Of a tree that has not been changed since it was [built](Self::of), those from `8 * index` on in its order.
    #[inline(always)]
    pub fn leaf(&self, index: usize) -> Leaf<'_> {
        Leaf(&self.nodes[index])
    }

    /// More than the greatest item.
    pub fn item_limit(&self) -> u32 {
        self.leaves.len() as u32
    }

    /// An item's box, if it is in the tree.
    pub fn get(&self, item: u32) -> Option<Aabb> {
        self.nodes.get(*self.leaves.get(item as usize)? as usize).map(|node| node.get(node.lane_of(item)))
    }

    /// The box around all.
    pub fn bounds(&self) -> Option<Aabb> {
        self.nodes.get(self.root as usize).map(Node::bounds)
    }

    /// Visits the items whose boxes pass a test. A box around one that passes must pass too.
    pub fn search(&self, passes: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(u32)) {
        self.search_under(self.root, &passes, &mut visit);
    }

    fn search_under(&self, node: u32, passes: &impl Fn(&Aabb) -> bool, visit: &mut impl FnMut(u32)) {
        let Some(node) = self.nodes.get(node as usize) else { return };
        for child in (0..node.count).filter(|&lane| passes(&node.get(lane))).map(|lane| node.children[lane]) {
            if node.is_leaf { visit(child) } else { self.search_under(child, passes, visit) }
        }
    }

    /// Visits the items whose boxes meet a box.
    #[inline(always)]
    pub fn meeting(&self, level: Level, bounds: &Aabb, mut visit: impl FnMut(u32)) {
        self.leaves_meeting(level, bounds, &mut |leaf, lanes| self.items(leaf, lanes).for_each(&mut visit));
    }

    /// Visits the items whose boxes are within a distance of a segment along every axis, and perhaps others.
    #[inline(always)]
    pub fn along(&self, level: Level, ends: [[i64; 3]; 2], reach: i64, mut visit: impl FnMut(u32)) {
        self.leaves_along(level, ends, reach, &mut |leaf, lanes| self.items(leaf, lanes).for_each(&mut visit));
    }

    #[inline(always)]
    fn items(&self, leaf: u32, lanes: u8) -> impl Iterator<Item = u32> {
        each_bit(lanes.into()).map(move |lane| self.nodes[leaf as usize].children[lane % WIDTH])
    }

    /// As [`meeting`](Self::meeting), by [leaves](Self::leaf), with a bit for each item.
    pub fn leaves_meeting(&self, level: Level, bounds: &Aabb, visit: &mut dyn FnMut(u32, u8)) {
        dispatch!(level, simd => self.find(simd, bounds, visit));
    }

    /// As [`along`](Self::along), by leaves.
    pub fn leaves_along(&self, level: Level, [from, to]: [[i64; 3]; 2], reach: i64, visit: &mut dyn FnMut(u32, u8)) {
        let ray = Ray::new(from, to, reach);
        dispatch!(level, simd => self.find(simd, &ray, visit));
    }

    #[inline(always)]
    fn find<S: Simd>(&self, simd: S, query: &impl Query, visit: &mut dyn FnMut(u32, u8)) {
        // Each node that has children still to be entered, with a bit for each.
        let (mut open, mut depth, mut next) = ([(0, 0); DEEPEST], 0, self.root);
        while let Some(node) = self.nodes.get(next as usize) {
            let lanes = query.lanes(simd, node);
            if node.is_leaf & (lanes != 0) {
                visit(next, lanes as u8);
            } else {
                open[depth % DEEPEST] = (next, lanes as u32);
                depth += usize::from(lanes != 0);
            }
            let Some((parent, lanes)) = open.get_mut(depth.wrapping_sub(1)) else { return };
            next = self.nodes[*parent as usize].children[lanes.trailing_zeros() as usize % WIDTH];
            *lanes &= *lanes - 1;
            depth -= usize::from(*lanes == 0);
        }
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use flinders_math::Stream;

    use super::*;

    pub(crate) fn scattered(count: usize) -> Vec<Aabb> {
        let mut stream = Stream::new(5);
        let one = |_| {
            let least = [(); 3].map(|()| stream.between(-40, 40) as i32);
            Aabb { least, greatest: least.map(|start| start + stream.between(0, 15) as i32) }
        };
        (0..count).map(one).collect()
    }

    #[test]
    fn a_search_finds_what_trying_every_box_finds_as_they_come_and_go() {
        let (mut tree, mut kept, mut stream) = (Tree::default(), [None; 200], Stream::new(9));
        for bounds in scattered(2000) {
            let item = stream.between(0, 199) as usize;
            kept[item] = (stream.between(0, 3) > 0).then_some(bounds);
            tree.set(item as u32, kept[item]);
            let mut found = Vec::new();
            tree.meeting(Level::baseline(), &bounds, |item| found.push(item as usize));
            found.sort_unstable();
            assert!((0..200).filter(|&item| kept[item].is_some_and(|other| other.meets(&bounds))).eq(found));
        }
    }

    #[test]
    fn a_tree_that_is_built_at_once_finds_each_box_that_a_segment_goes_through() {
        let (boxes, mut stream, mut hits) = (scattered(700), Stream::new(3), 0);
        let tree = Tree::of(&boxes);
        for _ in 0..300 {
            let [from, to] = [(); 2].map(|()| [(); 3].map(|()| stream.between(-3, 3) * 15));
            let mut found = Vec::new();
            tree.along(Level::baseline(), [from, to], 0, |item| found.push(item as usize));
            for share in 0..=15 {
                let point = [0, 1, 2].map(|axis| (from[axis] + (to[axis] - from[axis]) / 15 * share) as i32);
                for item in (0..700).filter(|&item| boxes[item].meets(&Aabb { least: point, greatest: point })) {
                    assert!(found.contains(&item));
                    hits += 1;
                }
            }
            assert!(found.len() < 100);
        }
        assert!(hits > 1000);
    }

    #[test]
    fn a_row_of_boxes_that_moves_on_for_long_keeps_a_small_tree() {
        let mut tree = Tree::default();
        for place in 0..100_000 {
            tree.set(place as u32 % 512, Some(Aabb { least: [place; 3], greatest: [place; 3] }));
        }
        assert!(tree.nodes.len() < 200, "{}", tree.nodes.len());
    }
}
