use alloc::vec::Vec;

use crate::{Blend, Curve, LayerLook, Meets, Span};

choice! {
    /// Where a decal looks for its surface.
    pub enum Seek {
        /// Against the direction that the effect is fired in: after a hit, into the surface.
        #[default]
        Behind,
        /// In the direction that the effect is fired in.
        Ahead,
        /// With gravity.
        Below,
        /// Behind and along each of the world's axes, and takes the nearest.
        Nearest,
    }
}

definition! {
    /// A picture that an effect leaves on a surface. It is clipped to the triangles that it covers, folds round their
    /// edges, and moves with the collider, object or piece that they belong to.
    ///
    /// ```
    /// use flinders::{ColliderDef, Decal, Effect, EffectDef, EmitDef, World};
    ///
    /// let stain = Effect::new(EffectDef::default().decal(Decal::default().size(0.3).colours(vec![[120, 0, 0, 255]])))?;
    /// let mut world = World::default();
    /// world.add_collider(&ColliderDef::floor(0.0))?;
    /// world.emit(&stain, &EmitDef::at([2.0, 0.0, 0.0]).toward([0.0, 1.0, 0.0]))?; // a point, and its normal
    /// assert_eq!(world.decal_count(), 1);
    /// # Ok::<(), flinders::Error>(())
    /// ```
    #[derive(Clone, Debug)]
    pub struct Decal: Default + Check + Digest + Store + Keys {
        /// The sprites that it picks from. Default: plain white.
        pub look: LayerLook, key none;
        /// How many are left.
        pub count: Span = 1.0, in 0.0..=64.0;
        /// Where it looks for a surface. `behind` is against the way that the effect is fired.
        pub seek: Seek = Seek::Behind;
        /// The angle by which each look strays from that direction.
        pub cone: Span = 0.0, in 0.0..=180.0, unit "degrees";
        /// How far it looks. With no surface so near there is no decal.
        pub reach: Span = 0.5, in 0.0..=1000.0, unit "m";
        /// What it may lie on.
        pub meets: Meets = Meets::Everything;
        /// Half its height.
        pub size: Span = 0.1, in 0.0..=100.0, unit "m";
        /// Its width over its height. Unless this is set, it is the first sprite's own.
        pub aspect: Span = 1.0, in 0.01..=100.0;
        /// How far it reaches above and below the surface, as a share of its size.
        pub depth: Span = 1.0, in 0.01..=100.0;
        /// Its angle, anticlockwise. At 0 it hangs straight on a wall.
        pub roll: Span = 0.0, in -36_000.0..=36_000.0, unit "degrees";
        /// How long it waits, unseen.
        pub delay: Span = 0.0, in 0.0..=86_400.0, unit "s";
        /// How long it takes to spread to its size.
        pub grow: Span = 0.0, in 0.0..=86_400.0, unit "s";
        /// How long it lasts; 0 for until newer ones need its room.
        pub life: Span = 0.0, in 0.0..=86_400.0, unit "s";
        /// How long it takes to fade at the end of its life, up to half of that life.
        pub fade_out: Span = 1.0, in 0.0..=86_400.0, unit "s";
        /// Whether one pass of a sprite's frames takes its whole life.
        pub fit_frames: bool = false;
        /// How it combines with the surface. `opaque` and `mask` are taken as `alpha`.
        pub blend: Blend = Blend::Alpha;
        /// Whether it ignores light, as embers do.
        pub unlit: bool = false;
        /// Multiplies the sprite, as sRGB and alpha. From a list, each picks one. Default: white.
        pub colours: Vec<[u8; 4]>, key "colour";
        /// Multiplies red, green, blue and alpha, at shares of life.
        pub colour_curve: Curve<4>, in 0.0..=1000.0;
    }
}

impl Decal {
    /// Settles the defaults that depend on other fields.
    pub(crate) fn resolve(&mut self) -> Result<(), crate::Error> {
        self.look.ensure_sprites()?;
        if let Some(aspect) = self.look.aspect().filter(|_| !self.is_set("aspect")) {
            self.aspect = aspect.clamp(0.01, 100.0).into();
        }
        self.given = crate::definition::field::Given::ALL;
        self.check_ranges()
    }
}
