use alloc::vec::Vec;

use flinders_math::{Digest, Digester, Stream, Vector, clone_in_place};

use super::{Fade, Flight, FlightState, Launch, Launches, Phase, Pool, Record, Source};
use crate::body::BodySet;
use crate::classic::ClassicState;
use crate::context::Context;
use crate::error::{Error, ensure};
use crate::event::EventData;
use crate::settings::Settings;
use crate::{EndCause, FlightId, LaunchId, WhenFull};

/// Every flight, and the launches that they came from.
pub(crate) struct Flights {
    pub pool: Pool,
    pub launches: Launches,
    /// How many flights are collectable, and so cannot be retired.
    pub collectable_count: u32,
    /// What the classic rules keep besides.
    pub classic: Option<ClassicState>,
    /// The default keys used since the last step and how often, in order, so that like launches differ.
    pub recent_keys: Vec<(u64, u64)>,
    /// In launch order.
    pub fades: Vec<Fade>,
}

clone_in_place!(Flights { pool, launches, collectable_count, classic, recent_keys, fades });

/// What a host says of any launch.
#[derive(Clone, Copy)]
pub(crate) struct LaunchOptions {
    pub key: Option<u64>,
    pub tag: u64,
    pub reports_ends: bool,
}

/// Whose a new flight is, and the tick at which it starts to fly.
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub slot: u32,
    pub part: u32,
    pub born: u32,
}

impl Flights {
    pub(crate) fn new(settings: &Settings) -> Self {
        let (pool, launches, classic) = (Pool::default(), Launches::default(), settings.rules.classic.as_ref());
        let classic = classic.map(ClassicState::new);
        Self { pool, launches, collectable_count: 0, classic, recent_keys: Vec::new(), fades: Vec::new() }
    }

    pub(crate) fn reserve(&mut self, flights: usize, launches: usize) {
        self.pool.reserve(flights);
        self.launches.reserve(launches);
        self.recent_keys.reserve(launches);
    }

    /// A launch's stream: from the host's key, or else from what, where, when and whose it is.
    pub(crate) fn stream_for(
        &mut self,
        context: &Context,
        name: u64,
        position: [i32; 3],
        options: LaunchOptions,
    ) -> Stream {
        let stream = context.settings.stream.branch(name);
        if let Some(key) = options.key {
            return stream.branch(key);
        }
        let key = Digester::of(&(name, position, options.tag, context.clock));
        let index = self.recent_keys.binary_search_by_key(&key, |(key, _)| *key).unwrap_or_else(|index| {
            self.recent_keys.insert(index, (key, 0));
            index
        });
        self.recent_keys[index].1 += 1;
        stream.branch(key).branch(self.recent_keys[index].1)
    }

    /// Starts a launch that its caller holds, and must release. Gives its slot.
    pub(crate) fn open_launch(
        &mut self,
        context: &mut Context,
        source: Source,
        stream: Stream,
        options: LaunchOptions,
    ) -> u32 {
        let (id, LaunchOptions { tag, reports_ends, .. }) = (LaunchId(context.next_id()), options);
        self.launches.add(Launch { id, tag, stream, depth: 0, reports_ends, source, holders: 1 })
    }

    /// How many flights could be added, if old ones were retired as the settings allow.
    pub(crate) fn room(&self, settings: &Settings) -> u32 {
        let kept = if settings.when_full == WhenFull::Refuse { self.pool.len() } else { self.collectable_count };
        settings.capacity.saturating_sub(kept)
    }

    /// Makes room for as many of `wanted` flights as it can, reports any trouble, and gives that count.
    pub(crate) fn make_room(&mut self, context: &mut Context, slot: u32, position: Vector, wanted: u32) -> u32 {
        let granted = wanted.min(self.room(&context.settings));
        let retired = (self.pool.len() + granted).saturating_sub(context.settings.capacity);
        for _ in 0..retired {
            let launches = &self.launches;
            if let Some(record) = self.pool.oldest(|record| !launches[record.launch].is_collectable()) {
                self.end(context, record, Some(EndCause::Retired));
            }
        }
        if granted < wanted || retired > 0 {
            context.notify(
                &self.launches[slot],
                Launch::WHOLE,
                position,
                EventData::PoolFull { refused: wanted - granted, retired },
            );
        }
        granted
    }

    pub(crate) fn add(&mut self, origin: Origin, phase: Phase, entry: &FlightState, now: u32) -> FlightId {
        self.hold(origin.slot);
        self.pool.add(origin, phase, entry, now)
    }

    /// Gives its slot among the bodies.
    pub(crate) fn add_body(&mut self, origin: Origin, entry: &FlightState, now: u32) -> u32 {
        self.hold(origin.slot);
        self.pool.add_body(origin, entry, now)
    }

    fn hold(&mut self, slot: u32) {
        self.launches[slot].holders += 1;
        self.collectable_count += u32::from(self.launches[slot].is_collectable());
    }

    pub(crate) fn bodies(&mut self) -> BodySet<'_> {
        let Pool { bodies, records, journal, .. } = &mut self.pool;
        BodySet { bodies, records, launches: &self.launches, journal }
    }

    /// Ends a flight. With a cause, that is reported if its launch asked.
    pub(crate) fn end(&mut self, context: &mut Context, index: u32, cause: Option<EndCause>) {
        if let Some(slot) = self.pool.record(index).body() {
            self.bodies().unsettle(slot);
        }
        let (record, entry) = (*self.pool.record(index), self.pool.take(index));
        let launch = &self.launches[record.launch];
        if let Some(cause) = cause.filter(|_| launch.reports_ends) {
            context.notify(launch, record.part, entry.motion.position, EventData::Ended(record.id, cause));
        }
        self.classic.iter_mut().for_each(|classic| classic.end(record.id));
        self.collectable_count -= u32::from(launch.is_collectable());
        self.launches.release(record.launch);
    }

    /// Ends the flights of a launch, newest first.
    pub(crate) fn end_launch(&mut self, context: &mut Context, slot: u32) {
        for index in (0..self.pool.record_count()).rev() {
            let record = self.pool.record(index);
            if self.launches[slot].holders == 0 {
                break;
            } else if !record.has_ended() && record.launch == slot {
                self.end(context, index, None);
            }
        }
    }

    pub(crate) fn view<'a>(&'a self, context: &'a Context, record: &'a Record) -> Flight<'a> {
        let (launch, entry) = (&self.launches[record.launch], self.pool.entry(record));
        Flight { context, flights: self, record, launch, entry, lag: 0.0 }
    }

    /// In launch order.
    pub(crate) fn views<'a>(&'a self, context: &'a Context) -> impl DoubleEndedIterator<Item = Flight<'a>> {
        self.pool.iter().map(move |(_, record)| self.view(context, record))
    }

    /// Adds each flight to a hash.
    pub(crate) fn digest_each(&self, digester: &mut Digester) {
        for (_, record) in self.pool.iter() {
            // Each flight is hashed alone first, so that the processor can overlap them.
            let mut flight = Digester::default();
            (record.id, self.launches[record.launch].id, u64::from(record.part) << 32 | u64::from(record.born))
                .digest(&mut flight);
            (record.phase(), self.pool.entry(record)).digest(&mut flight);
            record.body().into_iter().for_each(|slot| self.pool.bodies.digest_one(slot, &mut flight));
            digester.word(flight.finish());
        }
        self.pool.bodies.digest_contacts(digester);
        self.fades.iter().for_each(|fade| fade.digest(digester));
    }

    pub(crate) fn state_bytes(&self) -> usize {
        let classic = self.classic.as_ref().map_or(0, |classic| size_of_val(&*classic.records));
        self.pool.state_bytes()
            + self.launches.state_bytes()
            + classic
            + size_of_val(&*self.recent_keys)
            + size_of_val(&*self.fades)
    }

    /// `other_holders` names a launch once for each thing but a flight that keeps it alive.
    pub(crate) fn check_invariants(
        &self,
        context: &Context,
        other_holders: impl Iterator<Item = LaunchId>,
    ) -> Result<(), Error> {
        self.pool.check_invariants(context.now())?;
        ensure(self.pool.len() <= context.settings.capacity, "the pool is over its capacity")?;
        let launches = || self.pool.iter().map(|(_, record)| &self.launches[record.launch]);
        let collectable_count = launches().filter(|launch| launch.is_collectable()).count();
        ensure(collectable_count == self.collectable_count as usize, "the collectable flights are miscounted")?;
        let mut holders: Vec<_> = launches().map(|launch| launch.id).chain(other_holders).collect();
        holders.sort_unstable();
        let counted = holders.chunk_by(PartialEq::eq).map(|run| (run[0], run.len() as u32));
        ensure(
            counted.eq(self.launches.iter().map(|launch| (launch.id, launch.holders))),
            "a launch's holders are miscounted",
        )?;
        let ids = || self.pool.iter().map(|(_, record)| record.id);
        let has_records = |classic: &ClassicState| classic.records.iter().map(|record| record.flight).eq(ids());
        ensure(self.classic.as_ref().is_none_or(has_records), "the classic records are not those of the flights")
    }
}
