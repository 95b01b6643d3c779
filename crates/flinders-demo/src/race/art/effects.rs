use flinders::{Blend, Curve, Effect, EffectDef, Error, Layer, LayerLook, Meets, Sequence, Sprite, Texture};

#[derive(Debug)]
pub(in crate::race) struct Effects {
    pub sparks: Effect,
    pub blast: Effect,
    pub scrape: Effect,
    pub smoke: Effect,
    pub splash: Effect,
    /// Where a car was, when it is put back.
    pub puff: Effect,
}

/// A white disc, a little darker towards its lower right.
fn disc() -> Result<LayerLook, Error> {
    const SIDE: i32 = 32;
    let pixels = (0..SIDE * SIDE).flat_map(|index| {
        let (x, y) = (2 * (index % SIDE) + 1 - SIDE, 2 * (index / SIDE) + 1 - SIDE);
        let (light, alpha) = ((240 - x - y).min(255) as u8, (SIDE * SIDE - x * x - y * y).clamp(0, 255) as u8);
        [light, light, light, alpha]
    });
    let texture = Texture::new(SIDE as u32, SIDE as u32, pixels.collect())?;
    Ok(LayerLook::Sprites(vec![Sequence::new([(Sprite::new(texture), 1000)], false)?]))
}

impl Effects {
    pub(super) fn new() -> Result<Self, Error> {
        let round = Layer::default().look(disc()?);
        let swell = || Curve::new([(0.0, [0.4]), (0.25, [1.0]), (1.0, [0.0])]);
        let sparks =
            round.clone().blend(Blend::Add).colours(vec![[255, 220, 120, 255], [255, 150, 50, 255]]).size(0.03..=0.06);
        let sparks =
            sparks.cone(10.0..=85.0).speed(3.0..=9.0).inherit(0.6..=0.9).gravity(1.0).life(0.25..=0.6).streak(0.02);
        let sparks = sparks.meets(Meets::Level).bounce(0.5).friction(0.1);
        let cloud = round.clone().size_curve(swell()).cone(0.0..=90.0).scatter(0.0..=0.6).drag(2.0).gravity(-0.25);
        let smoke =
            cloud.clone().colours(vec![[92, 92, 100, 200], [140, 140, 148, 200]]).size(0.3..=0.55).life(0.7..=1.2);
        let fire =
            cloud.clone().colours(vec![[255, 236, 130, 255], [255, 160, 40, 255], [250, 96, 30, 255]]).inherit(0.9);
        let white = [[255, 255, 255, 235], [206, 236, 255, 235]];
        let spray = round.colours(white.to_vec()).size_curve(swell()).gravity(1.0).scatter(0.0..=1.2);
        let effect = |name: &str, layers: Vec<Layer>| {
            Effect::new(layers.into_iter().fold(EffectDef::default().name(name), EffectDef::layer))
        };
        Ok(Self {
            sparks: effect("race sparks", vec![sparks.clone().count(22.0)])?,
            blast: effect(
                "race blast",
                vec![
                    fire.count(9.0).speed(1.0..=5.0).size(0.35..=0.7).life(0.25..=0.45),
                    smoke.clone().count(6.0).speed(1.0..=3.0).inherit(0.6),
                ],
            )?,
            scrape: effect("race scrape", vec![sparks.count(9.0).scatter(0.0..=0.1), smoke.clone().inherit(0.4)])?,
            smoke: effect("race smoke", vec![smoke.speed(0.5..=1.5)])?,
            splash: effect(
                "race splash",
                vec![
                    spray.clone().count(26.0).cone(0.0..=14.0).speed(7.0..=15.0).size(0.4..=0.9).life(0.9..=1.5),
                    spray.count(24.0).cone(45.0..=60.0).speed(5.0..=8.0).size(0.3..=0.6).life(0.6..=0.9),
                ],
            )?,
            puff: effect(
                "race puff",
                vec![cloud.colours(white.to_vec()).count(14.0).speed(2.0..=6.0).size(0.5..=0.9).life(0.4..=0.7)],
            )?,
        })
    }
}
