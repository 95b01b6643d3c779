//! What a scene is made of. Lengths are in the scene's units with +y up, under either set of rules.

use std::sync::Arc;

use flinders::{Blow, CutDef, Effect, Mesh, MorphDef, RobotDef, ShatterDef, StructureDef, WorldDef};

/// A level, the things in it and what sets them off. A [`Game`](crate::Game) plays it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scene {
    /// The rules, the seed and the other settings of its world.
    pub world: WorldDef,
    /// Default: one that shows everything.
    pub camera: Option<View>,
    /// What to draw behind it.
    pub backdrop: Backdrop,
    /// The height of endless flat ground. Default: none.
    pub floor: Option<f32>,
    /// What never moves or breaks.
    pub level: Vec<Body>,
    /// What may move and break. Each one's tag in the world is its index plus 1.
    pub objects: Vec<Prop>,
    /// Left out under classic rules, where nothing can be collected.
    pub robots: Vec<RobotDef>,
    /// Those that fire in the same step do so in this order.
    pub triggers: Vec<Trigger>,
    /// Who touches things and stands on them.
    pub player: Player,
    /// What a click does to a structure.
    pub shot: Blow,
    /// The input of a [`Round`](crate::Round), in order of time.
    pub script: Vec<Cue>,
    /// How long a round lasts. Default: until a little after the last thing that has a time.
    pub seconds: Option<f64>,
}

/// Where a camera is, and what it looks at.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct View {
    /// Where it is.
    pub eye: [f32; 3],
    /// What is in the middle of the picture.
    pub target: [f32; 3],
    /// From the bottom of the picture to the top. Default: 40.
    pub fov_degrees: f32,
}

impl View {
    /// From an eye to a target.
    pub fn new(eye: [f32; 3], target: [f32; 3]) -> Self {
        Self { eye, target, fov_degrees: 40.0 }
    }
}

/// The sky, and the colours of the floor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Backdrop {
    /// Slate blue.
    #[default]
    Dusk,
    /// Nearly black.
    Night,
    /// A blue sky over grass.
    Day,
}

/// A model, somewhere.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Body {
    /// Its shape and look.
    pub mesh: Mesh,
    /// Where the model's origin is. Default: zero.
    pub at: [f32; 3],
    /// Degrees about x, y and z. The turn about z comes first, then x, then y. Default: zero.
    pub turn: [f32; 3],
    /// Above 0, along the model's own axes. Default: 1.
    pub scale: [f32; 3],
    /// Default: the mesh.
    pub solid: Solid,
}

impl Body {
    /// A model as it was made.
    pub fn new(mesh: &Mesh) -> Self {
        Self { mesh: mesh.clone(), at: [0.0; 3], turn: [0.0; 3], scale: [1.0; 3], solid: Solid::Mesh }
    }
}

/// What flights meet of a [`Body`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solid {
    /// Nothing.
    Nothing,
    /// The box around it, which whatever starts inside can leave.
    Box,
    /// Its triangles.
    Mesh,
}

/// One of a scene's objects.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Prop {
    /// For people. Default: empty.
    pub name: String,
    /// Its model, and where that starts.
    pub body: Body,
    /// What its turn gains each second. Default: zero.
    pub spin: [f32; 3],
    /// It turns this many degrees each way about y, and back, in this many seconds. Default: none.
    pub swing: Option<[f32; 2]>,
    /// The damage that it can take. With no [`When::Destroyed`] trigger, it then shatters. Default: no limit.
    pub health: Option<u32>,
    /// The second at which it shatters by itself. Default: none.
    pub fuse: Option<f64>,
    /// Whether a click shatters it. Default: no.
    pub explosive: bool,
    /// How it is cut under modern rules.
    pub cut: CutDef,
    /// How its pieces fly.
    pub shatter: ShatterDef,
    /// Default: none.
    pub morph: Option<MorphDef>,
    /// Under modern rules, has it lose only what is hit. A click then shoots it, unless it is explosive. Default: none.
    pub structure: Option<StructureDef>,
}

impl Prop {
    /// An object that does nothing yet.
    pub fn new(body: Body) -> Self {
        let (name, spin, swing, health, fuse, explosive, cut, shatter, morph, structure) = Default::default();
        Self { name, body, spin, swing, health, fuse, explosive, cut, shatter, morph, structure }
    }
}

/// What sets a [`Trigger`] off. An object is named by its index in [`Scene::objects`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum When {
    /// This second, unless the trigger's object has gone.
    Time(f64),
    /// A click on its object.
    Click,
    /// The player coming into contact with its object.
    Touch,
    /// The player stepping on to its object.
    Stand,
    /// Damage using up its object's health.
    Destroyed,
    /// Its object shattering, for any reason.
    Shatter,
}

/// Things that happen together.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trigger {
    /// What sets it off.
    pub when: When,
    /// The object that it watches, and where its effects and sound are placed.
    pub object: Option<usize>,
    /// For a time, the seconds between repeats. Default: no repeats.
    pub every: Option<f64>,
    /// Whether it fires only the first time. Default: no.
    pub once: bool,
    /// The objects that it shatters.
    pub shatter: Vec<usize>,
    /// The effects that it fires.
    pub effects: Vec<Firing>,
    /// A cue to report. Default: none.
    pub sound: Option<Arc<str>>,
    /// Where the effects and the sound are. Default: the middle of its object, or else zero.
    pub at: Option<[f32; 3]>,
    /// Replaces its object's morph. Default: none.
    pub morph: Option<MorphDef>,
}

impl Trigger {
    /// A trigger that does nothing yet.
    pub fn new(when: When, object: Option<usize>) -> Self {
        let (every, once, shatter, effects, sound, at, morph) = Default::default();
        Self { when, object, every, once, shatter, effects, sound, at, morph }
    }
}

/// An effect, as a trigger fires it. On an object, it follows that object for as long as it throws.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Firing {
    /// What is fired.
    pub effect: Effect,
    /// A place of its own, which no object moves. Default: the trigger's.
    pub at: Option<[f32; 3]>,
    /// From the object's origin, along the object's axes. Default: to its middle.
    pub offset: Option<[f32; 3]>,
    /// Along the same axes. Default: +y.
    pub toward: [f32; 3],
    /// Makes it larger or smaller under modern rules. Default: 1.
    pub scale: f32,
    /// Whether its bursts fire in every step. Default: no.
    pub each_step: bool,
    /// Whether they do so under classic rules, whatever `each_step` says. Default: no.
    pub classic_each_step: bool,
    /// It is stopped after this long. Default: it runs its course.
    pub seconds: Option<f64>,
    /// The point in the scene at which its beams end. Default: none, so each has its own.
    pub target: Option<[f32; 3]>,
    /// If its object shatters in the same step, one rides each of this many of the largest pieces, under modern rules.
    /// Default: 0.
    pub on_pieces: u32,
}

impl Firing {
    /// Upwards, once.
    pub fn new(effect: &Effect) -> Self {
        let (at, offset, each_step, classic_each_step, seconds, target, on_pieces) = Default::default();
        let (effect, toward) = (effect.clone(), [0.0, 1.0, 0.0]);
        Self { effect, at, offset, toward, scale: 1.0, each_step, classic_each_step, seconds, target, on_pieces }
    }
}

/// The player's body: upright, and standing on its position.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Player {
    /// Where a round starts it. Default: nowhere, until the script walks.
    pub at: Option<[f32; 3]>,
    /// In metres. Default: 0.35.
    pub radius: f32,
    /// In metres. Default: 1.6.
    pub height: f32,
    /// What a round shows, in metres and facing +z. Default: nothing.
    pub mesh: Option<Mesh>,
}

impl Default for Player {
    fn default() -> Self {
        Self { at: None, radius: 0.35, height: 1.6, mesh: None }
    }
}

/// What a scripted player does at one moment.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Cue {
    /// Seconds into the round, whose clock runs on while the world is paused.
    pub time: f64,
    /// How long the walk, the camera's move and the collecting take.
    pub seconds: f64,
    /// Clicks from the camera on this object: on its middle, unless that is a hole or is hidden.
    pub click: Option<usize>,
    /// Clicks from the camera towards this point.
    pub click_at: Option<[f32; 3]>,
    /// Walks straight to this point.
    pub walk: Option<[f32; 3]>,
    /// Collects this many fragments at rest, the oldest first.
    pub collect: u32,
    /// Switches to the reconstruction, or back.
    pub reconstruction: Option<bool>,
    /// Moves the camera here.
    pub camera: Option<View>,
    /// Words to show from now on.
    pub caption: Option<String>,
}
