//! The world, through its public API.

mod acting;
mod allocation;
mod bodies;
mod buried;
mod classic;
mod colliders;
mod contact;
mod decals;
mod effects;
mod flight;
mod instances;
mod motion;
mod pool;
mod ribbons;
mod salvage;
mod sequences;
mod structures;
mod support;
mod timing;
