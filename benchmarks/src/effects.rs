//! What each feature of an effect adds to a plain flight's cost.

use anyhow::{Result, ensure};
use flinders::{
    ColliderDef, Decal, DrawList, Effect, EffectDef, EmitDef, Force, ForceKind, Layer, Mesh, Ribbon, Transform, World,
};

use crate::debris::STEPS;
use crate::report::{Report, figure, seconds};

const FLIGHTS: u32 = 4000;
const DECALS: u32 = 1000;
/// Squares along each side of the ground, each a quarter of a metre.
const CELLS: u32 = 64;

fn step_flights(def: &EffectDef) -> Result<f64> {
    let mut world = World::default();
    let launch = world.emit(&Effect::new(def.clone())?, &EmitDef::default())?;
    let time = seconds(|| {
        for step in 0..STEPS {
            // An effect that has nothing to follow its emitter refuses.
            world.move_emitter(launch, &Transform::at([step as f32 / 60.0, 0.0, 0.0])).ok();
            world.step();
        }
    });
    ensure!(world.flight_count() == FLIGHTS, "flights went missing");
    Ok(time * 1e9 / (FLIGHTS as usize * STEPS) as f64)
}

/// A world whose ground is bumpy by a few centimetres.
fn on_ground() -> Result<World> {
    let corner =
        |at: u32| [(at % (CELLS + 1)) as f32 / 4.0, (at * 7 % 5) as f32 / 100.0, (at / (CELLS + 1)) as f32 / 4.0];
    let corners = Vec::from_iter((0..(CELLS + 1) * (CELLS + 1)).map(corner));
    let firsts = (0..CELLS * CELLS).map(|cell| cell + cell / CELLS);
    let triangles = firsts.flat_map(|at| [[at, at + CELLS + 1, at + 1], [at + 1, at + CELLS + 1, at + CELLS + 2]]);
    let mut world = World::default();
    world.add_collider(&ColliderDef::mesh(&Mesh::from_triangles(&corners, &Vec::from_iter(triangles))?))?;
    Ok(world)
}

fn leave_decals(world: &mut World) -> Result<f64> {
    let stain = Effect::new(EffectDef::default().decal(Decal::default().size(0.15).roll(0.0..=360.0)))?;
    let place = |index: u32| EmitDef::at([1.0 + (index % 32) as f32 * 0.41, 0.1, 1.0 + (index / 32) as f32 * 0.41]);
    let time = seconds(|| (0..DECALS).for_each(|index| _ = world.emit(&stain, &place(index))));
    ensure!(world.decal_count() == DECALS, "decals went missing");
    Ok(time)
}

pub fn run(report: &mut Report) -> Result<()> {
    let plain = Layer::default().count(FLIGHTS as f32).cone(0.0..=180.0).speed(1.0..=10.0).gravity(1.0).life(6.0);
    let of = |layer: Layer| EffectDef::default().layer(layer);
    let cases = [
        ("with none of these", of(plain.clone())),
        ("in local space", of(plain.clone().local(true))),
        ("in orbit", of(plain.clone().orbit(90.0))),
        ("in a layer's turbulence", of(plain.clone().force(Force::default().kind(ForceKind::Turbulence)))),
        ("in the world's wind", of(plain.clone()).force(Force::default())),
        ("with a trail", of(plain.trail(Ribbon::default()))),
    ];
    for (words, def) in cases {
        let [time] = report.best_of(9, [&mut || step_flights(&def)])?;
        report.note(format!("A flight {words}: {} ns a step.", figure(time)));
    }

    let (bare, mut list) = (on_ground()?, DrawList::default());
    let (mut stepped, mut drawn) = (bare.clone(), bare.clone());
    leave_decals(&mut stepped)?;
    leave_decals(&mut drawn)?;
    let sides: [crate::report::Side<'_>; 3] =
        [&mut || leave_decals(&mut bare.clone()), &mut || Ok(seconds(|| stepped.step())), &mut || {
            Ok(seconds(|| drawn.draw(&mut list)))
        }];
    let [leave, step, draw] = report.best_of(9, sides)?.map(|time| figure(time * 1e9 / f64::from(DECALS)));
    report.note(format!("A decal: {leave} ns to leave, {step} ns a step, and {draw} ns to put in a draw list."));
    Ok(())
}
