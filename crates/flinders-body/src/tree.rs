//! A tree of boxes that stays balanced as they come and go.

use alloc::vec::Vec;

const NONE: u32 = u32::MAX;
/// A tree whose sides differ by at most one level is no deeper with 2^32 leaves.
const DEEPEST: usize = 64;

/// A box along the axes, with both ends included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Aabb {
    /// One corner.
    pub least: [i32; 3],
    /// The other.
    pub greatest: [i32; 3],
}

impl Aabb {
    /// Whether two boxes have a point in common.
    #[inline(always)]
    pub fn meets(&self, other: &Self) -> bool {
        let on = |axis: usize| (self.least[axis] <= other.greatest[axis]) & (other.least[axis] <= self.greatest[axis]);
        on(0) & on(1) & on(2)
    }

    /// The box around both.
    #[inline(always)]
    pub fn union(&self, other: &Self) -> Self {
        let least = |axis: usize| self.least[axis].min(other.least[axis]);
        let greatest = |axis: usize| self.greatest[axis].max(other.greatest[axis]);
        Self { least: [least(0), least(1), least(2)], greatest: [greatest(0), greatest(1), greatest(2)] }
    }

    #[inline(always)]
    fn girth(&self) -> i64 {
        (0..3).map(|axis| i64::from(self.greatest[axis]) - i64::from(self.least[axis])).sum()
    }
}

#[derive(Clone, Copy)]
struct Node {
    bounds: Aabb,
    /// A leaf has its item, and then `NONE`.
    children: [u32; 2],
    /// For a node that is not in use, the next such.
    parent: u32,
    height: u32,
}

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

impl Tree {
    /// Takes every box out, and keeps the storage.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.leaves.clear();
        (self.root, self.free) = (NONE, NONE);
    }

    /// Makes room ahead of time.
    pub fn reserve(&mut self, items: usize) {
        self.nodes.reserve(2 * items);
        self.leaves.reserve(items);
    }

    /// More than the greatest item.
    pub fn item_limit(&self) -> u32 {
        self.leaves.len() as u32
    }

    /// An item's box, if it is in the tree.
    pub fn get(&self, item: u32) -> Option<&Aabb> {
        self.nodes.get(*self.leaves.get(item as usize)? as usize).map(|node| &node.bounds)
    }

    /// Puts an item in, moves it or takes it out.
    pub fn set(&mut self, item: u32, bounds: Option<Aabb>) {
        if self.get(item) == bounds.as_ref() {
            return;
        }
        if self.leaves.len() <= item as usize {
            self.leaves.resize(item as usize + 1, NONE);
        }
        let old = core::mem::replace(&mut self.leaves[item as usize], NONE);
        if old != NONE {
            self.remove(old);
        }
        if let Some(bounds) = bounds {
            self.leaves[item as usize] = self.insert(item, bounds);
        }
    }

    /// Visits, in no order, the items whose boxes pass a test. A box around one that passes must pass too.
    #[inline(always)]
    pub fn search(&self, passes: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(u32, &Aabb)) {
        let (mut stack, mut count) = ([self.root; DEEPEST], 0);
        count += usize::from(self.nodes.get(self.root as usize).is_some_and(|root| passes(&root.bounds)));
        while count > 0 {
            count -= 1;
            let Node { bounds, children, .. } = &self.nodes[stack[count % DEEPEST] as usize];
            if children[1] == NONE {
                visit(children[0], bounds);
                continue;
            }
            for &child in children {
                stack[count % DEEPEST] = child;
                count += usize::from(passes(&self.nodes[child as usize].bounds));
            }
        }
    }

    fn node(&mut self, index: u32) -> &mut Node {
        &mut self.nodes[index as usize]
    }

    fn allocate(&mut self, node: Node) -> u32 {
        let index = self.free;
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

    fn insert(&mut self, item: u32, bounds: Aabb) -> u32 {
        let leaf = self.allocate(Node { bounds, children: [item, NONE], parent: NONE, height: 0 });
        if self.root == NONE {
            self.root = leaf;
            return leaf;
        }
        let mut sibling = self.root;
        while self.node(sibling).height > 0 {
            let cost = |child: u32| {
                let own = &self.nodes[child as usize].bounds;
                let girth = own.union(&bounds).girth();
                (girth - own.girth(), girth)
            };
            let [one, other] = self.nodes[sibling as usize].children;
            sibling = if cost(one) <= cost(other) { one } else { other };
        }
        let above = self.node(sibling).parent;
        let parent = self.allocate(Node { bounds, children: [sibling, leaf], parent: above, height: 1 });
        self.replace_child(above, sibling, parent);
        (self.node(sibling).parent, self.node(leaf).parent) = (parent, parent);
        self.mend_from(parent);
        leaf
    }

    fn remove(&mut self, leaf: u32) {
        let parent = self.node(leaf).parent;
        self.release(leaf);
        if parent == NONE {
            self.root = NONE;
            return;
        }
        let Node { children: [one, other], parent: above, .. } = *self.node(parent);
        self.replace_child(above, parent, if one == leaf { other } else { one });
        self.release(parent);
        self.mend_from(above);
    }

    fn replace_child(&mut self, parent: u32, old: u32, new: u32) {
        self.node(new).parent = parent;
        if parent == NONE {
            self.root = new;
        } else {
            let children = &mut self.node(parent).children;
            children[usize::from(children[1] == old)] = new;
        }
    }

    /// A node's children, the shorter first.
    fn by_height(&self, index: u32) -> [u32; 2] {
        let [one, other] = self.nodes[index as usize].children;
        if self.nodes[one as usize].height > self.nodes[other as usize].height { [other, one] } else { [one, other] }
    }

    fn refit(&mut self, index: u32) {
        let [one, other] = self.node(index).children.map(|child| self.nodes[child as usize]);
        (self.node(index).bounds, self.node(index).height) =
            (one.bounds.union(&other.bounds), one.height.max(other.height) + 1);
    }

    /// Goes up to the root. Where one side is too tall, its taller half changes places with the other side.
    fn mend_from(&mut self, mut index: u32) {
        while index != NONE {
            let [short, tall] = self.by_height(index);
            if self.node(tall).height > self.node(short).height + 1 {
                let tallest = self.by_height(tall)[1];
                self.replace_child(index, short, tallest);
                self.replace_child(tall, tallest, short);
                self.refit(tall);
            }
            self.refit(index);
            index = self.node(index).parent;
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
            tree.search(|other| other.meets(&bounds), |item, _| found.push(item as usize));
            found.sort_unstable();
            assert!((0..200).filter(|&item| kept[item].is_some_and(|other| other.meets(&bounds))).eq(found));
        }
    }

    #[test]
    fn boxes_that_come_in_a_row_make_a_shallow_tree() {
        let mut tree = Tree::default();
        (0..4096).for_each(|item| tree.set(item, Some(Aabb { least: [item as i32; 3], greatest: [item as i32; 3] })));
        assert!(tree.nodes[tree.root as usize].height <= 17);
    }
}
