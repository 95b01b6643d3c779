//! Flights, one by one and in launch order, whatever columns the pool keeps them in.

use flinders_math::Stream;
use serde::{Deserialize, Serialize};

use super::{Drag, FlightState, Flights, Launch, Motion, Origin, Phase, Record, Source, Trajectory, Tumble};
use crate::body::StoredBody;
use crate::effect::Emitter;
use crate::error::{Error, check_index, ensure};
use crate::shatter::Break;
use crate::space::GREATEST_VELOCITY;
use crate::stored::{Assets, FARTHEST, Loader, Store, about_zero, check_unit, within};
use crate::{FlightId, LaunchId};

const ATTITUDE_ONE: i64 = 1 << 14;
const GREATEST_SPIN: i64 = 1 << 14;
const GREATEST_GRAVITY: i64 = 1 << 27;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum StoredPhase {
    Free,
    Colliding,
    Asleep,
    Waiting,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredFlight {
    id: FlightId,
    launch: LaunchId,
    part: u32,
    born: u32,
    phase: StoredPhase,
    position: [i32; 3],
    velocity: [i32; 3],
    carry: [u8; 3],
    gravity: i32,
    drag: u32,
    attitude: [i16; 4],
    attitude_at: u32,
    spin: [i16; 3],
    calm: u16,
    alarm: u32,
    #[serde(default)]
    head_start: u16,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    body: Option<StoredBody>,
}

impl StoredFlight {
    pub(crate) fn of(flights: &Flights, record: &Record) -> Self {
        let FlightState { motion, tumble, drag: Drag(drag), alarm, head_start } = flights.pool.entry(record);
        let (Motion { position, velocity, carry, gravity }, Tumble { attitude, spin, calm, since }) = (motion, tumble);
        let phase = match record.phase() {
            Phase::Free => StoredPhase::Free,
            Phase::Colliding => StoredPhase::Colliding,
            Phase::Asleep => StoredPhase::Asleep,
            Phase::Waiting => StoredPhase::Waiting,
        };
        let (Record { id, part, born, .. }, launch) = (*record, flights.launches[record.launch].id);
        let carry = [0, 8, 16].map(|shift| (carry >> shift) as u8);
        Self {
            id,
            launch,
            part,
            born,
            phase,
            position,
            velocity,
            carry,
            gravity,
            drag: drag as u32,
            attitude,
            attitude_at: since,
            spin,
            calm,
            alarm,
            head_start,
            body: record.body().map(|slot| StoredBody::of(&flights.pool.bodies, slot)),
        }
    }

    pub(crate) fn id(&self) -> FlightId {
        self.id
    }

    /// Adds it to flights that have its launch, and no later flight.
    pub(crate) fn restore_into(&self, flights: &mut Flights, now: u32, loader: &Loader<'_>) -> Result<(), Error> {
        let Self { id, launch, part, born, position, velocity, carry: [x, y, z], gravity, drag, alarm, .. } = *self;
        let slot = flights.launches.find(launch).ok_or(Error::Invalid("a stored flight has no launch"))?;
        let phase = match self.phase {
            StoredPhase::Free => Phase::Free,
            StoredPhase::Colliding => Phase::Colliding,
            StoredPhase::Asleep => Phase::Asleep,
            StoredPhase::Waiting => Phase::Waiting,
        };
        let launch = &flights.launches[slot];
        if loader.is_classic {
            ensure(phase == Phase::Free, "a stored classic flight is in a modern phase")?;
        } else {
            self.check_modern()?;
            let is_known = launch.layer(part).is_some() || (launch.as_break().is_some() && phase != Phase::Waiting);
            ensure(is_known, "a stored flight is no part of its launch")?;
        }
        check_piece(flights, slot, part)?;
        within("a stored drag", &drag, 0..=Drag::WHOLE.into())?;
        let motion = Motion { position, velocity, carry: i32::from_le_bytes([x, y, z, 0]), gravity };
        let tumble = Tumble { attitude: self.attitude, spin: self.spin, calm: self.calm, since: self.attitude_at };
        flights.pool.last_id = id.0 - 1;
        let entry = FlightState { motion, tumble, drag: Drag(drag as i32), alarm, head_start: self.head_start };
        let entry = if loader.is_format_1() { migrate(entry, phase) } else { entry };
        let is_body = !loader.is_classic && flights.launches[slot].as_break().is_some_and(Break::throws_bodies);
        let is_stored_so = self.body.is_some() == is_body || (is_body && loader.is_format_1());
        ensure(is_stored_so && !(is_body && phase == Phase::Free), "a stored flight is not of its launch's kind")?;
        if !is_body {
            flights.add(Origin { slot, part, born }, phase, &entry, now);
            return Ok(());
        }
        let body = flights.add_body(Origin { slot, part, born }, &entry, now);
        StoredBody::restore(self.body.as_ref(), &mut flights.bodies(), body, phase == Phase::Asleep)
    }

    fn check_modern(&self) -> Result<(), Error> {
        within("a stored position", &self.position, about_zero(FARTHEST))?;
        within("a stored velocity", &self.velocity[1], about_zero(2 * GREATEST_VELOCITY))?;
        within("a stored velocity", &[self.velocity[0], self.velocity[2]], about_zero(GREATEST_VELOCITY))?;
        within("a stored gravity", &self.gravity, about_zero(GREATEST_GRAVITY))?;
        within("a stored spin", &self.spin, about_zero(GREATEST_SPIN))?;
        check_unit(&self.attitude.map(i32::from), ATTITUDE_ONE)
    }
}

pub(crate) fn check_piece(flights: &Flights, slot: u32, part: u32) -> Result<(), Error> {
    let broken = flights.launches[slot].as_break();
    broken.map_or(Ok(()), |broken| check_index("stored piece", part, broken.fracture.pieces().len()))
}

/// Format 1 kept a drag of `x` a step as `2x / (2 + x)` in 65,536ths, beside the true velocity and gravity.
fn migrate(entry: FlightState, phase: Phase) -> FlightState {
    let loss = f64::from(entry.drag.0.min(u16::MAX.into())) / 65_536.0;
    if loss == 0.0 {
        return entry;
    }
    let trajectory = Trajectory { drag: 2.0 * loss / (2.0 - loss), ..Trajectory::of(&entry.motion, Drag::NONE) };
    let (mut motion, drag) = trajectory.start_at(entry.motion.position.into());
    if phase == Phase::Asleep {
        motion.velocity = [0; 3];
    }
    FlightState { motion, drag, ..entry }
}

stored_enum!(Source as StoredSource { Break(broken: Break), Emitter(emitter: Emitter), Raw });

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredLaunch {
    id: LaunchId,
    tag: u64,
    stream: Stream,
    depth: u32,
    reports_ends: bool,
    source: StoredSource,
}

impl Store for Launch {
    type Stored = StoredLaunch;

    fn store(&self, assets: &mut Assets) -> StoredLaunch {
        let Self { id, tag, stream, depth, reports_ends, ref source, holders: _ } = *self;
        StoredLaunch { id, tag, stream, depth, reports_ends, source: source.store(assets) }
    }

    /// Its one holder is the loader, which lets go once all the others have been counted.
    fn restore(stored: &StoredLaunch, loader: &mut Loader<'_>) -> Result<Self, Error> {
        let StoredLaunch { id, tag, stream, depth, reports_ends, ref source } = *stored;
        Ok(Self { id, tag, stream, depth, reports_ends, source: Source::restore(source, loader)?, holders: 1 })
    }
}
