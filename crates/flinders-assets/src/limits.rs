//! What the readers refuse. `docs/limits.md` states each figure.

use crate::ErrorKind;
use crate::error::{Fault, Parsed};

pub(crate) const MODEL_BYTES: u64 = 2 << 30;
pub(crate) const IMAGE_BYTES: u64 = 1 << 30;
/// Of a material library or a sprite sheet's JSON.
pub(crate) const LIST_BYTES: u64 = 64 << 20;

/// A count that a file may not pass.
#[derive(Clone, Copy)]
pub(crate) struct Limit(&'static str, pub u64);

pub(crate) const TRIANGLES: Limit = Limit("triangles", flinders::Mesh::MAX_TRIANGLES as u64);
pub(crate) const VERTICES: Limit = Limit("vertices", flinders::Mesh::MAX_TRIANGLES as u64);
pub(crate) const SEGMENTS: Limit = Limit("line segments", 5_000_000);
pub(crate) const MATERIALS: Limit = Limit("materials", 100_000);
pub(crate) const NODES: Limit = Limit("nodes and instances", 5_000_000);
pub(crate) const NODE_DEPTH: Limit = Limit("levels of nodes", 100_000);
pub(crate) const BUFFER_BYTES: Limit = Limit("bytes of buffers", 4 << 30);
pub(crate) const JOINT_SETS: Limit = Limit("sets of joints on a vertex", 16);
pub(crate) const MORPH_TARGETS: Limit = Limit("morph targets", 65_535);
pub(crate) const MORPH_DELTAS: Limit = Limit("vertices in morph targets", 50_000_000);
pub(crate) const KEY_VALUES: Limit = Limit("values in weight animations", 50_000_000);
pub(crate) const IMAGE_SIDE: Limit = Limit("pixels on a side", flinders::Texture::MAX_SIDE as u64);
pub(crate) const DECODED_PIXELS: Limit = Limit("pixels in all textures", 1 << 30);
pub(crate) const TEXTURE_PIXELS: Limit = Limit("pixels in all textures, once reduced,", 1 << 28);
pub(crate) const TEXTURE_FILE_BYTES: Limit = Limit("bytes of texture files", 1 << 29);
pub(crate) const FRAMES: Limit = Limit("frames", 65_535);
pub(crate) const SAVED_BYTES: Limit = Limit("uncompressed bytes", 2 << 30);

impl Limit {
    pub(crate) fn check(self, count: impl TryInto<u64>) -> Parsed<()> {
        let (Self(what, limit), count) = (self, count.try_into().unwrap_or(u64::MAX));
        if count <= limit {
            return Ok(());
        }
        Err(Fault::new(ErrorKind::TooLarge, format_args!("{count} {what} are more than the limit of {limit}")))
    }

    /// Adds to a running total, and checks that.
    pub(crate) fn spend(self, total: &mut u64, count: impl TryInto<u64>) -> Parsed<()> {
        *total = total.saturating_add(count.try_into().unwrap_or(u64::MAX));
        self.check(*total)
    }
}

/// What a model is expected to need to be read, cut, collided with, drawn and baked. Each figure is a little over what
/// `flinders shatter` was measured to take with two million triangles, as a model and as a level.
const BYTES_PER_TRIANGLE: u64 = 850;
const BYTES_PER_VERTEX: u64 = 300;
const BYTES_PER_MORPH_DELTA: u64 = 80;
/// The system is asked once for each step of this size, so never for a small model.
const MEMORY_STEP: u64 = 256 << 20;

/// The memory that a model will need, as it is counted. Rust aborts when an allocation fails, so that much is asked
/// for first, untouched, in a way that can fail.
#[derive(Default)]
pub(crate) struct MemoryNeed(u64);

impl MemoryNeed {
    pub(crate) fn add_triangles(&mut self, count: u64) -> Parsed<()> {
        self.add_bytes(count.saturating_mul(BYTES_PER_TRIANGLE))
    }

    pub(crate) fn add_vertices(&mut self, count: u64) -> Parsed<()> {
        self.add_bytes(count.saturating_mul(BYTES_PER_VERTEX))
    }

    pub(crate) fn add_morph_deltas(&mut self, count: u64) -> Parsed<()> {
        self.add_bytes(count.saturating_mul(BYTES_PER_MORPH_DELTA))
    }

    pub(crate) fn add_bytes(&mut self, bytes: u64) -> Parsed<()> {
        let steps_before = self.0 / MEMORY_STEP;
        self.0 = self.0.saturating_add(bytes);
        if self.0 / MEMORY_STEP == steps_before {
            return Ok(());
        }
        let mut room = Vec::<u8>::new();
        let is_granted = usize::try_from(self.0).is_ok_and(|bytes| room.try_reserve_exact(bytes).is_ok());
        // An allocation that is never used may be optimised away.
        std::hint::black_box(&room);
        if is_granted {
            return Ok(());
        }
        let megabytes = self.0 / 1_000_000;
        let cause = format_args!(
            "it needs at least {megabytes} MB, at {BYTES_PER_TRIANGLE} bytes a triangle, which is past the limit of this process's memory"
        );
        Err(Fault::new(ErrorKind::TooLarge, cause))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_need_that_the_system_will_not_meet_is_refused() {
        let mut need = MemoryNeed::default();
        assert!(need.add_triangles(400_000).is_ok());
        assert_eq!(need.add_vertices(1 << 50).unwrap_err().kind, ErrorKind::TooLarge);
    }
}
