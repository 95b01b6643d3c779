//! Smashes and the demo race, through the public API.

mod round;
mod smash;
