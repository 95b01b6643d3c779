use alloc::vec::Vec;

use flinders_math::{Digest, Digester, clone_in_place};

use crate::Simd;
use crate::collide::{Colliders, LevelCache};
use crate::context::Context;
use crate::effect::{Chains, Emitters};
use crate::error::{Error, ensure};
use crate::flight::{Flights, StepBuffers};
use crate::force::Forces;
use crate::object::Objects;
use crate::salvage::Salvage;
use crate::settings::Settings;
use crate::stored::check_ids;
use crate::structure::StructureBuffers;
use crate::track::Race;

/// All that changes. A snapshot is a copy of this, and the hash is of this.
pub(crate) struct State {
    pub context: Context,
    pub flights: Flights,
    pub emitters: Emitters,
    pub colliders: Colliders,
    pub objects: Objects,
    pub salvage: Salvage,
    pub race: Option<Race>,
    pub host_state: Vec<u8>,
}

clone_in_place!(State { context, flights, emitters, colliders, objects, salvage, race, host_state });

/// Caches and buffers, none of which changes a result.
#[derive(Clone, Default)]
pub(crate) struct Scratch {
    pub simd: Simd,
    pub level: LevelCache,
    pub flights: StepBuffers,
    pub chains: Chains,
    pub forces: Forces,
    pub structures: StructureBuffers,
}

impl Digest for State {
    fn digest(&self, digester: &mut Digester) {
        let Self { context, flights, emitters, colliders, objects, salvage, race, host_state } = self;
        let Context { settings, steps, clock, last_id, events } = context;
        let Flights { pool, launches, collectable_count: _, classic, recent_keys, fades: _ } = flights;
        let (Emitters { active, .. }, Salvage { collected, robots }) = (emitters, salvage);
        ((settings, steps, clock), (last_id, pool.last_id), (launches, active, collected)).digest(digester);
        ((&colliders.list, &objects.list, robots), (classic, race), (&events.list, events.reported_count, recent_keys))
            .digest(digester);
        digester.bytes(host_state);
        flights.digest_each(digester);
        emitters.digest_followers(digester);
    }
}

impl State {
    pub(crate) fn new(settings: Settings) -> Self {
        let (emitters, colliders, objects, salvage, race, host_state) = Default::default();
        Self {
            flights: Flights::new(&settings),
            context: Context::new(settings),
            emitters,
            colliders,
            objects,
            salvage,
            race,
            host_state,
        }
    }

    pub(super) fn bytes(&self) -> usize {
        let parts = [
            self.flights.state_bytes(),
            size_of_val(&*self.context.events.list),
            self.emitters.state_bytes(),
            size_of_val(&*self.colliders.list),
            size_of_val(&*self.objects.list),
            size_of_val(&*self.salvage.collected),
            size_of_val(&*self.salvage.robots),
            self.race.as_ref().map_or(0, Race::state_bytes),
            self.host_state.len(),
        ];
        size_of::<Self>() + parts.iter().sum::<usize>()
    }

    /// Each list is in order of id, and has only ids that have been given out.
    pub(crate) fn check_ids(&self) -> Result<(), Error> {
        let last = self.context.last_id;
        check_ids(self.colliders.list.iter().map(|collider| collider.id.0), last)?;
        check_ids(self.objects.list.iter().map(|object| object.id.0), last)?;
        check_ids(self.salvage.robots.iter().map(|robot| robot.id.0), last)?;
        check_ids(self.flights.launches.iter().map(|launch| launch.id.0), last)?;
        check_ids(self.flights.fades.iter().map(|fade| fade.launch.0), last)?;
        check_ids(self.emitters.active.iter().map(|launch| launch.0), last)
    }

    pub(super) fn check_invariants(&self) -> Result<(), Error> {
        let Self { context, flights, emitters, salvage, .. } = self;
        self.check_ids()?;
        ensure(salvage.collected.is_sorted_by(|a, b| a < b), "the collected fragments are out of order")?;
        ensure(context.events.reported_count as usize <= context.events.list.len(), "the events are miscounted")?;
        emitters.ribbons.check(context)?;
        let holders = emitters.active.iter().copied().chain(salvage.collected.iter().map(|&(launch, _)| launch));
        flights.check_invariants(context, holders.chain(self.objects.launches()))
    }
}
