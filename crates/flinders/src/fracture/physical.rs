//! What a physics engine needs of a piece: its mass, its inertia, its hull and what it touches.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use flinders_body::{ShapeBuilder, Shapes};
use flinders_math::{ConvexHull, Digest, Digester, Vector};
use flinders_solid::NONE;
use hashbrown::HashMap;

use super::geometry::Bounds;
use super::mass::Moments;
use super::{Assembly, Fracture, Makeup, Piece, Recipe};
use crate::{Mesh, Simd, Substance};

/// A piece of a surface with no thickness weighs as if the model's diagonal were this many times its thickness.
const THINNEST: f64 = 400.0;

/// A piece that another touches.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neighbour {
    /// Its index among [`Fracture::pieces`].
    pub piece: u32,
    /// The area that they share, in the model's units.
    pub area: f64,
}

/// A flat inside face of a piece, and a neighbour that lies against it.
///
/// A face that several neighbours cover is listed once for each, in a row. It is hidden while they are all in place.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crack {
    /// Among those of [`Fracture::mesh`].
    pub triangles: Range<u32>,
    /// An index among [`Fracture::pieces`].
    pub neighbour: u32,
}

/// The convex hull of a piece, about its [centre](Piece::centre).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PieceHull {
    /// In the model's units and axes.
    pub points: Vec<[f32; 3]>,
    /// Anticlockwise from outside. A flat hull has each twice, back to back.
    pub triangles: Vec<[u32; 3]>,
}

/// All that a piece has beyond its triangles.
#[derive(Clone, Debug, Default)]
pub(crate) struct Matter {
    /// An index into the makeup's substances.
    pub substance: u32,
    pub is_solid: bool,
    /// In stored units.
    pub volume: f64,
    /// In kilograms, at the model's own size.
    pub mass: f64,
    pub neighbours: Vec<Neighbour>,
    pub cracks: Vec<Crack>,
}

impl Digest for Matter {
    fn digest(&self, digester: &mut Digester) {
        // The volume and the mass follow from the mesh.
        (self.substance, self.is_solid, self.neighbours.len() as u64).digest(digester);
        self.neighbours.iter().for_each(|it| (it.piece, it.area.to_bits()).digest(digester));
        self.cracks.iter().for_each(|it| (it.triangles.start, it.triangles.end, it.neighbour).digest(digester));
    }
}

/// Gives each piece its mass and its weight among the others. A solid one must have its volume.
pub(super) fn weigh(pieces: &mut [Piece], source: &Mesh, recipe: &Recipe, makeup: &Makeup) {
    let diagonal = Bounds::of_mesh(source).diagonal() as f64;
    let thickness = f64::from(recipe.surface().map_or(0, |cut| cut.thickness)).max(diagonal / THINNEST);
    let metre = makeup.metre(source);
    for Piece { matter, doubled_area, .. } in &mut *pieces {
        matter.volume = if matter.is_solid { matter.volume } else { *doubled_area as f64 / 2.0 * thickness }.max(1.0);
        let density = f64::from(makeup.substances[matter.substance as usize].density);
        matter.mass = density * matter.volume / (metre * metre * metre);
    }
    // A piece from the middle of a solid has none of its surface.
    if pieces.iter().any(|piece| piece.matter.is_solid) {
        let scale = (1u64 << 40) as f64 / pieces.iter().map(|piece| piece.matter.volume).sum::<f64>();
        pieces.iter_mut().for_each(|piece| piece.weight = ((piece.matter.volume * scale) as u64).max(1));
    }
}

/// What the pieces collide as.
pub(super) fn shapes_of(Assembly { mesh, pieces, .. }: &Assembly, makeup: &Makeup) -> Shapes {
    let (mut shapes, unit) = (ShapeBuilder::new(Simd::default().or_baseline(), pieces.len()), f64::from(Shapes::UNIT));
    // A point has a vertex for each way in which it is shaded, and is wanted once.
    let (mut points, mut numbers, mut of_vertex) =
        (Vec::new(), HashMap::new(), vec![(NONE, 0); mesh.data().positions.len()]);
    for (piece, index) in pieces.iter().zip(0..) {
        points.clear();
        numbers.clear();
        let mut number = |vertex: u32| {
            let (known, position) = (&mut of_vertex[vertex as usize], mesh.data().positions[vertex as usize]);
            if known.0 != index {
                let added = || {
                    points.push((Vector::from(position) - piece.body.centre.into()).narrow());
                    points.len() as u32 - 1
                };
                *known = (index, *numbers.entry(position).or_insert_with(added));
            }
            known.1
        };
        let triangles = &mesh.triangles()[piece.triangles.start as usize..piece.triangles.end as usize];
        let triangles = triangles.iter().map(|&[a, b, c]| [number(a), number(b), number(c)]).collect();
        let density = f64::from(makeup.substances[piece.matter.substance as usize].density);
        shapes.add(&points, triangles, (density * piece.matter.volume * (unit * unit * unit)) as f32);
    }
    shapes.finish()
}

impl Piece {
    /// Whether it is closed round a part of the model's volume, and not a part of its surface.
    pub fn is_solid(&self) -> bool {
        self.matter.is_solid
    }

    /// In the model's units. For a piece of a surface it is the area times the thickness.
    pub fn volume(&self) -> f64 {
        libm::ldexp(self.matter.volume, 3 * self.exponent)
    }

    /// In kilograms, at the size that the model was cut at.
    pub fn mass(&self) -> f64 {
        self.matter.mass
    }

    /// The pieces that it touches, in order. Only a solid cut finds them.
    pub fn neighbours(&self) -> &[Neighbour] {
        &self.matter.neighbours
    }

    /// Its faces that lie against other pieces. Its other inside faces close a hole or line a hollow.
    pub fn cracks(&self) -> &[Crack] {
        &self.matter.cracks
    }
}

impl Fracture {
    /// What the model is made of, with all that the cut overrode. There is at least one.
    pub fn substances(&self) -> &[Substance] {
        &self.makeup().substances
    }

    /// What one of its pieces is made of. This and the next two panic if given another fracture's piece.
    pub fn substance(&self, piece: &Piece) -> &Substance {
        &self.substances()[piece.matter.substance as usize]
    }

    /// A piece's inertia tensor about its [centre](Piece::centre), in kilograms and the model's units and axes.
    pub fn inertia(&self, piece: &Piece) -> [[f64; 3]; 3] {
        let moments = Moments::of::<true>(&self.mesh().data().positions, self.triangles_of(piece), piece.is_solid());
        let scale = libm::ldexp(piece.mass(), 2 * piece.exponent);
        moments.inertia(piece.body.centre.map(f64::from)).map(|row| row.map(|entry| entry * scale))
    }

    /// A piece's convex hull, or the nearest to it with no more than so many points, which is taken to be at least 4.
    pub fn hull(&self, piece: &Piece, most_points: usize) -> PieceHull {
        let (mesh, centre) = (self.mesh(), piece.body.centre);
        let at = |&vertex: &u32| mesh.data().positions[vertex as usize];
        let points: Vec<_> = self.triangles_of(piece).as_flattened().iter().map(at).collect();
        // Rounding leaves points of a flat face just outside it.
        let ConvexHull { vertices, triangles, .. } =
            ConvexHull::new(&points, most_points, f64::from(piece.body.radius) / 10_000.0);
        let place =
            |&index: &u32| mesh.to_model_units([0, 1, 2].map(|axis| points[index as usize][axis] - centre[axis]));
        let renumber = |index: u32| vertices.partition_point(|&vertex| vertex < index) as u32;
        let triangles = triangles.iter().map(|corners| corners.map(renumber)).collect();
        PieceHull { points: vertices.iter().map(place).collect(), triangles }
    }

    pub(super) fn triangles_of(&self, piece: &Piece) -> &[[u32; 3]] {
        &self.mesh().triangles()[piece.triangles.start as usize..piece.triangles.end as usize]
    }
}
