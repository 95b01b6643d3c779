//! The stored forms of emitters, and of what a layer's fields hold.

use alloc::{boxed::Box, vec::Vec};

use flinders_math::ONE;

use super::guide::Course;
use super::steer::Steered;
use super::{Emitter, Firing, Guide, Nozzle};
use crate::decal::Mark;
use crate::ribbon::{Ribbons, Strip};
use crate::space::{EXTENT, GREATEST_SIZE, GREATEST_VELOCITY};
use crate::span::FIXED_ONE;
use crate::stored::{Assets, COUNTS, Loader, Store, UNIT, about_zero, check_unit, fine_time, within};
use crate::time::TICK;
use crate::world::State;
use crate::{Curve, Effect, Error, FlightId, LayerLook, Mesh, Sequence, Span, Sprite, Texture};

impl Store for Span {
    type Stored = [i64; 2];

    fn store(&self, _: &mut Assets) -> [i64; 2] {
        [self.least, self.greatest]
    }

    fn restore(&[least, greatest]: &[i64; 2], _: &mut Loader<'_>) -> Result<Self, Error> {
        Ok(Self { least, greatest })
    }
}

impl<const N: usize> Store for Curve<N> {
    type Stored = Vec<(f32, [f32; N])>;

    fn store(&self, _: &mut Assets) -> Self::Stored {
        self.keys().to_vec()
    }

    fn restore(keys: &Self::Stored, _: &mut Loader<'_>) -> Result<Self, Error> {
        Ok(Self::new(keys.iter().copied()))
    }
}

stored!(Sprite as StoredSprite { texture: Texture, region: [u32; 4], trim: Option<[u32; 4]> }, |sprite: &Sprite, _| sprite.check());

stored_enum!(LayerLook as StoredLook { Nothing, Sprites(sequences: Vec<Sequence>), Models(meshes: Vec<Mesh>) });

stored!(Nozzle as StoredNozzle {
    position: [i32; 3] = about_zero(EXTENT),
    axes: [[i32; 3]; 3],
    toward: [i32; 3] = about_zero(UNIT),
    offset: [i32; 3] = about_zero(GREATEST_SIZE),
    velocity: [i32; 3] = about_zero(2 * GREATEST_VELOCITY),
    scale: i64 = 1..=1000 * FIXED_ONE,
}, check_nozzle);

fn check_nozzle(nozzle: &Nozzle, is_classic: bool) -> Result<(), Error> {
    nozzle.axes.iter().try_for_each(|axis| check_unit(axis, ONE))?;
    if is_classic { within("a stored direction", &nozzle.toward, about_zero(16_384)) } else { Ok(()) }
}

stored!(Firing as StoredFiring, Box<StoredFiring> {
    effect: Effect, nozzle: Nozzle, each_step: bool, reports_ends: bool, key: Option<u64>, tag: u64,
    #[serde(default)]
    guide: Guide,
});

stored!(Emitter as StoredEmitter, Box<StoredEmitter> {
    effect: Effect,
    nozzle: Nozzle,
    moved_from: Option<[i32; 3]> = about_zero(EXTENT + 4 * GREATEST_SIZE),
    turned_from: Option<[[i32; 3]; 3]> = about_zero(UNIT),
    follows: bool,
    each_step: bool,
    age: u64 = COUNTS,
    #[serde(default)]
    bursts_until: u64 = COUNTS,
    thrown: u32,
    #[serde(default)]
    guide: Guide,
    #[serde(default)]
    course: Option<Course>,
}; migrate_emitter);

/// Format 1 kept its age in whole steps, and threw each burst at the start of the nearest step but the first.
fn migrate_emitter(emitter: Emitter) -> Emitter {
    let age = fine_time(emitter.age);
    Emitter { age, bursts_until: if age > TICK { age - TICK / 2 } else { 1 }, ..emitter }
}

/// All that emitters have set going. Format 1 has none of it.
#[derive(Default, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredEffects {
    steered: <Vec<Steered> as Store>::Stored,
    carriers: Vec<FlightId>,
    ribbons: <Vec<Strip> as Store>::Stored,
    ribbon_rows: Vec<[i32; 3]>,
    decals: <Vec<Mark> as Store>::Stored,
}

impl StoredEffects {
    pub(crate) fn of(emitters: &super::Emitters, assets: &mut Assets) -> Self {
        let super::Emitters { active: _, followed: _, steered, carriers, ribbons, decals, fired: _ } = emitters;
        Self {
            steered: steered.store(assets),
            carriers: carriers.clone(),
            ribbons: ribbons.strips.store(assets),
            ribbon_rows: ribbons.rows.clone(),
            decals: decals.marks().map(|mark| mark.store(assets)).collect(),
        }
    }

    /// Adds it to a state that has all else.
    pub(crate) fn restore_into(&self, state: &mut State, loader: &mut Loader<'_>) -> Result<(), Error> {
        let is_followed =
            |launch: &&crate::flight::Launch| launch.as_emitter().is_some_and(|emitter| emitter.course.is_some());
        let emitters = &mut state.emitters;
        emitters.followed = state.flights.launches.iter().filter(is_followed).map(|launch| launch.id).collect();
        (emitters.steered, emitters.carriers) = (Store::restore(&self.steered, loader)?, self.carriers.clone());
        emitters.ribbons = Ribbons { strips: Store::restore(&self.ribbons, loader)?, rows: self.ribbon_rows.clone() };
        emitters.ribbons.check(&state.context)?;
        let is_bare = emitters.followed.is_empty()
            && self.steered.is_empty()
            && self.carriers.is_empty()
            && self.ribbons.is_empty();
        crate::error::ensure(
            !loader.is_classic || (is_bare && self.decals.is_empty()),
            "a stored classic world has modern effects",
        )?;
        state.restore_decals(Store::restore(&self.decals, loader)?)
    }
}
