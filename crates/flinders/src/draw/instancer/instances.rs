//! The instances, their geometry, and what has changed about them.

use alloc::{collections::VecDeque, vec::Vec};

use flinders_math::Digester;
use hashbrown::HashMap;

use super::placing::Fit;
use crate::draw::NOT_A_FLIGHT;
use crate::draw::viewpoint::dot;
use crate::{DrawMesh, FlightId, Geometry, Lineage, ObjectId, Transform, World};

/// How many fractures keep their geometry while no instance uses it.
const MOST_IDLE: usize = 64;

/// One use of a [`Geometry`]: a break, an object or a robot.
#[derive(Clone, Debug)]
pub struct Instance {
    id: u32,
    geometry: Geometry,
    owner: Owner,
    transforms: Vec<Transform>,
    /// For each piece, the flight that it shows or else 0, and the last update that moved it.
    seats: Vec<(u64, u64)>,
    seated: u32,
    moved: Vec<u32>,
    is_new: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Owner {
    pub lineage: Option<Lineage>,
    pub object: Option<ObjectId>,
    pub tag: u64,
}

impl Instance {
    /// A small number that no other instance has, for an index into your own nodes.
    pub fn id(&self) -> u32 {
        self.id
    }

    /// Whether the last update made it.
    pub fn is_new(&self) -> bool {
        self.is_new
    }

    /// What it draws.
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// Where its pieces come from. An object or a robot has none.
    pub fn lineage(&self) -> Option<Lineage> {
        self.owner.lineage
    }

    /// The object that it is, or the structure that its pieces came loose from.
    pub fn object(&self) -> Option<ObjectId> {
        self.owner.object
    }

    /// The host's tag of the break, object or robot.
    pub fn tag(&self) -> u64 {
        self.owner.tag
    }

    /// From each piece's coordinates to the host's. None mirrors or scales unevenly, so they serve for normals too.
    /// The axes are zero for a piece that is not there.
    pub fn transforms(&self) -> &[Transform] {
        &self.transforms
    }

    /// The pieces whose transforms the last update changed, in no order. It is all of them if it is new.
    pub fn moved(&self) -> &[u32] {
        &self.moved
    }

    /// The least and greatest corners of a box around it, for culling.
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        let shown = self.transforms.iter().zip(self.geometry.radii()).zip(&self.seats).filter(|(_, seat)| seat.0 != 0);
        shown.fold(
            [[f32::MAX; 3], [f32::MIN; 3]],
            |[least, greatest], ((Transform { axes, translation }, radius), _)| {
                let reach = radius * libm::sqrtf(dot(axes[0], axes[0]));
                [
                    [0, 1, 2].map(|axis| least[axis].min(translation[axis] - reach)),
                    [0, 1, 2].map(|axis| greatest[axis].max(translation[axis] + reach)),
                ]
            },
        )
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Instances {
    /// One that nothing is seated in is free, once its update is over.
    slots: Vec<Option<Instance>>,
    free: Vec<u32>,
    /// With how many instances use it.
    geometry: HashMap<u64, (Geometry, u32)>,
    /// Oldest first.
    idle: VecDeque<u64>,
    /// By identity, with the last update that showed it.
    standing: HashMap<u64, (u32, u64)>,
    update: u64,
    pub changed: Vec<u32>,
    pub removed: Vec<u32>,
    pub forgotten: Vec<u64>,
}

impl Instances {
    #[inline(always)]
    pub(super) fn get(&self, id: u32) -> Option<&Instance> {
        self.slots.get(id as usize)?.as_ref()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Instance> {
        self.slots.iter().flatten()
    }

    pub(super) fn begin(&mut self) {
        self.update += 1;
        for id in self.changed.drain(..) {
            if let Some(instance) = &mut self.slots[id as usize] {
                instance.moved.clear();
                instance.is_new = false;
            }
        }
        self.removed.clear();
        self.forgotten.clear();
    }

    /// Makes one with no piece there. They wait at a point, so that a host's own box around its joints stays small.
    pub(super) fn add(&mut self, key: u64, pieces: impl FnOnce() -> Vec<DrawMesh>, owner: Owner, at: [f32; 3]) -> u32 {
        let (geometry, users) = self.geometry.entry(key).or_insert_with(|| (Geometry::new(key, &pieces()), 0));
        if *users == 0 {
            self.idle.retain(|&idle| idle != key);
        }
        *users += 1;
        let (id, count) = (self.free.pop().unwrap_or(self.slots.len() as u32), geometry.radii().len());
        self.slots.resize_with(self.slots.len().max(id as usize + 1), || None);
        self.slots[id as usize] = Some(Instance {
            id,
            geometry: geometry.clone(),
            owner,
            transforms: alloc::vec![Transform { axes: [[0.0; 3]; 3], translation: at }; count],
            seats: alloc::vec![(0, self.update); count],
            seated: 0,
            moved: (0..count as u32).collect(),
            is_new: true,
        });
        self.changed.push(id);
        id
    }

    /// The flight that a piece shows, or 0.
    #[inline(always)]
    pub(super) fn flight_in(&self, id: u32, piece: u32) -> u64 {
        self.get(id).and_then(|instance| instance.seats.get(piece as usize)).map_or(0, |seat| seat.0)
    }

    /// Each piece that is there, with its flight.
    pub(super) fn flights(&self, id: u32) -> impl Iterator<Item = (u32, FlightId)> {
        let seats = (0..).zip(self.get(id).into_iter().flat_map(|instance| &instance.seats));
        seats.filter(|(_, seat)| seat.0 != 0).map(|(piece, seat)| (piece, FlightId(seat.0)))
    }

    pub(super) fn is_empty(&self, id: u32) -> bool {
        self.get(id).is_none_or(|instance| instance.seated == 0)
    }

    /// Has a piece show a flight, or with 0 nothing.
    pub(super) fn seat(&mut self, id: u32, piece: u32, flight: u64) {
        let Some(instance) = &mut self.slots[id as usize] else { return };
        let before = core::mem::replace(&mut instance.seats[piece as usize].0, flight);
        instance.seated = instance.seated + u32::from(flight != 0) - u32::from(before != 0);
        if flight == 0 {
            let hidden = Transform { axes: [[0.0; 3]; 3], ..instance.transforms[piece as usize] };
            self.set(id, piece, hidden);
        }
    }

    /// Moves some pieces of one instance, each of which comes after its id.
    #[inline(always)]
    pub(super) fn set_each(&mut self, pieces: &[(u32, u32)], rows: &[[f32; 12]]) {
        let (id, update) = (pieces[0].0, self.update);
        let Some(Instance { transforms, seats, moved, .. }) = &mut self.slots[id as usize] else { return };
        let (transforms, seats, was_still) = (&mut transforms[..], &mut seats[..], moved.is_empty());
        for (&(_, piece), row) in pieces.iter().zip(rows) {
            let (transform, entries) = (&mut transforms[piece as usize], row.as_chunks::<3>().0);
            transform.axes.copy_from_slice(&entries[..3]);
            transform.translation = entries[3];
            if core::mem::replace(&mut seats[piece as usize].1, update) != update {
                moved.push(piece);
            }
        }
        self.changed.extend((was_still && !moved.is_empty()).then_some(id));
    }

    fn set(&mut self, id: u32, piece: u32, Transform { axes: [x, y, z], translation }: Transform) {
        self.set_each(&[(id, piece)], &[bytemuck::cast([x, y, z, translation])]);
    }

    /// Whether every piece is there.
    #[inline(always)]
    pub(super) fn is_full(&self, id: u32) -> bool {
        self.get(id).is_some_and(|instance| instance.seated as usize == instance.seats.len())
    }

    pub(super) fn set_if_moved(&mut self, id: u32, piece: u32, transform: Transform) {
        if self.get(id).is_some_and(|instance| instance.transforms[piece as usize] != transform) {
            self.set(id, piece, transform);
        }
    }

    /// Shows a world's objects and robots, and no others.
    pub(super) fn show_standing(&mut self, world: &World, lag: f64) {
        let mut standing = core::mem::take(&mut self.standing);
        for drawn in world.draw_standing(lag) {
            let (fit, Transform { translation, .. }) = (Fit::of(drawn.transform.axes), drawn.transform);
            let key = Digester::of(&(drawn.mesh.key(), drawn.style as u8, fit.baked_bits()));
            let owner = Owner {
                lineage: None,
                object: world.state.objects.get(ObjectId(drawn.identity & !NOT_A_FLIGHT)).ok().map(|it| it.id),
                tag: drawn.tag,
            };
            let known = standing.get(&drawn.identity).map(|&(id, _)| id);
            let is_same = |&id: &u32| self.get(id).is_some_and(|it| (it.geometry.key(), it.owner) == (key, owner));
            let id = known.filter(is_same).unwrap_or_else(|| {
                known.into_iter().for_each(|id| self.seat(id, 0, 0));
                let baked =
                    DrawMesh { transform: Transform { axes: fit.baked, translation: [0.0; 3] }, ..drawn.clone() };
                let id = self.add(key, || alloc::vec![baked], owner, translation);
                self.seat(id, 0, drawn.identity);
                id
            });
            self.set_if_moved(id, 0, fit.place([0.0, 0.0, 0.0, 1.0], 1.0, translation));
            standing.insert(drawn.identity, (id, self.update));
        }
        let update = self.update;
        standing.extract_if(|_, (_, shown)| *shown != update).for_each(|(_, (id, _))| self.seat(id, 0, 0));
        self.standing = standing;
    }

    /// Removes the instances that have emptied.
    pub(super) fn finish(&mut self) {
        for &id in &self.changed {
            let Some(instance) = self.slots[id as usize].take_if(|instance| instance.seated == 0) else { continue };
            self.free.push(id);
            self.removed.extend((!instance.is_new).then_some(id));
            let key = instance.geometry.key();
            let Some((_, users)) = self.geometry.get_mut(&key) else { continue };
            *users -= 1;
            match (*users, instance.owner.lineage) {
                (0, Some(_)) => self.idle.push_back(key),
                (0, None) => self.forgotten.push(key),
                _ => {}
            }
        }
        self.forgotten.extend(self.idle.drain(..self.idle.len().saturating_sub(MOST_IDLE)));
        self.forgotten.iter().for_each(|key| _ = self.geometry.remove(key));
    }
}
