//! The world puts the subsystems in order, and is the only way to change their state.
//!
//! Each subsystem adds its own methods to [`World`]. Those that change it run a [`Command`].

mod command;
mod state;
mod step;

use core::fmt;

use flinders_math::Digester;

pub(crate) use command::Command;
pub(crate) use state::{Scratch, State};

use crate::draw::lag_of;
use crate::error::{Error, in_range};
use crate::replay::{Mark, Recording};
use crate::settings::Settings;
use crate::{DrawList, DrawMesh, Rules, WorldDef};

/// Up to this many flights, storage is taken when the world is made and not as it fills.
const MOST_RESERVED: u32 = 65_536;
/// Enough for a busy frame, so that few games ever allocate for more.
const RESERVED_LAUNCHES: usize = 64;
const RESERVED_EVENTS: usize = 256;

/// Everything that flies, and all that it meets.
///
/// The host keeps the loop: give commands, [`step`](Self::step), read the [`events`](Self::events)
/// and [`draw`](Self::draw). The state is integers, so the same commands give the same
/// [`hash`](Self::hash) on every machine. See the [crate's page](crate) for an example.
#[derive(Clone)]
pub struct World {
    pub(crate) state: State,
    pub(crate) scratch: Scratch,
    pub(crate) recording: Recording,
}

/// A world's state at one moment. It shares meshes and effects, and keeps alive those it needs.
///
/// Through `serde` it is a saved world, which `flinders-assets` puts in a file.
///
/// ```
/// use flinders::{CutDef, Fracture, Mesh, ShatterDef, World};
///
/// let mut world = World::default();
/// world.shatter(&Fracture::new(&Mesh::cuboid([1.0; 3])?, &CutDef::default())?, &ShatterDef::default())?;
/// let start = world.snapshot();
/// (0..8).for_each(|_| world.step());
/// let first = world.hash();
///
/// world.restore(&start);
/// (0..8).for_each(|_| world.step());
/// assert_eq!(world.hash(), first);
/// # Ok::<(), flinders::Error>(())
/// ```
#[derive(Clone)]
pub struct Snapshot {
    pub(crate) state: State,
    /// Where it was taken, if the world was recording.
    pub(crate) mark: Option<Mark>,
}

impl Snapshot {
    /// The [`World::hash`] of the moment.
    pub fn hash(&self) -> u64 {
        Digester::of(&self.state)
    }

    /// The [`World::steps`] of the moment.
    pub fn steps(&self) -> u64 {
        self.state.context.steps
    }

    /// The bytes that taking it copied, which leaves out what it shares.
    pub fn size_in_bytes(&self) -> usize {
        self.state.bytes()
    }
}

impl Default for World {
    /// An empty world with modern rules, in metres, at 60 steps a second.
    fn default() -> Self {
        Self::new(&WorldDef::default()).expect("the default settings are in range")
    }
}

impl World {
    /// An empty world.
    pub fn new(def: &WorldDef) -> Result<Self, Error> {
        let (mut state, mut scratch) = (State::new(Settings::new(def)?), Scratch::default());
        let reserved = state.context.settings.capacity.min(MOST_RESERVED) as usize;
        state.flights.reserve(reserved, RESERVED_LAUNCHES);
        state.context.events.list.reserve(RESERVED_EVENTS);
        scratch.flights.reserve(reserved);
        scratch.simd = def.simd;
        Ok(Self { state, scratch, recording: Recording::default() })
    }

    /// Moves everything on by one step.
    pub fn step(&mut self) {
        // A step is never refused.
        self.run(Command::Step(self.state.context.settings.ticks_per_step())).ok();
    }

    /// Moves everything on by up to 3,000 ticks of 1/300 s. Only classic steps may vary so.
    pub fn step_ticks(&mut self, ticks: u32) -> Result<(), Error> {
        self.rules().rulebook().check_varying_step()?;
        in_range("a step's ticks", ticks, 0.0, 3000.0)?;
        self.run(Command::Step(ticks)).map(drop)
    }

    /// Refills a draw list with the objects, robots, flights, ribbons and decals as they are.
    pub fn draw(&self, list: &mut DrawList) {
        self.draw_between(1.0, list);
    }

    /// Refills a draw list with a moment in the last step: 0 is its start and 1 its end, the present.
    ///
    /// This is for a display that is faster than the steps. It changes nothing in the world. Straight
    /// after a restore, a flight that touched something in the last step is drawn as it is now.
    pub fn draw_between(&self, fraction: f32, list: &mut DrawList) {
        let (State { context, flights, .. }, lag) = (&self.state, lag_of(fraction));
        list.clear();
        list.meshes.extend(self.draw_standing(lag));
        context.rulebook().draw(context, flights, lag, list);
        self.draw_marks(lag, list);
    }

    /// The objects and robots.
    pub(crate) fn draw_standing(&self, lag: f64) -> impl Iterator<Item = DrawMesh> {
        let State { context, objects, salvage, .. } = &self.state;
        let objects = objects.list.iter().map(move |object| object.draw(&context.settings, lag, self.scratch.simd));
        objects.chain(salvage.draw(&context.settings.space, lag))
    }

    /// Adds the ribbons and decals.
    pub(crate) fn draw_marks(&self, lag: f64, list: &mut DrawList) {
        self.state.emitters.ribbons.draw(&self.state.context, lag, list);
        self.state.draw_decals(lag, list);
    }

    /// Whether nothing will change until the next command: no flight moves or has an end, and no
    /// emitter, decal, collider, fuse, animation or robot is at work.
    pub fn is_still(&self) -> bool {
        let State { context, emitters, colliders, objects, salvage, .. } = &self.state;
        emitters.are_still(context, &self.state.flights)
            && self.state.flights.fades.is_empty()
            && colliders.moving().next().is_none()
            && objects.are_still(&context.settings)
            && salvage.robots.iter().all(|robot| robot.errand.is_none())
            && self.flights().all(|flight| flight.is_still())
    }

    /// The rules that it follows.
    pub fn rules(&self) -> &Rules {
        &self.state.context.settings.rules
    }

    /// Steps a second.
    pub fn step_rate(&self) -> u32 {
        self.state.context.settings.step_rate
    }

    /// How many steps it has taken.
    pub fn steps(&self) -> u64 {
        self.state.context.steps
    }

    /// How much time it has simulated.
    pub fn seconds(&self) -> f64 {
        self.state.context.clock as f64 / f64::from(self.state.context.settings.timebase.ticks_per_second)
    }

    /// Bytes of the host's own, which are hashed, rolled back and saved with the world.
    pub fn host_state(&self) -> &[u8] {
        &self.state.host_state
    }

    /// Replaces the [`host_state`](Self::host_state).
    pub fn set_host_state(&mut self, bytes: &[u8]) {
        if bytes != self.host_state() {
            self.run(Command::SetHostState(bytes.to_vec())).ok();
        }
    }

    /// A hash of the whole state, the same on every machine.
    pub fn hash(&self) -> u64 {
        Digester::of(&self.state)
    }

    /// Walks the whole state, and names the first of its invariants that does not hold. It is slow: for tests.
    #[doc(hidden)]
    pub fn check_invariants(&self) -> Result<(), Error> {
        self.state.check_invariants()
    }

    /// A new snapshot. To take one every frame, use [`snapshot_into`](Self::snapshot_into).
    pub fn snapshot(&self) -> Snapshot {
        Snapshot { state: self.state.clone(), mark: self.recording.mark() }
    }

    /// Overwrites a snapshot, with no allocation once it has held as much.
    pub fn snapshot_into(&self, snapshot: &mut Snapshot) {
        snapshot.state.clone_from(&self.state);
        snapshot.mark = self.recording.mark();
    }

    /// Becomes what a snapshot was taken of, settings and all. It may be another world's.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        if let Some(recorder) = &mut self.recording.0 {
            recorder.note_restore(snapshot);
        }
        self.state.clone_from(&snapshot.state);
        self.scratch.level.is_current = false;
    }
}

impl From<Snapshot> for World {
    /// The world that a snapshot was taken of.
    fn from(snapshot: Snapshot) -> Self {
        Self { state: snapshot.state, scratch: Scratch::default(), recording: Recording::default() }
    }
}

impl fmt::Debug for World {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "World({} flights after {} steps)", self.flight_count(), self.steps())
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Snapshot(after {} steps)", self.steps())
    }
}
