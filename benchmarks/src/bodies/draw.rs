//! All that a host needs for one frame of the props, beside the least that any host must do: a matrix for each piece.

use std::hint::black_box;

use anyhow::{Result, ensure};
use flinders::{Batcher, DrawList, Instancer, Viewpoint, World};
use glam::{Mat4, Quat, Vec3};

use super::scene::Scene;
use crate::report::{Report, figure, seconds};

const FRAMES: u32 = 20;

/// A frame between two steps. It gives how many transforms the host is sent.
fn frame(instancer: &mut Instancer, batcher: &mut Batcher, world: &World) -> usize {
    instancer.update(world, 0.5);
    batcher.fill(instancer.effects(), &Viewpoint::default());
    instancer.changed().map(|instance| black_box(instance).moved().len()).sum()
}

fn each_frame(mut work: impl FnMut()) -> Result<f64> {
    Ok(seconds(|| (0..FRAMES).for_each(|_| work())) / f64::from(FRAMES))
}

pub fn against_matrices(report: &mut Report) -> Result<()> {
    let scene = Scene::props(1)?;
    let (mut world, mut instancer, mut batcher) = (scene.world()?, Instancer::default(), Batcher::default());
    for step in 0..scene.steps {
        scene.break_due(&mut world, step)?;
        world.step();
        instancer.update(&world, 1.0);
    }
    let [asleep] = report.best_of(9, [&mut || each_frame(|| _ = frame(&mut instancer, &mut batcher, &world))])?;

    let kicks: Vec<_> = world.flights().map(|flight| (flight.id(), flight.mass().unwrap_or_default())).collect();
    kicks.into_iter().try_for_each(|(id, mass)| world.apply_impulse(id, [0.0, 5.0 * mass, 0.0], None))?;
    (0..10).for_each(|_| world.step());
    let count = world.flight_count() as usize;
    ensure!(frame(&mut instancer, &mut batcher, &world) == count && world.resting_count() == 0, "some pieces sleep");

    let pose = |flight: flinders::Flight<'_>| (Quat::from_array(flight.rotation()), Vec3::from(flight.position()));
    let (poses, mut matrices): (Vec<_>, _) = (world.flights().map(pose).collect(), vec![Mat4::IDENTITY; count]);
    let mut peer = || {
        for (matrix, &(rotation, position)) in black_box(&mut matrices).iter_mut().zip(black_box(&poses)) {
            *matrix = Mat4::from_rotation_translation(rotation, position);
        }
    };
    let mut ours = || each_frame(|| _ = frame(&mut instancer, &mut batcher, &world));
    let times = report.best_of(15, [&mut ours, &mut || each_frame(&mut peer)])?;
    report.row("draw_vs_matrices", "µs", times.map(|time| time * 1e6), 0.25);

    let mut list = DrawList::default();
    let mut whole = || {
        world.draw_between(0.5, &mut list);
        batcher.fill(&list, &Viewpoint::default());
    };
    let [whole] = report.best_of(3, [&mut || Ok(seconds(&mut whole))])?;
    let calls: usize = instancer.instances().map(|instance| instance.geometry().batches().len()).sum();
    report.note(format!(
        "Those {count} pieces are {calls} draw calls, and asleep their frame takes {} µs. A `Batcher` takes {} ms for them.",
        figure(asleep * 1e6),
        figure(whole * 1e3)
    ));
    Ok(())
}
