//! The files that Flinders reads and writes, and its built-in art and scenes.
//!
//! | To read | Use |
//! |---|---|
//! | glTF, OBJ and TMD models | [`Model`] |
//! | Pictures and sprite sheets | [`Image`], [`Sheet`] |
//! | Effects and scenes, presets too | [`EffectFile`], and with the default feature `scenes`, `SceneFile` |
//! | Substances | [`SubstanceFile`] |
//! | Tracks | [`TrackFile`] |
//! | Saved worlds and replays | [`Saved`] |
//!
//! `load` reads from the disk, and `read` from a [`Source`], which may be files in memory. [`Bake`]
//! writes a glTF animation, and [`Prebroken`] pieces in their places.

mod art;
mod authored;
mod cursor;
mod error;
mod files;
mod image;
mod json;
mod limits;
mod lookalike;
mod model;
mod output;
mod saved;
mod sheet;
mod source;
mod source_material;
mod text;
mod trace;
mod track;
mod wooden_crate;

#[cfg(feature = "scenes")]
pub use authored::SceneFile;
pub use authored::{EffectFile, Preview, SubstanceFile};
pub use error::{Error, ErrorKind};
pub use image::{Image, write_png};
pub use model::{Lines, Model};
pub use output::{Bake, EncodeError, OutputFile, Prebroken, mesh_to_glb, png_bytes};
pub use saved::Saved;
pub use sheet::{GridDef, Sheet};
pub use source::{Source, extension};
pub use trace::{TraceAxes, TraceDiff, TraceDiffDef, TraceDifference, write_trace_line};
pub use track::{CircuitDef, Difficulty, TrackFile};
pub use wooden_crate::wooden_crate;

/// Compiles the examples in the manual, and runs those that have a `main`.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/cutting.md")]
#[doc = include_str!("../../../docs/decals.md")]
#[doc = include_str!("../../../docs/determinism.md")]
#[doc = include_str!("../../../docs/effects.md")]
#[doc = include_str!("../../../docs/formats.md")]
#[doc = include_str!("../../../docs/morph.md")]
#[doc = include_str!("../../../docs/motion.md")]
#[doc = include_str!("../../../docs/replays.md")]
#[doc = include_str!("../../../docs/ribbons.md")]
#[doc = include_str!("../../../docs/salvage.md")]
#[doc = include_str!("../../../docs/scenes.md")]
#[doc = include_str!("../../../docs/tracks.md")]
struct Manual;
