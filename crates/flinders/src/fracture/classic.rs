//! Classic shattering's walk through the sections and its quartering, which follow the published
//! description. Where that is silent, the choice is marked as a guess.

use alloc::{vec, vec::Vec};
use core::ops::Range;

use flinders_math::{Vector, shift_round};

use super::assemble::{Assembly, assemble};
use super::geometry::Bounds;
use super::quarter::quarters;
use super::recipe::ClassicCut;
use super::shell::Shell;
use super::surface::{CutSurface, Spot};
use crate::{Mesh, Section};

/// This and the next are the game's.
const FACES_IN_SECTION: usize = 32;
const GREATEST_SPAN: u32 = 1024;
/// More halvings than any coordinate has bits.
const DEEPEST: u32 = 40;

/// Guess: half the diagonal of the model's box, rounded down. A cube of side 1024 then has the
/// reference box's radius of 886.
pub(super) fn radius(mesh: &Mesh) -> u32 {
    let doubled = Bounds::of_mesh(mesh).diagonal() as u128;
    u32::try_from(scaled(doubled, mesh.data().exponent - 1)).unwrap_or(u32::MAX)
}

/// The order in which a face's four parts are taken.
#[derive(Clone, Copy)]
pub(super) enum Order {
    /// That of a console packet's corners. A mesh winds the other way: a triangle is the packet's
    /// 0, 2, 1 and a quad its 1, 0, 2, 3.
    Packet,
    /// That of the face's own corners.
    Face,
}

impl Order {
    /// Guess: a model that did not come in packets goes by its faces.
    pub(super) fn of(mesh: &Mesh) -> Self {
        if mesh.data().sections.is_empty() { Self::Face } else { Self::Packet }
    }
}

pub(super) fn cut(mesh: &Mesh, cut: &ClassicCut, order: Order) -> Assembly {
    let fraction_bits = (-mesh.data().exponent).clamp(0, 40) as u32;
    let whole = mesh.data().positions.as_flattened().iter().all(|&value| i64::from(value) % (1 << fraction_bits) == 0);
    let span = scaled(cut.radius.clamp(1, GREATEST_SPAN).into(), -mesh.data().exponent);
    let shell = Shell { offsets: Vec::new(), cards: Vec::new() };
    let mut cutter = Cutter {
        surface: CutSurface { source: mesh, positions: vec![], shell, shading: vec![], facets: vec![], piece_count: 0 },
        span: span.clamp(1, u32::MAX.into()) as i64,
        // Guess: a model that is not in whole units keeps its fractions, so that it keeps its shape.
        grain_bits: if whole { fraction_bits } else { 0 },
        most: cut.most,
        order,
        centres: Vec::new(),
    };
    for face in sections(mesh).into_iter().flat_map(|faces| faces.take(FACES_IN_SECTION)) {
        cutter.cut_face(face);
    }
    let mut assembly = assemble(&cutter.surface, None);
    for (piece, centre) in assembly.pieces.iter_mut().zip(cutter.centres) {
        // Guess: the mean of the corners, to the nearest whole unit.
        let centre = centre.map(|value| shift_round(2 * value, fraction_bits + 1) << fraction_bits);
        let corners =
            assembly.mesh.triangles()[piece.triangles.start as usize..piece.triangles.end as usize].as_flattened();
        let points: Vec<_> = corners.iter().map(|&vertex| assembly.mesh.data().positions[vertex as usize]).collect();
        piece.body = piece.body.about(centre, &points);
    }
    assembly
}

fn scaled(value: u128, exponent: i32) -> u128 {
    if exponent < 0 { value >> -exponent } else { value << exponent }
}

/// The faces of each section that breaks.
fn sections(mesh: &Mesh) -> Vec<Range<u32>> {
    let mut sections = mesh.data().sections.clone();
    if sections.is_empty() {
        // Guess: in a model without sections, each run of faces of one material is one that breaks.
        let starts = (0..mesh.face_count())
            .filter(|&face| face == 0 || mesh.face_material(face) != mesh.face_material(face - 1));
        sections.extend(starts.map(|face| (face, Section::FlatTextured)));
    }
    let ends = sections.iter().skip(1).map(|section| section.0).chain([mesh.face_count()]);
    let breaking = sections.iter().take_while(|section| section.1 == Section::FlatTextured);
    breaking.zip(ends).map(|(section, end)| section.0..end).collect()
}

struct Cutter<'a> {
    surface: CutSurface<'a>,
    span: i64,
    grain_bits: u32,
    most: u32,
    order: Order,
    centres: Vec<Vector>,
}

impl Cutter<'_> {
    fn cut_face(&mut self, face: u32) {
        let (mesh, triangles) = (self.surface.source, self.surface.source.face_triangles(face));
        let spots = |vertices: &[u32]| -> Vec<Spot> {
            let spot = |&vertex: &u32| Spot {
                position: mesh.data().positions[vertex as usize].into(),
                offset: Vector::ZERO,
                shading: mesh.data().shading[vertex as usize],
            };
            vertices.iter().map(spot).collect()
        };
        if triangles.len() <= 2 {
            return self.divide(&spots(mesh.face_corners(face)), triangles.start, 0);
        }
        // Guess: a larger polygon, which the console has none of, breaks as its triangles.
        for triangle in triangles {
            self.divide(&spots(&mesh.triangles()[triangle as usize]), triangle, 0);
        }
    }

    fn divide(&mut self, corners: &[Spot], triangle: u32, depth: u32) {
        if self.surface.piece_count == self.most {
            return;
        }
        let span = |index: usize| (corners[index].position - corners[(index + 1) % corners.len()].position).max_abs();
        if depth == DEEPEST || (0..corners.len()).all(|edge| span(edge) <= self.span) {
            let sum = corners.iter().fold(Vector::ZERO, |sum, corner| sum + corner.position);
            self.centres.push(sum.div_round(corners.len() as i64));
            return self.surface.add_piece(corners, triangle);
        }
        // Guess: midpoints round down, as a shift does.
        let bits = self.grain_bits;
        let midway = |a: Spot, b: Spot| Spot {
            position: (a.position + b.position).map(|sum| sum >> (bits + 1) << bits),
            ..a.midway(b)
        };
        // Guess: a quad's centre is midway between the midpoints of two opposite edges.
        let centre = || midway(midway(corners[0], corners[1]), midway(corners[2], corners[3]));
        let mut parts = quarters(corners, midway, centre);
        match (self.order, corners.len()) {
            (Order::Face, _) => {}
            (Order::Packet, 4) => parts.swap(0, 1),
            (Order::Packet, _) => {
                parts.swap(1, 2);
                // Guess: the middle triangle starts from the midpoint of the packet's first edge.
                parts[3].rotate_right(1);
            }
        }
        for part in parts {
            self.divide(&part, triangle, depth + 1);
        }
    }
}
