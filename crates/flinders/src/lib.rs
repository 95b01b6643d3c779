//! A deterministic effects runtime: shattering, flights, sprites, salvage, morphs and race tracks.
//!
//! The state is integers, so the same commands give the same bits on every machine. Start at [`World`].
//!
//! ```
//! use flinders::{ColliderDef, CutDef, DrawList, EventKind, Fracture, Mesh, ShatterDef, Transform, World};
//!
//! let pieces = Fracture::new(&Mesh::cuboid([1.0; 3])?, &CutDef::default().pieces(40))?;
//! let mut world = World::default();
//! world.add_collider(&ColliderDef::floor(0.0))?;
//! world.shatter(&pieces, &ShatterDef::default().transform(Transform::at([0.0, 0.5, 0.0])))?;
//!
//! let mut frame = DrawList::default();
//! while !world.is_still() {
//!     world.step();
//!     for event in world.events() {
//!         if let EventKind::Hit(hit) = event.kind {
//!             println!("clack at {:?}, {} m/s", event.position, hit.speed);
//!         }
//!     }
//!     world.draw(&mut frame); // for your renderer
//! }
//! assert_eq!(frame.meshes.len(), pieces.pieces().len());
//! # Ok::<(), flinders::Error>(())
//! ```

#![no_std]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

#[macro_use]
mod definition;
#[macro_use]
mod setters;
#[macro_use]
mod stored;

mod body;
mod classic;
mod collide;
mod context;
mod decal;
mod draw;
mod effect;
mod error;
mod event;
mod flight;
mod force;
mod fracture;
mod geometry;
mod id;
mod mesh;
mod morph;
mod object;
mod query;
mod replay;
mod ribbon;
mod rules;
mod salvage;
mod settings;
mod shatter;
mod simd;
mod space;
mod span;
mod sprite;
mod structure;
mod substance;
mod time;
pub mod track;
mod transform;
mod world;

pub use classic::{ClassicFlight, ClassicLaunch, ClassicLayer};
pub use collide::{ColliderDef, ColliderInfo, Meets};
pub use decal::{Decal, Seek};
pub use definition::keys;
pub use draw::{
    Batch, BatchVertex, Batcher, DecalVertex, DrawContents, DrawDecal, DrawLight, DrawList, DrawMesh, DrawRibbon,
    DrawSprite, DrawStyle, Geometry, Instance, Instancer, MeshHit, RibbonPoint, SpriteFacing, Viewpoint,
};
pub use effect::{Aim, Curve, Effect, EffectDef, EmitDef, EmitShape, EndsOn, Facing, Layer, LayerLook, Tuning};
pub use error::Error;
pub use event::{EndCause, Event, EventKind, Hit, Loss, OnceFilter};
pub use flight::{Blast, Flight};
pub use force::{Force, ForceKind};
pub use fracture::{Crack, Cut, CutDef, Fracture, Neighbour, Piece, PieceHull};
pub use id::{ColliderId, FlightId, LaunchId, ObjectId, RobotId, SequenceId};
pub use mesh::{Blend, Glow, Material, Mesh, MeshBuilder, Section, SourceMaterial, Texture, Vertex, Wrap};
pub use morph::{
    ClassicTarget, Interpolation, MorphAnimation, MorphRules, MorphTarget, MorphTrack, Morpher, blend_classic,
};
pub use object::{MorphDef, ObjectDef, ObjectInfo, Pick, Target};
pub use query::{Found, QueryDef, RayHit};
pub use replay::{Desync, Replay, ReplayPlayer, RewindCheck};
pub use ribbon::{Ribbon, RibbonKind};
pub use rules::Rules;
pub use salvage::{RobotDef, RobotInfo, Wreck};
pub use settings::{WhenFull, WorldDef};
pub use shatter::{Lineage, ShatterDef};
pub use simd::Simd;
pub use span::Span;
pub use sprite::{Sequence, SequencePool, Sprite};
pub use structure::{Blow, Remains, StructureDef};
pub use substance::{Pattern, Substance};
pub use track::in_world::RaceMut;
pub use transform::Transform;
pub use world::{Snapshot, World};

/// Compiles and runs the examples of the README and of the guide to the library.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/debris.md")]
#[doc = include_str!("../../../docs/library.md")]
#[doc = include_str!("../../../docs/structures.md")]
struct Manual;
