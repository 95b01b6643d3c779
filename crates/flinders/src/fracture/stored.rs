//! A fracture's pieces as a file holds them, so that a later cutter cannot change them.

use alloc::vec::Vec;

use flinders_math::{ONE, Vector};
use serde::{Deserialize, Serialize};

use super::assemble::{Assembly, weigh_pieces};
use super::geometry::{doubled_area, triangle_at};
use super::mass::Moments;
use super::physical::Matter;
use super::{Crack, Fracture, Makeup, Neighbour, Piece, Recipe, RestShape, classic};
use crate::Mesh;
use crate::error::{Error, at_most};
use crate::mesh::{COORDINATE_BITS, StoredMesh};
use crate::stored::{Assets, Store};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredPieces {
    mesh: StoredMesh,
    /// Their triangles follow one another in the mesh.
    pieces: Vec<StoredPiece>,
    makeup: <Makeup as Store>::Stored,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredPiece {
    surface_triangles: u32,
    inside_triangles: u32,
    faces: Vec<u32>,
    body: RestShape,
    substance: u32,
    is_solid: bool,
    /// Each with the area that they share.
    neighbours: Vec<(u32, f64)>,
    /// The first triangle of each and the one after its last, counted within the piece, and the neighbour.
    cracks: Vec<[u32; 3]>,
}

impl StoredPieces {
    pub(crate) fn of(fracture: &Fracture, assets: &mut Assets) -> Self {
        let store = |piece: &Piece| StoredPiece {
            surface_triangles: piece.first_inside - piece.triangles.start,
            inside_triangles: piece.triangles.end - piece.first_inside,
            faces: piece.faces.clone(),
            body: piece.body,
            substance: piece.matter.substance,
            is_solid: piece.is_solid(),
            neighbours: piece.neighbours().iter().map(|it| (it.piece, it.area)).collect(),
            cracks: Vec::from_iter(piece.cracks().iter().map(|Crack { triangles, neighbour }| {
                [triangles.start - piece.triangles.start, triangles.end - piece.triangles.start, *neighbour]
            })),
        };
        let (mesh, makeup) = (StoredMesh::of(fracture.mesh(), &mut assets.textures), fracture.makeup().store(assets));
        Self { mesh, pieces: fracture.pieces().iter().map(store).collect(), makeup }
    }

    pub(crate) fn restore(self, source: &Mesh, recipe: &Recipe, assets: &Assets) -> Result<Fracture, Error> {
        recipe.check()?;
        at_most("stored pieces", self.pieces.len(), Fracture::MAX_PIECES as usize)?;
        let (mesh, makeup) = (self.mesh.restore_pieces(&assets.textures)?, assets.read::<Makeup>(&self.makeup)?);
        let length = |piece: &StoredPiece| u64::from(piece.surface_triangles) + u64::from(piece.inside_triangles);
        let agree = self.pieces.iter().map(length).sum::<u64>() == mesh.triangles().len() as u64
            && self.pieces.iter().all(|piece| piece.suits(source) && piece.fits(self.pieces.len(), &makeup))
            && mesh.data().exponent == source.data().exponent
            && mesh.materials().len() >= source.materials().len();
        if !agree {
            return Err(Error::Invalid("the stored pieces do not agree with their model"));
        }
        let mut end = 0;
        let restore = |StoredPiece {
                           surface_triangles,
                           inside_triangles,
                           faces,
                           body,
                           substance,
                           is_solid,
                           neighbours,
                           cracks,
                       }| {
            let (start, first_inside) = (end, end + surface_triangles);
            end = first_inside + inside_triangles;
            let surface = &mesh.triangles()[start as usize..first_inside as usize];
            let doubled_area = surface.iter().map(|&corners| doubled_area(triangle_at(&mesh, corners))).sum();
            let exponent = mesh.data().exponent;
            let all = &mesh.triangles()[start as usize..end as usize];
            let crack = |[from, to, neighbour]: [u32; 3]| Crack { triangles: start + from..start + to, neighbour };
            let matter = Matter {
                substance,
                is_solid,
                volume: Moments::of::<false>(&mesh.data().positions, all, true).amount,
                mass: 0.0,
                neighbours: Vec::into_iter(neighbours).map(|(piece, area)| Neighbour { piece, area }).collect(),
                cracks: Vec::into_iter(cracks).map(crack).collect(),
            };
            Piece { triangles: start..end, faces, weight: 0, body, first_inside, doubled_area, exponent, matter }
        };
        let mut pieces: Vec<_> = self.pieces.into_iter().map(restore).collect();
        weigh_pieces(&mut pieces);
        Ok(Fracture::of(source, recipe, makeup, Assembly { mesh, pieces }))
    }
}

impl StoredPiece {
    fn fits(&self, piece_count: usize, makeup: &Makeup) -> bool {
        let end = self.surface_triangles.saturating_add(self.inside_triangles);
        let is_there = |piece: u32| (piece as usize) < piece_count;
        let is_inside = |from, to| self.surface_triangles <= from && from <= to && to <= end;
        (self.substance as usize) < makeup.substances.len()
            && self.neighbours.iter().all(|&(piece, area)| is_there(piece) && (0.0..f64::MAX).contains(&area))
            && self.cracks.iter().all(|&[from, to, piece]| is_there(piece) && is_inside(from, to))
    }

    fn suits(&self, source: &Mesh) -> bool {
        let RestShape { centre, radius, rests } = self.body;
        let is_unit = |down: [i32; 3]| Vector::from(down).length() <= ONE + ONE / 64;
        self.faces.iter().all(|&face| face < source.face_count())
            && Vector::from(centre).max_abs() <= 2 << COORDINATE_BITS
            && radius >= 0
            && rests.iter().all(|rest| is_unit(rest.down) && rest.depth >= 0)
    }
}

impl Fracture {
    /// The pieces of a format 1 file, which holds only their recipe. It took every classic face in
    /// the order of its own corners. The modern cuts that it names must keep their shapes for good.
    pub(crate) fn of_format_1(source: &Mesh, recipe: &Recipe) -> Result<Self, Error> {
        Self::cut_in_order(source, recipe, Makeup::default(), classic::Order::Face)
    }
}
