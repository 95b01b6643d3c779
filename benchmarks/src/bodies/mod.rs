//! Pieces as bodies, beside general physics engines: props that break about a level, and a heap.

mod box3d;
mod draw;
mod rapier;
mod scene;

use std::hint::black_box;
use std::sync::Arc;

use anyhow::{Result, ensure};
use flinders::{ColliderDef, Mesh, Transform, World};
use flinders_measure::{Piece, Shape, filled_twice};

use crate::report::{Report, figure, seconds};
use box3d::Box3d;
pub use draw::against_matrices;
use rapier::Rapier;
use scene::{Scene, Throw};

struct Pose {
    position: [f32; 3],
    rotation: [f32; 4],
    is_awake: bool,
}

trait Peer: Sized {
    const NAME: &str;

    /// Makes its shapes, which is not timed: ours are made as a model is cut.
    fn new(ground: &Mesh, hulls: &[Vec<[f32; 3]>]) -> Result<Self>;
    fn throw(&mut self, throw: &Throw, density: f32);
    fn step(&mut self);
    /// In the order thrown.
    fn poses(&self) -> Vec<Pose>;
}

/// The best time of each step over several turns. A side does the same work in each, and noise only ever adds.
struct Times(Vec<f64>);

impl Times {
    fn new(steps: usize) -> Self {
        Self(vec![f64::INFINITY; steps])
    }

    fn add(&mut self, step: usize, work: impl FnOnce()) {
        self.0[step] = self.0[step].min(seconds(work));
    }

    /// In milliseconds: all the steps, and the slowest.
    fn summary(&self) -> [f64; 2] {
        [self.0.iter().sum::<f64>() * 1e3, self.0.iter().copied().fold(0.0, f64::max) * 1e3]
    }
}

/// A scene, with all that the peers need of it.
struct Trial {
    scene: Scene,
    shapes: Vec<(Arc<Shape>, [f32; 3])>,
    throws: Vec<Throw>,
}

impl Trial {
    fn new(scene: Scene) -> Result<Self> {
        Ok(Self { shapes: scene.shapes(), throws: scene.throws()?, scene })
    }

    fn run(&self, steps: usize, times: &mut Times, mut after_step: impl FnMut(&World)) -> Result<World> {
        let (mut world, mut result) = (self.scene.world()?, Ok(()));
        for step in 0..steps {
            times.add(step, || {
                result = self.scene.break_due(&mut world, step);
                world.step();
                world.events().for_each(|event| _ = black_box(event));
            });
            std::mem::replace(&mut result, Ok(()))?;
            after_step(&world);
        }
        Ok(world)
    }

    fn run_peer<P: Peer>(&self, steps: usize, times: &mut Times) -> Result<P> {
        let about = |(shape, centre): &(Arc<Shape>, [f32; 3])| {
            shape.points.iter().map(|point| [0, 1, 2].map(|axis| point[axis] - centre[axis])).collect()
        };
        let mut peer = P::new(&self.scene.ground, &self.shapes.iter().map(about).collect::<Vec<_>>())?;
        let mut throws = self.throws.iter().peekable();
        for step in 0..steps {
            times.add(step, || {
                while let Some(throw) = throws.next_if(|throw| throw.step == step) {
                    peer.throw(throw, throw.mass / self.shapes[throw.shape].0.volume.max(1e-9));
                }
                peer.step();
            });
        }
        Ok(peer)
    }

    /// How a side's pieces lie at the end.
    fn judge(&self, name: &str, poses: &[Pose]) -> String {
        let place = |(throw, pose): (&Throw, &Pose)| {
            let (shape, centre) = &self.shapes[throw.shape];
            let placed = Transform::new(pose.position, pose.rotation, [1.0; 3]);
            Piece::new(shape, &Transform::at(centre.map(|along| -along)).then(&placed))
        };
        let pieces: Vec<_> = self.throws.iter().zip(poses).map(place).collect();
        let lost = self.throws.len() - pieces.iter().filter(|piece| piece.top() > -0.5).count();
        let sunk = pieces.iter().filter(|piece| self.scene.level.depth(piece) > 0.03).count();
        let (awake, twice) = (poses.iter().filter(|pose| pose.is_awake).count(), filled_twice(&pieces) * 100.0);
        format!(
            "{name} lost {lost}, left {sunk} over 3% into the level and {awake} awake, and filled {twice:.2}% twice"
        )
    }

    /// Our times and a peer's, each in all and for the slowest step.
    fn against<P: Peer>(&self, report: &mut Report, name: &str, turns: usize) -> Result<[[f64; 2]; 2]> {
        let (steps, mut verdicts) = (self.scene.steps, None);
        let [mut ours, mut theirs] = [(); 2].map(|()| Times::new(steps));
        for _ in 0..report.turns(turns) {
            let (world, peer) = (self.run(steps, &mut ours, |_| ())?, self.run_peer::<P>(steps, &mut theirs)?);
            ensure!(world.flight_count() as usize == self.throws.len(), "pieces went missing");
            let pose = |flight: flinders::Flight<'_>| Pose {
                position: flight.position(),
                rotation: flight.rotation(),
                is_awake: !flight.is_resting(),
            };
            let own: Vec<_> = world.flights().map(pose).collect();
            verdicts.get_or_insert_with(|| [self.judge("Flinders", &own), self.judge(P::NAME, &peer.poses())]);
        }
        report.note(format!("{name}, of {} pieces: {}.", self.throws.len(), verdicts.unwrap_or_default().join("; ")));
        let ([all, worst], [peers, its_worst]) = (ours.summary(), theirs.summary());
        Ok([[all, peers], [worst, its_worst]])
    }
}

pub fn props(report: &mut Report) -> Result<()> {
    let [all, worst] = Trial::new(Scene::props(1)?)?.against::<Box3d>(report, "Props", 3)?;
    report.row("props_vs_box3d", "ms in all", all, 4.0);
    report.row("worst_step_vs_box3d", "ms", worst, 3.0);
    Ok(())
}

pub fn heap(report: &mut Report) -> Result<()> {
    let [all, _] = Trial::new(Scene::heap()?)?.against::<Box3d>(report, "Heap", 3)?;
    report.row("heap_vs_box3d", "ms in all", all, 1.5);
    Ok(())
}

pub fn against_rapier(report: &mut Report) -> Result<()> {
    const BATCH: u32 = 20;
    let trial = Trial::new(Scene::props(1)?)?;
    let [all, _] = trial.against::<Rapier>(report, "Props", 2)?;
    report.row("props_vs_rapier", "ms in all", all, 8.0);

    // The last prop has just broken.
    let (steps, mut times) = (600, Times::new(600));
    let (world, rapier) = (trial.run(steps, &mut times, |_| ())?, trial.run_peer::<Rapier>(steps, &mut times)?);
    let mut snapshot = World::default().snapshot();
    let mut ours =
        || Ok(seconds(|| (0..BATCH).for_each(|_| world.snapshot_into(black_box(&mut snapshot)))) / f64::from(BATCH));
    let mut hash = || Ok(seconds(|| _ = black_box(world.hash())));
    let [ours, clone, hash] = report.best_of(15, [&mut ours, &mut || Ok(rapier.time_clone()), &mut hash])?;
    ensure!(World::from(snapshot.clone()).hash() == world.hash(), "the snapshot is not the whole world");
    report.row("snapshot_time_vs_rapier", "µs", [ours * 1e6, clone * 1e6], 100.0);
    let sizes = [snapshot.size_in_bytes(), rapier.serialised_size()?];
    report.row("snapshot_size_vs_rapier", "kB", sizes.map(|bytes| bytes as f64 / 1e3), 8.0);
    report.note(format!("Hashing that world takes {} µs.", figure(hash * 1e6)));
    Ok(())
}

/// Ours alone: the cost of a piece, ten times the props, and a world that is asleep.
pub fn alone(report: &mut Report) -> Result<()> {
    for (name, scene, turns) in
        [("Heap", Scene::heap()?, 3), ("2,000 props", Scene::props(10)?, 1), ("200 props", Scene::props(1)?, 3)]
    {
        let (trial, mut awake, mut last) = (Trial::new(scene)?, 0, None);
        let mut times = Times::new(trial.scene.steps);
        for _ in 0..report.turns(turns) {
            awake = 0;
            let count = |world: &World| awake += u64::from(world.flight_count() - world.resting_count());
            last = Some(trial.run(trial.scene.steps, &mut times, count)?);
        }
        let ([all, worst], mut world) = (times.summary(), last.unwrap_or_default());
        let bytes = world.snapshot().size_in_bytes() / world.flight_count() as usize;
        let [all, worst, each] = [all, worst, all * 1e6 / awake as f64].map(figure);
        report.note(format!(
            "{name}: {all} ms in all, {worst} ms at worst, {each} ns a step for a piece that is awake, and {bytes} bytes of \
             state for one that sleeps."
        ));
        if name == "200 props" {
            asleep(report, &mut world)?;
        }
    }
    Ok(())
}

fn asleep(report: &mut Report, world: &mut World) -> Result<()> {
    let place = |index: u16, step: u16| [500.0 + 3.0 * f32::from(index), 1.0 + f32::from(step) / 100.0, 0.0];
    let add = |index| world.add_collider(&ColliderDef::cuboid([1.0; 3]).position(place(index, 0)));
    let (lifts, mut times) = ((0..100).map(add).collect::<Result<Vec<_>, _>>()?, Times::new(1));
    for step in 1..300 {
        (0..)
            .zip(&lifts)
            .try_for_each(|(index, &lift)| world.move_collider(lift, place(index, step), [0.0, 0.0, 0.0, 1.0]))?;
        times.add(0, || world.step());
    }
    let (count, time) = (world.resting_count(), figure(times.summary()[0] * 1e3));
    report.note(format!("With {count} pieces asleep and 100 colliders moving elsewhere, a step takes {time} µs."));
    Ok(())
}
