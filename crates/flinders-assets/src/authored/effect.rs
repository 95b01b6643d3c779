//! From an effect file to an [`Effect`].

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::LazyLock;

use flinders::{
    Blast, ClassicLaunch, ClassicLayer, Decal, Effect, EffectDef, EmitShape, Force, ForceKind, Layer, LayerLook,
    Ribbon, RibbonKind,
};

use super::check::{MOST_ITEMS, check};
use super::library::{Library, is_file_name};
use super::node::{Node, no_effects};
use super::place::ticked;
use super::preview::Preview;
use super::schema::schema;
use super::tables::effect::{ClassicTable, EffectFileTable};
use super::tables::{Either, set_fields};
use crate::{Error, Source};

/// The most links in a chain. Effects may start one another in a circle, which is unrolled this far.
pub(super) const LONGEST_CHAIN: u32 = 16;
const CLASSIC_METRE: f32 = 1024.0;

static SCHEMA: LazyLock<serde_json::Value> = LazyLock::new(schema::<EffectFileTable>);

pub(super) const PRESETS: [(&str, &str); 14] = [
    ("flame", include_str!("../../presets/flame.toml")),
    ("explosion", include_str!("../../presets/explosion.toml")),
    ("burst", include_str!("../../presets/burst.toml")),
    ("debris", include_str!("../../presets/debris.toml")),
    ("splat", include_str!("../../presets/splat.toml")),
    ("toy-bits", include_str!("../../presets/toy-bits.toml")),
    ("sparks", include_str!("../../presets/sparks.toml")),
    ("blood", include_str!("../../presets/blood.toml")),
    ("bullet-hole", include_str!("../../presets/bullet-hole.toml")),
    ("slash", include_str!("../../presets/slash.toml")),
    ("rocket", include_str!("../../presets/rocket.toml")),
    ("rain", include_str!("../../presets/rain.toml")),
    ("torch", include_str!("../../presets/torch.toml")),
    ("whirlwind", include_str!("../../presets/whirlwind.toml")),
];

/// An effect from a TOML file, or a preset.
///
/// ```
/// use flinders::{EmitDef, World};
/// use flinders_assets::{EffectFile, Source};
///
/// let text = "version = 1\n[[layer]]\nsprite = 'star'\ncount = 12\nspeed = [2, 4]\non_end = 'sparks'";
/// let stars = EffectFile::read(&Source::memory().with_file("stars.toml", text.as_bytes()), "stars.toml")?.effect;
/// let mut world = World::default();
/// world.emit(&stars, &EmitDef::at([0.0, 1.0, 0.0]))?;
/// assert_eq!(world.flight_count(), 12);
///
/// world.emit(&EffectFile::load("explosion")?.effect, &EmitDef::default())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EffectFile {
    /// Ready to fire, under either set of rules if the file has layers for both.
    pub effect: Effect,
    /// What to show it with.
    pub preview: Preview,
    /// The files that it came from, starting with the one asked for. A preset has none.
    pub files: Vec<PathBuf>,
    /// What was wrong, but not wrong enough to stop for. Each names the file.
    pub warnings: Vec<String>,
}

impl EffectFile {
    /// The preset of this name, or else a file on the disk.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&Source::disk(), name_or_path)
    }

    /// The preset of this name, or else a file, with the sprites, models and effects that it names.
    pub fn read(source: &Source, name_or_path: impl AsRef<Path>) -> Result<Self, Error> {
        let mut library = Library::new(source);
        let root = library.parse_main(name_or_path.as_ref(), "effect", &PRESETS)?;
        let (effect, preview) = library.main_effect(root)?;
        Ok(Self { effect, preview, files: library.files, warnings: library.warnings })
    }

    /// The name and the TOML of each preset.
    pub fn presets() -> impl Iterator<Item = (&'static str, &'static str)> {
        PRESETS.into_iter()
    }

    /// The JSON Schema of effect files, for editors.
    pub fn schema() -> String {
        format!("{:#}\n", *SCHEMA)
    }
}

/// Whether a file is an effect's, and not a scene's.
pub(super) fn is_effect_file(root: &Node) -> bool {
    ["layer", "classic", "decal", "ribbon", "force", "blast"].iter().any(|key| root.get(key).is_some())
}

fn own_name(root: &Node) -> String {
    root.read("name").unwrap_or_else(|| root.place.path().file_stem().unwrap_or_default().to_string_lossy().into())
}

fn forces(owner: &Node) -> Result<Vec<Force>, Error> {
    let force = |table: &Node| {
        let mut force = Force::default();
        table.set_keys(&mut force, no_effects)?;
        if force.kind != ForceKind::Vortex {
            table.refuse(&["height", "pull", "lift"], r#"`kind = "vortex"`"#)?;
        }
        if force.kind != ForceKind::Turbulence {
            table.refuse(&["eddy", "churn"], r#"`kind = "turbulence"`"#)?;
        }
        Ok(force)
    };
    owner.each("force").iter().map(force).collect()
}

impl Library<'_> {
    pub(super) fn main_effect(&mut self, root: Node) -> Result<(Effect, Preview), Error> {
        let root = self.adopt_effect_file(root)?;
        self.check_local_effects(&root)?;
        let effect = self.effect_in(&root, None, 0)?;
        let preview = self.preview(&root, &effect)?;
        Ok((effect, preview))
    }

    /// Finds the mistakes in those that nothing uses, too.
    pub(super) fn check_local_effects(&mut self, root: &Node) -> Result<(), Error> {
        let locals = root.get("effect").map_or(&[][..], Node::entries);
        locals.iter().try_for_each(|local| self.effect_in(root, Some(&local.key), 0).map(drop))
    }

    fn adopt_effect_file(&mut self, root: Node) -> Result<Rc<Node>, Error> {
        check(&root, &SCHEMA, MOST_ITEMS)?;
        let root = Rc::new(root);
        self.documents.insert(root.place.path().to_owned(), root.clone());
        Ok(root)
    }

    /// The effect that a node names: one in its own file, a preset, or another file.
    pub(super) fn effect(&mut self, root: &Node, node: &Node, depth: u32) -> Result<Effect, Error> {
        let name: &str = node.to().unwrap_or_default();
        let locals = root.get("effect").map_or(&[][..], Node::entries);
        let own = is_effect_file(root).then(|| own_name(root));
        if locals.iter().any(|local| local.key == name) {
            return self.effect_in(root, Some(name), depth);
        } else if own.as_deref() == Some(name) {
            return self.effect_in(root, None, depth);
        }
        let preset = PRESETS.iter().find(|preset| preset.0 == name);
        if preset.is_none() && !is_file_name(name) {
            let known = locals.iter().map(|local| local.key.as_str()).chain(own.as_deref());
            return Err(node.place.unknown("effect", name, known.chain(PRESETS.map(|preset| preset.0))));
        }
        let path = if preset.is_some() { self.source.alias(name).unwrap_or(name.into()) } else { self.locate(node)? };
        let other = match self.documents.get(&path) {
            Some(other) => other.clone(),
            None => {
                let other = self.parse_main(&path, "effect", &PRESETS)?;
                self.adopt_effect_file(other)?
            }
        };
        self.effect_in(&other, None, depth)
    }

    /// A file's own effect, or one of those that it has under a name.
    fn effect_in(&mut self, root: &Node, local: Option<&str>, depth: u32) -> Result<Effect, Error> {
        let key = (root.place.path().to_owned(), local.map(String::from), depth);
        if let Some(effect) = self.effects.get(&key) {
            return Ok(effect.clone());
        }
        let table = local.and_then(|name| root.get("effect")?.get(name)).unwrap_or(root);
        let mut def = EffectDef::default().name(local.map_or_else(|| own_name(root), String::from));
        self.chain.push((key.0.clone(), key.1.clone()));
        table.set_keys(&mut def, |name| self.link(root, name, depth))?;
        for table in table.each("layer") {
            let mut layer = Layer::default().look(self.look(table)?);
            table.set_keys(&mut layer, |name| self.link(root, name, depth))?;
            if layer.emit_from == EmitShape::Model && table.get("emit_model").is_none() {
                table.refuse(&["emit_from"], "an `emit_model`")?;
            } else if layer.emit_from != EmitShape::Model && table.get("emit_from").is_some() {
                table.refuse(&["emit_model"], r#"`emit_from = "model"`"#)?;
            }
            if let Some(node) = table.get("emit_model") {
                layer.emit_model = Some(node.accept(self.figure(table, node)?.standing(false, 1.0))?);
            }
            if let Some(trail) = table.get("trail") {
                trail.refuse(&["kind", "from", "to"], "a `[[ribbon]]`, which goes with the emitter")?;
                layer.trail = Some(self.ribbon(trail)?);
            }
            def.layers.push(layer.forces(forces(table)?));
        }
        for table in table.each("decal") {
            let mut decal = Decal::default().look(self.look(table)?);
            table.set_keys(&mut decal, no_effects)?;
            def.decals.push(decal);
        }
        def.ribbons = table.each("ribbon").iter().map(|table| self.ribbon(table)).collect::<Result<_, _>>()?;
        def.forces = forces(table)?;
        for table in table.each("blast") {
            let mut blast = Blast::default();
            table.set_keys(&mut blast, no_effects)?;
            def.blasts.push(blast);
        }
        for table in table.each("classic") {
            let mut layer = self.classic_layer(table)?;
            let mut link = |key| table.get(key).map_or(Ok(None), |name| self.link(root, name, depth));
            (layer.launch.on_hit, layer.launch.on_end) = (link("on_hit")?, link("on_end")?);
            def.classic_layers.push(layer);
        }
        self.chain.pop();
        if !def.is_modern() && def.classic_layers.is_empty() && def.sound.is_none() {
            return Err(table.place.mistake("this effect does nothing", "add a `[[layer]]`, or a `sound`"));
        }
        let effect = table.accept(Effect::new(def))?;
        self.effects.insert(key, effect.clone());
        Ok(effect)
    }

    /// The effect that a flight starts. A circle of them has none at its end.
    fn link(&mut self, root: &Node, name: &Node, depth: u32) -> Result<Option<Effect>, Error> {
        if depth < LONGEST_CHAIN {
            return self.effect(root, name, depth + 1).map(Some);
        }
        if self.chain.iter().enumerate().any(|(index, link)| self.chain[..index].contains(link)) {
            return Ok(None);
        }
        let (shown, number) = (ticked(name.to().unwrap_or_default()), depth + 1);
        let message = format_args!("{shown} would be link {number} of a chain, and the limit is {LONGEST_CHAIN}");
        Err(name.place.mistake(message, "put later steps in one effect, as layers with a `start`"))
    }

    fn look(&mut self, layer: &Node) -> Result<LayerLook, Error> {
        layer.at_most_one_of(&["sprite", "model"])?;
        let sequences = self.sequences(layer)?;
        let mut models = Vec::new();
        for node in layer.each("model") {
            models.push(node.accept(self.figure(layer, node)?.standing(false, 1.0))?);
        }
        Ok(match (sequences.is_empty(), models.is_empty()) {
            (false, _) => LayerLook::Sprites(sequences),
            (_, false) => LayerLook::Models(models),
            _ => LayerLook::Nothing,
        })
    }

    fn ribbon(&mut self, table: &Node) -> Result<Ribbon, Error> {
        let mut ribbon = Ribbon::default().look(self.look(table)?);
        table.set_keys(&mut ribbon, no_effects)?;
        if ribbon.kind != RibbonKind::Ring {
            table.refuse(&["radius", "radius_curve", "lean"], r#"`kind = "ring"`"#)?;
        }
        if ribbon.kind != RibbonKind::Beam {
            table.refuse(&["jitter", "jitter_rate"], r#"`kind = "beam"`"#)?;
        }
        Ok(ribbon)
    }

    fn classic_layer(&mut self, table: &Node) -> Result<ClassicLayer, Error> {
        let keys: ClassicTable = table.typed()?;
        let launch = keys.speed.into_iter().fold(ClassicLaunch::default().flags(keys.flags), ClassicLaunch::speed);
        let mut layer = ClassicLayer::default().launch(launch);
        table.set_keys(&mut layer, no_effects)?;
        layer.cone = keys.cone.map(|cone| if let Either::One(greatest) = cone { [0, greatest] } else { cone.all() });
        let (launch, size) = (&mut layer.launch, keys.size.unwrap_or(0));
        launch.position = keys.offset.unwrap_or_default();
        (launch.half_size, launch.radius) =
            (keys.half_size.map_or([size; 2], Either::all), keys.radius.unwrap_or(size));
        set_fields!(keys => launch; growth, delay_ms, life_ms, bounce, spin, spin_axis, colour, face_word, damage);

        let (kind, sequences) = (launch.flags & 0xf, self.sequences(table)?);
        if !matches!(kind, 3 | 5..=11) {
            table.refuse(&["sprite"], "`flags` whose last hexadecimal digit is 3, or from 5 to b")?;
        }
        if !matches!(kind, 1 | 2 | 4) {
            table.refuse(&["model", "model_scale"], "`flags` whose last hexadecimal digit is 1, 2 or 4")?;
        }
        if let Some(node) = table.get("model") {
            let figure = self.figure(table, node)?;
            let scale = keys.model_scale.unwrap_or(if figure.is_y_down() { 1.0 } else { CLASSIC_METRE });
            launch.model = Some(node.accept(figure.standing(true, scale))?);
        }
        if let (3 | 7..=11, Some(node), 2..) = (kind, table.get("sprite"), sequences.len()) {
            return Err(node
                .place
                .mistake("this kind runs one sequence", "only kinds 5 and 6 pick from several sprites"));
        }
        launch.sequence = sequences.first().filter(|_| !matches!(kind, 5 | 6)).cloned();
        layer.sprites = sequences.iter().map(|sequence| sequence.frames()[0].0.clone()).collect();
        Ok(layer)
    }
}
