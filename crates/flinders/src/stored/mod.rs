//! What a saved world and a replay hold, and the checks on all that is read back.
//!
//! Each type of the state has a stored form with named fields, declared in its own subsystem. Those
//! names are the file format.
//! A new field needs a default, for the files that lack it. A field whose meaning changes needs a
//! migration beside it. Either needs a new [`Version`]. Assets are held once, in tables.

#[macro_use]
mod form;

mod assets;
mod command;
mod settings;
mod state;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub(crate) use assets::{Assets, StoredAssets};
pub(crate) use command::StoredCommand;
pub(crate) use form::{
    COUNTS, FARTHEST, FARTHEST_ORIGIN, GREATEST_AXIS, Loader, Store, UNIT, about_zero, check_ids, check_unit,
    fine_time, within,
};
pub(crate) use state::StoredState;

use crate::collide::MeshCache;
use crate::world::State;
use crate::{Error, Snapshot, World};

/// The first field of all that is stored, so that a newer format is refused before it is misread.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(transparent)]
pub(crate) struct Version(u32);

impl Version {
    const FIRST: Self = Self(1);
    pub(crate) const LATEST: Self = Self(2);
}

impl Default for Version {
    fn default() -> Self {
        Self::LATEST
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (version, latest) = (u32::deserialize(deserializer)?, Self::LATEST.0);
        (Self::FIRST.0..=latest).contains(&version).then_some(Self(version)).ok_or_else(|| {
            D::Error::custom(format_args!(
                "its format is version {version}, and this release reads up to version {latest}"
            ))
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct SavedWorld {
    version: Version,
    revision: u32,
    assets: StoredAssets,
    state: StoredState,
}

impl SavedWorld {
    fn of(state: &State) -> Self {
        let mut assets = Assets::default();
        let state = StoredState::of(state, &mut assets);
        Self { version: Version::LATEST, revision: World::REVISION, assets: assets.into_stored(), state }
    }

    fn restore(self) -> Result<State, Error> {
        self.state.restore(self.revision, &self.assets.restore(self.version)?, &mut MeshCache::default())
    }
}

/// A saved world: the state with every asset that it needs, in a form that later releases read.
impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        SavedWorld::of(&self.state).serialize(serializer)
    }
}

/// Checks every number, and brings an older format up to date.
impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let state = SavedWorld::deserialize(deserializer)?.restore().map_err(D::Error::custom)?;
        Ok(Self { state, mark: None })
    }
}
