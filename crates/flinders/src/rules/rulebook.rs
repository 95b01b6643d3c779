use crate::context::Context;
use crate::effect::Emitter;
use crate::flight::{Flights, StepContext};
use crate::settings::Settings;
use crate::shatter::{Break, Throw};
use crate::space::Space;
use crate::{DrawList, Effect, Error, Flight, MorphRules};

/// All that the modern and the classic rules do differently.
pub(crate) trait Rulebook: Appearance {
    fn default_step_rate(&self) -> u32;

    /// Replaces those of the user's settings that the rules fix.
    fn adapt(&self, settings: Settings, seed: u64) -> Result<Settings, Error>;

    fn default_morph_rules(&self) -> MorphRules;

    /// The direction against gravity, as the rules keep directions.
    fn up(&self) -> [i32; 3];

    /// A direction to throw in, as the rules keep it.
    fn direction(&self, space: &Space, toward: [f32; 3]) -> Result<[i32; 3], Error>;

    /// Refuses a step of other than the usual length, unless those are allowed.
    fn check_varying_step(&self) -> Result<(), Error>;

    fn check_effect(&self, effect: &Effect) -> Result<(), Error>;

    fn check_throw(&self, throw: &Throw) -> Result<(), Error>;

    /// Refuses a blast, an impulse or a fade, unless the rules have those.
    fn check_acting(&self) -> Result<(), Error>;

    fn check_robot(&self) -> Result<(), Error>;

    /// The most pieces that a break should be cut into, for a pool with this much room.
    fn most_pieces(&self, room: u32) -> u32;

    /// Gives how many were made.
    fn throw_shards(&self, context: &mut Context, flights: &mut Flights, slot: u32, broken: &Break) -> u32;

    /// Throws what is due, as an effect is fired or in a step. Gives whether there is more to come.
    fn throw_effect(
        &self,
        context: &mut Context,
        flights: &mut Flights,
        slot: u32,
        emitter: &mut Emitter,
        is_firing: bool,
    ) -> bool;

    /// Moves the flights that there were when the step began.
    fn move_flights(&self, step: &mut StepContext<'_>, ticks: u32);

    /// Deals with whatever that left, and again after flights have started effects.
    fn finish_flights(&self, step: &mut StepContext<'_>);
}

/// What a host is told of flights. Nothing here reaches the state, but through a pick.
pub(crate) trait Appearance: Sync {
    fn resting_count(&self, flights: &Flights) -> u32;

    fn is_resting(&self, flight: &Flight<'_>) -> bool;

    fn is_waiting(&self, flight: &Flight<'_>) -> bool;

    fn is_turning(&self, flight: &Flight<'_>) -> bool;

    fn life_ms(&self, flight: &Flight<'_>) -> Option<u32>;

    /// In the world's units.
    fn half_size(&self, flight: &Flight<'_>) -> [f64; 2];

    fn frame(&self, flight: &Flight<'_>) -> Option<(u32, u32)>;

    /// Where and how it is drawn, and the share of its size that is left to a shard.
    fn shard_pose(&self, flight: &Flight<'_>) -> (crate::flight::DrawnPose, f64);

    /// Whether a sleeping shard looks the same from step to step, so that it need not be drawn again.
    fn has_still_shards(&self) -> bool;

    /// Adds every flight as it was `lag` of a step ago.
    fn draw(&self, context: &Context, flights: &Flights, lag: f64, list: &mut DrawList);
}
