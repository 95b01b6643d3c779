//! From a hit to all that comes down because of it.

use alloc::vec::Vec;

use flinders_body::Point;
use flinders_math::Vector;

use super::footing::{Ground, may_stand_on};
use super::free::Cause;
use super::support::Survey;
use super::{Knock, Strike, Structure};
use crate::ObjectId;
use crate::collide::NearbyLevel;
use crate::event::EventData;
use crate::flight::Launch;
use crate::geometry::Bounds;
use crate::space::METRE;
use crate::world::{Scratch, State};

/// After so many sections have given way, the rest wait for the next step.
const MOST_FAILURES: usize = 6;
/// A hole is alone if nothing else is missing within this many times its radius.
const ALONE: f32 = 2.5;

/// Storage that is kept from hit to hit. Losing it changes no result.
#[derive(Clone, Default)]
pub(crate) struct StructureBuffers {
    pub(super) survey: Survey,
    pub(super) near: NearbyLevel,
    pub(super) points: Vec<Point>,
}

impl State {
    /// Gives how many pieces came loose.
    pub(crate) fn strike(&mut self, scratch: &mut Scratch, strike: &Strike) -> u32 {
        let is_near = |id| {
            self.colliders.get(id).map_or(true, |it| it.bounds().gap_to(strike.point) <= strike.reach + METRE / 50)
        };
        let near = self.objects.list.iter().filter(|object| {
            object.structure.as_ref().is_some_and(|it| it.layers & strike.layers != 0)
                && object.collider.is_none_or(is_near)
        });
        let near = Vec::from_iter(near.map(|object| object.id));
        near.into_iter().filter_map(|id| self.strike_one(scratch, id, strike)).sum()
    }

    fn strike_one(&mut self, scratch: &mut Scratch, id: ObjectId, strike: &Strike) -> Option<u32> {
        let is_lost = self.check_footing(scratch, id)?;
        let (placement, structure) = self.objects.structure_mut(id)?;
        let (before, motion) = (structure.remains.count(), structure.motion(&placement));
        let freed = structure.take(strike, &motion, &self.colliders.list);
        let may_fall = is_lost || !(freed.is_empty() || structure.is_lone_hole(&freed));
        self.free(scratch, id, &freed, Cause::Struck(strike));
        if may_fall {
            self.bring_down(scratch, id, Some(strike));
        }
        Some(before - self.objects.structure_mut(id).map_or(0, |(_, structure)| structure.remains.count()))
    }

    /// Has a structure look for the ground if it must. Gives whether it has lost an anchor.
    fn check_footing(&mut self, scratch: &mut Scratch, id: ObjectId) -> Option<bool> {
        let ground =
            Ground { colliders: &self.colliders.list, own: self.objects.get(id).ok()?.collider, up: self.up() };
        let (placement, structure) = self.objects.structure_mut(id)?;
        Some(structure.is_shaken && structure.find_footing(&placement, &ground, &mut scratch.structures))
    }

    pub(super) fn up(&self) -> i64 {
        self.context.settings.up()
    }

    /// Lets fall what no anchor holds, and breaks the sections that bear too much.
    fn bring_down(&mut self, scratch: &mut Scratch, id: ObjectId, strike: Option<&Strike>) -> Option<()> {
        let up = self.up();
        for _ in 0..MOST_FAILURES {
            let (Structure { graph, remains, anchors, borne, sturdiness, is_at_ease, .. }, survey) =
                (self.objects.structure_mut(id)?.1, &mut scratch.structures.survey);
            let loose = survey.find_loose(graph, remains, anchors);
            let failed;
            (failed, *is_at_ease) = survey.find_overload(graph, borne, *sturdiness, up);
            loose.iter().for_each(|group| self.free(scratch, id, group, Cause::Unheld(strike)));
            if failed.is_empty() {
                return Some(());
            }
            self.free(scratch, id, &failed, Cause::Crushed(strike));
        }
        self.objects.structure_mut(id)?.1.is_waiting = true;
        Some(())
    }

    /// Has the structures near a box check their anchors in the next step.
    pub(crate) fn shake(&mut self, bounds: &Bounds, except: Option<ObjectId>) {
        for object in self.objects.list.iter_mut().filter(|object| Some(object.id) != except) {
            if let Some((structure, id)) = object.structure.as_mut().zip(object.collider) {
                structure.is_shaken |= self.colliders.get(id).map_or(true, |own| may_stand_on(own.bounds(), bounds));
            }
        }
    }

    /// Before the flights move: what has lost its ground, or has waited for room, comes down.
    pub(crate) fn settle_structures(&mut self, scratch: &mut Scratch) {
        let restless =
            self.objects.list.iter().filter(|object| object.structure.as_ref().is_some_and(|it| !it.is_still()));
        for id in Vec::from_iter(restless.map(|object| object.id)) {
            let is_lost = self.check_footing(scratch, id) == Some(true);
            let Some((_, structure)) = self.objects.structure_mut(id) else { continue };
            let was_waiting = core::mem::take(&mut structure.is_waiting);
            if was_waiting {
                let owed = structure.remains.pieces().filter(|&piece| structure.damage[piece as usize] == u16::MAX);
                let owed = Vec::from_iter(owed);
                self.free(scratch, id, &owed, Cause::Crushed(None));
            }
            if is_lost || was_waiting {
                self.bring_down(scratch, id, None);
            }
        }
    }

    /// After the flights have moved: their hits on structures are hits too.
    pub(crate) fn take_knocks(&mut self, scratch: &mut Scratch) {
        let (mut knocks, mut is_reported) = (core::mem::take(&mut scratch.flights.knocks), false);
        for (launch, knock) in knocks.drain(..) {
            if knock.damage > 0 || knock.generation < self.context.settings.chain_depth {
                self.strike(scratch, &Strike::of_knock(&knock));
            } else if let Some(slot) = self.flights.launches.find(launch).filter(|_| !is_reported) {
                let Knock { point, .. } = knock;
                self.context.notify(&self.flights.launches[slot], Launch::WHOLE, point, EventData::ChainLimit);
                is_reported = true;
            }
        }
        scratch.flights.knocks = knocks;
    }
}

impl Structure {
    /// Whether the load can go round some pieces that are about to be freed, so that the rest need no look. It keeps
    /// the cost of a hit in the middle of a wall to what it reaches.
    fn is_lone_hole(&self, freed: &[u32]) -> bool {
        let Self { graph, remains, anchors, .. } = self;
        if !self.is_at_ease || freed.iter().any(|&piece| anchors[piece as usize].holds()) {
            return false;
        }
        let centre = Bounds::around(freed.iter().map(|&piece| Vector::from(graph.member(piece).position))).centre();
        let distance = |piece: u32| graph.offset_from(centre, piece).length();
        let reach = ALONE
            * freed.iter().fold(0.0, |most, &piece| (distance(piece) + graph.member(piece).radius / 2.0).max(most));
        let (bounds, mut near) =
            (Bounds::between(centre, centre).grow((reach * METRE as f32) as i64).into(), Vec::new());
        graph
            .tree
            .meeting(crate::simd::BASELINE, &bounds, |piece| near.extend((distance(piece) < reach).then_some(piece)));
        near.sort_unstable();
        let volume = |pieces: &[u32]| pieces.iter().map(|&piece| graph.member(piece).volume).sum::<f32>();
        if !near.iter().all(|&piece| remains.has(piece)) || volume(freed) > volume(&near) / 4.0 {
            return false;
        }
        let is_freed = |piece: &u32| freed.binary_search(piece).is_ok();
        let rim =
            || freed.iter().flat_map(|&piece| graph.bonds(piece)).map(|bond| bond.other).filter(|it| !is_freed(it));
        // Every piece of the rim must still be joined to the first, by a way that stays near.
        near.extend(rim().filter(|&piece| remains.has(piece)));
        near.sort_unstable();
        near.dedup();
        let (mut is_joined, mut queue) =
            (alloc::vec![false; near.len()], Vec::from_iter(rim().find(|&it| remains.has(it))));
        while let Some(piece) = queue.pop() {
            if let Ok(place) = near.binary_search(&piece)
                && !is_freed(&piece)
                && !core::mem::replace(&mut is_joined[place], true)
            {
                queue.extend(graph.bonds(piece).iter().map(|bond| bond.other));
            }
        }
        rim().all(|piece| near.binary_search(&piece).map_or(true, |place| is_joined[place]))
    }
}
