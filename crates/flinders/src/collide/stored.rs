use alloc::boxed::Box;

use flinders_math::ONE;
use serde::{Deserialize, Serialize};

use super::{Collider, ColliderPose, DAMAGEABLE, LEVEL, OBJECTS, Shape};
use crate::error::{Error, ensure};
use crate::space::EXTENT;
use crate::span::FIXED_ONE;
use crate::stored::{Assets, FARTHEST_ORIGIN, GREATEST_AXIS, Loader, Store, about_zero, check_unit, within};
use crate::{ColliderDef, ColliderId, Mesh, Remains};

stored!(ColliderPose as StoredPose { position: [i64; 3] = about_zero(FARTHEST_ORIGIN), rotation: [i32; 4] }, check_pose);

fn check_pose(pose: &ColliderPose, _is_classic: bool) -> Result<(), Error> {
    check_unit(&pose.rotation, ONE)
}

stored_enum!(Shape as StoredShape {
    Floor { up: i64 = -1..=1 },
    Sphere { radius: i32 = 0..=EXTENT },
    Capsule { radius: i32 = 0..=EXTENT, half_length: i32 = 0..=EXTENT },
    Box { half_size: [i32; 3] = 0..=EXTENT },
    Mesh { mesh: Mesh, scale: [i64; 3] = about_zero(GREATEST_AXIS) },
    Remains { remains: Remains, axes: [[i64; 3]; 3] = about_zero(GREATEST_AXIS) },
});

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredCollider {
    id: ColliderId,
    shape: StoredShape,
    pose: StoredPose,
    last_pose: StoredPose,
    bounce: i64,
    friction: i64,
    object: bool,
    damageable: bool,
    #[serde(default = "first_layer")]
    layers: u32,
    tag: u64,
}

fn first_layer() -> u32 {
    ColliderDef::default().collision_layers
}

impl Store for Collider {
    type Stored = Box<StoredCollider>;

    fn store(&self, assets: &mut Assets) -> Self::Stored {
        let Self { id, bounce, friction, mask, layers, tag, .. } = *self;
        let (shape, pose, last_pose) =
            (self.shape.store(assets), self.pose.store(assets), self.last_pose.store(assets));
        let (object, damageable) = (mask & OBJECTS != 0, mask & DAMAGEABLE != 0);
        Box::new(StoredCollider { id, shape, pose, last_pose, bounce, friction, object, damageable, layers, tag })
    }

    fn restore(stored: &Self::Stored, loader: &mut Loader<'_>) -> Result<Self, Error> {
        let StoredCollider { id, bounce, friction, object, damageable, layers, tag, .. } = **stored;
        within("a stored bounce or friction", &[bounce, friction], 0..=16 * FIXED_ONE)?;
        let (shape, last_pose) =
            (Shape::restore(&stored.shape, loader)?, ColliderPose::restore(&stored.last_pose, loader)?);
        ensure(!matches!(shape, Shape::Floor { up: 0 }), "a stored floor has no upper side")?;
        let mut collider = Self::new(shape, last_pose, loader.surfaces)?;
        collider.move_to(ColliderPose::restore(&stored.pose, loader)?)?;
        collider.mask = if object { OBJECTS } else { LEVEL } | if damageable { DAMAGEABLE } else { 0 };
        (collider.id, collider.bounce, collider.friction, collider.tag) = (id, bounce, friction, tag);
        collider.layers = layers;
        Ok(collider)
    }
}
