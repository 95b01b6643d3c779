//! MTL material libraries.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use flinders::Material;

use super::definition::{Definition, Map};
use super::statement::{statements, without_comment};
use crate::error::Parsed;
use crate::files::{Files, quote};
use crate::model::Draft;
use crate::model::textures::optional;
use crate::source_material::UvMapping;
use crate::{Image, limits};

/// A material in the mesh, and how its texture is laid on.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub material: u32,
    pub mapping: UvMapping,
}

pub(super) struct Library<'a> {
    files: &'a Files<'a>,
    materials: BTreeMap<String, Definition>,
    /// Each material's name, under its [`loose`] one.
    loose_names: BTreeMap<String, String>,
    /// Whether a library was missed, which already explains any missing material.
    incomplete: bool,
}

impl<'a> Library<'a> {
    pub(super) fn read(statements: &[String], files: &'a Files<'a>) -> Parsed<Self> {
        let mut library = Self { files, materials: BTreeMap::new(), loose_names: BTreeMap::new(), incomplete: false };
        let (mut seen_names, mut seen_paths) = (BTreeSet::new(), BTreeSet::new());
        for names in statements.iter().filter(|&names| seen_names.insert(names)) {
            for path in library.find(names) {
                if path.as_ref().is_ok_and(|path| !seen_paths.insert(path.clone())) {
                    continue;
                }
                let read = path.and_then(|path| library.add(&path));
                library.incomplete |= optional(files, "a material library", read)?.is_none();
            }
        }
        Ok(library)
    }

    /// A statement may hold one name with spaces in it, or several names.
    fn find(&self, names: &str) -> Vec<Parsed<PathBuf>> {
        let find = |name: &str| self.files.find(self.files.folder(), name, &["mtl"]);
        let fault = match find(names).or_else(|_| find(without_comment(names))) {
            Ok(path) => return vec![Ok(path)],
            Err(fault) => fault,
        };
        let each: Vec<_> = without_comment(names).split_whitespace().map(find).collect();
        if each.iter().any(Result::is_ok) {
            return each;
        }
        // A model and its library are often renamed together.
        let namesake = find(&format!("{}.mtl", self.files.stem())).map_err(|_| fault.clone());
        namesake.iter().for_each(|path| self.files.warn(format_args!("{fault}, so {} is used", path.display())));
        vec![namesake]
    }

    fn add(&mut self, path: &Path) -> Parsed<()> {
        let bytes = self.files.read(path, limits::LIST_BYTES)?;
        let text = crate::text::decode(&bytes).map_err(|fault| fault.of(path))?;
        let from_blender = text.trim_start().starts_with("# Blender");
        let mut current = None;
        for statement in statements(&text) {
            let (keyword, rest) = statement.split();
            if let Err(fault) = [&keyword, without_comment(rest)].into_iter().try_for_each(crate::text::check) {
                self.files.warn(statement.locate(fault).of(path));
            }
            if keyword == "newmtl" {
                let folder = path.parent().unwrap_or(path).to_owned();
                self.materials.insert(rest.to_owned(), Definition::new(folder, from_blender));
                self.loose_names.insert(loose(rest), rest.to_owned());
                limits::MATERIALS.check(self.materials.len())?;
                current = self.materials.get_mut(rest);
            } else if let Some(Err(fault)) = current.as_mut().map(|definition| definition.set(&keyword, rest)) {
                self.files.warn(format_args!("{}, so it is left out", statement.locate(fault).of(path)));
            } else if keyword.starts_with("map_") || ["bump", "norm", "disp", "refl"].contains(&&*keyword) {
                // It may never be read, but it is still the user's, and so not to be overwritten.
                let _ = self.files.find(path.parent().unwrap_or(path), &Map::parse(rest).name, Image::EXTENSIONS);
            }
        }
        Ok(())
    }

    fn definition(&self, name: &str) -> Option<&Definition> {
        let exact = [name, without_comment(name)].into_iter().find_map(|name| self.materials.get(name));
        exact.or_else(|| self.materials.get(self.loose_names.get(&loose(name))?))
    }

    pub(super) fn bind(&self, name: Option<&str>, draft: &mut Draft) -> Parsed<Binding> {
        // OBJ says nothing of sides, and modelling programs show both.
        let mut material = Material::default().name(name.unwrap_or_default()).double_sided(true);
        let definition = name.and_then(|name| self.definition(name));
        match (definition, name) {
            (Some(definition), _) => definition.apply(&mut material, self.files, &mut draft.textures)?,
            (None, None | Some("" | "(null)" | "None")) => {}
            (None, Some(_)) if self.incomplete => {}
            (None, Some(name)) => {
                self.files.warn(format_args!("material {} is not defined, and is white", quote(name)))
            }
        }
        let mapping = definition.map_or(UvMapping::PLAIN, Definition::mapping);
        Ok(Binding { material: draft.add_material(material)?, mapping })
    }
}

/// A name without what editors and exporters change: a comment, letter case, quotes and spaces.
fn loose(name: &str) -> String {
    let name = name.split(" # ").next().unwrap_or(name);
    name.to_lowercase().replace(|letter: char| letter.is_whitespace() || "\"_".contains(letter), "")
}
