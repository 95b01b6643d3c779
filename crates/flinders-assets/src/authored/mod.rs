//! The files that people write: effects, scenes, substances and tracks, in TOML.
//!
//! A file is parsed into [`node`]s that know their [`place`]. Its [`tables`] are declared with `serde` and
//! `schemars`, and the [`schema`] that they give is what a file is [`check`]ed against, what editors
//! use and what the manual's tables are made from. So those cannot disagree.

mod check;
mod effect;
mod library;
mod look;
mod node;
mod place;
mod preview;
#[cfg(feature = "scenes")]
mod prop;
#[cfg(feature = "scenes")]
mod scene;
mod schema;
mod substance;
mod tables;
mod track;

pub use effect::EffectFile;
pub use preview::Preview;
#[cfg(feature = "scenes")]
pub use scene::SceneFile;
pub use substance::SubstanceFile;
pub(crate) use track::{is_track, read_track, track_schema};
