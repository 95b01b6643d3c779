//! The step, and what it has to tell.

use std::sync::Arc;

use bevy::prelude::*;
use flinders::{EventKind, OnceFilter};

use crate::FlindersWorld;

/// A piece or a particle hit a collider.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct DebrisHit {
    /// The entity with the [`DebrisCollider`](crate::DebrisCollider).
    pub collider: Option<Entity>,
    /// The entity that broke, or that has the [`Emitter`](crate::Emitter). It may have been despawned.
    pub source: Option<Entity>,
    /// The point on the surface.
    pub position: Vec3,
    /// The surface's unit normal, on the side that was hit.
    pub normal: Vec3,
    /// The speed into the surface.
    pub speed: f32,
    /// The particle's damage, if the collider is damageable.
    pub damage: u32,
    /// The tag of the break or the effect.
    pub tag: u64,
}

/// An effect asks for a sound.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct EffectSound {
    /// The cue, as the effect names it.
    pub name: Arc<str>,
    /// Where to play it.
    pub position: Vec3,
}

/// Any event of the simulation, hits and sounds too.
#[derive(Message, Clone, Debug, Deref)]
pub struct FlindersMessage(pub flinders::Event);

/// The filter is not rolled back, so a step that is simulated again repeats no message.
pub(crate) fn step(
    mut world: ResMut<FlindersWorld>,
    mut filter: Local<(u64, OnceFilter)>,
    mut hits: MessageWriter<DebrisHit>,
    mut sounds: MessageWriter<EffectSound>,
    mut all: MessageWriter<FlindersMessage>,
) {
    if filter.0 != world.serial {
        // A world that starts afresh may do again what the last one did.
        *filter = (world.serial, OnceFilter::default());
    }
    world.step();
    for event in world.events().filter(|event| filter.1.is_new(event)) {
        let position = event.position.into();
        match &event.kind {
            EventKind::Hit(hit) => {
                hits.write(DebrisHit {
                    collider: world.collider_entity(hit.collider),
                    source: world.launch_entity(event.launch),
                    position,
                    normal: hit.normal.into(),
                    speed: hit.speed,
                    damage: hit.damage,
                    tag: event.tag,
                });
            }
            EventKind::Sound(name) => {
                sounds.write(EffectSound { name: name.clone(), position });
            }
            _ => {}
        }
        all.write(FlindersMessage(event));
    }
    world.prune();
}
