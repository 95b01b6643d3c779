//! Still and animated sprites.

mod pool;
mod sequence;

pub use pool::SequencePool;
pub use sequence::{Sequence, Sprite};
