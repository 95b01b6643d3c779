//! Breaking and mending.

use flinders::{Blow, EmitDef, LaunchId};

use super::{Key, Placed, Stage, Wanted};
use crate::{Condition, Error, Thing, invalid};

/// What breaks something, in the world's coordinates.
#[derive(Clone, Copy, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Impact {
    /// The point that the pieces fly away from. Default: the middle.
    pub point: Option<[f32; 3]>,
    /// The direction of the blow. Default: through something flat from the side struck, and else none.
    pub direction: Option<[f32; 3]>,
    /// The thing's own velocity, which is added to every piece's.
    pub velocity: [f32; 3],
}

impl<T: Clone> Stage<T> {
    /// Breaks all of a breakable, and gives its pieces' launch; or nothing if it has gone already.
    pub fn shatter(&mut self, key: Key, impact: &Impact) -> Result<Option<LaunchId>, Error> {
        self.catch_up();
        let (is_gone, own_colliders) = (self.condition(key) == Condition::Gone, self.colliders_of(key));
        let Some(Wanted { thing: Thing::Breakable(model, how), transform, fracture: Some(fracture), dress, .. }) =
            self.wanted.get(&key)
        else {
            return invalid("it is not a breakable in this world");
        };
        let world = &mut self.now.world;
        match self.now.placed.get(&key) {
            _ if is_gone => return Ok(None),
            Some(&Placed::Structure(object, _)) => return Ok(Some(world.explode(object, impact.point)?)),
            _ => {}
        }
        let transform = model.placed(transform);
        let mut def = how.shatter.clone().transform(transform).velocity(impact.velocity);
        (def.struck, def.toward) = (impact.point, impact.direction.filter(|&way| way != [0.0; 3]));
        let launch = world.shatter(fracture, &def)?;
        self.now.launches.insert(launch, dress.clone());
        let [least, greatest] = model.mesh.bounds();
        let middle = transform.apply([0, 1, 2].map(|axis| f32::midpoint(least[axis], greatest[axis])));
        let effect = how.effect.clone();

        self.now.placed.insert(key, Placed::Broken);
        for collider in own_colliders {
            if let Some(&Placed::Collider(id, _)) = self.now.placed.get(&collider) {
                // It is refused only if the pool had no room for a piece.
                self.now.world.pass_decals(id, launch).ok();
            }
            self.unplace(collider);
        }
        if let Some(effect) = effect {
            self.now.world.emit(&effect, &EmitDef::at(middle).velocity(impact.velocity))?;
        }
        Ok(Some(launch))
    }

    /// A shot at a breakable: it makes a hole in a structure, and shatters anything else. Gives whether anything came loose.
    pub fn strike(&mut self, key: Key, point: [f32; 3], direction: [f32; 3], blow: &Blow) -> Result<bool, Error> {
        self.catch_up();
        if let Some(Placed::Structure(..)) = self.now.placed.get(&key) {
            return Ok(self.now.world.hit(point, direction, blow)? > 0);
        }
        let impact = Impact { point: Some(point), direction: Some(direction), ..Impact::default() };
        Ok(self.shatter(key, &impact)?.is_some())
    }

    /// Makes a breakable whole again, or fires an emitter again. What it has thrown stays.
    pub fn reset(&mut self, key: Key) -> Result<(), Error> {
        self.catch_up();
        self.unplace(key);
        [key].into_iter().chain(self.colliders_of(key)).try_for_each(|key| self.follow(key))
    }

    /// Has all the pieces of every break shrink away over some seconds.
    pub fn clear_debris(&mut self, seconds: f32) -> Result<(), Error> {
        let world = self.world_mut();
        let pieces = world.flights().filter(|flight| flight.piece().is_some());
        let launches: std::collections::BTreeSet<_> = pieces.map(|flight| flight.launch()).collect();
        Ok(launches.into_iter().try_for_each(|launch| world.fade(launch, seconds))?)
    }
}
