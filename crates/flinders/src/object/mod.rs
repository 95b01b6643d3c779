//! What stands in the world, is drawn and picked with it, and may go off.

mod def;
mod morph;
mod pick;
mod set;

pub use def::{ObjectDef, ObjectInfo};
pub(crate) use morph::Morph;
pub use morph::MorphDef;
pub use pick::{Pick, Target};
pub(crate) use set::{Object, Objects};

use crate::error::{Error, in_range};
use crate::shatter::Throw;
use crate::span::to_fixed;
use crate::structure::Structure;
use crate::time::TICK;
use crate::world::Command;
use crate::{LaunchId, ObjectId, Transform, World};

impl World {
    /// Places an object.
    pub fn add_object(&mut self, def: &ObjectDef) -> Result<ObjectId, Error> {
        let settings = &self.state.context.settings;
        let placement = settings.space.placement(&def.transform)?;
        let fuse = def.fuse.map(|seconds| in_range("a fuse", seconds, 0.0, 86_400.0)).transpose()?;
        let structure = |structure| {
            Structure::new(
                structure,
                def.fracture.as_ref().ok_or(Error::Invalid("a structure must be breakable"))?,
                placement,
            )
        };
        let object = Object {
            structure: def.structure.as_ref().map(structure).transpose()?,
            id: ObjectId(0),
            mesh: def.mesh.clone(),
            fracture: def.fracture.clone(),
            placement,
            past_placements: [placement; 2],
            throw: Throw { tag: def.tag, ..Throw::new(&def.shatter, &settings.space)? },
            fuse: fuse.map(|seconds| settings.timebase.time(to_fixed(seconds))),
            explosive: def.explosive,
            effect: def.effect.clone(),
            collider: def.collider,
            morph: def.morph.as_ref().map(|def| Morph::new(def, &settings.rules)).transpose()?,
        };
        self.run(Command::AddObject(object)).map(ObjectId)
    }

    /// Moves an object. Its collider, if it has one, is the host's to move; but a structure takes its own along,
    /// and must keep its scale.
    pub fn move_object(&mut self, object: ObjectId, transform: &Transform) -> Result<(), Error> {
        let placement = self.state.context.settings.space.placement(transform)?;
        self.run(Command::MoveObject(object, placement)).map(drop)
    }

    /// Removes an object without breaking it.
    pub fn remove_object(&mut self, object: ObjectId) -> Result<(), Error> {
        self.run(Command::RemoveObject(object)).map(drop)
    }

    /// Breaks an object now, explosive or not, away from the point struck if one is given.
    pub fn explode(&mut self, object: ObjectId, struck: Option<[f32; 3]>) -> Result<LaunchId, Error> {
        let struck =
            struck.map(|point| self.state.context.settings.space.point("the point struck", point)).transpose()?;
        self.run(Command::Explode(object, struck)).map(LaunchId)
    }

    /// An object, if it is still there.
    pub fn object(&self, object: ObjectId) -> Option<ObjectInfo> {
        self.state.objects.get(object).ok().map(|object| self.describe(object))
    }

    /// Every object, oldest first.
    pub fn objects(&self) -> impl Iterator<Item = ObjectInfo> + '_ {
        self.state.objects.list.iter().map(|object| self.describe(object))
    }

    fn describe(&self, object: &Object) -> ObjectInfo {
        let settings = &self.state.context.settings;
        ObjectInfo {
            id: object.id,
            mesh: object.mesh.clone(),
            transform: settings.space.host_transform(&object.placement),
            fuse: object
                .fuse
                .map(|time| (time as f64 / TICK as f64 / f64::from(settings.timebase.ticks_per_second)) as f32),
            explosive: object.explosive,
            collider: object.collider,
            tag: object.throw.tag,
        }
    }
}
