//! Flinders for C and C++. The comments on what is public here become those of `include/flinders.h`.

#[macro_use]
mod boundary;
#[macro_use]
mod handle;

pub mod classic;
pub mod collider;
pub mod console;
pub mod debris;
pub mod effect;
pub mod event;
pub mod frame;
pub mod geometry;
pub mod instance;
pub mod mesh;
pub mod morph;
pub mod object;
pub mod piece;
pub mod query;
mod race;
pub mod replay;
pub mod robot;
pub mod shatter;
pub mod snapshot;
pub mod status;
pub mod structure;
pub mod track;
pub mod vector;
pub mod world;
