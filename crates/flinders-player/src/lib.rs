//! The interactive Flinders player: a small game on any scene, effect, model or track.
//!
//! [`Player`] knows no platform. Events and time go in; pictures and requests come out. The `window`
//! feature adds `run_in_window`, which shows one on the desktop. Under it, the command line and
//! the page is one loop, [`Run`], and one set-up for a model with no scene, [`LoneModel`].
//!
//! ```
//! use flinders_assets::Source;
//! use flinders_player::{Event, Key, Player, Settings};
//!
//! let mut player = Player::open(&Source::memory(), "green", &Settings::default())?;
//! player.advance(0.05);
//! player.handle(Event::KeyDown(Key::Character(' ')));
//! player.advance(0.05);
//! assert_eq!(player.world().steps(), 3, "the space bar pauses");
//! assert_eq!(player.draw().size(), [960, 600]);
//! # Ok::<(), flinders_player::Error>(())
//! ```

mod aim;
mod content;
mod error;
mod event;
mod hud;
mod lone_model;
mod orbit;
mod play;
mod player;
mod run;
mod settings;
mod timeline;
mod walker;
#[cfg(feature = "window")]
mod window;

pub use error::Error;
pub use event::{Button, Event, Key, Request};
pub use hud::Transport;
pub use lone_model::LoneModel;
pub use player::Player;
pub use run::{CameraChoice, ComputerRace, Length, Plan, Recorder, Run, Simulation, Smashing, Tally};
pub use settings::{Kind, Settings};
#[cfg(feature = "window")]
pub use window::{FrameTimes, run_in_window};
