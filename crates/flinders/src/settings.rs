use flinders_math::{Digest, Digester, Stream};

use crate::error::{Error, in_range};
use crate::space::{EXTENT, METRE, Space};
use crate::span::{FIXED_ONE, to_fixed};
use crate::time::Timebase;
use crate::{Rules, Simd};

choice! {
    /// What a launch does when the pool has no room. Either way an event says so.
    pub enum WhenFull {
        /// The oldest flights end to make room. Collectable fragments never do.
        #[default]
        RetireOldest,
        /// The new flights are not made, and a break is cut more coarsely to fit.
        Refuse,
    }
}

definition! {
    /// A world's settings. The classic rules fix their own units, gravity and limits.
    ///
    /// ```
    /// use flinders::{World, WorldDef};
    ///
    /// // For a game in centimetres.
    /// let mut world = World::new(&WorldDef::default().units_per_metre(100.0).step_rate(120).seed(7))?;
    /// (0..60).for_each(|_| world.step());
    /// assert_eq!(world.seconds(), 0.5);
    /// # Ok::<(), flinders::Error>(())
    /// ```
    #[derive(Clone, Debug)]
    pub struct WorldDef: Default + Check + Keys {
        /// Which rules to follow. Default: modern.
        pub rules: Rules, key none;
        /// Steps a second. Default: 60, or under classic rules 30.
        pub step_rate: Option<u32>, in 10.0..=240.0;
        /// The most flights at once.
        pub capacity: u32 = 16_384, in 1.0..=16e6;
        /// What a launch does when there is no room.
        pub when_full: WhenFull = WhenFull::RetireOldest;
        /// The point, in the host's coordinates, that the world reaches 16 km from. Default: zero.
        pub origin: [f32; 3], in -1e18..=1e18, key none;
        /// How many units make a metre. Positions, transforms and velocities are in those units; the
        /// numbers that describe an effect or a throw are in metres.
        pub units_per_metre: f32 = 1.0, in 1e-4..=1e9;
        /// Along -y.
        pub gravity: f32 = 9.81, in -1000.0..=1000.0, unit "m/s²";
        /// The least and greatest corner of the box outside which a flight ends. Default: all of the world.
        pub bounds: Option<[[f32; 3]; 2]>, key none;
        /// Hits slower than this are not reported.
        pub least_hit_speed: f32 = 0.5, in 0.0..=1000.0, unit "m/s", key none;
        /// The most hits reported in a step. Shards and each effect get their share, the hardest kept.
        /// Any that do damage are extra.
        pub most_hits: u32 = 64, key none;
        /// How many effects, or collapses, in a row may be started by the flights of the one before.
        pub chain_depth: u32 = 4, key none;
        /// The most effects that flights may start in one step.
        pub most_chained: u32 = 256, key none;
        /// The most decals at once. The oldest fade and go.
        pub most_decals: u32 = 1024, in 0.0..=65_536.0;
        /// The most ribbons at once. The oldest go.
        pub most_ribbons: u32 = 4096, in 0.0..=65_536.0;
        /// Chooses every random stream of the modern rules. Under classic rules any but 0 moves the
        /// generators from their published first states.
        pub seed: u64 = 0;
        /// Changes the speed and nothing else. Default: the best there is.
        pub simd: Simd, key none;
    }
}

/// A [`WorldDef`] that has been checked and made integers.
#[derive(Clone, Debug)]
pub(crate) struct Settings {
    pub rules: Rules,
    pub space: Space,
    pub timebase: Timebase,
    pub step_rate: u32,
    pub capacity: u32,
    pub when_full: WhenFull,
    pub bounds: [[i32; 3]; 2],
    pub least_hit_speed: i32,
    pub most_hits: u32,
    pub chain_depth: u32,
    pub most_chained: u32,
    pub most_decals: u32,
    pub most_ribbons: u32,
    pub stream: Stream,
}

impl Digest for Settings {
    fn digest(&self, digester: &mut Digester) {
        let Self {
            rules,
            space,
            timebase,
            step_rate,
            capacity,
            when_full,
            bounds,
            least_hit_speed,
            most_hits,
            chain_depth,
            most_chained,
            most_decals,
            most_ribbons,
            stream,
        } = self;
        ((rules, space, timebase, step_rate), (capacity, when_full, bounds, least_hit_speed)).digest(digester);
        (most_hits, chain_depth, most_chained, stream).digest(digester);
        // As a definition's newer fields, they count only when they are set.
        if [*most_decals, *most_ribbons] != [Self::usual_decals(), Self::usual_ribbons()] {
            (most_decals, most_ribbons).digest(digester);
        }
    }
}

impl Settings {
    pub(crate) fn usual_decals() -> u32 {
        WorldDef::default().most_decals
    }

    pub(crate) fn usual_ribbons() -> u32 {
        WorldDef::default().most_ribbons
    }

    pub(crate) fn new(def: &WorldDef) -> Result<Self, Error> {
        let step_rate = def.step_rate.unwrap_or(def.rules.rulebook().default_step_rate());
        def.check_ranges()?;
        let (gravity, least_hit_speed) = (to_fixed(def.gravity), to_fixed(def.least_hit_speed));
        let timebase = Timebase { ticks_per_second: step_rate, gravity };
        let space = modern_space(def, step_rate)?;
        let modern = Self {
            rules: def.rules.clone(),
            space,
            timebase,
            step_rate,
            capacity: def.capacity,
            when_full: def.when_full,
            bounds: bounds(def, &space)?,
            least_hit_speed: timebase.speed(least_hit_speed) as i32,
            most_hits: def.most_hits,
            chain_depth: def.chain_depth,
            most_chained: def.most_chained,
            most_decals: def.most_decals,
            most_ribbons: def.most_ribbons,
            stream: Stream::new(def.seed),
        };
        def.rules.rulebook().adapt(modern, def.seed)
    }

    /// The sign of y against gravity, under modern rules.
    pub(crate) fn up(&self) -> i64 {
        if self.timebase.gravity < 0 { -1 } else { 1 }
    }

    pub(crate) fn ticks_per_step(&self) -> u32 {
        self.timebase.ticks_per_second / self.step_rate
    }
}

fn modern_space(def: &WorldDef, step_rate: u32) -> Result<Space, Error> {
    let units_per_metre = in_range("units per metre", def.units_per_metre, 1e-4f32.into(), 1e9)?;
    for coordinate in def.origin {
        in_range("the origin", coordinate, -1e18, 1e18)?;
    }
    let velocity_scale = FIXED_ONE as f64 / units_per_metre / f64::from(step_rate);
    Ok(Space { origin: def.origin.map(f64::from), scale: METRE as f64 / units_per_metre, velocity_scale })
}

fn bounds(def: &WorldDef, space: &Space) -> Result<[[i32; 3]; 2], Error> {
    let mut bounds = [[-EXTENT as i32; 3], [EXTENT as i32; 3]];
    let Some([least, greatest]) = def.bounds else { return Ok(bounds) };
    for axis in 0..3 {
        in_range("the greatest corner of the bounds", greatest[axis], least[axis].into(), f64::INFINITY)?;
        for (corner, given) in bounds.iter_mut().zip([least, greatest]) {
            let units = libm::round((f64::from(given[axis]) - space.origin[axis]) * space.scale);
            corner[axis] = units.clamp(-EXTENT as f64, EXTENT as f64) as i32;
        }
    }
    Ok(bounds)
}
