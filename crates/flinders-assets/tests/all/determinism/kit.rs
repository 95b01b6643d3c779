//! The assets of the random game: something of every kind.

use flinders::track::{PathPoint, Track, TrackDef};
use flinders::{
    ClassicLaunch, ClassicLayer, Curve, CutDef, Effect, EffectDef, EndsOn, Error, Fracture, Layer, LayerLook, Material,
    Meets, Mesh, MorphAnimation, MorphTarget, MorphTrack, Morpher, Sequence, Sprite, Texture,
};
use flinders_assets::EffectFile;

pub(crate) struct Kit {
    /// How many of the world's units make a metre, and the sign of y upwards.
    pub metre: f32,
    pub up: f32,
    pub brick: Mesh,
    pub bricks: Fracture,
    pub ball: Fracture,
    pub wall: Fracture,
    pub swelling: Morpher,
    pub room: Mesh,
    pub flicker: Sequence,
    pub effects: Vec<Effect>,
    pub presets: Vec<Effect>,
    pub track: Track,
}

impl Kit {
    pub(crate) fn new(is_classic: bool) -> Result<Self, Error> {
        let (metre, up) = if is_classic { (256.0, -1.0) } else { (1.0, 1.0) };
        let texture = Texture::new(2, 2, (0..16).map(|index| 15 + 16 * index).collect())?;
        let frames = [0, 1].map(|left| (Sprite::new(texture.clone()).region([left, 0, 1, 2]), 70 + 30 * left));
        let (flicker, paint) = (Sequence::new(frames, true)?, Material::default().texture(texture));
        let brick = Mesh::cuboid([0.8 * metre, 0.5 * metre, 0.6 * metre])?.with_material(0, paint.clone())?;
        let ball = Mesh::sphere(0.4 * metre, 6)?.with_material(0, paint)?;
        let cut = |mesh, pieces| match is_classic {
            true => Fracture::classic(mesh, None, pieces),
            false => Fracture::new(mesh, &CutDef::default().pieces(pieces)),
        };
        let swell = MorphTarget::new(ball.vertices().map(|vertex| vertex.position.map(|value| value / 2.0)).collect());
        let breathe = MorphAnimation::new(vec![MorphTrack::new(vec![0.0, 0.3, 0.7], vec![0.0, 1.0, 0.0])]);
        let corners = [[0.0, 0.0, 0.0], [90.0, 0.0, 0.0], [40.0, 0.0, 70.0]];
        Ok(Self {
            metre,
            up,
            bricks: cut(&brick, 14)?,
            wall: Fracture::new(
                &Mesh::cuboid([1.2, 0.8, 0.2].map(|side| side * metre))?,
                &CutDef::default().pieces(16),
            )?,
            presets: EffectFile::presets().map(|(name, _)| EffectFile::load(name).unwrap().effect).collect(),
            swelling: Morpher::new(&ball, &[swell], &[breathe])?,
            ball: cut(&ball, 6)?,
            room: hills(metre, up)?,
            effects: effects(&flicker, &brick)?,
            track: Track::new(&TrackDef::circuit(corners.map(|corner| PathPoint::at(corner).width(12.0))))?,
            brick,
            flicker,
        })
    }
}

fn hills(metre: f32, up: f32) -> Result<Mesh, Error> {
    let point = |index: u32| [(index % 5) as f32 - 2.0, up * (index * 7 % 5) as f32 / 12.0, (index / 5) as f32 - 2.0];
    let points: Vec<_> = (0..25).map(|index| point(index).map(|value| value * 1.5 * metre)).collect();
    let cells = (0..19).filter(|cell| cell % 5 != 4);
    let triangles: Vec<_> =
        cells.flat_map(|cell| [[cell, cell + 5, cell + 1], [cell + 1, cell + 5, cell + 6]]).collect();
    Mesh::from_triangles(&points, &triangles)
}

fn effects(flicker: &Sequence, model: &Mesh) -> Result<Vec<Effect>, Error> {
    let sprites = || Layer::default().look(LayerLook::Sprites(vec![flicker.clone()]));
    let spray = || sprites().speed(1.0..=6.0).cone(0.0..=120.0).gravity(1.0).meets(Meets::Everything);
    let classic =
        |flags| ClassicLaunch::default().flags(flags).speed(60).radius(12).life_ms(500).sequence(flicker.clone());
    let burst = |launch, count| ClassicLayer::default().launch(launch).count(count).cone([0, 900]).speed_modulus(90);
    let effect = |name: &str, layer, classic_layer| {
        Effect::new(EffectDef::default().name(name).sound(name).layer(layer).classic_layer(classic_layer))
    };
    let puff = sprites().count(2.0).speed(0.5).drag(3.0).life(0.2).size_curve(Curve::new([(0.0, [0.2]), (1.0, [1.0])]));
    let puff = effect("puff", puff, burst(classic(0x1208), 1))?;
    let sparks = spray().count(12.0..=30.0).delay(0.0..=0.2).life(0.4..=2.5).drag(0.0..=1.0).hit_sound("tink");
    let pies = spray().count(5.0).ends_on(EndsOn::Hit).damage(3.0).on_hit(&puff).on_end(&puff);
    let rubble = spray().count(6.0).look(LayerLook::Models(vec![model.clone()])).spin(100.0..=700.0).life(3.0);
    let fountain = sprites().rate(45.0).every(0.4).duration(1.5).speed(3.0).inherit(0.5).gravity(0.5).life(0.6);
    Ok(vec![
        effect("sparks", sparks, burst(classic(0x401_0707).bounce(2000).delay_ms(70), 6))?,
        effect("pies", pies, burst(classic(0x203_0809).damage(3).on_hit(&puff).on_end(&puff), 3))?,
        effect("rubble", rubble, burst(classic(0x101_0701).model(model.clone()).spin(3000), 3))?,
        effect("fountain", fountain, burst(classic(0x2103).growth(40), 2))?,
    ])
}
