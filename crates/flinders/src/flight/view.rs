use flinders_math::Stream;

use super::{Drag, FlightState, Flights, Launch, Phase, Record, Trajectory, Tumble};
use crate::context::Context;
use crate::effect::Layer;
use crate::space::{METRE, to_floats};
use crate::span::{Purpose, from_fixed};
use crate::time::TICK;
use crate::world::Command;
use crate::{Error, FlightId, Fracture, LaunchId, Piece, Sequence, Span, World};

/// A view of one shard, sprite or small model, in the host's units.
#[derive(Clone, Copy)]
pub struct Flight<'a> {
    pub(crate) context: &'a Context,
    pub(crate) flights: &'a Flights,
    pub(crate) record: &'a Record,
    pub(crate) launch: &'a Launch,
    pub(crate) entry: FlightState,
    /// How many ticks before the present it is seen: from 0 to 1 between steps.
    pub(crate) lag: f64,
}

impl World {
    /// Every flight, in launch order.
    pub fn flights(&self) -> impl DoubleEndedIterator<Item = Flight<'_>> {
        self.state.flights.views(&self.state.context)
    }

    /// A flight, if it has not ended.
    pub fn flight(&self, id: FlightId) -> Option<Flight<'_>> {
        let flights = &self.state.flights;
        flights.pool.find(id).map(|index| flights.view(&self.state.context, flights.pool.record(index)))
    }

    /// How many flights there are.
    pub fn flight_count(&self) -> u32 {
        self.state.flights.pool.len()
    }

    /// How many of them are at rest.
    pub fn resting_count(&self) -> u32 {
        self.state.context.rulebook().resting_count(&self.state.flights)
    }

    /// Ends a launch: it stops throwing, and its flights, decals, ribbons and collected fragments are gone.
    pub fn discard(&mut self, launch: LaunchId) -> Result<(), Error> {
        self.run(Command::Discard(launch)).map(drop)
    }

    /// Ends one flight, with no event and without starting its effect.
    pub fn remove_flight(&mut self, flight: FlightId) -> Result<(), Error> {
        self.run(Command::RemoveFlight(flight)).map(drop)
    }

    /// Whether anything of a launch is left.
    pub fn contains(&self, launch: LaunchId) -> bool {
        self.state.flights.launches.find(launch).is_some()
    }
}

impl<'a> Flight<'a> {
    /// Its id.
    pub fn id(&self) -> FlightId {
        self.record.id
    }

    /// The break or effect that threw it.
    pub fn launch(&self) -> LaunchId {
        self.launch.id
    }

    /// The host's tag of that launch.
    pub fn tag(&self) -> u64 {
        self.launch.tag
    }

    /// Its centre.
    pub fn position(&self) -> [f32; 3] {
        self.context.settings.space.host_point(self.entry.motion.position)
    }

    /// Its centre, with every bit that the world keeps.
    pub fn precise_position(&self) -> [f64; 3] {
        self.context.settings.space.host_point_precise(to_floats(self.entry.motion.position.into()))
    }

    /// In the host's units a second; under classic rules, in 64ths of a unit a tick.
    pub fn velocity(&self) -> [f32; 3] {
        let drag = if self.is_resting() { Drag::NONE } else { self.entry.drag };
        let mut motion = self.entry.motion;
        motion.velocity[1] -= self.record.body().map_or(0, |slot| self.flights.pool.bodies.false_fall(slot));
        Trajectory::of(&motion, drag).velocity.map(|component| self.context.settings.space.host_speed(component))
    }

    /// How it has turned since it was thrown, as a quaternion: x, y, z, w.
    pub fn rotation(&self) -> [f32; 4] {
        self.context.rulebook().shard_pose(self).0.rotation()
    }

    /// The axis that it turns about, times its rate in radians a second.
    pub fn spin(&self) -> [f32; 3] {
        self.turn_in_a_step().map(|angle| angle * self.context.settings.timebase.ticks_per_second as f32)
    }

    pub(crate) fn turn_in_a_step(&self) -> [f32; 3] {
        match self.record.body() {
            Some(slot) => self.flights.pool.bodies.get(slot).1.map_or([0.0; 3], |awake| awake.spin().to_array()),
            None => self.entry.tumble.spin.map(|rate| f32::from(rate) * Tumble::RADIANS),
        }
    }

    /// In kilograms, for a piece of a break.
    pub fn mass(&self) -> Option<f32> {
        Some(self.launch.as_break()?.mass_of(self.record.part))
    }

    /// Whether it has come to rest.
    pub fn is_resting(&self) -> bool {
        self.context.rulebook().is_resting(self)
    }

    /// Whether it is still waiting, unseen, for its delay to end.
    pub fn is_waiting(&self) -> bool {
        self.context.rulebook().is_waiting(self)
    }

    /// Whether it is a fragment that can be collected once it rests.
    pub fn is_collectable(&self) -> bool {
        self.launch.is_collectable()
    }

    /// For a shard, the fracture and the piece of it, which knows the faces that it came from.
    pub fn piece(&self) -> Option<(&'a Fracture, &'a Piece)> {
        let fracture = &self.launch.as_break()?.fracture;
        Some((fracture, &fracture.pieces()[self.record.part as usize]))
    }

    /// The milliseconds of life that it has left, or `None` if it has no end.
    pub fn life_ms(&self) -> Option<u32> {
        self.context.rulebook().life_ms(self)
    }

    /// Half a sprite's width and height; for a shard or a model, its radius twice.
    pub fn half_size(&self) -> [f32; 2] {
        self.context.rulebook().half_size(self).map(|half| self.context.settings.space.host_length(half))
    }

    /// For an animated sprite, its frame counted from 0, and that frame's milliseconds left.
    pub fn frame(&self) -> Option<(u32, u32)> {
        self.context.rulebook().frame(self)
    }

    pub(crate) fn half_size_by_age(&self) -> [f64; 2] {
        match (self.launch.as_break(), self.layer()) {
            (Some(broken), _) => {
                let radius = broken.fracture.pieces()[self.record.part as usize].body.radius;
                [broken.distortion.length(radius) as f64; 2]
            }
            (_, Some(layer)) => {
                let grown =
                    self.pick(layer.size, Purpose::Size) + self.pick(layer.growth, Purpose::Growth) * self.age();
                let [curve] = layer.size_curve.at(self.share_of_life());
                let size = grown.max(0.0)
                    * f64::from(curve)
                    * from_fixed(self.tuned().size)
                    * from_fixed(self.launch.scale())
                    * METRE as f64;
                [
                    if layer.look.models().is_empty() { size * self.pick(layer.aspect, Purpose::Aspect) } else { size },
                    size,
                ]
            }
            _ => [0.0; 2],
        }
    }

    pub(crate) fn frame_by_age(&self) -> Option<(u32, u32)> {
        let sequence = self.sequence().filter(|sequence| sequence.frames().len() > 1)?;
        let speed = match self.life().filter(|_| self.layer().is_some_and(|layer| layer.fit_frames)) {
            Some(life) => sequence.total_ms() as f64 / (life * 1000.0),
            None => 1.0,
        };
        let (frame, ms_left) = sequence.frame_at(libm::round(self.age() * 1000.0 * speed) as u64);
        Some((frame, libm::round(f64::from(ms_left) / speed) as u32))
    }

    pub(crate) fn layer(&self) -> Option<&'a Layer> {
        self.launch.layer(self.record.part)
    }

    pub(crate) fn stream(&self) -> Stream {
        self.launch.flight_stream(self.record.part)
    }

    pub(crate) fn pick(&self, span: Span, purpose: Purpose) -> f64 {
        from_fixed(span.pick(self.stream(), purpose))
    }

    pub(crate) fn sequence(&self) -> Option<&'a Sequence> {
        let sprites = Some(self.layer()?.look.sprites()).filter(|sprites| !sprites.is_empty())?;
        Some(&sprites[Purpose::Look.choose(self.stream(), sprites.len())])
    }

    fn seconds(&self, ticks: f64) -> f64 {
        ticks / f64::from(self.context.settings.timebase.ticks_per_second)
    }

    /// Ticks since it began to fly.
    pub(crate) fn ticks_flown(&self) -> f64 {
        let whole = self.context.now().wrapping_sub(self.record.born);
        if self.record.phase() == Phase::Waiting {
            0.0
        } else {
            f64::from(whole) + f64::from(self.entry.head_start) / TICK as f64
        }
    }

    /// In seconds.
    pub(crate) fn age(&self) -> f64 {
        self.seconds((self.ticks_flown() - self.lag).max(0.0))
    }

    /// The whole of it in seconds.
    pub(crate) fn life(&self) -> Option<f64> {
        Some(from_fixed(self.launch.life(self.record.part))).filter(|&life| life > 0.0)
    }

    /// Whether it will stay where and how it is, for good.
    pub(crate) fn is_still(&self) -> bool {
        let is_turning = self.context.rulebook().is_turning(self);
        let hangs = self.entry.motion.velocity == [0; 3] && self.entry.motion.gravity == 0 && !is_turning;
        (self.is_resting() || (hangs && !self.is_waiting())) && self.life_ms().is_none()
    }

    pub(crate) fn share_of_life(&self) -> f32 {
        self.life().map_or(0.0, |life| (self.age() / life) as f32)
    }
}

impl core::fmt::Debug for Flight<'_> {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(formatter, "Flight({} at {:?})", self.id().0, self.position())
    }
}
