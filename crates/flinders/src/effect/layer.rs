use alloc::vec::Vec;

use flinders_math::{Digest, Digester, ONE, Stream};

use super::{Curve, Effect, EmitShape};
use crate::collide::Mask;
use crate::definition::field::{Cue, Given};
use crate::error::{at_most, ensure};
use crate::span::Purpose;
use crate::{Blend, Error, Force, Meets, Mesh, Ribbon, RibbonKind, Sequence, Span, Sprite, Texture};

/// What a layer's flights show. Each picks one from the list.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum LayerLook {
    /// Nothing: they only move and hit.
    #[default]
    Nothing,
    /// Quads, still or animated.
    Sprites(Vec<Sequence>),
    /// Small models, each scaled so that its radius is the flight's size.
    Models(Vec<Mesh>),
}

impl LayerLook {
    pub(crate) fn models(&self) -> &[Mesh] {
        if let Self::Models(models) = self { models } else { &[] }
    }

    pub(crate) fn sprites(&self) -> &[Sequence] {
        if let Self::Sprites(sprites) = self { sprites } else { &[] }
    }

    /// The sprite that a stream picks.
    pub(crate) fn pick(&self, stream: Stream) -> Option<&Sequence> {
        Some(self.sprites()).filter(|all| !all.is_empty()).map(|all| &all[Purpose::Look.choose(stream, all.len())])
    }

    /// The first sprite's width over its height.
    pub(crate) fn aspect(&self) -> Option<f32> {
        let sprite = &self.sprites().first()?.frames()[0].0;
        let [.., width, height] = sprite.trim.unwrap_or(sprite.region);
        Some(width as f32 / height as f32)
    }

    /// For what shows only sprites, and with none is plain white.
    pub(crate) fn ensure_sprites(&mut self) -> Result<(), Error> {
        ensure(self.models().is_empty(), "a decal or a ribbon shows sprites, and not models")?;
        if self.sprites().is_empty() {
            *self = Self::Sprites([Sequence::still(Sprite::new(Texture::new(1, 1, [255; 4].into())?))?].into());
        }
        Ok(())
    }
}

impl Digest for LayerLook {
    fn digest(&self, digester: &mut Digester) {
        (self.sprites(), self.models()).digest(digester);
    }
}

choice! {
    /// The axis of a layer's cone.
    pub enum Aim {
        /// The direction that the effect is fired in; after a hit, the surface's normal.
        #[default]
        Toward,
        /// Against gravity.
        Up,
        /// With gravity.
        Down,
        /// The world's +z.
        Forward,
    }
}

choice! {
    /// How a layer's flights are turned. A model's top is its +y.
    pub enum Facing {
        /// A sprite faces the camera, and a model tumbles.
        #[default]
        Camera,
        /// Its top is along the aim. A sprite turns about that to the camera, and a model spins about it.
        Axis,
        /// It lies across the aim: after a hit, on the surface. A model stands on that.
        Surface,
        /// As `Axis`, with its top the way that it is going.
        Velocity,
        /// It has the emitter's axes. A sprite is in their x and y.
        Emitter,
    }
}

choice! {
    /// The contact that ends a flight.
    pub enum EndsOn {
        /// None: only its life does.
        #[default]
        Nothing,
        /// Coming to rest.
        Rest,
        /// Its first hit, or coming to rest without one.
        Hit,
    }
}

definition! {
    /// One kind of flight that an effect throws under modern rules. Lengths are in metres, times in
    /// seconds and angles in degrees, whatever the world's scale and step rate.
    #[derive(Clone, Debug)]
    pub struct Layer: Default + Check + Digest + Store + Keys {
        /// How many fly at once when the layer starts. With a `rate` or a `spacing`, none do unless this is set.
        pub count: Span = 1.0, in 0.0..=16e6;
        /// How many more fly each second.
        pub rate: Span = 0.0, in 0.0..=16e6;
        /// One more flies each time that the emitter has moved this far; 0 for none.
        pub spacing: Span = 0.0, in 0.0..=1000.0, unit "m", since 2;
        /// The time between repeats of the burst; 0 for one burst only.
        pub every: Span = 0.0, in 0.0..=86_400.0, unit "s";
        /// How long after the effect is fired the layer starts.
        pub start: Span = 0.0, in 0.0..=86_400.0, unit "s";
        /// How long the rate and the repeats go on; 0 for until the effect is stopped.
        pub duration: Span = 0.0, in 0.0..=86_400.0, unit "s";

        /// Where each starts, along the emitter's x, y and z: ranges make a box. Default: zero.
        pub offset: [Span; 3], in -1000.0..=1000.0, unit "m";
        /// How far from there each starts, in a random direction.
        pub scatter: Span = 0.0, in 0.0..=1000.0, unit "m";
        /// The shape round there that they start on, evenly. With an `emit_model` it is `model`.
        pub emit_from: EmitShape = EmitShape::Point, since 2;
        /// Its radius, half a line's length, or what multiplies a model. A range fills a sphere or widens a ring.
        pub emit_size: Span = 1.0, in 0.0..=1000.0, unit "m", since 2;
        /// The model whose triangles they start on, in metres. Default: none.
        pub emit_model: Option<Mesh>, key none, since 2;
        /// How fast each also leaves straight out of that shape.
        pub outward: Span = 0.0, in -10_000.0..=10_000.0, unit "m/s", since 2;
        /// Whether they move and turn with the emitter, until they come to rest.
        pub local: bool = false, since 2;
        /// The axis of the cone. `toward` is the way that the effect is fired.
        pub aim: Aim = Aim::Toward;
        /// The angle from the aim: 0 to 30 fills a cone evenly, and 90 makes a ring.
        pub cone: Span = 0.0, in 0.0..=180.0, unit "degrees";
        /// How fast each leaves.
        pub speed: Span = 0.0, in -10_000.0..=10_000.0, unit "m/s";
        /// The share of the emitter's velocity that each takes on.
        pub inherit: Span = 0.0, in -10.0..=10.0;
        /// Multiplies the world's gravity; below 0 they rise.
        pub gravity: Span = 0.0, in -100.0..=100.0;
        /// The speed falls by a factor of e this many times a second.
        pub drag: Span = 0.0, in 0.0..=1000.0;
        /// Multiplies how fast each moves, at shares of life.
        pub speed_curve: Curve<1>, in 0.0..=1000.0, since 2;
        /// How fast each goes round the line through the emitter along the aim, anticlockwise.
        pub orbit: Span = 0.0, in -36_000.0..=36_000.0, unit "degrees/s", since 2;
        /// How fast each also moves away from the emitter, or with an `orbit` from that line.
        pub radial: Span = 0.0, in -10_000.0..=10_000.0, unit "m/s", since 2;
        /// Forces that move only these flights, up to 16. Default: none.
        pub forces: Vec<Force>, key none, since 2;
        /// How much the forces that are placed in the world move each; 0 for not at all.
        pub lightness: Span = 1.0, in 0.0..=100.0, since 2;
        /// How long each waits, unseen, before it flies.
        pub delay: Span = 0.0, in 0.0..=86_400.0, unit "s";
        /// How long each flies; 0 for no end.
        pub life: Span = 1.0, in 0.0..=86_400.0, unit "s";
        /// The angle that each starts at: a sprite's roll, or a model's about a random axis.
        pub roll: Span = 0.0, in -36_000.0..=36_000.0, unit "degrees";
        /// How fast that angle changes.
        pub spin: Span = 0.0, in -36_000.0..=36_000.0, unit "degrees/s";
        /// Multiplies the spin, at shares of life.
        pub spin_curve: Curve<1>, in -1000.0..=1000.0, since 2;
        /// How each is turned: to the camera, about the aim, flat across the aim, along its way, or as the emitter is.
        pub facing: Facing = Facing::Camera, since 2;

        /// What each shows. Default: nothing.
        pub look: LayerLook, key none;
        /// Whether one pass of a sprite's frames takes the flight's whole life.
        pub fit_frames: bool = false;
        /// How a sprite combines with what is behind it.
        pub blend: Blend = Blend::Alpha;
        /// A sprite's half height, or a model's radius.
        pub size: Span = 0.1, in 0.0..=1000.0, unit "m";
        /// A sprite's width over its height. Unless this is set, it is the first sprite's own.
        pub aspect: Span = 1.0, in 0.0..=1000.0;
        /// What the size gains each second.
        pub growth: Span = 0.0, in -1000.0..=1000.0, unit "m";
        /// Multiplies the size, at shares of life.
        pub size_curve: Curve<1>, in 0.0..=1000.0;
        /// A sprite is stretched over the way that it travels in this time.
        pub streak: Span = 0.0, in 0.0..=10.0, unit "s";
        /// Multiplies the sprite or model, as sRGB and alpha. From a list, each picks one. Default: white.
        pub colours: Vec<[u8; 4]>, key "colour";
        /// Multiplies the colour.
        pub brightness: Span = 1.0, in 0.0..=16.0;
        /// Multiplies red, green, blue and alpha, at shares of life.
        pub colour_curve: Curve<4>, in 0.0..=1000.0;
        /// What the colour's value, from 0 to 1, loses each second. Hue and saturation stay.
        pub fade: Span = 0.0, in 0.0..=1000.0;
        /// The range of a light of its colour that each gives the game; 0 for none.
        pub light: Span = 0.0, in 0.0..=1000.0, unit "m", since 2;
        /// How bright that is, times its alpha. 1 is about as sunlight is.
        pub light_intensity: Span = 1.0, in 0.0..=1000.0, since 2;
        /// A ribbon behind each. Default: none.
        pub trail: Option<Ribbon>, key none, since 2;
        /// An effect that rides on each until it ends, with its y the way that the flight is going.
        pub carries: Option<Effect>, since 2;

        /// What it hits. Unless this is set, setting `bounce`, `friction`, `ends_on`, `damage`, `on_hit` or
        /// `hit_sound` makes it everything.
        pub meets: Meets = Meets::Nothing;
        /// A bit for each layer of colliders that it meets.
        pub collision_mask: u32 = u32::MAX, since 2;
        /// How far a sprite's centre stays from a surface, as a share of its first size.
        pub radius: Span = 0.5, in 0.0..=100.0;
        /// The share of its speed into a surface with which it leaves.
        pub bounce: Span = 0.3, in 0.0..=1.0;
        /// The coefficient of friction.
        pub friction: Span = 0.6, in 0.0..=16.0;
        /// The contact that ends a flight.
        pub ends_on: EndsOn = EndsOn::Nothing;
        /// Reported, as a whole number, in each hit on something damageable.
        pub damage: Span = 0.0, in 0.0..=1e9;
        /// An effect to fire at each hit, toward the surface's normal.
        pub on_hit: Option<Effect>;
        /// An effect to fire where a flight's life or a contact ends it.
        pub on_end: Option<Effect>;
        /// A cue to report with each hit that is reported.
        pub hit_sound: Option<Cue>;
        /// Whether its hits are left out of the events, unless they do damage.
        pub silent: bool = false;
    }
}

/// Each is felt by every flight of its layer in every step.
const MOST_FORCES: usize = 16;

impl Layer {
    pub(crate) fn mask(&self) -> Mask {
        Mask { kinds: self.meets.mask(), layers: self.collision_mask }
    }

    /// Adds to [`forces`](#structfield.forces).
    #[must_use]
    pub fn force(mut self, force: Force) -> Self {
        self.forces.push(force);
        self
    }

    /// Settles the defaults that depend on other fields.
    pub(super) fn resolve(&mut self) -> Result<(), Error> {
        if !self.is_set("count") && (self.is_set("rate") || self.is_set("spacing")) {
            self.count = Span::default();
        }
        let about_hits = ["bounce", "friction", "ends_on", "damage", "on_hit", "hit_sound"];
        if !self.is_set("meets") && about_hits.iter().any(|field| self.is_set(field)) {
            self.meets = Meets::Everything;
        }
        if let Some(aspect) = self.look.aspect().filter(|_| !self.is_set("aspect")) {
            self.aspect = aspect.min(1000.0).into();
        }
        if self.emit_model.is_some() && !self.is_set("emit_from") {
            self.emit_from = EmitShape::Model;
        }
        ensure(
            self.emit_model.is_some() == (self.emit_from == EmitShape::Model),
            "`emit_model` and `emit_from = \"model\"` need each other",
        )?;
        if let Some(trail) = &mut self.trail {
            ensure(trail.kind == RibbonKind::Trail, "a layer's trail cannot be another kind of ribbon")?;
            if trail.colours.is_empty() {
                trail.colours.clone_from(&self.colours);
            }
            trail.resolve()?;
        }
        at_most("forces on a layer", self.forces.len(), MOST_FORCES)?;
        self.forces.iter().try_for_each(Force::check_ranges)?;
        self.given = Given::ALL;
        self.check_ranges()
    }

    /// Whether its flights are moved by more than their throw, gravity and drag, while the emitter stands still.
    pub(super) fn is_driven(&self) -> bool {
        [self.orbit, self.radial] != [Span::default(); 2] || !self.forces.is_empty()
    }

    pub(super) fn is_steered(&self) -> bool {
        self.local || self.is_driven() || !self.speed_curve.keys().is_empty()
    }

    /// The axis of its own that a flight spins about, unless each has a random one.
    pub(super) fn spin_axis(&self) -> Option<[i32; 3]> {
        match (self.facing, matches!(self.look, LayerLook::Models(_))) {
            (Facing::Camera, true) => None,
            (Facing::Camera | Facing::Emitter, false) => Some([0, 0, ONE as i32]),
            _ => Some([0, ONE as i32, 0]),
        }
    }

    /// Whether even its softest hit has a consequence.
    pub(crate) fn reacts(&self) -> bool {
        self.ends_on == EndsOn::Hit || self.damage.greatest > 0 || self.on_hit.is_some()
    }
}
