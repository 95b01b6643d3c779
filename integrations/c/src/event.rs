//! What happened in a step.

use std::collections::BTreeMap;
use std::ffi::{CString, c_char};
use std::sync::Arc;

use flinders::{Event, EventKind, OnceFilter, RobotId, World};

use crate::boundary::Out;
use crate::collider::FlnColliderId;
use crate::handle::Handle;
use crate::object::FlnObjectId;
use crate::robot::FlnRobotId;
use crate::status::{FlnStatus, guard};
use crate::vector::FlnVec3;
use crate::world::{FlnFlightId, FlnLaunchId, FlnWorld};

/// A kind of event that this header does not describe. Pass over it, and over any kind that you do not know.
pub const FLN_EVENT_OTHER: u32 = 0;
/// A flight hit a collider.
pub const FLN_EVENT_HIT: u32 = 1;
/// A named cue is to be played.
pub const FLN_EVENT_SOUND: u32 = 2;
/// A flight of a launch with `reports_ends` has ended.
pub const FLN_EVENT_ENDED: u32 = 3;
/// A launch found the pool full.
pub const FLN_EVENT_POOL_FULL: u32 = 4;
/// A flight did not start an effect, because of the world's limits on chains.
pub const FLN_EVENT_CHAIN_LIMIT: u32 = 5;
/// A fragment was picked up.
pub const FLN_EVENT_COLLECTED: u32 = 6;
/// An object has gone, and `launch` is its break.
pub const FLN_EVENT_EXPLODED: u32 = 7;
/// A structure has lost pieces, so its shape has changed.
pub const FLN_EVENT_LOOSENED: u32 = 8;

/// Something that happened. Fields that its kind does not use are 0.
#[derive(Default)]
#[repr(C)]
pub struct FlnEvent {
    /// One of `FLN_EVENT_`.
    kind: u32,
    /// Whether it was reported before a restore, so that its sound has been played already.
    is_repeat: bool,
    /// The same each time that it is simulated again.
    identity: u64,
    launch: FlnLaunchId,
    /// The tag of that launch.
    tag: u64,
    /// What hit, ended or was collected.
    flight: FlnFlightId,
    /// What was hit.
    collider: FlnColliderId,
    collider_tag: u64,
    /// A sound's name, or "". It lasts as long as the world.
    sound: *const c_char,
    position: FlnVec3,
    /// The surface's unit normal, on the flight's side.
    normal: FlnVec3,
    /// The speed into the surface.
    speed: f32,
    /// The face of the collider's mesh; of a box, 0 to 5 for -x, +x, -y, +y, -z and +z.
    face: u32,
    /// The index of that face's material.
    surface: u32,
    /// The flight's damage, if the collider is damageable.
    damage: u32,
    /// How many flights a full pool did not make.
    refused: u32,
    /// How many it ended to make room.
    retired: u32,
    /// What exploded, or lost pieces.
    object: FlnObjectId,
    /// What collected the fragment.
    robot: FlnRobotId,
    /// How many pieces came loose.
    loosened: u32,
    /// The share of the structure that still stands.
    standing: f32,
}

/// The last step's events, each with whether it is a repeat. It is not rolled back.
#[derive(Default)]
pub(crate) struct Events {
    latest: Vec<(Event, bool)>,
    filter: OnceFilter,
    cues: BTreeMap<Arc<str>, CString>,
}

impl Events {
    pub(crate) fn gather(&mut self, world: &World) {
        self.latest.clear();
        for event in world.events() {
            if let EventKind::Sound(cue) = &event.kind {
                self.cues.entry(cue.clone()).or_insert_with(|| CString::new(cue.as_bytes()).unwrap_or_default());
            }
            let is_repeat = !self.filter.is_new(&event);
            self.latest.push((event, is_repeat));
        }
    }

    fn describe(&self, event: &Event, is_repeat: bool) -> FlnEvent {
        let base = FlnEvent {
            is_repeat,
            identity: event.identity,
            launch: event.launch.to_bits(),
            tag: event.tag,
            sound: c"".as_ptr(),
            position: event.position.into(),
            ..FlnEvent::default()
        };
        match event.kind {
            EventKind::Hit(hit) => FlnEvent {
                kind: FLN_EVENT_HIT,
                flight: hit.flight.to_bits(),
                collider: hit.collider.to_bits(),
                collider_tag: hit.collider_tag,
                normal: hit.normal.into(),
                speed: hit.speed,
                face: hit.face,
                surface: hit.surface,
                damage: hit.damage,
                ..base
            },
            EventKind::Sound(ref cue) => FlnEvent { kind: FLN_EVENT_SOUND, sound: self.cues[cue].as_ptr(), ..base },
            EventKind::Ended { flight, .. } => FlnEvent { kind: FLN_EVENT_ENDED, flight: flight.to_bits(), ..base },
            EventKind::PoolFull { refused, retired, .. } => {
                FlnEvent { kind: FLN_EVENT_POOL_FULL, refused, retired, ..base }
            }
            EventKind::ChainLimit => FlnEvent { kind: FLN_EVENT_CHAIN_LIMIT, ..base },
            EventKind::Collected { flight, robot, .. } => FlnEvent {
                kind: FLN_EVENT_COLLECTED,
                flight: flight.to_bits(),
                robot: robot.map_or(0, RobotId::to_bits),
                ..base
            },
            EventKind::Exploded(object) => FlnEvent { kind: FLN_EVENT_EXPLODED, object: object.to_bits(), ..base },
            EventKind::Loosened(loss) => FlnEvent {
                kind: FLN_EVENT_LOOSENED,
                object: loss.object.to_bits(),
                loosened: loss.count,
                standing: loss.share,
                ..base
            },
            _ => base,
        }
    }
}

/// Writes up to `capacity` events of `size` bytes each: those of the last step and the commands before it.
/// `count` gets how many there are in all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_events(
    world: FlnWorld,
    events: *mut FlnEvent,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> FlnStatus {
    guard(|| {
        let (out, count) = unsafe { (Out::array(events, size, capacity, "events")?, Out::new(count, "count")?) };
        world.with(|hosted| {
            let events = &hosted.events;
            count.put(out.fill(events.latest.iter().map(|(event, is_repeat)| events.describe(event, *is_repeat))))
        })
    })
}
