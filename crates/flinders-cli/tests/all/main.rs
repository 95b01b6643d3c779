//! The command line, run as a user runs it.

mod effects;
mod hits;
mod outputs;
mod shatter;
mod tracks;
