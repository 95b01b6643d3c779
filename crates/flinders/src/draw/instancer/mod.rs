//! Drawing whose cost follows what moves.

mod instances;
mod pieces;
mod placing;

use alloc::{collections::BTreeSet, vec::Vec};

pub use instances::Instance;

use super::{DrawList, lag_of};
use crate::flight::{Bookmark, Phase};
use crate::{Flight, FlightId, World};
use instances::Instances;
use pieces::{Moment, Pieces};

/// Follows a world's pieces and objects for a host that keeps geometry on the GPU. Keep one and update it each frame.
///
/// Each break is an [`Instance`] of a [`Geometry`](crate::Geometry), which is uploaded once however often its fracture
/// breaks. After that a frame has only a transform for each piece that moved, and what is asleep costs nothing. All that
/// comes loose from one structure is one break.
///
/// ```
/// use flinders::{CutDef, Fracture, Instancer, Mesh, ShatterDef, World};
///
/// let (mut world, mut instancer) = (World::default(), Instancer::default());
/// world.shatter(&Fracture::new(&Mesh::cuboid([1.0; 3])?, &CutDef::default().pieces(40))?, &ShatterDef::default())?;
///
/// instancer.update(&world, 1.0);
/// for _id in instancer.removed() { /* free your node */ }
/// for _key in instancer.unused_geometry() { /* free your buffers */ }
/// for instance in instancer.changed() {
///     if instance.is_new() { /* make a node, and upload `instance.geometry()` unless you have its key */ }
///     for &piece in instance.moved() { /* set a joint to `instance.transforms()[piece as usize]` */ }
/// }
/// let _for_a_batcher = instancer.effects();
/// assert_eq!(instancer.changed().map(|instance| instance.moved().len()).sum::<usize>(), 40);
/// # Ok::<(), flinders::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Instancer {
    instances: Instances,
    pieces: Pieces,
    bookmark: Bookmark,
    /// Flights of effects that lie asleep. They still age.
    resting: BTreeSet<FlightId>,
    /// The record index of each flight that goes in the list.
    listed: Vec<u32>,
    effects: DrawList,
}

impl Instancer {
    /// Catches up with a world, at a moment in its last step as for [`World::draw_between`]. Any number of steps,
    /// commands and restores may have come between, or it may be another world.
    pub fn update(&mut self, world: &World, fraction: f32) {
        let moment = Moment { context: &world.state.context, flights: &world.state.flights, lag: lag_of(fraction) };
        let Moment { context, flights, lag } = moment;
        self.instances.begin();
        self.effects.clear();
        self.instances.show_standing(world, lag);
        if context.rulebook().has_still_shards() {
            self.follow_flights(moment);
        } else {
            self.pieces.clear(&mut self.instances);
            context.rulebook().draw(context, flights, lag, &mut self.effects);
        }
        world.draw_marks(lag, &mut self.effects);
        self.instances.finish();
    }

    fn follow_flights(&mut self, moment: Moment<'_>) {
        let Self { instances, pieces, bookmark, resting, listed, effects } = self;
        let pool = &moment.flights.pool;
        let changes = pool.journal.read(bookmark);
        if changes.is_none() {
            resting.clear();
            pieces.catch_up(moment, instances);
        }
        let mut note = |flight: Flight<'_>| {
            if flight.piece().is_none() && flight.record.phase() == Phase::Asleep {
                resting.insert(flight.id());
            }
        };
        match changes {
            Some(changes) => changes.filter_map(|record| pieces.follow(moment, record, instances)).for_each(&mut note),
            None => pool.sleepers().for_each(|(index, _)| note(moment.view(index))),
        }

        listed.clear();
        pieces.place_bodies(moment, instances);
        for index in pool.flying_points() {
            match moment.flights.launches[pool.record(index).launch].as_break() {
                Some(_) => pieces.place(&moment.view(index), instances),
                None => listed.push(index),
            }
        }
        pieces.age(moment, instances, listed);
        resting.retain(|&id| {
            let index = pool.find(id).filter(|&index| pool.record(index).phase() == Phase::Asleep);
            index.inspect(|&index| listed.push(index)).is_some()
        });
        listed.sort_unstable();
        for flight in listed.iter().map(|&index| moment.view(index)) {
            match flight.piece() {
                Some(_) => _ = flight.draw_dust(effects),
                None => flight.draw(effects),
            }
        }
    }

    /// The ids of the instances that went in the last update. Deal with these first, as a new one may have one's id.
    pub fn removed(&self) -> &[u32] {
        &self.instances.removed
    }

    /// The keys of the geometry that it forgot in the last update. That of the latest few fractures is kept while
    /// nothing uses it, as they may break again.
    pub fn unused_geometry(&self) -> &[u64] {
        &self.instances.forgotten
    }

    /// The instances that were new in the last update, or in which something moved.
    pub fn changed(&self) -> impl Iterator<Item = &Instance> {
        self.instances.changed.iter().filter_map(|&id| self.instance(id))
    }

    /// Every instance.
    pub fn instances(&self) -> impl Iterator<Item = &Instance> {
        self.instances.iter()
    }

    /// The instance with an id.
    pub fn instance(&self, id: u32) -> Option<&Instance> {
        self.instances.get(id)
    }

    /// All else that there is to draw, for a [`Batcher`](crate::Batcher): what effects throw, dust, decals, ribbons and
    /// lights. Under classic rules it has the shards too.
    pub fn effects(&self) -> &DrawList {
        &self.effects
    }
}
