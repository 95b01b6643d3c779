//! A structure's pieces and the bonds between them. None of it changes.

use alloc::vec::Vec;

use flinders_body::{Aabb, Placed, Quat, Travel, Tree, Vec3, are_within};
use flinders_math::{Quaternion, Vector};
use flinders_solid::Sets;

use crate::body::{Scale, UNIT, box_about};
use crate::geometry::Affine;
use crate::space::{Distortion, METRE, Placement};
use crate::{Fracture, Pattern};

/// Parts that share no face are bonded where they come within this share of the smaller piece's radius.
const TOUCHING: f32 = 0.03;
/// Only a model that is inside itself has a piece that touches more.
const MOST_TOUCHED: usize = 32;

/// A piece, where it was when the structure was added.
pub(super) struct Member {
    pub position: [i32; 3],
    /// The rest are in metres, kilograms and kilopascals.
    pub radius: f32,
    pub volume: f32,
    pub mass: f32,
    pub strength: f32,
    pub is_glass: bool,
    /// Whether it is glass, and bonded to something that is not.
    pub is_framed: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Bond {
    pub piece: u32,
    pub other: u32,
    /// In square metres.
    pub area: f32,
}

pub(super) struct Graph {
    pub members: Vec<Member>,
    /// Each twice, in order.
    bonds: Vec<Bond>,
    first_bonds: Vec<u32>,
    /// The box of each member.
    pub tree: Tree,
    scale: Scale,
    fracture: Fracture,
}

impl Graph {
    pub(super) fn new(fracture: &Fracture, placement: &Placement) -> Self {
        let scale = Scale::new(placement, &Distortion::new(placement, fracture.mesh()), fracture.mesh());
        let (members, bonds, first_bonds, tree) = Default::default();
        let mut graph = Self { members, bonds, first_bonds, tree, scale, fracture: fracture.clone() };
        let metres = libm::cbrt(Affine::of_placement(placement).determinant().abs()) / METRE as f64;
        for (piece, index) in fracture.pieces().iter().zip(0..) {
            let (placed, substance) = (graph.placed(index, Quaternion::IDENTITY), fracture.substance(piece));
            let position = placement.point(fracture.mesh(), piece.body.centre).narrow();
            let (radius, bounds) =
                (placed.radius, box_about(position, placed.bounds(crate::simd::BASELINE), TOUCHING * placed.radius));
            let (mass, is_glass) =
                (fracture.shapes().get(index).mass() * scale.volume, substance.pattern == Pattern::Shards);
            let (volume, strength) = (mass / substance.density, substance.strength);
            graph.members.push(Member { position, radius, volume, mass, strength, is_glass, is_framed: false });
            graph.tree.set(index, Some(bounds));
            for neighbour in piece.neighbours().iter().filter(|neighbour| neighbour.piece > index) {
                graph.bond(index, neighbour.piece, (neighbour.area * metres * metres) as f32);
            }
        }
        graph.bond_parts();
        graph.bonds.sort_by_key(|bond| (bond.piece, bond.other));
        let first = |piece: u32| graph.bonds.partition_point(|bond| bond.piece < piece) as u32;
        graph.first_bonds = (0..=graph.count()).map(first).collect();
        for bond in &graph.bonds {
            let is_frame = !graph.members[bond.other as usize].is_glass;
            let member = &mut graph.members[bond.piece as usize];
            member.is_framed |= member.is_glass && is_frame;
        }
        graph
    }

    fn bond(&mut self, piece: u32, other: u32, area: f32) {
        let area = area.clamp(1e-10, 1e10);
        self.bonds.extend([Bond { piece, other, area }, Bond { piece: other, other: piece, area }]);
    }

    /// Joins what touches but shares no face: a pane and its frame, or the pieces of a surface cut.
    fn bond_parts(&mut self) {
        let (mut parts, mut near) = (Sets::new(self.members.len()), Vec::new());
        self.bonds.iter().for_each(|bond| parts.join(bond.piece, bond.other));
        for piece in 0..self.count() {
            let (bounds, part) = (self.bounds(piece), parts.find(piece));
            self.tree.meeting(crate::simd::BASELINE, &bounds, |other| near.extend((other > piece).then_some(other)));
            near.retain(|&other| parts.find(other) != part);
            let distance = |other: u32| self.offset(piece, other).square().to_bits();
            near.sort_unstable_by_key(|&other| (distance(other), other));
            for other in near.drain(..).take(MOST_TOUCHED) {
                let [one, two] = [piece, other].map(|index| self.placed(index, Quaternion::IDENTITY));
                let travel = Travel { margin: TOUCHING * one.radius.min(two.radius), ..Travel::default() };
                if are_within(&one, &two, self.offset(piece, other), &travel) {
                    // About half the section of the slighter.
                    let section = |index: u32| self.member(index).volume / (4.0 * self.member(index).radius);
                    self.bond(piece, other, section(piece).min(section(other)));
                }
            }
        }
    }

    pub(super) fn count(&self) -> u32 {
        self.members.len() as u32
    }

    #[inline]
    pub(super) fn member(&self, piece: u32) -> &Member {
        &self.members[piece as usize]
    }

    #[inline]
    pub(super) fn bonds(&self, piece: u32) -> &[Bond] {
        &self.bonds[self.first_bonds[piece as usize] as usize..self.first_bonds[piece as usize + 1] as usize]
    }

    pub(super) fn bounds(&self, piece: u32) -> Aabb {
        self.tree.get(piece).unwrap_or_default()
    }

    pub(super) fn placed(&self, piece: u32, turn: Quaternion) -> Placed<'_> {
        self.scale.place(self.fracture.shapes().get(piece), Quat::from_units(turn.narrow()))
    }

    /// From one piece to another, in metres.
    #[inline]
    pub(super) fn offset(&self, from: u32, to: u32) -> Vec3 {
        self.offset_from(self.member(from).position.into(), to)
    }

    #[inline]
    pub(super) fn offset_from(&self, point: Vector, piece: u32) -> Vec3 {
        let Vector { x, y, z } = Vector::from(self.member(piece).position) - point;
        Vec3::new(x as f32, y as f32, z as f32) * UNIT
    }
}
