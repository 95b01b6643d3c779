use alloc::vec::Vec;

use crate::Span;

/// The least and the greatest.
type Corners = [[f32; 3]; 2];

definition! {
    /// What makes an [object](crate::ObjectDef::structure) lose only the pieces that are [hit](crate::World::hit).
    #[derive(Clone, Debug)]
    pub struct StructureDef: Default + Check + Keys {
        /// Whether the pieces that touch the level, or lie on another object, are anchored.
        pub grounded: bool = true;
        /// Boxes in the model's coordinates, each by two corners: the pieces that reach into one are anchored.
        /// If nothing anchors a structure, its lowest pieces do. Default: none.
        pub anchors: Vec<Corners>, key none;
        /// Multiplies the strength of its substances, against both hits and its own weight.
        pub sturdiness: f32 = 1.0, in 0.0..=1e6;
        /// Whether the pieces at the very point of a hit break into smaller ones. Collectable ones never do.
        pub chips: bool = true;
        /// A bit for each of 32 layers that what stands is on.
        pub collision_layers: u32 = 1;
    }
}

impl StructureDef {
    /// Adds to [`anchors`](#structfield.anchors).
    #[must_use]
    pub fn anchor(mut self, corner: [f32; 3], opposite: [f32; 3]) -> Self {
        self.anchors.push([corner, opposite]);
        self
    }
}

definition! {
    /// How hard a [hit](crate::World::hit) is.
    #[derive(Clone, Debug)]
    pub struct Blow: Default + Check + Store + Keys {
        /// The radius of the hole that it can make.
        pub reach: Span = 0.4, in 0.0..=1000.0, unit "m";
        /// It frees a piece whose substance is no stronger, and weaker ones add up. A quarter is left at the edge of its reach.
        pub strength: Span = 12_000.0, in 0.0..=1e10, unit "kPa";
        /// How fast it throws what it frees.
        pub speed: Span = 2.5..=5.0, in 0.0..=1000.0, unit "m/s";
    }
}
