//! Where the cells go: spread over the surface without clumps, closer near the point struck.

use alloc::vec::Vec;

use flinders_math::{ONE, Stream, Vector};

use super::super::geometry::{Bounds, doubled_area, point_in, squared_distance};
use super::super::topology::Topology;
use crate::Mesh;

/// Each seed is the most central of this many random points. More would be more regular.
const POINTS_FOR_SEED: usize = 5;
/// The width of a chunk at the point struck, in the units of [`Grain::width`].
const FINEST: i64 = 256;
/// How many times wider than that a chunk is for each diagonal of the model that it is farther off.
const COARSENING: i64 = 3;

/// Draws points evenly from a surface.
pub(super) struct Sampler<'a> {
    topology: &'a Topology,
    /// The area up to the end of each triangle.
    running_areas: Vec<u128>,
    stream: Stream,
}

impl<'a> Sampler<'a> {
    /// `None` if there is no area.
    pub(super) fn new(topology: &'a Topology, stream: Stream) -> Option<Self> {
        let mut total = 0;
        let running = |triangle| {
            total += doubled_area(topology.triangle(triangle));
            total
        };
        let running_areas = (0..topology.parts.len() as u32).map(running).collect();
        (total > 0).then_some(Self { topology, running_areas, stream })
    }

    fn draw(&mut self) -> Vector {
        let total = self.running_areas[self.running_areas.len() - 1];
        let chosen = (total * u128::from(self.stream.next_u32())) >> 32;
        let triangle = self.running_areas.partition_point(|&area| area <= chosen);
        let [u, v] = [(); 2].map(|()| self.stream.between(0, ONE));
        point_in(self.topology.triangle(triangle as u32), if u + v > ONE { [ONE - u, ONE - v] } else { [u, v] })
    }
}

/// How the width of chunks varies over the model.
pub(super) struct Grain {
    /// The point struck, and its distance from the surface.
    struck: Option<(Vector, i64)>,
    diagonal: i64,
}

impl Grain {
    pub(super) fn new(mesh: &Mesh, struck: Option<[i32; 3]>, sampler: &mut Sampler<'_>) -> Self {
        let bounds = Bounds::of_mesh(mesh);
        let struck = struck.map(|point| bounds.nearest_to(point.into()));
        let mut distance = |point: Vector| (0..256).map(|_| (sampler.draw() - point).length()).min().unwrap_or(0);
        Self { struck: struck.map(|point| (point, distance(point))), diagonal: bounds.diagonal().max(1) }
    }

    /// In proportion to the width that a chunk should have here.
    fn width(&self, at: Vector) -> i64 {
        let distance = self.struck.map_or(0, |(point, least)| ((at - point).length() - least).max(0));
        FINEST + FINEST * COARSENING * distance / self.diagonal
    }

    /// An area, in proportion to the area that a chunk should have here.
    pub(super) fn relative(&self, area: u128, at: Vector) -> u128 {
        area * (FINEST * FINEST) as u128 / self.width(at).pow(2) as u128
    }
}

/// About `count` different points on the surface.
pub(super) fn scatter(sampler: &mut Sampler<'_>, grain: &Grain, count: usize) -> Vec<Vector> {
    let mut points = Vec::with_capacity(count * POINTS_FOR_SEED);
    while points.len() < count * POINTS_FOR_SEED {
        let point = sampler.draw();
        if sampler.stream.between(1, grain.width(point).pow(2)) <= FINEST * FINEST {
            points.push(point);
        }
    }
    let mut seeds = Vec::with_capacity(count);
    choose(&mut points, &mut seeds);
    seeds.sort_unstable();
    seeds.dedup();
    seeds
}

fn choose(points: &mut [Vector], seeds: &mut Vec<Vector>) {
    let count = points.len() / POINTS_FOR_SEED;
    if count > 1 {
        let axis = Bounds::around(points.iter().copied()).longest_axis();
        let half = count / 2 * POINTS_FOR_SEED;
        points.select_nth_unstable_by_key(half, |&point| (point[axis], point));
        choose(&mut points[..half], seeds);
        choose(&mut points[half..], seeds);
    } else {
        let mean = points.iter().fold(Vector::ZERO, |sum, &point| sum + point).div_round(points.len() as i64);
        seeds.extend(points.iter().min_by_key(|&&point| (squared_distance(point, mean), point)));
    }
}
