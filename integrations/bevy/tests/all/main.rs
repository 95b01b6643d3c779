//! The plugin in an app with no window and no GPU.

mod breaking;
mod colliders;
mod effects;
mod rollback;
mod structures;

use std::path::Path;
use std::time::Duration;

use bevy::app::TerminalCtrlCHandlerPlugin;
use bevy::ecs::message::Message;
use bevy::log::LogPlugin;
use bevy::mesh::{VertexAttributeValues, skinning::SkinnedMesh};
use bevy::prelude::*;
use bevy::render::{RenderPlugin, settings::WgpuSettings};
use bevy::time::TimeUpdateStrategy;
use bevy::winit::WinitPlugin;
use bevy_flinders::{DebrisBatch, prelude::*};

/// One fixed step at Bevy's default rate.
const STEP: Duration = Duration::from_micros(15_625);

fn app_in<M>(folder: &Path, plugins: impl bevy::app::Plugins<M>) -> App {
    let assets =
        AssetPlugin { file_path: folder.display().to_string(), watch_for_changes_override: Some(true), ..default() };
    let render = RenderPlugin { render_creation: WgpuSettings { backends: None, ..default() }.into(), ..default() };
    let headless = DefaultPlugins
        .set(assets)
        .set(render)
        .disable::<WinitPlugin>()
        .disable::<LogPlugin>()
        .disable::<TerminalCtrlCHandlerPlugin>();
    let mut app = App::new();
    // With no GPU Bevy leaves this out, and yet needs it to remove a light.
    app.add_plugins((headless, bevy::render::sync_world::SyncWorldPlugin));
    app.add_plugins(plugins).insert_resource(TimeUpdateStrategy::ManualDuration(STEP));
    app.finish();
    app.cleanup();
    app.update();
    app
}

fn app() -> App {
    app_in(Path::new("assets"), FlindersPlugin::default())
}

fn run(app: &mut App, frames: u32) {
    (0..frames).for_each(|_| app.update());
}

/// Runs until files have been read, which happens on other threads.
fn run_until(app: &mut App, what: &str, mut done: impl FnMut(&mut App) -> bool) {
    for _ in 0..6000 {
        app.update();
        if done(app) {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("gave up waiting for {what}");
}

fn simulation(app: &App) -> &FlindersWorld {
    app.world().resource()
}

fn add<A: Asset>(app: &mut App, asset: impl Into<A>) -> Handle<A> {
    app.world_mut().resource_mut::<Assets<A>>().add(asset)
}

fn solid(app: &mut App, mesh: impl Into<Mesh>) -> (Mesh3d, MeshMaterial3d<StandardMaterial>) {
    (Mesh3d(add(app, mesh)), MeshMaterial3d(add(app, Color::WHITE)))
}

fn shatter(app: &mut App, event: Shatter) {
    app.world_mut().trigger(event);
    app.world_mut().flush();
}

fn drain<M: Message>(app: &mut App) -> Vec<M> {
    app.world_mut().resource_mut::<Messages<M>>().drain().collect()
}

/// Pieces that stay where they were in the model.
fn frozen(pieces: u32) -> Breakable {
    Breakable::pieces(pieces).shatter(ShatterDef::default().speed(0.0).lift(0.0).scatter(0.0).spin(0.0).gravity(0.0))
}

/// A mesh where the GPU would put it.
fn posed(world: &World, mesh: &Mesh, transform: Transform, skin: Option<&SkinnedMesh>) -> Mesh {
    let mut mesh = mesh.clone();
    let (Some(skin), Some(VertexAttributeValues::Uint16x4(joints))) =
        (skin, mesh.remove_attribute(Mesh::ATTRIBUTE_JOINT_INDEX))
    else {
        return mesh.transformed_by(transform);
    };
    mesh.remove_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT);
    let place = |(&point, joint): (&[f32; 3], &[u16; 4])| {
        world.get::<GlobalTransform>(skin.joints[usize::from(joint[0])]).unwrap().transform_point(point.into())
    };
    let points = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap().iter().zip(&joints);
    let points: Vec<_> = points.map(place).collect();
    mesh.with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, points)
}

/// All that is showing in each material.
fn batches(app: &mut App) -> Vec<(Handle<StandardMaterial>, Mesh)> {
    type Drawn<'a> =
        (&'a MeshMaterial3d<StandardMaterial>, &'a Mesh3d, &'a Transform, Option<&'a SkinnedMesh>, &'a Visibility);
    let (mut query, mut found) =
        (app.world_mut().query_filtered::<Drawn, With<DebrisBatch>>(), Vec::<(_, Mesh)>::new());
    let world = app.world();
    for (material, mesh, &transform, skin, _) in query.iter(world).filter(|drawn| drawn.4 != Visibility::Hidden) {
        let mesh = posed(world, world.resource::<Assets<Mesh>>().get(mesh).unwrap(), transform, skin);
        match found.iter_mut().find(|(own, _)| *own == material.0) {
            Some((_, all)) => all.merge(&mesh).unwrap(),
            None => found.push((material.0.clone(), mesh)),
        }
    }
    found
}

fn batch_of(app: &mut App, material: &Handle<StandardMaterial>) -> Mesh {
    batches(app).into_iter().find(|(own, _)| own == material).expect("a batch has the material").1
}

fn bounds(mesh: &Mesh) -> [Vec3; 2] {
    let points =
        mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap().iter().map(|&point| Vec3::from(point));
    points.fold([Vec3::MAX, Vec3::MIN], |[least, greatest], point| [least.min(point), greatest.max(point)])
}

#[track_caller]
fn assert_bounds(mesh: &Mesh, least: [f32; 3], greatest: [f32; 3]) {
    let found = bounds(mesh);
    assert!(found[0].abs_diff_eq(least.into(), 0.01) && found[1].abs_diff_eq(greatest.into(), 0.01), "{found:?}");
}
