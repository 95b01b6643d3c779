//! Effects: what to throw, and how.

mod appearance;
mod chain;
mod cursor;
mod curve;
mod emit;
mod emitter;
mod guide;
mod layer;
mod schedule;
mod shape;
mod spawn;
mod start;
mod steer;
mod stored;
mod volley;

use alloc::{string::String, sync::Arc, vec::Vec};

use flinders_math::{Digest, Digester};

pub(crate) use appearance::pick_colour;
pub(crate) use chain::Chains;
pub(crate) use cursor::Cursor;
pub use curve::Curve;
pub use emit::EmitDef;
pub(crate) use emitter::{Emitter, Emitters, Firing, NUMBER_BITS};
pub use guide::Tuning;
pub(crate) use guide::{Guide, Tuned};
pub use layer::{Aim, EndsOn, Facing, Layer, LayerLook};
pub use shape::EmitShape;
pub(crate) use spawn::{Nozzle, direction_in_cone};
pub(crate) use start::Fired;
pub(crate) use stored::{StoredEffects, StoredSprite};

use crate::definition::field::Cue;
use crate::error::{Error, at_most};
use crate::fracture::RestShape;
use crate::{Blast, ClassicLayer, Decal, Force, Ribbon, Span};

/// A flight's part has six bits for its layer.
const MOST_LAYERS: usize = 64;
/// Effects are stored and dropped by recursion, which must not overflow the stack.
const DEEPEST_NESTING: usize = 32;

definition! {
    /// A description of flames, debris, a splat or the like. One can serve both sets of rules.
    #[derive(Clone, Debug)]
    pub struct EffectDef: Default + Check + Digest + Store + Keys {
        /// Chooses its random streams, so editing an effect does not reshuffle it. Default: empty.
        pub name: String, key none;
        /// What it throws under modern rules, up to 64 layers.
        pub layers: Vec<Layer>, key none;
        /// What it throws under classic rules, up to 64 layers.
        pub classic_layers: Vec<ClassicLayer>, key none;
        /// A cue to report where the effect is fired.
        pub sound: Option<Cue>;
        /// What it leaves on surfaces under modern rules, up to 64.
        pub decals: Vec<Decal>, key none, since 2;
        /// The ribbons that go with its emitter under modern rules, up to 64.
        pub ribbons: Vec<Ribbon>, key none, since 2;
        /// The forces that it places in the world under modern rules, up to 64.
        pub forces: Vec<Force>, key none, since 2;
        /// What throws the debris round it under modern rules, up to 64.
        pub blasts: Vec<Blast>, key none, since 2;
        /// How long it has been running when it is fired. Flights that would have hit something by then are left out.
        pub prewarm: Span = 0.0, in 0.0..=20.0, unit "s", since 2;
    }
}

impl EffectDef {
    /// Adds to [`layers`](#structfield.layers).
    #[must_use]
    pub fn layer(mut self, layer: Layer) -> Self {
        self.layers.push(layer);
        self
    }

    /// Adds to [`decals`](#structfield.decals).
    #[must_use]
    pub fn decal(mut self, decal: Decal) -> Self {
        self.decals.push(decal);
        self
    }

    /// Adds to [`ribbons`](#structfield.ribbons).
    #[must_use]
    pub fn ribbon(mut self, ribbon: Ribbon) -> Self {
        self.ribbons.push(ribbon);
        self
    }

    /// Adds to [`forces`](#structfield.forces).
    #[must_use]
    pub fn force(mut self, force: Force) -> Self {
        self.forces.push(force);
        self
    }

    /// Adds to [`blasts`](#structfield.blasts).
    #[must_use]
    pub fn blast(mut self, blast: Blast) -> Self {
        self.blasts.push(blast);
        self
    }

    /// Whether it does anything but sound under modern rules.
    pub fn is_modern(&self) -> bool {
        !self.layers.is_empty() || self.most_of_the_rest() > 0
    }

    fn most_of_the_rest(&self) -> usize {
        self.decals.len().max(self.ribbons.len()).max(self.forces.len()).max(self.blasts.len())
    }

    /// Adds to [`classic_layers`](#structfield.classic_layers).
    #[must_use]
    pub fn classic_layer(mut self, layer: ClassicLayer) -> Self {
        self.classic_layers.push(layer);
        self
    }
}

/// An effect that has been checked, ready to fire in any world. Cheap to clone.
///
/// ```
/// use flinders::{Effect, EffectDef, EmitDef, Layer, World};
///
/// let sparks = Layer::default().count(24.0).speed(2.0..=5.0).cone(0.0..=60.0).gravity(1.0).life(0.5..=1.5);
/// let sparks = Effect::new(EffectDef::default().name("sparks").layer(sparks).sound("fizz"))?;
/// let mut world = World::default();
/// world.emit(&sparks, &EmitDef::at([0.0, 1.0, 0.0]))?;
/// assert_eq!(world.flight_count(), 24);
/// # Ok::<(), flinders::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Effect(Arc<Checked>);

#[derive(Debug)]
struct Checked {
    def: EffectDef,
    /// For each layer, the body of each of its models.
    bodies: Vec<Vec<RestShape>>,
    /// For each layer, the [running areas](shape::running_areas) of the model that it emits from.
    areas: Vec<Vec<f64>>,
    has_followers: bool,
    needs_course: bool,
    nesting: usize,
    key: u64,
}

impl Effect {
    /// Checks every number of a definition.
    pub fn new(mut def: EffectDef) -> Result<Self, Error> {
        def.classic_layers.iter_mut().for_each(ClassicLayer::resolve);
        at_most("layers", def.layers.len().max(def.classic_layers.len()), MOST_LAYERS)?;
        at_most("decals, ribbons, forces or blasts in an effect", def.most_of_the_rest(), MOST_LAYERS)?;
        def.layers.iter_mut().try_for_each(Layer::resolve)?;
        def.decals.iter_mut().try_for_each(Decal::resolve)?;
        def.ribbons.iter_mut().try_for_each(Ribbon::resolve)?;
        def.forces.iter().try_for_each(Force::check_ranges)?;
        def.blasts.iter().try_for_each(Blast::check_ranges)?;
        def.check_ranges()?;
        def.classic_layers.iter().try_for_each(ClassicLayer::check)?;
        let modern = def.layers.iter().flat_map(|layer| [&layer.on_hit, &layer.on_end, &layer.carries]);
        let classic = def.classic_layers.iter().flat_map(|layer| [&layer.launch.on_hit, &layer.launch.on_end]);
        let nesting = 1 + modern.chain(classic).flatten().map(|inner| inner.0.nesting).max().unwrap_or(0);
        at_most("effects inside one another", nesting, DEEPEST_NESTING)?;
        let bodies =
            def.layers.iter().map(|layer| layer.look.models().iter().map(RestShape::of_mesh).collect()).collect();
        let areas =
            def.layers.iter().map(|layer| layer.emit_model.iter().flat_map(shape::running_areas).collect()).collect();
        let any = |test: fn(&Layer) -> bool| def.layers.iter().any(test);
        let has_followers = any(|layer| layer.is_steered() || layer.trail.is_some() || layer.carries.is_some());
        let needs_course = any(|layer| layer.is_steered() || layer.spacing.greatest > 0) || !def.forces.is_empty();
        Ok(Self(Arc::new(Checked {
            key: Digester::of(&def),
            def,
            bodies,
            areas,
            has_followers,
            needs_course,
            nesting,
        })))
    }

    /// What it was made from, with every default settled.
    pub fn def(&self) -> &EffectDef {
        &self.0.def
    }

    pub(crate) fn bodies(&self, layer: usize) -> &[RestShape] {
        &self.0.bodies[layer]
    }

    /// Whether any of its flights is steered, has a trail or carries an effect.
    fn has_followers(&self) -> bool {
        self.0.has_followers
    }

    /// Whether a firing of it has more to [set going](Fired) than flights.
    fn sets_going(&self) -> bool {
        let def = self.def();
        let has_more = !(def.decals.is_empty() && def.ribbons.is_empty() && def.blasts.is_empty());
        self.has_followers() || has_more || def.prewarm.greatest > 0
    }

    pub(crate) fn key(&self) -> u64 {
        self.0.key
    }

    pub(crate) fn name_key(&self) -> u64 {
        Digester::of(&self.def().name)
    }
}

impl PartialEq for Effect {
    fn eq(&self, other: &Self) -> bool {
        self.0.key == other.0.key
    }
}

impl Digest for Effect {
    fn digest(&self, digester: &mut Digester) {
        digester.word(self.0.key);
    }
}
