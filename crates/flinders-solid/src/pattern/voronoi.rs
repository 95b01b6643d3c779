//! Voronoi cells, in a convex zone that may have a grain.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::{Cell, Room};
use crate::space::{AXES, Bounds, Point};
use crate::tree::Tree;

pub(super) struct Zone {
    /// It is what is behind all of these.
    pub walls: Vec<u32>,
    /// The first is along the grain.
    pub axes: [Point; 3],
    /// How many times as long along each axis a cell is.
    pub stretch: Point,
}

impl Zone {
    pub(super) fn everywhere() -> Self {
        Self { walls: Vec::new(), axes: AXES, stretch: Point([1.0; 3]) }
    }

    /// Into the space in which cells are round.
    pub(super) fn squashed(&self, point: Point) -> Point {
        Point(self.axes.map(|axis| axis.dot(point))).zip(self.stretch, |length, stretch| length / stretch)
    }

    fn global(&self, local: Point) -> Point {
        self.axes[0] * local[0] + self.axes[1] * local[1] + self.axes[2] * local[2]
    }

    /// A cell for each [squashed](Self::squashed) seed, unless it has no room or repeats another.
    pub(super) fn cells(&self, seeds: &[Point], room: &mut Room<'_>) -> Vec<Option<Cell>> {
        let tree = Tree::new(&seeds.iter().map(|&seed| Bounds::around([seed])).collect::<Vec<_>>());
        let (whole, mut cracks) = (room.within(&self.walls), HashMap::new());
        let (mut rivals, mut settled) = (Vec::new(), Vec::new());
        let cell = |(&seed, own): (&Point, u32)| {
            if tree.nearest(seed, 1.0) != Some(own) {
                return None;
            }
            let (mut shape, mut done) = (whole.clone(), 0);
            let distance = |rival: u32| (seeds[rival as usize] - seed).squared();
            rivals.clear();
            settled.clear();
            // A cell is right when no corner of it is nearer to another seed.
            loop {
                for &corner in &shape.points {
                    if !settled.contains(&corner) {
                        settled.push(corner);
                        let at = self.squashed(corner);
                        let rival = tree.nearest(at, (at - seed).squared() * (1.0 - 1e-9));
                        let is_new =
                            |rival: &u32| distance(*rival) >= 1.0 && rivals.iter().all(|(known, _)| known != rival);
                        rivals.extend(rival.filter(is_new).map(|rival| (rival, 0)));
                    }
                }
                if done == rivals.len() {
                    break;
                }
                rivals[done..].sort_by(|a, b| distance(a.0).total_cmp(&distance(b.0)));
                for (rival, wall) in &mut rivals[done..] {
                    let pair = [own.min(*rival), own.max(*rival)];
                    let crack = *cracks.entry(pair).or_insert_with(|| {
                        let [low, high] = pair.map(|seed| seeds[seed as usize]);
                        let normal = (high - low).zip(self.stretch, |length, stretch| length / stretch);
                        let middle = low.towards(high, 0.5).zip(self.stretch, |length, stretch| length * stretch);
                        room.faces.crack(self.global(normal), self.global(middle))
                    });
                    *wall = crack ^ u32::from(own > *rival);
                    room.clipper.clip(&mut shape, room.faces, *wall);
                }
                done = rivals.len();
            }
            rivals.sort_by(|a, b| distance(a.0).total_cmp(&distance(b.0)));
            let is_met = |wall: &u32| shape.edges.iter().any(|edge| edge.left == *wall || edge.right == *wall);
            let walls = rivals.iter().map(|rival| rival.1).chain(self.walls.iter().copied()).filter(is_met).collect();
            Cell::new(walls, &shape).map(|cell| Cell { axes: self.axes, ..cell })
        };
        seeds.iter().zip(0..).map(cell).collect()
    }
}
