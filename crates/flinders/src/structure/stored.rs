use alloc::{boxed::Box, vec::Vec};

use serde::{Deserialize, Serialize};

use super::footing::Anchor;
use super::support::Survey;
use super::{Remains, Structure};
use crate::LaunchId;
use crate::error::{Error, ensure};
use crate::space::Placement;
use crate::span::FIXED_ONE;
use crate::stored::{Assets, Loader, Store, within};
use crate::world::State;

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredStructure {
    first_placement: <Placement as Store>::Stored,
    grounded: bool,
    chips: bool,
    sturdiness: i64,
    layers: u32,
    remains: <Remains as Store>::Stored,
    damage: Vec<u16>,
    anchors: Vec<Anchor>,
    launch: Option<LaunchId>,
    has_footing: bool,
    is_shaken: bool,
    is_waiting: bool,
    is_at_ease: bool,
}

impl Store for Structure {
    type Stored = Box<StoredStructure>;

    fn store(&self, assets: &mut Assets) -> Self::Stored {
        let Self {
            grounded, chips, sturdiness, layers, launch, has_footing, is_shaken, is_waiting, is_at_ease, ..
        } = *self;
        Box::new(StoredStructure {
            first_placement: self.first_placement.store(assets),
            grounded,
            chips,
            sturdiness,
            layers,
            remains: self.remains.store(assets),
            damage: self.damage.to_vec(),
            anchors: self.anchors.to_vec(),
            launch,
            has_footing,
            is_shaken,
            is_waiting,
            is_at_ease,
        })
    }

    fn restore(stored: &Self::Stored, loader: &mut Loader<'_>) -> Result<Self, Error> {
        let StoredStructure {
            grounded, chips, sturdiness, layers, launch, has_footing, is_waiting, is_at_ease, ..
        } = **stored;
        within("a stored sturdiness", &sturdiness, 0..=1_000_000 * FIXED_ONE)?;
        let remains = Remains::restore(&stored.remains, loader)?;
        let whole = Self::whole(remains.fracture(), Placement::restore(&stored.first_placement, loader)?)?;
        let agree = [stored.damage.len(), stored.anchors.len()] == [whole.damage.len(); 2]
            && (has_footing || (stored.is_shaken && !is_waiting && remains.is_whole()))
            && !loader.is_classic;
        ensure(agree, "a stored structure does not agree with its pieces")?;
        let (damage, anchors, is_shaken) = (stored.damage[..].into(), stored.anchors[..].into(), stored.is_shaken);
        Ok(Self {
            grounded,
            chips,
            sturdiness,
            layers,
            remains,
            damage,
            anchors,
            launch,
            has_footing,
            is_shaken,
            is_waiting,
            is_at_ease,
            ..whole
        })
    }
}

impl State {
    /// Has each stored structure hold its break, and works out what it bore when it was whole.
    pub(crate) fn restore_structures(&mut self) -> Result<(), Error> {
        let (up, launches) = (self.up(), &mut self.flights.launches);
        for structure in self.objects.list.iter_mut().filter_map(|object| object.structure.as_mut()) {
            if structure.has_footing {
                structure.borne = Survey::default().borne(&structure.graph, &structure.anchors, up);
            }
            let Some(launch) = structure.launch else { continue };
            let is_its_own =
                |&slot: &u32| launches[slot].as_break().is_some_and(|it| it.fracture == *structure.remains.fracture());
            let slot =
                launches.find(launch).filter(is_its_own).ok_or(Error::Invalid("a stored structure has no break"))?;
            launches[slot].holders += 1;
        }
        Ok(())
    }
}
