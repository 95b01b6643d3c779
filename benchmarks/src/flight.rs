//! Particles with velocity, gravity, spin, growth and life, and no collisions.

use std::hint::black_box;
use std::ops::{AddAssign, Mul};

use anyhow::{Result, ensure};
use fearless_simd::{Level, dispatch};
use flinders::{Effect, EffectDef, EmitDef, Layer, World, WorldDef};
use glam::{Vec3, Vec3A};

use crate::debris::{GRAVITY, STEP_SECONDS, STEPS};
use crate::report::{Report, seconds};

const PARTICLES: usize = 100_000;
const LIMIT_BYTES: usize = 42;

struct Particle<V> {
    position: V,
    velocity: V,
    angle: f32,
    spin: f32,
    size: f32,
    growth: f32,
    life: f32,
}

fn world() -> Result<World> {
    let layer = Layer::default().count(PARTICLES as f32).cone(0.0..=180.0).speed(1.0..=10.0).gravity(1.0);
    let layer = layer.spin(-360.0..=360.0).growth(0.1..=0.5).life(3.0..=6.0);
    let mut world = World::new(&WorldDef::default().capacity(PARTICLES as u32))?;
    world.emit(&Effect::new(EffectDef::default().layer(layer))?, &EmitDef::default())?;
    Ok(world)
}

/// Runs an array of structs from the same start as ours, and checks that it ends where ours does.
fn run_structs<V>(start: &World, end: &World) -> Result<f64>
where
    V: Copy + From<[f32; 3]> + Into<[f32; 3]> + AddAssign + Mul<f32, Output = V>,
{
    let particle = |flight: flinders::Flight<'_>| {
        let [x, y, z] = flight.velocity();
        // Half a step behind, which makes this cheapest of integrators follow the true arc.
        let velocity = [x, y + GRAVITY * STEP_SECONDS / 2.0, z].into();
        let life = flight.life_ms().unwrap_or(0) as f32 / 1000.0;
        Particle::<V> {
            position: flight.position().into(),
            velocity,
            angle: 0.0,
            spin: x,
            size: 0.1,
            growth: 0.3,
            life,
        }
    };
    let mut particles: Vec<_> = start.flights().map(particle).collect();
    let fall = V::from([0.0, -GRAVITY * STEP_SECONDS, 0.0]);
    let time = seconds(|| {
        for _ in 0..STEPS {
            let mut any_ended = false;
            for particle in black_box(&mut particles).iter_mut() {
                particle.velocity += fall;
                particle.position += particle.velocity * STEP_SECONDS;
                particle.angle += particle.spin * STEP_SECONDS;
                particle.size += particle.growth * STEP_SECONDS;
                particle.life -= STEP_SECONDS;
                any_ended |= particle.life <= 0.0;
            }
            if any_ended {
                particles.retain(|particle| particle.life > 0.0);
            }
        }
    });
    ensure!(particles.len() == PARTICLES && end.flight_count() as usize == PARTICLES, "particles went missing");
    let apart = |(particle, flight): (&Particle<V>, flinders::Flight<'_>)| {
        Vec3::from(particle.position.into()).distance(flight.position().into())
    };
    ensure!(particles.iter().zip(end.flights()).map(apart).all(|metres| metres < 0.01), "the arcs differ");
    Ok(time)
}

/// One read, change and write of every byte, with the widest vectors that there are.
fn run_memory_pass() -> f64 {
    let mut words = vec![1u32; PARTICLES * LIMIT_BYTES / 4];
    seconds(|| {
        for _ in 0..STEPS {
            let words = black_box(&mut words[..]);
            dispatch!(Level::new(), _simd => words.iter_mut().for_each(|word| *word = word.wrapping_add(3)));
        }
    })
}

pub fn run(report: &mut Report) -> Result<()> {
    let start = world()?;
    let mut end = start.clone();
    (0..STEPS).for_each(|_| end.step());
    let mut ours = || {
        let mut world = world()?;
        let time = seconds(|| (0..STEPS).for_each(|_| world.step()));
        ensure!(world.hash() == end.hash(), "a rerun differed");
        Ok(time)
    };
    let sides: [crate::report::Side<'_>; 4] =
        [&mut ours, &mut || run_structs::<Vec3>(&start, &end), &mut || run_structs::<Vec3A>(&start, &end), &mut || {
            Ok(run_memory_pass())
        }];
    let [ours, narrow, wide, memory] = report.best_of(15, sides)?.map(|time| time * 1e9 / (PARTICLES * STEPS) as f64);
    report.row("flight_vs_glam", "ns a particle-step", [ours, narrow.min(wide)], 2.0);
    report.row("flight_vs_memory", "ns a particle-step", [ours, memory], 0.9);
    Ok(())
}
