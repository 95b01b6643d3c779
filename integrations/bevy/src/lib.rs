//! Breaks Bevy meshes and scenes into pieces that bounce off the level, the same on every machine.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_flinders::prelude::*;
//!
//! App::new().add_plugins((DefaultPlugins, FlindersPlugin::default())).add_systems(Startup, setup).add_systems(Update, smash).run();
//!
//! fn setup(mut commands: Commands, assets: Res<AssetServer>) {
//!     commands.spawn((WorldAssetRoot(assets.load("level.glb#Scene0")), DebrisCollider::default()));
//!     commands.spawn((WorldAssetRoot(assets.load("crate.glb#Scene0")), Breakable::default()));
//! }
//!
//! fn smash(mut commands: Commands, keys: Res<ButtonInput<KeyCode>>, crates: Query<Entity, With<Breakable>>) {
//!     if keys.just_pressed(KeyCode::Space) {
//!         crates.iter().for_each(|entity| commands.trigger(Shatter::new(entity)));
//!     }
//! }
//! ```

mod breakable;
mod collider;
mod convert;
mod draw;
mod effect;
mod emitter;
mod material;
mod message;
mod model;
mod plugin;
mod structure;
mod world;

pub use breakable::{Breakable, Broken, MadeOf, Shatter};
pub use collider::{DebrisCollider, DebrisShape};
pub use draw::{DebrisBatch, EffectLight};
pub use effect::EffectAsset;
pub use emitter::Emitter;
pub use flinders;
pub use message::{DebrisHit, EffectSound, FlindersMessage};
pub use plugin::{FlindersPlugin, FlindersSystems};
pub use structure::Holed;
pub use world::FlindersWorld;

/// What most games use.
pub mod prelude {
    pub use flinders::{
        Blast, Blow, Cut, CutDef, EmitDef, QueryDef, ShatterDef, StructureDef, Substance, Tuning, WorldDef,
    };

    pub use crate::{
        Breakable, Broken, DebrisCollider, DebrisHit, DebrisShape, EffectAsset, EffectSound, Emitter, FlindersPlugin,
        FlindersSystems, FlindersWorld, Holed, MadeOf, Shatter,
    };
}

/// Compiles the examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
