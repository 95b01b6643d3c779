//! What a file holds of a body besides its flight.

use alloc::vec::Vec;

use flinders_math::ONE;
use serde::{Deserialize, Serialize};

use super::group::Group;
use super::memory::Remembered;
use super::set::Mode;
use super::{Awake, Bodies, BodySet, FINE, GREATEST_SPIN};
use crate::error::{Error, ensure};
use crate::stored::check_unit;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredBody {
    rotation: [i32; 4],
    #[serde(default, skip_serializing_if = "core::ops::Not::not")]
    is_pinned: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    awake: Option<Awake>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredContacts {
    level: Vec<Remembered>,
    pairs: Vec<Remembered>,
    groups: Vec<Group>,
}

impl StoredBody {
    pub(crate) fn of(bodies: &Bodies, slot: u32) -> Self {
        let (body, awake) = bodies.get(slot);
        Self { rotation: body.rotation, is_pinned: body.is_pinned, awake: awake.copied() }
    }

    /// Finishes a body that has just been added. With none stored, it was a point in format 1.
    pub(crate) fn restore(
        stored: Option<&Self>,
        set: &mut BodySet<'_>,
        slot: u32,
        is_asleep: bool,
    ) -> Result<(), Error> {
        let added = set.bodies.awake_mut(slot).ok_or(Error::Invalid("a stored body is there twice"))?;
        added.mode = Mode::Plain;
        if let Some(stored) = stored {
            check_unit(&stored.rotation, ONE)?;
            ensure(stored.awake.is_none() == is_asleep, "a stored body is both asleep and awake")?;
            *added = Awake { slot, velocity: added.velocity, carry: added.carry, ..stored.awake.unwrap_or_default() };
            ensure(added.spin().length() <= GREATEST_SPIN + 64.0 * FINE, "a stored body spins too fast")?;
            set.bodies.slots[slot as usize].rotation = stored.rotation;
        }
        if is_asleep {
            set.put_to_sleep(slot, stored.is_some_and(|stored| stored.is_pinned));
        }
        Ok(())
    }
}

impl StoredContacts {
    pub(crate) fn of(bodies: &Bodies) -> Self {
        Self {
            level: bodies.level_memory.list.clone(),
            pairs: bodies.pair_memory.list.clone(),
            groups: bodies.groups.clone(),
        }
    }

    pub(crate) fn restore_into(&self, bodies: &mut Bodies) -> Result<(), Error> {
        bodies.level_memory.list.clone_from(&self.level);
        bodies.pair_memory.list.clone_from(&self.pairs);
        bodies.groups.clone_from(&self.groups);
        ensure(
            bodies.level_memory.is_sorted() && bodies.pair_memory.is_sorted(),
            "the stored contacts are out of order",
        )
    }
}
