//! Measures debris against its level and itself. It sees only triangles, as a renderer does, and shares no code with
//! the solver, so it can judge a peer's results too.

mod heap;
mod level;
mod piece;
pub mod scenes;
mod triangle;
mod watch;

pub use heap::{filled_twice, unheld};
pub use level::Level;
pub use piece::{Piece, Shape};
pub use watch::{Findings, Watch};
