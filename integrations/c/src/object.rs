//! Models that stand in a world until they go off.

use flinders::{ColliderId, ObjectDef, ObjectId, ObjectInfo, Transform};

use crate::boundary::{Out, definition, initialise, optional_point};
use crate::collider::FlnColliderId;
use crate::effect::FlnEffect;
use crate::handle::Handle;
use crate::mesh::FlnMesh;
use crate::shatter::{FlnFracture, FlnShatterDef};
use crate::status::{FlnStatus, Outcome, guard};
use crate::structure::FlnStructureDef;
use crate::vector::{FlnTransform, FlnVec3};
use crate::world::{FlnLaunchId, FlnWorld};

/// An object of a world. Never 0.
pub type FlnObjectId = u64;

/// A model that stands in the world, is drawn with it, and may break.
#[repr(C)]
pub struct FlnObjectDef {
    size: u32,
    transform: FlnTransform,
    /// Seconds until it explodes by itself. Default: -1, for never.
    fuse: f32,
    /// Its pieces, if it can break.
    fracture: FlnFracture,
    /// Its model, if it has no fracture.
    mesh: FlnMesh,
    /// How its pieces fly, but for the transform and the tag. Default: null, for the defaults.
    shatter: *const FlnShatterDef,
    /// Has it lose only what is hit, and gives it a collider. Default: null, so it breaks all at once.
    structure: *const FlnStructureDef,
    /// Fired from its middle when it explodes. Default: none.
    effect: FlnEffect,
    /// Removed when the object goes. Default: 0, for none.
    collider: FlnColliderId,
    /// Comes back in events.
    tag: u64,
}

impl Default for FlnObjectDef {
    fn default() -> Self {
        Self {
            size: own_size!(),
            transform: Transform::default().into(),
            fuse: -1.0,
            fracture: FlnFracture::new(0),
            mesh: FlnMesh::new(0),
            shatter: std::ptr::null(),
            structure: std::ptr::null(),
            effect: FlnEffect::new(0),
            collider: 0,
            tag: 0,
        }
    }
}

impl FlnObjectDef {
    unsafe fn resolve(&self) -> Outcome<ObjectDef> {
        let mut def = match self.fracture.get_any()? {
            Some(fracture) => ObjectDef::breakable(&fracture),
            None => ObjectDef::new(&self.mesh.get()?),
        };
        if !self.shatter.is_null() {
            def.shatter = unsafe { definition(self.shatter, "shatter") }?.resolve()?;
        }
        if !self.structure.is_null() {
            def.structure = Some(unsafe { definition(self.structure, "structure")?.resolve() }?);
        }
        (def.transform, def.tag, def.effect) = (self.transform.into(), self.tag, self.effect.get_any()?);
        def.fuse = Some(self.fuse).filter(|&fuse| fuse != -1.0);
        def.collider = (self.collider != 0).then(|| ColliderId::from_bits(self.collider));
        Ok(def)
    }
}

/// An object as it is now.
#[repr(C)]
pub struct FlnObject {
    id: FlnObjectId,
    /// The one that goes with it, or 0.
    collider: FlnColliderId,
    tag: u64,
    transform: FlnTransform,
    /// Seconds until it explodes by itself, or -1.
    fuse: f32,
}

/// See `fln_object_def()`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_object_def_init(def: *mut FlnObjectDef, size: usize) -> FlnStatus {
    unsafe { initialise(def, size) }
}

/// Adds an object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_add_object(
    world: FlnWorld,
    def: *const FlnObjectDef,
    object: *mut FlnObjectId,
) -> FlnStatus {
    guard(|| unsafe {
        let def = definition(def, "def")?.resolve()?;
        Out::new(object, "object")?.put(world.run(|world| world.add_object(&def))?.to_bits())
    })
}

/// Puts an object somewhere else.
#[unsafe(no_mangle)]
pub extern "C" fn fln_world_move_object(world: FlnWorld, object: FlnObjectId, transform: FlnTransform) -> FlnStatus {
    guard(|| world.run(|world| world.move_object(ObjectId::from_bits(object), &transform.into())))
}

/// Takes an object away unbroken.
#[unsafe(no_mangle)]
pub extern "C" fn fln_world_remove_object(world: FlnWorld, object: FlnObjectId) -> FlnStatus {
    guard(|| world.run(|world| world.remove_object(ObjectId::from_bits(object))))
}

/// Breaks all of an object. Its pieces fly away from `struck`, or from its middle if that is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_explode(
    world: FlnWorld,
    object: FlnObjectId,
    struck: *const FlnVec3,
    launch: *mut FlnLaunchId,
) -> FlnStatus {
    guard(|| {
        let (struck, launch) = unsafe { (optional_point(struck, "struck")?, Out::new(launch, "launch")?) };
        launch.put(world.run(|world| world.explode(ObjectId::from_bits(object), struck))?.to_bits())
    })
}

/// Writes up to `capacity` objects of `size` bytes each. `count` gets how many there are in all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_objects(
    world: FlnWorld,
    objects: *mut FlnObject,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> FlnStatus {
    let describe = |object: ObjectInfo| FlnObject {
        id: object.id.to_bits(),
        collider: object.collider.map_or(0, ColliderId::to_bits),
        tag: object.tag,
        transform: object.transform.into(),
        fuse: object.fuse.unwrap_or(-1.0),
    };
    guard(|| unsafe {
        let objects = Out::array(objects, size, capacity, "objects")?;
        Out::new(count, "count")?.put(world.run(|world| Ok(objects.fill(world.objects().map(describe))))?)
    })
}
