//! Wood: long cells along each plank, each side of a box, or the staves and heads of a barrel.

use alloc::{vec, vec::Vec};

use super::seeds::{Sampler, spread};
use super::voronoi::Zone;
use super::{Cell, Room, Site};
use crate::space::{AXES, Frame, Point, normal};

/// How many times as long as it is wide a splinter is.
const STRETCH: f64 = 7.0;
/// A hollow body is a box if this share of its surface is square to its frame.
const BOXY: f64 = 0.7;

pub(super) fn lay(site: &Site<'_>, wall: f64, count: u32, room: &mut Room<'_>, sampler: &mut Sampler<'_>) -> Vec<Cell> {
    let frame = site.frame();
    let zones = match site.body.is_hollow && count >= 8 {
        true if is_boxy(site, &frame) => sides(&frame, room),
        true => staves(&frame, wall, room),
        false => vec![zone(&frame, longest(&frame, [0, 1, 2], 1.02), Vec::new())],
    };
    let (points, mut cells, mut passed) = (sampler.draw(count), Vec::new(), 0);
    for zone in zones {
        let is_within = |point: &&Point| {
            zone.walls.iter().all(|&wall| room.faces[wall].normal.dot(**point) < room.faces[wall].offset)
        };
        let mut own: Vec<_> = points.iter().filter(is_within).map(|&point| zone.squashed(point)).collect();
        let share = |passed: usize| (passed as u64 * u64::from(count) / points.len().max(1) as u64) as u32;
        let count = share(passed + own.len()) - share(passed);
        passed += own.len();
        let seeds = if count == 0 { vec![Point::ZERO] } else { spread(&mut own, count) };
        cells.extend(zone.cells(&seeds, room).into_iter().flatten());
    }
    cells
}

fn zone(frame: &Frame, grain: usize, walls: Vec<u32>) -> Zone {
    Zone { walls, axes: [0, 1, 2].map(|axis| frame.axes[(grain + axis) % 3]), stretch: Point([STRETCH, 1.0, 1.0]) }
}

/// The longest of some axes, once the upright one has been favoured.
fn longest(frame: &Frame, axes: impl IntoIterator<Item = usize>, favour: f64) -> usize {
    let length = |axis: &usize| frame.bounds.size()[*axis] * if *axis == frame.upright() { favour } else { 1.0 };
    axes.into_iter().reduce(|a, b| if length(&b) > 1.01 * length(&a) { b } else { a }).unwrap_or(0)
}

fn is_boxy(site: &Site<'_>, frame: &Frame) -> bool {
    let vote = |at| {
        let out = frame.local(normal(at));
        out.length() * if out[out.longest_axis()].abs() > 0.98 * out.length() { 1.0 - BOXY } else { -BOXY }
    };
    site.triangles().map(vote).sum::<f64>() > 0.0
}

/// The six sides of a box, mitred where they meet. Their boards lie level unless the box is tall.
fn sides(frame: &Frame, room: &mut Room<'_>) -> Vec<Zone> {
    let out = |side: usize| AXES[side / 2] * if side.is_multiple_of(2) { -1.0 } else { 1.0 };
    // A point is of the side that it is least far behind. Each side is moved a little, to keep mitres off the model's edges.
    let offset = |side: usize| {
        let corner = if side.is_multiple_of(2) { frame.bounds.min } else { frame.bounds.max };
        out(side).dot(corner) + frame.bounds.size().length() * side as f64 / 1700.0
    };
    let mut walls = vec![Vec::new(); 6];
    for (one, other) in (0..6).flat_map(|one| (0..one).map(move |other| (one, other))) {
        let normal = out(other) - out(one);
        let through = normal * ((offset(other) - offset(one)) / normal.squared());
        let crack = room.faces.crack(frame.global(normal), frame.global(through));
        walls[one].push(crack);
        walls[other].push(crack ^ 1);
    }
    let grain = |side: usize| longest(frame, (0..3).filter(|&axis| axis != side / 2), 0.7);
    walls.into_iter().enumerate().map(|(side, walls)| zone(frame, grain(side), walls)).collect()
}

/// Staves along the axis that it is most nearly round about, and a head at each end.
fn staves(frame: &Frame, wall: f64, room: &mut Room<'_>) -> Vec<Zone> {
    let size = frame.bounds.size();
    let roundness = |axis: &usize| {
        let (a, b) = (size[(axis + 1) % 3], size[(axis + 2) % 3]);
        a.min(b) / a.max(b) + if *axis == frame.upright() { 0.08 } else { 0.0 }
    };
    let axis = (0..3).max_by(|a, b| roundness(a).total_cmp(&roundness(b))).unwrap_or(1);
    let (along, depth) = (frame.axes[axis], (2.2 * wall).min(size[axis] / 4.0));
    let foot = room.faces.crack(along, along * (frame.bounds.min[axis] + depth));
    let head = room.faces.crack(along, along * (frame.bounds.max[axis] - depth));
    let across = (axis + 1) % 3;
    vec![zone(frame, across, vec![foot]), zone(frame, axis, vec![foot ^ 1, head]), zone(frame, across, vec![head ^ 1])]
}
