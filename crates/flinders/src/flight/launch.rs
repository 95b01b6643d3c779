//! Launches. What never changes about a flight is not stored, but worked out from its launch.

use alloc::vec::Vec;

use flinders_math::{Digest, Digester, Stream, clone_in_place, digest};

use super::{ContactParams, Hull, Thresholds};
use crate::effect::{Emitter, Layer, NUMBER_BITS};
use crate::fracture::RestShape;
use crate::shatter::Break;
use crate::span::{FIXED_ONE, Purpose, times_fixed};
use crate::time::Timebase;
use crate::{LaunchId, Mesh};

#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "a box would make each break and snapshot allocate")]
pub(crate) enum Source {
    Break(Break),
    Emitter(Emitter),
    /// One flight from a classic flag word.
    Raw,
}

impl Digest for Source {
    fn digest(&self, digester: &mut Digester) {
        match self {
            Self::Break(broken) => (0u8, broken).digest(digester),
            Self::Emitter(emitter) => (1u8, emitter).digest(digester),
            Self::Raw => 2u8.digest(digester),
        }
    }
}

/// What the flights of one break or one firing share.
#[derive(Clone)]
pub(crate) struct Launch {
    pub id: LaunchId,
    pub tag: u64,
    pub stream: Stream,
    /// How many effects came before it in a chain.
    pub depth: u32,
    pub reports_ends: bool,
    pub source: Source,
    /// Its flights and collected fragments, and one more while it is still throwing.
    pub holders: u32,
}

digest!(Launch { id, tag, stream, depth, reports_ends, source, holders });

impl Launch {
    /// The part that is the launch itself, and none of its flights.
    pub(crate) const WHOLE: u32 = u32::MAX;

    pub(crate) fn flight_stream(&self, part: u32) -> Stream {
        self.stream.branch(part.into())
    }

    pub(crate) fn as_break(&self) -> Option<&Break> {
        if let Source::Break(broken) = &self.source { Some(broken) } else { None }
    }

    pub(crate) fn as_emitter(&self) -> Option<&Emitter> {
        if let Source::Emitter(emitter) = &self.source { Some(emitter) } else { None }
    }

    pub(crate) fn is_collectable(&self) -> bool {
        self.as_break().is_some_and(|broken| broken.throw.collectable)
    }

    /// The modern layer that a flight is of.
    pub(crate) fn layer(&self, part: u32) -> Option<&Layer> {
        self.as_emitter()?.effect.def().layers.get((part >> NUMBER_BITS) as usize)
    }

    /// A flight's whole life under modern rules, in fixed-point seconds; 0 for no end.
    pub(crate) fn life(&self, part: u32) -> i64 {
        let life = self.as_break().map(|broken| broken.throw.life).or(self.layer(part).map(|layer| layer.life));
        life.map_or(0, |life| life.pick(self.flight_stream(part), Purpose::Life))
    }

    /// Which hits a flight's compete with to be reported, unless it is silent.
    pub(crate) fn sound_group(&self, part: u32) -> Option<u64> {
        let group = self.as_emitter().map_or(0, |emitter| emitter.effect.key());
        self.layer(part).is_none_or(|layer| !layer.silent).then_some(group)
    }

    /// What its effect's lengths are multiplied by.
    pub(crate) fn scale(&self) -> i64 {
        self.as_emitter().map_or(FIXED_ONE, |emitter| emitter.nozzle.scale)
    }

    /// The small model that a flight shows.
    pub(crate) fn model(&self, part: u32) -> Option<(&Mesh, &RestShape)> {
        let models = Some(self.layer(part)?.look.models()).filter(|models| !models.is_empty())?;
        let choice = Purpose::Look.choose(self.flight_stream(part), models.len());
        Some((&models[choice], &self.as_emitter()?.effect.bodies((part >> NUMBER_BITS) as usize)[choice]))
    }

    pub(crate) fn contact_params(&self, part: u32, thresholds: &Thresholds) -> ContactParams {
        let stream = self.flight_stream(part);
        let (hull, bounce, friction, mask) = match (&self.source, self.layer(part)) {
            (Source::Break(broken), _) => {
                let body = &broken.fracture.pieces()[part as usize].body;
                let hull = Hull::placed(body, broken.fracture.mesh(), &broken.placement, &broken.distortion);
                (hull, broken.bounce(part), broken.friction(part), broken.throw.mask())
            }
            (_, Some(layer)) => {
                let size = Timebase::length(times_fixed(layer.size.pick(stream, Purpose::Size), self.scale()));
                let ball = || Hull::ball(times_fixed(size, layer.radius.pick(stream, Purpose::Radius)));
                let hull = self.model(part).map_or_else(ball, |(_, body)| Hull::scaled(body, size));
                (hull, layer.bounce, layer.friction, layer.mask())
            }
            _ => return ContactParams::default(),
        };
        let (bounce, friction) = (bounce.pick(stream, Purpose::Bounce), friction.pick(stream, Purpose::Friction));
        let mut contact_params = ContactParams::new(hull, bounce, friction, mask, thresholds);
        contact_params.reacts =
            self.layer(part).is_some_and(Layer::reacts) || self.as_break().is_some_and(Break::reacts);
        contact_params
    }
}

/// The launches that something still refers to. A slot is reused, so it must not reach a hash.
#[derive(Default)]
pub(crate) struct Launches {
    slots: Vec<Launch>,
    free: Vec<u32>,
    /// The slots in use, in launch order.
    order: Vec<u32>,
}

clone_in_place!(Launches { slots, free, order });

impl Digest for Launches {
    fn digest(&self, digester: &mut Digester) {
        digester.word(self.order.len() as u64);
        self.iter().for_each(|launch| launch.digest(digester));
    }
}

impl Launches {
    pub(crate) fn reserve(&mut self, count: usize) {
        self.slots.reserve(count);
        self.free.reserve(count);
        self.order.reserve(count);
    }

    pub(crate) fn state_bytes(&self) -> usize {
        size_of_val(&*self.slots) + size_of_val(&*self.free) + size_of_val(&*self.order)
    }

    /// Adds a launch whose id is the greatest so far, and gives its slot.
    pub(crate) fn add(&mut self, launch: Launch) -> u32 {
        let slot = self.free.pop().unwrap_or(self.slots.len() as u32);
        match self.slots.get_mut(slot as usize) {
            Some(vacant) => *vacant = launch,
            None => self.slots.push(launch),
        }
        self.order.push(slot);
        slot
    }

    fn position(&self, id: LaunchId) -> Option<usize> {
        self.order.binary_search_by_key(&id, |&slot| self[slot].id).ok()
    }

    pub(crate) fn find(&self, id: LaunchId) -> Option<u32> {
        self.position(id).map(|position| self.order[position])
    }

    /// One holder fewer. The last frees the launch, and with it the shape that it broke.
    pub(crate) fn release(&mut self, slot: u32) {
        self[slot].holders -= 1;
        if self[slot].holders == 0
            && let Some(position) = self.position(self[slot].id)
        {
            self.order.remove(position);
            self.free.push(slot);
            self[slot].source = Source::Raw;
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Launch> {
        self.order.iter().map(|&slot| &self[slot])
    }
}

impl core::ops::Index<u32> for Launches {
    type Output = Launch;

    #[inline]
    fn index(&self, slot: u32) -> &Launch {
        &self.slots[slot as usize]
    }
}

impl core::ops::IndexMut<u32> for Launches {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut Launch {
        &mut self.slots[slot as usize]
    }
}
