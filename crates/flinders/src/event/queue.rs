//! Events as the state holds them, in integers.

use alloc::{sync::Arc, vec::Vec};

use flinders_math::{Digest, Digester, Vector, clone_in_place, digest};

use super::{EndCause, Event, EventKind, Hit, Loss};
use crate::flight::Launch;
use crate::space::{Space, host_direction};
use crate::{ColliderId, FlightId, LaunchId, ObjectId, RobotId};

/// How many earlier events are searched for one with the same identity. More would make a flood of them slow.
const DUPLICATE_WINDOW: usize = 64;

#[derive(Default)]
pub(crate) struct Events {
    /// The last step's, and then those that wait for the next.
    pub list: Vec<RawEvent>,
    /// How many are the last step's.
    pub reported_count: u32,
}

clone_in_place!(Events { list, reported_count });

impl Events {
    pub(crate) fn push(&mut self, clock: u64, launch: &Launch, part: u32, position: Vector, data: EventData) {
        let Launch { id, tag, stream, .. } = *launch;
        let mut identity = Digester::of(&(clock, (stream, tag), part, data.subject()));
        // Launches that the host gave the same key and tag are told apart by their order.
        let waiting = &self.list[self.reported_count as usize..];
        while waiting.iter().rev().take(DUPLICATE_WINDOW).any(|other| other.identity == identity) {
            identity = identity.wrapping_add(1);
        }
        self.list.push(RawEvent { identity, position: position.narrow(), launch: id, tag, data });
    }

    pub(crate) fn begin_step(&mut self) {
        self.list.drain(..core::mem::take(&mut self.reported_count) as usize);
    }

    pub(crate) fn end_step(&mut self) {
        self.reported_count = self.list.len() as u32;
    }

    pub(super) fn reported(&self) -> &[RawEvent] {
        &self.list[..self.reported_count as usize]
    }
}

/// An [`Event`] as the state holds it.
#[derive(Clone, Debug)]
pub(crate) struct RawEvent {
    pub identity: u64,
    pub position: [i32; 3],
    pub launch: LaunchId,
    pub tag: u64,
    pub data: EventData,
}

#[derive(Clone, Debug)]
pub(crate) enum EventData {
    Hit(RawHit),
    Sound(Arc<str>),
    Ended(FlightId, EndCause),
    PoolFull { refused: u32, retired: u32 },
    ChainLimit,
    Exploded(ObjectId),
    Loosened(RawLoss),
    Collected(FlightId, Option<RobotId>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct RawHit {
    pub flight: FlightId,
    pub normal: [i32; 3],
    pub speed: i32,
    pub collider: ColliderId,
    pub collider_tag: u64,
    pub face: u32,
    pub surface: u32,
    pub damage: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct RawLoss {
    pub object: ObjectId,
    pub first: FlightId,
    pub count: u32,
    pub standing: u32,
    pub share: u32,
}

impl RawLoss {
    /// A share of 1.
    pub(crate) const WHOLE: u32 = 1 << 24;
}

digest!(RawLoss { object, first, count, standing, share });
digest!(RawEvent { identity, position, launch, tag, data });
digest!(RawHit { flight, normal, speed, collider, collider_tag, face, surface, damage });

impl EventData {
    /// What tells it from other events of the same flight in the same step.
    fn subject(&self) -> u64 {
        match self {
            Self::Hit(_) => 0,
            Self::Sound(cue) => Digester::of(cue),
            Self::Ended(..) => 1,
            Self::PoolFull { .. } => 2,
            Self::ChainLimit => 3,
            Self::Exploded(_) => 4,
            Self::Collected(..) => 5,
            Self::Loosened(_) => 6,
        }
    }
}

impl Digest for EventData {
    fn digest(&self, digester: &mut Digester) {
        digester.word(self.subject());
        match self {
            Self::Hit(hit) => hit.digest(digester),
            Self::Ended(flight, cause) => (flight, cause).digest(digester),
            Self::PoolFull { refused, retired } => (refused, retired).digest(digester),
            Self::Loosened(loss) => loss.digest(digester),
            Self::Exploded(object) => object.digest(digester),
            Self::Collected(flight, robot) => (flight, robot).digest(digester),
            Self::Sound(_) | Self::ChainLimit => {}
        }
    }
}

impl RawEvent {
    pub(super) fn to_event(&self, space: &Space, step: u64) -> Event {
        let kind = match self.data.clone() {
            EventData::Hit(RawHit { flight, normal, speed, collider, collider_tag, face, surface, damage }) => {
                let (normal, speed) = (host_direction(normal), space.host_speed(speed));
                EventKind::Hit(Hit { flight, normal, speed, collider, collider_tag, face, surface, damage })
            }
            EventData::Sound(cue) => EventKind::Sound(cue),
            EventData::Ended(flight, cause) => EventKind::Ended { flight, cause },
            EventData::PoolFull { refused, retired } => EventKind::PoolFull { refused, retired },
            EventData::Loosened(RawLoss { object, first, count, standing, share }) => EventKind::Loosened(Loss {
                object,
                first,
                count,
                standing,
                share: share as f32 / RawLoss::WHOLE as f32,
            }),
            EventData::ChainLimit => EventKind::ChainLimit,
            EventData::Exploded(object) => EventKind::Exploded(object),
            EventData::Collected(flight, robot) => EventKind::Collected { flight, robot },
        };
        let Self { identity, launch, tag, .. } = *self;
        Event { identity, step, position: space.host_point(self.position), launch, tag, kind }
    }
}

stored!(RawEvent as StoredEvent { identity: u64, position: [i32; 3], launch: LaunchId, tag: u64, #[serde(rename = "news")] data: EventData });

stored_enum!(EventData as StoredEventData {
    Hit(hit: RawHit),
    Sound(cue: Arc<str>),
    Ended(flight: FlightId, cause: EndCause),
    PoolFull { refused: u32, retired: u32 },
    ChainLimit,
    Exploded(object: ObjectId),
    Loosened(loss: RawLoss),
    Collected(flight: FlightId, robot: Option<RobotId>),
});

stored!(RawLoss as StoredLoss { object: ObjectId, first: FlightId, count: u32, standing: u32, share: u32 });

stored!(RawHit as StoredHit {
    flight: FlightId, normal: [i32; 3], speed: i32, collider: ColliderId, collider_tag: u64, face: u32, surface: u32,
    damage: u32,
});
