use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Deref, DerefMut};
use std::sync::atomic::{AtomicU64, Ordering};

use bevy::ecs::entity::{EntityMapper, MapEntities};
use bevy::prelude::*;
use flinders::{ColliderId, LaunchId, Lineage, ObjectId, WorldDef};

use crate::collider::Placed;
use crate::emitter::Fired;
use crate::material::Wardrobe;
use crate::structure::Raised;

/// The simulation, and which entity each thing in it stands for. It dereferences to a [`flinders::World`].
///
/// A clone is a snapshot. Its [`hash`](Self::hash) holds no entity or asset id, so peers can compare it.
#[derive(Resource, Clone)]
pub struct FlindersWorld {
    pub(crate) world: flinders::World,
    /// Shared by its clones and by no other world.
    pub(crate) serial: u64,
    pub(crate) colliders: BTreeMap<ColliderId, Placed>,
    pub(crate) emitters: BTreeMap<LaunchId, Fired>,
    pub(crate) breaks: BTreeMap<LaunchId, (Entity, Wardrobe)>,
    pub(crate) structures: BTreeMap<ObjectId, Raised>,
}

impl FlindersWorld {
    /// An empty world. Insert one to start afresh: colliders and emitters join it at its first step.
    pub fn new(def: &WorldDef) -> Result<Self, flinders::Error> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let serial = MADE.fetch_add(1, Ordering::Relaxed);
        Ok(Self {
            world: flinders::World::new(def)?,
            serial,
            colliders: default(),
            emitters: default(),
            breaks: default(),
            structures: default(),
        })
    }

    /// A hash of the whole simulation, the same on every machine.
    pub fn hash(&self) -> u64 {
        self.world.hash()
    }

    /// The structure, or the entity whose [`DebrisCollider`](crate::DebrisCollider) made a collider.
    pub fn collider_entity(&self, collider: ColliderId) -> Option<Entity> {
        let structure = || self.structures.values().find(|raised| raised.collider == Some(collider));
        self.colliders.get(&collider).map(|placed| placed.owner).or_else(|| Some(structure()?.entity))
    }

    /// The entity that broke, or whose [`Emitter`](crate::Emitter) fired. It may have been despawned.
    pub fn launch_entity(&self, launch: LaunchId) -> Option<Entity> {
        let lineage = self.lineage(launch);
        let broken = self.origin(lineage.and_then(|it| it.structure), Some(lineage.map_or(launch, |it| it.first)));
        broken.map(|(entity, _)| entity).or(self.emitters.get(&launch).map(|fired| fired.entity))
    }

    /// The entity and the materials of a structure, or else of a first break.
    pub(crate) fn origin(&self, structure: Option<ObjectId>, first: Option<LaunchId>) -> Option<(Entity, &Wardrobe)> {
        let raised = structure.and_then(|object| self.structures.get(&object)).map(|it| (it.entity, &it.wardrobe));
        raised.or_else(|| self.breaks.get(&first?).map(|(entity, wardrobe)| (*entity, wardrobe)))
    }

    /// Lets go of the entities of which nothing is left.
    pub(crate) fn prune(&mut self) {
        let sources = self.world.lineages().map(|(_, Lineage { first, structure, .. })| (first, structure));
        let (firsts, homes): (BTreeSet<_>, BTreeSet<_>) = sources.unzip();
        self.breaks.retain(|launch, _| firsts.contains(launch));
        self.structures.retain(|&object, raised| raised.placed.is_some() || homes.contains(&Some(object)));
    }
}

impl Deref for FlindersWorld {
    type Target = flinders::World;

    fn deref(&self) -> &Self::Target {
        &self.world
    }
}

impl DerefMut for FlindersWorld {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.world
    }
}

impl MapEntities for FlindersWorld {
    fn map_entities<E: EntityMapper>(&mut self, mapper: &mut E) {
        let colliders = self.colliders.values_mut().flat_map(|placed| [&mut placed.owner, &mut placed.part]);
        let emitters = self.emitters.values_mut().map(|fired| &mut fired.entity);
        let structures = self.structures.values_mut().map(|raised| &mut raised.entity);
        let breaks = self.breaks.values_mut().map(|(entity, _)| entity);
        for entity in colliders.chain(emitters).chain(structures).chain(breaks) {
            *entity = mapper.get_mapped(*entity);
        }
    }
}
