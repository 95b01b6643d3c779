//! Bringing the world into line with the scene.

use flinders::{ColliderDef, ObjectDef, Transform};

use super::{Key, Moment, Placed, Stage, Wanted};
use crate::model::affine;
use crate::{Error, Thing};

/// In metres a second. A collider that goes faster has jumped, and sweeps nothing aside.
const GREATEST_SPEED: f64 = 200.0;
/// A smaller change of scale is only the rounding of a turning matrix.
const SCALE_TOLERANCE: f64 = 1e-4;

fn posed(def: &ColliderDef, transform: &Transform) -> ColliderDef {
    let (scale, rotation, _) = affine(transform).to_scale_rotation_translation();
    def.clone()
        .position(transform.translation)
        .rotation(rotation.as_quat().to_array())
        .scale(scale.as_vec3().to_array())
}

impl<T: Clone> Stage<T> {
    pub(super) fn catch_up(&mut self) {
        if std::mem::take(&mut self.is_behind) {
            let gone: Vec<_> = self.now.placed.keys().copied().filter(|key| !self.wanted.contains_key(key)).collect();
            gone.into_iter().for_each(|key| self.unplace(key));
            // Any refusal was reported when the thing was added or moved.
            Vec::from_iter(self.wanted.keys().copied()).into_iter().for_each(|key| _ = self.follow(key));
        }
    }

    /// The colliders that go with a breakable.
    pub(super) fn colliders_of(&self, breakable: Key) -> Vec<Key> {
        let is_its = |wanted: &Wanted<T>| matches!(wanted.thing, Thing::Collider(_, Some(of)) if of == breakable);
        self.wanted.iter().filter(|(_, wanted)| is_its(wanted)).map(|(&key, _)| key).collect()
    }

    pub(super) fn follow(&mut self, key: Key) -> Result<(), Error> {
        let Some(Wanted { thing, transform, fracture, dress, .. }) = self.wanted.get(&key) else { return Ok(()) };
        let Moment { world, placed, colliders, launches, structures } = &mut self.now;
        if matches!(thing, Thing::Collider(_, Some(of)) if placed.contains_key(of)) {
            self.unplace(key);
            return Ok(());
        }
        let transform = &if let Thing::Breakable(model, _) = thing { model.placed(transform) } else { *transform };
        match (thing, placed.get_mut(&key)) {
            (Thing::Collider(def, _), None) => {
                let id = world.add_collider(&posed(def, transform))?;
                colliders.insert(id, dress.owner.clone());
                placed.insert(key, Placed::Collider(id, *transform));
            }
            (Thing::Collider(def, _), Some(Placed::Collider(id, last))) if last != transform => {
                let [(scale, _, to), (old_scale, _, from)] =
                    [transform, last].map(|of| affine(of).to_scale_rotation_translation());
                let speed = to.distance(from) * f64::from(world.step_rate()) / f64::from(self.units_per_metre);
                let is_alike = scale.abs_diff_eq(old_scale, SCALE_TOLERANCE * scale.abs().max_element());
                match (posed(def, transform), is_alike && speed <= GREATEST_SPEED) {
                    (def, true) => world.move_collider(*id, def.position, def.rotation)?,
                    (def, false) => world.reshape_collider(*id, &def)?,
                }
                *last = *transform;
            }
            (Thing::Breakable(_, how), None) => {
                let Some((fracture, structure)) = fracture.as_ref().zip(how.structure.clone()) else { return Ok(()) };
                let mut def = ObjectDef::breakable(fracture).structure(structure).shatter(how.shatter.clone());
                (def.transform, def.effect) = (*transform, how.effect.clone());
                let id = world.add_object(&def)?;
                colliders
                    .extend(world.object(id).and_then(|object| object.collider).map(|id| (id, dress.owner.clone())));
                structures.insert(id, dress.clone());
                placed.insert(key, Placed::Structure(id, *transform));
            }
            (_, Some(Placed::Structure(id, last))) if last != transform && world.object(*id).is_some() => {
                *last = *transform;
                world.move_object(*id, transform)?;
            }
            (Thing::Emitter(effect, def), None) => {
                let launch = world.emit(effect, &def.clone().transform(*transform))?;
                launches.insert(launch, dress.clone());
                placed.insert(key, Placed::Emitter(launch, *transform, def.tuning));
            }
            (Thing::Emitter(_, def), Some(Placed::Emitter(launch, last, tuning))) => {
                if std::mem::replace(last, *transform) != *transform && world.is_following(*launch) {
                    world.move_emitter(*launch, transform)?;
                }
                if std::mem::replace(tuning, def.tuning) != def.tuning && world.contains(*launch) {
                    world.tune_emitter(*launch, tuning)?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn unplace(&mut self, key: Key) {
        let Moment { world, placed, colliders, .. } = &mut self.now;
        // Each is refused only if it has ended by itself.
        match placed.remove(&key) {
            Some(Placed::Collider(id, _)) => {
                colliders.remove(&id);
                world.remove_collider(id).ok();
            }
            Some(Placed::Structure(id, _)) => _ = world.remove_object(id),
            Some(Placed::Emitter(launch, ..)) => _ = world.stop(launch),
            Some(Placed::Broken) | None => {}
        }
    }
}
