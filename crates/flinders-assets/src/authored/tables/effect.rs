//! The tables of an effect file.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::{Axis, Either, OneOrMore, VERSIONS};
use crate::authored::schema::KeysOf;

const SHORT: RangeInclusive<f64> = -32_767.0..=32_767.0;
const WORD: RangeInclusive<f64> = 0.0..=u32::MAX as f64;
const LENGTH: RangeInclusive<f64> = 0.0..=1e6;
const MILLISECONDS: RangeInclusive<f64> = 0.0..=86_400_000.0;

type Sprites = OneOrMore<Either<String, SpriteTable>>;

tables! {
    EffectFileTable as "effect file" {
        /// The version of the file's format.
        version: u32, in VERSIONS;
        /// Chooses its random streams. Default: the file's name, with no extension.
        name: Option<String>;
        /// More effects, which this file can use by name.
        effect: Option<BTreeMap<String, EffectTable>>;
        /// What `flinders effect` and the player put round it. A game does not use it.
        preview: Option<PreviewTable>;
        ..own: EffectTable;
    }

    PreviewTable as "preview" {
        /// How far above the floor it is fired, in metres. Default: 0.6, or less so that its decals reach.
        height: Option<f32>, in 0.0..=1000.0;
        /// The direction that it is fired in. Default: up.
        toward: Option<[f32; 3]>, in -1000.0..=1000.0;
        /// Puts a wall that faces +z this many metres behind it.
        wall: Option<f32>, in 0.0..=1000.0;
        /// A built-in model or a model file, which carries it.
        holder: Option<String>;
        /// Where it comes from, in metres from the holder's origin. Default: zero.
        offset: Option<[f32; 3]>, in -1000.0..=1000.0;
        /// The holder turns this many degrees each way about y, and back, in this many seconds.
        swing: Option<[f32; 2]>, in 0.01..=3600.0;
        /// Another effect to fire on the floor, such as something for its forces to stir.
        with: Option<String>;
        /// It is stopped after this long. Default: it runs its course.
        seconds: Option<f32>, in 0.0..=86_400.0;
        /// Whether pictures under classic rules show it fired in every step. Default: false.
        classic_each_step: Option<bool>;
    }

    EffectTable as "effect" {
        /// What it throws under modern rules, in metres, seconds and degrees.
        layer: Option<OneOrMore<LayerTable>>;
        /// What it throws under classic rules, in whole numbers.
        classic: Option<OneOrMore<ClassicTable>>;
        /// What it leaves on surfaces.
        decal: Option<OneOrMore<DecalTable>>;
        /// Trails, sweeps, beams and rings that go with its emitter.
        ribbon: Option<OneOrMore<RibbonTable>>;
        /// Forces that it places in the world while it runs.
        force: Option<OneOrMore<ForceTable>>;
        /// What throws the debris round it, as it is fired.
        blast: Option<OneOrMore<BlastTable>>;
        ..declared: KeysOf<flinders::EffectDef>;
    }

    DecalTable as "decal" {
        /// Built-in art, a picture or an Aseprite sheet. From a list, each picks one. Default: plain white.
        sprite: Option<Sprites>;
        ..declared: KeysOf<flinders::Decal>;
    }

    RibbonTable as "ribbon" {
        /// Built-in art, a picture or an Aseprite sheet, with its head at the left. Default: plain white.
        sprite: Option<Sprites>;
        ..declared: KeysOf<flinders::Ribbon>;
    }

    ForceTable as "force" {
        ..declared: KeysOf<flinders::Force>;
    }

    BlastTable as "blast" {
        ..declared: KeysOf<flinders::Blast>;
    }

    LayerTable as "layer" {
        /// Built-in art, a picture or an Aseprite sheet. From a list, each flight picks one.
        sprite: Option<Sprites>;
        /// A built-in model or a model file. From a list, each flight picks one.
        model: Option<OneOrMore<String>>;
        /// Which axis of a model file is up. Default: y.
        up: Option<Axis>;
        /// A built-in model or a model file, on whose triangles they start.
        emit_model: Option<String>;
        /// A ribbon behind each.
        trail: Option<RibbonTable>;
        /// Forces that move only these flights.
        force: Option<OneOrMore<ForceTable>>;
        ..declared: KeysOf<flinders::Layer>;
    }

    ClassicTable as "classic layer" {
        /// The raw flag word: kind, gravity, fade, collisions and endings.
        flags: u32, in WORD;
        /// The greatest tilt from the aim, or the least and greatest, with 4096 to a turn. Default: none, so no draws.
        cone: Option<Either<i32, [i32; 2]>>, in 0.0..=4096.0;
        /// The speed, or with `speed_modulus` the most that it can be. Default: 0, or with a modulus no limit.
        speed: Option<i32>, in SHORT;
        /// Where each starts, in the emitter's frame. Default: zero.
        offset: Option<[i32; 3]>, in -1e6..=1e6;
        /// Both the half size and the radius. Default: 0.
        size: Option<i32>, in LENGTH;
        /// Half the width and height. Default: the size.
        half_size: Option<Either<i32, [i32; 2]>>, in LENGTH;
        /// How far ahead it feels for a hit. Default: the size.
        radius: Option<i32>, in LENGTH;
        /// What each half size gains in 64 ticks. Default: 0.
        growth: Option<i32>, in SHORT;
        /// How long each waits before it flies. Default: 0.
        delay_ms: Option<i32>, in MILLISECONDS;
        /// How long each flies; 0 for no end. Default: 0.
        life_ms: Option<i32>, in MILLISECONDS;
        /// In 4096ths. Default: 0.
        bounce: Option<i32>, in SHORT;
        /// In 4096ths of a turn a second. Default: 0.
        spin: Option<i32>, in -1e7..=1e7;
        /// In 4096ths. Its x turns a sprite's roll. Default: zero, so that nothing turns.
        spin_axis: Option<[i32; 3]>, in SHORT;
        /// For kinds 1, 7, 9, 10 and 11. 128 leaves a sprite as it is. Default: 255.
        colour: Option<[u8; 3]>;
        /// 0x2000000 turns blending on, and 0x600000 picks the mode. Default: opaque.
        face_word: Option<u32>, in WORD;
        /// Any but 0 sets the flag that damages. Default: 0.
        damage: Option<u32>, in WORD;
        /// Built-in art, a picture or an Aseprite sheet. From a list, each flight picks one.
        sprite: Option<Sprites>;
        /// For kinds 1, 2 and 4: a built-in model or a model file.
        model: Option<String>;
        /// Which axis of a model file is up. Default: y.
        up: Option<Axis>;
        /// Whole units in one of the model's. Default: 1 for a TMD, else 1024.
        model_scale: Option<f32>, in 1e-6..=1e6;
        /// An effect to fire at each hit, toward the surface's normal.
        on_hit: Option<String>;
        /// An effect to fire where a flight ends.
        on_end: Option<String>;
        ..declared: KeysOf<flinders::ClassicLayer>;
    }

    #[derive(Default)]
    SpriteTable as "sprite" {
        /// A picture, an Aseprite file or its JSON.
        file: Option<String>;
        /// The name of built-in art.
        art: Option<String>;
        /// How many frames there are across a picture. Default: 1.
        columns: Option<u32>, in 1.0..=16_384.0;
        /// How many frames there are down a picture. Default: 1.
        rows: Option<u32>, in 1.0..=16_384.0;
        /// How many of the grid's cells are frames. Default: all.
        frames: Option<u32>, in 1.0..=65_535.0;
        /// The Aseprite tag to play. Default: every frame.
        tag: Option<String>;
        /// Shows only this frame, counted from 0.
        frame: Option<usize>, in 0.0..=65_534.0;
        /// How long each frame shows. Default: as the sheet says, or 100.
        frame_ms: Option<u32>, in 1.0..=3_600_000.0;
        /// Whether it starts again after the last frame. Default: as the tag or the art says, or true.
        r#loop: Option<bool>;
        /// Whether the frames are stills, of which each flight picks one. Default: as the art says.
        variants: Option<bool>;
        /// Multiplies the pixels. 0.5 undoes the classic colour 255. Default: 1.
        brightness: Option<f32>, in 0.0..=16.0;
    }
}
