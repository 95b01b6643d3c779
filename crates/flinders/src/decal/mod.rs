//! Pictures that lie on surfaces.
//!
//! A decal is a projector in the frame of what it lies on. Its triangles follow from that, so they are neither
//! hashed nor stored, and a decal is handed to another surface by projecting it again.

mod anchor;
mod def;
mod draw;
mod patch;
mod place;

use alloc::{sync::Arc, vec::Vec};

use flinders_math::{Digest, Digester, Stream, clone_in_place, digest};

pub(crate) use anchor::Anchor;
use anchor::Surface;
pub use def::{Decal, Seek};
use patch::{Cutter, Facet};

use crate::effect::Tuned;
use crate::error::{Error, at_most, check_index, ensure};
use crate::geometry::{Affine, Vec3};
use crate::span::{Purpose, from_fixed};
use crate::stored::{COUNTS, about_zero};
use crate::time::TICK;
use crate::world::{Command, State};
use crate::{ColliderId, Effect, LaunchId, Span, World};

/// One decal may lie across this many colliders, objects or pieces.
const MOST_PARTS: usize = 256;

/// The part of a decal that lies on one anchor.
#[derive(Clone)]
pub(crate) struct Mark {
    /// Shared by all the parts of a decal.
    id: u64,
    launch: LaunchId,
    tag: u64,
    effect: Effect,
    /// Which of the effect's decals.
    index: u32,
    stream: Stream,
    tuned: Tuned,
    /// The tick at which it was left.
    born: u64,
    anchor: Anchor,
    /// Its centre and then its axes, each as long as its size, in the anchor's frame.
    projector: [[i64; 3]; 4],
    /// Whether it is on the backs of the triangles.
    is_reversed: bool,
}

digest!(Mark { id, launch, tag, effect, index, stream, tuned, born, anchor, projector, is_reversed });

stored!(Mark as StoredMark {
    id: u64 = COUNTS, launch: LaunchId, tag: u64, effect: Effect, index: u32, stream: Stream, tuned: Tuned,
    born: u64 = COUNTS, anchor: Anchor, projector: [[i64; 3]; 4] = about_zero(1 << 40), is_reversed: bool,
}, |mark: &Mark, _| check_index("stored decal", mark.index, mark.effect.def().decals.len()));

/// A mark, and what follows from it. It never changes, so snapshots share it.
struct Patch {
    mark: Mark,
    facets: Vec<Facet>,
    /// The ticks from which it no longer changes, and at which it ends.
    settles: u64,
    ends: u64,
    hash: u64,
}

impl Mark {
    fn def(&self) -> &Decal {
        &self.effect.def().decals[self.index as usize]
    }

    fn pick(&self, span: Span, purpose: Purpose) -> f64 {
        from_fixed(span.pick(self.stream, purpose))
    }

    fn projector(&self) -> Affine {
        let [origin, x, y, z] = self.projector.map(Vec3::of);
        Affine { axes: [x, y, z], origin }
    }

    /// Its aspect, its depth, and how far from its centre it can reach, in sizes.
    fn proportions(&self) -> [f64; 3] {
        let (aspect, depth) =
            (self.pick(self.def().aspect, Purpose::Aspect), self.pick(self.def().depth, Purpose::Radius));
        [aspect, depth, Vec3::new(aspect, 1.0, depth).length()]
    }

    /// The same picture on a surface, from a projector in the world.
    fn projected(&self, state: &State, projector: &Affine, surface: &Surface<'_>) -> Option<Arc<Patch>> {
        let Affine { axes: [x, y, z], origin } = projector.then(&surface.frame()?.inverse()?);
        let projector = [origin, x, y, z].map(|vector| vector.round().to_array());
        Self { anchor: surface.anchor(), projector, ..self.clone() }.cut(state, surface)
    }

    /// `None` if it covers nothing.
    fn cut(self, state: &State, surface: &Surface<'_>) -> Option<Arc<Patch>> {
        let (projector, [aspect, depth, reach]) = (self.projector(), self.proportions());
        let mut cutter = Cutter::new(&projector, self.is_reversed, aspect, depth)?;
        let radius = projector.axes.iter().map(|axis| axis.length()).fold(0.0, f64::max) * reach;
        surface.triangles_near(projector.origin, radius.min(f64::from(u32::MAX)), &mut |triangle| cutter.add(triangle));

        let (def, timebase, sequence) =
            (self.def(), state.context.settings.timebase, self.def().look.pick(self.stream)?);
        let time = |span: Span, purpose| timebase.time(span.pick(self.stream, purpose));
        let after = |time_shown: u64| self.born + (time(def.delay, Purpose::Start) + time_shown).div_ceil(TICK);
        let ends = Some(time(def.life, Purpose::Life)).filter(|&life| life > 0).map_or(u64::MAX, after);
        let frames = sequence.total_ms() * u64::from(timebase.ticks_per_second) * TICK.div_ceil(1000);
        let settles = match sequence.frames().len() > 1 {
            _ if ends < u64::MAX => ends,
            true if sequence.is_looping() => ends,
            is_animated => after(time(def.grow, Purpose::Growth).max(if is_animated { frames } else { 0 })),
        };
        (!cutter.facets.is_empty())
            .then(|| Arc::new(Patch { hash: Digester::of(&self), mark: self, facets: cutter.facets, settles, ends }))
    }
}

/// Every decal of a world.
#[derive(Default)]
pub(crate) struct Decals {
    /// Oldest first, with the parts of each together.
    list: Vec<Arc<Patch>>,
    /// Where the colliders that moved in the last step were before it. Only drawing between steps reads it.
    moved: Vec<(ColliderId, Affine)>,
}

clone_in_place!(Decals { list, moved });

impl Digest for Decals {
    fn digest(&self, digester: &mut Digester) {
        self.list.iter().for_each(|patch| digester.word(patch.hash));
    }
}

impl Decals {
    /// Each decal's parts.
    fn each(&self) -> impl Iterator<Item = &[Arc<Patch>]> {
        self.list.chunk_by(|a, b| a.mark.id == b.mark.id)
    }

    pub(crate) fn marks(&self) -> impl Iterator<Item = &Mark> {
        self.list.iter().map(|patch| &patch.mark)
    }

    pub(crate) fn state_bytes(&self) -> usize {
        size_of_val(&*self.list) + size_of_val(&*self.moved)
    }

    pub(crate) fn are_still(&self, clock: u64) -> bool {
        self.list.iter().all(|patch| patch.settles <= clock)
    }

    /// Removes those of a launch. Gives whether there were any.
    pub(crate) fn discard(&mut self, launch: LaunchId) -> bool {
        let before = self.list.len();
        self.list.retain(|patch| patch.mark.launch != launch);
        self.list.len() < before
    }

    fn keep_newest(&mut self, most: usize) {
        if self.list.len() > most {
            let parts: usize = self.each().take(self.each().count().saturating_sub(most)).map(<[_]>::len).sum();
            self.list.drain(..parts);
        }
    }
}

impl State {
    /// Notes how the colliders are about to move.
    pub(crate) fn begin_decals(&mut self) {
        let Decals { list, moved } = &mut self.emitters.decals;
        moved.clear();
        if !list.is_empty() {
            moved.extend(self.colliders.moving().map(|collider| (collider.id, collider.frames()[0])));
        }
    }

    /// Removes the decals whose lives are over, or whose anchors have gone.
    pub(crate) fn end_decals(&mut self) {
        let (mut list, mut found) = (core::mem::take(&mut self.emitters.decals.list), None);
        list.retain(|patch| {
            let anchor = patch.mark.anchor;
            found = Some(anchor).filter(|_| found == Some(anchor) || anchor.find(self).is_some());
            found.is_some() && patch.ends > self.context.clock
        });
        self.emitters.decals.list = list;
    }

    /// Copies the decals of an anchor to the flying pieces of a break that they cover, as those were when it broke.
    /// A piece that has a decal already is passed over. The anchor keeps its own until it goes, and then they end.
    pub(crate) fn pass_decals(&mut self, from: Anchor, launch: LaunchId) {
        let (Some(frame), Some(slot)) =
            (from.find(self).and_then(|old| old.frame()), self.flights.launches.find(launch))
        else {
            return;
        };
        self.copy_decals(from, Some(frame), 0, Some(slot));
    }

    /// The same for the newest pieces, from the record `first` on, which were cut from the anchor's own mesh.
    pub(crate) fn hand_down_decals(&mut self, from: Anchor, first: u32) {
        self.copy_decals(from, None, first, None);
    }

    /// Fits the decals of an anchor to its new shape.
    pub(crate) fn cut_decals_again(&mut self, anchor: Anchor) {
        let mut list = core::mem::take(&mut self.emitters.decals.list);
        list.retain_mut(|patch| {
            let cut = || patch.mark.clone().cut(self, &anchor.find(self)?);
            patch.mark.anchor != anchor || cut().map(|cut| *patch = cut).is_some()
        });
        self.emitters.decals.list = list;
    }

    /// To the pieces from the record `first` on, or only those of one launch's slot. `frame` is the anchor's, if that
    /// is not the pieces' own.
    fn copy_decals(&mut self, from: Anchor, frame: Option<Affine>, first: u32, slot: Option<u32>) {
        if self.emitters.decals.marks().all(|mark| mark.anchor != from) {
            return;
        }
        let records = (first..self.flights.pool.record_count()).map(|index| self.flights.pool.record(index));
        let records = records.filter(|record| !record.has_ended() && slot.is_none_or(|slot| record.launch == slot));
        let pieces = Vec::from_iter(records.map(|record| Surface::Piece(self.flights.view(&self.context, record))));
        let Some(frame) = frame.or_else(|| pieces.first()?.frame()) else { return };
        let mut list = Vec::with_capacity(self.emitters.decals.list.len());
        for parts in self.emitters.decals.each() {
            list.extend_from_slice(parts);
            let Some(Patch { mark, .. }) = parts.iter().map(|patch| &**patch).find(|patch| patch.mark.anchor == from)
            else {
                continue;
            };
            let projector = mark.projector().then(&frame);
            let bare = pieces.iter().filter(|piece| parts.iter().all(|patch| patch.mark.anchor != piece.anchor()));
            let room = MOST_PARTS.saturating_sub(parts.len());
            list.extend(bare.filter_map(|piece| mark.projected(self, &projector, piece)).take(room));
        }
        self.emitters.decals.list = list;
    }

    /// Cuts stored marks from a world that has all else.
    pub(crate) fn restore_decals(&mut self, marks: Vec<Mark>) -> Result<(), Error> {
        ensure(marks.is_sorted_by_key(|mark| mark.id), "the stored decals are out of order")?;
        let decals = || marks.chunk_by(|a, b| a.id == b.id);
        at_most("stored decals", decals().count(), self.context.settings.most_decals as usize)?;
        at_most("parts of a stored decal", decals().map(<[_]>::len).max().unwrap_or(0), MOST_PARTS)?;
        let is_past = |mark: &Mark| mark.id <= self.context.last_id && mark.born <= self.context.clock;
        ensure(marks.iter().all(is_past), "a stored decal is from the future")?;
        // One whose anchor has just gone lasts until the next step, and is a part of the hash until then.
        let bare =
            |mark: Mark| Arc::new(Patch { hash: Digester::of(&mark), mark, facets: Vec::new(), settles: 0, ends: 0 });
        let cut = |mark: Mark| {
            mark.anchor.find(self).and_then(|surface| mark.clone().cut(self, &surface)).unwrap_or_else(|| bare(mark))
        };
        self.emitters.decals.list = marks.into_iter().map(cut).collect();
        Ok(())
    }
}

impl World {
    /// How many decals there are. One that lies across several surfaces counts once.
    pub fn decal_count(&self) -> u32 {
        let has_anchor = |patch: &Arc<Patch>| patch.mark.anchor.find(&self.state).is_some();
        self.state.emitters.decals.each().filter(|parts| parts.iter().any(has_anchor)).count() as u32
    }

    /// Has the pieces of a break take along the decals of the collider that stood for the model. Call it between
    /// [`shatter`](Self::shatter) and [`remove_collider`](Self::remove_collider). An [object](Self::add_object) needs no call.
    pub fn pass_decals(&mut self, collider: ColliderId, launch: LaunchId) -> Result<(), Error> {
        Anchor::Collider(collider).find(&self.state).ok_or(Error::StaleId("collider"))?;
        self.state.flights.launches.find(launch).ok_or(Error::StaleId("launch"))?;
        self.run(Command::PassDecals(collider, launch)).map(drop)
    }
}
