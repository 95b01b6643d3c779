//! Which pieces stand, and which of their triangles can be seen.

use alloc::{boxed::Box, sync::Arc, vec, vec::Vec};
use core::ops::Range;

use flinders_math::{Digest, Digester};
use once_cell::race::OnceBox;

use crate::error::{Error, check_index};
use crate::stored::{Assets, Loader, Store};
use crate::{Fracture, Mesh};

/// What stands of a structure at one moment. It never changes, and is cheap to clone.
///
/// Everything is in the model's coordinates: the object's transform puts it in the world.
#[derive(Clone, Debug)]
pub struct Remains(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    fracture: Fracture,
    standing: Bits,
    /// The rest follows from those. This is of the fracture's triangles.
    shown: Bits,
    count: u32,
    /// Of what stands, and of all.
    weights: [u64; 2],
    key: u64,
    /// Made when it is first asked for, so that a hit does not pay for all that stands.
    mesh: OnceBox<Mesh>,
}

#[derive(Clone, Debug)]
struct Bits(Vec<u64>);

impl Bits {
    fn all(count: usize) -> Self {
        let mut bits = Self(vec![u64::MAX; count / 64 + 1]);
        bits.0[count / 64] = (1 << (count % 64)) - 1;
        bits
    }

    #[inline(always)]
    fn has(&self, index: u32) -> bool {
        self.0.get(index as usize / 64).is_some_and(|word| word >> (index % 64) & 1 != 0)
    }

    fn set(&mut self, range: Range<u32>, is_on: bool) {
        for index in range {
            let word = &mut self.0[index as usize / 64];
            *word = *word & !(1 << (index % 64)) | u64::from(is_on) << (index % 64);
        }
    }

    fn iter(&self) -> impl Iterator<Item = u32> + Clone {
        (0..64 * self.0.len() as u32).filter(|&index| self.has(index))
    }
}

impl Remains {
    pub(super) fn whole(fracture: &Fracture) -> Self {
        let (pieces, mut shown) = (fracture.pieces(), Bits::all(fracture.mesh().triangles().len()));
        pieces.iter().flat_map(|piece| piece.cracks()).for_each(|crack| shown.set(crack.triangles.clone(), false));
        let weight = pieces.iter().map(|piece| piece.weight).sum();
        Self::of(fracture, Bits::all(pieces.len()), shown, pieces.len() as u32, [weight; 2])
    }

    fn of(fracture: &Fracture, standing: Bits, shown: Bits, count: u32, weights: [u64; 2]) -> Self {
        let (key, fracture) = (Digester::of(&(fracture, &standing.0)), fracture.clone());
        Self(Arc::new(Shared { fracture, standing, shown, count, weights, key, mesh: OnceBox::new() }))
    }

    pub(super) fn without(&self, gone: &[u32]) -> Self {
        let Shared { fracture, standing, shown, count, weights, .. } = &*self.0;
        let (mut standing, mut shown, mut count, mut weights) = (standing.clone(), shown.clone(), *count, *weights);
        for &index in gone {
            if !standing.has(index) {
                continue;
            }
            let piece = &fracture.pieces()[index as usize];
            standing.set(index..index + 1, false);
            shown.set(piece.triangles(), false);
            (count, weights[0]) = (count - 1, weights[0] - piece.weight);
            for neighbour in piece.neighbours().iter().filter(|neighbour| standing.has(neighbour.piece)) {
                let cracks = fracture.pieces()[neighbour.piece as usize].cracks().iter();
                cracks
                    .filter(|crack| crack.neighbour == index)
                    .for_each(|crack| shown.set(crack.triangles.clone(), true));
            }
        }
        Self::of(fracture, standing, shown, count, weights)
    }

    /// The pieces of the whole. [`Fracture::hull`] gives the hull of each that stands, for a host's own physics.
    pub fn fracture(&self) -> &Fracture {
        &self.0.fracture
    }

    /// The index of each piece that stands, in order.
    pub fn pieces(&self) -> impl Iterator<Item = u32> + Clone {
        self.0.standing.iter()
    }

    /// Whether a piece stands.
    #[inline]
    pub fn has(&self, piece: u32) -> bool {
        self.0.standing.has(piece)
    }

    /// How many stand.
    pub fn count(&self) -> u32 {
        self.0.count
    }

    /// Their share of the volume, from 0 to 1; or of the area, if no piece is solid.
    pub fn share(&self) -> f32 {
        (self.0.weights[0] as f64 / self.0.weights[1].max(1) as f64) as f32
    }

    /// Its surface, with no face that two standing pieces hide. Until a piece has gone it is the model itself.
    pub fn mesh(&self) -> &Mesh {
        if self.is_whole() {
            return self.fracture().source();
        }
        self.0.mesh.get_or_init(|| Box::new(self.fracture().mesh().part(self.0.shown.iter())))
    }

    /// The same for the same shape. Compare it to learn whether a step or a restore has changed it.
    pub fn key(&self) -> u64 {
        self.0.key
    }

    /// Whether it has lost no piece.
    pub fn is_whole(&self) -> bool {
        self.0.count as usize == self.fracture().pieces().len()
    }

    /// Whether a triangle of the fracture is on its surface.
    #[inline(always)]
    pub(crate) fn shows(&self, triangle: u32) -> bool {
        self.0.shown.has(triangle)
    }
}

impl Digest for Remains {
    fn digest(&self, digester: &mut Digester) {
        digester.word(self.0.key);
    }
}

impl Store for Remains {
    /// With the pieces that have gone.
    type Stored = (<Fracture as Store>::Stored, Vec<u32>);

    fn store(&self, assets: &mut Assets) -> Self::Stored {
        let gone = (0..self.fracture().pieces().len() as u32).filter(|&piece| !self.has(piece));
        (self.fracture().store(assets), gone.collect())
    }

    fn restore((fracture, gone): &Self::Stored, loader: &mut Loader<'_>) -> Result<Self, Error> {
        let fracture = Fracture::restore(fracture, loader)?;
        gone.iter().try_for_each(|&piece| check_index("stored piece", piece, fracture.pieces().len()))?;
        Ok(Self::whole(&fracture).without(gone))
    }
}
