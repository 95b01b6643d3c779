//! Breakables that stand in the simulation, and lose only what is hit.

use bevy::ecs::entity::EntityHashSet;
use bevy::math::Affine3A;
use bevy::prelude::*;
use flinders::{ColliderId, LaunchId, ObjectDef, ObjectId, Remains};

use crate::breakable::{Cuts, hide, retire, show};
use crate::convert::{self, Problem};
use crate::material::Wardrobe;
use crate::model::{Model, placement};
use crate::{Breakable, Broken, EffectAsset, FlindersWorld};

/// On a [structure](Breakable::structure) that has lost pieces. The entity is hidden, and what stands is drawn in its place.
///
/// It is inserted again whenever the shape changes, by a blow or by a rollback: observe that to update your own collision.
#[derive(Component, Clone, Debug, Deref)]
#[component(on_add = hide, on_remove = show)]
pub struct Holed(Remains);

/// A structure, for as long as it or any piece of it is there.
#[derive(Clone)]
pub(crate) struct Raised {
    pub entity: Entity,
    pub wardrobe: Wardrobe,
    pub collider: Option<ColliderId>,
    /// Where it is, until it no longer stands for its entity.
    pub placed: Option<Affine3A>,
}

impl FlindersWorld {
    /// The object that stands for a structure's entity.
    pub fn structure(&self, entity: Entity) -> Option<ObjectId> {
        let is_its = |raised: &Raised| raised.entity == entity && raised.placed.is_some();
        self.structures.iter().find(|(_, raised)| is_its(raised)).map(|(&object, _)| object)
    }

    /// Makes a [`Holed`] structure whole again in the next step. Its old pieces stay.
    pub fn mend(&mut self, entity: Entity) {
        if let Some(object) = self.structure(entity) {
            // It is refused if nothing stands.
            self.world.remove_object(object).ok();
            self.structures.entry(object).and_modify(|raised| raised.placed = None);
        }
    }
}

pub(crate) fn raise(world: &mut World, entity: Entity) -> Result<ObjectId, Problem> {
    let breakable = world.get::<Breakable>(entity).ok_or(Problem::NotReady)?.clone();
    let (model, placed) = (Model::of(world, entity)?, placement(world, entity)?);
    let fracture = world.resource_mut::<Cuts>().of(&model, &breakable.cut)?;
    let mut def = ObjectDef::breakable(&fracture).transform(convert::transform(placed)).tag(breakable.shatter.tag);
    (def.structure, def.shatter) = (breakable.structure, breakable.shatter);
    let effect = |handle| world.resource::<Assets<EffectAsset>>().get(&handle).map(|asset| (**asset).clone());
    def.effect = breakable.effect.and_then(effect);

    let mut simulation = world.resource_mut::<FlindersWorld>();
    let object = simulation.add_object(&def)?;
    let collider = simulation.object(object).and_then(|object| object.collider);
    simulation.structures.insert(object, Raised { entity, wardrobe: model.wardrobe, collider, placed: Some(placed) });
    Ok(object)
}

/// It compares, as colliders do, so that it is right after a rollback too.
pub(crate) fn follow(
    world: &mut World,
    breakables: &mut QueryState<(Entity, &Breakable), Without<Broken>>,
    mut refused: Local<EntityHashSet>,
) {
    let mut warn = |entity, problem| {
        if !matches!(problem, Problem::NotReady) && refused.insert(entity) {
            warn!("{entity} cannot be a structure: {problem}");
        }
    };
    let structures = breakables.iter(world).filter(|(_, breakable)| breakable.structure.is_some());
    let mut wanted: Vec<_> = structures.filter_map(|(it, _)| Some((it, placement(world, it).ok()?))).collect();
    let FlindersWorld { world: simulation, structures, .. } = &mut *world.resource_mut::<FlindersWorld>();
    for (&object, raised) in structures.iter_mut().filter(|(_, raised)| raised.placed.is_some()) {
        let now = wanted.iter().position(|(entity, _)| *entity == raised.entity).map(|at| wanted.swap_remove(at).1);
        match (std::mem::replace(&mut raised.placed, now) == now, now) {
            (true, _) => {}
            (_, None) => _ = simulation.remove_object(object),
            (_, Some(now)) => {
                _ = simulation
                    .move_object(object, &convert::transform(now))
                    .map_err(|error| warn(raised.entity, error.into()))
            }
        }
    }
    // An order that is the same on every peer, which that of entities is not.
    wanted.sort_by_key(|(_, placed)| placed.to_cols_array().map(f32::to_bits));
    for (entity, _) in wanted {
        raise(world, entity).map_err(|problem| warn(entity, problem)).ok();
    }
}

/// Brings the entities into line with what stands.
pub(crate) fn settle(world: &mut World, holed: &mut QueryState<Entity, With<Holed>>) {
    let simulation = world.resource::<FlindersWorld>();
    let standing = simulation.structures.iter().filter(|(_, raised)| raised.placed.is_some());
    let now: Vec<_> = standing.map(|(&object, raised)| (object, raised.entity, simulation.remains(object))).collect();
    let has_hole =
        |entity| now.iter().any(|(_, own, it)| *own == entity && it.as_ref().is_some_and(|it| !it.is_whole()));
    for entity in Vec::from_iter(holed.iter(world).filter(|&entity| !has_hole(entity))) {
        // A rollback may have gone back to when it was broken.
        if world.entity_mut(entity).remove::<Holed>().contains::<Broken>() {
            world.entity_mut(entity).insert(Visibility::Hidden);
        }
    }
    for (object, entity, remains) in now {
        let Ok(mut node) = world.get_entity_mut(entity) else { continue };
        match remains {
            Some(remains) if remains.is_whole() || node.get::<Holed>().is_some_and(|it| it.key() == remains.key()) => {}
            Some(remains) => _ = node.insert(Holed(remains)),
            None => {
                let simulation = world.resource::<FlindersWorld>();
                let launch = simulation.lineages().find(|(_, lineage)| lineage.structure == Some(object));
                retire(world, entity, launch.map_or(LaunchId::from_bits(0), |(launch, _)| launch));
            }
        }
    }
}
