//! A bounding volume hierarchy, built by sorting along a Morton curve.

use alloc::vec::Vec;

use crate::space::{Bounds, Point};

const LEAF: usize = 4;

pub(crate) struct Tree {
    /// A branch's first child follows it.
    nodes: Vec<Node>,
    items: Vec<(Bounds, u32)>,
}

struct Node {
    bounds: Bounds,
    start: u32,
    end: u32,
    /// The next node that is not under it.
    after: u32,
}

/// Puts two zeroes between each of ten bits.
fn spread(bits: u32) -> u32 {
    [(16, 0x0300_00ff), (8, 0x0300_f00f), (4, 0x030c_30c3), (2, 0x0924_9249)]
        .iter()
        .fold(bits, |bits, (shift, mask)| (bits | bits << shift) & mask)
}

impl Tree {
    pub(crate) fn new(boxes: &[Bounds]) -> Self {
        let all = Bounds::around(boxes.iter().map(Bounds::centre));
        let scale = 1023.0 / (all.size()[all.size().longest_axis()].abs() + 1.0);
        let code = |bounds: &Bounds| {
            let cell = (bounds.centre() - all.min) * scale;
            u64::from(spread(cell[0] as u32) | spread(cell[1] as u32) << 1 | spread(cell[2] as u32) << 2)
        };
        let mut codes: Vec<u64> = boxes.iter().zip(0..).map(|(bounds, index)| code(bounds) << 32 | index).collect();
        codes.sort_unstable();
        let items = codes.iter().map(|&code| (boxes[code as u32 as usize], code as u32)).collect();
        let mut tree = Self { nodes: Vec::with_capacity(boxes.len()), items };
        tree.grow(&codes, 0, codes.len());
        tree
    }

    fn grow(&mut self, codes: &[u64], start: usize, end: usize) -> Bounds {
        let node = self.nodes.len();
        self.nodes.push(Node { bounds: Bounds::EMPTY, start: start as u32, end: end as u32, after: 0 });
        let bounds = if end - start <= LEAF {
            self.items[start..end].iter().fold(Bounds::EMPTY, |all, item| all.with(item.0))
        } else {
            let bit = (codes[start] ^ codes[end - 1]).ilog2();
            let middle = start + codes[start..end].partition_point(|code| code >> bit & 1 == 0);
            self.grow(codes, start, middle).with(self.grow(codes, middle, end))
        };
        (self.nodes[node].bounds, self.nodes[node].after) = (bounds, self.nodes.len() as u32);
        bounds
    }

    pub(crate) fn bounds(&self) -> Bounds {
        self.nodes[0].bounds
    }

    fn items(&self, node: &Node) -> &[(Bounds, u32)] {
        &self.items[node.start as usize..node.end as usize]
    }

    /// Visits each box that meets `bounds`.
    pub(crate) fn search(&self, bounds: &Bounds, mut visit: impl FnMut(u32)) {
        let mut index = 0;
        while let Some(node) = self.nodes.get(index) {
            if !node.bounds.meets(bounds) {
                index = node.after as usize;
                continue;
            }
            index += 1;
            if node.after as usize == index {
                self.items(node).iter().filter(|item| item.0.meets(bounds)).for_each(|item| visit(item.1));
            }
        }
    }

    /// The box that is nearest to a point, if any is nearer than the root of `squared`.
    pub(crate) fn nearest(&self, point: Point, mut squared: f64) -> Option<u32> {
        let (mut index, mut best) = (0, None);
        while let Some(node) = self.nodes.get(index) {
            if node.bounds.gap(point) >= squared {
                index = node.after as usize;
                continue;
            }
            index += 1;
            if node.after as usize == index {
                for (bounds, item) in self.items(node) {
                    if bounds.gap(point) < squared {
                        (squared, best) = (bounds.gap(point), Some(*item));
                    }
                }
            }
        }
        best
    }

    /// Visits each two boxes that meet, until the visit fails.
    pub(crate) fn pairs<E>(&self, mut visit: impl FnMut(u32, u32) -> Result<(), E>) -> Result<(), E> {
        let mut waiting = alloc::vec![(0, 0)];
        while let Some((a, b)) = waiting.pop() {
            let (one, other) = (&self.nodes[a], &self.nodes[b]);
            let children = |node: usize| [node + 1, self.nodes[node + 1].after as usize];
            let (one_size, other_size) = (self.items(one).len(), self.items(other).len());
            if one_size.max(other_size) <= LEAF {
                let (ones, others, mut met) = (self.items(one), self.items(other), 0u32);
                for (index, first) in ones.iter().enumerate() {
                    for (place, second) in others.iter().enumerate() {
                        met |= u32::from(first.0.meets(&second.0) & ((a != b) | (index < place)))
                            << (index * LEAF + place);
                    }
                }
                while met != 0 {
                    let bit = met.trailing_zeros() as usize;
                    let (first, second) = (ones[bit / LEAF].1, others[bit % LEAF].1);
                    visit(first.min(second), first.max(second))?;
                    met &= met - 1;
                }
            } else if a == b {
                let [left, right] = children(a);
                waiting.extend([(left, left), (right, right), (left, right)]);
            } else {
                let (split, kept) = if one_size >= other_size { (a, b) } else { (b, a) };
                for child in children(split) {
                    if self.nodes[child].bounds.meets(&self.nodes[kept].bounds) {
                        waiting.push((child, kept));
                    }
                }
            }
        }
        Ok(())
    }
}
