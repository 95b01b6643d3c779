use alloc::vec::Vec;

use crate::span::Spans;
use crate::{Blend, Curve, LayerLook, Span};

choice! {
    /// The shape of a ribbon.
    pub enum RibbonKind {
        /// The path of a point, which faces the camera.
        #[default]
        Trail,
        /// The surface that an edge sweeps, such as a blade's.
        Sweep,
        /// A line between two points, which faces the camera.
        Beam,
        /// A circle round the direction that the effect is fired in.
        Ring,
    }
}

definition! {
    /// A strip along which width, colour and texture run. On an [`EffectDef`](crate::EffectDef) it goes with the
    /// emitter. As a [`Layer`](crate::Layer)'s trail it follows each flight.
    ///
    /// ```
    /// use flinders::{DrawList, Effect, EffectDef, EmitDef, Ribbon, RibbonKind, World};
    ///
    /// let laser = Effect::new(EffectDef::default().ribbon(Ribbon::default().kind(RibbonKind::Beam).width(0.05)))?;
    /// let (mut world, mut list) = (World::default(), DrawList::default());
    /// world.emit(&laser, &EmitDef::at([0.0, 1.0, 0.0]).target([8.0, 1.0, 0.0]))?;
    /// world.draw(&mut list);
    /// assert_eq!(list.ribbon_points.last().unwrap().position, [8.0, 1.0, 0.0]);
    /// # Ok::<(), flinders::Error>(())
    /// ```
    #[derive(Clone, Debug)]
    pub struct Ribbon: Default + Check + Digest + Store + Keys {
        /// The sprites that it picks from. Their left is its head, and their top its outer edge. Default: plain white.
        pub look: LayerLook, key none;
        /// Its shape. A layer's is always a trail.
        pub kind: RibbonKind = RibbonKind::Trail;
        /// How long after the effect is fired it starts.
        pub start: Span = 0.0, in 0.0..=86_400.0, unit "s";
        /// How long it goes on; 0 for until the effect is stopped, or the flight ends.
        pub duration: Span = 0.0, in 0.0..=86_400.0, unit "s";
        /// How much of the past a trail or a sweep shows.
        pub length: Span = 0.3, in 0.001..=10.0, unit "s";
        /// Where a trail, an edge or a beam starts, or a ring's centre, in the emitter's frame. Default: zero.
        pub from: Spans, in -1000.0..=1000.0, unit "m";
        /// Where an edge ends, or a beam that the game gives no target. Default: 1 m the way that the effect is fired.
        pub to: Spans, in -1000.0..=1000.0, unit "m";
        /// How wide a trail, a beam or a ring is.
        pub width: Span = 0.1, in 0.0..=1000.0, unit "m";
        /// Multiplies the width, at shares of the way from head to tail. A sweep narrows towards `to`.
        pub width_along: Curve<1>, in 0.0..=1000.0;
        /// Multiplies the width, at shares of the duration or of the flight's life.
        pub width_curve: Curve<1>, in 0.0..=1000.0;
        /// A ring's radius, to the middle of its band.
        pub radius: Span = 1.0, in 0.0..=1000.0, unit "m";
        /// Multiplies the radius, at shares of the duration.
        pub radius_curve: Curve<1>, in 0.0..=1000.0;
        /// How a ring's band stands: 0 is flat, and 90 a wall.
        pub lean: Span = 0.0, in -180.0..=180.0, unit "degrees";
        /// How far a beam strays from its line, as lightning does.
        pub jitter: Span = 0.0, in 0.0..=1000.0, unit "m";
        /// How many times a second it takes a new path.
        pub jitter_rate: Span = 20.0, in 0.0..=1000.0;
        /// The length at which the sprite repeats; 0 to stretch it from head to tail.
        pub tile: Span = 0.0, in 0.0..=1000.0, unit "m";
        /// How many of its own lengths the sprite moves towards the tail each second.
        pub scroll: Span = 0.0, in -1000.0..=1000.0;
        /// How it combines with what is behind it.
        pub blend: Blend = Blend::Alpha;
        /// Multiplies the sprite, as sRGB and alpha. From a list, each picks one. Default: its flight's, or white.
        pub colours: Vec<[u8; 4]>, key "colour";
        /// Multiplies red, green, blue and alpha, at shares of the way from head to tail.
        pub colour_along: Curve<4>, in 0.0..=1000.0;
        /// Multiplies them, at shares of the duration or of the flight's life.
        pub colour_curve: Curve<4>, in 0.0..=1000.0;
    }
}

impl Ribbon {
    pub(crate) fn resolve(&mut self) -> Result<(), crate::Error> {
        self.look.ensure_sprites()?;
        self.check_ranges()
    }

    /// Whether it shows where it has been.
    pub(super) fn has_past(&self) -> bool {
        matches!(self.kind, RibbonKind::Trail | RibbonKind::Sweep)
    }
}
