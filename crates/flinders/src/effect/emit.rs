//! Firing effects, as a host does it.

use mint::Vector3;

use super::{Effect, Firing, Guide, Nozzle, Tuned, Tuning};
use crate::error::Error;
use crate::space::{Space, unit_vector};
use crate::span::to_fixed;
use crate::world::Command;
use crate::{FlightId, LaunchId, Transform, World};

definition! {
    /// Where and how to fire an effect, in the host's units.
    #[derive(Clone, Debug)]
    pub struct EmitDef: Default + Check {
        /// The emitter's frame, such as a bone's. Its scale is ignored. Default: at zero, unturned.
        pub transform: Transform;
        /// Where in that frame the effect comes from. Default: zero.
        pub offset: [f32; 3];
        /// The direction in that frame to throw in. Under classic rules it is taken as given, in
        /// 4096ths. Default: up.
        pub toward: Option<[f32; 3]>;
        /// The velocity that flights may inherit, until the emitter is moved. Default: zero.
        pub velocity: [f32; 3];
        /// Makes the whole effect larger or smaller under modern rules.
        pub scale: f32 = 1.0, in 0.001..=1000.0;
        /// What its rate, speed, size and colour are multiplied by at first. Default: all 1.
        pub tuning: Tuning;
        /// The point at which its beams end. Default: none, so each has its own.
        pub target: Option<[f32; 3]>;
        /// A flight or a piece that it rides on until that ends, with its y the way that the flight is going. That
        /// takes the place of the transform, under modern rules. Default: none.
        pub rides: Option<FlightId>;
        /// Whether its bursts fire in every step until it is [stopped](World::stop).
        pub each_step: bool = false;
        /// Whether each flight's end is an event.
        pub reports_ends: bool = false;
        /// Firings of one effect with the same key fly alike. Default: none, so each differs.
        pub key: Option<u64>;
        /// Comes back in events and draw lists, also from effects that this one starts.
        pub tag: u64 = 0;
    }
}

impl EmitDef {
    /// At a point, throwing upwards.
    pub fn at(position: impl Into<Vector3<f32>>) -> Self {
        Self::default().transform(Transform::at(position))
    }
}

fn frame(space: &Space, transform: &Transform) -> Result<([i32; 3], [[i32; 3]; 3]), Error> {
    let axis = |index: usize| unit_vector("an entry of a transform", transform.axes[index]);
    Ok((space.point("a position", transform.translation)?, [axis(0)?, axis(1)?, axis(2)?]))
}

impl World {
    /// Fires an effect. Its first bursts are in the pool at once, and the rest follows in later steps.
    ///
    /// A full pool is not an error here, but an [event](crate::EventKind::PoolFull).
    pub fn emit(&mut self, effect: &Effect, def: &EmitDef) -> Result<LaunchId, Error> {
        let (space, rulebook) = (&self.state.context.settings.space, self.rules().rulebook());
        let (position, axes) = frame(space, &def.transform)?;
        let toward = def.toward.map_or(Ok(rulebook.up()), |toward| rulebook.direction(space, toward))?;
        let (offset, velocity) = (space.offset("an offset", def.offset)?, space.velocity(def.velocity)?);
        def.check_ranges()?;
        let scale = to_fixed(def.scale);
        let EmitDef { each_step, reports_ends, key, tag, .. } = *def;
        let nozzle = Nozzle { position, axes, toward, offset, velocity, scale };
        let target = def.target.map(|point| space.point("a target", point)).transpose()?;
        def.rides.iter().try_for_each(|&flight| self.flight(flight).map(drop).ok_or(Error::StaleId("flight")))?;
        let guide = Guide { tuned: Tuned::new(&def.tuning)?, surplus: 0, target, rides: def.rides };
        self.run(Command::Emit(Firing { effect: effect.clone(), nozzle, each_step, reports_ends, key, tag, guide }))
            .map(LaunchId)
    }

    /// Moves an effect that is still throwing, so that it follows a bone or a car. What it throws in
    /// the next step is spread along the way and round the turn, and may inherit the velocity of the move.
    ///
    /// One with flights in [local](crate::Layer::local) space can be moved for as long as they last.
    pub fn move_emitter(&mut self, launch: LaunchId, transform: &Transform) -> Result<(), Error> {
        let (position, axes) = frame(&self.state.context.settings.space, transform)?;
        self.run(Command::MoveEmitter { launch, position, axes }).map(drop)
    }

    /// Changes the rate, speed, size and colour of an effect of which anything is left.
    pub fn tune_emitter(&mut self, launch: LaunchId, tuning: &Tuning) -> Result<(), Error> {
        self.run(Command::TuneEmitter(launch, Tuned::new(tuning)?)).map(drop)
    }

    /// Moves the point at which an effect's beams end.
    pub fn aim_emitter(&mut self, launch: LaunchId, target: impl Into<Vector3<f32>>) -> Result<(), Error> {
        let target = self.state.context.settings.space.point("a target", target.into().into())?;
        self.run(Command::AimEmitter(launch, target)).map(drop)
    }

    /// Stops an effect that is still throwing. What it has thrown flies on.
    pub fn stop(&mut self, launch: LaunchId) -> Result<(), Error> {
        self.run(Command::Stop(launch)).map(drop)
    }

    /// Whether an effect can still be [moved](Self::move_emitter): it has more to throw, or flights that go by where it is.
    pub fn is_following(&self, launch: LaunchId) -> bool {
        self.state.emitters.is_following(&self.state.flights, launch)
    }

    /// Whether an effect has more to throw.
    pub fn is_emitting(&self, launch: LaunchId) -> bool {
        self.state.emitters.active.binary_search(&launch).is_ok()
    }
}
