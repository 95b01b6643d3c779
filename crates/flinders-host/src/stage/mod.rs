//! A world that is kept up with a scene.
//!
//! What the scene wants is kept apart from what the world has. Only the second is rolled back, and the two are then
//! compared. No key or engine's id reaches the world, so peers may number their things differently.

mod acting;
mod follow;
mod telling;

use std::collections::BTreeMap;
use std::sync::Arc;

use flinders::{ColliderId, Fracture, LaunchId, Material, ObjectId, OnceFilter, Transform, Tuning, World, WorldDef};

pub use acting::Impact;
pub use telling::{Condition, Told};

use crate::look::Dress;
use crate::thing::Cuts;
use crate::{Breakable, Error, Model, Thing, invalid};

/// Names a thing on a [`Stage`].
pub type Key = u32;

/// A world, the things of a scene that are in it, and the engine's `T` for each.
pub struct Stage<T> {
    pub(crate) now: Moment<T>,
    wanted: BTreeMap<Key, Wanted<T>>,
    last_key: Key,
    /// Whether a restore may have left the world unlike the scene.
    is_behind: bool,
    units_per_metre: f32,
    cuts: Cuts,
    filter: OnceFilter,
}

/// All of a [`Stage`] that is rolled back.
#[derive(Clone)]
pub struct Moment<T> {
    pub(crate) world: World,
    placed: BTreeMap<Key, Placed>,
    colliders: BTreeMap<ColliderId, T>,
    /// These outlast their things, for as long as anything that they threw does.
    pub(crate) launches: BTreeMap<LaunchId, Arc<Dress<T>>>,
    pub(crate) structures: BTreeMap<ObjectId, Arc<Dress<T>>>,
}

struct Wanted<T> {
    thing: Thing,
    transform: Transform,
    fracture: Option<Fracture>,
    dress: Arc<Dress<T>>,
    /// What the engine was last told.
    condition: Condition,
}

#[derive(Clone)]
enum Placed {
    Collider(ColliderId, Transform),
    Structure(ObjectId, Transform),
    Emitter(LaunchId, Transform, Tuning),
    Broken,
}

impl<T> Moment<T> {
    /// Its world.
    pub fn world(&self) -> &World {
        &self.world
    }
}

impl<T: Clone> Stage<T> {
    /// With nothing on it.
    pub fn new(def: &WorldDef) -> Result<Self, Error> {
        let (placed, colliders, launches, structures) = Default::default();
        Ok(Self {
            now: Moment { world: World::new(def)?, placed, colliders, launches, structures },
            wanted: BTreeMap::new(),
            last_key: 0,
            is_behind: false,
            units_per_metre: def.units_per_metre,
            cuts: Cuts::default(),
            filter: OnceFilter::default(),
        })
    }

    /// The world, to look at.
    pub fn world(&self) -> &World {
        &self.now.world
    }

    /// The world, to blast, hit and fire effects in.
    pub fn world_mut(&mut self) -> &mut World {
        self.catch_up();
        &mut self.now.world
    }

    /// Puts something in the world. A breakable is cut now, so that breaking it is a copy.
    pub fn add(&mut self, thing: Thing, transform: Transform, owner: T) -> Result<Key, Error> {
        self.catch_up();
        let (wanted, key) = (self.prepare(thing, transform, owner)?, self.last_key + 1);
        self.wanted.insert(key, wanted);
        self.follow(key).inspect_err(|_| _ = self.wanted.remove(&key))?;
        self.last_key = key;
        Ok(key)
    }

    fn prepare(&mut self, mut thing: Thing, transform: Transform, owner: T) -> Result<Wanted<T>, Error> {
        let (mut fracture, mut dress) = (None, Dress::plain(owner));
        if let Thing::Breakable(model, how) = &mut thing {
            how.cut.units_per_metre = self.units_per_metre;
            if how.has_own_inside {
                how.cut.inside_material = Some(Material::default().tag(model.mesh.materials().len() as u64 + 1));
            }
            let pieces = fracture.insert(self.cuts.of(&model.mesh, &how.cut)?);
            dress = dress.of(model, pieces);
        }
        Ok(Wanted { thing, transform, fracture, dress: dress.into(), condition: Condition::Whole })
    }

    fn wanted(&mut self, key: Key) -> Result<&mut Wanted<T>, Error> {
        self.wanted.get_mut(&key).map_or_else(|| invalid("it is not in the world"), Ok)
    }

    /// Gives a breakable another model, as when it is in another pose, and perhaps another way to break. A structure
    /// keeps what it has.
    pub fn remodel(&mut self, key: Key, model: Model, how: Option<Breakable>, owner: T) -> Result<(), Error> {
        let Wanted { thing: Thing::Breakable(_, old), transform, condition, .. } = self.wanted(key)? else {
            return invalid("it is not breakable");
        };
        if old.structure.is_none() {
            let (mut how, transform, condition) = (how.unwrap_or_else(|| old.clone()), *transform, *condition);
            how.structure = None;
            let wanted = self.prepare(Thing::Breakable(model, how), transform, owner)?;
            self.wanted.insert(key, Wanted { condition, ..wanted });
        }
        Ok(())
    }

    /// Moves something. A collider sweeps there in the next step, unless that is so far that it must have jumped.
    pub fn place(&mut self, key: Key, transform: Transform) -> Result<(), Error> {
        self.wanted(key)?.transform = transform;
        self.follow(key)
    }

    /// Changes the rate, speed, size and colour of an emitter.
    pub fn tune(&mut self, key: Key, tuning: Tuning) -> Result<(), Error> {
        if let Thing::Emitter(_, def) = &mut self.wanted(key)?.thing {
            def.tuning = tuning;
        }
        self.follow(key)
    }

    /// Takes something out. What it has thrown stays.
    pub fn remove(&mut self, key: Key) {
        self.wanted.remove(&key);
        self.unplace(key);
    }

    /// The state, for a rollback.
    pub fn snapshot(&self) -> Moment<T> {
        self.now.clone()
    }

    /// Goes back to a snapshot of this stage. The scene is the engine's to roll back: the world is brought into line
    /// with it again before the next step.
    pub fn restore(&mut self, moment: &Moment<T>) {
        self.now.clone_from(moment);
        self.is_behind = true;
    }
}
