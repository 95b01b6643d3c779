//! The substances that have names.

use alloc::format;

use super::{Pattern, Substance};
use crate::Span;

impl Substance {
    /// The words that [`named`](Self::named) knows.
    pub const NAMES: [&str; 6] = ["stone", "brick", "wood", "glass", "pottery", "flesh"];

    /// A built-in substance, such as `wood`. `hollow wood` and `solid pottery` say which it is to be.
    pub fn named(word: &str) -> Option<Self> {
        Self::named_among(word, &[])
    }

    /// The same, but some of one's own come before those that are built in.
    pub fn named_among(word: &str, own: &[Self]) -> Option<Self> {
        let find = |name: &str| {
            let built_in = [Self::stone, Self::brickwork, Self::wood, Self::glass, Self::pottery, Self::flesh];
            let index = || Self::NAMES.iter().position(|known| known.eq_ignore_ascii_case(name));
            let own = own.iter().find(|substance| substance.name.eq_ignore_ascii_case(name));
            own.cloned().or_else(|| Some(built_in[index()?]()))
        };
        find(word.trim()).or_else(|| {
            let (first, name) = word.trim().split_once([' ', '-', '_'])?;
            let hollow = ["solid", "hollow"].iter().position(|known| known.eq_ignore_ascii_case(first))? == 1;
            Some(find(name.trim())?.hollow(hollow))
        })
    }

    fn called(name: &str, bounce: f32, friction: f32) -> Self {
        let sounding = Self::default().break_sound(&format!("{name}-break")).hit_sound(&format!("{name}-hit"));
        sounding.name(name).bounce(Span::new(bounce * 0.8, bounce * 1.2)).friction(friction.into())
    }

    /// Irregular chunks, finer at the blow.
    pub fn stone() -> Self {
        let stone = Self::called("stone", 0.16, 0.8).pieces(56).density(2600.0).strength(2000.0);
        stone.core([216, 210, 198]).core_share(0.45).dust(1.0)
    }

    /// `brick`: courses of bricks, in ones and clumps.
    pub fn brickwork() -> Self {
        let brick = Self::called("brick", 0.14, 0.8).pattern(Pattern::Bricks).density(1900.0).strength(400.0);
        brick.core([214, 160, 128]).core_share(0.4).dust(1.2).dust_colour([204, 178, 160])
    }

    /// Splinters along the grain.
    pub fn wood() -> Self {
        let wood = Self::called("wood", 0.3, 0.6).pattern(Pattern::Splinters).density(600.0).strength(3000.0);
        wood.core([248, 218, 160]).core_share(0.65).dust(0.45).dust_colour([226, 204, 164])
    }

    /// Radial and ring cracks, right through a pane.
    pub fn glass() -> Self {
        let glass = Self::called("glass", 0.2, 0.4).pattern(Pattern::Shards).pieces(72).density(2500.0);
        glass.strength(1500.0).core([206, 244, 232]).core_share(0.7).dust_colour([235, 248, 255])
    }

    /// Curved, hollow sherds.
    pub fn pottery() -> Self {
        let pottery = Self::called("pottery", 0.24, 0.55).hollow(true).pieces(32).density(2000.0).strength(1200.0);
        pottery.core([232, 184, 140]).core_share(0.55).dust(0.5).dust_colour([222, 192, 164])
    }

    /// Limbs, at a skinned model's joints.
    pub fn flesh() -> Self {
        let flesh = Self::called("flesh", 0.06, 1.0).pattern(Pattern::Limbs).pieces(14).density(1050.0);
        flesh.strength(600.0).core([176, 30, 38]).core_share(0.92).dust(0.5).dust_colour([150, 16, 24])
    }
}
