//! Joins the fragments of cells, smallest first, until there are as many as were asked for.

use alloc::{collections::BinaryHeap, vec, vec::Vec};
use core::cmp::Reverse;

use flinders_math::Vector;

use super::super::geometry::{Bounds, doubled_area, squared_distance};
use super::super::recipe::ModernCut;
use super::super::surface::CutSurface;
use super::cells::Border;
use super::nearest::Nearest;
use super::seeds::Grain;
use flinders_solid::{Buckets, NONE, Sets};

/// A loose part looks for something to hold on to among this many of the largest in its cell.
const HOSTS: usize = 8;
/// A part stands apart if it is less than this many times as long as the gap around it.
const APART: i64 = 16;

/// One fragment, and later all that have joined it.
#[derive(Clone)]
struct Patch {
    doubled_area: u128,
    bounds: Bounds,
    cell: u32,
    /// Fragments that it borders on, and for what length.
    neighbours: Vec<(u32, i64)>,
    /// What it waits in the queue under.
    rank: u128,
}

/// Changes each facet's piece from its cell to its chunk.
pub(super) fn merge(surface: &mut CutSurface<'_>, borders: Vec<Border>, grain: &Grain, cut: &ModernCut) {
    let (fragment_of, count) = fragments(surface);
    let patches = patches(surface, &fragment_of, count, borders);
    let mut by_size: Vec<u32> = (0..count as u32).collect();
    by_size.sort_by_key(|&fragment| Reverse(patches[fragment as usize].doubled_area));
    let mut hosts = vec![Vec::new(); surface.piece_count as usize];
    for fragment in by_size {
        let hosts = &mut hosts[patches[fragment as usize].cell as usize];
        hosts.extend((hosts.len() < HOSTS).then_some(fragment));
    }
    let boxes: Vec<_> = patches.iter().map(|patch| patch.bounds).collect();
    let centres = Nearest::new(boxes.iter().map(|bounds| bounds.centre()).collect());
    let mut merger = Merger { patches, sets: Sets::new(count), queue: BinaryHeap::new(), grain, hosts, boxes, centres };
    merger.reduce_to(cut.pieces as usize, cut.spare);
    let (piece_of, piece_count) = merger.sets.numbered();
    surface.piece_count = piece_count as u32;
    surface.facets.iter_mut().zip(fragment_of).for_each(|(facet, fragment)| facet.piece = piece_of[fragment as usize]);
}

/// Numbers the connected sets of facets within each cell.
fn fragments(surface: &CutSurface<'_>) -> (Vec<u32>, usize) {
    let mut sets = Sets::new(surface.facets.len());
    let mut last_user = vec![(NONE, NONE); surface.positions.len()];
    let by_cell = Buckets::new(surface.piece_count as usize, surface.facets.iter().map(|facet| facet.piece));
    for &index in by_cell.iter().flatten() {
        let facet = &surface.facets[index as usize];
        for point in facet.points {
            let (cell, other) = core::mem::replace(&mut last_user[point as usize], (facet.piece, index));
            if cell == facet.piece {
                sets.join(index, other);
            }
        }
    }
    sets.numbered()
}

fn patches(surface: &CutSurface<'_>, fragment_of: &[u32], count: usize, mut borders: Vec<Border>) -> Vec<Patch> {
    let empty = Patch { doubled_area: 0, bounds: Bounds::EMPTY, cell: 0, neighbours: Vec::new(), rank: 0 };
    let mut patches = vec![empty; count];
    for (facet, &fragment) in surface.facets.iter().zip(fragment_of) {
        let (patch, triangle) = (&mut patches[fragment as usize], surface.triangle(facet));
        patch.doubled_area += doubled_area(triangle);
        patch.bounds = patch.bounds.union(Bounds::around(triangle));
        patch.cell = facet.piece;
    }
    borders.sort_unstable();
    for sides in borders.chunk_by(|a, b| a.0 == b.0) {
        if let &[([from, to], first), (_, second)] = sides {
            let length = (surface.position(from) - surface.position(to)).length();
            let (first, second) = (fragment_of[first as usize], fragment_of[second as usize]);
            patches[first as usize].neighbours.push((second, length));
            patches[second as usize].neighbours.push((first, length));
        }
    }
    patches
}

struct Merger<'a> {
    patches: Vec<Patch>,
    sets: Sets,
    queue: BinaryHeap<Reverse<(u128, u32)>>,
    grain: &'a Grain,
    /// The largest fragments of each cell.
    hosts: Vec<Vec<u32>>,
    /// Of the fragments as they first were.
    boxes: Vec<Bounds>,
    centres: Nearest,
}

impl Merger<'_> {
    fn reduce_to(&mut self, pieces: usize, mut spare: u32) {
        let mut count = self.patches.len();
        (0..count as u32).for_each(|patch| self.enqueue(patch, self.size(patch, 0)));
        while count > pieces
            && let Some(Reverse((rank, patch))) = self.queue.pop()
        {
            if self.sets.find(patch) != patch || self.patches[patch as usize].rank != rank {
                continue;
            }
            let Some((gap, other)) = self.best_neighbour(patch).map(|other| (0, other)).or_else(|| self.host(patch))
            else {
                continue;
            };
            // A part that stands alone joins another only when the budget leaves no better choice.
            let reluctance = self.size(patch, gap);
            if spare > 0 && gap * APART > self.patches[patch as usize].bounds.diagonal() {
                (spare, count) = (spare - 1, count - 1);
            } else if reluctance > rank {
                self.enqueue(patch, reluctance);
            } else {
                self.join(patch, other);
                count -= 1;
            }
        }
    }

    /// Length counts as well as area, which keeps thin things from growing long.
    fn size(&self, patch: u32, gap: i64) -> u128 {
        let Patch { doubled_area, bounds, .. } = self.patches[patch as usize];
        let squared = |length: i64| (length as u128).pow(2);
        self.grain.relative(doubled_area + squared(bounds.diagonal()) / 4 + 256 * squared(gap), bounds.centre())
    }

    fn enqueue(&mut self, patch: u32, rank: u128) {
        self.patches[patch as usize].rank = rank;
        self.queue.push(Reverse((rank, patch)));
    }

    /// Prefers a long border and a small result, which keeps pieces compact and alike in size.
    fn best_neighbour(&mut self, patch: u32) -> Option<u32> {
        let mut neighbours = core::mem::take(&mut self.patches[patch as usize].neighbours);
        neighbours.iter_mut().for_each(|neighbour| neighbour.0 = self.sets.find(neighbour.0));
        neighbours.retain(|neighbour| neighbour.0 != patch);
        neighbours.sort_unstable();
        neighbours.dedup_by(|later, kept| {
            kept.1 += if later.0 == kept.0 { later.1 } else { 0 };
            later.0 == kept.0
        });
        let own = self.size(patch, 0);
        let appeal = |&&(other, border): &&(u32, i64)| ((border as u128) << 72) / (own + self.size(other, 0) + 1);
        let best = neighbours.iter().max_by_key(appeal).map(|neighbour| neighbour.0);
        self.patches[patch as usize].neighbours = neighbours;
        best
    }

    /// For a patch that borders on nothing: the gap to the nearest other, and which that is.
    fn host(&mut self, patch: u32) -> Option<(i64, u32)> {
        let Patch { bounds, cell, .. } = self.patches[patch as usize];
        let (sets, centre) = (&mut self.sets, bounds.centre());
        let measure = |fragment: u32| {
            let other = self.boxes[fragment as usize];
            (bounds.gaps(other), squared_distance(centre, other.centre()), fragment)
        };
        let in_cell =
            self.hosts[cell as usize].iter().filter(|&&host| sets.find(host) != patch).map(|&host| measure(host));
        let rank = |&(gap, distance, _): &(Vector, i64, u32)| (gap.length(), distance);
        let mut best = in_cell.min_by_key(rank);
        if best.is_none_or(|best| best.0 != Vector::ZERO) {
            let nearest = self.centres.find_where(centre, |fragment| sets.find(fragment) != patch);
            best = best.into_iter().chain(nearest.map(measure)).min_by_key(rank);
        }
        best.map(|(gap, _, fragment)| (gap.length(), sets.find(fragment)))
    }

    fn join(&mut self, first: u32, second: u32) {
        self.sets.join(first, second);
        let (kept, gone) = (first.min(second), first.max(second) as usize);
        let mut neighbours = core::mem::take(&mut self.patches[gone].neighbours);
        let Patch { doubled_area, bounds, cell, .. } = self.patches[gone];
        let patch = &mut self.patches[kept as usize];
        if doubled_area > patch.doubled_area {
            patch.cell = cell;
        }
        if neighbours.len() > patch.neighbours.len() {
            core::mem::swap(&mut neighbours, &mut patch.neighbours);
        }
        patch.neighbours.append(&mut neighbours);
        patch.doubled_area += doubled_area;
        patch.bounds = patch.bounds.union(bounds);
        self.enqueue(kept, self.size(kept, 0));
    }
}
