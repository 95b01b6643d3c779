//! Effects by their sources, read again when their files are edited.

use std::collections::BTreeMap;
use std::path::Path;

use flinders::Effect;
use flinders_host::{Error, preset, read_effect};
use godot::classes::FileAccess;
use godot::prelude::*;

use crate::Result;

struct Loaded {
    effect: Result<Effect>,
    /// Each file that it asked for, and its checksum: times are kept only to the second.
    files: Vec<(GString, GString)>,
}

#[derive(Default)]
pub(crate) struct Effects(BTreeMap<String, Loaded>);

/// A preset's name or a file's path, from that text or from a `FlindersEffect`.
pub(crate) fn source_of(effect: &Variant) -> String {
    effect
        .try_to::<Gd<Resource>>()
        .map_or_else(|_| effect.clone(), |resource| resource.get("source"))
        .stringify()
        .to_string()
}

/// All that an effect's file asks for, itself too.
pub(crate) fn files_of(source: &str) -> impl Iterator<Item = GString> + use<> {
    load(source).files.into_iter().map(|(path, _)| path)
}

fn load(source: &str) -> Loaded {
    let Some((scheme, path)) = source.split_once("://") else {
        return Loaded { effect: preset(source), files: Vec::new() };
    };
    let mut files = Vec::new();
    let read = read_effect(&Path::new("/").join(path), |file| {
        let path = GString::from(&format!("{scheme}:/{}", file.to_string_lossy().replace('\\', "/")));
        files.push((path.clone(), FileAccess::get_md5(&path)));
        FileAccess::file_exists(&path).then(|| FileAccess::get_file_as_bytes(&path).to_vec())
    });
    read.iter().flat_map(|file| &file.warnings).for_each(|warning| godot_warn!("{warning}"));
    Loaded { effect: read.map(|file| file.effect), files }
}

impl Effects {
    pub(crate) fn get(&mut self, source: &str) -> Result<Effect> {
        if source.is_empty() {
            return Err(Error::Invalid("its effect has no source".into()));
        }
        self.0.entry(source.into()).or_insert_with(|| load(source)).effect.clone()
    }

    pub(crate) fn get_any(&mut self, effect: &Option<Gd<Resource>>) -> Result<Option<Effect>> {
        effect.as_ref().map(|effect| self.get(&source_of(&effect.to_variant()))).transpose()
    }

    /// Forgets those whose files have changed, and gives their sources.
    pub(crate) fn take_edited(&mut self) -> Vec<String> {
        let is_edited =
            |_: &String, loaded: &mut Loaded| loaded.files.iter().any(|(path, sum)| FileAccess::get_md5(path) != *sum);
        self.0.extract_if(.., is_edited).map(|(source, _)| source).collect()
    }
}
