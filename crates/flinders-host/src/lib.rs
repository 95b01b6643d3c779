//! What the layers for scene-graph engines, such as Godot and three.js, have in common.
//!
//! A layer converts its engine's types. The rules are here: how meshes become a [`Model`], how a [`Stage`] keeps a world
//! up with a scene through rollbacks, and how its pieces are drawn in the engine's own materials.

mod effect;
mod look;
mod model;
mod options;
mod shape;
mod stage;
mod surface;
mod thing;

pub use effect::{preset, read_effect};
pub use look::{Look, Paint, brightest};
pub use model::{Model, ModelBuilder, Part, Sketch, Skin};
pub use options::{Options, substance};
pub use shape::hull;
pub use stage::{Condition, Impact, Key, Moment, Stage, Told};
pub use surface::Surface;
pub use thing::{Breakable, Cuts, Thing};

/// Why something could not be done, in words for the maker of the game.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The simulation refused.
    #[error(transparent)]
    Refused(#[from] flinders::Error),
    /// An option, a mesh or a file is wrong.
    #[error("{0}")]
    Invalid(String),
}

impl From<flinders_assets::Error> for Error {
    fn from(error: flinders_assets::Error) -> Self {
        Self::Invalid(error.to_string())
    }
}

fn invalid<T>(words: impl Into<String>) -> Result<T, Error> {
    Err(Error::Invalid(words.into()))
}
