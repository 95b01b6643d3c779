//! The chunks cut. Seeds are scattered over the surface, more than there are to be pieces, and the
//! triangles are clipped to the cell nearest each. A cell may hold several separate fragments, such
//! as both sides of a plank. The smallest fragments then join their neighbours until the count is
//! right, which also makes the outlines irregular.

mod cells;
mod merge;
mod nearest;
mod seeds;

use flinders_math::{Stream, Vector};

use super::recipe::{ModernCut, Plane};
use super::surface::CutSurface;
use super::topology::Topology;
use crate::Error;
use nearest::Nearest;
use seeds::{Grain, Sampler};

/// Two pieces, one on each side of a plane, or one if it is all on one side.
pub(super) fn slice(surface: &mut CutSurface<'_>, topology: &Topology, [point, normal]: Plane) -> Result<(), Error> {
    // The cells of two seeds meet midway between them.
    let (point, step) = (Vector::from(point), Vector::from(normal).shift_round(6));
    cells::clip(surface, topology, &Nearest::new(alloc::vec![point - step, point + step]))?;
    if surface.facets.windows(2).all(|pair| pair[0].piece == pair[1].piece) {
        surface.facets.iter_mut().for_each(|facet| facet.piece = 0);
        surface.piece_count = 1;
    }
    Ok(())
}

pub(super) fn cut(surface: &mut CutSurface<'_>, topology: &Topology, cut: &ModernCut) -> Result<(), Error> {
    let mut sampler = Sampler::new(topology, Stream::new(cut.seed)).ok_or(super::recipe::NO_AREA)?;
    if cut.pieces == 1 {
        surface.facets = topology.triangles().map(|triangle| surface.whole(topology, triangle, 0)).collect();
        surface.piece_count = 1;
        return Ok(());
    }
    let grain = Grain::new(surface.source, cut.struck, &mut sampler);
    // Each extra cell costs triangles, and nobody sees the outlines of thousands of pieces.
    let extra = cut.pieces.min(200 + cut.pieces / 8);
    let seeds = Nearest::new(seeds::scatter(&mut sampler, &grain, (cut.pieces + extra) as usize));
    let borders = cells::clip(surface, topology, &seeds)?;
    merge::merge(surface, borders, &grain, cut);
    Ok(())
}
