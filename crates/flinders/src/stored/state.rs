//! The whole state, and the checks that span its parts.

use alloc::vec::Vec;

use flinders_math::Digester;
use serde::{Deserialize, Serialize};

use super::{Assets, COUNTS, Loader, Store, check_ids, within};
use crate::body::StoredContacts;
use crate::classic::ClassicState;
use crate::collide::{Collider, Colliders, MeshCache};
use crate::context::Context;
use crate::effect::{Emitters, StoredEffects};
use crate::error::{Error, at_most, ensure};
use crate::event::{Events, RawEvent};
use crate::flight::{Fade, Flights, Launch, StoredFlight, check_piece};
use crate::object::{Object, Objects};
use crate::salvage::{Robot, Salvage};
use crate::settings::Settings;
use crate::track::Race;
use crate::world::State;
use crate::{LaunchId, World};

type Form<T> = <T as Store>::Stored;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredState {
    hash: u64,
    settings: Form<Settings>,
    steps: u64,
    ticks: u64,
    last_id: u64,
    last_flight_id: u64,
    launches: Form<Vec<Launch>>,
    emitting: Vec<LaunchId>,
    #[serde(default)]
    effects: StoredEffects,
    flights: Vec<StoredFlight>,
    #[serde(default)]
    contacts: StoredContacts,
    #[serde(default)]
    fades: Form<Vec<Fade>>,
    /// Each with its piece.
    collected: Vec<(LaunchId, u32)>,
    colliders: Form<Vec<Collider>>,
    objects: Form<Vec<Object>>,
    robots: Form<Vec<Robot>>,
    classic: Form<Option<ClassicState>>,
    race: Form<Option<Race>>,
    events: Form<Vec<RawEvent>>,
    /// How many of the events are the last step's. The rest wait for the next.
    reported_count: u32,
    recent_keys: Vec<(u64, u64)>,
    host_state: Form<Vec<u8>>,
}

impl StoredState {
    pub(crate) fn of(state: &State, assets: &mut Assets) -> Self {
        let State { context, flights, emitters, colliders, objects, salvage, race, host_state } = state;
        let Context { settings, steps, clock, last_id, events: Events { list: events, reported_count } } = context;
        let Flights { pool, launches, collectable_count: _, classic, recent_keys, fades } = flights;
        let (Emitters { active: emitting, .. }, Salvage { collected, robots }) = (emitters, salvage);
        let (Colliders { list: colliders }, Objects { list: objects }) = (colliders, objects);
        Self {
            hash: Digester::of(state),
            settings: settings.store(assets),
            steps: *steps,
            ticks: *clock,
            last_id: *last_id,
            last_flight_id: pool.last_id,
            launches: launches.iter().map(|launch| launch.store(assets)).collect(),
            emitting: emitting.clone(),
            effects: StoredEffects::of(emitters, assets),
            flights: pool.iter().map(|(_, record)| StoredFlight::of(flights, record)).collect(),
            contacts: StoredContacts::of(&pool.bodies),
            fades: fades.store(assets),
            collected: collected.clone(),
            colliders: colliders.store(assets),
            objects: objects.store(assets),
            robots: robots.store(assets),
            classic: classic.store(assets),
            race: race.store(assets),
            events: events.store(assets),
            reported_count: *reported_count,
            recent_keys: recent_keys.clone(),
            host_state: host_state.store(assets),
        }
    }

    /// `revision` is that of the simulation that stored it.
    pub(crate) fn restore(&self, revision: u32, assets: &Assets, surfaces: &mut MeshCache) -> Result<State, Error> {
        let loader = &mut Loader { assets, surfaces, is_classic: false };
        let settings = Settings::restore(&self.settings, loader)?;
        loader.is_classic = settings.rules.is_classic();
        within("a stored count", &[self.steps, self.ticks, self.last_id, self.last_flight_id], COUNTS)?;
        let events = Events { list: Store::restore(&self.events, loader)?, reported_count: self.reported_count };
        let (classic, recent_keys) = (Store::restore(&self.classic, loader)?, self.recent_keys.clone());
        let mut state = State {
            flights: Flights {
                classic,
                recent_keys,
                fades: Store::restore(&self.fades, loader)?,
                ..Flights::new(&settings)
            },
            context: Context { settings, steps: self.steps, clock: self.ticks, last_id: self.last_id, events },
            emitters: Emitters::default(),
            colliders: Colliders { list: Store::restore(&self.colliders, loader)? },
            objects: Objects { list: Store::restore(&self.objects, loader)? },
            salvage: Salvage { collected: Vec::new(), robots: Store::restore(&self.robots, loader)? },
            race: Store::restore(&self.race, loader)?,
            host_state: Store::restore(&self.host_state, loader)?,
        };
        self.check(&state)?;
        self.restore_launches(&mut state, loader)?;
        self.effects.restore_into(&mut state, loader)?;
        let is_as_saved = revision != World::REVISION || Digester::of(&state) == self.hash;
        ensure(is_as_saved, "the stored world does not have the hash that it was saved with")?;
        Ok(state)
    }

    fn check(&self, state: &State) -> Result<(), Error> {
        state.check_ids()?;
        check_ids(self.emitting.iter().map(|launch| launch.0), self.last_id)?;
        check_ids(self.flights.iter().map(|flight| flight.id().0), self.last_flight_id)?;
        at_most("stored flights", self.flights.len(), state.context.settings.capacity as usize)?;
        at_most("reported events", self.reported_count as usize, self.events.len())?;
        self.recent_keys.iter().try_for_each(|(_, uses)| within("a stored count", uses, COUNTS))?;
        ensure(self.collected.is_sorted_by(|a, b| a < b), "the collected fragments are out of order")?;
        let suits_rules = match &state.flights.classic {
            Some(classic) => {
                let recorded = classic.records.iter().map(|record| record.flight);
                recorded.eq(self.flights.iter().map(StoredFlight::id)) && state.salvage.robots.is_empty()
            }
            None => true,
        };
        ensure(
            suits_rules && state.flights.classic.is_some() == state.context.settings.rules.is_classic(),
            "the stored world does not agree with its rules",
        )
    }

    /// Adds the launches, and then all that holds them.
    fn restore_launches(&self, state: &mut State, loader: &mut Loader<'_>) -> Result<(), Error> {
        let launches: Vec<Launch> = Store::restore(&self.launches, loader)?;
        check_ids(launches.iter().map(|launch| launch.id.0), self.last_id)?;
        launches
            .iter()
            .filter_map(Launch::as_break)
            .try_for_each(|broken| state.context.rulebook().check_throw(&broken.throw))?;
        let slots: Vec<u32> = launches.into_iter().map(|launch| state.flights.launches.add(launch)).collect();
        self.flights
            .iter()
            .try_for_each(|flight| flight.restore_into(&mut state.flights, state.context.now(), loader))?;
        self.contacts.restore_into(&mut state.flights.pool.bodies)?;
        state.flights.pool.last_id = self.last_flight_id;
        for &launch in &self.emitting {
            let slot =
                state.flights.launches.find(launch).filter(|&slot| state.flights.launches[slot].as_emitter().is_some());
            state.flights.launches[slot.ok_or(Error::Invalid("a stored emitter has no effect"))?].holders += 1;
            state.emitters.active.push(launch);
        }
        for &(launch, piece) in &self.collected {
            let slot =
                state.flights.launches.find(launch).filter(|&slot| state.flights.launches[slot].is_collectable());
            let slot = slot.ok_or(Error::Invalid("a collected fragment has no wreck"))?;
            check_piece(&state.flights, slot, piece)?;
            state.flights.launches[slot].holders += 1;
            state.salvage.collected.push((launch, piece));
        }
        state.restore_structures()?;
        slots.into_iter().for_each(|slot| state.flights.launches.release(slot));
        Ok(())
    }
}
