//! From the simulation to entities.

mod effects;
mod light;
mod look;
mod mesh;
mod pieces;

use bevy::camera::primitives::Aabb;
use bevy::ecs::system::SystemParam;
use bevy::mesh::skinning::SkinnedMeshInverseBindposes;
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;
use flinders::{Batch, Viewpoint};

use crate::FlindersWorld;
use crate::material::{Coat, Wardrobe};
use effects::Effects;
pub use light::EffectLight;
use light::Lamps;
use look::Look;
use pieces::Pieces;

/// On each entity that draws pieces or effects. Observe its being added to give it `RenderLayers` or the like.
#[derive(Component, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DebrisBatch;

/// How far the display is through the last step.
#[derive(Resource)]
pub(crate) struct Pace {
    is_fixed: bool,
    steps: u64,
    fraction: f32,
}

impl Pace {
    pub(crate) fn new(is_fixed: bool) -> Self {
        Self { is_fixed, steps: 0, fraction: 0.0 }
    }
}

#[derive(SystemParam)]
pub(crate) struct View<'w, 's> {
    pace: ResMut<'w, Pace>,
    time: Res<'w, Time>,
    fixed: Res<'w, Time<Fixed>>,
    cameras: Query<'w, 's, (Entity, &'static Camera), With<Camera3d>>,
    transforms: TransformHelper<'w, 's>,
}

impl View<'_, '_> {
    fn fraction(&mut self, world: &flinders::World) -> f32 {
        if self.pace.is_fixed {
            return self.fixed.overstep_fraction();
        }
        // Another schedule keeps its remainder to itself. This one is pushed into line with it at each end.
        let ahead =
            self.time.delta_secs() * world.step_rate() as f32 - world.steps().saturating_sub(self.pace.steps) as f32;
        (self.pace.steps, self.pace.fraction) = (world.steps(), (self.pace.fraction + ahead).clamp(0.0, 1.0));
        self.pace.fraction
    }

    /// That of the active 3D camera whose order is nearest to 0.
    fn viewpoint(&self) -> Viewpoint {
        let main = self
            .cameras
            .iter()
            .filter(|(_, camera)| camera.is_active)
            .min_by_key(|(_, camera)| camera.order.unsigned_abs());
        let pose =
            main.and_then(|(entity, _)| self.transforms.compute_global_transform(entity).ok()).unwrap_or_default();
        let [right, up, forward] = [pose.right(), pose.up(), pose.forward()].map(|axis| axis.to_array());
        Viewpoint { eye: pose.translation().into(), right, up, forward }
    }
}

#[derive(SystemParam)]
pub(crate) struct Stage<'w, 's> {
    commands: Commands<'w, 's>,
    shown: Query<'w, 's, &'static mut Visibility, With<DebrisBatch>>,
    poses: Query<'w, 's, (&'static mut Transform, &'static mut Aabb), With<DebrisBatch>>,
    joints: Query<'w, 's, &'static mut GlobalTransform, Without<Transform>>,
    despawned: RemovedComponents<'w, 's, DebrisBatch>,
    meshes: ResMut<'w, Assets<Mesh>>,
    bindposes: ResMut<'w, Assets<SkinnedMeshInverseBindposes>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
    images: ResMut<'w, Assets<Image>>,
}

pub(crate) fn draw(
    world: Res<FlindersWorld>,
    mut both: ParamSet<(View, Stage)>,
    mut lamps: Lamps,
    mut pieces: Local<Pieces>,
    mut effects: Local<Effects>,
) {
    let (fraction, viewpoint) = (both.p0().fraction(&world), both.p0().viewpoint());
    let stage = &mut both.p1();
    pieces.show(&world, fraction, stage);
    effects.show(&world, pieces.instancer.effects(), &viewpoint, stage);
    lamps.show(&pieces.instancer.effects().lights, viewpoint.eye);
}

fn coat_of<'a>(batch: &Batch, wardrobe: &'a Wardrobe) -> Option<&'a Coat> {
    wardrobe.get(batch.tag().checked_sub(1)? as usize)?.as_ref()
}

/// Whether the cutter has left some of these pieces thin, and the game's material would cull their backs.
fn needs_backs(batch: &Batch, coat: Option<&Coat>, materials: &Assets<StandardMaterial>) -> bool {
    batch.material().is_some_and(|material| material.double_sided)
        && coat.is_some_and(|coat| coat.standard(materials).is_none_or(|own| own.cull_mode.is_some()))
}

impl Stage<'_, '_> {
    fn coat(&mut self, look: &Look) -> Coat {
        Coat::new(self.materials.add(look.material(&mut self.images)), true)
    }

    fn spawn(&mut self, mesh: &Handle<Mesh>, coat: &Coat) -> EntityCommands<'_> {
        let name = Name::new("Flinders batch");
        let mut entity = self.commands.spawn((name, Mesh3d(mesh.clone()), Visibility::Inherited, DebrisBatch));
        coat.put_on(&mut entity);
        entity
    }
}
