//! Rollback, saved worlds, replays and traces.

mod between;
mod contents;
mod damage;
mod fixtures;
mod game;
mod kit;
mod presets;
mod replays;
mod rollback;
mod soak;
mod structures;
mod traces;
