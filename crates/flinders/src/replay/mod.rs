//! Recording a world's commands, and playing them again.

mod player;
mod recorder;
mod rewind;

use alloc::{sync::Arc, vec::Vec};
use core::fmt;
use core::ops::RangeInclusive;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use player::ReplayPlayer;
pub(crate) use recorder::{Mark, Recording};
pub use rewind::{Desync, RewindCheck};

use crate::collide::MeshCache;
use crate::stored::{Assets, Loader, Store, StoredAssets, StoredCommand, StoredState, Version};
use crate::world::{Command, State};
use crate::{Error, Snapshot, World};

/// A run that can be played again anywhere: its rules, assets and commands, the hash after each
/// step, and a saved world now and then. Cheap to clone, and stored through `serde`.
///
/// ```
/// use flinders::{Effect, EffectDef, EmitDef, Layer, ReplayPlayer, World};
///
/// let mut world = World::default();
/// world.start_recording();
/// world.emit(&Effect::new(EffectDef::default().layer(Layer::default().rate(50.0)))?, &EmitDef::default())?;
/// let hashes: Vec<u64> = (0..300).map(|_| { world.step(); world.hash() }).collect();
///
/// let mut player = ReplayPlayer::new(&world.stop_recording().unwrap());
/// player.seek(250);
/// player.seek(10);
/// assert_eq!(player.world().hash(), hashes[9]);
/// # Ok::<(), flinders::Error>(())
/// ```
#[derive(Clone)]
pub struct Replay(Arc<Log>);

/// A moment is a count of commands: the one after that many have been carried out.
#[derive(Clone)]
struct Log {
    revision: u32,
    first_step: u64,
    assets: Assets,
    /// `None` is a jump to the keyframe of the moment after it.
    commands: Vec<Option<StoredCommand>>,
    /// Of the first step, which was taken before the recording began, and of each one since.
    ends: Vec<End>,
    /// In order. The first is at moment 0.
    keyframes: Vec<Keyframe>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct End {
    moment: u64,
    hash: u64,
}

#[derive(Clone)]
struct Keyframe {
    moment: u64,
    world: Snapshot,
}

impl Keyframe {
    fn new(moment: u64, state: State) -> Self {
        Self { moment, world: Snapshot { state, mark: None } }
    }
}

impl Log {
    /// The last at or before a moment.
    fn keyframe(&self, moment: u64) -> &Keyframe {
        &self.keyframes[self.keyframes.partition_point(|keyframe| keyframe.moment <= moment) - 1]
    }

    fn command(&self, stored: &StoredCommand, state: &State, surfaces: &mut MeshCache) -> Result<Command, Error> {
        let loader =
            &mut Loader { assets: &self.assets, surfaces, is_classic: state.context.settings.rules.is_classic() };
        let command = Command::restore(stored, loader)?;
        if matches!(command, Command::Step(ticks) if ticks != state.context.settings.ticks_per_step()) {
            state.context.rulebook().check_varying_step()?;
        }
        Ok(command)
    }
}

impl Replay {
    /// The steps that a player can be at: from the world's count when the recording began.
    pub fn steps(&self) -> RangeInclusive<u64> {
        self.0.first_step..=self.0.first_step + self.0.ends.len() as u64 - 1
    }

    /// The world's hash after a step, as it was recorded.
    pub fn hash_at(&self, step: u64) -> Option<u64> {
        Some(self.0.ends.get(usize::try_from(step.checked_sub(self.0.first_step)?).ok()?)?.hash)
    }

    /// The [`World::REVISION`] that recorded it. Any other plays it only approximately, from one
    /// saved world to the next.
    pub fn revision(&self) -> u32 {
        self.0.revision
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Replay(steps {:?})", self.steps())
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredReplay {
    version: Version,
    revision: u32,
    first_step: u64,
    assets: StoredAssets,
    /// Each with its moment.
    worlds: Vec<(u64, StoredState)>,
    commands: Vec<Option<StoredCommand>>,
    steps: Vec<End>,
}

impl StoredReplay {
    fn of(log: &Log) -> Self {
        let mut assets = log.assets.clone();
        let store = |keyframe: &Keyframe| (keyframe.moment, StoredState::of(&keyframe.world.state, &mut assets));
        Self {
            version: Version::LATEST,
            revision: log.revision,
            first_step: log.first_step,
            worlds: log.keyframes.iter().map(store).collect(),
            assets: assets.into_stored(),
            commands: log.commands.clone(),
            steps: log.ends.clone(),
        }
    }

    fn restore(self) -> Result<Log, Error> {
        self.check_order()?;
        let Self { revision, first_step, steps: ends, .. } = self;
        let (assets, surfaces) = (self.assets.restore(self.version)?, &mut MeshCache::default());
        let mut keyframes = Vec::new();
        for (moment, state) in self.worlds {
            keyframes.push(Keyframe::new(moment, state.restore(revision, &assets, surfaces)?));
        }
        let mut log = Log { revision, first_step, assets, commands: Vec::new(), ends, keyframes };
        for (moment, stored) in (0..).zip(&self.commands) {
            let command = match stored {
                Some(stored) => Some(log.command(stored, &log.keyframe(moment).world.state, surfaces)?),
                None if log.keyframe(moment + 1).moment > moment => None,
                None => return Err(Error::Invalid("the replay jumps to a saved world that is not there")),
            };
            // Stored again, it is in the latest format.
            log.commands.push(command.map(|command| command.store(&mut log.assets)));
        }
        log.assets.version = Version::LATEST;
        Ok(log)
    }

    fn check_order(&self) -> Result<(), Error> {
        let end = self.commands.len() as u64;
        let is_in_order = self.first_step <= 1 << 62
            && self.worlds.first().is_some_and(|&(moment, _)| moment == 0)
            && self.worlds.iter().map(|&(moment, _)| moment).chain([end + 1]).is_sorted_by(|a, b| a < b)
            && self.steps.last().is_some_and(|last| last.moment == end)
            && self.steps.is_sorted_by(|a, b| a.moment < b.moment);
        if is_in_order { Ok(()) } else { Err(Error::Invalid("the replay's steps or saved worlds are out of order")) }
    }
}

impl Serialize for Replay {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StoredReplay::of(&self.0).serialize(serializer)
    }
}

/// Checks every saved world and every command.
impl<'de> Deserialize<'de> for Replay {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Arc::new(StoredReplay::deserialize(deserializer)?.restore().map_err(serde::de::Error::custom)?)))
    }
}

impl World {
    /// The revision of the simulation. The same commands give the same hashes within one revision; a
    /// release that corrects any result has a greater one.
    pub const REVISION: u32 = 2;
}
