//! What a ray meets, and what is in a shape.

use flinders::{Found, QueryDef};

use crate::boundary::{Out, choose, definition, initialise};
use crate::collider::{FlnColliderDef, FlnColliderId};
use crate::shatter::{FLN_MEETS_EVERYTHING, MEETS};
use crate::status::{FlnStatus, Outcome, guard};
use crate::vector::FlnVec3;
use crate::world::{FlnFlightId, FlnWorld};

/// What a query looks for.
#[repr(C)]
pub struct FlnQueryDef {
    size: u32,
    /// Which colliders: one of `FLN_MEETS_`. Default: all.
    colliders: u32,
    /// The layers whose colliders and pieces it finds. Default: all.
    collision_mask: u32,
    /// Whether it finds pieces too. Default: yes.
    pieces: bool,
}

impl Default for FlnQueryDef {
    fn default() -> Self {
        let QueryDef { pieces, collision_mask, .. } = QueryDef::default();
        Self { size: own_size!(), colliders: FLN_MEETS_EVERYTHING, collision_mask, pieces }
    }
}

impl FlnQueryDef {
    fn resolve(&self) -> Outcome<QueryDef> {
        let def = QueryDef::default().colliders(choose(MEETS, self.colliders, "colliders")?);
        Ok(def.collision_mask(self.collision_mask).pieces(self.pieces))
    }
}

/// A collider or a piece. The other is 0.
#[derive(Default)]
#[repr(C)]
pub struct FlnFound {
    collider: FlnColliderId,
    piece: FlnFlightId,
}

impl From<Found> for FlnFound {
    fn from(found: Found) -> Self {
        match found {
            Found::Collider(collider) => Self { collider: collider.to_bits(), piece: 0 },
            Found::Piece(piece) => Self { collider: 0, piece: piece.to_bits() },
            _ => Self::default(),
        }
    }
}

/// Where a ray first meets something. If it meets nothing, all is 0.
#[derive(Default)]
#[repr(C)]
pub struct FlnRayHit {
    found: FlnFound,
    /// The tag of the collider or the break.
    tag: u64,
    position: FlnVec3,
    /// Of unit length, on the ray's side.
    normal: FlnVec3,
    distance: f32,
    /// As in an event; for a piece, a face of its fracture's mesh.
    face: u32,
    /// The index of that face's material.
    surface: u32,
}

/// See `fln_query_def()`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_query_def_init(def: *mut FlnQueryDef, size: usize) -> FlnStatus {
    unsafe { initialise(def, size) }
}

/// Finds the first thing along a ray, within a distance. `size` is `sizeof *hit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_cast_ray(
    world: FlnWorld,
    origin: FlnVec3,
    direction: FlnVec3,
    distance: f32,
    def: *const FlnQueryDef,
    hit: *mut FlnRayHit,
    size: usize,
) -> FlnStatus {
    let describe = |hit: flinders::RayHit| FlnRayHit {
        found: hit.found.into(),
        tag: hit.tag,
        position: hit.position.into(),
        normal: hit.normal.into(),
        distance: hit.distance,
        face: hit.face,
        surface: hit.surface,
    };
    guard(|| {
        let (query, out) = unsafe { (definition(def, "def")?.resolve()?, Out::sized(hit, size, "hit")?) };
        let hit = world.run(|world| world.cast_ray(origin, direction, distance, &query))?;
        out.put(hit.map(describe).unwrap_or_default())
    })
}

/// Writes up to `capacity` of the things in a sphere, a capsule or a box. `count` gets how many there are in all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_overlap(
    world: FlnWorld,
    shape: *const FlnColliderDef,
    def: *const FlnQueryDef,
    found: *mut FlnFound,
    capacity: usize,
    count: *mut usize,
) -> FlnStatus {
    guard(|| unsafe {
        let (shape, query) = (definition(shape, "shape")?.resolve()?, definition(def, "def")?.resolve()?);
        let (out, mut found) = (Out::array(found, size_of::<FlnFound>(), capacity, "found")?, Vec::new());
        let count = Out::new(count, "count")?;
        world.run(|world| world.overlap(&shape, &query, &mut found))?;
        count.put(out.fill(found.into_iter().map(Into::into)))
    })
}
