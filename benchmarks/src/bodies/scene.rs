//! The scenes, and what each side is given of them.

use std::sync::Arc;

use anyhow::{Context, Result};
use flinders::{ColliderDef, CutDef, Fracture, Mesh, ShatterDef, Transform, World, WorldDef};
use flinders_measure::{Level, Shape, scenes};

pub struct Break {
    pub step: usize,
    pub prop: usize,
    pub def: ShatterDef,
}

/// How a piece starts. The peers are given exactly ours.
pub struct Throw {
    pub step: usize,
    /// Its place among the scene's shapes.
    pub shape: usize,
    pub position: [f32; 3],
    pub velocity: [f32; 3],
    pub spin: [f32; 3],
    pub mass: f32,
}

pub struct Scene {
    pub ground: Mesh,
    pub level: Level,
    pub props: Vec<Fracture>,
    pub breaks: Vec<Break>,
    pub steps: usize,
}

impl Scene {
    fn new(ground: Mesh, steps: usize) -> Result<Self> {
        let cut = |prop: &Mesh| Fracture::new(prop, &CutDef::default().pieces(50));
        let props = scenes::props()?.iter().map(cut).collect::<Result<_, _>>()?;
        Ok(Self { level: Level::new(&ground), ground, props, breaks: Vec::new(), steps })
    }

    fn add(&mut self, step: usize, position: [f32; 3], def: ShatterDef) {
        let prop = self.breaks.len() % self.props.len();
        self.breaks.push(Break { step, prop, def: def.transform(Transform::at(position)) });
    }

    /// Props that stand about a yard, and break one after another over ten seconds: 200 for each unit of area.
    pub fn props(area: u8) -> Result<Self> {
        let (mut scene, count) = (Self::new(scenes::yard(area)?, 900)?, 200 * u32::from(area));
        for index in 0..count {
            let [x, z] = scenes::spread(index).map(|along| along * (scenes::yard_reach(area) - 2.0));
            let under = |at: u8| [x - 0.5 + f32::from(at % 9) / 8.0, 10.0, z - 0.5 + f32::from(at / 9) / 8.0];
            let y =
                (0..81).filter_map(|at| scene.level.ground_under(under(at))).reduce(f32::max).context("no ground")?;
            scene.add((index * 600 / count) as usize, [x, y, z], ShatterDef::default());
        }
        Ok(scene)
    }

    /// Twenty props that fall apart over a pit, five a second.
    pub fn heap() -> Result<Self> {
        let mut scene = Self::new(scenes::pit(3.0, 5.0)?, 600)?;
        for index in 0..20 {
            let [x, z] = [[-0.7, -0.7], [0.7, 0.7], [-0.7, 0.7], [0.7, -0.7]][index % 4];
            scene.add(12 * index, [x, 4.0, z], ShatterDef::default().speed(0.5..=1.5).lift(0.0));
        }
        Ok(scene)
    }

    pub fn world(&self) -> Result<World> {
        let pieces: usize = self.breaks.iter().map(|broken| self.props[broken.prop].pieces().len()).sum();
        let mut world = World::new(&WorldDef::default().capacity((pieces as u32).max(WorldDef::default().capacity)))?;
        world.add_collider(&ColliderDef::mesh(&self.ground))?;
        Ok(world)
    }

    /// Breaks what is due before a step.
    pub fn break_due(&self, world: &mut World, step: usize) -> Result<()> {
        let first = self.breaks.partition_point(|broken| broken.step < step);
        for Break { prop, def, .. } in self.breaks[first..].iter().take_while(|broken| broken.step == step) {
            world.shatter(&self.props[*prop], def)?;
        }
        Ok(())
    }

    /// Each piece of each prop, and the point that it turns about.
    pub fn shapes(&self) -> Vec<(Arc<Shape>, [f32; 3])> {
        let of = |prop: &Fracture| -> Vec<_> {
            prop.pieces()
                .iter()
                .map(|piece| (Shape::new(prop.mesh(), piece.triangles()).into(), piece.centre()))
                .collect()
        };
        self.props.iter().flat_map(of).collect()
    }

    pub fn throws(&self) -> Result<Vec<Throw>> {
        let (mut world, mut throws) = (self.world()?, Vec::new());
        for &Break { step, prop, ref def } in &self.breaks {
            (world.steps() as usize..step).for_each(|_| world.step());
            let (launch, first) = (world.shatter(&self.props[prop], def)?, self.props[..prop].iter());
            let shapes = first.map(|prop| prop.pieces().len()).sum::<usize>()..;
            throws.extend(world.flights().zip(shapes).map(|(flight, shape)| Throw {
                step,
                shape,
                position: flight.position(),
                velocity: flight.velocity(),
                spin: flight.spin(),
                mass: flight.mass().unwrap_or_default(),
            }));
            world.discard(launch)?;
        }
        Ok(throws)
    }
}
