//! A small headless game on Flinders: placed objects, triggers and health.
//!
//! - A [`Game`] plays a [`Scene`] with your input, and a [`Round`] plays it by its script.
//! - A [`Smash`] sets up one model of any size to be broken.

mod game;
mod round;
mod scene;
mod smash;

pub use game::{Game, Input, PropStatus, SceneError};
pub use round::Round;
pub use scene::{Backdrop, Body, Cue, Firing, Player, Prop, Scene, Solid, Trigger, View, When};
pub use smash::{Footing, Shot, Smash, SmashDef, SmashLevel, Units};
