//! The simulation, through its public API.

mod batch;
mod cut;
mod morph;
mod solid;
mod track;
