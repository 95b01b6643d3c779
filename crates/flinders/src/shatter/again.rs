//! Breaking a piece again.

use flinders_math::Vector;

use super::{Break, Throw};
use crate::decal::Anchor;
use crate::error::{Error, ensure};
use crate::flight::Launch;
use crate::geometry::{Affine, Vec3};
use crate::space::{GREATEST_VELOCITY, Placement};
use crate::time::Timebase;
use crate::world::{Command, Scratch, State};
use crate::{FlightId, LaunchId, ObjectId, Span, World};

/// How many a piece breaks into.
const PIECES: u32 = 4;
/// Each is a cut, so only this many hard landings in a step break their pieces.
const MOST_LANDINGS: usize = 4;

/// Where the pieces of a break come from, however often they have been broken again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Lineage {
    /// The break that they were first of, which may have ended. A saved file does not keep this.
    pub first: LaunchId,
    /// The structure that they came loose from.
    pub structure: Option<ObjectId>,
}

impl Launch {
    pub(crate) fn lineage(&self) -> Option<Lineage> {
        let Break { ancestor, home, .. } = self.as_break()?;
        Some(Lineage { first: ancestor.unwrap_or(self.id), structure: home.map(|home| home.object) })
    }
}

impl World {
    /// That of a break of which anything is left.
    pub fn lineage(&self, launch: LaunchId) -> Option<Lineage> {
        let launches = &self.state.flights.launches;
        launches[launches.find(launch)?].lineage()
    }

    /// Every such break in launch order, for a host that keeps something for as long as a model's pieces last.
    pub fn lineages(&self) -> impl Iterator<Item = (LaunchId, Lineage)> + '_ {
        self.state.flights.launches.iter().filter_map(|launch| Some((launch.id, launch.lineage()?)))
    }

    /// Breaks a piece into a few smaller ones where it is, and gives their launch. They fly on as it did, and part
    /// from the point struck or else from its middle.
    ///
    /// It is refused, and the piece stays whole, if that is collectable, is under its break's
    /// [`least_size`](crate::ShatterDef::least_size), or there is no room.
    ///
    /// ```
    /// use flinders::{CutDef, Fracture, Mesh, ShatterDef, World};
    ///
    /// let mut world = World::default();
    /// world.shatter(&Fracture::new(&Mesh::cuboid([1.0; 3])?, &CutDef::default().pieces(2))?, &ShatterDef::default())?;
    /// let half = world.flights().next().unwrap().id();
    /// world.break_piece(half, None)?;
    /// assert!(world.flight(half).is_none() && world.flight_count() > 2);
    /// # Ok::<(), flinders::Error>(())
    /// ```
    pub fn break_piece(&mut self, piece: FlightId, struck: Option<[f32; 3]>) -> Result<LaunchId, Error> {
        let space = &self.state.context.settings.space;
        let struck = struck.map(|point| space.point("the point struck", point)).transpose()?;
        self.run(Command::BreakPiece(piece, struck)).map(LaunchId)
    }
}

impl Break {
    pub(crate) fn can_break_again(&self, part: u32) -> bool {
        let size = 2 * self.distortion.length(self.fracture.pieces()[part as usize].body.radius);
        !self.throw.collectable && size >= Timebase::length(self.throw.least_size)
    }
}

impl State {
    /// `is_chip` says that a structure has just freed it, which has had its sound and its dust.
    pub(crate) fn break_again(
        &mut self,
        index: u32,
        struck: Option<[i32; 3]>,
        is_chip: bool,
    ) -> Result<LaunchId, Error> {
        let Self { context, flights, .. } = self;
        let flight = flights.view(context, flights.pool.record(index));
        let (id, part) = (flight.id(), flight.record.part);
        let parent = flight.launch.as_break().ok_or(Error::Invalid("only a piece of a break can be broken again"))?;
        ensure(parent.can_break_again(part), "the piece is collectable, or under its break's least size")?;
        if flights.room(&context.settings) < PIECES {
            return Err(Error::PoolFull { capacity: context.settings.capacity });
        }
        let fracture = parent.fracture.of_piece(part, PIECES, flight.stream().state(), is_chip)?;
        let turn = Affine::linear(flight.pose().axes().map(Vec3::from));
        let axes = parent
            .placement
            .axes
            .map(|axis| turn.turn(Vec3::of(axis)).to_array().map(|entry| libm::rint(entry) as i64));
        let centre = parent.fracture.pieces()[part as usize].body.centre;
        let offset = Placement { axes, translation: [0; 3] }.point(parent.fracture.mesh(), centre);
        let placement =
            Placement { axes, translation: (Vector::from(flight.entry.motion.position) - offset).to_array() };
        placement.check(fracture.source())?;
        let left = flight.life().map_or(0.0, |life| (life - flight.age()).max(0.01) as f32);
        let throw = Throw {
            velocity: flight
                .entry
                .motion
                .velocity
                .map(|speed| i64::from(speed).clamp(-GREATEST_VELOCITY, GREATEST_VELOCITY) as i32),
            struck,
            toward: None,
            speed: Span::new(0.5, 1.3),
            lift: Span::new(0.2, 0.9),
            scatter: Span::new(-0.2, 0.2),
            life: left.into(),
            key: Some(flight.stream().state()),
            ..parent.throw.clone()
        };
        let ancestor = flight.launch.lineage().map(|lineage| lineage.first);
        let broken = Break { home: parent.home, ancestor, ..Break::new(fracture, placement, throw) };

        flights.end(context, index, None);
        let (first, slot) = (flights.pool.record_count(), broken.launch(context, flights)?);
        let launch = flights.launches[slot].id;
        flights.launches.release(slot);
        for index in (first..flights.pool.record_count()).filter(|_| is_chip) {
            flights.pool.record(index).body().into_iter().for_each(|slot| flights.pool.bodies.loose(slot));
        }
        self.hand_down_decals(Anchor::Piece(id), first);
        Ok(launch)
    }

    /// Breaks the pieces that have landed hard in this step.
    pub(crate) fn break_landed(&mut self, scratch: &mut Scratch) {
        for (piece, point) in scratch.flights.landed.drain(..).take(MOST_LANDINGS) {
            // It may have ended, or there may be no room.
            self.flights.pool.find(piece).map(|index| self.break_again(index, Some(point), false));
        }
    }
}
