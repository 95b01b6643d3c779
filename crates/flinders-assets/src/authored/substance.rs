//! From a substance file, or a table of a scene, to a [`Substance`].

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use flinders::{Material, Substance};

use super::check::{MOST_ITEMS, check};
use super::library::{Library, is_file_name, named_at};
use super::node::{Node, no_effects};
use super::place::suggest;
use super::schema::schema;
use super::tables::substance::SubstanceFileTable;
use crate::{Error, ErrorKind, Image, Source};

static SCHEMA: LazyLock<serde_json::Value> = LazyLock::new(schema::<SubstanceFileTable>);

/// A substance from a TOML file, or a built-in one.
///
/// ```
/// use flinders_assets::{Source, SubstanceFile};
///
/// let text = "version = 1\nlike = 'glass'\ndensity = 917\ninside = '#dff'";
/// let ice = SubstanceFile::read(&Source::memory().with_file("ice.toml", text.as_bytes()), "ice.toml")?.substance;
/// assert_eq!((&*ice.name, ice.pattern, ice.density), ("ice", flinders::Pattern::Shards, 917.0));
/// # Ok::<(), flinders_assets::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SubstanceFile {
    /// Ready for a [`CutDef`](flinders::CutDef).
    pub substance: Substance,
    /// The files that it came from, starting with the one asked for. A built-in one has none.
    pub files: Vec<PathBuf>,
}

impl SubstanceFile {
    /// The built-in substance of this [name](Substance::named), or else a file on the disk.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&Source::disk(), name_or_path)
    }

    /// The built-in substance of this [name](Substance::named), or else a file, with any picture that it names.
    pub fn read(source: &Source, name_or_path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, mut library) = (name_or_path.as_ref(), Library::new(source));
        let word = path.to_string_lossy();
        if let Some(substance) = Substance::named(&word) {
            return Ok(Self { substance, files: Vec::new() });
        } else if !is_file_name(&word) && !source.is_file(path) {
            let help = suggest(&word, Substance::NAMES);
            return Err(Error::new(
                path,
                ErrorKind::Missing,
                format_args!("no such file or built-in substance; {help}"),
            ));
        }
        Ok(Self { substance: library.substance_file(path)?, files: library.files })
    }

    /// The JSON Schema of substance files, for editors.
    pub fn schema() -> String {
        format!("{:#}\n", *SCHEMA)
    }
}

impl Image {
    /// A material for the inside of pieces, over which it tiles.
    pub fn into_inside(self) -> Material {
        Material::default().name("inside").texture(self.texture)
    }
}

impl Library<'_> {
    pub(super) fn substance_file(&mut self, path: &Path) -> Result<Substance, Error> {
        let root = self.parse(path)?;
        check(&root, &SCHEMA, MOST_ITEMS)?;
        self.substance(&root, root.read("name").unwrap_or(&path.file_stem().unwrap_or_default().to_string_lossy()))
    }

    pub(super) fn substance(&mut self, table: &Node, name: &str) -> Result<Substance, Error> {
        let like = |node: &Node| {
            let word = node.to().unwrap_or_default();
            Substance::named(word).ok_or_else(|| node.place.unknown("substance", word, Substance::NAMES))
        };
        let mut substance = table.get("like").map(like).transpose()?.unwrap_or_default().name(name);
        // A wall would do nothing in a solid.
        substance.hollow |= table.get("wall").is_some();
        table.set_keys(&mut substance, no_effects)?;
        substance.inside_material = self.inside_picture(table)?;
        Ok(substance)
    }

    pub(super) fn inside_picture(&mut self, table: &Node) -> Result<Option<Material>, Error> {
        table.at_most_one_of(&["inside", "inside_picture"])?;
        let Some(node) = table.get("inside_picture") else { return Ok(None) };
        let path = self.locate(node)?;
        self.note(std::slice::from_ref(&path), &[]);
        Ok(Some(named_at(node, Image::read(self.source, path))?.into_inside()))
    }
}
