//! What happened, for the host to read after a step.

mod audible;
mod filter;
mod queue;

use alloc::sync::Arc;

use flinders_math::digest;

pub(crate) use audible::HitPicker;
pub use filter::OnceFilter;
pub(crate) use queue::{EventData, Events, RawEvent, RawHit, RawLoss};

use crate::{ColliderId, FlightId, LaunchId, ObjectId, RobotId, World};

impl World {
    /// What happened in the last step and the commands before it. Hits are in launch order.
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event> + '_ {
        let context = &self.state.context;
        context.events.reported().iter().map(|event| event.to_event(&context.settings.space, context.steps))
    }
}

/// Something that happened in the last step, or in the commands before it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The same each time that this is simulated again, even if other things have changed, as long
    /// as it happens in the same step to the same part of the same launch. See [`OnceFilter`].
    pub identity: u64,
    /// The world's [step count](crate::World::steps) when it was reported.
    pub step: u64,
    /// Where it happened.
    pub position: [f32; 3],
    /// The launch that it happened to, which may have ended since.
    pub launch: LaunchId,
    /// The host's tag of that launch.
    pub tag: u64,
    /// What happened.
    pub kind: EventKind,
}

/// What an [`Event`] is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum EventKind {
    /// A flight hit a collider.
    Hit(Hit),
    /// A named cue is to be played here.
    Sound(Arc<str>),
    /// A flight of a launch that asked for these has ended.
    #[non_exhaustive]
    Ended {
        /// Which.
        flight: FlightId,
        /// Why.
        cause: EndCause,
    },
    /// A launch found the pool full.
    #[non_exhaustive]
    PoolFull {
        /// How many flights were not made. A break's pieces are merged, not lost.
        refused: u32,
        /// How many old flights ended to make room.
        retired: u32,
    },
    /// A flight did not start an effect, because of the world's limits on chains. One a step at most.
    ChainLimit,
    /// An object has gone, and the event's launch is its break.
    Exploded(ObjectId),
    /// A structure has lost pieces, so its shape has changed. The event's launch is its break.
    Loosened(Loss),
    /// A fragment was picked up.
    #[non_exhaustive]
    Collected {
        /// Which.
        flight: FlightId,
        /// By whom, unless by a command.
        robot: Option<RobotId>,
    },
}

/// What a structure has lost. [`World::remains`] gives the rest.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Loss {
    /// Which structure.
    pub object: ObjectId,
    first: FlightId,
    /// How many pieces came loose.
    pub count: u32,
    /// How many stand.
    pub standing: u32,
    /// Their share of its volume, from 0 to 1.
    pub share: f32,
}

impl Loss {
    /// The flights that the pieces became. Any that broke into chips at once have ended.
    pub fn flights(&self) -> impl Iterator<Item = FlightId> + use<> {
        (self.first.0..self.first.0.saturating_add(self.count.into())).map(FlightId)
    }
}

/// Why a flight ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum EndCause {
    /// Its life ran out.
    Age,
    /// It was made to end on a hit or on coming to rest, or was a point that a moving mesh crushed.
    Contact,
    /// It left the world's bounds.
    LeftTheWorld,
    /// It made room for a newer one.
    Retired,
}

digest!(enum EndCause);

/// A flight's hit on a collider. The event's position is the point on the surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The flight, which may have ended since.
    pub flight: FlightId,
    /// The surface's unit normal, on the flight's side.
    pub normal: [f32; 3],
    /// The speed into the surface, in the units of [`Flight::velocity`](crate::Flight::velocity).
    pub speed: f32,
    /// What was hit.
    pub collider: ColliderId,
    /// The host's tag of that collider.
    pub collider_tag: u64,
    /// The face of its mesh; of a box, 0 to 5 for -x, +x, -y, +y, -z and +z; or else 0.
    pub face: u32,
    /// The index of that face's material, for telling wood from stone.
    pub surface: u32,
    /// The flight's damage if the collider is damageable, or else 0.
    pub damage: u32,
}
