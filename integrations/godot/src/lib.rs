//! Flinders as a Godot 4 add-on. The doc comments of its classes are their pages in the editor's help.

mod breakable;
mod collider;
mod convert;
mod editor;
mod effects;
mod emitter;
mod gather;
mod level;
mod painter;
mod paints;
mod preview;
mod shapes;
mod simulation;
mod standing;
mod world;

use godot::prelude::*;

struct Flinders;

#[gdextension]
// SAFETY: this is the entry point that Godot calls, and the add-on's GDScript does not touch Rust's memory.
unsafe impl ExtensionLibrary for Flinders {}

type Result<T> = std::result::Result<T, flinders_host::Error>;

/// Gives what worked, or else reports why not as one of the node's errors.
fn reported<T>(node: &Gd<impl Inherits<Node>>, result: Result<T>) -> Option<T> {
    result.inspect_err(|error| godot_error!("{}: {error}", node.upcast_ref::<Node>().get_name())).ok()
}
