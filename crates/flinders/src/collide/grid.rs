//! A dense grid whose crowded cells split in eight, again and again.
//!
//! A cell lists every group that has a triangle within half its side of it. So one list answers any question about a
//! small enough ball, with no repeats, and a 2 km quad beside 1 cm details costs only depth.

use alloc::{vec, vec::Vec};

use fearless_simd::{Simd, dispatch};
use flinders_body::{Leaf, Tree};
use flinders_math::Vector;

use super::Bounds;
use super::prefilter::Prefilter;

/// The finest top cell is 25 cm, and the finest of all 6 cm: few flights and their moves fit a smaller.
const LEAST_TOP_SHIFT: u32 = 14;
const LEAST_SHIFT: u32 = 12;
const CELLS_FOR_A_GROUP: usize = 48;
const MOST_TOP_CELLS: usize = 1 << 22;
const ENTRIES_FOR_A_GROUP: usize = 64;
/// A cell with more groups is split.
const CROWDED: usize = 16;
const MOST_ENTRIES: usize = 1 << 26;
/// A range of no more cells is tried cell by cell.
const FEW_CELLS: i64 = 64;

#[derive(Default)]
pub(super) struct Grid {
    /// Around the triangles.
    bounds: Bounds,
    origin: Vector,
    shift: u32,
    size: Vector,
    /// Where each cell's list starts, and then the end.
    starts: Vec<u32>,
    entries: Vec<u32>,
    /// For each cell, the first of its eight, or 0. It stops at the last that has any.
    children: Vec<u32>,
}

/// Whether a group may reach into a cube.
#[inline(always)]
fn reaches<S: Simd>(simd: S, leaf: Leaf<'_>, prefilter: &Prefilter, centre: Vector, half_side: i64) -> bool {
    let cube = Bounds { min: centre, max: centre }.grow(half_side);
    leaf.meeting(simd, &cube.into()) & prefilter.reaching(simd, centre, half_side) != 0
}

fn volume(Vector { x, y, z }: Vector) -> i64 {
    x * y * z
}

impl Grid {
    /// There is a prefilter for each leaf.
    pub(super) fn new(tree: &Tree, prefilters: &[Prefilter]) -> Self {
        let bounds = tree.bounds().map(Bounds::from).unwrap_or_default();
        let size_at = |shift: u32| bounds.size().map(|span| (span >> shift) + 1);
        let budget = prefilters.len().saturating_mul(CELLS_FOR_A_GROUP).clamp(512, MOST_TOP_CELLS) as i64;
        let mut shift = (LEAST_TOP_SHIFT..31).find(|&shift| volume(size_at(shift)) <= budget).unwrap_or(31);
        let most_entries = (prefilters.len().saturating_mul(ENTRIES_FOR_A_GROUP) + 4096).min(MOST_ENTRIES);
        dispatch!(crate::Simd::default().or_baseline(), simd => loop {
            let mut grid = Self { bounds, origin: bounds.min, shift, size: size_at(shift), ..Self::default() };
            // Many large triangles would each be in a great many cells; coarser cells hold them.
            if grid.fill(simd, tree, prefilters, if shift < 31 { most_entries } else { usize::MAX }) {
                grid.split_crowded(simd, tree, prefilters, most_entries);
                break grid;
            }
            shift += 1;
        })
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, tree: &Tree, prefilters: &[Prefilter], most_entries: usize) -> bool {
        let (mut cells, mut ends, mut ranges) = (Vec::new(), Vec::with_capacity(prefilters.len()), Vec::new());
        let (halo, one) = (1 << (self.shift - 1), Vector::splat(1));
        for (group, prefilter) in prefilters.iter().enumerate() {
            let (leaf, Bounds { min, max }) = (tree.leaf(group), Bounds::from(tree.leaf(group).bounds()).grow(halo));
            ranges.push(Bounds { min: self.place_of(min), max: self.place_of(max) });
            while let Some(range @ Bounds { min, max }) = ranges.pop() {
                if volume(range.size() + one) <= FEW_CELLS {
                    for z in min.z..max.z + 1 {
                        for y in min.y..max.y + 1 {
                            for x in min.x..max.x + 1 {
                                let place = Vector::new(x, y, z);
                                if reaches(simd, leaf, prefilter, self.origin + (place * 2 + one) * halo, 2 * halo) {
                                    cells.push(self.index(place) as u32);
                                }
                            }
                        }
                    }
                    continue;
                }
                // Halving it until it misses has a slope cost its area only.
                let (centre, axis) = (self.origin + (min + max + one) * halo, range.longest_axis());
                if reaches(simd, leaf, prefilter, centre, (range.size()[axis] + 2) * halo) {
                    let (mut low, mut high) = (max.to_array(), min.to_array());
                    low[axis] = min[axis].midpoint(max[axis]);
                    high[axis] = low[axis] + 1;
                    ranges.extend([Bounds { min, max: low.into() }, Bounds { min: high.into(), max }]);
                }
            }
            ends.push(cells.len());
            if cells.len() > most_entries {
                return false;
            }
        }
        self.sort(&cells, &ends);
        true
    }

    /// `cells` has those of each group in turn, up to its end.
    fn sort(&mut self, cells: &[u32], ends: &[usize]) {
        self.starts = vec![0; volume(self.size) as usize + 2];
        cells.iter().for_each(|&cell| self.starts[cell as usize + 2] += 1);
        (2..self.starts.len()).for_each(|cell| self.starts[cell] += self.starts[cell - 1]);
        self.entries = vec![0; cells.len()];
        for ((&start, &end), group) in [0].iter().chain(ends).zip(ends).zip(0..) {
            for &cell in &cells[start..end] {
                let next = &mut self.starts[cell as usize + 1];
                (self.entries[*next as usize], *next) = (group, *next + 1);
            }
        }
        self.starts.pop();
    }

    fn list(&self, cell: usize) -> core::ops::Range<usize> {
        self.starts[cell] as usize..self.starts[cell + 1] as usize
    }

    /// Splits a level at a time, so that the budget of entries is spent evenly.
    #[inline(always)]
    fn split_crowded<S: Simd>(&mut self, simd: S, tree: &Tree, prefilters: &[Prefilter], most_entries: usize) {
        let corner = |index: i64| {
            let place =
                Vector::new(index % self.size.x, index / self.size.x % self.size.y, index / self.size.x / self.size.y);
            self.origin + place * (1 << self.shift)
        };
        let crowded = (0..self.starts.len() - 1).filter(|&cell| self.list(cell).len() > CROWDED);
        let mut crowded: Vec<_> = crowded.map(|cell| (cell, corner(cell as i64))).collect();
        for shift in (LEAST_SHIFT..self.shift).rev() {
            crowded.sort_by_key(|&(cell, _)| core::cmp::Reverse(self.list(cell).len()));
            for (parent, corner) in core::mem::take(&mut crowded) {
                if self.entries.len() > most_entries {
                    return;
                }
                self.children.resize(self.children.len().max(parent + 1), 0);
                self.children[parent] = self.starts.len() as u32 - 1;
                for child in 0..8 {
                    let corner = corner + Vector::new(child & 1, child >> 1 & 1, child >> 2) * (1 << shift);
                    let (centre, cell) = (corner + Vector::splat(1 << (shift - 1)), self.starts.len() - 1);
                    for entry in self.list(parent) {
                        let group = self.entries[entry];
                        if reaches(simd, tree.leaf(group as usize), &prefilters[group as usize], centre, 1 << shift) {
                            self.entries.push(group);
                        }
                    }
                    self.starts.push(self.entries.len() as u32);
                    crowded.extend((self.list(cell).len() > CROWDED).then_some((cell, corner)));
                }
            }
        }
    }

    #[inline(always)]
    fn place_of(&self, point: Vector) -> Vector {
        (point - self.origin).zip(self.size, |offset, size| (offset >> self.shift).max(0).min(size - 1))
    }

    #[inline(always)]
    fn index(&self, place: Vector) -> usize {
        (place.x + self.size.x * (place.y + self.size.y * place.z)) as usize
    }

    /// The smallest cell that answers for `radius` around a point, if any does; and how far from
    /// the point its list is complete. Nothing lies outside the grid, so a point there moves in.
    #[inline(always)]
    fn cell_around(&self, point: Vector, radius: i64) -> (usize, i64) {
        let offset = self.bounds.nearest_to(point) - self.origin;
        let complete = |shift: u32| {
            let from_middle = offset.map(|value| (value & ((1 << shift) - 1)) - (1 << (shift - 1)));
            (1 << shift) - from_middle.max_abs()
        };
        let (mut cell, mut shift) = (self.index(offset.map(|value| value >> self.shift)), self.shift);
        while let Some(&first @ 1..) = self.children.get(cell)
            && complete(shift - 1) >= radius
        {
            shift -= 1;
            let child = offset.map(|value| value >> shift & 1).dot(Vector::new(1, 2, 4));
            cell = first as usize + child as usize;
        }
        (cell, complete(shift))
    }

    /// One list of the groups of every triangle within `radius` of a point, if there is one; and the
    /// distance, at least `radius`, within which it misses none.
    #[inline(always)]
    pub(super) fn groups_around(&self, point: Vector, radius: i64) -> Option<(&[u32], i64)> {
        let away = (point - self.bounds.nearest_to(point)).max_abs();
        if away > radius {
            return Some((&[], away - 1));
        }
        let (cell, complete) = self.cell_around(point, radius);
        let (start, end) = (self.starts[cell] as usize, self.starts[cell + 1] as usize);
        (complete >= radius).then_some((&self.entries[start..end], complete))
    }
}
