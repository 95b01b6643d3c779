//! What holds each piece up, and what that takes.
//!
//! Pieces are put in layers by how many bonds they are from an anchor. Whatever hangs together from one layer
//! outwards is a *limb*, and the bonds that join it to the layer before are a *section*. A section bears all of its
//! limb's weight and moment, so its stress follows from statics alone, as a beam's does.

use alloc::{sync::Arc, vec, vec::Vec};

use flinders_body::Vec3;

use super::Remains;
use super::footing::Anchor;
use super::graph::{Bond, Graph};
use crate::span::from_fixed;

const UNREACHED: u32 = u32::MAX;
/// Loads are Earth's, whatever the world's gravity, which games exaggerate. In kilonewtons for a kilogram.
const WEIGHT: f32 = 0.009_81;
/// A bond bears twice as much pressure as pull.
const PRESSURE: f32 = 0.5;
/// What stood by itself is taken to bear at least this many times that load.
const MARGIN: f32 = 3.0;
/// Holes that do not run into each other take at most some 55% of a section, so one with less strain survives them.
const EASE: f32 = 0.4;

/// The mass of a limb, and that times its offset from the first piece.
#[derive(Clone, Copy, Default)]
struct Load {
    mass: f32,
    moment: Vec3,
}

/// Storage that is kept from hit to hit.
#[derive(Clone, Default)]
pub(super) struct Survey {
    layers: Vec<u32>,
    /// The pieces that are held, layer by layer.
    order: Vec<u32>,
    parents: Vec<u32>,
    loads: Vec<Load>,
    /// Each with its limb.
    sections: Vec<(u32, Bond)>,
}

impl Survey {
    fn walk(&mut self, graph: &Graph, stands: impl Fn(u32) -> bool, is_anchor: impl Fn(u32) -> bool) {
        self.layers.clear();
        self.layers.resize(graph.members.len(), UNREACHED);
        self.order.clear();
        self.order.extend((0..graph.count()).filter(|&piece| stands(piece) && is_anchor(piece)));
        self.order.iter().for_each(|&piece| self.layers[piece as usize] = 0);
        self.spread(graph, 0, stands);
    }

    /// Adds all that is bonded to the pieces from one place in the order on.
    fn spread(&mut self, graph: &Graph, mut next: usize, stands: impl Fn(u32) -> bool) {
        while let Some(&piece) = self.order.get(next) {
            for &Bond { other, .. } in graph.bonds(piece) {
                if self.layers[other as usize] == UNREACHED && stands(other) {
                    self.layers[other as usize] = self.layers[piece as usize] + 1;
                    self.order.push(other);
                }
            }
            next += 1;
        }
    }

    /// Gives each group of standing pieces that no anchor holds.
    pub(super) fn find_loose(&mut self, graph: &Graph, remains: &Remains, anchors: &[Anchor]) -> Vec<Vec<u32>> {
        self.walk(graph, |piece| remains.has(piece), |piece| anchors[piece as usize].holds());
        let (held, mut groups) = (self.order.len(), Vec::new());
        for piece in remains.pieces().take_while(|_| held < remains.count() as usize) {
            if self.layers[piece as usize] == UNREACHED {
                self.layers[piece as usize] = 0;
                self.order.push(piece);
                self.spread(graph, held, |piece| remains.has(piece));
                groups.push(self.order.split_off(held));
            }
        }
        groups.iter().flatten().for_each(|&piece| self.layers[piece as usize] = UNREACHED);
        groups
    }

    fn root(&mut self, mut piece: u32) -> u32 {
        while self.parents[piece as usize] != piece {
            self.parents[piece as usize] = self.parents[self.parents[piece as usize] as usize];
            piece = self.parents[piece as usize];
        }
        piece
    }

    /// Visits each section of what was last walked, with its stress over its strength.
    fn each_section(&mut self, graph: &Graph, up: i64, mut visit: impl FnMut(f32, &[(u32, Bond)])) {
        self.parents.clear();
        self.parents.extend(0..graph.count());
        self.loads.clear();
        self.loads.extend((0..graph.count()).map(|piece| {
            let mass = graph.member(piece).mass;
            Load { mass, moment: graph.offset(0, piece) * mass }
        }));
        let mut end = self.order.len();
        while let Some(layer) =
            self.order[..end].last().map(|&piece| self.layers[piece as usize]).filter(|&layer| layer > 0)
        {
            let start = self.order[..end].partition_point(|&piece| self.layers[piece as usize] < layer);
            self.sections.clear();
            for place in start..end {
                for &bond in graph.bonds(self.order[place]) {
                    match self.layers[bond.other as usize] {
                        UNREACHED => {}
                        others if others < layer => self.sections.push((0, bond)),
                        _ => self.join(bond.piece, bond.other),
                    }
                }
            }
            for index in 0..self.sections.len() {
                self.sections[index].0 = self.root(self.sections[index].1.piece);
            }
            self.sections.sort_by_key(|&(limb, _)| limb);
            for section in self.sections.chunk_by(|one, other| one.0 == other.0) {
                visit(strain(graph, section, self.loads[section[0].0 as usize], up as f32), section);
            }
            end = start;
        }
    }

    fn join(&mut self, one: u32, other: u32) {
        let (one, other) = (self.root(one) as usize, self.root(other) as usize);
        if one != other {
            let Load { mass, moment } = self.loads[one];
            self.parents[one] = other as u32;
            self.loads[other].mass += mass;
            self.loads[other].moment += moment;
        }
    }

    /// For each piece of a whole structure, the greatest strain of a section that it is at.
    pub(super) fn borne(&mut self, graph: &Graph, anchors: &[Anchor], up: i64) -> Arc<[f32]> {
        let mut borne = vec![0f32; anchors.len()];
        self.walk(graph, |_| true, |piece| anchors[piece as usize] != Anchor::None);
        self.each_section(graph, up, |strain, section| {
            for piece in section.iter().flat_map(|(_, bond)| [bond.piece, bond.other]) {
                borne[piece as usize] = borne[piece as usize].max(strain);
            }
        });
        borne.into()
    }

    /// After [`borne`](Self::borne).
    pub(super) fn is_at_ease(&self, graph: &Graph, borne: &[f32], sturdiness: i64) -> bool {
        self.order.len() == graph.members.len()
            && borne.iter().all(|&strain| strain < EASE * from_fixed(sturdiness) as f32)
    }

    /// After [`find_loose`](Self::find_loose): the outer pieces of the section that is farthest past its limit, if
    /// one is; and whether all are at ease.
    pub(super) fn find_overload(&mut self, graph: &Graph, borne: &[f32], sturdiness: i64, up: i64) -> (Vec<u32>, bool) {
        let (mut worst, mut pieces) = (0.0, Vec::new());
        self.each_section(graph, up, |strain, section| {
            let borne = section.iter().fold(0.0, |most, (_, bond)| borne[bond.piece as usize].max(most));
            let share = strain / (MARGIN * borne).max(from_fixed(sturdiness) as f32).max(1e-9);
            if share > f32::max(worst, 1.0) {
                pieces.clear();
                pieces.extend(section.iter().map(|(_, bond)| bond.piece));
            }
            worst = share.max(worst);
        });
        pieces.sort_unstable();
        pieces.dedup();
        (pieces, worst < EASE)
    }
}

/// The greatest stress in a section, over its strength.
fn strain(graph: &Graph, section: &[(u32, Bond)], load: Load, up: f32) -> f32 {
    let place = |bond: &Bond| graph.offset(0, bond.piece) + graph.offset(bond.piece, bond.other) * 0.5;
    let (mut area, mut middle, mut strength) = (0.0, Vec3::ZERO, 0.0);
    for (_, bond) in section {
        area += bond.area;
        middle += place(bond) * bond.area;
        strength += graph.member(bond.piece).strength.min(graph.member(bond.other).strength) * bond.area;
    }
    let middle = middle * (1.0 / area);
    let lever = load.moment * (1.0 / load.mass.max(1e-12)) - middle;
    let outwards = Vec3 { y: 0.0, ..lever };
    let axis = outwards.cross(Vec3::Y).try_normalize().unwrap_or(Vec3::ZERO);
    let (mut second_moment, mut farthest) = (0.0, 0f32);
    for (_, bond) in section {
        let square = (place(bond) - middle).cross(axis).square();
        second_moment += bond.area * (square + bond.area / 12.0);
        farthest = farthest.max(libm::sqrtf(square) + libm::sqrtf(bond.area) / 2.0);
    }
    let direct = if lever.y * up > 0.0 { PRESSURE } else { 1.0 } / area;
    let stress = load.mass * WEIGHT * (direct + outwards.length() * farthest / second_moment);
    (stress / (strength / area).max(1e-6)).min(1e12)
}
