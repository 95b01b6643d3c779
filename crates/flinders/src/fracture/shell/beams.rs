//! In a dense model, rays that run close together share one answer.

use flinders_math::Vector;
use hashbrown::HashMap;

/// With more triangles than this, a ray for each point is most of the time that a cut takes.
const DENSE: usize = 100_000;
/// Rays share if they never part by more than their clear length over this.
const NARROWNESS: i64 = 4;

#[derive(Clone, Copy)]
struct Ray {
    from: Vector,
    along: Vector,
    clear: i64,
}

pub(super) struct Beams {
    /// Of the side of a cell. `None` if the model is not dense.
    cell_bits: Option<u32>,
    /// The last ray cast from each cell, for each part and rough direction.
    latest: HashMap<(Vector, u32, [bool; 3]), Ray>,
}

impl Beams {
    pub(super) fn new(triangles: usize, thickness: i64) -> Self {
        Self { cell_bits: (triangles > DENSE).then(|| (thickness / 2).max(1).ilog2()), latest: HashMap::new() }
    }

    /// What `cast` gives for this ray, or gave for one beside it.
    pub(super) fn clear_fraction(&mut self, from: Vector, along: Vector, part: u32, cast: impl FnOnce() -> i64) -> i64 {
        let Some(bits) = self.cell_bits else { return cast() };
        let key = (from.map(|value| value >> bits), part, along.to_array().map(i64::is_negative));
        let is_beside = |ray: &&Ray| {
            let (start, width) = (from - ray.from, ray.along.scale(ray.clear).max_abs() / NARROWNESS);
            start.max_abs() < width && (start + (along - ray.along).scale(ray.clear)).max_abs() < width
        };
        if let Some(ray) = self.latest.get(&key).filter(is_beside) {
            return ray.clear;
        }
        let clear = cast();
        self.latest.insert(key, Ray { from, along, clear });
        clear
    }
}
