//! Clips each triangle to the cells of the seeds nearest to its parts.
//!
//! A new point is named by the edges and cells that meet there, and not by where rounding puts it,
//! so that all the facets around it share it.

use alloc::{vec, vec::Vec};

use flinders_math::{ONE, Vector, mul_unit};
use hashbrown::HashMap;

use super::super::geometry::{Triangle, fraction, point_in};
use super::super::surface::{CutSurface, CutTriangle, Spot};
use super::super::topology::Topology;
use super::nearest::Nearest;
use crate::error::{Error, at_most};
use flinders_solid::NONE;

/// The most triangles that clipping may add.
const MOST_ADDED: usize = 10_000_000;

/// One side of an edge between two cells: its points, the lesser first, and a facet joined to it.
pub(super) type Border = ([u32; 2], u32);

/// What an edge of a clipped polygon lies along.
#[derive(Clone, Copy, PartialEq)]
enum Line {
    Side(u32),
    BorderWith(u32),
}

#[derive(Clone, Copy)]
struct Corner {
    at: [i64; 2],
    position: Vector,
    /// The nearest seed, or [`NONE`] if that has not been looked up.
    nearest: u32,
    onward: Line,
}

#[derive(PartialEq, Eq, Hash)]
enum Name {
    OnSide { side: u32, cells: [u32; 2] },
    InTriangle { triangle: u32, cells: [u32; 3] },
}

/// Fills in the facets, each with its cell for a piece.
pub(super) fn clip(surface: &mut CutSurface<'_>, topology: &Topology, seeds: &Nearest) -> Result<Vec<Border>, Error> {
    let mut guess = 0;
    let nearest = |&position: &[i32; 3]| {
        guess = seeds.find(position.into(), guess);
        guess
    };
    let point_cells: Vec<u32> = topology.positions.iter().map(nearest).collect();
    surface.piece_count = seeds.points.len() as u32;
    surface.facets.reserve(topology.parts.len() * 9 / 8);
    let mut clipper = Clipper {
        surface,
        topology,
        seeds,
        names: HashMap::new(),
        borders: Vec::new(),
        last_triangle: vec![NONE; seeds.points.len()],
        waiting: Vec::new(),
        clipped_by: Vec::new(),
        polygon: Vec::new(),
        spare: Vec::new(),
        finished: Vec::new(),
    };
    for triangle in topology.triangles() {
        let cells = topology.points(triangle).map(|point| point_cells[point as usize]);
        let whole = clipper.surface.whole(topology, triangle, cells[0]);
        if cells == [cells[0]; 3] {
            clipper.surface.facets.push(whole);
        } else {
            clipper.share_out(&whole, cells);
            at_most("triangles in the pieces", clipper.surface.facets.len(), topology.parts.len() + MOST_ADDED)?;
        }
    }
    Ok(clipper.borders)
}

struct Clipper<'a, 'mesh> {
    surface: &'a mut CutSurface<'mesh>,
    topology: &'a Topology,
    seeds: &'a Nearest,
    names: HashMap<Name, u32>,
    borders: Vec<Border>,
    /// The last triangle that each cell was tried on.
    last_triangle: Vec<u32>,
    waiting: Vec<u32>,
    clipped_by: Vec<u32>,
    polygon: Vec<Corner>,
    spare: Vec<Corner>,
    finished: Vec<(u32, u32)>,
}

impl Clipper<'_, '_> {
    /// Spreads over a triangle from the cells at its corners to their neighbours.
    fn share_out(&mut self, whole: &CutTriangle, cells: [u32; 3]) {
        let (triangle, spots) = (self.surface.triangle(whole), self.surface.spots(whole));
        let corners = [0, 1, 2].map(|index| Corner {
            at: [[0, 0], [ONE, 0], [0, ONE]][index],
            position: triangle[index],
            nearest: cells[index],
            onward: Line::Side(index as u32),
        });
        self.waiting.extend(cells);
        while let Some(cell) = self.waiting.pop() {
            if core::mem::replace(&mut self.last_triangle[cell as usize], whole.triangle) == whole.triangle {
                continue;
            }
            self.polygon.clear();
            self.polygon.extend(corners);
            self.clipped_by.clear();
            while let Some(rival) = self.next_rival(cell) {
                self.clip_off(triangle, cell, rival);
            }
            if self.polygon.len() < 3 {
                self.waiting.extend(&self.clipped_by);
            } else {
                self.emit(whole, &spots, cell);
            }
        }
    }

    /// Another seed that is nearest to some corner. A cell is convex, so if there is none, all of
    /// the polygon is in it.
    fn next_rival(&mut self, cell: u32) -> Option<u32> {
        let is_rival = |seed: u32| seed != NONE && seed != cell && !self.clipped_by.contains(&seed);
        let known = self.polygon.iter().map(|corner| corner.nearest).find(|&seed| is_rival(seed));
        known.or_else(|| {
            self.polygon.iter_mut().filter(|corner| corner.nearest == NONE).find_map(|corner| {
                corner.nearest = self.seeds.find(corner.position, cell);
                is_rival(corner.nearest).then_some(corner.nearest)
            })
        })
    }

    fn clip_off(&mut self, triangle: Triangle, cell: u32, rival: u32) {
        self.clipped_by.push(rival);
        // Never zero, and exactly opposite when the rival is clipped in its turn.
        let excess = |corner: &Corner| {
            let [own, rivals] = [cell, rival].map(|seed| self.seeds.measure(corner.position, seed).0);
            2 * (own - rivals) + if cell < rival { -1 } else { 1 }
        };
        self.spare.clear();
        for (index, from) in self.polygon.iter().enumerate() {
            let to = &self.polygon[(index + 1) % self.polygon.len()];
            let (start, end) = (excess(from), excess(to));
            if start < 0 {
                self.spare.push(*from);
            }
            if (start < 0) != (end < 0) {
                let part = fraction(start.into(), (start - end).into());
                let at = [0, 1].map(|axis| from.at[axis] + mul_unit(to.at[axis] - from.at[axis], part));
                let onward = if start < 0 { Line::BorderWith(rival) } else { from.onward };
                self.spare.push(Corner { at, position: point_in(triangle, at), nearest: NONE, onward });
            }
        }
        core::mem::swap(&mut self.polygon, &mut self.spare);
    }

    fn emit(&mut self, whole: &CutTriangle, spots: &[Spot; 3], cell: u32) {
        let count = self.polygon.len();
        self.finished.clear();
        for index in 0..count {
            let (corner, inward) = (self.polygon[index], self.polygon[(index + count - 1) % count].onward);
            let name = match (inward, corner.onward) {
                (Line::Side(_), Line::Side(side)) => {
                    self.finished.push((whole.points[side as usize], whole.shading[side as usize]));
                    continue;
                }
                (Line::Side(side), Line::BorderWith(other)) | (Line::BorderWith(other), Line::Side(side)) => {
                    let side = 3 * whole.triangle + side;
                    Name::OnSide { side: side.min(self.topology.twins[side as usize]), cells: sorted([cell, other]) }
                }
                (Line::BorderWith(first), Line::BorderWith(second)) => {
                    Name::InTriangle { triangle: whole.triangle, cells: sorted([cell, first, second]) }
                }
            };
            let spot = Spot::within(spots, corner.at);
            let point = *self.names.entry(name).or_insert_with(|| self.surface.add_point(&spot));
            self.finished.push((point, self.surface.add_shading(&spot)));
        }
        for (index, corner) in self.polygon.iter().enumerate() {
            if let Line::BorderWith(other) = corner.onward {
                let ends = [self.finished[index].0, self.finished[(index + 1) % count].0];
                self.borders.push((sorted(ends), self.surface.facets.len() as u32));
                self.waiting.push(other);
            }
        }
        self.surface.add_polygon(&self.finished, whole.triangle, cell);
    }
}

fn sorted<const N: usize>(mut values: [u32; N]) -> [u32; N] {
    values.sort_unstable();
    values
}
