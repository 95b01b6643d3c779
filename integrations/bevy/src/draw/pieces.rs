//! Each break as skinned meshes whose joints are its pieces. The meshes are made once for each fracture.

use std::ops::Range;

use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::NoAutoAabb;
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::pbr::MAX_JOINTS;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use flinders::{Batch, Instance, Instancer};

use super::look::Look;
use super::mesh::{mesh_of, runs};
use super::{Stage, coat_of, needs_backs};
use crate::FlindersWorld;
use crate::material::Coat;

/// The chips of a wall each have a shade of their own, so there is no end to the looks.
const MOST_LOOKS: usize = 256;

/// One instance.
struct Shown {
    joints: Vec<Entity>,
    /// Each with the piece that it is, if it is not skinned.
    meshes: Vec<(Entity, Option<u32>)>,
}

/// A batch's meshes, by its indices, the pieces in each and whether they have backs. Each has its first piece.
type Meshes = HashMap<(Range<u32>, u32, bool), Vec<(u32, Handle<Mesh>)>>;

#[derive(Default)]
pub(crate) struct Pieces {
    pub instancer: Instancer,
    /// That of the world that it shows.
    serial: u64,
    shown: HashMap<u32, Shown>,
    geometry: HashMap<u64, Meshes>,
    coats: Vec<(Look, Coat)>,
    bindposes: Option<Handle<SkinnedMeshInverseBindposes>>,
}

fn matrix(instance: &Instance, piece: u32) -> GlobalTransform {
    Mat4::from_cols_array_2d(&instance.transforms()[piece as usize].to_matrix()).into()
}

/// A skin ignores its transform, which only culls and sorts it.
fn pose(instance: &Instance, piece: Option<u32>) -> (Transform, Aabb) {
    let (transform, half) = match piece.map(|piece| (matrix(instance, piece), piece)) {
        Some((matrix, _)) if matrix.affine().matrix3.determinant() == 0.0 => {
            (Transform::from_scale(Vec3::ZERO), Vec3::ZERO)
        }
        Some((matrix, piece)) => (matrix.into(), Vec3::splat(instance.geometry().radii()[piece as usize])),
        None => {
            let [least, greatest] = instance.bounds().map(Vec3::from);
            (Transform::from_translation(least.midpoint(greatest)), (greatest - least) / 2.0)
        }
    };
    (transform, Aabb::from_min_max(-half, half))
}

impl Shown {
    fn entities(&self) -> impl Iterator<Item = Entity> {
        self.joints.iter().copied().chain(self.meshes.iter().map(|&(entity, _)| entity))
    }

    fn despawn(self, commands: &mut Commands) {
        self.entities().for_each(|entity| commands.entity(entity).try_despawn());
    }

    fn follow(&self, instance: &Instance, stage: &mut Stage) {
        for &piece in instance.moved() {
            if let Ok(mut joint) = stage.joints.get_mut(self.joints[piece as usize]) {
                *joint = matrix(instance, piece);
            }
        }
        let whole = pose(instance, None);
        for &(entity, piece) in &self.meshes {
            if let Ok((mut transform, mut bounds)) = stage.poses.get_mut(entity) {
                (*transform, *bounds) = if piece.is_some() { pose(instance, piece) } else { whole };
            }
        }
    }
}

impl Pieces {
    pub(super) fn show(&mut self, world: &FlindersWorld, fraction: f32, stage: &mut Stage) {
        if self.serial != world.serial {
            let old = std::mem::replace(self, Self { serial: world.serial, ..default() });
            old.shown.into_values().for_each(|shown| shown.despawn(&mut stage.commands));
        }
        let mut instancer = std::mem::take(&mut self.instancer);
        instancer.update(world, fraction);
        let removed = instancer.removed().iter().filter_map(|id| self.shown.remove(id));
        removed.for_each(|shown| shown.despawn(&mut stage.commands));
        instancer.unused_geometry().iter().for_each(|key| _ = self.geometry.remove(key));

        // The game may have despawned them along with everything else.
        let mut lost = Vec::new();
        if stage.despawned.read().count() > 0 {
            for (id, shown) in self.shown.extract_if(|_, it| it.meshes.iter().any(|it| !stage.poses.contains(it.0))) {
                shown.despawn(&mut stage.commands);
                lost.extend(instancer.instance(id));
            }
        }
        for instance in instancer.changed() {
            self.shown.get(&instance.id()).inspect(|shown| shown.follow(instance, stage));
        }
        for instance in instancer.changed().filter(|instance| instance.is_new()).chain(lost) {
            let object = instance.object().filter(|_| instance.lineage().is_none());
            let raised = object.filter(|object| world.structures.contains_key(object));
            // The entity itself draws a whole structure.
            if !raised.and_then(|object| world.remains(object)).is_some_and(|remains| remains.is_whole()) {
                let shown = self.spawn(world, instance, stage);
                self.shown.insert(instance.id(), shown);
            }
        }
        self.instancer = instancer;
    }

    fn coat(&mut self, batch: &Batch, stage: &mut Stage) -> Coat {
        let look = Look::of(batch);
        self.coats.iter().find(|(known, _)| *known == look).map(|(_, coat)| coat.clone()).unwrap_or_else(|| {
            let coat = stage.coat(&look);
            self.coats.drain(..self.coats.len().saturating_sub(MOST_LOOKS));
            self.coats.push((look, coat.clone()));
            coat
        })
    }

    fn spawn(&mut self, world: &FlindersWorld, instance: &Instance, stage: &mut Stage) -> Shown {
        let (geometry, pieces) = (instance.geometry(), 0..instance.transforms().len() as u32);
        let origin = world.origin(instance.object(), instance.lineage().map(|lineage| lineage.first));
        let joints: Vec<_> = pieces.map(|piece| stage.commands.spawn(matrix(instance, piece)).id()).collect();
        let identities = || stage.bindposes.add(vec![Mat4::IDENTITY; MAX_JOINTS]);
        let (inverse_bindposes, mut meshes) = (self.bindposes.get_or_insert_with(identities).clone(), Vec::new());
        for batch in geometry.batches() {
            let own = origin.and_then(|(_, wardrobe)| coat_of(batch, wardrobe));
            let coat = own.cloned().unwrap_or_else(|| self.coat(batch, stage));
            let length = if coat.follows_joints && joints.len() > 1 { MAX_JOINTS as u32 } else { 1 };
            let has_backs = needs_backs(batch, own, &stage.materials);
            let upload = |(first, surface)| (first, stage.meshes.add(mesh_of(surface, has_backs)));
            let known = self.geometry.entry(geometry.key()).or_default().entry((batch.indices(), length, has_backs));
            for (first, mesh) in
                known.or_insert_with(|| runs(geometry, batch, length).into_iter().map(upload).collect())
            {
                let piece = (length == 1).then_some(*first);
                let mut entity = stage.spawn(mesh, &coat);
                entity.insert((pose(instance, piece), NoAutoAabb));
                if piece.is_none() {
                    let joints = joints[*first as usize..].iter().copied().take(MAX_JOINTS).collect();
                    entity.insert(SkinnedMesh { inverse_bindposes: inverse_bindposes.clone(), joints });
                }
                meshes.push((entity.id(), piece));
            }
        }
        Shown { joints, meshes }
    }
}
