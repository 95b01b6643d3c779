//! A dense grid whose crowded cells split in eight, again and again.
//!
//! A cell lists every triangle within half its side of it. So one list answers any question about a
//! small enough ball, with no repeats, and a 2 km quad beside 1 cm details costs only depth.

use alloc::{vec, vec::Vec};

use flinders_math::Vector;

use super::Bounds;
use super::facet::{Facet, Triangle};
use super::prefilter::GROUP;

/// The finest top cell: 25 cm, so that a large piece does not span many.
const LEAST_TOP_SHIFT: u32 = 14;
const LEAST_SHIFT: u32 = 7;
const CELLS_FOR_A_TRIANGLE: usize = 12;
const MOST_TOP_CELLS: usize = 1 << 22;
const CROWDED: u32 = 20;
const ENTRIES_FOR_A_TRIANGLE: usize = 96;
const MOST_ENTRIES: usize = 1 << 26;

#[derive(Clone, Copy, Default)]
struct Cell {
    start: u32,
    count: u32,
    /// The first of eight, or 0.
    children: u32,
}

#[derive(Default)]
pub(super) struct Grid {
    /// Around the triangles.
    pub bounds: Bounds,
    origin: Vector,
    shift: u32,
    size: Vector,
    cells: Vec<Cell>,
    entries: Vec<u32>,
    /// Each cell's list again, by the groups that its triangles are in. It is kept apart, and small,
    /// since it is all that most searches read.
    group_starts: Vec<u32>,
    group_entries: Vec<u32>,
    has_children: bool,
    triangle_count: u32,
}

fn reaches(facet: &Facet, bounds: &Bounds, corner: Vector, shift: u32) -> bool {
    let centre = corner + Vector::splat(1 << (shift - 1));
    bounds.gap_to(centre) <= 1 << shift && facet.may_touch(centre, 1 << shift)
}

fn octant(index: u32, shift: u32) -> Vector {
    Vector::from([0, 1, 2].map(|axis| i64::from(index >> axis & 1) << shift))
}

impl Grid {
    /// `members` is the triangles' indices, group by group.
    pub(super) fn new(triangles: &[Triangle], facets: &[Facet], members: &[u32]) -> Self {
        let boxes: Vec<_> = triangles.iter().map(|triangle| Bounds::around(triangle.map(Vector::from))).collect();
        let bounds = boxes.iter().copied().reduce(Bounds::union).unwrap_or_default();
        let size_at = |shift: u32| (bounds.max - bounds.min).map(|span| (span >> shift) + 1);
        let budget = (triangles.len() * CELLS_FOR_A_TRIANGLE).clamp(512, MOST_TOP_CELLS) as i64;
        let fits = |shift: &u32| size_at(*shift).to_array().iter().product::<i64>() <= budget;
        let mut shift = (LEAST_TOP_SHIFT..31).find(fits).unwrap_or(31);
        let most_entries = (triangles.len().saturating_mul(ENTRIES_FOR_A_TRIANGLE) + 4096).min(MOST_ENTRIES);
        loop {
            let (size, triangle_count) = (size_at(shift), triangles.len() as u32);
            let mut grid = Self { bounds, origin: bounds.min, shift, size, triangle_count, ..Self::default() };
            // Many large triangles would each be in a great many cells; coarser cells hold them.
            if grid.fill(&boxes, facets, if shift < 31 { most_entries } else { usize::MAX }) {
                grid.split_crowded(&boxes, facets, most_entries);
                grid.list_groups(members);
                return grid;
            }
            shift += 1;
        }
    }

    fn fill(&mut self, boxes: &[Bounds], facets: &[Facet], most_entries: usize) -> bool {
        let mut pairs: Vec<(u32, u32)> = Vec::new();
        for (index, (bounds, facet)) in boxes.iter().zip(facets).enumerate() {
            let Bounds { min, max } = self.cell_range(&bounds.grow(self.halo()));
            self.for_cells_touching(facet, min, max, &mut |cell| pairs.push((cell as u32, index as u32)));
            if pairs.len() > most_entries {
                return false;
            }
        }
        self.cells = vec![Cell::default(); (self.size.x * self.size.y * self.size.z) as usize];
        pairs.iter().for_each(|&(cell, _)| self.cells[cell as usize].count += 1);
        let mut start = 0;
        for cell in &mut self.cells {
            (cell.start, start, cell.count) = (start, start + cell.count, 0);
        }
        self.entries = vec![0; pairs.len()];
        for (cell, triangle) in pairs {
            let cell = &mut self.cells[cell as usize];
            self.entries[(cell.start + cell.count) as usize] = triangle;
            cell.count += 1;
        }
        true
    }

    /// Halves a range of cells until it misses the triangle, so a slope costs its area only.
    fn for_cells_touching(&self, facet: &Facet, min: Vector, max: Vector, found: &mut impl FnMut(usize)) {
        let span = max - min;
        let centre = self.origin + (min + max + Vector::splat(1)) * self.halo();
        if !facet.may_touch(centre, (span.max_abs() + 2) * self.halo()) {
            return;
        }
        let Some(axis) = (0..3).find(|&axis| span[axis] > 0 && span[axis] == span.max_abs()) else {
            return found(self.index(min));
        };
        let with = |ends: Vector, value: i64| Vector::from([0, 1, 2].map(|i| if i == axis { value } else { ends[i] }));
        let middle = min[axis] + span[axis] / 2;
        self.for_cells_touching(facet, min, with(max, middle), found);
        self.for_cells_touching(facet, with(min, middle + 1), max, found);
    }

    /// Splits a level at a time, so that the budget of entries is spent evenly.
    fn split_crowded(&mut self, boxes: &[Bounds], facets: &[Facet], most_entries: usize) {
        let corner = |index: i64| {
            let place =
                Vector::new(index % self.size.x, index / self.size.x % self.size.y, index / self.size.x / self.size.y);
            self.origin + place * (1 << self.shift)
        };
        let tops = (0..self.cells.len()).filter(|&index| self.cells[index].count > CROWDED);
        let mut crowded: Vec<_> = tops.map(|index| (index, corner(index as i64))).collect();
        for shift in (LEAST_SHIFT..self.shift).rev() {
            crowded.sort_by_key(|&(index, _)| core::cmp::Reverse(self.cells[index].count));
            for (index, corner) in core::mem::take(&mut crowded) {
                if self.entries.len() > most_entries {
                    return;
                }
                let parent = self.cells[index];
                (self.cells[index].children, self.has_children) = (self.cells.len() as u32, true);
                for child in 0..8 {
                    let (corner, start) = (corner + octant(child, shift), self.entries.len() as u32);
                    for entry in parent.start..parent.start + parent.count {
                        let triangle = self.entries[entry as usize];
                        if reaches(&facets[triangle as usize], &boxes[triangle as usize], corner, shift) {
                            self.entries.push(triangle);
                        }
                    }
                    let count = self.entries.len() as u32 - start;
                    if count > CROWDED {
                        crowded.push((self.cells.len(), corner));
                    }
                    self.cells.push(Cell { start, count, children: 0 });
                }
            }
        }
    }

    fn list_groups(&mut self, members: &[u32]) {
        let mut group_of = vec![0; members.len()];
        members.iter().enumerate().for_each(|(place, &member)| group_of[member as usize] = place / GROUP);
        let mut last_cell_of = vec![usize::MAX; members.len().div_ceil(GROUP)];
        self.group_starts.push(0);
        for (index, cell) in self.cells.iter().enumerate() {
            for &triangle in &self.entries[cell.start as usize..][..cell.count as usize] {
                let group = group_of[triangle as usize];
                if core::mem::replace(&mut last_cell_of[group], index) != index {
                    self.group_entries.push(group as u32);
                }
            }
            self.group_starts.push(self.group_entries.len() as u32);
        }
    }

    #[inline(always)]
    fn halo(&self) -> i64 {
        1 << (self.shift - 1)
    }

    #[inline(always)]
    fn place_of(&self, point: Vector) -> Vector {
        (point - self.origin).zip(self.size, |offset, size| (offset >> self.shift).max(0).min(size - 1))
    }

    fn cell_range(&self, bounds: &Bounds) -> Bounds {
        Bounds { min: self.place_of(bounds.min), max: self.place_of(bounds.max) }
    }

    #[inline(always)]
    fn index(&self, place: Vector) -> usize {
        (place.x + self.size.x * (place.y + self.size.y * place.z)) as usize
    }

    #[inline(always)]
    fn list(&self, cell: Cell) -> &[u32] {
        &self.entries[cell.start as usize..][..cell.count as usize]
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
        while self.has_children && self.cells[cell].children != 0 && complete(shift - 1) >= radius {
            shift -= 1;
            let child = offset.map(|value| value >> shift & 1).dot(Vector::new(1, 2, 4));
            cell = self.cells[cell].children as usize + child as usize;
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
        let (start, end) = (self.group_starts[cell] as usize, self.group_starts[cell + 1] as usize);
        (complete >= radius).then_some((&self.group_entries[start..end], complete))
    }

    /// Visits every triangle within `radius` of a point, perhaps more than once, and perhaps others.
    pub(super) fn around(&self, point: Vector, radius: i64, visit: &mut dyn FnMut(u32)) {
        if self.bounds.gap_to(point) > radius {
            return;
        }
        let (cell, complete) = self.cell_around(point, radius);
        if complete >= radius {
            return self.list(self.cells[cell]).iter().for_each(|&triangle| visit(triangle));
        }
        let Bounds { min, max } = self.cell_range(&Bounds { min: point, max: point }.grow(radius - self.halo()));
        if (max - min + Vector::splat(1)).to_array().iter().product::<i64>() > i64::from(self.triangle_count) {
            return (0..self.triangle_count).for_each(visit);
        }
        for z in min.z..=max.z {
            for y in min.y..=max.y {
                let row = &self.cells[self.index(Vector::new(min.x, y, z))..=self.index(Vector::new(max.x, y, z))];
                row.iter().flat_map(|&cell| self.list(cell)).for_each(|&triangle| visit(triangle));
            }
        }
    }

    /// Visits every triangle within `reach` of a segment, perhaps more than once, and perhaps others.
    pub(super) fn along(&self, from: Vector, to: Vector, reach: i64, visit: &mut dyn FnMut(u32)) {
        // Each halving may move the middle by half a unit.
        const DRIFT: i64 = 17;
        if self.bounds.gap(&Bounds::between(from, to)) > reach + DRIFT {
            return;
        }
        let (middle, half) = ((from + to).div_round(2), (to - from).max_abs() / 2 + DRIFT);
        let (cell, complete) = self.cell_around(middle, half + reach);
        if half > reach.max(2 * DRIFT) && (complete < half + reach || self.cells[cell].children != 0) {
            self.along(from, middle, reach, visit);
            self.along(middle, to, reach, visit);
        } else {
            self.around(middle, half + reach, visit);
        }
    }
}
