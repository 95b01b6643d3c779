//! Finds the files that a model or a sheet names, however it spells them.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::error::{Fault, Parsed, invalid};
use crate::lookalike::{CURLY_QUOTES, INVISIBLE, Lookalike};
use crate::source::normalise;
use crate::{Error, ErrorKind, Image, Model, Source};

const MOST_WARNINGS: usize = 50;
const MOST_FOLDERS_IN_A_NAME: usize = 32;
const LONGEST_NAME: usize = 4096;
/// Tried by name, so that a host which cannot list its folders finds these too.
const USUAL_FOLDERS: [&str; 8] =
    ["textures", "texture", "images", "maps", "../textures", "../texture", "../images", "../image"];
/// A folder with more than this in it is a home or a download folder, and not one project's.
const MOST_FOLDERS_SEARCHED: usize = 200;

/// The reading of one file and those that it names, with what the caller should be told afterwards.
pub(crate) struct Files<'a> {
    source: &'a Source,
    pub main: &'a Path,
    inputs: RefCell<BTreeSet<PathBuf>>,
    warnings: RefCell<Vec<String>>,
    /// For each folder, its entries under their names in lower case.
    listings: RefCell<BTreeMap<PathBuf, BTreeMap<String, Vec<String>>>>,
    picture_folders: OnceCell<Vec<PathBuf>>,
}

/// Reads a file that the user named, and refuses what is plainly not the file that they meant.
pub(crate) fn read_main<'a>(source: &'a Source, path: &Path, limit: u64) -> Result<Cow<'a, [u8]>, Error> {
    let bytes = source.read(path, limit)?;
    if bytes.is_empty() {
        return Err(invalid("the file is empty").of(path));
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(invalid("it is only a Git LFS pointer: run `git lfs pull` for the real file").of(path));
    }
    Ok(bytes)
}

impl<'a> Files<'a> {
    pub(crate) fn new(source: &'a Source, main: &'a Path) -> Self {
        let (inputs, warnings, listings, picture_folders) = Default::default();
        Self { source, main, inputs, warnings, listings, picture_folders }
    }

    pub(crate) fn folder(&self) -> &'a Path {
        self.main.parent().unwrap_or(Path::new(""))
    }

    pub(crate) fn stem(&self) -> Cow<'a, str> {
        self.main.file_stem().unwrap_or_default().to_string_lossy()
    }

    pub(crate) fn list(&self, folder: &Path) -> Vec<String> {
        self.source.list(folder)
    }

    /// The folders inside and beside the main file's. One that holds a model or a sheet is left out,
    /// since its pictures are that one's, and many are called `colormap.png`.
    pub(crate) fn picture_folders(&self) -> &[PathBuf] {
        let own = crate::extension(self.main);
        let is_owner = |name: &String| {
            let extension = crate::extension(name);
            extension == own || Model::EXTENSIONS.contains(&extension.as_str())
        };
        self.picture_folders.get_or_init(|| {
            let each = [self.folder().to_owned(), self.folder().join("..")].map(|parent| self.source.folders(&parent));
            let folders = each.into_iter().filter(|folders| folders.len() <= MOST_FOLDERS_SEARCHED).flatten();
            folders.filter(|folder| !self.list(folder).iter().any(is_owner)).collect()
        })
    }

    pub(crate) fn read(&self, path: &Path, limit: u64) -> Parsed<Cow<'a, [u8]>> {
        self.inputs.borrow_mut().insert(path.to_owned());
        Ok(read_main(self.source, path, limit)?)
    }

    pub(crate) fn warn(&self, message: impl Display) {
        let mut warnings = self.warnings.borrow_mut();
        let warning = match warnings.len() {
            ..MOST_WARNINGS => format!("{}: {message}", self.main.display()),
            MOST_WARNINGS => format!("{}: further warnings are left out", self.main.display()),
            _ => return,
        };
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    /// The inputs, with the main file first, and the warnings.
    pub(crate) fn finish(self) -> (Vec<PathBuf>, Vec<String>) {
        let named = self.inputs.into_inner().into_iter().filter(|path| path != self.main);
        (std::iter::once(self.main.to_owned()).chain(named).collect(), self.warnings.into_inner())
    }

    /// The file that `name` means, which from now on counts as an input. Outside the main file's folder,
    /// only one with one of the `extensions` is taken, so that a model cannot lift a private file.
    pub(crate) fn find(&self, folder: &Path, name: &str, extensions: &[&str]) -> Parsed<PathBuf> {
        if name.len() > LONGEST_NAME {
            return Err(invalid(format_args!("a file's name is {} bytes long", name.len())));
        }
        let is_wrapping = |letter: char| {
            letter == '"' || letter.is_whitespace() || CURLY_QUOTES.contains(letter) || INVISIBLE.contains(letter)
        };
        let bare = name.trim_matches(is_wrapping);
        let may_leave = extensions.contains(&crate::extension(bare).as_str());
        let unescaped = percent_encoding::percent_decode_str(bare).decode_utf8_lossy().into_owned();
        let spellings = [unescaped.clone(), name.trim_matches(['"', ' ']).to_owned(), bare.to_owned()];
        let mut spellings = spellings.map(|name| name.replace('\\', "/")).to_vec();
        spellings.dedup();
        let as_written = spellings.iter().find_map(|name| self.as_written(folder, name, may_leave));
        let found = as_written.or_else(|| spellings.iter().find_map(|name| self.nearby(folder, name, may_leave)));
        let cause = match Lookalike::find(&unescaped) {
            _ if is_remote(&spellings[0]) => "is a URL, and nothing is ever fetched".into(),
            Some(found) => format!("was not found: its name holds {}; {}", found.name, found.remedy),
            None => "was not found".into(),
        };
        let path = found.ok_or_else(|| Fault::new(ErrorKind::Missing, format_args!("{} {cause}", quote(name))))?;
        self.inputs.borrow_mut().insert(path.clone());
        Ok(path)
    }

    /// As [`find`](Self::find), but the same picture in another format will do.
    pub(crate) fn find_image(&self, folder: &Path, name: &str) -> Parsed<PathBuf> {
        self.find(folder, name, Image::EXTENSIONS).or_else(|fault| {
            let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
            let find = |extension| self.find(folder, &format!("{stem}.{extension}"), Image::EXTENSIONS).ok();
            let path = Image::EXTENSIONS.iter().find_map(find).ok_or_else(|| fault.clone())?;
            self.warn(format_args!("{fault}, so {} is used", path.display()));
            Ok(path)
        })
    }

    fn as_written(&self, folder: &Path, name: &str, may_leave: bool) -> Option<PathBuf> {
        let name = name.strip_prefix("file://").unwrap_or(name);
        if is_remote(name) {
            return None;
        }
        if name.starts_with('/') || name.contains(':') {
            let path = folder.join(name);
            return (may_leave && self.source.is_file(&path)).then_some(path);
        }
        let leaves = normalise(Path::new(name)).starts_with("..");
        if leaves && !may_leave { None } else { self.walk(folder, &parts(name)) }
    }

    /// Tries ever shorter tails of a path from another machine, and then where textures are usually kept.
    fn nearby(&self, folder: &Path, name: &str, may_leave: bool) -> Option<PathBuf> {
        let parts = parts(name);
        let tail = parts.rsplit(|part| *part == ".." || part.contains(':')).next()?;
        let tail = &tail[tail.len().saturating_sub(MOST_FOLDERS_IN_A_NAME)..];
        let file = &tail[tail.len().checked_sub(1)?..];
        let tails = (0..tail.len()).map(|start| tail[start..].to_vec());
        let usual = USUAL_FOLDERS.iter().filter(|_| may_leave).map(|usual| [&self::parts(usual), file].concat());
        let walk = |parts: Vec<&str>| self.walk(folder, &parts).or_else(|| self.walk(self.folder(), &parts));
        tails.chain(usual).find_map(walk).or_else(|| may_leave.then(|| self.in_picture_folders(tail))?)
    }

    /// A folder that the name mentions is the one. Any other is a guess, which is announced.
    fn in_picture_folders(&self, tail: &[&str]) -> Option<PathBuf> {
        let (file, mentioned) = tail.split_last()?;
        if !Image::EXTENSIONS.contains(&crate::extension(file).as_str()) {
            return None;
        }
        let holding = self.picture_folders().iter().filter_map(|folder| Some(folder.join(self.entry(folder, file)?)));
        let found: Vec<_> = holding.filter(|path| self.source.is_file(path)).collect();
        let is_mentioned = |path: &&PathBuf| {
            let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
            mentioned.last().is_some_and(|name| folder.eq_ignore_ascii_case(name))
        };
        let chosen = found.iter().find(is_mentioned).cloned();
        chosen.or_else(|| {
            let first = found.first()?;
            let others = found.get(1).map(|second| format!(", though it could be {}", second.display()));
            self.warn(format_args!("{} is taken to be {}{}", quote(file), first.display(), others.unwrap_or_default()));
            Some(first.clone())
        })
    }

    /// Follows the parts from a folder, in any letter case.
    fn walk(&self, folder: &Path, parts: &[&str]) -> Option<PathBuf> {
        let mut path = folder.to_owned();
        path.extend(parts);
        if self.source.is_file(&path) {
            return Some(path);
        }
        path = folder.to_owned();
        for &part in parts {
            let entry = if part == ".." { part.to_owned() } else { self.entry(&path, part)? };
            path.push(entry);
        }
        self.source.is_file(&path).then_some(path)
    }

    fn entry(&self, folder: &Path, name: &str) -> Option<String> {
        let mut listings = self.listings.borrow_mut();
        let listing = listings.entry(normalise(folder)).or_insert_with(|| {
            let mut listing = BTreeMap::<String, Vec<String>>::new();
            for entry in self.source.list(folder) {
                listing.entry(entry.to_lowercase()).or_default().push(entry);
            }
            listing
        });
        match listing.get(&name.to_lowercase())?.as_slice() {
            entries if entries.iter().any(|entry| entry == name) => Some(name.to_owned()),
            [first, second, ..] => {
                self.warn(format_args!("{name:?} could be {first:?} or {second:?}, and the first is used"));
                Some(first.clone())
            }
            entries => entries.first().cloned(),
        }
    }
}

/// A name from a file, made safe for a terminal and short enough for a message.
pub(crate) fn quote(name: &str) -> String {
    let shown = name.chars().take(200).map(|letter| if letter.is_control() { '\u{FFFD}' } else { letter });
    format!("\"{}\"", shown.collect::<String>())
}

/// A URL or a network share, which Windows would go and fetch.
fn is_remote(name: &str) -> bool {
    name.starts_with("//") || name.split_once("://").is_some_and(|(scheme, _)| scheme.len() > 1 && scheme != "file")
}

fn parts(name: &str) -> Vec<&str> {
    name.split('/').filter(|part| !matches!(*part, "" | ".")).collect()
}
