//! The solid cut: `flinders-solid` finds the pieces, and this gives them their looks.

mod build;
mod inside;
mod rests;
mod shade;
mod sheets;

use alloc::vec::Vec;

use flinders_solid::{Facet, Focus, Model, Plan, Solid, Stuff};

use super::assemble::Assembly;
use super::geometry::Bounds;
use super::recipe::{SolidCut, struck_point};
use super::{Effort, Makeup, cut_modern, paint};
use crate::error::{at_most, in_range};
use crate::{Error, Mesh, Pattern, Substance};

/// The model's diagonal is this many times the usual wall, and this many times a flat sheet of glass.
const WALLS_IN_DIAGONAL: f64 = 45.0;
const PANES_IN_DIAGONAL: f64 = 300.0;
/// Pieces are three times as wide this share of the diagonal from the blow.
const REACH: f64 = 0.6;
/// Bricks are made larger rather than be more than this, unless more pieces are asked for.
const MOST_BRICKS: u32 = 3000;
const MOST_FOCI: usize = 256;

/// `finer_at` is the definition's. A recipe does not keep it, since a coarser cut or another pose has no use for it.
pub(super) fn cut(mesh: &Mesh, cut: &SolidCut, makeup: &Makeup, finer_at: &[[f32; 4]]) -> Result<Assembly, Error> {
    let (data, diagonal) = (mesh.data(), Bounds::of_mesh(mesh).diagonal() as f64);
    let stuffs = Vec::from_iter(makeup.substances.iter().map(|it| stuff(it, cut, makeup.metre(mesh), diagonal)));
    let facet = |triangle: u32| Facet {
        stuff: makeup.of_material(mesh.face_material(mesh.triangle_face(triangle))),
        cut_out: paint::is_cut_out(mesh, triangle),
    };
    let facets: Vec<_> = (0..data.triangles.len() as u32).map(facet).collect();
    let has_limbs = stuffs.iter().any(|stuff| stuff.pattern == flinders_solid::Pattern::Limbs);
    let model = Model {
        positions: &data.positions,
        joints: if has_limbs { &data.joints } else { &[] },
        triangles: &data.triangles,
        facets: &facets,
        likeness: &|one, other| shade::likeness(mesh, diagonal, one, other),
    };
    let usual = stuffs.iter().map(|stuff| stuff.pieces).max().unwrap_or(1);
    let solid = Solid::new(model, &stuffs, cut.pieces.unwrap_or(usual));
    // Sheets and solids cannot share a piece.
    let Some(solid) = solid.filter(|solid| solid.sheets().is_empty() || cut.pieces != Some(1)) else {
        return without_solids(mesh, cut, makeup);
    };
    let sheets = sheets::cut(mesh, solid.sheets(), solid.area(), cut, usual)?;
    let sheet_count = sheets.as_ref().map_or(0, |sheets| sheets.count());
    let focus = |point: [i32; 3]| Focus { point: point.map(f64::from), reach: REACH * diagonal };
    let finer = |&[x, y, z, radius]: &[f32; 4]| {
        let reach = 3.0 * in_range("a radius", radius, 0.0, 1e30)? / mesh.step();
        Ok(Focus { reach: reach.clamp(diagonal / 16.0, REACH * diagonal), ..focus(struck_point(mesh, [x, y, z])?) })
    };
    at_most("points at which pieces are finer", finer_at.len(), MOST_FOCI)?;
    let finer = finer_at.iter().map(finer).collect::<Result<Vec<_>, Error>>()?;
    let pieces = solid.cut(&Plan {
        pieces: cut.pieces.map(|most| most.saturating_sub(sheet_count).max(1)),
        foci: cut.surface.struck.into_iter().map(focus).chain(finer).collect(),
        slice: cut.slice.map(|plane| plane.map(|vector| vector.map(f64::from))),
        seed: cut.surface.seed,
    });
    if pieces.pieces.is_empty() {
        return without_solids(mesh, cut, makeup);
    }
    Ok(build::build(mesh, makeup, &pieces, sheets))
}

fn without_solids(mesh: &Mesh, cut: &SolidCut, makeup: &Makeup) -> Result<Assembly, Error> {
    cut_modern(mesh, &cut.surface, cut.slice, makeup, Effort::SHEETS)
}

fn stuff(substance: &Substance, cut: &SolidCut, metre: f64, diagonal: f64) -> Stuff {
    let size = substance.brick.map(|side| f64::from(side) * metre);
    let wall =
        substance.wall.map_or(diagonal / WALLS_IN_DIAGONAL, |wall| (f64::from(wall) * metre).min(diagonal / 8.0));
    let most = MOST_BRICKS.max(cut.pieces.unwrap_or(0));
    let (pattern, sheet_depth) = match substance.pattern {
        Pattern::Lumps => (flinders_solid::Pattern::Lumps, 0.0),
        Pattern::Bricks => (flinders_solid::Pattern::Bricks { size, most }, size[2].min(diagonal / 10.0)),
        Pattern::Splinters => (flinders_solid::Pattern::Splinters, diagonal / WALLS_IN_DIAGONAL / 2.0),
        Pattern::Shards => (flinders_solid::Pattern::Shards, diagonal / PANES_IN_DIAGONAL),
        Pattern::Limbs => (flinders_solid::Pattern::Limbs, 0.0),
    };
    Stuff {
        // Only lumps keep all the parts that touch in one body, and so in one half.
        pattern: if cut.slice.is_some() { flinders_solid::Pattern::Lumps } else { pattern },
        wall: if substance.hollow { wall } else { 0.0 },
        sheet_depth,
        pieces: substance.pieces,
    }
}
