//! The demo race that `flinders race` and `flinders play race` show. A game has cars of its own, and needs only
//! [`flinders::track`].
//!
//! - A [`DemoRace`] drives cars round any track, and a [`RaceDisplay`] shows how they are doing.
//! - [`track_map()`] draws a track from above, with its problems.

mod display;
mod race;
mod track_map;

pub use race::{DemoRace, DemoRaceDef, RaceControls, RaceDisplay, built_in_track};
pub use track_map::track_map;
