use alloc::vec::Vec;

use super::{Bounds, Collider};

/// Testing this many boxes costs about as much as another level of the tree.
const LEAF: usize = 4;

/// A tree of boxes over the colliders. It is a cache, rebuilt when they change.
#[derive(Clone, Default)]
pub(crate) struct Broad {
    order: Vec<u32>,
    /// Depth first. Each has its colliders' place in `order`, and the node after its last child.
    nodes: Vec<Node>,
}

#[derive(Clone, Copy)]
struct Node {
    bounds: Bounds,
    start: u32,
    /// 0 unless it is a leaf.
    count: u32,
    after: u32,
}

impl Broad {
    pub(crate) fn rebuild(&mut self, colliders: &[Collider]) {
        self.order.clear();
        self.order.extend(0..colliders.len() as u32);
        self.nodes.clear();
        if !colliders.is_empty() {
            self.add_node(colliders, 0, colliders.len());
        }
    }

    fn add_node(&mut self, colliders: &[Collider], start: usize, count: usize) {
        let (members, index) = (&mut self.order[start..][..count], self.nodes.len());
        let bounds_of = |member: &u32| *colliders[*member as usize].bounds();
        let bounds = members.iter().map(bounds_of).reduce(Bounds::union).unwrap_or_default();
        self.nodes.push(Node {
            bounds,
            start: start as u32,
            count: if count > LEAF { 0 } else { count as u32 },
            after: 0,
        });
        if count > LEAF {
            let middle = |member: &u32| bounds_of(member).min + bounds_of(member).max;
            let spread = Bounds::around(members.iter().map(middle));
            let axis = (0..3).max_by_key(|&axis| spread.max[axis] - spread.min[axis]).unwrap_or(0);
            members.select_nth_unstable_by_key(count / 2, |member| middle(member)[axis]);
            self.add_node(colliders, start, count / 2);
            self.add_node(colliders, start + count / 2, count - count / 2);
        }
        self.nodes[index].after = self.nodes.len() as u32;
    }

    /// Around every collider.
    #[inline(always)]
    pub(super) fn bounds(&self) -> Option<&Bounds> {
        self.nodes.first().map(|node| &node.bounds)
    }

    /// Visits the colliders within `reach` of a box, and gives a distance within which none was missed.
    #[inline(always)]
    pub(super) fn near(&self, colliders: &[Collider], bounds: &Bounds, reach: i64, mut visit: impl FnMut(u32)) -> i64 {
        let (mut complete, mut index) = (i64::from(i32::MAX), 0);
        let mut is_near = |other: &Bounds| {
            let gap = other.gap(bounds);
            if gap > reach {
                complete = complete.min(gap - 1);
            }
            gap <= reach
        };
        while let Some(node) = self.nodes.get(index) {
            if !is_near(&node.bounds) {
                index = node.after as usize;
                continue;
            }
            for &member in &self.order[node.start as usize..][..node.count as usize] {
                if node.count == 1 || is_near(colliders[member as usize].bounds()) {
                    visit(member);
                }
            }
            index += 1;
        }
        complete
    }
}
