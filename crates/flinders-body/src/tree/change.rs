//! Items that come and go, as in Guttman's R-tree. A node is split when it overflows, and dropped when it is empty.

use super::{Aabb, NONE, Node, Tree};
use crate::wide::WIDTH;

impl Tree {
    /// Makes room ahead of time.
    pub fn reserve(&mut self, items: usize) {
        self.nodes.reserve(items / 2);
        self.leaves.reserve(items);
    }

    /// Puts an item in, moves it or takes it out.
    pub fn set(&mut self, item: u32, bounds: Option<Aabb>) {
        if self.get(item) == bounds {
            return;
        }
        if self.leaves.len() <= item as usize {
            self.leaves.resize(item as usize + 1, NONE);
        }
        let old = core::mem::replace(&mut self.leaves[item as usize], NONE);
        if old != NONE {
            self.remove(old, item);
        }
        if let Some(bounds) = bounds {
            let leaf = self.best_leaf(&bounds);
            self.insert(leaf, item, bounds);
        }
    }

    fn node(&mut self, index: u32) -> &mut Node {
        &mut self.nodes[index as usize]
    }

    pub(super) fn allocate(&mut self, is_leaf: bool) -> u32 {
        let (index, mut node) = (self.free, Node::default());
        (node.parent, node.is_leaf) = (NONE, is_leaf);
        if index == NONE {
            self.nodes.push(node);
            return self.nodes.len() as u32 - 1;
        }
        self.free = core::mem::replace(self.node(index), node).parent;
        index
    }

    fn release(&mut self, index: u32) {
        self.node(index).parent = core::mem::replace(&mut self.free, index);
    }

    /// The node must have room.
    pub(super) fn adopt(&mut self, index: u32, child: u32, bounds: &Aabb) {
        self.node(index).push(child, bounds);
        *if self.node(index).is_leaf { &mut self.leaves[child as usize] } else { &mut self.node(child).parent } = index;
    }

    /// The leaf that a box would enlarge least.
    fn best_leaf(&mut self, bounds: &Aabb) -> u32 {
        if self.root == NONE {
            self.root = self.allocate(true);
        }
        let mut index = self.root;
        while let node @ Node { is_leaf: false, .. } = &self.nodes[index as usize] {
            let cost = |&lane: &usize| {
                let girth = node.get(lane).union(bounds).girth();
                (girth - node.get(lane).girth(), girth)
            };
            index = node.children[(0..node.count).min_by_key(cost).unwrap_or(0)];
        }
        index
    }

    fn insert(&mut self, index: u32, child: u32, bounds: Aabb) {
        let full = *self.node(index);
        if full.count < WIDTH {
            self.adopt(index, child, &bounds);
            return self.refit_above(index);
        }
        let mut all = [(child, bounds); WIDTH + 1];
        (0..WIDTH).for_each(|lane| all[lane] = (full.children[lane], full.get(lane)));
        let girth = |part: &[(u32, Aabb)]| part.iter().fold(part[0].1, |all, (_, next)| all.union(next)).girth();
        let splits = (0..3).flat_map(|axis| {
            all.sort_unstable_by_key(|(_, bounds)| bounds.doubled_middle(axis));
            [WIDTH / 2, WIDTH / 2 + 1].map(|kept| (girth(&all[..kept]) + girth(&all[kept..]), axis, kept))
        });
        let (_, axis, kept) = splits.min().unwrap_or_default();
        all.sort_unstable_by_key(|(_, bounds)| bounds.doubled_middle(axis));

        let sibling = self.allocate(full.is_leaf);
        self.node(index).count = 0;
        for (place, (child, bounds)) in all.iter().enumerate() {
            self.adopt(if place < kept { index } else { sibling }, *child, bounds);
        }
        if index == self.root {
            self.root = self.allocate(false);
            self.adopt(self.root, index, &bounds);
        }
        self.refit_above(index);
        let (parent, bounds) = (self.node(index).parent, self.node(sibling).bounds());
        self.insert(parent, sibling, bounds);
    }

    fn remove(&mut self, index: u32, child: u32) {
        let node = self.node(index);
        let (lane, last, parent) = (node.lane_of(child), node.count - 1, node.parent);
        node.set(lane, node.children[last], &node.get(last));
        node.count = last;
        if index == self.root && (last == 0 || last == 1 && !self.node(index).is_leaf) {
            self.root = if last == 0 { NONE } else { self.node(index).children[0] };
            self.nodes.get_mut(self.root as usize).into_iter().for_each(|root| root.parent = NONE);
            self.release(index);
        } else if last == 0 {
            self.remove(parent, index);
            self.release(index);
        } else {
            self.refit_above(index);
        }
    }

    fn refit_above(&mut self, mut index: u32) {
        while index != self.root {
            let (above, bounds) = (self.node(index).parent, self.node(index).bounds());
            let lane = self.node(above).lane_of(index);
            if self.node(above).get(lane) == bounds {
                return;
            }
            self.node(above).set(lane, index, &bounds);
            index = above;
        }
    }
}
