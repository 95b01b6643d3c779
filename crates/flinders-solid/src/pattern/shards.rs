//! Glass: cracks that run out from the point struck, and rings across them, right through the pane.

use alloc::vec::Vec;
use core::f64::consts::TAU;

use flinders_math::Stream;

use super::{Cell, Room, Site};
use crate::space::{Point, random};

/// With fewer rays, two could be half a turn apart.
pub(super) const FEWEST: u32 = 4;

pub(super) fn lay(site: &Site<'_>, count: u32, room: &mut Room<'_>, stream: &mut Stream) -> Vec<Cell> {
    let frame = site.frame();
    let ([thin, middling, long], bounds) = (frame.by_length(), frame.bounds);
    let struck = site.plan.foci.first().map_or(bounds.centre(), |focus| frame.local(Point(focus.point)));
    let inner = |axis: usize| struck[axis].clamp(bounds.min[axis], bounds.max[axis]);
    let local = Point([0, 1, 2].map(inner)).towards(bounds.centre(), 0.02);
    let (centre, outwards) = (frame.global(local), frame.global(local - bounds.centre()));
    // What is no pane, such as a bottle, cracks about the line from its middle to the blow.
    let is_pane = bounds.size()[thin] < bounds.size()[middling] / 3.0;
    let axis =
        if is_pane || outwards.length() < bounds.size()[thin] / 8.0 { frame.axes[thin] } else { outwards.unit() };
    let aside = frame.axes[if axis.dot(frame.axes[long]).abs() < 0.9 { long } else { thin }];
    let right = axis.cross(aside).unit();

    let (ray_count, first) = ((libm::sqrt(3.6 * f64::from(count)) as u32).clamp(FEWEST, count), random(stream));
    let ray = |index: u32| {
        let (sin, cos) = libm::sincos(TAU * (first + f64::from(index) + 0.7 * random(stream)) / f64::from(ray_count));
        let along = right * cos + axis.cross(right) * sin;
        (along, room.faces.crack(axis.cross(along), centre))
    };
    let rays: Vec<_> = (0..ray_count).map(ray).collect();
    let sector = |index: usize| {
        let ((from, before), (to, after)) = (rays[index], rays[(index + 1) % rays.len()]);
        let (walls, middle) = ([before ^ 1, after], (from + to).unit());
        let reach = room.within(&walls).points.iter().map(|&point| (point - centre).dot(middle)).fold(0.0, f64::max);
        (walls, [from, to], reach)
    };
    let sectors: Vec<_> = (0..rays.len()).map(sector).collect();

    // Rings are closer near the middle. There are as many as make up the count.
    let farthest = sectors.iter().map(|sector| sector.2).fold(1.0, f64::max);
    let radius = |ring: f64, rings: f64| farthest * (ring / rings) * (0.25 + 0.75 * ring / rings);
    let within =
        |reach: f64, rings: f64| (1..).take_while(|&ring| radius(f64::from(ring) + 0.3, rings) < reach).count();
    let mut rings = 1.0;
    while sectors.iter().map(|sector| 1 + within(sector.2, rings)).sum::<usize>() < count as usize && rings < 4096.0 {
        rings *= 1.03;
    }
    let (mut cells, nodes) = (Vec::new(), stream.branch(1));
    for (index, (sides, ends, reach)) in sectors.into_iter().enumerate() {
        let mut inner = None;
        for ring in 1..=within(reach, rings) {
            // A ring wavers from ray to ray, and steps a little as it crosses each.
            let [from, to] = [0, 1].map(|end| {
                let waver = random(&mut nodes.branch(((index + end) % rays.len()) as u64).branch(ring as u64)) - 0.5;
                centre + ends[end] * radius(ring as f64 + 0.5 * waver + 0.4 * (random(stream) - 0.5), rings)
            });
            let chord = room.faces.crack((to - from).cross(axis), from);
            cells.extend(room.cell(&Vec::from_iter(sides.into_iter().chain([chord]).chain(inner))));
            inner = Some(chord ^ 1);
        }
        cells.extend(room.cell(&Vec::from_iter(sides.into_iter().chain(inner))));
    }
    // The small shards at the blow are the point of it, so those at the edge are joined first.
    let weigh = |cell: Cell| Cell { weight: farthest * farthest / (1.0 + cell.bounds.size().squared()), ..cell };
    cells.into_iter().map(weigh).collect()
}
