//! Objects that lose only what is hit.

use flinders::{Blow, ObjectId, Remains, StructureDef};

use crate::boundary::{Out, definition, initialise, slice};
use crate::handle::Handle;
use crate::mesh::FlnMesh;
use crate::object::FlnObjectId;
use crate::status::{FLN_ERROR_STALE, FlnStatus, Outcome, fail, guard};
use crate::vector::{FlnSpan, FlnVec3};
use crate::world::FlnWorld;

/// What holds a structure up.
#[repr(C)]
pub struct FlnStructureDef {
    size: u32,
    /// Multiplies the strength of its substances. Default: 1.
    sturdiness: f32,
    /// The layers that what stands is on. Default: 1.
    collision_layers: u32,
    anchor_count: u32,
    /// Two corners for each anchor: a box in the model's coordinates, which holds the pieces that reach into it.
    anchors: *const FlnVec3,
    /// Whether the pieces that touch the level, or lie on another object, are anchored. Default: yes.
    grounded: bool,
    /// Whether the pieces at the very point of a hit break into smaller ones. Default: yes.
    chips: bool,
}

impl Default for FlnStructureDef {
    fn default() -> Self {
        let StructureDef { sturdiness, collision_layers, grounded, chips, .. } = StructureDef::default();
        Self {
            size: own_size!(),
            sturdiness,
            collision_layers,
            anchor_count: 0,
            anchors: std::ptr::null(),
            grounded,
            chips,
        }
    }
}

impl FlnStructureDef {
    pub(crate) unsafe fn resolve(&self) -> Outcome<StructureDef> {
        let mut def = StructureDef::default().sturdiness(self.sturdiness).collision_layers(self.collision_layers);
        def.anchors = unsafe { slice(self.anchors.cast(), self.anchor_count as usize, "anchors") }?.to_vec();
        Ok(def.grounded(self.grounded).chips(self.chips))
    }
}

/// How hard a hit is.
#[repr(C)]
pub struct FlnBlowDef {
    size: u32,
    /// The radius of the hole that it can make, in metres. Default: 0.4.
    reach: FlnSpan,
    /// In kPa. It frees a piece whose substance is no stronger, and weaker ones add up. Default: 12,000.
    strength: FlnSpan,
    /// How fast it throws what it frees, in metres a second. Default: 2.5 to 5.
    speed: FlnSpan,
}

impl Default for FlnBlowDef {
    fn default() -> Self {
        let Blow { reach, strength, speed, .. } = Blow::default();
        Self { size: own_size!(), reach: reach.into(), strength: strength.into(), speed: speed.into() }
    }
}

/// What stands of a structure.
#[repr(C)]
pub struct FlnRemains {
    /// Changes when its shape does. Compare it after a restore.
    key: u64,
    /// How many pieces stand.
    count: u32,
    /// Their share of its volume, from 0 to 1.
    share: f32,
}

fn remains_of(world: FlnWorld, object: FlnObjectId) -> Outcome<Remains> {
    let remains = world.run(|world| Ok(world.remains(ObjectId::from_bits(object))))?;
    remains.ok_or_else(|| fail(FLN_ERROR_STALE, "the object has gone, or is no structure"))
}

/// See `fln_structure_def()`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_structure_def_init(def: *mut FlnStructureDef, size: usize) -> FlnStatus {
    unsafe { initialise(def, size) }
}

/// See `fln_blow_def()`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_blow_def_init(def: *mut FlnBlowDef, size: usize) -> FlnStatus {
    unsafe { initialise(def, size) }
}

/// Hits every structure near a point. `toward` is the blow's direction, or zero. `loosened` gets how many pieces came loose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_hit(
    world: FlnWorld,
    point: FlnVec3,
    toward: FlnVec3,
    def: *const FlnBlowDef,
    loosened: *mut u32,
) -> FlnStatus {
    guard(|| {
        let (def, loosened) = unsafe { (definition(def, "def")?, Out::new(loosened, "loosened")?) };
        let blow = Blow::default().reach(def.reach).strength(def.strength).speed(def.speed);
        loosened.put(world.run(|world| world.hit(point, toward, &blow))?)
    })
}

/// Describes what stands. `size` is `sizeof *remains`. Up to `capacity` indices of its fracture's pieces go in `pieces`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_remains(
    world: FlnWorld,
    object: FlnObjectId,
    remains: *mut FlnRemains,
    size: usize,
    pieces: *mut u32,
    capacity: usize,
) -> FlnStatus {
    guard(|| unsafe {
        let (out, pieces) =
            (Out::sized(remains, size, "remains")?, Out::array(pieces, size_of::<u32>(), capacity, "pieces")?);
        let remains = remains_of(world, object)?;
        pieces.fill(remains.pieces());
        out.put(FlnRemains { key: remains.key(), count: remains.count(), share: remains.share() })
    })
}

/// Makes a mesh of what stands, in the model's coordinates, for your own collision.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_mesh_create_remains(
    world: FlnWorld,
    object: FlnObjectId,
    mesh: *mut FlnMesh,
) -> FlnStatus {
    unsafe { FlnMesh::create(mesh, || Ok(remains_of(world, object)?.mesh().clone())) }
}
