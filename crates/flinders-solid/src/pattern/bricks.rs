//! Brick: a grid of half bricks, paired into a running bond. Cells of a grid meet face to face, so any can be joined.

use alloc::vec::Vec;

use super::seeds::Sampler;
use super::{Cell, Label, Layout, Room, Site};
use crate::space::{Point, random};

/// With no budget there are this many pieces for each brick, so that some stay in clumps.
const PIECES_FOR_BRICK: f64 = 0.6;
/// And no more than this.
const USUAL_MOST: f64 = 400.0;
/// What is left at the end of a row goes with the last cell if it is less than this share of one.
const SLIVER: f64 = 0.3;

pub(super) fn lay(
    site: &Site<'_>,
    [length, height, depth]: [f64; 3],
    most: u32,
    count: u32,
    room: &mut Room<'_>,
    sampler: &mut Sampler<'_>,
) -> Layout {
    let frame = site.frame();
    let (up, size) = (frame.upright(), frame.bounds.size());
    let level = [(up + 1) % 3, (up + 2) % 3];
    let order = if size[level[0]] > size[level[1]] { [level[0], up, level[1]] } else { [level[1], up, level[0]] };
    let mut steps = Point([length / 2.0, height, depth]).map(|step| step.max(64.0 * site.bodies.tolerance));
    let counts = |steps: Point| [0, 1, 2].map(|axis| libm::ceil(size[order[axis]] / steps[axis] - SLIVER).max(1.0));
    while counts(steps).iter().product::<f64>() > 2.0 * f64::from(most.max(1)) {
        steps = steps * 1.125;
    }
    let counts = counts(steps).map(|count| count as u32);
    // Courses count from the ground, whichever way the frame's axis points.
    let is_upside_down = frame.axes[up][1] < 0.0;
    let cracks = [0, 1, 2].map(|axis| {
        let (along, bounds) = (frame.axes[order[axis]], &frame.bounds);
        let (along, start) = match axis == 1 && is_upside_down {
            true => (-along, -bounds.max[up]),
            false => (along, bounds.min[order[axis]]),
        };
        let crack = |index: u32| site.clear_crack(along, along * (start + f64::from(index) * steps[axis]), room);
        (1..counts[axis]).map(crack).collect::<Vec<_>>()
    });
    let (mut cells, axes, weights) = (Vec::new(), order.map(|axis| frame.axes[axis]), sampler.stream.branch(1));
    for index in 0..counts.iter().product() {
        let place = [index % counts[0], index / counts[0] % counts[1], index / counts[0] / counts[1]];
        let walls = [0, 1, 2].map(|axis| {
            let (cracks, at) = (&cracks[axis], place[axis] as usize);
            [cracks.get(at).copied(), at.checked_sub(1).map(|below| cracks[below] ^ 1)]
        });
        let brick = index - place[0] + (place[0] + (place[1] + 1) % 2) / 2;
        let chance = random(&mut weights.branch(brick.into()));
        cells.extend(room.cell(&walls.into_iter().flatten().flatten().collect::<Vec<_>>()).map(|cell| {
            let width = sampler.width(cell.bounds.centre());
            Cell { label: Label::Brick(brick), weight: (0.2 + 4.0 * chance * chance) / (width * width), axes, ..cell }
        }));
    }
    let bricks =
        site.body.shape.volume(room.faces) / (0..3).map(|axis| steps[axis].min(size[order[axis]])).product::<f64>();
    let usual = (bricks / 2.0 * PIECES_FOR_BRICK).clamp(24.0, USUAL_MOST) as u32;
    Layout { cells, most: if site.plan.pieces.is_some() { count } else { usual } }
}
