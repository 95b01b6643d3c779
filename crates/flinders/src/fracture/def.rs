use alloc::vec::Vec;

use crate::{Material, Substance};

/// A point, and a normal of any length.
type Plane = [[f32; 3]; 2];
/// A point, and a radius.
type Ball = [f32; 4];

choice! {
    /// A way to cut a model.
    pub enum Cut {
        /// Solid pieces, and with no thickness whichever surface cut looks best for the model.
        #[default]
        Auto,
        /// Each face in four, again and again until the parts are small enough.
        Quarter,
        /// A triangle from each edge of a face to its centre.
        Fan,
        /// Irregular patches, smaller near the point struck.
        Chunks,
        /// Closed pieces that fill each part which encloses a volume. Sheets are cut into chunks.
        Solid,
    }
}

definition! {
    /// How to cut a model. Lengths and points are in the mesh's own coordinates.
    #[derive(Clone, Debug, PartialEq)]
    pub struct CutDef: Default + Check + Keys {
        /// The way to cut it.
        pub cut: Cut = Cut::Auto;
        /// The most pieces. They get coarser to fit, and none goes missing. Default: to suit the model.
        pub pieces: Option<u32>, in 1.0..=crate::Fracture::MAX_PIECES.into();
        /// The most triangles. Pieces get fewer to fit, and then plainer.
        pub triangles: Option<u32>, in 1.0..=crate::Mesh::MAX_TRIANGLES as f64;
        /// The longest edge that is small enough for [`Cut::Quarter`]. Default: a quarter of the model's diagonal.
        pub size: Option<f32>, in 0.0..=1e30, key none;
        /// In the model's units: the wall of a solid, which it makes hollow, and the depth of a sheet's back. 0 cuts only the surface. Default: to suit the model.
        pub thickness: Option<f32>, in 0.0..=1e30;
        /// Whether solids are only walls round an empty space. Default: as their substances say.
        pub hollow: Option<bool>;
        /// The sRGB colour of the inside. Default: to suit the surface and the substance.
        pub inside: Option<[u8; 3]>;
        /// The whole material of the inside, with a picture or a host's tag. Default: to suit the surface and the substance.
        pub inside_material: Option<Material>, key none;
        /// What it is made of. If the model's [materials](Material::made_of) differ in that, this is for those that do not say.
        /// Default: what they say; else glass where it is clear, and a plain substance elsewhere.
        pub made_of: Option<Substance>, key none;
        /// More substances that its materials may name. Default: none.
        pub substances: Vec<Substance>, key none;
        /// How many of the model's units make a metre, for masses and a substance's lengths.
        pub units_per_metre: f32 = 1.0, in 1e-12..=1e15, key none;
        /// A point and a normal: the one crack, in place of any pattern. Default: none.
        pub slice: Option<Plane>, key none;
        /// The point near which pieces are smaller. Default: none, so they are even.
        pub struck: Option<[f32; 3]>, key none;
        /// More such points for a solid cut, each with a radius, such as where a structure will be hit. Default: none.
        pub finer_at: Vec<Ball>, key none;
        /// Chooses among the ways that cracks can fall.
        pub seed: u64 = 0, key none;
    }
}

impl CutDef {
    /// Whether it asks for solid pieces, and not for a cut of the surface alone.
    pub fn makes_solids(&self) -> bool {
        matches!(self.cut, Cut::Auto | Cut::Solid) && self.thickness != Some(0.0)
    }
}
