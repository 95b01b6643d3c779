use alloc::vec::Vec;

use crate::definition::field::Given;
use crate::error::{Error, in_range};
use crate::{Aim, Effect, Mesh, Sequence, Sprite};

/// So that its setter takes it by value, like those of the sprites beside it.
type OwnedMesh = Mesh;

definition! {
    /// One flight under classic rules, from the original's flag word and whole numbers.
    ///
    /// ```
    /// use flinders::{ClassicLaunch, Rules, World, WorldDef};
    ///
    /// let mut world = World::new(&WorldDef::default().rules(Rules::classic()))?;
    /// let falling = ClassicLaunch::default().flags(0x700).direction([-1000, -2896, 2718]).speed(100);
    /// let flight = world.launch_classic(&falling)?;
    /// world.step_ticks(10)?;
    /// assert_eq!(world.flight(flight).map(|flight| flight.position()), Some([-42.0, -111.0, 113.0]));
    /// # Ok::<(), flinders::Error>(())
    /// ```
    #[derive(Clone, Debug)]
    pub struct ClassicLaunch: Default + Check + Digest + Store {
        /// The kind, gravity, fade, collisions and endings, as the manual lists them.
        pub flags: u32 = 0;
        /// In a [`ClassicLayer`], an offset in the emitter's frame. Default: zero.
        pub position: [i32; 3];
        /// In 4096ths, and taken as given. A [`ClassicLayer`] replaces it.
        pub direction: [i32; 3] = [0, -4096, 0], in -32_767.0..=32_767.0;
        /// Unless this is set, a [`ClassicLayer`] with a `speed_modulus` has no limit.
        pub speed: i32 = 0, in -32_767.0..=32_767.0;
        /// Half the width and height. Default: zero.
        pub half_size: [i32; 2];
        /// How far ahead it feels for a hit.
        pub radius: i32 = 0;
        /// What each half size gains in 64 ticks.
        pub growth: i32 = 0;
        /// How long it waits before it flies.
        pub delay_ms: i32 = 0;
        /// How long it flies; 0 for no end.
        pub life_ms: i32 = 0;
        /// In 4096ths.
        pub bounce: i32 = 0;
        /// In 4096ths of a turn a second.
        pub spin: i32 = 0, in -1e7..=1e7;
        /// In 4096ths. Its x turns a sprite's roll. Default: zero, so that nothing turns.
        pub spin_axis: [i32; 3], in -32_767.0..=32_767.0;
        /// For the kinds that take one. 128 leaves a texture as it is.
        pub colour: [u8; 3] = [255; 3];
        /// `0x2000000` turns blending on, and `0x600000` picks the mode.
        pub face_word: u32 = 0xc080_0000;
        /// Any but 0 sets the flag that damages.
        pub damage: u32 = 0;
        /// For the still kinds, and for any that cannot get a sequence record.
        pub sprite: Option<Sprite>;
        /// For the animated kinds.
        pub sequence: Option<Sequence>;
        /// For the model kinds, in whole units.
        pub model: Option<OwnedMesh>;
        /// Fired at each hit that turns it or ends it, toward the surface's normal.
        pub on_hit: Option<Effect>;
        /// Fired where it ends.
        pub on_end: Option<Effect>;
        /// Comes back in events. A [`ClassicLayer`] replaces it.
        pub tag: u64 = 0;
    }
}

impl ClassicLaunch {
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.check_ranges()?;
        self.sprite.as_ref().map_or(Ok(()), Sprite::check)
    }
}

definition! {
    /// A burst of flights under classic rules, made as the original's presets make theirs.
    ///
    /// For each flight the effect's own stream gives the sprite's draw and then the speed's, and the
    /// shared direction stream gives the cone's two. A draw that is not needed is not taken.
    #[derive(Clone, Debug)]
    pub struct ClassicLayer: Default + Check + Digest + Store + Keys {
        /// What each flight is like.
        pub launch: ClassicLaunch, key none;
        /// How many are launched.
        pub count: u32 = 1, in 0.0..=1024.0;
        /// The axis of the cone. `toward` is the way that the effect is fired.
        pub aim: Aim = Aim::Toward;
        /// The least and greatest tilt from the aim, with 4096 to a turn. Default: none, so no draws.
        pub cone: Option<[i32; 2]>, key none;
        /// With this `m`, the speed is the lesser of `r % m` and `speed`.
        pub speed_modulus: Option<u16>, in 1.0..=65_535.0;
        /// With two or more, each flight takes number `r % len`. Default: none, so the launch's.
        pub sprites: Vec<Sprite>, key none;
        /// The state that the effect's stream is given each time that it is fired.
        pub reset_stream: Option<u32>;
    }
}

impl ClassicLayer {
    /// Settles the default that depends on another field.
    pub(crate) fn resolve(&mut self) {
        if self.speed_modulus.is_some() && !self.launch.is_set("speed") {
            self.launch.speed = i16::MAX.into();
        }
        self.launch.given = Given::ALL;
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.check_ranges()?;
        for offset in self.launch.position {
            in_range("an offset", offset, -1e8, 1e8)?;
        }
        self.sprites.iter().try_for_each(Sprite::check)?;
        self.launch.check()
    }
}
