//! Effects, from wherever an engine keeps its files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use flinders::Effect;
use flinders_assets::{EffectFile, Source};

use crate::{Error, invalid, options::nearest};

/// A built-in effect.
pub fn preset(name: &str) -> Result<Effect, Error> {
    let names = || EffectFile::presets().map(|(name, _)| name);
    if !names().any(|known| known == name) {
        return invalid(format!("there is no effect called `{name}`{}", nearest(name, names())));
    }
    Ok(EffectFile::read(&Source::memory(), name)?.effect)
}

/// Reads an effect's file, and all that it names. `fetch` is asked once for each, and has `None` for one that is not there.
pub fn read_effect(path: &Path, mut fetch: impl FnMut(&Path) -> Option<Vec<u8>>) -> Result<EffectFile, Error> {
    let (sender, misses) = mpsc::channel::<PathBuf>();
    let (mut source, mut tried) = (Source::memory().on_miss(move |path| _ = sender.send(path.into())), BTreeSet::new());
    loop {
        let read = EffectFile::read(&source, path);
        let wanted = misses.try_iter().filter(|path| tried.insert(path.clone()));
        let found: Vec<_> = wanted.filter_map(|path| Some((fetch(&path)?, path))).collect();
        if found.is_empty() {
            return Ok(read?);
        }
        source = found.into_iter().fold(source, |source, (bytes, path)| source.with_file(path, bytes));
    }
}
