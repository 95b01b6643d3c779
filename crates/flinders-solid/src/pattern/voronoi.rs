//! Voronoi cells, in a convex zone that may have a grain.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::{Cell, Room};
use crate::clip::Polyhedron;
use crate::space::{AXES, Bounds, Point};
use crate::tree::Tree;

/// With no more seeds, it is quicker to try them all than to search for those that matter.
const FEW_SEEDS: usize = 96;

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
        let (whole, cracks) = (room.within(&self.walls), HashMap::with_capacity(8 * seeds.len()));
        let pulls = seeds.iter().map(|&seed| self.global(seed.zip(self.stretch, |length, stretch| length / stretch)));
        let (pulls, (shape, walls, rivals, settled)) = (pulls.collect(), Default::default());
        let mut cells = Cells { zone: self, seeds, pulls, tree, cracks, shape, walls, rivals, settled };
        (0..seeds.len() as u32).map(|own| cells.cell(own, &whole, room)).collect()
    }
}

struct Cells<'a> {
    zone: &'a Zone,
    seeds: &'a [Point],
    /// For each seed, a point along this is the dot product of the two when squashed.
    pulls: Vec<Point>,
    tree: Tree,
    cracks: HashMap<[u32; 2], u32>,
    /// The rest is of the cell in hand. Its rivals each come after the bits of their squared distance.
    shape: Polyhedron,
    walls: Vec<u32>,
    rivals: Vec<u64>,
    settled: Vec<Point>,
}

impl Cells<'_> {
    fn cell(&mut self, own: u32, whole: &Polyhedron, room: &mut Room<'_>) -> Option<Cell> {
        let (seeds, seed) = (self.seeds, self.seeds[own as usize]);
        if self.tree.nearest(seed, 1.0) != Some(own) {
            return None;
        }
        let ranked = |rival: u32| {
            let square = (seeds[rival as usize] - seed).squared();
            (square >= 1.0).then(|| u64::from((square as f32).to_bits()) << 32 | u64::from(rival))
        };
        room.clipper.within(whole, room.faces, &[], &mut self.shape);
        self.walls.clear();
        self.rivals.clear();
        self.settled.clear();
        if self.seeds.len() <= FEW_SEEDS {
            self.rivals.extend((0..self.seeds.len() as u32).filter_map(ranked));
            self.meet(own, 0, room);
        }
        // A cell is right when no corner of it is nearer to another seed.
        while self.seeds.len() > FEW_SEEDS {
            let done = self.rivals.len();
            for &corner in &self.shape.points {
                if !self.settled.contains(&corner) {
                    self.settled.push(corner);
                    let at = self.zone.squashed(corner);
                    let rival = self.tree.nearest(at, (at - seed).squared() * (1.0 - 1e-9)).and_then(ranked);
                    self.rivals.extend(rival.filter(|rival| !self.rivals.contains(rival)));
                }
            }
            if done == self.rivals.len() {
                break;
            }
            self.meet(own, done, room);
        }
        let is_met = |&wall: &u32| self.shape.edges.iter().any(|edge| edge.left == wall || edge.right == wall);
        let walls = self.walls.iter().chain(&self.zone.walls).copied().filter(is_met).collect();
        Cell::new(walls, &self.shape).map(|cell| Cell { axes: self.zone.axes, ..cell })
    }

    /// Clips the cell by its rivals from `first` on, the nearest first.
    fn meet(&mut self, own: u32, first: usize, room: &mut Room<'_>) {
        let Self { zone, seeds, pulls, .. } = self;
        self.rivals[first..].sort_unstable();
        for rival in self.rivals[first..].iter().map(|&ranked| ranked as u32) {
            let (near, far) = (seeds[own as usize], seeds[rival as usize]);
            let (normal, offset) = (pulls[rival as usize] - pulls[own as usize], (far - near).dot(far + near) / 2.0);
            // Far more than rounding, and far less than a wall.
            let least = offset - (normal[0].abs() + normal[1].abs() + normal[2].abs());
            if !self.shape.points.iter().fold(false, |is_cut, point| is_cut | (normal.dot(*point) > least)) {
                continue;
            }
            let pair = [own.min(rival), own.max(rival)];
            let crack = *self.cracks.entry(pair).or_insert_with(|| {
                let (low, high) = (seeds[pair[0] as usize], seeds[pair[1] as usize]);
                let normal = (high - low).zip(zone.stretch, |length, stretch| length / stretch);
                let middle = low.towards(high, 0.5).zip(zone.stretch, |length, stretch| length * stretch);
                room.faces.crack(zone.global(normal), zone.global(middle))
            });
            let wall = crack ^ u32::from(own > rival);
            self.walls.push(wall);
            room.clipper.clip(&mut self.shape, room.faces, wall);
        }
    }
}
