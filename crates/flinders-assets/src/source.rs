use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use crate::error::{Fault, Parsed};
use crate::{Error, ErrorKind, text};

/// Where files come from: the disk, or memory for a host that has none. Cheap to clone.
///
/// ```
/// let source = flinders_assets::Source::memory().with_file("art/note.txt", b"hello\r\n".as_slice());
/// assert_eq!(source.read_text("art/../art/note.txt", 100)?, "hello\n");
/// # Ok::<(), flinders_assets::Error>(())
/// ```
#[derive(Clone)]
pub struct Source {
    files: BTreeMap<PathBuf, Arc<[u8]>>,
    aliases: BTreeMap<String, PathBuf>,
    disk: bool,
    on_miss: Option<Arc<Listener>>,
}

type Listener = dyn Fn(&Path) + Send + Sync;

impl Source {
    /// The file system.
    pub fn disk() -> Self {
        Self { disk: true, ..Self::memory() }
    }

    /// No files but those added by [`with_file`](Self::with_file).
    pub fn memory() -> Self {
        Self { files: BTreeMap::new(), aliases: BTreeMap::new(), disk: false, on_miss: None }
    }

    /// Adds a file in memory, which hides any on the disk at that path.
    #[must_use]
    pub fn with_file(mut self, path: impl AsRef<Path>, bytes: impl Into<Arc<[u8]>>) -> Self {
        self.files.insert(normalise(path.as_ref()), bytes.into());
        self
    }

    /// Makes a name in a scene or an effect stand for a file: in place of the preset of that name, or of
    /// a file that is not where the name says.
    #[must_use]
    pub fn with_alias(mut self, name: &str, path: impl AsRef<Path>) -> Self {
        self.aliases.insert(name.to_owned(), normalise(path.as_ref()));
        self
    }

    pub(crate) fn alias(&self, name: &str) -> Option<PathBuf> {
        self.aliases.get(name).cloned()
    }

    /// Tells a listener each path that is looked for and is not in memory. A host that must wait for
    /// its files can fetch those, add them and read again.
    #[must_use]
    pub fn on_miss(mut self, listener: impl Fn(&Path) + Send + Sync + 'static) -> Self {
        self.on_miss = Some(Arc::new(listener));
        self
    }

    fn in_memory(&self, path: &Path) -> Option<&Arc<[u8]>> {
        let path = normalise(path);
        let found = self.files.get(&path);
        if let (None, Some(listener)) = (found, &self.on_miss) {
            listener(&path);
        }
        found
    }

    /// Reads a file of at most `limit` bytes.
    pub fn read(&self, path: impl AsRef<Path>, limit: u64) -> Result<Cow<'_, [u8]>, Error> {
        let path = path.as_ref();
        let bytes = match self.in_memory(path) {
            Some(bytes) => check_size(bytes.len() as u64, limit).map(|()| Cow::Borrowed(&**bytes)),
            None if self.disk => read_from_disk(path, limit).map(Cow::Owned),
            None => Err(std::io::Error::from(std::io::ErrorKind::NotFound).into()),
        };
        bytes.map_err(|fault| fault.of(path))
    }

    /// Reads a file of at most `limit` bytes in UTF-8, or in UTF-16 with its mark. Its lines come to end
    /// in `\n`, and a byte that is not Unicode becomes U+FFFD.
    pub fn read_text(&self, path: impl AsRef<Path>, limit: u64) -> Result<String, Error> {
        text::decode(&self.read(&path, limit)?).map(Cow::into_owned).map_err(|fault| fault.of(path.as_ref()))
    }

    pub(crate) fn is_file(&self, path: &Path) -> bool {
        self.in_memory(path).is_some() || self.disk && path.is_file()
    }

    /// The names of a folder's files and folders, sorted. Empty if it cannot be read.
    pub(crate) fn list(&self, folder: &Path) -> Vec<String> {
        let normal = normalise(folder);
        let in_memory = self.files.keys().filter_map(|path| path.strip_prefix(&normal).ok()?.iter().next()?.to_str());
        let mut names: Vec<String> = in_memory.map(str::to_owned).collect();
        if self.disk {
            let entries = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten();
            names.extend(entries.filter_map(|entry| entry.file_name().into_string().ok()));
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The folders in a folder, but for hidden ones.
    pub(crate) fn folders(&self, parent: &Path) -> Vec<PathBuf> {
        let is_folder = |path: &PathBuf| {
            let normal = normalise(path);
            self.files.keys().any(|file| *file != normal && file.starts_with(&normal)) || self.disk && path.is_dir()
        };
        let names = self.list(parent).into_iter().filter(|name| !name.starts_with('.'));
        names.map(|name| parent.join(name)).filter(is_folder).collect()
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Source").field("disk", &self.disk).field("files", &self.files.keys()).finish()
    }
}

/// A file name's last extension in lower case, without the dot. Empty if it has none.
pub fn extension(path: impl AsRef<Path>) -> String {
    path.as_ref().extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn read_from_disk(path: &Path, limit: u64) -> Parsed<Vec<u8>> {
    // Looked at before it is opened, because opening a pipe waits for a writer.
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        let cause = if metadata.is_dir() { "it is a folder, not a file" } else { "it is not a regular file" };
        return Err(Fault::new(ErrorKind::Io, cause));
    }
    check_size(metadata.len(), limit)?;
    Ok(std::fs::read(path)?)
}

fn check_size(size: u64, limit: u64) -> Parsed<()> {
    let too_large =
        || Fault::new(ErrorKind::TooLarge, format_args!("its {size} bytes are more than the limit of {limit}"));
    if size <= limit { Ok(()) } else { Err(too_large()) }
}

/// Takes out `.` and `..`, without looking at the disk.
pub(crate) fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal
}
