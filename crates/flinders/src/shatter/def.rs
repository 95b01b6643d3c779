use crate::{Effect, Meets, Span, Transform};

definition! {
    /// How a break throws its pieces. Points and velocities are in the host's units; the rest are in
    /// metres, seconds and degrees, so that they look right at any scale.
    #[derive(Clone, Debug)]
    pub struct ShatterDef: Default + Check + Given + Keys {
        /// Where the model is. It may be scaled unevenly, or mirrored. Default: as it was made.
        pub transform: Transform, key none;
        /// The object's own velocity, which every piece takes on. Default: zero.
        pub velocity: [f32; 3], key none;
        /// The point that pieces fly away from. Default: the middle of the model.
        pub struck: Option<[f32; 3]>, key none;
        /// The direction of the blow, which drives the pieces before it. Default: through a flat model from the side
        /// struck, if it has a solid cut; else none.
        pub toward: Option<[f32; 3]>, key none;
        /// How fast they leave the point struck.
        pub speed: Span = 1.0..=2.6, in -10_000.0..=10_000.0, unit "m/s";
        /// Added upwards.
        pub lift: Span = 1.5..=3.6, in -10_000.0..=10_000.0, unit "m/s";
        /// Added along each of the three axes.
        pub scatter: Span = -0.4..=0.4, in -10_000.0..=10_000.0, unit "m/s";
        /// How fast each turns, about a random axis.
        pub spin: Span = 120.0..=620.0, in -36_000.0..=36_000.0, unit "degrees/s";
        /// Multiplies the world's gravity.
        pub gravity: Span = 1.0, in -100.0..=100.0;
        /// The speed falls by a factor of e this many times a second.
        pub drag: Span = 0.0, in 0.0..=1000.0;
        /// The share of its speed into a surface with which a piece leaves. Unless it is set, a substance's own is used.
        pub bounce: Span = 0.3, in 0.0..=1.0;
        /// The coefficient of friction. Unless it is set, a substance's own is used.
        pub friction: Span = 0.6, in 0.0..=16.0;
        /// The time until a piece has shrunk away; 0 for never.
        pub life: Span = 0.0, in 0.0..=86_400.0, unit "s";
        /// What the pieces hit.
        pub meets: Meets = Meets::Everything;
        /// Whether the pieces fly as points, which are far cheaper but lie in each other and partly in the level.
        /// It is for masses of small ones.
        pub grit: bool = false;
        /// A bit for each of 32 layers that the pieces are on, for other pieces, blasts and queries.
        pub collision_layers: u32 = 1;
        /// A bit for each layer whose colliders and pieces they meet. Two pieces meet if each has the other's.
        pub collision_mask: u32 = u32::MAX;
        /// Fired where a piece hits a collider, along the normal. Default: none.
        pub on_hit: Option<Effect>, key none;
        /// A slower hit fires nothing.
        pub on_hit_speed: f32 = 2.0, in 0.0..=1000.0, unit "m/s";
        /// A piece that hits a collider this fast breaks again, unless it is collectable. Default: none does.
        pub rebreak_speed: Option<f32>, in 0.0..=1000.0, unit "m/s";
        /// A piece that is less than this across is never broken again.
        pub least_size: f32 = 0.2, in 0.001..=10_000.0, unit "m";
        /// Whether the pieces can be collected and put back together.
        pub collectable: bool = false;
        /// The speed under classic rules, which use none of the other numbers.
        pub classic_speed: i32 = 100, in -32_767.0..=32_767.0;
        /// Whether each piece's end is an event.
        pub reports_ends: bool = false, key none;
        /// Breaks of one model with the same key fly alike. Default: none, so each differs.
        pub key: Option<u64>, key none;
        /// Comes back in events and draw lists.
        pub tag: u64 = 0, key none;
    }
}
