//! The player, driven by scripted input with no window.

mod files;
mod race;
mod salvage;
mod script;
mod solid;
mod time;
