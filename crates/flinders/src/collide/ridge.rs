//! The edges of a mesh that stand out, which are the only ones that a body can touch.

use alloc::{vec, vec::Vec};
use core::hint::select_unpredictable as select;

use flinders_body::Vec3;
use flinders_math::{ONE, Stream, Vector};
use hashbrown::hash_table::{Entry, HashTable};

use super::facet::{Facet, Triangle};

const NEXT: [usize; 3] = [1, 2, 0];
/// A fold that rises by less than one in this many is flat: a millimetre under a piece of a metre.
const FLAT: f32 = 400.0;
/// One that rises by less than one in this many is gentle: it goes less than 2% of a piece's size into it.
const GENTLE: f32 = 14.0;

/// A bit for each edge of a triangle that stands out from the front, and then three for the back.
#[derive(Clone, Copy)]
pub(super) struct Ridges {
    all: u8,
    sharp: u8,
    /// A wider piece would lie across so many gentle folds that they add up.
    widest: u32,
}

impl Ridges {
    /// Those that a piece of some width, in world units, could feel.
    #[inline(always)]
    pub(super) fn felt_by(self, width: i64) -> u8 {
        if width <= self.widest.into() { self.sharp } else { self.all }
    }

    /// Notes what is across an edge: `run` out in the triangle's plane, and `rise` in front of it.
    #[inline(always)]
    fn fold(&mut self, edge: usize, run: f32, rise: f32) {
        let (is_flat, is_gentle) = (rise.abs() <= Facet::ERROR as f32 + run.abs() / FLAT, GENTLE * rise.abs() < run);
        let hidden = select(is_flat, select(run > 0.0, 0o11, 0), select(rise > 0.0, 0o01, 0o10));
        self.all &= !(hidden << edge);
        self.sharp &= !(select(is_gentle, 0o11, hidden) << edge);
        let widest = (run * run / (10.0 * rise.abs() + 1.0)) as u32;
        self.widest = self.widest.min(select(is_gentle & !is_flat, widest, u32::MAX));
    }
}

pub(super) fn ridges(triangles: &[Triangle], facets: &[Facet]) -> Vec<Ridges> {
    let mut ridges = vec![Ridges { all: 0o77, sharp: 0o77, widest: u32::MAX }; triangles.len()];
    // Each edge that has met no other yet: its hash, its triangle and its place there.
    let mut unpaired = HashTable::<(u64, u32, u8)>::new();
    for (index, triangle) in triangles.iter().enumerate() {
        let mix = |[x, y, z]: [i32; 3]| Stream::new((x as u64) << 40 ^ (y as u64) << 20 ^ z as u64).next_u64();
        let hashes = [mix(triangle[0]), mix(triangle[1]), mix(triangle[2])];
        for edge in 0..3 {
            let (from, to) = (triangle[edge], triangle[NEXT[edge]]);
            let hash = hashes[edge].wrapping_add(hashes[NEXT[edge]]);
            let is_same = |&(_, other, edge): &(u64, u32, u8)| {
                let ends = (triangles[other as usize][edge as usize], triangles[other as usize][NEXT[edge as usize]]);
                ends == (to, from) || ends == (from, to)
            };
            let (_, other, its_edge) = match unpaired.entry(hash, is_same, |known| known.0) {
                Entry::Occupied(entry) => entry.remove().0,
                Entry::Vacant(entry) => {
                    entry.insert((hash, index as u32, edge as u8));
                    continue;
                }
            };
            let (other, its_edge) = (other as usize, its_edge as usize);
            let offset = |point: [i32; 3]| Vector::from(point) - from.into();
            let float = |Vector { x, y, z }| Vec3::new(x as f32, y as f32, z as f32);
            let along = float(offset(to)).try_normalize().unwrap_or_default();
            let its_along = if triangles[other][its_edge] == from { along } else { -along };
            for (own, edge, along, beyond) in [
                (index, edge, along, offset(triangles[other][NEXT[NEXT[its_edge]]])),
                (other, its_edge, its_along, offset(triangle[NEXT[NEXT[edge]]])),
            ] {
                let normal = facets[own].normal;
                let run = along.cross(Vec3::from_units(normal, 1.0 / ONE as f32)).dot(float(beyond));
                ridges[own].fold(edge, run, beyond.along(normal.into()) as f32);
            }
        }
    }
    ridges
}
