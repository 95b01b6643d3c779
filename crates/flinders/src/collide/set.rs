use alloc::vec::Vec;

use flinders_math::clone_in_place;
use mint::{Quaternion, Vector3};

use super::{Broad, Collider, ColliderPose, Level, MeshCache};
use crate::context::Context;
use crate::world::Command;
use crate::{ColliderDef, ColliderId, Error, Remains, World};

impl World {
    /// Adds something for flights to bounce off. Pieces that lie where it appears are pushed out.
    pub fn add_collider(&mut self, def: &ColliderDef) -> Result<ColliderId, Error> {
        let collider = self.collider_from(def)?;
        self.run(Command::AddCollider(collider)).map(ColliderId)
    }

    /// Gives a collider another shape and place at once, as when its model morphs. It keeps its id. Pieces that
    /// it grows over are pushed out, and those that it leaves fall.
    pub fn reshape_collider(&mut self, collider: ColliderId, def: &ColliderDef) -> Result<(), Error> {
        let mut reshaped = self.collider_from(def)?;
        reshaped.id = collider;
        self.run(Command::ReshapeCollider(reshaped)).map(drop)
    }

    fn collider_from(&mut self, def: &ColliderDef) -> Result<Collider, Error> {
        let settings = &self.state.context.settings;
        let up = settings.rules.rulebook().up()[1].signum().into();
        Collider::from_def(def, &settings.space, up, &mut self.scratch.level.surfaces)
    }

    /// Moves a collider to a position and a rotation (x, y, z, w).
    ///
    /// It sweeps there during the next step, carrying what lies on it and pushing what is in its
    /// way. To make it jump, remove it and add it again.
    pub fn move_collider(
        &mut self,
        collider: ColliderId,
        position: impl Into<Vector3<f32>>,
        rotation: impl Into<Quaternion<f32>>,
    ) -> Result<(), Error> {
        let pose =
            ColliderPose::new(&self.state.context.settings.space, position.into().into(), rotation.into().into())?;
        self.run(Command::MoveCollider(collider, pose)).map(drop)
    }

    /// Removes a collider. What lay on it wakes and falls.
    pub fn remove_collider(&mut self, collider: ColliderId) -> Result<(), Error> {
        self.run(Command::RemoveCollider(collider)).map(drop)
    }
}

/// A world's colliders.
#[derive(Default)]
pub(crate) struct Colliders {
    /// In order of id.
    pub list: Vec<Collider>,
}

clone_in_place!(Colliders { list });

/// What has been worked out about the colliders. Losing it changes no result.
#[derive(Clone, Default)]
pub(crate) struct LevelCache {
    pub surfaces: MeshCache,
    broad: Broad,
    /// Whether the tree, and the flights' clearances, are of today's colliders.
    pub is_current: bool,
    /// The most that any collider moves in this step.
    travel: i64,
}

impl Colliders {
    fn index(&self, id: ColliderId) -> Result<usize, Error> {
        self.list.binary_search_by_key(&id, |collider| collider.id).map_err(|_| Error::StaleId("collider"))
    }

    pub(crate) fn add(&mut self, context: &mut Context, cache: &mut LevelCache, mut collider: Collider) -> ColliderId {
        let id = ColliderId(context.next_id());
        (collider.id, cache.is_current) = (id, false);
        self.list.push(collider);
        id
    }

    pub(crate) fn get(&self, id: ColliderId) -> Result<&Collider, Error> {
        Ok(&self.list[self.index(id)?])
    }

    /// Puts a collider in the place of the one with its id, which it gives.
    pub(crate) fn replace(&mut self, cache: &mut LevelCache, collider: Collider) -> Result<Collider, Error> {
        let index = self.index(collider.id)?;
        cache.is_current = false;
        Ok(core::mem::replace(&mut self.list[index], collider))
    }

    pub(crate) fn set_remains(&mut self, cache: &mut LevelCache, id: ColliderId, remains: &Remains) {
        if let Ok(index) = self.index(id) {
            self.list[index].set_remains(remains);
            cache.is_current = false;
        }
    }

    pub(crate) fn move_to(&mut self, id: ColliderId, pose: ColliderPose) -> Result<(), Error> {
        let index = self.index(id)?;
        self.list[index].move_to(pose)
    }

    pub(crate) fn remove(&mut self, cache: &mut LevelCache, id: ColliderId) -> Result<Collider, Error> {
        let removed = self.list.remove(self.index(id)?);
        cache.is_current = false;
        Ok(removed)
    }

    /// Those that sweep to a new pose in the next step, or in this one.
    pub(crate) fn moving(&self) -> impl Iterator<Item = &Collider> {
        self.list.iter().filter(|collider| collider.is_moving())
    }

    /// Readies the level for a step. Gives whether the clearances that flights found in it still hold.
    pub(crate) fn begin_step(&self, cache: &mut LevelCache) -> bool {
        let travel = self.moving().map(Collider::travel).max().unwrap_or(0);
        // A turn moves far points farther, so no one distance bounds it. And clearances that were
        // found in a still level may hold only along their flights' arcs.
        let is_turning = self.moving().any(|collider| collider.pose.rotation != collider.last_pose.rotation);
        let starts_to_move = core::mem::replace(&mut cache.travel, travel) == 0 && travel > 0;
        if !cache.is_current || travel > 0 {
            cache.broad.rebuild(&self.list);
        }
        core::mem::replace(&mut cache.is_current, true) && !is_turning && !starts_to_move
    }

    /// Ends each sweep.
    pub(crate) fn end_step(&mut self, cache: &LevelCache) {
        if cache.travel > 0 {
            self.list.iter_mut().filter(|collider| collider.is_moving()).for_each(Collider::arrive);
        }
    }

    /// As it is in this step.
    pub(crate) fn level<'a>(&'a self, cache: &'a LevelCache) -> Level<'a> {
        Level { colliders: &self.list, broad: &cache.broad, travel: cache.travel }
    }
}
