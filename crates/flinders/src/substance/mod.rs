//! What things are made of.

mod built_in;

use alloc::string::String;

use flinders_math::{Digest, Digester};

use crate::definition::field::Cue;
use crate::{Material, Span};

choice! {
    /// The shape of solid pieces.
    pub enum Pattern {
        /// Irregular chunks, finer at the blow.
        #[default]
        Lumps,
        /// Courses of bricks, in ones and clumps.
        Bricks,
        /// Long pieces along the grain of each plank or stave.
        Splinters,
        /// Radial and ring cracks from the point struck.
        Shards,
        /// Limbs, parted at a skin's joints. A model with no skin breaks into lumps.
        Limbs,
    }
}

definition! {
    /// What something is made of: how it breaks, how it looks inside, and how its pieces behave.
    ///
    /// ```
    /// use flinders::{CutDef, Fracture, Mesh, Substance};
    ///
    /// let marble = Substance::stone().name("marble").inside([240, 238, 230]).density(2700.0);
    /// let block = Fracture::new(&Mesh::cuboid([1.0, 2.0, 1.0])?, &CutDef::default().made_of(marble))?;
    /// assert_eq!(block.pieces().iter().map(|piece| piece.mass()).sum::<f64>().round(), 5400.0);
    /// # Ok::<(), flinders::Error>(())
    /// ```
    #[derive(Clone, Debug, PartialEq)]
    pub struct Substance: Default + Check + Store + Keys {
        /// The word by which a material asks for it. Default: empty.
        pub name: String, key none;
        /// The shape of its pieces.
        pub pattern: Pattern = Pattern::Lumps;
        /// How many pieces suit a model that is all of it. Bricks go by their size instead.
        pub pieces: u32 = 48, in 1.0..=crate::Fracture::MAX_PIECES.into();
        /// Whether it is only a wall round an empty space.
        pub hollow: bool = false;
        /// The thickness of that wall. Default: 1/45 of the model's diagonal.
        pub wall: Option<f32>, in 0.0..=1e30, unit "m";
        /// The length, height and depth of a brick with its mortar.
        pub brick: [f32; 3] = [0.25, 0.125, 0.2], in 0.001..=1000.0, unit "m";
        /// The sRGB colour of the inside. Default: between the surface's and `core`.
        pub inside: Option<[u8; 3]>;
        /// The whole material of the inside, with a picture or a host's tag. Default: one that suits the pattern.
        pub inside_material: Option<Material>, key none;
        /// The colour that a fresh break tends towards.
        pub core: [u8; 3] = [250, 238, 215];
        /// How much of the inside's colour is `core`. The rest is the surface's.
        pub core_share: f32 = 0.22, in 0.0..=1.0;
        /// Its mass for its volume.
        pub density: f32 = 1000.0, in 0.001..=100_000.0, unit "kg/m³";
        /// The pull that a bond between two pieces bears.
        pub strength: f32 = 1000.0, in 0.0..=1e9, unit "kPa";
        /// The share of its speed into a surface with which a piece leaves, unless the break gives one.
        pub bounce: Option<Span>, in 0.0..=1.0;
        /// The coefficient of friction, unless the break gives one.
        pub friction: Option<Span>, in 0.0..=16.0;
        /// How much dust a break raises: 1 is as much as stone's.
        pub dust: f32 = 0.0, in 0.0..=4.0;
        /// The sRGB colour of the dust.
        pub dust_colour: [u8; 3] = [200, 194, 182];
        /// A cue to report when it breaks.
        pub break_sound: Option<Cue>;
        /// A cue to report with each hit of a piece.
        pub hit_sound: Option<Cue>;
    }
}

impl Digest for Substance {
    fn digest(&self, digester: &mut Digester) {
        let Self {
            name,
            pattern,
            pieces,
            hollow,
            wall,
            brick,
            inside,
            inside_material,
            core,
            core_share,
            density,
            strength,
            bounce,
            friction,
            dust,
            dust_colour,
            break_sound,
            hit_sound,
            given: _,
        } = self;
        let numbers = [core_share, density, strength, dust].map(|number| number.to_bits());
        ((name, pattern, pieces, hollow), (wall.map(f32::to_bits), brick.map(f32::to_bits), numbers)).digest(digester);
        ((inside, inside_material, core), (bounce, friction, dust_colour), (break_sound, hit_sound)).digest(digester);
    }
}
