use crate::span::Spans;
use crate::{Curve, Span};

choice! {
    /// What a force does.
    pub enum ForceKind {
        /// Air that blows along the direction at `strength` metres a second.
        #[default]
        Wind,
        /// A pull to the centre of `strength` metres a second squared. Below 0 it pushes away.
        Attractor,
        /// Air that goes anticlockwise round the direction at `strength` metres a second.
        Vortex,
        /// Eddies that push every way, by about `strength` metres a second squared.
        Turbulence,
    }
}

definition! {
    /// Wind, an attractor, a vortex or turbulence, in an emitter's frame. On a [`Layer`](crate::Layer) it moves that
    /// layer's flights. On an [`EffectDef`](crate::EffectDef) it moves all that is light, until the effect is stopped.
    ///
    /// ```
    /// use flinders::{Effect, EffectDef, EmitDef, Force, Layer, World};
    ///
    /// let mut world = World::default();
    /// let breeze = Force::default().strength(3.0).direction([1.0, 0.0, 0.0]);
    /// world.emit(&Effect::new(EffectDef::default().force(breeze))?, &EmitDef::default())?;
    /// world.emit(&Effect::new(EffectDef::default().layer(Layer::default().life(9.0)))?, &EmitDef::default())?;
    /// (0..300).for_each(|_| world.step());
    /// assert_eq!(world.flights().next().unwrap().velocity().map(f32::round), [3.0, 0.0, 0.0]);
    /// # Ok::<(), flinders::Error>(())
    /// ```
    #[derive(Clone, Debug)]
    pub struct Force: Default + Check + Digest + Store + Keys {
        /// What it does.
        pub kind: ForceKind = ForceKind::Wind;
        /// The speed of a wind or a vortex, in m/s. The acceleration of an attractor or turbulence, in m/s².
        pub strength: Span = 1.0, in -10_000.0..=10_000.0;
        /// Multiplies all that it does, at shares of its duration; on a layer with none, of each flight's life.
        pub strength_curve: Curve<1>, in -1000.0..=1000.0;
        /// Its centre, along the emitter's x, y and z. Default: zero.
        pub offset: Spans, in -1000.0..=1000.0, unit "m";
        /// The way of a wind or the axis of a vortex, in the emitter's frame. Default: the way that the effect is fired.
        pub direction: Spans, in -1000.0..=1000.0;
        /// How far from its centre it reaches, or a vortex from its axis; 0 for everywhere.
        pub radius: Span = 0.0, in 0.0..=10_000.0, unit "m";
        /// The outer share of that radius, over which it dies away.
        pub falloff: Span = 0.5, in 0.0..=1.0;
        /// How far along its axis a vortex reaches, each way; 0 for no end.
        pub height: Span = 0.0, in 0.0..=10_000.0, unit "m";
        /// How fast a vortex's air moves in to its axis.
        pub pull: Span = 0.0, in -10_000.0..=10_000.0, unit "m/s";
        /// How fast a vortex's air moves along its axis.
        pub lift: Span = 0.0, in -10_000.0..=10_000.0, unit "m/s";
        /// A flight's speed against a wind or a vortex falls by a factor of e this many times a second.
        pub grip: Span = 2.0, in 0.0..=1000.0;
        /// How far across turbulence's larger eddies are.
        pub eddy: Span = 1.0, in 0.001..=1000.0, unit "m";
        /// How many times a second those eddies change.
        pub churn: Span = 0.5, in 0.0..=100.0;
        /// How long after the effect is fired it starts.
        pub start: Span = 0.0, in 0.0..=86_400.0, unit "s";
        /// How long it goes on; 0 for no end.
        pub duration: Span = 0.0, in 0.0..=86_400.0, unit "s";
    }
}
