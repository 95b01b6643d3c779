//! What flights bounce off.

use flinders::{ColliderDef, ColliderId};

use crate::boundary::{Out, definition, initialise};
use crate::handle::Handle;
use crate::mesh::FlnMesh;
use crate::status::{FLN_ERROR_INVALID, FlnStatus, Outcome, fail, guard};
use crate::vector::{FlnQuat, FlnVec3};
use crate::world::FlnWorld;

/// A collider of a world. Never 0.
pub type FlnColliderId = u64;

/// Endless flat ground through the position.
pub const FLN_SHAPE_FLOOR: u32 = 0;
/// A ball of `radius`.
pub const FLN_SHAPE_SPHERE: u32 = 1;
/// A box with these `edges`.
pub const FLN_SHAPE_BOX: u32 = 2;
/// The triangles of `mesh`, solid from both sides.
pub const FLN_SHAPE_MESH: u32 = 3;
/// An upright capsule of `radius`, and of `height` in all. Moved each step, it kicks debris aside.
pub const FLN_SHAPE_CAPSULE: u32 = 4;

/// Something for flights to bounce off.
#[repr(C)]
pub struct FlnColliderDef {
    size: u32,
    /// One of `FLN_SHAPE_`. Default: a floor.
    shape: u32,
    /// Default: 0.5.
    radius: f32,
    /// A box's width, height and depth. Default: 1.
    edges: FlnVec3,
    mesh: FlnMesh,
    position: FlnVec3,
    rotation: FlnQuat,
    /// Applied before the rotation. Default: 1.
    scale: FlnVec3,
    /// Multiplies the bounce of what hits it, from 0 to 16. Default: 1.
    bounce: f32,
    /// Multiplies the friction of what hits it, from 0 to 16. Default: 1.
    friction: f32,
    /// Whether it is an object, and not part of the level. Default: no.
    object: bool,
    /// Whether hits on it carry their flight's damage. Default: no.
    damageable: bool,
    /// Comes back in hits.
    tag: u64,
    /// Default: 2.
    height: f32,
    /// A bit for each of 32 layers that it is on. Default: 1.
    collision_layers: u32,
}

impl Default for FlnColliderDef {
    fn default() -> Self {
        let def = ColliderDef::floor(0.0);
        Self {
            size: own_size!(),
            shape: FLN_SHAPE_FLOOR,
            radius: 0.5,
            edges: [1.0; 3].into(),
            mesh: FlnMesh::new(0),
            position: def.position.into(),
            rotation: def.rotation.into(),
            scale: def.scale.into(),
            bounce: def.bounce,
            friction: def.friction,
            object: def.object,
            damageable: def.damageable,
            tag: def.tag,
            height: 2.0,
            collision_layers: def.collision_layers,
        }
    }
}

impl FlnColliderDef {
    pub(crate) fn resolve(&self) -> Outcome<ColliderDef> {
        let def = match self.shape {
            FLN_SHAPE_FLOOR => ColliderDef::floor(0.0),
            FLN_SHAPE_SPHERE => ColliderDef::sphere(self.radius),
            FLN_SHAPE_BOX => ColliderDef::cuboid(self.edges),
            FLN_SHAPE_MESH => ColliderDef::mesh(&self.mesh.get()?),
            FLN_SHAPE_CAPSULE => ColliderDef::capsule(self.radius, self.height),
            other => return Err(fail(FLN_ERROR_INVALID, format_args!("`shape` is {other}, which is no shape"))),
        };
        let def = def.position(self.position).rotation(self.rotation).scale(self.scale);
        Ok(def
            .bounce(self.bounce)
            .friction(self.friction)
            .object(self.object)
            .damageable(self.damageable)
            .collision_layers(self.collision_layers)
            .tag(self.tag))
    }
}

/// See `fln_collider_def()`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_collider_def_init(def: *mut FlnColliderDef, size: usize) -> FlnStatus {
    unsafe { initialise(def, size) }
}

/// Adds a collider.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_add_collider(
    world: FlnWorld,
    def: *const FlnColliderDef,
    collider: *mut FlnColliderId,
) -> FlnStatus {
    guard(|| unsafe {
        let def = definition(def, "def")?.resolve()?;
        Out::new(collider, "collider")?.put(world.run(|world| world.add_collider(&def))?.to_bits())
    })
}

/// Has a collider sweep to a place during the next step, carrying what lies on it.
#[unsafe(no_mangle)]
pub extern "C" fn fln_world_move_collider(
    world: FlnWorld,
    collider: FlnColliderId,
    position: FlnVec3,
    rotation: FlnQuat,
) -> FlnStatus {
    guard(|| world.run(|world| world.move_collider(ColliderId::from_bits(collider), position, rotation)))
}

/// Gives a collider another shape and place at once. What it then holds is pushed out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_reshape_collider(
    world: FlnWorld,
    collider: FlnColliderId,
    def: *const FlnColliderDef,
) -> FlnStatus {
    guard(|| {
        let def = unsafe { definition(def, "def") }?.resolve()?;
        world.run(|world| world.reshape_collider(ColliderId::from_bits(collider), &def))
    })
}

/// Removes a collider. What lay on it wakes and falls.
#[unsafe(no_mangle)]
pub extern "C" fn fln_world_remove_collider(world: FlnWorld, collider: FlnColliderId) -> FlnStatus {
    guard(|| world.run(|world| world.remove_collider(ColliderId::from_bits(collider))))
}
