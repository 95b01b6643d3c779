//! Which islands make a piece: those of one brick or limb, a crumb and its neighbour, and as many more as a budget needs.

use alloc::{collections::BinaryHeap, vec, vec::Vec};
use core::cmp::Reverse;

use super::Islands;
use crate::body::Bodies;
use crate::pattern::Label;
use crate::sets::{NONE, Sets};
use crate::space::Bounds;

/// An island is a crumb if it has less than this share of the mean volume of its body's islands:
/// the largest in its cell, or another.
const CRUMB: [f64; 2] = [0.004, 0.2];
/// With no budget, loose parts may add this many pieces before the smallest are gathered up.
const SPARE: usize = 200;
/// A loose part is compared with at most about this many others, to find the nearest.
const MOST_COMPARED: usize = 512;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Reach {
    /// Across a face that then goes.
    Face,
    /// Or to anything of the same stuff that shares a point.
    Point,
    /// Or to whatever is nearest.
    Anywhere,
}

struct Group {
    volume: f64,
    /// The volume, by the weights of its cells.
    size: f64,
    bounds: Bounds,
    /// Islands that it touches, each with the area of a face that they have in common, or 0.
    links: Vec<(u32, f64)>,
}

struct Groups<'a> {
    islands: &'a Islands<'a>,
    bodies: &'a Bodies,
    sets: Sets,
    list: Vec<Group>,
}

/// Each island's piece, or none if it is a speck; and how many pieces there are.
pub(super) fn join(islands: &Islands<'_>, bodies: &Bodies, budgets: &[u32], most: Option<u32>) -> (Vec<u32>, usize) {
    let mut groups = Groups::new(islands, bodies);
    let of = |island: u32| &islands.list[island as usize];
    let is_film = |island: u32| of(island).volume <= of(island).area * islands.tolerance * 8.0;
    for ring in islands.rings.iter().filter(|ring| ring.twin != NONE) {
        let (one, other) = (ring.island, islands.rings[ring.twin as usize].island);
        if of(one).label != Label::None
            && !is_film(one)
            && !is_film(other)
            && (of(one).label, of(one).body) == (of(other).label, of(other).body)
        {
            groups.unite(one, other);
        }
    }
    let mut totals = vec![(0.0, 0.0); budgets.len()];
    for island in islands.list.iter().filter(|island| island.is_main) {
        let total = &mut totals[island.body as usize];
        *total = (total.0 + island.volume, total.1 + 1.0);
    }
    for root in groups.roots() {
        let (island, own) = (of(root), groups.list[root as usize].volume);
        let ((volume, count), is_film) = (totals[island.body as usize], own <= island.area * islands.tolerance * 8.0);
        if (is_film || own * count < volume * CRUMB[usize::from(!island.is_main)])
            && groups.sets.find(root) == root
            && let Some(partner) = groups.partner(root, if is_film { Reach::Point } else { Reach::Face }, &[])
        {
            groups.unite(root, partner);
        }
    }
    let has_no_volume =
        |(group, island): (&Group, &super::Island)| group.volume <= island.area.abs() * islands.tolerance / 4.0 + 1.0;
    let is_speck: Vec<_> = groups.list.iter().zip(&islands.list).map(has_no_volume).collect();
    let kept =
        |groups: &mut Groups<'_>| Vec::from_iter(groups.roots().into_iter().filter(|&root| !is_speck[root as usize]));
    for (&most, body) in budgets.iter().zip(0..).filter(|(most, _)| **most != NONE) {
        let own: Vec<_> = kept(&mut groups).into_iter().filter(|&root| of(root).body == body).collect();
        groups.reduce(&own, most as usize, Reach::Face);
    }
    let cells = islands.list.iter().filter(|island| island.is_main).count();
    for reach in [Reach::Face, Reach::Point, Reach::Anywhere] {
        let all = kept(&mut groups);
        groups.reduce(&all, most.map_or(cells + SPARE, |most| most as usize), reach);
    }
    let (roots, mut numbers) = (kept(&mut groups), vec![NONE; islands.list.len()]);
    roots.iter().zip(0..).for_each(|(&root, number)| numbers[root as usize] = number);
    ((0..numbers.len() as u32).map(|island| numbers[groups.sets.find(island) as usize]).collect(), roots.len())
}

impl<'a> Groups<'a> {
    fn new(islands: &'a Islands<'a>, bodies: &'a Bodies) -> Self {
        let group = |island: &super::Island| {
            let volume = island.volume.max(0.0);
            Group { volume, size: volume * island.weight, bounds: island.bounds, links: Vec::new() }
        };
        let mut list: Vec<_> = islands.list.iter().map(group).collect();
        let mut last = vec![NONE; islands.welder.points.len()];
        for ring in &islands.rings {
            if let Some(twin) = islands.rings.get(ring.twin as usize) {
                list[ring.island as usize].links.push((twin.island, ring.area));
                continue;
            }
            for &corner in islands.corners_of(ring) {
                let other = core::mem::replace(&mut last[corner as usize], ring.island);
                if other != NONE && other != ring.island {
                    list[ring.island as usize].links.push((other, 0.0));
                    list[other as usize].links.push((ring.island, 0.0));
                }
            }
        }
        Self { islands, bodies, sets: Sets::new(list.len()), list }
    }

    fn roots(&mut self) -> Vec<u32> {
        (0..self.list.len() as u32).filter(|&island| self.sets.find(island) == island).collect()
    }

    /// Gives the root of the two.
    fn unite(&mut self, one: u32, other: u32) -> u32 {
        let (one, other) = (self.sets.find(one), self.sets.find(other));
        if let Ok([root, gone]) = self.list.get_disjoint_mut([one.min(other) as usize, one.max(other) as usize]) {
            (root.volume, root.size) = (root.volume + gone.volume, root.size + gone.size);
            root.bounds = root.bounds.with(gone.bounds);
            root.links.append(&mut gone.links);
            self.sets.join(one, other);
        }
        one.min(other)
    }

    fn stuff(&self, island: u32) -> u32 {
        self.bodies.list[self.islands.list[island as usize].body as usize].stuff
    }

    /// The best group to join: one that shares much, and is small if there are `others` to be made fewer.
    fn partner(&mut self, root: u32, reach: Reach, others: &[u32]) -> Option<u32> {
        let mut links = core::mem::take(&mut self.list[root as usize].links);
        links.iter_mut().for_each(|link| link.0 = self.sets.find(link.0));
        links.retain(|link| link.0 != root);
        links.sort_by_key(|link| link.0);
        links.dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1 += next.1).is_some());
        let is_allowed = |link: &&(u32, f64)| {
            (link.1 > 0.0 || reach > Reach::Face)
                && (self.stuff(link.0) == self.stuff(root) || reach == Reach::Anywhere)
        };
        let size = |link: &(u32, f64)| if others.is_empty() { 1.0 } else { self.list[link.0 as usize].size + 1.0 };
        let merit = |link: &(u32, f64)| (link.1 + 1.0) / libm::sqrt(size(link));
        let best = links.iter().filter(is_allowed).max_by(|a, b| merit(a).total_cmp(&merit(b))).map(|link| link.0);
        self.list[root as usize].links = links;
        if best.is_some() || reach < Reach::Anywhere {
            return best;
        }
        // Islands are made in order of place, so those near in the list are near in the model.
        let (middle, index) = (self.list[root as usize].bounds.centre(), others.partition_point(|&other| other < root));
        let near = &others[index.saturating_sub(MOST_COMPARED / 2)..others.len().min(index + MOST_COMPARED / 2)];
        let ends = [others[0], others[others.len() - 1]];
        let roots = near.iter().chain(&ends).map(|&other| self.sets.find(other)).filter(|&other| other != root);
        roots.min_by_key(|&other| self.list[other as usize].bounds.gap(middle) as u128)
    }

    /// Joins the smallest of some groups to others until there are few enough.
    fn reduce(&mut self, roots: &[u32], most: usize, reach: Reach) {
        let mut excess = roots.len().saturating_sub(most.max(1));
        let entry = |groups: &Self, root: u32| Reverse((groups.list[root as usize].size.to_bits(), root));
        let mut waiting: BinaryHeap<_> = roots.iter().map(|&root| entry(self, root)).collect();
        while let Some(next @ Reverse((_, root))) = waiting.pop().filter(|_| excess > 0) {
            if self.sets.find(root) == root
                && entry(self, root) == next
                && let Some(partner) = self.partner(root, reach, roots)
            {
                let root = self.unite(root, partner);
                waiting.push(entry(self, root));
                excess -= 1;
            }
        }
    }
}
