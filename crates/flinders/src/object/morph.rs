//! Objects whose shape follows morph weights, which may be animated.

use alloc::{sync::Arc, vec::Vec};

use flinders_math::digest;

use super::Object;
use crate::error::{Error, check_index, in_range};
use crate::morph::{LONGEST_SECONDS, SECOND, check_weights, store_time, to_floats};
use crate::settings::Settings;
use crate::world::Command;
use crate::{Mesh, MorphRules, Morpher, ObjectId, Rules, Simd, World};

const SPEED_BITS: u32 = 16;
const GREATEST_SPEED: f64 = 1000.0;

/// How an object morphs: its weights, and any animation of them that is playing.
///
/// ```
/// use flinders::{Mesh, MorphAnimation, MorphDef, MorphTarget, MorphTrack, Morpher, ObjectDef, World};
///
/// let ball = Mesh::sphere(0.5, 16)?;
/// let swell = MorphTarget::new(ball.vertices().map(|vertex| vertex.position).collect());
/// let breathe = MorphAnimation::new(vec![MorphTrack::new(vec![0.0, 1.0, 2.0], vec![0.0, 1.0, 0.0])]);
/// let morpher = Morpher::new(&ball, &[swell], &[breathe])?;
///
/// let mut world = World::default();
/// let object = world.add_object(&ObjectDef::new(&ball).morph(MorphDef::new(&morpher).animation(0)))?;
/// (0..30).for_each(|_| world.step());
/// assert_eq!(world.morph_weights(object), Some(vec![0.5]));
/// # Ok::<(), flinders::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MorphDef {
    morpher: Morpher,
    /// Those left off the end are 0. Default: the morpher's own.
    pub weights: Vec<f32>,
    /// An index into [`Morpher::animations`]. It sets the weights that it has keys for. Default: none.
    pub animation: Option<u32>,
    /// Whether the animation starts again at its end, or holds its last pose. Default: yes.
    pub looping: bool,
    /// Seconds of the animation in each second of the world, within ±1,000. Default: 1.
    pub speed: f32,
    /// The second of the animation at which it begins. Default: 0.
    pub start: f32,
    /// Default: classic in a classic world, else modern.
    pub rules: Option<MorphRules>,
}

impl MorphDef {
    /// The morpher at its default weights. Its base must be the object's mesh.
    pub fn new(morpher: &Morpher) -> Self {
        let weights = morpher.default_weights();
        Self { morpher: morpher.clone(), weights, animation: None, looping: true, speed: 1.0, start: 0.0, rules: None }
    }
}

setters!(MorphDef {
    weights: &[f32] => weights.to_vec(),
    animation: u32 => Some(animation),
    looping: bool,
    speed: f32,
    start: f32,
    rules: MorphRules => Some(rules),
});

/// The weights of the moment follow from this, so a step only counts ticks.
#[derive(Clone)]
pub(crate) struct Morph {
    pub morpher: Morpher,
    pub rules: MorphRules,
    /// Shared, so that a snapshot allocates nothing.
    pub weights: Arc<[i32]>,
    pub playback: Option<Playback>,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Playback {
    animation: u32,
    looping: bool,
    speed: i32,
    start_microseconds: u64,
    ticks_played: u64,
}

digest!(Morph { morpher, rules, weights, playback });
digest!(Playback { animation, looping, speed, start_microseconds, ticks_played });

stored_as_themselves!(Playback);
stored!(Morph as StoredMorph { morpher: Morpher, rules: MorphRules, weights: Arc<[i32]>, playback: Option<Playback> });

impl Playback {
    fn new(def: &MorphDef, animation: u32) -> Result<Self, Error> {
        let speed = in_range("an animation's speed", def.speed, -GREATEST_SPEED, GREATEST_SPEED)?;
        let speed = libm::rint(speed * f64::from(1 << SPEED_BITS)) as i32;
        Ok(Self { animation, looping: def.looping, speed, start_microseconds: store_time(def.start)?, ticks_played: 0 })
    }

    /// Microseconds into the animation, before any looping, `lag` 65,536ths of a tick ago.
    fn position(&self, ticks_per_second: u32, lag: u64) -> i128 {
        let ticks = ((i128::from(self.ticks_played) << 16) - i128::from(lag)).max(0);
        let played = ticks.saturating_mul(i128::from(self.speed) * i128::from(SECOND)) / i128::from(ticks_per_second);
        i128::from(self.start_microseconds)
            + played.saturating_add(1 << (SPEED_BITS + 15)).div_euclid(1 << (SPEED_BITS + 16))
    }
}

impl Morph {
    pub(super) fn new(def: &MorphDef, world: &Rules) -> Result<Self, Error> {
        Ok(Self {
            morpher: def.morpher.clone(),
            rules: def.rules.clone().unwrap_or_else(|| world.rulebook().default_morph_rules()),
            weights: def.morpher.store_weights(&def.weights)?.into(),
            playback: def.animation.map(|animation| Playback::new(def, animation)).transpose()?,
        })
    }

    /// Checks that it can be the morph of an object with this mesh. It may have come from a file.
    pub(crate) fn check(&self, mesh: &Mesh) -> Result<(), Error> {
        if self.morpher.base() != mesh || self.weights.len() != self.morpher.target_names().len() {
            return Err(Error::Invalid("the morpher was made for another mesh than the object's"));
        }
        if let Some(playback) = &self.playback {
            check_index("animation", playback.animation, self.morpher.animations().len())?;
            let start = playback.start_microseconds as f64 / SECOND as f64;
            in_range("an animation's start", start, 0.0, LONGEST_SECONDS.into())?;
        }
        check_weights(&self.weights)
    }

    pub(super) fn advance(&mut self, ticks: u32) {
        if let Some(playback) = &mut self.playback {
            playback.ticks_played = playback.ticks_played.saturating_add(ticks.into());
        }
    }

    pub(super) fn is_playing(&self, ticks_per_second: u32) -> bool {
        self.playback.is_some_and(|playback| {
            let (position, length) = (playback.position(ticks_per_second, 0), self.length(&playback));
            let has_more = if playback.speed < 0 { position > 0 } else { position < length };
            playback.speed != 0 && length > 0 && (playback.looping || has_more)
        })
    }

    fn length(&self, playback: &Playback) -> i128 {
        self.morpher.animation_length(playback.animation).into()
    }

    fn weights(&self, ticks_per_second: u32, lag: u64) -> Vec<i32> {
        let mut weights = self.weights.to_vec();
        if let Some(playback) = &self.playback {
            let (position, length) = (playback.position(ticks_per_second, lag), self.length(playback));
            let time = if playback.looping { position.rem_euclid(length.max(1)) } else { position.clamp(0, length) };
            self.morpher.animate(playback.animation, time as u64, &mut weights);
        }
        weights
    }
}

impl World {
    /// Replaces an object's morph, to start an animation or to stop one.
    pub fn set_morph(&mut self, object: ObjectId, def: &MorphDef) -> Result<(), Error> {
        let morph = Morph::new(def, self.rules())?;
        self.run(Command::SetMorph(object, morph)).map(drop)
    }

    /// Changes the weights of a morphing object. An animation plays on, and sets those that it has keys for.
    pub fn set_morph_weights(&mut self, object: ObjectId, weights: &[f32]) -> Result<(), Error> {
        let morph = self.state.objects.get(object)?.morph.clone();
        let morph = morph.ok_or(Error::Invalid("the object does not morph"))?;
        let weights = morph.morpher.store_weights(weights)?.into();
        self.run(Command::SetMorph(object, Morph { weights, ..morph })).map(drop)
    }

    /// An object's weights now, if it is still there and morphs.
    pub fn morph_weights(&self, object: ObjectId) -> Option<Vec<f32>> {
        let morph = self.state.objects.get(object).ok()?.morph.as_ref()?;
        Some(to_floats(&morph.weights(self.state.context.settings.timebase.ticks_per_second, 0)))
    }
}

impl Object {
    /// Its mesh in the pose that it had `lag` of a step ago.
    pub(super) fn posed_mesh(&self, settings: &Settings, lag: f64, simd: Simd) -> Mesh {
        let Some(morph) = &self.morph else { return self.mesh.clone() };
        let lag = (lag * 65_536.0) as u64 * u64::from(settings.ticks_per_step());
        morph.morpher.posed(&morph.weights(settings.timebase.ticks_per_second, lag), &morph.rules, simd)
    }
}
