//! One model with no scene, made ready to smash: upright, at its real size, and thrown to suit that.

use std::path::Path;

use flinders::{Mesh, MorphDef, ShatterDef, Span, StructureDef};
use flinders_assets::Model;
use flinders_scene::{Body, Prop, Scene, Smash, Solid, Units, View};
use glam::Vec3;

use crate::Error;
use crate::content::stem;

/// When the script of a [`LoneModel::scene_file`] clicks, and how long it goes on for a model of the usual size.
const CLICK_SECONDS: f32 = 0.5;
const SETTLING_SECONDS: f32 = 3.5;
/// The most faces of a wall, a pane or a pillar.
const PLAIN_FACES: u32 = 160;
/// From what the camera looks at to its eye, in diagonals of the model.
const CAMERA_OFFSET: Vec3 = Vec3::new(1.17, 0.83, 2.25);

/// A model that is played by itself: by `flinders shatter`, in the window or on the page.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LoneModel {
    /// As it was read.
    pub model: Model,
    /// Its mesh in the pose that the file gives it.
    pub shown: Mesh,
    /// How large it is.
    pub units: Units,
}

impl LoneModel {
    /// Its units are [guessed](Units::guess) unless they are given.
    pub fn new(model: Model, units_per_metre: Option<f32>) -> Result<Self, Error> {
        let shown = model.shown().map_err(|cause| Error::unplayable(&model.files[0], cause))?;
        let units = units_per_metre.map_or(Units::guess(diagonal(&shown), model.y_down), Units::given);
        Ok(Self { model, shown, units })
    }

    /// What to tell the user if the units are a guess, since they decide how fast the pieces seem to fall.
    pub fn guess_at_units(&self) -> Option<String> {
        let (size, per_metre) = (diagonal(&self.shown), self.units.per_metre);
        let guess = match Units::NAMED.iter().find(|unit| unit.1 == per_metre) {
            Some((name, _)) => format!("its units are guessed to be {name}"),
            None => format!("{per_metre} of its units are guessed to make a metre"),
        };
        let (path, metres) = (self.path().display(), size / per_metre);
        self.units.is_guess.then(|| format!("{path}: it is {size} across, so {guess}, and it is {metres:.2} m"))
    }

    /// The TOML of a scene that smashes it, to be saved beside it and edited.
    ///
    /// It keeps the model's own units and place, and so does what is baked from it. The click names the object and
    /// there is no camera, so that both follow wherever an edit puts it.
    pub fn scene_file(&self) -> String {
        let ([least, _], throw) = (self.upright_bounds(), self.throw());
        let (floor, metre) = (least.y, self.units.per_metre.clamp(1e-4, 1e9));
        let seconds = (CLICK_SECONDS + SETTLING_SECONDS * self.units.tempo(diagonal(&self.shown)).max(1.0)).ceil();
        let range = |span: Span| format!("[{:.2}, {:.2}]", span.least(), span.greatest());
        let [speed, lift, scatter, spin] = [throw.speed, throw.lift, throw.scatter, throw.spin].map(range);
        let [file, name] = [self.path().file_name(), self.path().file_stem()]
            .map(|part| quoted(&part.unwrap_or_default().to_string_lossy()));
        let remark = if self.units.is_guess { "  # a guess, from the model's size" } else { "" };
        let (what, other) = if self.is_structure() { ("structure", "explosive") } else { ("explosive", "structure") };
        format!(
            r#"version = 1
seconds = {seconds}
floor = {floor:?}

[[object]]
name = {name}
model = {file}
{what} = true  # or {other}
# effects = "explosion"

[object.break]
cut = "auto"  # or "chunks", "quarter", "fan"
# made_of = "stone"  # or "brick", "wood", "glass", "pottery", "flesh"
# pieces = 60
speed = {speed}
lift = {lift}
scatter = {scatter}
spin = {spin}
collectable = true

[world]
units_per_metre = {metre:?}{remark}

# The click in the GIF and the .glb.
[[script]]
time = {CLICK_SECONDS}
click = {name}
"#
        )
    }

    /// The model alone on a floor, in metres.
    pub(crate) fn scene(&self, morph: Option<&MorphDef>) -> Scene {
        let (mut scene, [least, greatest]) = (Scene::default(), self.upright_bounds());
        let sides = (greatest - least) / self.units.per_metre;
        let size = if sides == Vec3::ZERO { 1.0 } else { sides.length() };
        let target = Vec3::Y * (sides.y * 0.55).max(size * 0.3);
        scene.camera = Some(View::new((target + CAMERA_OFFSET * size).into(), target.into()));
        (scene.floor, scene.objects) = (Some(0.0), vec![self.prop(morph, Vec3::ZERO, 1.0)]);
        scene
    }

    /// An object to click, that stands on a point of a scene in which `metre` units make one.
    pub(crate) fn prop(&self, morph: Option<&MorphDef>, foot: Vec3, metre: f32) -> Prop {
        let (scale, [least, greatest]) = (metre / self.units.per_metre, self.upright_bounds());
        let mut body = Body::new(if morph.is_some() { &self.model.mesh } else { &self.shown });
        body.turn[0] = if self.model.y_down { 180.0 } else { 0.0 };
        body.at = (foot - least.midpoint(greatest).with_y(least.y) * scale).into();
        (body.scale, body.solid) = ([scale; 3], Solid::Box);

        let (mut prop, is_structure) = (Prop::new(body), self.is_structure());
        (prop.name, prop.explosive, prop.morph) = (stem(self.path()), !is_structure, morph.cloned());
        prop.structure = is_structure.then(StructureDef::default);
        prop.shatter = self.throw().collectable(true);
        prop
    }

    /// The ways in which it can morph, by name.
    pub(crate) fn morphs(&self) -> Result<Vec<(String, MorphDef)>, Error> {
        morphs(&self.model).map_err(|cause| Error::unplayable(self.path(), cause))
    }

    fn is_structure(&self) -> bool {
        let bounds = self.upright_bounds().map(|corner| (corner / self.units.per_metre).into());
        // A figure is as tall and thin as a pillar, but has more faces.
        Smash::is_structure(bounds) && self.model.morph_targets.is_empty() && self.shown.face_count() <= PLAIN_FACES
    }

    fn path(&self) -> &Path {
        &self.model.files[0]
    }

    fn upright_bounds(&self) -> [Vec3; 2] {
        let upright = if self.model.y_down { Vec3::new(1.0, -1.0, -1.0) } else { Vec3::ONE };
        let [a, b] = self.shown.bounds().map(|corner| Vec3::from(corner) * upright);
        [a.min(b), a.max(b)]
    }

    fn throw(&self) -> ShatterDef {
        Smash::usual_throw(self.upright_bounds().map(Into::into), self.units)
    }
}

fn diagonal(mesh: &Mesh) -> f32 {
    let [least, greatest] = mesh.bounds().map(|corner| Vec3::from(corner).as_dvec3());
    least.distance(greatest) as f32
}

/// A string in JSON is one in TOML too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Its own animations, its own weights, and each of its targets in turn. The first is not dull.
fn morphs(model: &Model) -> Result<Vec<(String, MorphDef)>, flinders::Error> {
    let Some(morpher) = model.morpher()? else { return Ok(Vec::new()) };
    let animations = (0..).zip(morpher.animations()).map(|(index, (name, _))| {
        let name = if name.is_empty() { format!("animation {index}") } else { name.to_owned() };
        (name, MorphDef::new(&morpher).animation(index))
    });
    let mut others = [
        ("its own weights".to_owned(), MorphDef::new(&morpher)),
        ("each target in turn".to_owned(), MorphDef::new(&model.preview(None)?).animation(0)),
    ];
    if morpher.default_weights().iter().all(|&weight| weight == 0.0) {
        others.reverse();
    }
    Ok(animations.chain(others).collect())
}
