use alloc::vec::Vec;

use flinders_body::Aabb;
use flinders_math::{Vector, clone_in_place};

use super::lane::{FlightState, Lane, WIDTH};
use super::{Journal, Launches, Motion, Origin, SleeperIndex, Tumble};
use crate::body::Bodies;
use crate::error::{Error, ensure};
use crate::{FlightId, Meets};

/// What a flight is doing, which decides the lane that it is stepped in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Phase {
    Free,
    Colliding,
    Asleep,
    /// For its delay to end.
    Waiting,
}

flinders_math::digest!(enum Phase);

impl Phase {
    /// That of a flight which is on its way.
    pub(crate) fn flying(meets: Meets) -> Self {
        if meets == Meets::Nothing { Self::Free } else { Self::Colliding }
    }
}

const PHASES: [Phase; 4] = [Phase::Free, Phase::Colliding, Phase::Asleep, Phase::Waiting];
/// A record's place is its phase, then whether it is a body, and then its index in its lane or among the bodies.
const PHASE_SHIFT: u32 = 30;
const IS_BODY: u32 = 1 << 29;
const ENDED: u32 = u32::MAX;

/// What never changes about a flight, and where the rest of it is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Record {
    pub id: FlightId,
    /// Its launch's slot.
    pub launch: u32,
    /// Which of its launch's flights it is.
    pub part: u32,
    /// The tick at which it starts to fly.
    pub born: u32,
    place: u32,
}

impl Record {
    #[inline]
    pub(crate) fn phase(&self) -> Phase {
        PHASES[(self.place >> PHASE_SHIFT) as usize]
    }

    #[inline]
    fn index(&self) -> usize {
        (self.place & (IS_BODY - 1)) as usize
    }

    /// Its slot among the bodies, unless it is a point.
    #[inline]
    pub(crate) fn body(&self) -> Option<u32> {
        (self.place & IS_BODY != 0 && !self.has_ended()).then_some(self.index() as u32)
    }

    pub(crate) fn set_body_phase(&mut self, phase: Phase) {
        self.place = (phase as u32) << PHASE_SHIFT | IS_BODY | self.index() as u32;
    }

    #[inline]
    pub(crate) fn has_ended(&self) -> bool {
        self.place == ENDED
    }
}

/// Every flight. The records stay in launch order, and the lanes keep whatever order is quickest.
///
/// A record's index is good until [`compact`](Self::compact).
#[derive(Default)]
pub(crate) struct Pool {
    pub(super) lanes: [Lane; 4],
    pub bodies: Bodies,
    pub(super) records: Vec<Record>,
    /// Of the lane that is asleep.
    pub(super) sleeping_points: SleeperIndex,
    pub journal: Journal,
    /// The id of the latest flight.
    pub last_id: u64,
    /// No record before this one can be retired.
    oldest: u32,
}

clone_in_place!(Pool { lanes, bodies, records, sleeping_points, journal, last_id, oldest });

impl Pool {
    /// Makes room ahead of time, so that launches need not allocate.
    pub(crate) fn reserve(&mut self, flights: usize) {
        self.records.reserve(2 * flights);
        self.lanes.iter_mut().for_each(|lane| lane.reserve(flights));
        self.bodies.reserve(flights);
        self.journal.reserve();
        let colliding = &mut self.lanes[Phase::Colliding as usize];
        colliding.clearances.reserve(flights.div_ceil(WIDTH));
        colliding.caches.reserve(flights);
    }

    pub(crate) fn len(&self) -> u32 {
        PHASES.iter().map(|&phase| self.count(phase)).sum()
    }

    /// One more than the greatest index of a record.
    pub(crate) fn record_count(&self) -> u32 {
        self.records.len() as u32
    }

    pub(crate) fn count(&self, phase: Phase) -> u32 {
        let bodies = match phase {
            Phase::Colliding => self.bodies.awake_count(),
            Phase::Asleep => self.bodies.asleep_count(),
            Phase::Free | Phase::Waiting => 0,
        };
        self.lanes[phase as usize].len() as u32 + bodies
    }

    pub(crate) fn state_bytes(&self) -> usize {
        size_of_val(&*self.records)
            + self.bodies.state_bytes()
            + self.lanes.iter().map(Lane::state_bytes).sum::<usize>()
    }

    /// Adds a flight with the next id.
    pub(super) fn add(&mut self, origin: Origin, phase: Phase, entry: &FlightState, now: u32) -> FlightId {
        let Origin { slot: launch, part, born } = origin;
        self.last_id += 1;
        self.records.push(Record { id: FlightId(self.last_id), launch, part, born, place: ENDED });
        self.put(self.records.len() as u32 - 1, phase, entry, now);
        FlightId(self.last_id)
    }

    /// Adds a body with the next id, and gives its slot.
    pub(super) fn add_body(
        &mut self,
        Origin { slot: launch, part, born }: Origin,
        entry: &FlightState,
        now: u32,
    ) -> u32 {
        self.last_id += 1;
        let mut record = Record { id: FlightId(self.last_id), launch, part, born, place: 0 };
        record.place = self.bodies.add(self.record_count(), &record, entry, now);
        record.set_body_phase(Phase::Colliding);
        self.records.push(record);
        record.index() as u32
    }

    /// Puts a point that was [taken](Self::take) back, in any phase.
    pub(crate) fn put(&mut self, record: u32, phase: Phase, entry: &FlightState, now: u32) {
        let index = self.lanes[phase as usize].push(entry, record, now);
        self.records[record as usize].place = (phase as u32) << PHASE_SHIFT | index as u32;
        if phase == Phase::Asleep {
            self.sleeping_points.note(index as u32, index + 1);
        }
    }

    /// Takes a flight out, which ends it unless it is [put](Self::put) back.
    pub(crate) fn take(&mut self, record: u32) -> FlightState {
        let taken = self.records[record as usize];
        let entry = self.entry(&taken);
        self.journal.note(taken);
        if let Some(slot) = taken.body() {
            self.bodies.remove(slot);
        } else {
            let lane = &mut self.lanes[taken.phase() as usize];
            if let Some(moved) = lane.swap_remove(taken.index()) {
                self.records[moved as usize].place = taken.place;
            }
            if taken.phase() == Phase::Asleep {
                [taken.index(), lane.len()]
                    .into_iter()
                    .for_each(|place| self.sleeping_points.note(place as u32, lane.len()));
            }
        }
        self.records[record as usize].place = ENDED;
        entry
    }

    #[inline]
    pub(crate) fn record(&self, record: u32) -> &Record {
        &self.records[record as usize]
    }

    #[inline]
    pub(crate) fn entry(&self, record: &Record) -> FlightState {
        match record.body() {
            Some(slot) => self.bodies.entry(slot),
            None => self.lanes[record.phase() as usize].get(record.index()),
        }
    }

    /// Of a point.
    pub(crate) fn set_motion(&mut self, record: u32, motion: &Motion) {
        let record = self.records[record as usize];
        self.lanes[record.phase() as usize].blocks[record.index() / WIDTH].set(record.index(), motion);
    }

    /// Sets a motion that is off the arc which the flight's clearance was found along.
    pub(crate) fn redirect(&mut self, record: u32, motion: &Motion) {
        self.set_motion(record, motion);
        let record = self.records[record as usize];
        let (lane, index) = (&mut self.lanes[record.phase() as usize], record.index());
        lane.clearances.get_mut(index / WIDTH).into_iter().for_each(|row| row[index % WIDTH] = 0);
        lane.caches.get_mut(index).into_iter().for_each(|cache| cache.last_contact.1 = 0);
    }

    pub(crate) fn find(&self, id: FlightId) -> Option<u32> {
        let index = self.records.binary_search_by_key(&id, |record| record.id).ok()?;
        (!self.records[index].has_ended()).then_some(index as u32)
    }

    /// Each flight's record and its index, in launch order.
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = (u32, &Record)> {
        self.records
            .iter()
            .enumerate()
            .filter(|(_, record)| !record.has_ended())
            .map(|(index, record)| (index as u32, record))
    }

    /// The record index of each point that is in flight, in no order.
    pub(crate) fn flying_points(&self) -> impl Iterator<Item = u32> {
        [Phase::Free, Phase::Colliding]
            .into_iter()
            .flat_map(|phase| &self.lanes[phase as usize].cold)
            .map(|cold| cold.record)
    }

    /// Each sleeping flight's record index and position, in no order.
    pub(crate) fn sleepers(&self) -> impl Iterator<Item = (u32, Vector)> {
        let lane = &self.lanes[Phase::Asleep as usize];
        lane.cold
            .iter()
            .enumerate()
            .map(|(index, cold)| (cold.record, lane.blocks[index / WIDTH].get(index).position.into()))
            .chain(self.bodies.sleepers().map(|body| (body.record, body.position.into())))
    }

    /// Visits, in no order, the records of the flights that collide and whose boxes pass a test, and perhaps others.
    /// A box around one that passes must pass too.
    pub(crate) fn search(&self, launches: &Launches, passes: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(u32)) {
        self.bodies.search(launches, &passes, |body| visit(body.record));
        let asleep = &self.lanes[Phase::Asleep as usize];
        if self.sleeping_points.is_current() {
            self.sleeping_points.tree().search(&passes, |place| visit(asleep.cold[place as usize].record));
        } else {
            asleep.cold.iter().for_each(|cold| visit(cold.record));
        }
        self.lanes[Phase::Colliding as usize].cold.iter().for_each(|cold| visit(cold.record));
    }

    /// Where a flight was before its latest contact, if that is still known.
    pub(crate) fn before_contact(&self, record: &Record) -> Option<([i32; 3], Tumble)> {
        self.lanes[record.phase() as usize].caches.get(record.index())?.before_contact
    }

    /// Has every flight look at the level again.
    pub(crate) fn forget_clearances(&mut self) {
        let lane = &mut self.lanes[Phase::Colliding as usize];
        lane.clearances.clear();
        lane.caches.iter_mut().for_each(|cache| cache.last_contact.1 = 0);
    }

    /// The oldest flight that may be retired. One that may not must never come to be so.
    pub(crate) fn oldest(&mut self, may_retire: impl Fn(&Record) -> bool) -> Option<u32> {
        let rest = &self.records[self.oldest as usize..];
        let found = rest.iter().position(|record| !record.has_ended() && may_retire(record));
        self.oldest += found.unwrap_or(rest.len()) as u32;
        found.map(|_| self.oldest)
    }

    /// Lets a tick pass in some phases, and adds the records whose alarm it is, in no order.
    pub(crate) fn ring_alarms(&mut self, phases: &[Phase], now: u32, due: &mut Vec<u32>) {
        phases.iter().for_each(|&phase| self.lanes[phase as usize].ring_alarms(now, due));
    }

    pub(super) fn check_invariants(&self, now: u32) -> Result<(), Error> {
        ensure(self.records.is_sorted_by(|a, b| a.id < b.id), "the flights are out of order")?;
        ensure(self.iter().count() == self.len() as usize, "the lanes and the records have different counts")?;
        for (index, record) in self.iter() {
            let (lane, entry) = (&self.lanes[record.phase() as usize], self.entry(record));
            let holder =
                record.body().map_or_else(|| lane.cold[record.index()].record, |slot| self.bodies.get(slot).0.record);
            ensure(holder == index, "a flight points to the wrong record")?;
            let is_still = entry.motion.velocity == [0; 3] && entry.tumble.spin == [0; 3];
            ensure(record.phase() != Phase::Asleep || is_still, "a sleeping flight moves")?;
        }
        self.bodies.check_invariants(&self.records, now)?;
        self.lanes.iter().try_for_each(|lane| lane.check_invariants(now))
    }

    /// Drops the records of ended flights, once they are as many as the rest.
    pub(crate) fn compact(&mut self) {
        if self.records.len() <= 2 * self.len() as usize {
            return;
        }
        self.records.retain(|record| !record.has_ended());
        for (index, record) in self.records.iter().enumerate() {
            match record.body() {
                Some(slot) => self.bodies.set_record(slot, index as u32),
                None => self.lanes[record.phase() as usize].cold[record.index()].record = index as u32,
            }
        }
        self.oldest = 0;
    }
}
