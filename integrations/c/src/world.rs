//! The world and its flights.

use flinders::{FlightId, LaunchId, Rules, Target, WhenFull, World, WorldDef};

use crate::boundary::{Out, definition, initialise};
use crate::event::Events;
use crate::handle::Handle;
use crate::status::{FlnStatus, Outcome, guard};
use crate::vector::{FlnQuat, FlnVec3};

/// Everything that flies, and all that it meets.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FlnWorld {
    id: u64,
}

handle!(FlnWorld, Hosted, "world");

/// One shard, sprite or small model of a world. Never 0.
pub type FlnFlightId = u64;
/// One break or one firing of an effect, with all the flights that it throws. Never 0.
pub type FlnLaunchId = u64;

pub(crate) struct Hosted {
    pub world: World,
    pub events: Events,
}

impl From<World> for Hosted {
    fn from(world: World) -> Self {
        Self { world, events: Events::default() }
    }
}

impl FlnWorld {
    pub(crate) fn run<R>(self, work: impl FnOnce(&mut World) -> Result<R, flinders::Error>) -> Outcome<R> {
        self.with(|hosted| Ok(work(&mut hosted.world)?))
    }

    fn step(self, step: impl FnOnce(&mut World) -> Result<(), flinders::Error>) -> Outcome {
        self.with(|Hosted { world, events }| {
            step(world)?;
            events.gather(world);
            Ok(())
        })
    }
}

/// A world's settings. The classic rules fix their own units, gravity and limits.
#[repr(C)]
pub struct FlnWorldDef {
    size: u32,
    /// Whether to follow the classic rules: whole units, +y down. Default: no.
    classic: bool,
    /// Whether a full pool refuses new flights. Default: no, the oldest end.
    refuse_when_full: bool,
    /// Whether flights end outside the box from `least` to `greatest`. Default: no.
    has_bounds: bool,
    /// Steps a second, from 10 to 240. Default: 0, for 60 or under classic rules 30.
    step_rate: u32,
    /// The most flights at once. Default: 16,384.
    capacity: u32,
    /// The point that the world reaches 16 km from. Default: zero.
    origin: FlnVec3,
    /// How many of your units make a metre. Default: 1.
    units_per_metre: f32,
    /// Metres a second squared, along -y. Default: 9.81.
    gravity: f32,
    least: FlnVec3,
    greatest: FlnVec3,
    /// Hits slower than this, in metres a second, are not reported. Default: 0.5.
    least_hit_speed: f32,
    /// The most hits reported in a step, the hardest kept. Default: 64.
    most_hits: u32,
    /// How many effects in a row may be started by the flights of the one before. Default: 4.
    chain_depth: u32,
    /// The most effects that flights may start in one step. Default: 256.
    most_chained: u32,
    /// Chooses every random stream. Default: 0.
    seed: u64,
    /// The most decals at once. The oldest fade and go. Default: 1,024.
    most_decals: u32,
    /// The most ribbons at once. The oldest go. Default: 4,096.
    most_ribbons: u32,
}

impl Default for FlnWorldDef {
    fn default() -> Self {
        let def = WorldDef::default();
        Self {
            size: own_size!(),
            classic: false,
            refuse_when_full: false,
            has_bounds: false,
            step_rate: 0,
            capacity: def.capacity,
            origin: def.origin.into(),
            units_per_metre: def.units_per_metre,
            gravity: def.gravity,
            least: FlnVec3::default(),
            greatest: FlnVec3::default(),
            least_hit_speed: def.least_hit_speed,
            most_hits: def.most_hits,
            chain_depth: def.chain_depth,
            most_chained: def.most_chained,
            seed: def.seed,
            most_decals: def.most_decals,
            most_ribbons: def.most_ribbons,
        }
    }
}

impl From<FlnWorldDef> for WorldDef {
    fn from(given: FlnWorldDef) -> Self {
        let mut def = Self::default()
            .rules(if given.classic { Rules::classic() } else { Rules::modern() })
            .when_full(if given.refuse_when_full { WhenFull::Refuse } else { WhenFull::RetireOldest })
            .capacity(given.capacity)
            .origin(given.origin)
            .units_per_metre(given.units_per_metre)
            .gravity(given.gravity)
            .least_hit_speed(given.least_hit_speed)
            .most_hits(given.most_hits)
            .chain_depth(given.chain_depth)
            .most_chained(given.most_chained)
            .most_decals(given.most_decals)
            .most_ribbons(given.most_ribbons)
            .seed(given.seed);
        def.step_rate = (given.step_rate != 0).then_some(given.step_rate);
        def.bounds = given.has_bounds.then(|| [given.least.into(), given.greatest.into()]);
        def
    }
}

/// A world as it is now.
#[repr(C)]
pub struct FlnWorldInfo {
    steps: u64,
    seconds: f64,
    step_rate: u32,
    flight_count: u32,
    resting_count: u32,
    collected_count: u32,
    /// Whether nothing will change until the next command.
    is_still: bool,
    decal_count: u64,
    ribbon_count: u64,
}

/// A flight as it is now.
#[repr(C)]
pub struct FlnFlight {
    id: FlnFlightId,
    launch: FlnLaunchId,
    /// The tag of its launch.
    tag: u64,
    position: FlnVec3,
    /// In your units a second; under classic rules, in 64ths of a unit a tick.
    velocity: FlnVec3,
    /// A sprite's half width and half height; for a shard or a model, its radius twice.
    half_size: [f32; 2],
    is_resting: bool,
    is_shard: bool,
    is_collectable: bool,
    /// In kilograms; 0 unless it is a piece of a break.
    mass: f64,
    /// Since its launch.
    rotation: FlnQuat,
    /// About this axis, by its length in radians a second.
    spin: FlnVec3,
}

/// Fills a definition of `size` bytes with the defaults, as `fln_world_def()` does. Each kind has such a function.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_def_init(def: *mut FlnWorldDef, size: usize) -> FlnStatus {
    unsafe { initialise(def, size) }
}

/// Makes an empty world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_create(def: *const FlnWorldDef, world: *mut FlnWorld) -> FlnStatus {
    unsafe { FlnWorld::create(world, || Ok(World::new(&definition(def, "def")?.into())?.into())) }
}

/// Frees a world.
#[unsafe(no_mangle)]
pub extern "C" fn fln_world_destroy(world: FlnWorld) -> FlnStatus {
    world.destroy()
}

/// Moves everything on by one step.
#[unsafe(no_mangle)]
pub extern "C" fn fln_world_step(world: FlnWorld) -> FlnStatus {
    guard(|| {
        world.step(|world| {
            world.step();
            Ok(())
        })
    })
}

/// Moves everything on by up to 3,000 ticks of 1/300 s. Only classic steps may vary so.
#[unsafe(no_mangle)]
pub extern "C" fn fln_world_step_ticks(world: FlnWorld, ticks: u32) -> FlnStatus {
    guard(|| world.step(|world| world.step_ticks(ticks)))
}

/// A hash of the whole state, the same on every machine.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_hash(world: FlnWorld, hash: *mut u64) -> FlnStatus {
    guard(|| unsafe { Out::new(hash, "hash") }?.put(world.run(|world| Ok(world.hash()))?))
}

/// Describes a world. `size` is `sizeof *info`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_info(world: FlnWorld, info: *mut FlnWorldInfo, size: usize) -> FlnStatus {
    let describe = |world: &mut World| {
        Ok(FlnWorldInfo {
            steps: world.steps(),
            seconds: world.seconds(),
            step_rate: world.step_rate(),
            flight_count: world.flight_count(),
            resting_count: world.resting_count(),
            collected_count: world.collected_count(),
            is_still: world.is_still(),
            decal_count: world.decal_count().into(),
            ribbon_count: world.ribbon_count().into(),
        })
    };
    guard(|| unsafe { Out::sized(info, size, "info") }?.put(world.run(describe)?))
}

/// Writes up to `capacity` flights of `size` bytes each, in launch order. `count` gets how many there are in all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_flights(
    world: FlnWorld,
    flights: *mut FlnFlight,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> FlnStatus {
    let describe = |flight: flinders::Flight<'_>| FlnFlight {
        id: flight.id().to_bits(),
        launch: flight.launch().to_bits(),
        tag: flight.tag(),
        position: flight.position().into(),
        velocity: flight.velocity().into(),
        half_size: flight.half_size(),
        is_resting: flight.is_resting(),
        is_shard: flight.piece().is_some(),
        is_collectable: flight.is_collectable(),
        mass: flight.mass().unwrap_or(0.0).into(),
        rotation: flight.rotation().into(),
        spin: flight.spin().into(),
    };
    guard(|| unsafe {
        let flights = Out::array(flights, size, capacity, "flights")?;
        Out::new(count, "count")?.put(world.run(|world| Ok(flights.fill(world.flights().map(describe))))?)
    })
}

/// The nearest shard along a ray, or 0. Colliders do not block it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_pick(
    world: FlnWorld,
    origin: FlnVec3,
    direction: FlnVec3,
    flight: *mut FlnFlightId,
) -> FlnStatus {
    let pick = |world: &mut World| match world.pick(origin, direction).map(|pick| pick.target) {
        Some(Target::Fragment(flight)) => Ok(flight.to_bits()),
        _ => Ok(0),
    };
    guard(|| unsafe { Out::new(flight, "flight") }?.put(world.run(pick)?))
}

/// Picks up a collectable fragment that is at rest.
#[unsafe(no_mangle)]
pub extern "C" fn fln_world_collect(world: FlnWorld, fragment: FlnFlightId) -> FlnStatus {
    guard(|| world.run(|world| world.collect(FlightId::from_bits(fragment))))
}

/// Ends one flight, with no event.
#[unsafe(no_mangle)]
pub extern "C" fn fln_world_remove_flight(world: FlnWorld, flight: FlnFlightId) -> FlnStatus {
    guard(|| world.run(|world| world.remove_flight(FlightId::from_bits(flight))))
}

/// Ends a launch: it stops throwing, and its flights, decals and ribbons are gone.
#[unsafe(no_mangle)]
pub extern "C" fn fln_world_discard(world: FlnWorld, launch: FlnLaunchId) -> FlnStatus {
    guard(|| world.run(|world| world.discard(LaunchId::from_bits(launch))))
}
