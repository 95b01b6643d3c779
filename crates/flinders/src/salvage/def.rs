use crate::{FlightId, Mesh, RobotId, Transform};

definition! {
    /// A cleaning robot. Its position and mesh are in the host's units, and the rest in metres, seconds
    /// and degrees.
    ///
    /// It goes for the nearest fragment at rest that no other robot is after. It keeps to the ground,
    /// feels its way round what is in its path, and does not drive off ledges.
    #[derive(Clone, Debug)]
    pub struct RobotDef: Default + Check + Keys {
        /// Where it starts. It drops to the ground below. Default: zero.
        pub position: [f32; 3], key none;
        /// How fast it drives.
        pub speed: f32 = 2.0, in 0.0..=100.0, unit "m/s";
        /// How fast it turns.
        pub turn_rate: f32 = 360.0, in 1.0..=36_000.0, unit "degrees/s";
        /// How far it stays from walls.
        pub radius: f32 = 0.25, in 0.0..=100.0, unit "m";
        /// How near it must be to pick a fragment up.
        pub reach: f32 = 0.45, in 0.0..=100.0, unit "m";
        /// The highest step that it takes, up or down.
        pub climb: f32 = 0.15, in 0.0..=100.0, unit "m";
        /// How far away it notices fragments.
        pub range: f32 = 100.0, in 0.0..=30_000.0, unit "m";
        /// It gives up on a fragment after getting no nearer for this long.
        pub patience: f32 = 3.0, in 0.0..=86_400.0, unit "s";
        /// What it looks like, standing on y = 0 and facing +z. Default: none, so the host draws it.
        pub mesh: Option<Mesh>, key none;
        /// Comes back in draw lists.
        pub tag: u64 = 0, key none;
    }
}

/// A robot as it is now.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RobotInfo {
    /// Its id.
    pub id: RobotId,
    /// Where it stands. It faces its +z.
    pub transform: Transform,
    /// The fragment that it is going for.
    pub target: Option<FlightId>,
    /// How many fragments it has collected.
    pub collected: u32,
    /// How many fragments that are still lying there it has given up on.
    pub given_up: u32,
    /// The host's tag.
    pub tag: u64,
}
