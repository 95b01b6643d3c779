//! Grit: shards that fly as points, thrown on to bumpy ground.

use std::f32::consts::TAU;
use std::hint::black_box;

use anyhow::{Result, ensure};
use flinders::{ColliderDef, Cut, CutDef, Fracture, Mesh, ShatterDef, Transform, World, WorldDef};

use crate::embree::Embree;
use crate::point_debris::{Parry, Points};
use crate::report::{Report, figure, seconds};

pub const STEPS: usize = 120;
pub const STEP_SECONDS: f32 = 1.0 / 60.0;
pub const RESTITUTION: f32 = 0.3;
pub const FRICTION: f32 = 0.6;
pub const GRAVITY: f32 = 9.81;
pub const PIECES: u32 = 10_000;
const SPREAD: f32 = 5.0;

/// Ground of one-metre cells, two triangles each, about the origin.
pub struct Terrain {
    cells: u32,
    pub vertices: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
}

impl Terrain {
    pub fn new(cells: u32) -> Self {
        let side = cells + 1;
        let vertices = (0..side * side).map(|index| {
            let [x, z] = [index % side, index / side].map(|line| line as f32 - (cells / 2) as f32);
            [x, 0.25 * (0.7 * x).sin() * (0.9 * z).cos() + 0.1 * (1.7 * x + 1.3 * z).sin(), z]
        });
        let triangles = (0..cells * cells).flat_map(|cell| {
            let corner = cell / cells * side + cell % cells;
            [[corner, corner + side, corner + 1], [corner + 1, corner + side, corner + side + 1]]
        });
        Self { cells, vertices: vertices.collect(), triangles: triangles.collect() }
    }

    /// Whether a point is under the ground, found without any side's own collision code.
    pub fn is_above(&self, [x, y, z]: [f32; 3]) -> bool {
        let [x, z] =
            [x, z].map(|coordinate| (coordinate + (self.cells / 2) as f32).clamp(0.0, self.cells as f32 - 0.001));
        let height = |across: u32, down: u32| {
            self.vertices[((z as u32 + down) * (self.cells + 1) + x as u32 + across) as usize][1]
        };
        let (u, v) = (x.fract(), z.fract());
        let ground = if u + v <= 1.0 {
            height(0, 0) * (1.0 - u - v) + height(1, 0) * u + height(0, 1) * v
        } else {
            height(1, 1) * (u + v - 1.0) + height(1, 0) * (1.0 - v) + height(0, 1) * (1.0 - u)
        };
        ground > y + 0.001
    }

    pub fn count_lost(&self, positions: impl Iterator<Item = [f32; 3]>) -> usize {
        positions.filter(|&position| self.is_above(position)).count()
    }
}

/// How a piece starts. The peers are given exactly ours.
pub struct Throw {
    pub position: [f32; 3],
    pub velocity: [f32; 3],
}

pub struct Debris {
    pub terrain: Terrain,
    ground: Mesh,
    plate: Fracture,
    plates: u32,
}

impl Debris {
    /// A round plate 3 m up, cut into 10,000 shards, or several such plates in one place.
    pub fn new(plates: u32, cells: u32) -> Result<Self> {
        Self::cut_into(PIECES, plates, cells)
    }

    pub fn cut_into(pieces: u32, plates: u32, cells: u32) -> Result<Self> {
        let rim = (0..64)
            .map(|corner| (corner as f32 * TAU / 64.0).sin_cos())
            .map(|(sin, cos)| [SPREAD * sin, 0.0, SPREAD * cos]);
        let disc = Mesh::polygon(&rim.collect::<Vec<_>>())?;
        let plate = Fracture::new(&disc, &CutDef::default().cut(Cut::Chunks).pieces(pieces).thickness(0.01))?;
        let terrain = Terrain::new(cells);
        Ok(Self { ground: Mesh::from_triangles(&terrain.vertices, &terrain.triangles)?, terrain, plate, plates })
    }

    pub fn pieces(&self) -> usize {
        self.plate.pieces().len() * self.plates as usize
    }

    pub fn world(&self) -> Result<World> {
        let mut world = World::new(&WorldDef::default().capacity(self.plates * PIECES))?;
        world.add_collider(&ColliderDef::mesh(&self.ground))?;
        let fastest = 10.0 / 3f32.sqrt();
        let throw = ShatterDef::default().transform(Transform::at([0.0, 3.0, 0.0])).speed(0.0).lift(0.0);
        let throw = throw.scatter(-fastest..=fastest).bounce(RESTITUTION).friction(FRICTION).grit(true);
        for _ in 0..self.plates {
            world.shatter(&self.plate, &throw)?;
        }
        Ok(world)
    }

    fn throws(&self) -> Result<Vec<Throw>> {
        let throw = |flight: flinders::Flight<'_>| Throw { position: flight.position(), velocity: flight.velocity() };
        Ok(self.world()?.flights().map(throw).collect())
    }

    /// Steps a world, reading its hits, and checks that no piece is lost. Gives the seconds.
    pub fn run(&self, world: &mut World, steps: usize) -> Result<f64> {
        let mut hits = 0;
        let time = seconds(|| {
            for _ in 0..steps {
                world.step();
                hits += world.events().map(black_box).count();
            }
        });
        ensure!(world.flight_count() as usize == self.pieces() && hits > 0, "pieces went missing, or hit nothing");
        let lost = self.terrain.count_lost(world.flights().map(|flight| flight.position()));
        ensure!(lost == 0, "{lost} pieces went through the ground");
        Ok(time)
    }

    pub fn nanoseconds_each(&self, seconds: f64) -> f64 {
        seconds * 1e9 / (self.pieces() * STEPS) as f64
    }
}

pub fn against_casts(report: &mut Report) -> Result<()> {
    let debris = Debris::new(1, 64)?;
    let (throws, mut parry) = (debris.throws()?, Parry::new(&debris.terrain)?);
    let mut embree = Embree::new(&debris.terrain)?;
    let (mut lost_by_parry, mut lost_by_embree) = (0, 0);
    let times = report.best_of(
        9,
        [
            &mut || debris.run(&mut debris.world()?, STEPS),
            &mut || Points::new(&throws).run(&mut parry, &debris.terrain, &mut lost_by_parry),
            &mut || Points::new(&throws).run(&mut embree, &debris.terrain, &mut lost_by_embree),
        ],
    )?;
    let [ours, parry, embree] = times.map(|time| debris.nanoseconds_each(time));
    report.row("grit_vs_embree", "ns a piece-step", [ours, embree], 2.0);
    report.note(format!("The same loop on parry's rays takes {} ns a piece-step.", figure(parry)));
    let pieces = debris.pieces();
    report.note(format!(
        "Of {pieces} pieces, lost through the ground: Flinders 0, parry {lost_by_parry}, Embree {lost_by_embree}."
    ));
    Ok(())
}
