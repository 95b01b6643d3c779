use alloc::{boxed::Box, vec::Vec};

use flinders_math::{Vector, clone_in_place, digest};

use super::Morph;
use crate::context::Context;
use crate::draw::NOT_A_FLIGHT;
use crate::effect::{Firing, Nozzle};
use crate::error::{Error, ensure};
use crate::event::EventData;
use crate::flight::{Flights, Launch};
use crate::settings::Settings;
use crate::shatter::{Break, Throw};
use crate::space::Placement;
use crate::stored::{COUNTS, fine_time};
use crate::structure::Structure;
use crate::time::TICK;
use crate::{ColliderId, DrawMesh, Effect, Fracture, LaunchId, Mesh, ObjectId, Simd, Transform};

#[derive(Clone)]
pub(crate) struct Object {
    pub id: ObjectId,
    pub mesh: Mesh,
    pub fracture: Option<Fracture>,
    pub placement: Placement,
    /// Where it was drawn in the last step, and in the one before.
    pub past_placements: [Placement; 2],
    /// It holds the object's tag.
    pub throw: Throw,
    /// The fine time that is left.
    pub fuse: Option<u64>,
    pub explosive: bool,
    pub effect: Option<Effect>,
    pub collider: Option<ColliderId>,
    pub morph: Option<Morph>,
    pub structure: Option<Structure>,
}

digest!(Object {
    id,
    mesh,
    fracture,
    placement,
    past_placements,
    throw,
    fuse,
    explosive,
    effect,
    collider,
    morph,
    structure
});

stored!(Object as StoredObject, Box<StoredObject> {
    id: ObjectId,
    mesh: Mesh,
    fracture: Option<Fracture>,
    placement: Placement,
    past_placements: [Placement; 2],
    throw: Throw,
    fuse: Option<u64> = COUNTS,
    explosive: bool,
    effect: Option<Effect>,
    collider: Option<ColliderId>,
    morph: Option<Morph>,
    #[serde(default)] structure: Option<Structure>,
}, check_object; migrate);

fn check_object(object: &Object, _is_classic: bool) -> Result<(), Error> {
    let is_cut_from_mesh = object.fracture.as_ref().is_none_or(|fracture| *fracture.source() == object.mesh);
    ensure(is_cut_from_mesh, "a stored object's fracture is of another mesh")?;
    object.morph.iter().try_for_each(|morph| morph.check(&object.mesh))?;
    if let Some(structure) = &object.structure {
        ensure(
            object.fracture.as_ref() == Some(structure.remains.fracture()),
            "a stored structure is of other pieces",
        )?;
        structure.pose_at(&object.placement)?;
    }
    object.placement.check(&object.mesh)
}

/// Format 1 kept a fuse in whole ticks.
fn migrate(object: Object) -> Object {
    Object { fuse: object.fuse.map(fine_time), ..object }
}

impl Object {
    /// As it was `lag` of a step ago.
    pub(crate) fn draw(&self, settings: &Settings, lag: f64, simd: Simd) -> DrawMesh {
        let [now, before] =
            [&self.placement, &self.past_placements[1]].map(|placement| settings.space.host_transform(placement));
        let blend =
            |now: [f32; 3], before: [f32; 3]| [0, 1, 2].map(|axis| now[axis] + (before[axis] - now[axis]) * lag as f32);
        let axes = [0, 1, 2].map(|axis| blend(now.axes[axis], before.axes[axis]));
        let transform = Transform { axes, translation: blend(now.translation, before.translation) };
        let drawn = match self.structure.as_ref().map(|structure| &structure.remains) {
            Some(remains) if !remains.is_whole() => {
                DrawMesh::new(remains.mesh(), transform).style(remains.fracture().style())
            }
            _ => DrawMesh::new(&self.posed_mesh(settings, lag, simd), transform),
        };
        drawn.identity(self.id.0 | NOT_A_FLIGHT).tag(self.throw.tag)
    }

    /// Lets time pass. Gives whether its fuse has run out.
    pub(crate) fn step(&mut self, ticks: u32) -> bool {
        self.past_placements = [self.placement, self.past_placements[0]];
        self.fuse = self.fuse.map(|left| left.saturating_sub(u64::from(ticks) * TICK));
        self.morph.iter_mut().for_each(|morph| morph.advance(ticks));
        self.fuse == Some(0)
    }

    /// Throws its pieces. Gives their launch, and the effect that is to be fired once it has gone.
    pub(crate) fn explode(
        &self,
        context: &mut Context,
        flights: &mut Flights,
        struck: Option<[i32; 3]>,
        simd: Simd,
    ) -> Result<(LaunchId, Option<Firing>), Error> {
        let fracture = self.fracture.as_ref().ok_or(Error::Invalid("the object is not breakable"))?;
        // An object that is waiting for room would otherwise be cut in vain at every step.
        let has_room = context.rulebook().most_pieces(flights.room(&context.settings)) > 0;
        // A pose with no area breaks as the base does.
        let posed = has_room.then(|| fracture.of_pose(&self.posed_mesh(&context.settings, 0.0, simd)).ok());
        let throw = Throw { struck: struck.or(self.throw.struck), ..self.throw.clone() };
        let broken = Break::new(posed.flatten().unwrap_or_else(|| fracture.clone()), self.placement, throw);
        let middle: Vector = broken.middle;
        let slot = broken.launch(context, flights)?;
        context.notify(&flights.launches[slot], Launch::WHOLE, middle, EventData::Exploded(self.id));
        let launch = flights.launches[slot].id;
        flights.launches.release(slot);
        Ok((launch, self.last_effect(context, middle)))
    }

    /// What is fired when it has gone.
    pub(crate) fn last_effect(&self, context: &Context, middle: Vector) -> Option<Firing> {
        Some(Firing::once(self.effect.clone()?, Nozzle::at(middle, context.rulebook().up()), self.throw.tag))
    }
}

/// A world's objects.
#[derive(Default)]
pub(crate) struct Objects {
    /// In order of id.
    pub list: Vec<Object>,
}

clone_in_place!(Objects { list });

impl Objects {
    fn index(&self, id: ObjectId) -> Result<usize, Error> {
        self.list.binary_search_by_key(&id, |object| object.id).map_err(|_| Error::StaleId("object"))
    }

    pub(crate) fn get(&self, id: ObjectId) -> Result<&Object, Error> {
        Ok(&self.list[self.index(id)?])
    }

    /// With where its object is.
    pub(crate) fn structure_mut(&mut self, id: ObjectId) -> Option<(Placement, &mut Structure)> {
        let index = self.index(id).ok()?;
        let Object { placement, structure, .. } = &mut self.list[index];
        Some((*placement, structure.as_mut()?))
    }

    /// The breaks that structures hold.
    pub(crate) fn launches(&self) -> impl Iterator<Item = LaunchId> {
        self.list.iter().filter_map(|object| object.structure.as_ref()?.launch)
    }

    pub(crate) fn owner_of(&self, collider: ColliderId) -> Option<ObjectId> {
        self.list.iter().find(|object| object.collider == Some(collider)).map(|object| object.id)
    }

    pub(crate) fn add(&mut self, context: &mut Context, mut object: Object) -> Result<ObjectId, Error> {
        object.placement.check(&object.mesh)?;
        let can_go_off = object.explosive || object.fuse.is_some();
        ensure(object.fracture.is_some() || !can_go_off, "only a breakable object can be explosive or have a fuse")?;
        context.rulebook().check_throw(&object.throw)?;
        object.morph.iter().try_for_each(|morph| morph.check(&object.mesh))?;
        object.effect.iter().try_for_each(|effect| context.rulebook().check_effect(effect))?;
        if let Some(structure) = &object.structure {
            context.rulebook().check_acting()?;
            ensure(
                object.collider.is_none() && object.morph.is_none(),
                "a structure has its own collider, and cannot morph",
            )?;
            ensure(structure.launch.is_none(), "a new structure has lost no piece")?;
        }
        let id = ObjectId(context.next_id());
        object.id = id;
        self.list.push(object);
        Ok(id)
    }

    pub(crate) fn move_to(&mut self, id: ObjectId, placement: Placement) -> Result<(), Error> {
        let index = self.index(id)?;
        placement.check(&self.list[index].mesh)?;
        self.list[index].placement = placement;
        Ok(())
    }

    pub(crate) fn set_morph(&mut self, id: ObjectId, morph: Morph) -> Result<(), Error> {
        let index = self.index(id)?;
        morph.check(&self.list[index].mesh)?;
        ensure(self.list[index].structure.is_none(), "a structure cannot morph")?;
        self.list[index].morph = Some(morph);
        Ok(())
    }

    pub(crate) fn remove(&mut self, id: ObjectId) -> Result<Object, Error> {
        Ok(self.list.remove(self.index(id)?))
    }

    /// Whether no fuse burns, no animation plays and no structure is about to fall.
    pub(crate) fn are_still(&self, settings: &Settings) -> bool {
        let is_playing = |morph: &Morph| morph.is_playing(settings.timebase.ticks_per_second);
        let is_settled = |object: &Object| object.structure.as_ref().is_none_or(Structure::is_still);
        self.list
            .iter()
            .all(|object| object.fuse.is_none() && !object.morph.as_ref().is_some_and(is_playing) && is_settled(object))
    }
}
