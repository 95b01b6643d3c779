//! Readying the props' level for collisions.

use std::hint::black_box;

use anyhow::{Result, ensure};
use flinders::{ColliderDef, World, WorldDef};
use flinders_measure::scenes;
use rapier3d::parry::shape::TriMesh;

use crate::report::{Report, figure, seconds};

fn add(level: &ColliderDef) -> Result<f64> {
    let (mut world, mut added) = (World::default(), None);
    let time = seconds(|| added = Some(world.add_collider(level)));
    ensure!(added.transpose()?.is_some(), "the level is missing");
    Ok(time)
}

pub fn run(report: &mut Report) -> Result<()> {
    let yard = scenes::yard(1)?;
    let (level, large) = (ColliderDef::mesh(&yard), scenes::yard(10)?);
    let prepared = level.clone().prepare(&WorldDef::default())?;
    let mut peer = || {
        let (points, triangles) = (yard.vertices().map(|it| it.position.into()).collect(), yard.triangles().to_vec());
        let mut built = None;
        let time = seconds(|| built = Some(TriMesh::new(points, triangles)));
        black_box(built.transpose()?);
        Ok(time)
    };
    let [ours, peer, prepared] = report.best_of(15, [&mut || add(&level), &mut peer, &mut || add(&prepared)])?;
    report.row("level_vs_parry", "ms", [ours * 1e3, peer * 1e3], 0.5);
    let [larger] = report.best_of(3, [&mut || add(&ColliderDef::mesh(&large))])?;
    let [count, large_count] = [&yard, &large].map(|mesh| mesh.triangles().len());
    report.note(format!(
        "That level has {count} triangles, and once prepared is added in {} µs. One of {large_count} takes {} ms.",
        figure(prepared * 1e6),
        figure(larger * 1e3)
    ));
    Ok(())
}
