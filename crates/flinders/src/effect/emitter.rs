//! Effects that have been fired.

use alloc::vec::Vec;

use flinders_math::{Digest, Digester, Stream, clone_in_place};

use super::guide::Course;
use super::steer::Steered;
use super::{Effect, Fired, Guide, Nozzle};
use crate::collide::Level;
use crate::context::Context;
use crate::decal::Decals;
use crate::event::EventData;
use crate::flight::{Flights, Launch, LaunchOptions, Source};
use crate::ribbon::Ribbons;
use crate::span::Purpose;
use crate::{Error, FlightId, LaunchId};

/// A flight's part is its layer above this many bits of its number.
pub(crate) const NUMBER_BITS: u32 = 26;

/// An effect that has been fired.
#[derive(Clone)]
pub(crate) struct Emitter {
    pub effect: Effect,
    pub nozzle: Nozzle,
    /// Its mouth in the last step, if it has been moved since.
    pub moved_from: Option<[i32; 3]>,
    /// Its axes then.
    pub turned_from: Option<[[i32; 3]; 3]>,
    /// Whether the nozzle's velocity comes from its being moved, and so lasts one step.
    pub follows: bool,
    pub each_step: bool,
    /// A fine time.
    pub age: u64,
    /// The age before which every burst has been thrown.
    pub bursts_until: u64,
    pub thrown: u32,
    pub guide: Guide,
    pub course: Option<Course>,
}

impl Digest for Emitter {
    fn digest(&self, digester: &mut Digester) {
        let Self {
            effect,
            nozzle,
            moved_from,
            turned_from,
            follows,
            each_step,
            age,
            bursts_until,
            thrown,
            guide,
            course,
        } = self;
        ((effect, nozzle, moved_from), (turned_from, follows, each_step), (age, bursts_until, thrown)).digest(digester);
        if *guide != Guide::default() || course.is_some() {
            (guide, course).digest(digester);
        }
    }
}

impl Emitter {
    pub(super) fn move_to(&mut self, position: [i32; 3], axes: [[i32; 3]; 3]) {
        self.moved_from.get_or_insert(self.nozzle.mouth().narrow());
        self.turned_from.get_or_insert(self.nozzle.axes);
        (self.nozzle.position, self.nozzle.axes, self.follows) = (position, axes, true);
    }
}

/// An [`EmitDef`](super::EmitDef) in integers.
#[derive(Clone)]
pub(crate) struct Firing {
    pub effect: Effect,
    pub nozzle: Nozzle,
    pub each_step: bool,
    pub reports_ends: bool,
    pub key: Option<u64>,
    pub tag: u64,
    pub guide: Guide,
}

impl Firing {
    /// One that the world starts by itself.
    pub(crate) fn once(effect: Effect, nozzle: Nozzle, tag: u64) -> Self {
        Self { effect, nozzle, each_step: false, reports_ends: false, key: None, tag, guide: Guide::default() }
    }

    fn options(&self) -> LaunchOptions {
        LaunchOptions { key: self.key, tag: self.tag, reports_ends: self.reports_ends }
    }
}

/// Where a firing comes in a chain of effects.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub stream: Stream,
    /// How many effects came before it.
    pub depth: u32,
    /// How long before the end of the last step it was due: a fine time.
    pub age: u64,
}

/// The launches that are still throwing. Each holds its [`Emitter`], which its flights go on reading.
/// With them is all that they have set going.
#[derive(Default)]
pub(crate) struct Emitters {
    /// In order.
    pub active: Vec<LaunchId>,
    /// Those with a [`Course`], in order. It is kept up for as long as anything of the launch is left.
    pub(super) followed: Vec<LaunchId>,
    pub(super) steered: Vec<Steered>,
    /// The flights whose carried effects are yet to start.
    pub(super) carriers: Vec<FlightId>,
    pub ribbons: Ribbons,
    pub decals: Decals,
    /// Empty between commands.
    pub(super) fired: Vec<Fired>,
}

clone_in_place!(Emitters { active, followed, steered, carriers, ribbons, decals, fired });

impl Emitters {
    /// Adds what they have set going to a hash. With none, it adds nothing.
    pub(crate) fn digest_followers(&self, digester: &mut Digester) {
        if !(self.steered.is_empty() && self.carriers.is_empty() && self.ribbons.strips.is_empty()) {
            (&self.steered, &self.carriers, &self.ribbons).digest(digester);
        }
        self.decals.digest(digester);
    }

    /// Whether an effect has been fired that has yet to be settled.
    pub(crate) fn has_fired(&self) -> bool {
        !self.fired.is_empty()
    }

    pub(crate) fn state_bytes(&self) -> usize {
        let ids = size_of_val(&*self.active) + size_of_val(&*self.followed) + size_of_val(&*self.carriers);
        ids + size_of_val(&*self.steered) + self.ribbons.state_bytes() + self.decals.state_bytes()
    }

    pub(crate) fn are_still(&self, context: &Context, flights: &Flights) -> bool {
        self.active.is_empty()
            && self.ribbons.strips.is_empty()
            && self.decals.are_still(context.clock)
            && self.is_steering_over(flights)
    }

    pub(crate) fn emit(&mut self, context: &mut Context, flights: &mut Flights, firing: Firing) -> LaunchId {
        let stream = flights.stream_for(context, firing.effect.name_key(), firing.nozzle.position, firing.options());
        self.fire(context, flights, firing, Link { stream, depth: 0, age: 0 })
    }

    pub(super) fn fire(
        &mut self,
        context: &mut Context,
        flights: &mut Flights,
        firing: Firing,
        link: Link,
    ) -> LaunchId {
        let (options, Link { stream, depth, age }) = (firing.options(), link);
        let Firing { effect, nozzle, each_step, guide, tag, .. } = firing;
        let is_modern = !context.settings.rules.is_classic();
        let ridden = guide.rides.filter(|_| is_modern).and_then(|flight| flights.pool.find(flight));
        let nozzle = ridden.map_or(nozzle, |index| nozzle.on(flights, flights.pool.record(index)));
        let age = age + context.settings.timebase.time(effect.def().prewarm.pick(stream, Purpose::Prewarm));
        let course =
            (is_modern && (effect.0.needs_course || ridden.is_some())).then(|| Course::at(nozzle.frame(), age));
        let (sets_going, first_flight) =
            ((is_modern && effect.sets_going()).then(|| effect.clone()), flights.pool.last_id + 1);
        let sound = effect.def().sound.clone();
        let emitter = Emitter {
            effect,
            nozzle,
            moved_from: None,
            turned_from: None,
            follows: false,
            each_step,
            age,
            bursts_until: 0,
            thrown: 0,
            guide,
            course,
        };
        let slot = flights.open_launch(context, Source::Emitter(emitter), stream, options);
        flights.launches[slot].depth = depth;
        let id = flights.launches[slot].id;
        if let Some(cue) = sound {
            context.notify(&flights.launches[slot], Launch::WHOLE, nozzle.mouth(), EventData::Sound(cue));
        }
        self.followed.extend(course.map(|_| id));
        let goes_on = each_step || throw(context, flights, slot, true);
        let (tuned, thrown) = (guide.tuned, first_flight..=flights.pool.last_id);
        self.fired.extend(sets_going.map(|effect| Fired {
            launch: id,
            tag,
            effect,
            nozzle,
            stream,
            tuned,
            flights: thrown,
        }));
        if let Some(index) = ridden.filter(|&index| !flights.pool.record(index).has_ended()) {
            super::start::lead(flights, slot, index, None);
        }
        if goes_on {
            self.active.push(id);
        } else {
            flights.launches.release(slot);
        }
        id
    }

    /// Its place among the active, and its launch's slot.
    fn find(&self, flights: &Flights, launch: LaunchId) -> Result<(usize, u32), Error> {
        self.active.binary_search(&launch).ok().zip(flights.launches.find(launch)).ok_or(Error::StaleId("emitter"))
    }

    pub(super) fn is_following(&self, flights: &Flights, launch: LaunchId) -> bool {
        [&self.active, &self.followed].iter().any(|ids| ids.binary_search(&launch).is_ok())
            && flights.launches.find(launch).is_some()
    }

    /// The emitter of a launch that is still throwing, or whose flights still follow it.
    fn running<'a>(&self, flights: &'a mut Flights, launch: LaunchId) -> Result<&'a mut Emitter, Error> {
        let is_running = self.is_following(flights, launch);
        emitter_of(flights, launch).ok().filter(|_| is_running).ok_or(Error::StaleId("emitter"))
    }

    pub(crate) fn move_to(
        &self,
        flights: &mut Flights,
        launch: LaunchId,
        position: [i32; 3],
        axes: [[i32; 3]; 3],
    ) -> Result<(), Error> {
        self.running(flights, launch).map(|emitter| emitter.move_to(position, axes))
    }

    pub(crate) fn aim(&self, flights: &mut Flights, launch: LaunchId, target: [i32; 3]) -> Result<(), Error> {
        self.running(flights, launch).map(|emitter| emitter.guide.target = Some(target))
    }

    pub(crate) fn tune(&self, flights: &mut Flights, launch: LaunchId, tuned: super::Tuned) -> Result<(), Error> {
        emitter_of(flights, launch).map(|emitter| emitter.guide.tuned = tuned)
    }

    /// Removes the decals and ribbons of a launch, which outlast it. Gives whether there were any.
    pub(crate) fn discard_marks(&mut self, launch: LaunchId) -> bool {
        self.decals.discard(launch) | self.ribbons.discard(launch)
    }

    pub(crate) fn stop(&mut self, flights: &mut Flights, launch: LaunchId) -> Result<(), Error> {
        let (position, slot) = self.find(flights, launch)?;
        self.active.remove(position);
        flights.launches.release(slot);
        Ok(())
    }

    pub(crate) fn step(&mut self, context: &mut Context, flights: &mut Flights) {
        self.followed.retain(|&launch| {
            let Ok(Emitter { course: Some(course), nozzle, guide, .. }) = emitter_of(flights, launch) else {
                return false;
            };
            course.advance(nozzle.frame(), guide.tuned.rate);
            true
        });
        let mut active = core::mem::take(&mut self.active);
        active.retain(|&launch| {
            flights.launches.find(launch).is_some_and(|slot| {
                let (first, goes_on) = (flights.pool.record_count(), throw(context, flights, slot, false));
                if flights.launches[slot].as_emitter().is_some_and(|emitter| emitter.effect.has_followers())
                    && flights.classic.is_none()
                {
                    for index in
                        (first..flights.pool.record_count()).filter(|&index| !flights.pool.record(index).has_ended())
                    {
                        self.adopt(context, flights, index, Steered::new(flights.pool.record(index).id));
                    }
                }
                if !goes_on {
                    flights.launches.release(slot);
                }
                goes_on
            })
        });
        self.active = active;
    }

    /// Has what follows flights catch up with them.
    pub(crate) fn end_step(&mut self, context: &Context, flights: &mut Flights, level: &Level<'_>) {
        self.ribbons.start_newborns(context, flights, &self.active);
        self.carry_newborns(flights, context.now());
        self.ride(flights, level);
    }
}

fn emitter_of(flights: &mut Flights, launch: LaunchId) -> Result<&mut Emitter, Error> {
    match flights.launches.find(launch).map(|slot| &mut flights.launches[slot].source) {
        Some(Source::Emitter(emitter)) => Ok(emitter),
        _ => Err(Error::StaleId("emitter")),
    }
}

fn throw(context: &mut Context, flights: &mut Flights, slot: u32, is_firing: bool) -> bool {
    let Some(mut emitter) = flights.launches[slot].as_emitter().cloned() else { return false };
    let goes_on = context.rulebook().throw_effect(context, flights, slot, &mut emitter, is_firing);
    flights.launches[slot].source = Source::Emitter(emitter);
    goes_on
}
