use core::fmt;

use super::{Desync, Keyframe, Log, Replay, RewindCheck};
use crate::World;

/// Plays a [`Replay`] in a world of its own, and seeks in it both ways.
#[derive(Clone)]
pub struct ReplayPlayer {
    replay: Replay,
    world: World,
    /// An index into the replay's ends.
    index: usize,
    first_mismatch: Option<u64>,
}

impl ReplayPlayer {
    /// A player at the replay's first step.
    pub fn new(replay: &Replay) -> Self {
        let world = World::from(replay.0.keyframes[0].world.clone());
        let mut player = Self { replay: replay.clone(), world, index: 0, first_mismatch: None };
        player.play(0, 0);
        player
    }

    /// The world as it was after the [current step](Self::position), to read and draw. Clone it to
    /// take over from here.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The same, for recording a part of the replay. Any change to it is a [mismatch](Self::first_mismatch).
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// What it plays.
    pub fn replay(&self) -> &Replay {
        &self.replay
    }

    /// The step that it is at, one of [`Replay::steps`].
    pub fn position(&self) -> u64 {
        self.replay.0.first_step + self.index as u64
    }

    /// Whether it is at the last step.
    pub fn is_over(&self) -> bool {
        self.index + 1 == self.replay.0.ends.len()
    }

    /// Plays one step. Gives false if there is none left.
    pub fn step(&mut self) -> bool {
        let has_more = !self.is_over();
        if has_more {
            self.play(self.replay.0.ends[self.index].moment, self.index + 1);
        }
        has_more
    }

    /// Goes to a step, or to the nearer end if there is no such step. The world is then just as if
    /// it had been played to there.
    pub fn seek(&mut self, step: u64) {
        let log = &*self.replay.0;
        let index = step.saturating_sub(log.first_step).min(log.ends.len() as u64 - 1) as usize;
        let (now, keyframe) = (log.ends[self.index].moment, log.keyframe(log.ends[index].moment));
        if index >= self.index && keyframe.moment <= now {
            self.play(now, index);
        } else {
            self.world.restore(&keyframe.world);
            self.play(keyframe.moment, index);
        }
    }

    /// The earliest step so far at which the world was not as it was recorded.
    ///
    /// It is always `None` for a replay of another [revision](Replay::revision), whose hashes cannot
    /// be checked. Either way the player is put right at each of the replay's saved worlds.
    pub fn first_mismatch(&self) -> Option<u64> {
        self.first_mismatch
    }

    /// Plays a whole replay under a [`RewindCheck`] of this depth.
    pub fn check_rewinds(replay: &Replay, depth: u32) -> Result<(), Desync> {
        let (mut world, mut check, log) = (Self::new(replay).world, RewindCheck::new(depth), &*replay.0);
        (1..log.ends.len()).try_for_each(|_| {
            check.frame(&mut world, |world, frame| {
                log.play(world, log.ends[frame as usize].moment, log.ends[frame as usize + 1].moment);
            })
        })
    }

    fn play(&mut self, from: u64, index: usize) {
        let (log, step) = (&*self.replay.0, self.replay.0.first_step + index as u64);
        let is_true = log.play(&mut self.world, from, log.ends[index].moment);
        if log.revision == World::REVISION && !(is_true && self.world.hash() == log.ends[index].hash) {
            self.first_mismatch = Some(self.first_mismatch.map_or(step, |earlier| earlier.min(step)));
        }
        self.index = index;
    }
}

impl Log {
    /// Takes a world from one moment to a later one. Gives whether it kept to the saved worlds on the way.
    fn play(&self, world: &mut World, from: u64, to: u64) -> bool {
        let mut is_true = true;
        for moment in from + 1..=to {
            let command = self.commands[moment as usize - 1].as_ref();
            if let Some(stored) = command {
                // Once the world has strayed, what a command names may be gone.
                let command = self.command(stored, &world.state, &mut world.scratch.level.surfaces);
                is_true &= command.and_then(|command| world.run(command)).is_ok();
            }
            let Keyframe { moment: saved_at, world: saved } = self.keyframe(moment);
            if *saved_at == moment && saved.hash() != world.hash() {
                world.restore(saved);
                is_true &= command.is_none();
            }
        }
        is_true
    }
}

impl fmt::Debug for ReplayPlayer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "ReplayPlayer(at step {} of {:?})", self.position(), self.replay.steps())
    }
}
