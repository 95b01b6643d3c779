//! The edges of a mesh that stand out, which are the only ones that a body can touch.

use alloc::{vec, vec::Vec};

use flinders_math::{Stream, Vector};
use hashbrown::hash_table::{Entry, HashTable};

use super::facet::{Facet, Triangle};

const NEXT: [usize; 3] = [1, 2, 0];
/// A fold that rises by less than one in this many is flat: a millimetre under a piece of a metre.
const FLAT: i64 = 400;
/// One that rises by less than one in this many is gentle: it goes less than 2% of a piece's size into it.
const GENTLE: i64 = 14;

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
    fn fold(&mut self, edge: usize, run: i64, rise: i64) {
        let hidden = match rise.abs() <= Facet::ERROR + run.abs() / FLAT {
            true if run > 0 => 0o11,
            true => 0,
            false if rise > 0 => 0o01,
            false => 0o10,
        };
        let is_gentle = GENTLE * rise.abs() < run;
        self.all &= !(hidden << edge);
        self.sharp &= !(if is_gentle { 0o11 } else { hidden } << edge);
        if is_gentle && hidden != 0o11 {
            self.widest = self.widest.min((run / rise.abs() * run / 10).min(u32::MAX.into()) as u32);
        }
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
            let (own, other) = ((index, edge), (other as usize, its_edge as usize));
            for [(own, edge), (other, its_edge)] in [[own, other], [other, own]] {
                let beyond = Vector::from(triangles[other][NEXT[NEXT[its_edge]]]);
                ridges[own].fold(edge, run(&triangles[own], &facets[own], edge, beyond), facets[own].height(beyond));
            }
        }
    }
    ridges
}

/// How far a point is out beyond an edge, in its triangle's plane.
#[inline(always)]
fn run(triangle: &Triangle, facet: &Facet, edge: usize, beyond: Vector) -> i64 {
    let (from, to) = (Vector::from(triangle[edge]), Vector::from(triangle[NEXT[edge]]));
    let float = |vector: Vector| flinders_body::Vec3::new(vector.x as f32, vector.y as f32, vector.z as f32);
    let outwards = float(to - from).cross(float(facet.normal.into()) * 1e-9).try_normalize().unwrap_or_default();
    outwards.dot(float(beyond - from)) as i64
}
