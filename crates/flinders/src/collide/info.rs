//! Colliders as something to look at.

use flinders_math::ONE;

use super::{Collider, Shape};
use crate::space::Placement;
use crate::{ColliderId, Mesh, ObjectId, Transform, World};

const SPHERE_SEGMENTS: u32 = 24;

/// A collider as it is now, for a debug view or for showing a replay without its game.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ColliderInfo {
    /// Its id.
    pub id: ColliderId,
    /// Its shape. An endless floor has none, and passes through the transform's origin.
    pub mesh: Option<Mesh>,
    /// Where that shape is, and its size.
    pub transform: Transform,
    /// The object that it [goes with](crate::ObjectDef::collider), if any.
    pub object: Option<ObjectId>,
    /// The host's tag.
    pub tag: u64,
}

impl World {
    /// Every collider, oldest first. It makes a mesh for each box and sphere, so it is not for every frame.
    pub fn colliders(&self) -> impl Iterator<Item = ColliderInfo> + '_ {
        self.state.colliders.list.iter().map(|collider| self.describe_collider(collider))
    }

    fn describe_collider(&self, collider: &Collider) -> ColliderInfo {
        let space = &self.state.context.settings.space;
        let length = |units: i32| space.host_length(units.into());
        let (mesh, scale) = match &collider.shape {
            Shape::Floor { .. } => (None, [1.0; 3]),
            Shape::Sphere { radius } => (Mesh::sphere(1.0, SPHERE_SEGMENTS).ok(), [length(*radius); 3]),
            &Shape::Capsule { radius, half_length } => {
                let height = 2.0 * (length(radius) + length(half_length));
                (Mesh::capsule(length(radius), height, SPHERE_SEGMENTS).ok(), [1.0; 3])
            }
            Shape::Box { half_size } => (Mesh::cuboid([2.0; 3]).ok(), half_size.map(length)),
            Shape::Mesh { mesh, scale } => {
                let columns = space.host_axes(&Placement { axes: [*scale; 3], translation: [0; 3] });
                (Some(mesh.clone()), columns[0].map(|factor| factor as f32))
            }
            Shape::Remains { remains, .. } => (Some(remains.mesh().clone()), [1.0; 3]),
        };
        let rotation = collider.pose.rotation.map(|component| component as f32 / ONE as f32);
        let object = self.state.objects.owner_of(collider.id);
        let mut transform = Transform::new(space.host_point(collider.pose.position), rotation, scale);
        if let Shape::Remains { axes, .. } = collider.shape {
            let axes =
                space.host_axes(&Placement { axes, translation: [0; 3] }).map(|axis| axis.map(|entry| entry as f32));
            transform = Transform { axes, translation: [0.0; 3] }.then(&transform);
        }
        ColliderInfo { id: collider.id, mesh, transform, object, tag: collider.tag }
    }
}
