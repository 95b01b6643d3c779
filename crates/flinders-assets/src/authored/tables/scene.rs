//! The tables of a scene file.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use flinders::keys::Colour;

use super::effect::EffectTable;
use super::substance::SubstanceTable;
use super::{Axis, Either, OneOrMore, VERSIONS};
use crate::authored::effect::LONGEST_CHAIN;
use crate::authored::schema::{KeysOf, colour};

const DAY: f64 = 86_400.0;
const SECONDS: RangeInclusive<f64> = 0.0..=DAY;
const COORDINATE: RangeInclusive<f64> = -1e9..=1e9;
const DEGREES: RangeInclusive<f64> = -36_000.0..=36_000.0;
const LENGTH: RangeInclusive<f64> = 1e-6..=1e9;

type Point = [f32; 3];
pub(in crate::authored) type OneOrThree = Either<f32, [f32; 3]>;
type Effects = OneOrMore<Either<String, FiringTable>>;

choices! {
    Sky { Dusk, Night, Day }
    RulesName { Modern, Classic }
    Shape { Cuboid, Dodecahedron, Domino, Polygon, Sphere }
    SolidName { Box, Mesh, Nothing }
    On { Click, Touch, Stand, Destroyed, Shatter, Time }
    ViewName { Reconstruction, World }
}

#[derive(serde::Deserialize, schemars::JsonSchema)]
#[schemars(inline)]
pub(in crate::authored) struct Swing(
    #[schemars(range(min = -360, max = 360))] pub f32,
    #[schemars(range(min = 0.01, max = DAY))] pub f32,
);

tables! {
    SceneFileTable as "scene" {
        /// The version of the file's format.
        version: u32, in VERSIONS;
        /// How long a run lasts. Default: until 4 s after the last thing that has a time.
        seconds: Option<f64>, in SECONDS;
        /// The background. Default: dusk.
        sky: Option<Sky>;
        /// The height of endless flat ground, or false. Default: 0.
        floor: Option<Either<f32, bool>>, in COORDINATE;
        /// What a click does to a structure.
        shot: Option<ShotTable>;
        /// The settings of the simulation.
        world: Option<WorldTable>;
        /// Where it is seen from. Default: one that shows every object and effect.
        camera: Option<CameraTable>;
        /// Models and shapes that never move or break.
        level: Option<OneOrMore<LevelTable>>;
        /// How every object breaks, unless it says otherwise.
        r#break: Option<BreakTable>;
        /// Models and shapes that may move, break and have triggers.
        object: Option<OneOrMore<ObjectTable>>;
        /// Things that happen together.
        trigger: Option<OneOrMore<TriggerTable>>;
        /// Robots that collect fragments, under modern rules.
        robot: Option<OneOrMore<RobotTable>>;
        /// Who touches things and stands on them.
        player: Option<PlayerTable>;
        /// What the player does in `flinders run`.
        script: Option<OneOrMore<CueTable>>;
        /// More effects, which this file can use by name.
        effect: Option<BTreeMap<String, EffectTable>>;
        /// More substances, which this file and its models can use by name.
        substance: Option<BTreeMap<String, SubstanceTable>>;
    }

    WorldTable as "world" {
        /// Which rules to follow. Default: modern.
        rules: Option<RulesName>;
        /// How many effects in a row flights may start. Default: 4.
        chain_depth: Option<u32>, in 0.0..=f64::from(LONGEST_CHAIN - 1);
        ..declared: KeysOf<flinders::WorldDef>;
    }

    CameraTable as "camera" {
        /// Where it is.
        eye: Point, in COORDINATE;
        /// What is in the middle of the picture.
        target: Point, in COORDINATE;
        /// Degrees from the bottom of the picture to the top. Default: 40.
        fov: Option<f32>, in 1.0..=150.0;
    }

    LevelTable as "level" {
        /// A built-in model, or a glTF, OBJ or TMD file.
        model: Option<String>;
        /// Which axis of a model file is up. Default: y.
        up: Option<Axis>;
        /// A shape, in place of a model.
        shape: Option<Shape>;
        /// A cuboid's sides, a domino's height, or another shape's diameter. Default: a metre.
        size: Option<OneOrThree>, in LENGTH;
        /// How many sides a regular polygon has. Default: 6.
        sides: Option<u16>, in 3.0..=1000.0;
        /// The corners of any other polygon, in order.
        corners: Option<Vec<Point>>, in COORDINATE;
        /// The pips on each half of a domino. Default: [3, 5].
        pips: Option<[u8; 2]>, in 0.0..=9.0;
        /// Multiplies its colours. A shape is otherwise white.
        #[serde(default)]
        #[schemars(schema_with = "colour")]
        colour: Option<Colour>;
        /// Where a model's origin or a shape's centre is. Default: zero.
        at: Option<Point>, in COORDINATE;
        /// The same, but its lowest corner is put at this height.
        stand_at: Option<Point>, in COORDINATE;
        /// Degrees about y, or about x, y and z. Default: 0.
        turn: Option<OneOrThree>, in DEGREES;
        /// One factor, or one for each of its own axes. Default: 1.
        scale: Option<OneOrThree>, in LENGTH;
        /// What flights hit. Default: box, or in the level mesh.
        solid: Option<SolidName>;
    }

    MorphTable as "morph" {
        /// The weights of the model's morph targets. Default: the model's own.
        weights: Option<Vec<f32>>, in -100.0..=100.0;
        /// A weight animation to play, by name or number, or false. Default: the first, unless `weights` is given.
        animation: Option<Either<String, Either<u32, bool>>>, in 0.0..=65_535.0;
        /// Multiplies the animation's pace. Default: 1.
        animation_speed: Option<f32>, in -1000.0..=1000.0;
        /// Whether the animation starts again at its end. Default: true.
        r#loop: Option<bool>;
    }

    ObjectTable as "object" {
        /// What triggers and the script call it.
        name: Option<String>;
        /// What its turn gains each second. Default: 0.
        spin: Option<OneOrThree>, in DEGREES;
        /// [degrees, seconds]: it turns to and fro about y.
        swing: Option<Swing>;
        /// The damage that it can take. With no `destroyed` trigger it then shatters.
        health: Option<u32>, in 1.0..=u32::MAX.into();
        /// The second at which it shatters by itself.
        fuse: Option<f64>, in SECONDS;
        /// Whether a click shatters it. Default: false.
        explosive: Option<bool>;
        /// Effects to fire when it shatters.
        effects: Option<Effects>;
        /// A cue to report when it shatters.
        sound: Option<String>;
        /// Short for the same key in its `break`.
        made_of: Option<String>;
        /// How it is cut, and how its pieces fly.
        r#break: Option<BreakTable>;
        /// True, or a table: it loses only what is hit, and a click shoots it. Default: false.
        structure: Option<Either<bool, StructureTable>>;
        /// Triggers that watch this object.
        trigger: Option<OneOrMore<ObjectTriggerTable>>;
        ..body: LevelTable;
        ..morph: MorphTable;
    }

    StructureTable as "structure" {
        /// Boxes in the model's coordinates, each by two corners: the pieces that reach into one are anchored.
        anchors: Option<Vec<[Point; 2]>>, in COORDINATE;
        ..declared: KeysOf<flinders::StructureDef>;
    }

    ShotTable as "shot" {
        ..declared: KeysOf<flinders::Blow>;
    }

    BreakTable as "break" {
        /// A substance: built in, one of this file's own, or a file. Default: what the model says.
        made_of: Option<String>;
        /// A picture that tiles over the inside. Default: a grain that suits the substance.
        inside_picture: Option<String>;
        /// An effect to fire where a piece hits something.
        on_hit: Option<String>;
        ..cut: KeysOf<flinders::CutDef>;
        ..throw: KeysOf<flinders::ShatterDef>;
    }

    ObjectTriggerTable as "object trigger" {
        /// What sets it off. Default: time.
        on: Option<On>;
        /// The second at which it fires. Default: 0.
        time: Option<f64>, in SECONDS;
        /// The seconds between repeats. Default: no repeats.
        every: Option<f64>, in 0.001..=DAY;
        /// Whether it fires only the first time. Default: false.
        once: Option<bool>;
        /// true to shatter its own object, or the names of objects.
        shatter: Option<Either<bool, OneOrMore<String>>>;
        /// Effects to fire: presets, this file's own, or files.
        effects: Option<Effects>;
        /// A cue to report.
        sound: Option<String>;
        /// Where the effects and the sound are. Default: the middle of its object, or else zero.
        at: Option<Point>, in COORDINATE;
        ..morph: MorphTable;
    }

    TriggerTable as "trigger" {
        /// The name of the object that it watches.
        object: Option<String>;
        ..rest: ObjectTriggerTable;
    }

    FiringTable as "firing" {
        /// A preset, one of this file's own, or a file.
        effect: String;
        /// A place of its own, which no object moves. Default: the trigger's.
        at: Option<Point>, in COORDINATE;
        /// From the object's origin, along its axes. Default: to its middle.
        offset: Option<Point>, in COORDINATE;
        /// The direction to throw in, along the same axes. Default: [0, 1, 0].
        toward: Option<Point>, in COORDINATE;
        /// Makes it larger or smaller under modern rules. Default: 1.
        scale: Option<f32>, in 0.001..=1000.0;
        /// Whether its bursts fire in every step. Default: false.
        each_step: Option<bool>;
        /// It is stopped after this long. Default: it runs its course.
        seconds: Option<f64>, in SECONDS;
        /// The point in the scene at which its beams end.
        target: Option<Point>, in COORDINATE;
        /// As its object shatters, one rides each of this many of the largest pieces. Default: 0.
        on_pieces: Option<u32>, in 0.0..=1000.0;
    }

    RobotTable as "robot" {
        /// Where it starts. It drops to the ground below. Default: zero.
        at: Option<Point>, in COORDINATE;
        /// What it looks like, in metres and facing +z. Default: the built-in robot.
        model: Option<String>;
        /// Which axis of a model file is up. Default: y.
        up: Option<Axis>;
        ..declared: KeysOf<flinders::RobotDef>;
    }

    PlayerTable as "player" {
        /// Where its feet start in a run. Default: nowhere, until the script walks.
        at: Option<Point>, in COORDINATE;
        /// What a run shows, in metres and facing +z. Default: nothing.
        model: Option<String>;
        /// Which axis of a model file is up. Default: y.
        up: Option<Axis>;
        /// Of its body, in metres. Default: 0.35.
        radius: Option<f32>, in 0.0..=100.0;
        /// Of its body, in metres. Default: 1.6.
        height: Option<f32>, in 0.0..=100.0;
    }

    CueTable as "cue" {
        /// Seconds into the run, whose clock goes on while the world is paused.
        time: f64, in SECONDS;
        /// How long the walk, the camera's move and the collecting take. Default: 0.
        seconds: Option<f64>, in SECONDS;
        /// Clicks from the camera on an object, by its name, or towards a point.
        click: Option<Either<String, Point>>, in COORDINATE;
        /// Walks straight to this point.
        walk: Option<Point>, in COORDINATE;
        /// Collects this many fragments at rest, the oldest first.
        collect: Option<u32>, in 0.0..=16e6;
        /// Switches to the reconstruction, or back.
        view: Option<ViewName>;
        /// Moves the camera here.
        camera: Option<CameraTable>;
        /// Words to show from now on.
        caption: Option<String>;
    }
}
