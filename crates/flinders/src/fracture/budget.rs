//! Meeting a budget of triangles.

use super::{Cut, CutDef, Fracture};
use crate::{Error, Mesh};

/// Each try has at most this share of the pieces of the one before, so that there are few.
const LEAST_STEP: f64 = 0.9;
/// Plainer pieces are better than fewer than this.
const FEWEST: u32 = 6;

/// The first cut that fits: with fewer pieces; then solid where it was hollow; then of the bare surface.
pub(super) fn within(
    mesh: &Mesh,
    def: &CutDef,
    cut: impl Fn(&CutDef) -> Result<Fracture, Error>,
) -> Result<Fracture, Error> {
    let mut made = cut(def)?;
    let count = |made: &Fracture| made.mesh().triangles().len();
    let Some(most) = def.triangles.map(|most| most as usize).filter(|&most| count(&made) > most) else {
        return Ok(made);
    };
    let (asked, mut def, mut least) = (def.pieces, def.clone(), count(&made));
    loop {
        let is_hollow = def.makes_solids() && made.substances().iter().any(|substance| substance.hollow);
        let is_plainest = def.thickness == Some(0.0) || def.slice.is_some() && !is_hollow;
        let (pieces, fewest) =
            (def.pieces.unwrap_or(u32::MAX).min(made.pieces().len() as u32), if is_plainest { 1 } else { FEWEST });
        if pieces > fewest && def.slice.is_none() {
            // What is left of the budget after the model's own triangles goes to the cracks.
            let own = mesh.triangles().len().min(most / 2) as f64;
            let share = (most as f64 - own) / (count(&made) as f64 - own);
            def.pieces = Some(((f64::from(pieces) * share.min(LEAST_STEP)) as u32).max(fewest));
        } else if is_plainest {
            return Err(Error::TooMany {
                what: "triangles in the plainest cut",
                count: least as u64,
                limit: most as u64,
            });
        } else if is_hollow {
            (def.hollow, def.pieces) = (Some(false), asked);
        } else {
            (def.cut, def.thickness) = (if def.makes_solids() { Cut::Chunks } else { def.cut }, Some(0.0));
            def.pieces = asked;
        }
        made = cut(&def)?;
        least = least.min(count(&made));
        if count(&made) <= most {
            return Ok(made);
        }
    }
}
