use alloc::collections::VecDeque;

use flinders_math::Digester;

use crate::world::State;
use crate::{FlightId, Snapshot, World};

/// Finds state that a rollback does not bring back, on one machine and before any network does.
///
/// Give it each frame of the game to run. It then rewinds some frames, runs them again, and compares
/// each hash with the first. So the frame's code must take its inputs by the frame's number, and keep
/// all else that it changes in the world or its [host state](World::host_state).
///
/// ```
/// use flinders::{RewindCheck, World};
///
/// let (mut world, mut check) = (World::default(), RewindCheck::new(8));
/// let mut score = 0; // the fault: this is outside the world, so it is not rolled back
/// let found = check.frame(&mut world, |world, _frame| {
///     score += 1;
///     world.set_host_state(&[score]);
///     world.step();
/// });
/// assert_eq!(found.unwrap_err().part, "the host's state");
/// ```
#[derive(Clone, Debug)]
pub struct RewindCheck {
    depth: usize,
    frame_count: u64,
    /// The world before each frame that can still be run again, and then as it is now.
    past: VecDeque<Snapshot>,
}

/// A frame that came out differently when a [`RewindCheck`] ran it again.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "frame {frame} (step {step}) came out differently after a rewind, in {part}: its hash was {first:016x}, and is now {second:016x}"
)]
#[non_exhaustive]
pub struct Desync {
    /// Counted from 0, as the check gives it to the frame's code.
    pub frame: u64,
    /// The world's step count after that frame, the first time.
    pub step: u64,
    /// The hash after it, the first time.
    pub first: u64,
    /// The hash after it, this time.
    pub second: u64,
    /// What differs, in words for people.
    pub part: &'static str,
    /// The first flight that differs, if any does.
    pub flight: Option<FlightId>,
}

impl RewindCheck {
    /// A check that rewinds this many frames after each, and so costs as many again. 0 turns it off.
    pub fn new(depth: u32) -> Self {
        Self { depth: depth as usize, frame_count: 0, past: VecDeque::new() }
    }

    /// Runs the next frame, rewinds, and runs the last few again. `run` gets the frame's number.
    ///
    /// Whatever it finds, the world is left as the frame first left it. If the world was changed since
    /// the last call, it rewinds no farther than to that change.
    pub fn frame(&mut self, world: &mut World, mut run: impl FnMut(&mut World, u64)) -> Result<(), Desync> {
        self.frame_count += 1;
        if self.depth == 0 {
            run(world, self.frame_count - 1);
            return Ok(());
        }
        if self.past.back().is_none_or(|latest| latest.hash() != world.hash()) {
            self.past = [world.snapshot()].into();
        }
        run(world, self.frame_count - 1);
        let spare = if self.past.len() > self.depth { self.past.pop_front() } else { None };
        let mut latest = spare.unwrap_or_else(|| world.snapshot());
        world.snapshot_into(&mut latest);
        self.past.push_back(latest);

        // The frames that are run again are no part of any recording.
        let recording = core::mem::take(&mut world.recording);
        let result = self.run_again(world, &mut run);
        world.recording = recording;
        result
    }

    fn run_again(&self, world: &mut World, run: &mut dyn FnMut(&mut World, u64)) -> Result<(), Desync> {
        world.restore(&self.past[0]);
        for (frame, first) in (self.frame_count + 1 - self.past.len() as u64..).zip(self.past.iter().skip(1)) {
            run(world, frame);
            if world.hash() != first.hash() {
                let desync = Desync::new(frame, &first.state, &world.state);
                world.restore(&self.past[self.past.len() - 1]);
                return Err(desync);
            }
        }
        Ok(())
    }
}

impl Desync {
    fn new(frame: u64, first: &State, second: &State) -> Self {
        // Causes come before their consequences.
        type HashOfPart = fn(&State) -> u64;
        let parts: [(_, HashOfPart); 9] = [
            ("the number of steps", |state| Digester::of(&(state.context.steps, state.context.clock))),
            ("the host's state", |state| Digester::of(&state.host_state)),
            ("the colliders", |state| Digester::of(&state.colliders.list)),
            ("the objects", |state| Digester::of(&state.objects.list)),
            ("the race", |state| Digester::of(&state.race)),
            ("the robots", |state| Digester::of(&state.salvage.robots)),
            ("the breaks and effects", |state| Digester::of(&state.flights.launches)),
            ("the classic generators or flights", |state| Digester::of(&state.flights.classic)),
            ("the events", |state| Digester::of(&state.context.events.list)),
        ];
        let flight = first_flight_to_differ(first, second).or_else(|| first_flight_to_differ(second, first));
        let otherwise = if flight.is_some() { "the flights" } else { "the rest of the state" };
        let part = parts.iter().find(|(_, hash)| hash(first) != hash(second)).map_or(otherwise, |&(name, _)| name);
        Self {
            frame,
            step: first.context.steps,
            first: Digester::of(first),
            second: Digester::of(second),
            part,
            flight,
        }
    }
}

fn first_flight_to_differ(one: &State, other: &State) -> Option<FlightId> {
    let hash = |state: &State, id| {
        let record = state.flights.pool.record(state.flights.pool.find(id)?);
        Some(Digester::of(&(record.phase(), state.flights.pool.entry(record))))
    };
    one.flights.pool.iter().map(|(_, record)| record.id).find(|&id| hash(one, id) != hash(other, id))
}
