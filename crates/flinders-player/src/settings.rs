use flinders::Rules;
use flinders_assets::CircuitDef;
use flinders_demo::DemoRaceDef;
use flinders_render::Look;

/// How a [`Player`](crate::Player) starts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The picture's width and height, with the bar of buttons. Default: 960 by 600.
    pub size: [u32; 2],
    /// Whether the host has buttons of its own, and shows warnings and mistakes itself. The picture then
    /// has none of them. Default: no.
    pub embedded: bool,
    /// Default: fast.
    pub look: Look,
    /// How many threads draw each frame. Default: 1.
    pub threads: usize,
    /// Default: no.
    pub paused: bool,
    /// Default: a scene's own, or else modern.
    pub rules: Option<Rules>,
    /// Added to a scene's own. Default: 0.
    pub seed: u64,
    /// What the first file is to be played as. Default: what it seems to be.
    pub kind: Option<Kind>,
    /// A race's cars, laps, mishaps and countdown. Default: eight cars, two laps and three seconds.
    pub race: DemoRaceDef,
    /// Which of a track's paths to race on.
    pub track: CircuitDef,
}

impl Default for Settings {
    fn default() -> Self {
        let mut race = DemoRaceDef::default();
        race.countdown = 3;
        let (embedded, paused, rules, seed, kind, track) = Default::default();
        Self { size: [960, 600], embedded, look: Look::Fast, threads: 1, paused, rules, seed, kind, race, track }
    }
}

/// What a file is played as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A scene, or an effect that fires again and again.
    Scene,
    /// A model to smash.
    Model,
    /// A track to race on.
    Track,
}
