//! What one reading has opened so far, so that nothing is read twice.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use flinders::Effect;

use super::node::Node;
use super::place::{suggest, ticked};
use crate::source::normalise;
use crate::{Error, ErrorKind, Model, Sheet, Source};

const MOST_BYTES: u64 = 4 << 20;

pub(super) struct Library<'a> {
    pub source: &'a Source,
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
    pub documents: BTreeMap<PathBuf, Rc<Node>>,
    /// By file, name in that file, and depth in a chain.
    pub effects: BTreeMap<(PathBuf, Option<String>, u32), Effect>,
    /// The file and name of each effect that leads to the one being read, and of that one.
    pub chain: Vec<(PathBuf, Option<String>)>,
    /// By file, and the columns, rows and frames of its grid.
    pub sheets: BTreeMap<(PathBuf, [Option<u32>; 3]), Rc<Sheet>>,
    /// By file, and whether its z is up.
    pub models: BTreeMap<(PathBuf, bool), Rc<Model>>,
}

impl<'a> Library<'a> {
    pub(super) fn new(source: &'a Source) -> Self {
        let (documents, effects, sheets, models) = Default::default();
        Self { source, files: Vec::new(), warnings: Vec::new(), documents, effects, chain: Vec::new(), sheets, models }
    }

    pub(super) fn parse(&mut self, path: &Path) -> Result<Node, Error> {
        self.note(&[path.to_owned()], &[]);
        Node::parse(path, self.source.read_text(path, MOST_BYTES)?)
    }

    /// Parses what the user named: one of the `built_in` texts, or else a file.
    pub(super) fn parse_main(&mut self, name: &Path, what: &str, built_in: &[(&str, &str)]) -> Result<Node, Error> {
        if let Some((_, text)) = built_in.iter().find(|(known, _)| name.as_os_str() == *known) {
            return Node::parse(name, text.to_string());
        }
        if name.extension().is_none() && name.components().count() <= 1 && !self.source.is_file(name) {
            let files = self.source.list(Path::new(""));
            let files = files.iter().map(String::as_str).filter(|file| crate::extension(file) == "toml");
            let help = suggest(&name.to_string_lossy(), built_in.iter().map(|(name, _)| *name).chain(files));
            return Err(Error::new(name, ErrorKind::Missing, format_args!("no such file or built-in {what}; {help}")));
        }
        self.parse(name)
    }

    pub(super) fn note(&mut self, files: &[PathBuf], warnings: &[String]) {
        for file in files {
            if !self.files.contains(file) {
                self.files.push(file.clone());
            }
        }
        self.warnings.extend_from_slice(warnings);
    }

    /// The file that a node names, from the folder of the file that the node is in.
    pub(super) fn locate(&self, node: &Node) -> Result<PathBuf, Error> {
        let name = node.to::<&str>().unwrap_or_default();
        let written = name.replace('\\', "/");
        if written.starts_with("//") || written.contains("://") {
            return Err(node.place.mistake("nothing is ever fetched", "copy the file beside this one"));
        }
        let path = node.place.path().parent().unwrap_or(Path::new("")).join(written);
        if self.source.is_file(&path) {
            // Without this, files that name one another through `..` would have ever longer paths.
            let normal = normalise(&path);
            return Ok(if self.source.is_file(&normal) { normal } else { path });
        } else if let Some(path) = self.source.alias(name) {
            return Ok(path);
        }
        let (file, folder) = (path.file_name().unwrap_or_default().to_string_lossy(), path.parent());
        let neighbours = self.source.list(folder.unwrap_or(Path::new("")));
        let help = match suggest(&file, neighbours.iter().map(String::as_str)) {
            guess if guess.ends_with('?') => guess,
            _ => "a path starts from the folder of the file that it is written in".into(),
        };
        Err(node.place.error(ErrorKind::Missing, format_args!("{} was not found", ticked(name)), help))
    }
}

/// Built-in things and those in the same file have plain names.
pub(super) fn is_file_name(name: &str) -> bool {
    name.contains(['.', '/', '\\'])
}

/// Puts another file's fault at the node that names that file.
pub(super) fn named_at<T>(node: &Node, result: Result<T, Error>) -> Result<T, Error> {
    result.map_err(|error| node.place.error(error.kind(), error, ""))
}
