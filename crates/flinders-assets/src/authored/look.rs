//! The sprites and models that a file names.

use std::collections::btree_map::{BTreeMap, Entry};
use std::rc::Rc;

use flinders::track::Up;
use flinders::{Mesh, Sequence, Sprite, Texture, Transform};

use super::library::{Library, is_file_name, named_at};
use super::node::Node;
use super::tables::Axis;
use super::tables::effect::SpriteTable;
use crate::art::{self, Playback};
use crate::{Error, GridDef, Model, Sheet};

type Frames = Vec<(Sprite, u32)>;

const GRID_KEYS: [&str; 3] = ["columns", "rows", "frames"];

/// A half turn about x, which takes +y up to +y down and back.
const OVERTURN: Transform =
    Transform { axes: [[1.0, 0.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, -1.0]], translation: [0.0; 3] };

/// A model as a file or the built-in art has it.
pub(super) enum Figure {
    BuiltIn(Mesh),
    File(Rc<Model>),
}

impl Figure {
    fn mesh(&self) -> Result<Mesh, flinders::Error> {
        match self {
            Self::BuiltIn(mesh) => Ok(mesh.clone()),
            Self::File(model) => model.shown(),
        }
    }

    pub(super) fn is_y_down(&self) -> bool {
        matches!(self, Self::File(model) if model.y_down)
    }

    /// Scaled, and turned over if it is not the way up that is wanted.
    pub(super) fn standing(&self, y_down: bool, scale: f32) -> Result<Mesh, flinders::Error> {
        let (mesh, turn) = (self.mesh()?, if y_down == self.is_y_down() { Transform::IDENTITY } else { OVERTURN });
        if turn == Transform::IDENTITY && scale == 1.0 {
            return Ok(mesh);
        }
        let place =
            |vertex: flinders::Vertex| (turn.apply(vertex.position.map(|x| x * scale)), turn.apply(vertex.normal));
        let (positions, normals): (Vec<_>, Vec<_>) = mesh.vertices().map(place).unzip();
        mesh.posed(&positions, Some(&normals))
    }
}

impl Library<'_> {
    /// The model that `node` names. Its `table` says which way is up.
    pub(super) fn figure(&mut self, table: &Node, node: &Node) -> Result<Figure, Error> {
        let name = node.to().unwrap_or_default();
        if !is_file_name(name) {
            return art::model(name)
                .map(Figure::BuiltIn)
                .ok_or_else(|| node.place.unknown("model", name, art::models()));
        }
        let key = (self.locate(node)?, table.read("up") == Some(Axis::Z));
        if !self.models.contains_key(&key) {
            let model = named_at(node, Model::read(self.source, &key.0))?;
            let model = node.accept(model.stood_up(if key.1 { Up::Z } else { Up::Y }))?;
            self.note(&model.files, &model.warnings);
            self.models.insert(key.clone(), Rc::new(model));
            named_at(node, Model::check_together(self.models.values().map(Rc::as_ref)))?;
        }
        Ok(Figure::File(self.models[&key].clone()))
    }

    /// All that a layer's flights may pick from.
    pub(super) fn sequences(&mut self, layer: &Node) -> Result<Vec<Sequence>, Error> {
        let mut sequences = Vec::new();
        for sprite in layer.each("sprite") {
            // A bare name is a table with no other keys.
            let keys: SpriteTable = sprite.to().unwrap_or_default();
            let (frames, playback) = self.frames(sprite, &keys)?;
            let frames = adjust(sprite, &keys, frames)?;
            if keys.variants.unwrap_or(playback == Playback::Variants) || frames.len() == 1 {
                for (still, _) in frames {
                    sequences.push(sprite.accept(Sequence::still(still))?);
                }
            } else {
                let looping = keys.r#loop.unwrap_or(playback != Playback::Once);
                sequences.push(sprite.accept(Sequence::new(frames, looping))?);
            }
        }
        Ok(sequences)
    }

    fn frames(&mut self, sprite: &Node, keys: &SpriteTable) -> Result<(Frames, Playback), Error> {
        sprite.at_most_one_of(&["file", "art"])?;
        let origin = sprite.get("file").or(sprite.get("art")).unwrap_or(sprite);
        let Some(name) = origin.to::<&str>() else {
            return Err(sprite.place.mistake("this sprite has no `file` or `art`", r#"add `file = "sheet.png"`"#));
        };
        let is_file = keys.file.is_some() || (keys.art.is_none() && is_file_name(name));
        let is_sheet = is_file && Sheet::EXTENSIONS.contains(&crate::extension(name).as_str());
        if !is_sheet {
            sprite.refuse(&["tag"], "a `file` that is Aseprite's own, or its JSON")?;
        }
        if is_sheet || !is_file {
            sprite.refuse(&GRID_KEYS, "a `file` that is a picture")?;
        }
        if !is_file {
            return art::sprite(name).ok_or_else(|| origin.place.unknown("sprite", name, art::sprites()));
        }
        let sheet = self.sheet(origin, is_sheet, [keys.columns, keys.rows, keys.frames])?;
        let Some((tag, name)) = sprite.get("tag").zip(keys.tag.as_deref()) else {
            return Ok((sheet.frames.clone(), Playback::Loop));
        };
        if !sheet.tags().any(|known| known == name) {
            return Err(tag.place.unknown("tag", name, sheet.tags()));
        }
        let sequence = named_at(tag, sheet.tag_sequence(name))?;
        Ok((sequence.frames().to_vec(), if sequence.is_looping() { Playback::Loop } else { Playback::Once }))
    }

    fn sheet(&mut self, file: &Node, is_sheet: bool, grid: [Option<u32>; 3]) -> Result<Rc<Sheet>, Error> {
        let key = (self.locate(file)?, grid);
        if !self.sheets.contains_key(&key) {
            let [columns, rows, frames] = grid;
            let grid = GridDef { frames, ..GridDef::new(columns.unwrap_or(1), rows.unwrap_or(1)) };
            let sheet =
                if is_sheet { Sheet::read(self.source, &key.0) } else { Sheet::grid(self.source, &key.0, &grid) };
            let sheet = named_at(file, sheet)?;
            self.note(&sheet.files, &sheet.warnings);
            self.sheets.insert(key.clone(), Rc::new(sheet));
        }
        Ok(self.sheets[&key].clone())
    }
}

fn adjust(sprite: &Node, keys: &SpriteTable, mut frames: Frames) -> Result<Frames, Error> {
    if let Some((node, index)) = sprite.get("frame").zip(keys.frame) {
        let help = format!("they are counted from 0, and there are {}", frames.len());
        let frame = frames.get(index).ok_or_else(|| node.place.mistake("there is no such frame", help))?;
        frames = vec![frame.clone()];
    }
    frames.iter_mut().for_each(|(_, ms)| *ms = keys.frame_ms.unwrap_or(*ms));
    if let Some(brightness) = keys.brightness {
        let scale = |level: u8| (f32::from(level) * brightness + 0.5) as u8;
        let mut scaled = BTreeMap::new();
        for (Sprite { texture, .. }, _) in &mut frames {
            if let Entry::Vacant(entry) = scaled.entry(texture.key()) {
                let pixels = texture.rgba().as_chunks().0.iter();
                let rgba = pixels.flat_map(|&[red, green, blue, alpha]| [scale(red), scale(green), scale(blue), alpha]);
                entry.insert(sprite.accept(Texture::new(texture.width(), texture.height(), rgba.collect()))?);
            }
            *texture = scaled[&texture.key()].clone();
        }
    }
    Ok(frames)
}
