use bevy::ecs::entity::EntityHashSet;
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;
use flinders::{Effect, EmitDef, Tuning};

use crate::{EffectAsset, FlindersWorld, convert};

/// Fires an effect from this entity once it has loaded, and carries it along.
///
/// It stops when it is removed, and starts again when the effect is edited or another takes its place.
#[derive(Component, Clone, Debug)]
#[require(Transform)]
#[non_exhaustive]
pub struct Emitter {
    /// What it fires.
    pub effect: Handle<EffectAsset>,
    /// How. The entity's transform takes the place of this one's. Its `tuning` and `target` can be changed
    /// while the effect runs, and the rest is read when it starts.
    pub def: EmitDef,
    /// Whether the entity is despawned when the effect has nothing left in the air.
    pub despawn: bool,
}

impl Emitter {
    /// An emitter whose entity stays.
    pub fn new(effect: Handle<EffectAsset>) -> Self {
        Self { effect, def: default(), despawn: false }
    }

    /// An emitter whose entity is despawned afterwards, as for an explosion.
    pub fn once(effect: Handle<EffectAsset>) -> Self {
        Self { despawn: true, ..Self::new(effect) }
    }

    /// Sets [`def`](#structfield.def).
    #[must_use]
    pub fn def(self, def: EmitDef) -> Self {
        Self { def, ..self }
    }
}

/// An emitter that has started.
#[derive(Clone)]
pub(crate) struct Fired {
    pub entity: Entity,
    effect: Effect,
    transform: flinders::Transform,
    tuning: Tuning,
    target: Option<[f32; 3]>,
}

pub(crate) fn follow(
    mut commands: Commands,
    emitters: Query<(Entity, &Emitter)>,
    transforms: TransformHelper,
    effects: Res<Assets<EffectAsset>>,
    mut world: ResMut<FlindersWorld>,
) {
    let survey = |entity| {
        let (_, emitter) = emitters.get(entity).ok()?;
        let transform = convert::transform(transforms.compute_global_transform(entity).ok()?.affine());
        let (effect, EmitDef { tuning, target, .. }) = (effects.get(&emitter.effect)?.0.clone(), &emitter.def);
        Some((emitter, Fired { entity, effect, transform, tuning: *tuning, target: *target }))
    };
    let (FlindersWorld { world, emitters: started, .. }, mut running) = (&mut *world, EntityHashSet::new());
    // Stopping or moving an effect that has thrown everything is refused, harmlessly.
    started.retain(|&launch, fired| {
        let Some((emitter, now)) = survey(fired.entity).filter(|(_, now)| now.effect == fired.effect) else {
            world.stop(launch).ok();
            return false;
        };
        if now.transform != fired.transform {
            world.move_emitter(launch, &now.transform).ok();
        }
        let tuned = (now.tuning != fired.tuning).then(|| world.tune_emitter(launch, &now.tuning));
        let aimed = now.target.filter(|_| now.target != fired.target).map(|target| world.aim_emitter(launch, target));
        let errors = [tuned, aimed].into_iter().filter_map(|result| result?.err());
        for error in errors.filter(|error| !matches!(error, flinders::Error::StaleId(_))) {
            warn_once!("the Emitter of {} is not changed: {error}", now.entity);
        }
        if emitter.despawn && !world.contains(launch) {
            commands.entity(now.entity).try_despawn();
        }
        running.insert(now.entity);
        *fired = now;
        true
    });

    let mut new: Vec<_> = emitters
        .iter()
        .filter(|(entity, _)| !running.contains(entity))
        .filter_map(|(entity, _)| survey(entity))
        .collect();
    // An order that is the same on every peer, which that of entities is not.
    new.sort_by_cached_key(|(emitter, fired)| {
        format!("{:?}", (fired.transform, &fired.effect.def().name, &emitter.def))
    });
    for (emitter, fired) in new {
        match world.emit(&fired.effect, &emitter.def.clone().transform(fired.transform)) {
            Ok(launch) => _ = started.insert(launch, fired),
            Err(error) => {
                warn!("the Emitter of {} is removed: {error}", fired.entity);
                commands.entity(fired.entity).try_remove::<Emitter>();
            }
        }
    }
}
