//! Cuts any triangle mesh into closed pieces that fill it once.
//!
//! The mesh may be open, non-manifold, mirrored, self-crossing or built of overlapping parts. The work has four stages:
//!
//! 1. `mend` welds it, tells sheets from solids, closes holes and hollows what is to be hollow.
//! 2. `arrange` finds the boundary of each body by winding numbers, and drops what is buried.
//! 3. `pattern` lays convex cells over each body, and `clip` cuts the body to each.
//! 4. `pieces` splits cells into islands, joins those that are too small or too many, and finds which touch.
//!
//! Only IEEE's exact operations and `libm` are used, so every machine gives the same bits. This is the geometry
//! behind `flinders::Fracture`, which is what a game should call.

#![no_std]

extern crate alloc;

mod arrange;
mod body;
mod clip;
mod edges;
mod flats;
mod mend;
mod pattern;
mod pieces;
mod polygon;
mod sets;
mod space;
mod tree;
mod welder;

use alloc::vec::Vec;
use core::ops::Range;

use flinders_math::Stream;

pub use sets::{Buckets, NONE, Sets};

use body::Bodies;
use space::{Bounds, Point, normal};

/// A mesh, with coordinates within ±2^29.
#[derive(Clone, Copy)]
pub struct Model<'a> {
    /// Its vertices.
    pub positions: &'a [[i32; 3]],
    /// The joint that each vertex follows most. Empty if it has no skin.
    pub joints: &'a [u16],
    /// Anticlockwise from the front, or mostly so.
    pub triangles: &'a [[u32; 3]],
    /// One for each triangle.
    pub facets: &'a [Facet],
    /// Compares two triangles that meet in one plane.
    pub likeness: &'a dyn Fn(u32, u32) -> Likeness,
}

/// How the second of two triangles in one plane is shaded, beside how the first would be if it reached there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Likeness {
    /// They are one face.
    Same,
    /// They are the halves of a quad, whose diagonal does not show.
    Near,
    /// A crack needs a corner where it crosses between them.
    Unlike,
}

/// What a triangle is of.
#[derive(Clone, Copy, Debug, Default)]
pub struct Facet {
    /// An index into the list of [`Stuff`].
    pub stuff: u32,
    /// Whether it can be seen through, so that an open part which has it is a sheet.
    pub cut_out: bool,
}

/// How some of a model breaks. Lengths are in the model's integers.
#[derive(Clone, Copy, Debug)]
pub struct Stuff {
    /// The shape of its pieces.
    pub pattern: Pattern,
    /// The thickness of its wall; 0 if it is solid.
    pub wall: f64,
    /// The depth that a flat sheet is given; 0 leaves it a sheet.
    pub sheet_depth: f64,
    /// How many pieces suit a model that is all of it. Bricks are counted by their size.
    pub pieces: u32,
}

/// The shape of pieces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pattern {
    /// Voronoi cells.
    Lumps,
    /// A running bond.
    Bricks {
        /// A brick's length, height and depth.
        size: [f64; 3],
        /// The most bricks. They are made larger to fit.
        most: u32,
    },
    /// Cells drawn out along each part.
    Splinters,
    /// Radial and ring cracks.
    Shards,
    /// Parted at the joints.
    Limbs,
}

/// One way to cut a [`Solid`].
#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The most pieces. With none there are as many as suit, and more for parts that stand apart.
    pub pieces: Option<u32>,
    /// Where pieces are finer. Shards spread from the first.
    pub foci: Vec<Focus>,
    /// A point and a normal: the one crack, in place of any pattern.
    pub slice: Option<[[f64; 3]; 2]>,
    /// Chooses among the ways that cracks can fall.
    pub seed: u64,
}

/// A place where pieces are finer.
#[derive(Clone, Copy, Debug)]
pub struct Focus {
    /// Where.
    pub point: [f64; 3],
    /// Pieces are three times as wide this far off.
    pub reach: f64,
}

/// The result of a cut.
#[derive(Clone, Debug, Default)]
pub struct Pieces {
    /// Neighbours share these.
    pub points: Vec<[i32; 3]>,
    /// Anticlockwise from outside their pieces.
    pub triangles: Vec<[u32; 3]>,
    /// Each is closed.
    pub pieces: Vec<Piece>,
}

/// A closed piece.
#[derive(Clone, Debug, Default)]
pub struct Piece {
    /// What most of it is of.
    pub stuff: u32,
    /// Three axes for a texture, the first along any grain.
    pub axes: [[f64; 3]; 3],
    /// Its flat faces.
    pub patches: Vec<Patch>,
    /// The model's triangles that it has some of, in order.
    pub sources: Vec<u32>,
    /// Each piece that it touches, in order, with the area that they share.
    pub neighbours: Vec<(u32, f64)>,
}

/// A flat face of a piece.
#[derive(Clone, Debug)]
pub struct Patch {
    /// Among [`Pieces::triangles`].
    pub triangles: Range<u32>,
    /// The model's triangle that it is shaded like, if it is not of the inside.
    pub source: Option<u32>,
    /// The other half of that triangle's quad, if it is shaded a little otherwise.
    pub other_half: Option<u32>,
    /// Whether it was on the outside of the model.
    pub is_exposed: bool,
    /// Of length 1.
    pub normal: [f64; 3],
    /// The pieces that cover it between them, in order.
    pub neighbours: Vec<u32>,
}

/// The parts of a model that enclose something, mended and ready to cut.
pub struct Solid<'a> {
    model: Model<'a>,
    stuffs: &'a [Stuff],
    bodies: Bodies,
    sheets: Vec<u32>,
}

impl<'a> Solid<'a> {
    /// Gives nothing if no part encloses a volume, or if the mesh crosses itself too often to work through.
    /// `pieces` is about how many there will be: it decides which parts are too small to break by themselves.
    pub fn new(model: Model<'a>, stuffs: &'a [Stuff], pieces: u32) -> Option<Self> {
        let used = model.triangles.as_flattened().iter().map(|&vertex| model.positions[vertex as usize].into());
        let tolerance = tolerance(&Bounds::around(used));
        let (parts, mut sheets) = mend::mend(&model, stuffs, tolerance);
        let mut doubtful: Vec<_> = parts.iter().flat_map(mend::Part::beside_lids).collect();
        let bodies = Bodies::new(&model, stuffs, parts, pieces, tolerance)?;
        let at = |sheet: u32| model.triangles[sheet as usize].map(|vertex| model.positions[vertex as usize].into());
        // A lid or a fold that passes in front of a face leaves no volume behind it, but the face can still be seen.
        doubtful.extend(bodies.left_out());
        let is_covered = bodies.covered(model.triangles.len());
        doubtful.retain(|&triangle| !is_covered[triangle as usize]);
        doubtful.sort_unstable();
        doubtful.dedup();
        let is_sliver = |corners: [Point; 3]| normal(corners).length() < 1e4 * tolerance * tolerance;
        sheets.extend(doubtful.into_iter().filter(|&triangle| !is_sliver(at(triangle)) && bodies.miss(at(triangle))));
        sheets.sort_unstable();
        sheets.dedup();
        if bodies.list.iter().all(|body| stuffs[body.stuff as usize].pattern != Pattern::Shards) {
            sheets.retain(|&sheet| !bodies.bury(at(sheet)));
        }
        Some(Self { model, stuffs, bodies, sheets })
    }

    /// The model's triangles that enclose nothing, in order, less those that are buried. No piece has all of one.
    pub fn sheets(&self) -> &[u32] {
        &self.sheets
    }

    /// The area of its boundary.
    pub fn area(&self) -> f64 {
        self.bodies.list.iter().map(|body| body.area).sum()
    }

    /// Cuts it.
    pub fn cut(&self, plan: &Plan) -> Pieces {
        let counts = self.counts(plan);
        let cells = counts.iter().sum::<u32>() as usize;
        let mut faces = self.bodies.faces.with_room(12 * cells);
        let mut islands = pieces::Islands::new(&self.model, self.bodies.tolerance, cells);
        let mut budgets = Vec::new();
        for ((body, count), number) in self.bodies.list.iter().zip(counts).zip(0u32..) {
            let stream = Stream::new(plan.seed).branch(number.into());
            let site = pattern::Site { model: &self.model, bodies: &self.bodies, body, plan };
            let layout = site.lay(&self.stuffs[body.stuff as usize], count, &mut faces, stream);
            budgets.push(layout.most);
            pattern::carve(&body.shape, &mut faces, layout.cells, |cell, part, faces| {
                islands.add(&self.bodies, number, cell, part, faces)
            });
        }
        islands.finish(&self.bodies, &faces, &budgets, plan.pieces)
    }

    /// Shares the pieces out by area. Every body has one.
    fn counts(&self, plan: &Plan) -> Vec<u32> {
        let bodies = &self.bodies.list;
        let suited = |body: &body::Body| body.area * f64::from(self.stuffs[body.stuff as usize].pieces.max(1));
        let total: f64 = bodies.iter().map(suited).sum();
        let wanted = plan.pieces.map_or(total / self.area(), f64::from);
        let (shared, mut sum) = ((wanted - bodies.len() as f64).max(0.0), 0.0);
        let count = |body| {
            let before = libm::round(shared * sum / total);
            sum += suited(body);
            1 + (libm::round(shared * sum / total) - before) as u32
        };
        bodies.iter().map(count).collect()
    }
}

/// Points this near are the same: two millionths of the model, and well above the rounding of an `f32`.
fn tolerance(bounds: &Bounds) -> f64 {
    let farthest = bounds.min.zip(bounds.max, |least, greatest| least.abs().max(greatest.abs()));
    (bounds.size().length() / 524_288.0).max(Point::length(farthest) / 2_097_152.0).max(4.0)
}
