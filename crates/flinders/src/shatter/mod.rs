//! Breaks: throwing the pieces of a fracture.

mod again;
mod def;
mod drive;
mod dust;
mod substance;
mod throw;

use alloc::boxed::Box;

use flinders_math::{Digest, Digester, Vector};

pub use again::Lineage;
pub use def::ShatterDef;
pub(crate) use drive::Drive;
pub(crate) use dust::puff;
pub(crate) use throw::Throw;

use crate::body::Scale;
use crate::context::Context;
use crate::event::EventData;
use crate::flight::{FlightState, Flights, Launch, LaunchOptions, Origin, Phase, Source};
use crate::space::{Distortion, Placement};
use crate::structure::Home;
use crate::world::Command;
use crate::{Error, Fracture, LaunchId, Meets, World};

/// A model as it was when it broke.
#[derive(Clone)]
pub(crate) struct Break {
    pub fracture: Fracture,
    pub placement: Placement,
    pub throw: Throw,
    pub home: Option<Home>,
    /// The break that its piece was first of, if it is a piece broken again. Only hosts are told of it.
    pub ancestor: Option<LaunchId>,
    /// These follow from the rest.
    pub distortion: Distortion,
    pub scale: Scale,
    pub middle: Vector,
}

impl Digest for Break {
    fn digest(&self, digester: &mut Digester) {
        let Self { fracture, placement, throw, home, ancestor: _, distortion: _, scale: _, middle: _ } = self;
        (fracture, placement, throw).digest(digester);
        home.iter().for_each(|home| home.digest(digester));
    }
}

impl Break {
    pub(crate) fn new(fracture: Fracture, placement: Placement, throw: Throw) -> Self {
        let (distortion, middle) = (Distortion::new(&placement, fracture.mesh()), placement.middle(fracture.source()));
        let scale = Scale::new(&placement, &distortion, fracture.mesh());
        Self { fracture, placement, throw, home: None, ancestor: None, distortion, scale, middle }
    }

    /// Under modern rules.
    pub(crate) fn throws_bodies(&self) -> bool {
        self.throw.meets != Meets::Nothing && !self.throw.grit
    }

    /// Whether its pieces' hits have consequences.
    pub(crate) fn reacts(&self) -> bool {
        self.throw.on_hit.is_some() || self.throw.rebreak_speed.is_some()
    }

    /// In kilograms.
    #[inline(always)]
    pub(crate) fn mass_of(&self, piece: u32) -> f32 {
        self.fracture.shapes().get(piece).mass() * self.scale.volume
    }

    pub(crate) fn struck(&self) -> Vector {
        self.throw.struck.map_or(self.middle, Vector::from)
    }

    pub(crate) fn centre_of(&self, piece: u32) -> Vector {
        self.placement.point(self.fracture.mesh(), self.fracture.pieces()[piece as usize].body.centre)
    }

    /// Gives the launch's slot, which the caller holds and must release.
    pub(crate) fn launch(mut self, context: &mut Context, flights: &mut Flights) -> Result<u32, Error> {
        let (rulebook, wanted) = (context.rulebook(), self.fracture.pieces().len() as u32);
        self.placement.check(self.fracture.source())?;
        rulebook.check_throw(&self.throw)?;
        match rulebook.most_pieces(flights.room(&context.settings)) {
            0 => return Err(Error::PoolFull { capacity: context.settings.capacity }),
            most if most < wanted => self = Self::new(self.fracture.coarser(most), self.placement, self.throw),
            _ => {}
        }
        let options = LaunchOptions { key: self.throw.key, tag: self.throw.tag, reports_ends: self.throw.reports_ends };
        let stream = flights.stream_for(context, self.fracture.source().key(), self.middle.narrow(), options);
        let slot = flights.open_launch(context, Source::Break(self.clone()), stream, options);
        let made = rulebook.throw_shards(context, flights, slot, &self);
        self.sound(context, &flights.launches[slot]);
        if made < wanted {
            let data = EventData::PoolFull { refused: wanted - made, retired: 0 };
            context.notify(&flights.launches[slot], Launch::WHOLE, self.middle, data);
        }
        Ok(slot)
    }

    /// Under modern rules. Gives how many were made.
    pub(crate) fn throw_pieces(&self, context: &mut Context, flights: &mut Flights, slot: u32) -> u32 {
        let count = flights.make_room(context, slot, self.middle, self.fracture.pieces().len() as u32);
        let (drive, timebase, now) = (Drive::of(self), context.settings.timebase, context.now());
        for part in 0..count {
            let entry = self.throw.piece(
                self.centre_of(part),
                drive.way(self.centre_of(part)),
                flights.launches[slot].flight_stream(part),
                timebase,
                now,
            );
            self.add_flight(flights, Origin { slot, part, born: now }, &entry);
        }
        count
    }

    /// Gives its slot among the bodies, unless it is a point.
    pub(crate) fn add_flight(&self, flights: &mut Flights, origin: Origin, entry: &FlightState) -> Option<u32> {
        if self.throws_bodies() {
            return Some(flights.add_body(origin, entry, origin.born));
        }
        flights.add(origin, Phase::flying(self.throw.meets), entry, origin.born);
        None
    }
}

stored!(Break as StoredBreak, Box<StoredBreak> {
    fracture: Fracture, placement: Placement, throw: Throw, #[serde(default)] home: Option<Home>,
} => |fracture, placement, throw, home| Break { home, ..Break::new(fracture, placement, throw) }, check_break);

fn check_break(broken: &Break, _is_classic: bool) -> Result<(), Error> {
    broken.placement.check(broken.fracture.source())
}

impl World {
    /// Breaks a model: each piece of its fracture becomes a flight, where it was in the model.
    ///
    /// If the pool cannot hold them all, the model is cut again more coarsely. With no room at all
    /// it is an error. Under classic rules a piece that finds no free slot is never made.
    ///
    /// To break something in the pose that it has, cut [`Mesh::posed`](crate::Mesh::posed).
    ///
    /// ```
    /// use flinders::{CutDef, Fracture, Mesh, ShatterDef, Transform, World};
    ///
    /// let barrel = Fracture::new(&Mesh::sphere(0.5, 12)?, &CutDef::default().pieces(30))?;
    /// let mut world = World::default();
    /// let rolling = ShatterDef::default().transform(Transform::at([0.0, 0.5, 0.0])).velocity([3.0, 0.0, 0.0]);
    /// let launch = world.shatter(&barrel, &rolling.speed(2.0..=4.0).life(5.0).tag(7))?;
    /// assert_eq!(world.flight_count() as usize, barrel.pieces().len());
    /// assert!(world.flights().all(|flight| flight.launch() == launch && flight.tag() == 7));
    /// # Ok::<(), flinders::Error>(())
    /// ```
    pub fn shatter(&mut self, fracture: &Fracture, def: &ShatterDef) -> Result<LaunchId, Error> {
        let space = &self.state.context.settings.space;
        let (placement, throw) = (space.placement(&def.transform)?, Throw::new(def, space)?);
        self.run(Command::Shatter(Break::new(fracture.clone(), placement, throw))).map(LaunchId)
    }
}
