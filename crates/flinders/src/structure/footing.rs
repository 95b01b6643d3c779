//! Which pieces are anchored.

use alloc::{sync::Arc, vec::Vec};

use flinders_body::{Placed, Travel};
use flinders_math::Vector;

use super::{Structure, StructureBuffers, StructureDef};
use crate::collide::{Collider, LEVEL, Mask, OBJECTS, Search};
use crate::geometry::{self, Bounds};
use crate::simd::BASELINE;
use crate::space::{METRE, Placement};
use crate::{ColliderId, Fracture, Piece};

/// A piece touches what is within a centimetre, or this share of its radius.
const TOUCHING: f32 = 0.03;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Anchor {
    None,
    /// By the host, or for want of any other. It is never lost.
    Given,
    Touching,
    /// Its centre is under the ground, where no hit reaches.
    Buried,
    /// What it touched has gone.
    Lost,
}

stored_as_themselves!(Anchor);

impl Anchor {
    pub(super) fn holds(self) -> bool {
        !matches!(self, Self::None | Self::Lost)
    }
}

pub(super) fn given(def: &StructureDef, fracture: &Fracture) -> Arc<[Anchor]> {
    let anchor = |piece: &Piece| {
        let corners =
            fracture.mesh().triangles()[piece.triangles.start as usize..piece.triangles.end as usize].as_flattened();
        let along = |axis: usize| corners.iter().map(move |&vertex| fracture.mesh().vertex(vertex).position[axis]);
        let meets = |[one, other]: &[[f32; 3]; 2]| {
            let [least, greatest] = [f32::min, f32::max].map(|pick| [0, 1, 2].map(|axis| pick(one[axis], other[axis])));
            (0..3).all(|axis| along(axis).any(|at| at >= least[axis]) && along(axis).any(|at| at <= greatest[axis]))
        };
        if def.anchors.iter().any(meets) { Anchor::Given } else { Anchor::None }
    };
    fracture.pieces().iter().map(anchor).collect()
}

/// All that a structure may stand on.
pub(super) struct Ground<'a> {
    pub colliders: &'a [Collider],
    pub own: Option<ColliderId>,
    /// The sign of y against gravity.
    pub up: i64,
}

impl Structure {
    /// Finds its anchors, or after the first time checks them. Gives whether one was lost.
    pub(super) fn find_footing(
        &mut self,
        placement: &Placement,
        ground: &Ground<'_>,
        buffers: &mut StructureBuffers,
    ) -> bool {
        let (motion, turn, mesh) = (self.motion(placement), self.turn(placement), self.remains.fracture().source());
        let bounds = Bounds::around(Bounds::of_mesh(mesh).corners().map(|corner| placement.point(mesh, corner)));
        let top = if ground.up > 0 { bounds.max.y } else { bounds.min.y };
        let is_near =
            |it: &&Collider| Some(it.id) != ground.own && !it.is_round() && may_stand_on(&bounds, it.bounds());
        let near = Vec::from_iter(ground.colliders.iter().filter(|_| self.grounded).filter(is_near));
        let (mut anchors, mut is_lost) = (self.anchors.to_vec(), false);
        for piece in self.remains.pieces() {
            let anchor = &mut anchors[piece as usize];
            if *anchor == Anchor::Given || (self.has_footing && !anchor.holds()) {
                continue;
            }
            let centre = motion.apply(geometry::Vec3::of(self.graph.member(piece).position)).round();
            let placed = self.graph.placed(piece, turn);
            *anchor = if near.iter().any(|collider| buries(collider, centre, top, ground.up)) {
                Anchor::Buried
            } else if near.iter().any(|collider| holds(collider, centre, &placed, ground.up, buffers)) {
                Anchor::Touching
            } else if self.has_footing {
                Anchor::Lost
            } else {
                Anchor::None
            };
            is_lost |= *anchor == Anchor::Lost;
        }
        if !self.has_footing && !anchors.iter().any(|anchor| anchor.holds()) {
            let foot = |piece: u32| {
                let bounds = self.graph.bounds(piece);
                ground.up * i64::from(if ground.up > 0 { bounds.least[1] } else { bounds.greatest[1] })
            };
            let lowest = self.remains.pieces().map(foot).min().unwrap_or(0) + bounds.size().y / 50;
            self.remains
                .pieces()
                .filter(|&piece| foot(piece) <= lowest)
                .for_each(|piece| anchors[piece as usize] = Anchor::Given);
        }
        (self.anchors, self.is_shaken) = (anchors.into(), false);
        if !core::mem::replace(&mut self.has_footing, true) {
            self.borne = buffers.survey.borne(&self.graph, &self.anchors, ground.up);
            self.is_at_ease = buffers.survey.is_at_ease(&self.graph, &self.borne, self.sturdiness);
        }
        is_lost
    }
}

/// Whether a structure's box is near enough to another for a piece to touch what is in it.
pub(super) fn may_stand_on(structure: &Bounds, other: &Bounds) -> bool {
    structure.gap(other) <= METRE / 100 + structure.diagonal() / 32
}

/// Whether a point is under the back of a level that the model rises through.
fn buries(collider: &Collider, centre: Vector, top: i64, up: i64) -> bool {
    let is_under = || collider.first_surface(centre, Vector { y: top, ..centre }).is_some_and(|(.., is_back)| is_back);
    collider.mask & LEVEL != 0 && (collider.contains(centre, up) || is_under())
}

/// The level holds a piece from any side. An object holds it only from below, or two would hold each other in the air.
fn holds(collider: &Collider, centre: Vector, placed: &Placed<'_>, up: i64, buffers: &mut StructureBuffers) -> bool {
    let StructureBuffers { near, points, .. } = buffers;
    let travel = Travel { margin: (TOUCHING * placed.radius).max(0.01), ..Travel::default() };
    let search = Search::new(centre, placed, placed.bounds(BASELINE), &travel, Mask::from(LEVEL | OBJECTS));
    near.gather_one(collider, &Search { is_at_end: true, ..search });
    points.clear();
    near.surfaces.touch(BASELINE, placed, &travel, points);
    points.iter().any(|point| collider.mask & LEVEL != 0 || point.normal.y * up as f32 > 0.5)
}
