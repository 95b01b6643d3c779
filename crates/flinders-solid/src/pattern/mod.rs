//! Patterns: convex cells that fill all space once, laid over a body.

mod bricks;
mod limbs;
mod seeds;
mod shards;
mod splinters;
mod voronoi;

use alloc::vec::Vec;

use flinders_math::Stream;

use crate::body::{Bodies, Body};
use crate::clip::{Clipper, Faces, Polyhedron};
use crate::sets::NONE;
use crate::space::{AXES, Bounds, Frame, Point, normal};
use crate::{Model, Pattern, Plan, Stuff};
use seeds::Sampler;
use voronoi::Zone;

/// Only a rounding's worth. What the cells leave narrower than the model's tolerance is welded afterwards.
const ON_PLANE: f64 = 0.01;
/// Clipping to a box first pays only for more cells than this, and for a shape of more edges than this.
const FEW_CELLS: usize = 6;
const FEW_EDGES: usize = 96;

pub(crate) struct Cell {
    /// It is what is behind all of these.
    pub walls: Vec<u32>,
    /// No less than its part of the body.
    pub bounds: Bounds,
    pub label: Label,
    /// The less, the sooner it joins another to meet a budget.
    pub weight: f64,
    pub axes: [Point; 3],
}

/// Islands of one body that touch and have the same label are one piece.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Label {
    None,
    Brick(u32),
    /// An island goes by the joint that most of its skin follows, and by this one if it has no skin.
    Limb(u16),
}

pub(crate) struct Layout {
    pub cells: Vec<Cell>,
    /// The cells are to be joined into no more pieces than this.
    pub most: u32,
}

/// Where a pattern is laid.
pub(crate) struct Site<'a> {
    pub model: &'a Model<'a>,
    pub bodies: &'a Bodies,
    pub body: &'a Body,
    pub plan: &'a Plan,
}

impl Site<'_> {
    pub(crate) fn lay(&self, stuff: &Stuff, count: u32, faces: &mut Faces, stream: Stream) -> Layout {
        let mut room = Room::new(&self.body.shape.bounds(), faces);
        if let Some([point, normal]) = self.plan.slice {
            let wall = self.clear_crack(Point(normal).unit(), Point(point), &mut room);
            return Layout {
                cells: [wall, wall ^ 1].iter().filter_map(|&wall| room.cell(&[wall])).collect(),
                most: NONE,
            };
        }
        let mut sampler = Sampler::new(self, stream);
        let cells = match stuff.pattern {
            Pattern::Bricks { size, most } => return bricks::lay(self, size, most, count, &mut room, &mut sampler),
            Pattern::Limbs if !self.model.joints.is_empty() => limbs::lay(self, &mut room),
            Pattern::Splinters => splinters::lay(self, stuff.wall, count, &mut room, &mut sampler),
            Pattern::Shards if count >= shards::FEWEST => shards::lay(self, count, &mut room, &mut sampler.stream),
            _ => {
                let zone = Zone::everywhere();
                let seeds = seeds::spread(&mut sampler.draw(count), count);
                zone.cells(&seeds, &mut room).into_iter().flatten().collect()
            }
        };
        let cells = if cells.is_empty() { Vec::from_iter(room.cell(&[])) } else { cells };
        Layout { cells, most: NONE }
    }

    /// A crack where the model may well have a face, as at a doorway in a wall. If it has, the crack is moved just
    /// clear of it, so that the face goes with what is behind it. `up` is of length 1.
    fn clear_crack(&self, up: Point, through: Point, room: &mut Room<'_>) -> u32 {
        let is_on = |point: &Point| (*point - through).dot(up).abs() < 4.0 * self.bodies.tolerance;
        let facing = || self.triangles().filter(|at| at.iter().all(is_on)).map(|at| normal(at).dot(up)).sum::<f64>();
        let shift = if self.body.shape.points.iter().any(is_on) { 7.0f64.copysign(facing() + 1.0) } else { 0.0 };
        room.faces.crack(up, through + up * (shift * self.bodies.tolerance))
    }

    fn triangles(&self) -> impl Iterator<Item = [Point; 3]> {
        self.body.triangles.iter().map(|&triangle| self.bodies.soup.at(triangle))
    }

    fn frame(&self) -> Frame {
        let axes = Frame::fit(&self.triangles().collect::<Vec<_>>()).axes;
        Frame::along(axes, self.body.shape.points.iter().copied())
    }
}

/// A box round a body, in which cells are measured.
struct Room<'a> {
    faces: &'a mut Faces,
    shape: Polyhedron,
    clipper: Clipper,
}

impl<'a> Room<'a> {
    fn new(bounds: &Bounds, faces: &'a mut Faces) -> Self {
        let bounds = bounds.grown(bounds.size().length() / 1024.0);
        Self { shape: Polyhedron::cuboid(&bounds, faces.add_box(&bounds)), faces, clipper: Clipper::new(ON_PLANE) }
    }

    fn within(&mut self, walls: &[u32]) -> Polyhedron {
        let mut part = Polyhedron::default();
        self.clipper.within(&self.shape, self.faces, walls, &mut part);
        part
    }

    /// None if it is outside the box.
    fn cell(&mut self, walls: &[u32]) -> Option<Cell> {
        Cell::new(walls.to_vec(), &self.within(walls))
    }
}

impl Cell {
    fn new(walls: Vec<u32>, shape: &Polyhedron) -> Option<Self> {
        let cell = Self { walls, bounds: shape.bounds(), label: Label::None, weight: 1.0, axes: AXES };
        (!shape.edges.is_empty()).then_some(cell)
    }
}

/// Visits each cell with its part of a shape.
pub(crate) fn carve(
    shape: &Polyhedron,
    faces: &mut Faces,
    mut cells: Vec<Cell>,
    mut visit: impl FnMut(&Cell, &Polyhedron, &Faces),
) {
    halve(shape, faces, &mut cells, &mut Clipper::new(ON_PLANE), &mut visit);
}

/// Each half of the cells sees only what is in its box, so the time does not go as the cells times the edges.
fn halve(
    shape: &Polyhedron,
    faces: &mut Faces,
    cells: &mut [Cell],
    clipper: &mut Clipper,
    visit: &mut impl FnMut(&Cell, &Polyhedron, &Faces),
) {
    let mut part = Polyhedron::default();
    if cells.len() <= FEW_CELLS || shape.edges.len() <= FEW_EDGES {
        return cells.iter().for_each(|cell| {
            clipper.within(shape, faces, &cell.walls, &mut part);
            visit(cell, &part, faces);
        });
    }
    let axis = Bounds::around(cells.iter().map(|cell| cell.bounds.centre())).size().longest_axis();
    cells.sort_by(|a, b| a.bounds.centre()[axis].total_cmp(&b.bounds.centre()[axis]));
    for half in cells.chunks_mut(cells.len().div_ceil(2)) {
        let bounds = half.iter().fold(Bounds::EMPTY, |all, cell| all.with(cell.bounds));
        let mut walls = faces.add_box(&bounds.grown(bounds.size().length() / 512.0));
        walls.rotate_left(2 * axis);
        clipper.within(shape, faces, &walls, &mut part);
        halve(&part, faces, half, clipper, visit);
    }
}
