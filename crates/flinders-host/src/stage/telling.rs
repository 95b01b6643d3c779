//! The step, and what the engine is told.

use std::collections::{BTreeMap, BTreeSet};

use flinders::{Event, EventKind, Found, Fracture, LaunchId, Lineage, Remains, Transform};

use super::{Key, Moment, Placed, Stage, Wanted};
use crate::Thing;

/// How often, in steps, the owners of what has ended are let go.
const PRUNING_STEPS: u64 = 64;

/// How much of a breakable is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    /// The engine draws it.
    Whole,
    /// A structure has lost pieces, and what stands has this [key](Remains::key). It is drawn as an instance.
    Holed(u64),
    /// Nothing stands.
    Gone,
}

/// An event, with whose it is.
#[derive(Clone, Debug)]
pub struct Told<T> {
    /// What happened.
    pub event: Event,
    /// The breakable or emitter that it came from.
    pub source: Option<T>,
    /// The collider or structure that was hit.
    pub target: Option<T>,
}

impl<T: Clone> Moment<T> {
    fn source(&self, launch: LaunchId, earlier: Option<&Lineage>) -> Option<T> {
        let lineage = self.world.lineage(launch).or(earlier.copied());
        let dress = self.dress(lineage.and_then(|it| it.structure), Some(lineage.map_or(launch, |it| it.first)));
        dress.map(|dress| dress.owner.clone())
    }

    fn prune(&mut self) {
        let Self { world, colliders, launches, structures, placed } = self;
        let (firsts, homes): (BTreeSet<_>, BTreeSet<_>) =
            world.lineages().map(|(_, it)| (it.first, it.structure)).unzip();
        launches.retain(|launch, _| firsts.contains(launch) || world.contains(*launch));
        structures.retain(|&object, _| homes.contains(&Some(object)) || world.object(object).is_some());
        let plain = placed.values().filter_map(|it| if let Placed::Collider(id, _) = it { Some(*id) } else { None });
        let live: BTreeSet<_> = plain.chain(world.objects().filter_map(|object| object.collider)).collect();
        colliders.retain(|id, _| live.contains(id));
    }
}

impl<T: Clone> Stage<T> {
    /// Takes a step. One that is simulated again after a restore repeats no event.
    pub fn step(&mut self) -> Vec<Told<T>> {
        self.catch_up();
        // A hit may be the end of the last piece of its launch.
        let is_descended = |(launch, it): &(LaunchId, Lineage)| it.first != *launch || it.structure.is_some();
        let earlier: BTreeMap<_, _> = self.now.world.lineages().filter(is_descended).collect();
        self.now.world.step();
        let now = &self.now;
        let tell = |event: Event| {
            let (source, target) = match event.kind {
                EventKind::Hit(hit) => {
                    (now.source(event.launch, earlier.get(&event.launch)), now.colliders.get(&hit.collider).cloned())
                }
                EventKind::Exploded(object) => (now.dress(Some(object), None).map(|it| it.owner.clone()), None),
                EventKind::Loosened(loss) => (now.dress(Some(loss.object), None).map(|it| it.owner.clone()), None),
                _ => (now.source(event.launch, earlier.get(&event.launch)), None),
            };
            Told { event, source, target }
        };
        let told = now.world.events().filter(|event| self.filter.is_new(event)).map(tell).collect();
        if self.now.world.steps().is_multiple_of(PRUNING_STEPS) {
            self.now.prune();
        }
        told
    }

    /// Whose it is that a query found.
    pub fn owner_of(&self, found: Found) -> Option<T> {
        match found {
            Found::Collider(id) => self.now.colliders.get(&id).cloned(),
            Found::Piece(flight) => self.now.source(self.now.world.flight(flight)?.launch(), None),
            _ => None,
        }
    }

    /// The pieces that a breakable has been cut into, and where their model is.
    pub fn fracture(&self, key: Key) -> Option<(&Fracture, Transform)> {
        let Wanted { thing: Thing::Breakable(model, _), fracture, transform, .. } = self.wanted.get(&key)? else {
            return None;
        };
        Some((fracture.as_ref()?, model.placed(transform)))
    }

    /// What stands of a structure.
    pub fn remains(&self, key: Key) -> Option<Remains> {
        let Placed::Structure(object, _) = self.now.placed.get(&key)? else { return None };
        self.now.world.remains(*object)
    }

    /// That of a breakable.
    pub fn condition(&self, key: Key) -> Condition {
        match (self.now.placed.get(&key), self.remains(key)) {
            (_, Some(remains)) if !remains.is_whole() => Condition::Holed(remains.key()),
            (Some(Placed::Structure(..) | Placed::Broken), None) => Condition::Gone,
            _ => Condition::Whole,
        }
    }

    /// The breakables whose condition is not what the last call left it at, whether by a blow or by a restore.
    pub fn take_changes(&mut self) -> Vec<(Key, Condition)> {
        let breakables = self.wanted.iter().filter(|(_, wanted)| matches!(wanted.thing, Thing::Breakable(..)));
        let changed = breakables.filter(|&(&key, wanted)| self.condition(key) != wanted.condition);
        let changes: Vec<_> = changed.map(|(&key, _)| (key, self.condition(key))).collect();
        for &(key, condition) in &changes {
            self.wanted.entry(key).and_modify(|wanted| wanted.condition = condition);
        }
        changes
    }

    /// Whether an emitter has more to throw.
    pub fn is_emitting(&self, key: Key) -> bool {
        matches!(self.now.placed.get(&key), Some(&Placed::Emitter(launch, ..)) if self.now.world.is_emitting(launch))
    }
}
