//! From a scene file to a [`Scene`].

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use flinders::{Effect, RobotDef, Rules};
use flinders_scene::{Backdrop, Body, Cue, Firing, Prop, Scene, Solid, Trigger, View, When};

use super::check::{MOST_ITEMS, check};
use super::effect::{PRESETS, is_effect_file};
use super::library::Library;
use super::look::Figure;
use super::node::{Node, no_effects};
use super::place::ticked;
use super::preview::Preview;
use super::schema::schema;
use super::tables::scene::{
    CameraTable, CueTable, FiringTable, ObjectTriggerTable, On, PlayerTable, RobotTable, RulesName, SceneFileTable,
    Sky, ViewName,
};
use super::tables::{Either, set_fields};
use crate::{Error, Source, art};

const BUILT_IN: [(&str, &str); 3] = [
    ("dungeon", include_str!("../../scenes/dungeon.toml")),
    ("green", include_str!("../../scenes/green.toml")),
    ("toybox", include_str!("../../scenes/toybox.toml")),
];

static SCHEMA: LazyLock<serde_json::Value> = LazyLock::new(schema::<SceneFileTable>);

/// An effect that is read as a scene starts again this often.
const PREVIEW_SECONDS: f64 = 3.0;

/// A scene from a TOML file, or a built-in one.
///
/// ```
/// use flinders_assets::SceneFile;
/// use flinders_scene::{Game, Input};
///
/// let mut game = Game::new(&SceneFile::load("green")?.scene)?;
/// game.step(&Input::default())?;
/// assert_eq!(game.world().robots().count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SceneFile {
    /// Ready for a [`Game`](flinders_scene::Game).
    pub scene: Scene,
    /// The files that it came from, starting with the one asked for. A built-in scene has none.
    pub files: Vec<PathBuf>,
    /// What was wrong, but not wrong enough to stop for. Each names the file.
    pub warnings: Vec<String>,
}

impl SceneFile {
    /// The built-in scene of this name, or else a file on the disk.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&Source::disk(), name_or_path)
    }

    /// The built-in scene of this name, or else a file, with all that it names.
    ///
    /// An effect file or a preset gives a scene that fires it again and again.
    pub fn read(source: &Source, name_or_path: impl AsRef<Path>) -> Result<Self, Error> {
        let mut library = Library::new(source);
        let root = library.parse_main(name_or_path.as_ref(), "scene", &[&BUILT_IN[..], &PRESETS].concat())?;
        let scene = if is_effect_file(&root) { preview(library.main_effect(root)?) } else { library.scene(&root)? };
        Ok(Self { scene, files: library.files, warnings: library.warnings })
    }

    /// The name and the TOML of each built-in scene.
    pub fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> {
        BUILT_IN.into_iter()
    }

    /// The JSON Schema of scene files, for editors.
    pub fn schema() -> String {
        format!("{:#}\n", *SCHEMA)
    }
}

fn preview((effect, preview): (Effect, Preview)) -> Scene {
    let (mut scene, mut firing) = (Scene::default(), Firing::new(&effect));
    let (at, seconds) = ([0.0, preview.height, 0.0], preview.seconds.map_or(PREVIEW_SECONDS, f64::from));
    (firing.toward, firing.offset, firing.seconds) = (preview.toward, Some(preview.offset), Some(seconds));
    firing.classic_each_step = preview.classic_each_step;
    // A swing comes round to its start, so that each firing is in the same part of it.
    let period = preview.swing.map_or(PREVIEW_SECONDS, |[_, period]| f64::from(period));
    let period = period * (seconds.max(PREVIEW_SECONDS) / period).ceil();
    let mut trigger = Trigger::new(When::Time(0.0), preview.holder.as_ref().map(|_| 0));
    if let Some(mesh) = &preview.holder {
        let mut holder = Prop::new(Body::new(mesh));
        (holder.body.at, holder.body.solid, holder.swing) = (at, Solid::Nothing, preview.swing);
        scene.objects.push(holder);
    } else {
        firing.at = Some(at);
    }
    (trigger.every, trigger.effects) = (Some(period), vec![firing]);
    trigger.effects.extend(preview.with.iter().map(|other| {
        let mut firing = Firing::new(other);
        (firing.at, firing.seconds) = (Some([0.0; 3]), Some(period));
        firing
    }));
    scene.level.extend(preview.wall.iter().map(Body::new));
    (scene.floor, scene.triggers, scene.seconds) = (Some(0.0), vec![trigger], Some(period));
    scene.camera = Some(View::new([2.5, 3.0, 6.5], [0.0, 1.4, 0.0]));
    if !effect.def().is_modern() {
        scene.world.rules = Rules::classic();
    }
    scene
}

impl Library<'_> {
    fn scene(&mut self, root: &Node) -> Result<Scene, Error> {
        check(root, &SCHEMA, MOST_ITEMS)?;
        self.check_local_effects(root)?;
        let mut scene = settings(root)?;
        let metre = scene.world.units_per_metre;
        for table in root.each("level") {
            scene.level.push(self.body(table, metre, Solid::Mesh)?);
        }
        let own = root.get("substance").map_or(&[][..], Node::entries).iter();
        let substances = own.map(|entry| self.substance(&entry.node, &entry.key)).collect::<Result<Vec<_>, _>>()?;
        for (index, table) in root.each("object").iter().enumerate() {
            if let Some(name) = table.get("name").filter(|&name| find_object(root, name).ok() != Some(index)) {
                let message =
                    format_args!("there is already an object called {}", ticked(name.to().unwrap_or_default()));
                return Err(name.place.mistake(message, "give each a name of its own, or none"));
            }
            scene.objects.push(self.prop(root, table, metre, &substances)?);
        }
        scene.triggers = self.triggers(root, &scene)?;
        for table in root.each("robot") {
            scene.robots.push(self.robot(table, metre)?);
        }
        if let Some(table) = root.get("player") {
            let keys: PlayerTable = table.typed()?;
            scene.player.at = keys.at;
            set_fields!(keys => scene.player; radius, height);
            if let Some(node) = table.get("model") {
                scene.player.mesh = Some(node.accept(self.figure(table, node)?.standing(false, 1.0))?);
            }
        }
        root.get("shot").map_or(Ok(()), |shot| shot.set_keys(&mut scene.shot, no_effects))?;
        scene.script = root.each("script").iter().map(|table| cue(root, table)).collect::<Result<_, _>>()?;
        scene.script.sort_by(|a, b| a.time.total_cmp(&b.time));
        Ok(scene)
    }

    fn robot(&mut self, table: &Node, metre: f32) -> Result<RobotDef, Error> {
        let mut robot = RobotDef::default().position(table.typed::<RobotTable>()?.at.unwrap_or_default());
        table.set_keys(&mut robot, no_effects)?;
        let figure = table.get("model").map(|node| self.figure(table, node)).transpose()?;
        let figure = figure.or_else(|| art::model("robot").map(Figure::BuiltIn));
        robot.mesh = table.accept(figure.map(|figure| figure.standing(false, metre)).transpose())?;
        Ok(robot)
    }

    fn triggers(&mut self, root: &Node, scene: &Scene) -> Result<Vec<Trigger>, Error> {
        let mut triggers = Vec::new();
        for (index, object) in root.each("object").iter().enumerate() {
            let mut last_word = Trigger::new(When::Shatter, Some(index));
            (last_word.effects, last_word.sound) =
                (self.firings(root, object)?, object.read::<&str>("sound").map(Into::into));
            if !last_word.effects.is_empty() || last_word.sound.is_some() {
                triggers.push(last_word);
            }
            for table in object.each("trigger") {
                triggers.push(self.trigger(root, scene, table, Some(index))?);
            }
        }
        for table in root.each("trigger") {
            let object = table.get("object").map(|name| find_object(root, name)).transpose()?;
            triggers.push(self.trigger(root, scene, table, object)?);
        }
        Ok(triggers)
    }

    fn trigger(&mut self, root: &Node, scene: &Scene, table: &Node, object: Option<usize>) -> Result<Trigger, Error> {
        let keys: ObjectTriggerTable = table.typed()?;
        let mut trigger = Trigger::new(when(table, &keys, object.map(|index| scene.objects[index].health))?, object);
        (trigger.every, trigger.at, trigger.sound) = (keys.every, keys.at, keys.sound.map(Into::into));
        set_fields!(keys => trigger; once);
        for node in table.each("shatter") {
            match (node.to::<bool>(), object) {
                (None, _) => trigger.shatter.push(find_object(root, node)?),
                (Some(true), None) => {
                    return Err(node.place.mistake("this trigger has no object to shatter", "name one here"));
                }
                (Some(shatters), _) => trigger.shatter.extend(object.filter(|_| shatters)),
            }
        }
        trigger.effects = self.firings(root, table)?;
        trigger.morph =
            self.new_morph(table, object.map(|index| (&root.each("object")[index], &scene.objects[index].body.mesh)))?;
        Ok(trigger)
    }

    fn firings(&mut self, root: &Node, table: &Node) -> Result<Vec<Firing>, Error> {
        let firing = |node: &Node| {
            let mut firing = Firing::new(&self.effect(root, node.get("effect").unwrap_or(node), 0)?);
            if let Some(keys) = node.to::<FiringTable>() {
                (firing.at, firing.offset, firing.seconds) = (keys.at, keys.offset, keys.seconds);
                firing.target = keys.target;
                set_fields!(keys => firing; toward, scale, each_step, on_pieces);
            }
            match node.get("toward").filter(|_| firing.toward == [0.0; 3]) {
                Some(toward) => Err(toward.place.mistake("this direction has no length", "[0, 1, 0] is up")),
                None => Ok(firing),
            }
        };
        table.each("effects").iter().map(firing).collect()
    }
}

fn settings(root: &Node) -> Result<Scene, Error> {
    let (mut scene, keys) = (Scene::default(), root.typed::<SceneFileTable>()?);
    scene.seconds = keys.seconds;
    scene.floor = match keys.floor.unwrap_or(Either::Other(true)) {
        Either::One(height) => Some(height),
        Either::Other(has_floor) => has_floor.then_some(0.0),
    };
    scene.backdrop = match keys.sky {
        Some(Sky::Night) => Backdrop::Night,
        Some(Sky::Day) => Backdrop::Day,
        Some(Sky::Dusk) | None => Backdrop::Dusk,
    };
    scene.camera = root.get("camera").map(view).transpose()?;
    if let Some((table, keys)) = root.get("world").zip(keys.world) {
        table.set_keys(&mut scene.world, no_effects)?;
        set_fields!(keys => scene.world; chain_depth);
        if keys.rules == Some(RulesName::Classic) {
            scene.world.rules = Rules::classic();
        }
    }
    Ok(scene)
}

fn view(table: &Node) -> Result<View, Error> {
    let CameraTable { eye, target, fov } = table.typed()?;
    let mut view = View::new(eye, target);
    view.fov_degrees = fov.unwrap_or(view.fov_degrees);
    match table.get("target").filter(|_| view.eye == view.target) {
        Some(target) => Err(target.place.mistake("the camera is at its own target", "move one of them")),
        None => Ok(view),
    }
}

fn find_object(root: &Node, node: &Node) -> Result<usize, Error> {
    let (name, objects): (&str, _) = (node.to().unwrap_or_default(), root.each("object"));
    let index = objects.iter().position(|object| object.read("name") == Some(name));
    index.ok_or_else(|| node.place.unknown("object", name, objects.iter().filter_map(|object| object.read("name"))))
}

/// `health` is that of the trigger's object, if it has an object.
fn when(table: &Node, keys: &ObjectTriggerTable, health: Option<Option<u32>>) -> Result<When, Error> {
    let when = match keys.on {
        Some(On::Time) | None => return Ok(When::Time(keys.time.unwrap_or(0.0))),
        Some(On::Click) => When::Click,
        Some(On::Touch) => When::Touch,
        Some(On::Stand) => When::Stand,
        Some(On::Shatter) => When::Shatter,
        Some(On::Destroyed) => When::Destroyed,
    };
    table.refuse(&["time", "every"], r#"`on = "time"`"#)?;
    let on = &table.get("on").unwrap_or(table).place;
    match (when, health) {
        (_, None) => Err(on.mistake("this trigger has no object to watch", r#"add `object = "name"`"#)),
        (When::Destroyed, Some(None)) => {
            Err(on.mistake("the object has no health to use up", "give it `health = 1000`"))
        }
        _ => Ok(when),
    }
}

fn cue(root: &Node, table: &Node) -> Result<Cue, Error> {
    let (mut cue, keys) = (Cue::default(), table.typed::<CueTable>()?);
    (cue.time, cue.walk, cue.caption) = (keys.time, keys.walk, keys.caption);
    set_fields!(keys => cue; seconds, collect);
    match keys.click.zip(table.get("click")) {
        Some((Either::One(_), name)) => cue.click = Some(find_object(root, name)?),
        Some((Either::Other(point), _)) => cue.click_at = Some(point),
        None => {}
    }
    cue.reconstruction = keys.view.map(|view| view == ViewName::Reconstruction);
    cue.camera = table.get("camera").map(view).transpose()?;
    Ok(cue)
}
