use bevy::ecs::lifecycle::HookContext;
use bevy::ecs::world::DeferredWorld;
use bevy::prelude::*;
use flinders::{ColliderId, CutDef, EmitDef, Fracture, LaunchId, ShatterDef, StructureDef, Substance};

use crate::convert::{self, Problem};
use crate::model::{Model, placement};
use crate::{EffectAsset, FlindersWorld, Holed, structure};

const MOST_PREPARED_IN_A_FRAME: usize = 4;

/// Lets [`Shatter`] break this entity's mesh and those of its descendants, such as a glTF scene's.
#[derive(Component, Clone, Debug, Default)]
#[require(Transform, Visibility)]
#[non_exhaustive]
pub struct Breakable {
    /// How it is cut, in the entity's own coordinates.
    pub cut: CutDef,
    /// How the pieces fly. The entity's transform takes the place of this one's.
    pub shatter: ShatterDef,
    /// Fired from its middle as it breaks. Default: none.
    pub effect: Option<Handle<EffectAsset>>,
    /// Whether it stays, as [`Broken`]. Default: no, it is despawned.
    pub keep: bool,
    /// With one, it stands in the simulation and loses only what a [`hit`](flinders::World::hit) or a blast frees.
    /// It is then its own collider. Default: none.
    pub structure: Option<StructureDef>,
}

impl Breakable {
    /// Breaks into this many pieces at most.
    pub fn pieces(count: u32) -> Self {
        Self::default().cut(CutDef::default().pieces(count))
    }

    /// Breaks as a substance does.
    pub fn made_of(substance: Substance) -> Self {
        Self::default().cut(CutDef::default().made_of(substance))
    }

    /// Sets [`cut`](#structfield.cut).
    #[must_use]
    pub fn cut(self, cut: CutDef) -> Self {
        Self { cut, ..self }
    }

    /// Sets [`shatter`](#structfield.shatter).
    #[must_use]
    pub fn shatter(self, shatter: ShatterDef) -> Self {
        Self { shatter, ..self }
    }

    /// Sets [`effect`](#structfield.effect).
    #[must_use]
    pub fn effect(self, effect: Handle<EffectAsset>) -> Self {
        Self { effect: Some(effect), ..self }
    }

    /// Sets [`keep`](#structfield.keep).
    #[must_use]
    pub fn keep(self, keep: bool) -> Self {
        Self { keep, ..self }
    }

    /// Sets [`structure`](#structfield.structure).
    #[must_use]
    pub fn structure(self, structure: StructureDef) -> Self {
        Self { structure: Some(structure), ..self }
    }
}

/// Names what a part of a [`Breakable`] is made of, such as `glass`: this entity's mesh, and its descendants'.
#[derive(Component, Clone, Debug)]
pub struct MadeOf(pub String);

/// Breaks a [`Breakable`] entity: `commands.trigger(Shatter::new(entity))`.
///
/// One that has gone or is already [`Broken`] is left alone. One that cannot break, as when its
/// scene has not loaded, stays whole, and a warning says why.
#[derive(EntityEvent, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Shatter {
    /// What breaks.
    pub entity: Entity,
    /// The point in the world that pieces fly away from. Default: its middle.
    pub struck: Option<Vec3>,
    /// The direction of the blow. Default: through something flat from the side struck, and else none.
    pub toward: Option<Vec3>,
    /// The entity's own velocity, which is added to every piece's. Default: zero.
    pub velocity: Vec3,
}

impl Shatter {
    /// Breaks an entity from its middle.
    pub fn new(entity: Entity) -> Self {
        Self { entity, struck: None, toward: None, velocity: Vec3::ZERO }
    }

    /// Sets [`struck`](#structfield.struck).
    #[must_use]
    pub fn struck(self, point: Vec3) -> Self {
        Self { struck: Some(point), ..self }
    }

    /// Sets [`toward`](#structfield.toward).
    #[must_use]
    pub fn toward(self, direction: Vec3) -> Self {
        Self { toward: Some(direction), ..self }
    }

    /// Sets [`velocity`](#structfield.velocity).
    #[must_use]
    pub fn velocity(self, velocity: Vec3) -> Self {
        Self { velocity, ..self }
    }
}

/// On an entity that was [kept](Breakable::keep) when it broke. It is hidden, and its colliders are
/// gone, until this is removed.
#[derive(Component, Clone, Copy, Debug)]
#[component(on_add = hide, on_remove = show)]
#[non_exhaustive]
pub struct Broken {
    /// Its pieces, for [`discard`](flinders::World::discard).
    pub launch: LaunchId,
}

pub(crate) fn hide(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut visibility) = world.get_mut::<Visibility>(context.entity) {
        *visibility = Visibility::Hidden;
    }
}

pub(crate) fn show(mut world: DeferredWorld, context: HookContext) {
    if let Some(mut visibility) = world.get_mut::<Visibility>(context.entity) {
        *visibility = Visibility::Inherited;
    }
}

#[derive(Resource, Default)]
pub(crate) struct Cuts {
    kept: flinders_host::Cuts,
    waiting: Vec<Entity>,
}

impl Cuts {
    pub(crate) fn of(&mut self, model: &Model, def: &CutDef) -> Result<Fracture, flinders::Error> {
        if model.is_posed { Fracture::new(&model.mesh, def) } else { self.kept.of(&model.mesh, def) }
    }
}

pub(crate) fn on_insert(insert: On<Insert, Breakable>, mut cuts: ResMut<Cuts>) {
    if cuts.waiting.last() != Some(&insert.entity) {
        cuts.waiting.push(insert.entity);
    }
}

/// Cuts what has loaded, so that breaking it is a copy. Any problem is reported when it breaks.
pub(crate) fn cut_ahead(world: &mut World) {
    let (mut waiting, mut prepared) = (std::mem::take(&mut world.resource_mut::<Cuts>().waiting), 0);
    waiting.retain(|&entity| {
        if prepared == MOST_PREPARED_IN_A_FRAME {
            return true;
        }
        let Some(cut) = world.get::<Breakable>(entity).map(|breakable| breakable.cut.clone()) else { return false };
        match Model::of(world, entity) {
            Err(Problem::NotReady) => return true,
            Ok(model) if !model.is_posed => _ = world.resource_mut::<Cuts>().of(&model, &cut),
            _ => {}
        }
        prepared += 1;
        false
    });
    world.resource_mut::<Cuts>().waiting = waiting;
}

pub(crate) fn on_shatter(event: On<Shatter>, mut commands: Commands) {
    let event = *event;
    commands.queue(move |world: &mut World| {
        let Some(entity) = world.get_entity(event.entity).ok().filter(|entity| !entity.contains::<Broken>()) else {
            return;
        };
        let Some(breakable) = entity.get::<Breakable>().cloned() else {
            return warn!("{} cannot break: it has no Breakable", event.entity);
        };
        match shatter(world, &event, &breakable) {
            Ok(launch) => retire(world, event.entity, launch),
            Err(problem) => warn!("{} cannot break: {problem}", event.entity),
        }
    });
}

/// Hides or despawns an entity of which nothing stands.
pub(crate) fn retire(world: &mut World, entity: Entity, launch: LaunchId) {
    world.resource_mut::<FlindersWorld>().mend(entity);
    match world.get::<Breakable>(entity).is_some_and(|breakable| breakable.keep) {
        true => _ = world.entity_mut(entity).remove::<Holed>().insert(Broken { launch }),
        false => _ = world.despawn(entity),
    }
}

fn shatter(world: &mut World, event: &Shatter, breakable: &Breakable) -> Result<LaunchId, Problem> {
    if breakable.structure.is_some() {
        let standing = world.resource::<FlindersWorld>().structure(event.entity);
        let object = standing.map_or_else(|| structure::raise(world, event.entity), Ok)?;
        return Ok(world.resource_mut::<FlindersWorld>().explode(object, event.struck.map(Into::into))?);
    }
    let (model, placement) = (Model::of(world, event.entity)?, placement(world, event.entity)?);
    let fracture = world.resource_mut::<Cuts>().of(&model, &breakable.cut)?;
    let mut def = breakable.shatter.clone().transform(convert::transform(placement));
    def.velocity = (Vec3::from(def.velocity) + event.velocity).into();
    def.struck = event.struck.map(Into::into).or(def.struck);
    def.toward = event.toward.map(Into::into).or(def.toward);
    let effect =
        breakable.effect.as_ref().and_then(|handle| world.resource::<Assets<EffectAsset>>().get(handle)).cloned();
    let colliders = own_colliders(world, event.entity);

    let mut simulation = world.resource_mut::<FlindersWorld>();
    let launch = simulation.shatter(&fracture, &def)?;
    // It is refused only if the game has removed the collider itself, or the pool had no room.
    colliders.into_iter().for_each(|collider| _ = simulation.pass_decals(collider, launch));
    simulation.breaks.insert(launch, (event.entity, model.wardrobe));
    if let Some(effect) = effect {
        let [least, greatest] = model.mesh.bounds().map(Vec3::from);
        let middle = placement.transform_point3(least.midpoint(greatest));
        simulation.emit(&effect, &EmitDef::at(middle.to_array()).velocity(def.velocity).tag(def.tag))?;
    }
    Ok(launch)
}

/// Those of an entity and its descendants.
fn own_colliders(world: &World, entity: Entity) -> Vec<ColliderId> {
    let lineage = |part| std::iter::successors(Some(part), |&child| Some(world.get::<ChildOf>(child)?.parent()));
    let colliders = world.resource::<FlindersWorld>().colliders.iter();
    colliders.filter(|(_, placed)| lineage(placed.part).any(|above| above == entity)).map(|(&id, _)| id).collect()
}
