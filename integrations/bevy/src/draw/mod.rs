//! One entity for each batch, whose mesh is rebuilt as the pieces move.

mod light;
mod look;
mod mesh;

use bevy::asset::UntypedAssetId;
use bevy::ecs::system::SystemParam;
use bevy::light::NotShadowCaster;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;
use flinders::{Batch, Batcher, Blend, DrawList, DrawMesh, FlightId, Viewpoint};

use crate::FlindersWorld;
use crate::material::{Coat, Wardrobe};
pub use light::EffectLight;
use light::Lamps;
use look::Look;

/// How many frames an empty batch keeps its entity, material and texture.
const LONGEST_IDLE: u32 = 600;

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
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
    images: ResMut<'w, Assets<Image>>,
}

/// All that is drawn from one wardrobe, or from none.
#[derive(Default)]
pub(crate) struct Group {
    wardrobe: Wardrobe,
    list: DrawList,
    last_meshes: Vec<DrawMesh>,
    batcher: Batcher,
    slots: Vec<Slot>,
}

struct Slot {
    look: Look,
    entity: Entity,
    mesh: Handle<Mesh>,
    idle: u32,
}

type Groups = HashMap<Vec<Option<UntypedAssetId>>, Group>;

pub(crate) fn draw(
    world: Res<FlindersWorld>,
    mut view: View,
    mut stage: Stage,
    mut lamps: Lamps,
    mut rest: Local<Group>,
    mut groups: Local<Groups>,
) {
    world.draw_between(view.fraction(&world), &mut rest.list);
    share_out(&world, &mut rest.list.meshes, &mut groups);
    let viewpoint = view.viewpoint();
    lamps.show(&mut rest.list.lights, viewpoint.eye.into());
    rest.show(&viewpoint, &mut stage);
    groups.retain(|_, group| {
        group.show(&viewpoint, &mut stage);
        !group.slots.is_empty()
    });
}

/// Moves the pieces of entities to the groups of their wardrobes.
fn share_out(world: &FlindersWorld, meshes: &mut Vec<DrawMesh>, groups: &mut Groups) {
    let (mut launch, mut key) = (None, Vec::new());
    let launch_of = |draw: &DrawMesh| world.flight(FlightId::from_bits(draw.identity)).map(|flight| flight.launch());
    meshes.retain(|draw| {
        let own = launch_of(draw);
        let Some((_, wardrobe)) = own.and_then(|own| world.breaks.get(&own)) else { return true };
        if own != launch {
            (launch, key) = (own, wardrobe.iter().map(|coat| coat.as_ref().map(Coat::id)).collect());
            groups.entry(key.clone()).or_insert_with(|| Group { wardrobe: wardrobe.clone(), ..default() });
        }
        if let Some(group) = groups.get_mut(&key) {
            group.list.meshes.push(draw.clone());
        }
        false
    });
}

impl Group {
    /// Whether the batches are still right, as when solid pieces lie asleep.
    fn is_unchanged(&self, stage: &Stage) -> bool {
        let alike = |(a, b): (&DrawMesh, &DrawMesh)| {
            (a.transform, a.tint, &a.triangles, &a.mesh) == (b.transform, b.tint, &b.triangles, &b.mesh)
        };
        !self.list.meshes.is_empty()
            && self.list.sprites.is_empty()
            && self.list.ribbons.is_empty()
            && self.list.decals.is_empty()
            && self.list.meshes.len() == self.last_meshes.len()
            && self.list.meshes.iter().zip(&self.last_meshes).all(alike)
            && self
                .batcher
                .batches()
                .iter()
                .all(|batch| batch.material().is_some() && matches!(batch.blend(), Blend::Opaque | Blend::Mask))
            && self.slots.iter().all(|slot| stage.shown.contains(slot.entity))
    }

    fn show(&mut self, viewpoint: &Viewpoint, stage: &mut Stage) {
        if !self.is_unchanged(stage) {
            self.rebuild(viewpoint, stage);
        }
        std::mem::swap(&mut self.list.meshes, &mut self.last_meshes);
        self.list.clear();
    }

    fn rebuild(&mut self, viewpoint: &Viewpoint, stage: &mut Stage) {
        // The game may have despawned a batch along with everything else.
        self.slots.retain(|slot| stage.shown.contains(slot.entity));
        self.slots.iter_mut().for_each(|slot| slot.idle += 1);
        self.batcher.fill(&self.list, viewpoint);
        for batch in self.batcher.batches() {
            let coat = batch.tag().checked_sub(1).and_then(|index| self.wardrobe.get(index as usize)?.as_ref());
            let (look, mesh) = (Look::of(batch), build_mesh(&self.batcher, batch, coat, &stage.materials));
            match self.slots.iter_mut().find(|slot| slot.look == look) {
                Some(slot) => {
                    slot.idle = 0;
                    // The slot's handle keeps the id good.
                    stage.meshes.insert(&slot.mesh, mesh).ok();
                }
                None => self.slots.push(stage.spawn(look, coat, mesh)),
            }
        }
        self.slots.retain(|slot| {
            if let Ok(mut visibility) = stage.shown.get_mut(slot.entity) {
                visibility.set_if_neq(if slot.idle == 0 { Visibility::Inherited } else { Visibility::Hidden });
            }
            if slot.idle > LONGEST_IDLE {
                stage.commands.entity(slot.entity).try_despawn();
            }
            slot.idle <= LONGEST_IDLE
        });
    }
}

fn build_mesh(batcher: &Batcher, batch: &Batch, coat: Option<&Coat>, materials: &Assets<StandardMaterial>) -> Mesh {
    let mut geometry = mesh::Geometry::of(batcher, batch);
    let Some(coat) = coat else { return geometry.into_mesh(false) };
    let standard = coat.standard(materials);
    // The cutter has left some of these pieces thin, and the game's material would cull their backs.
    if batch.material().is_some_and(|material| material.double_sided)
        && standard.is_none_or(|own| own.cull_mode.is_some())
    {
        geometry.add_backs();
    }
    geometry.into_mesh(standard.is_none_or(|own| own.normal_map_texture.is_some()))
}

impl Stage<'_, '_> {
    fn spawn(&mut self, look: Look, coat: Option<&Coat>, mesh: Mesh) -> Slot {
        let mesh = self.meshes.add(mesh);
        let mut entity = self.commands.spawn((
            Name::new("Flinders batch"),
            Mesh3d(mesh.clone()),
            Visibility::Inherited,
            DebrisBatch,
        ));
        match coat {
            Some(coat) => coat.put_on(&mut entity),
            None => _ = entity.insert(MeshMaterial3d(self.materials.add(look.material(&mut self.images)))),
        }
        if !look.casts_shadows() {
            entity.insert(NotShadowCaster);
        }
        Slot { look, entity: entity.id(), mesh, idle: 0 }
    }
}
