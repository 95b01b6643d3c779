//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Error, ErrorKind};

/// Names for files that are already open, which may be regular ones that a shell set up.
const DESCRIPTORS: [&str; 4] = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];

/// A buffered writer whose file appears at [`commit`](Self::commit), whole.
///
/// Until then the bytes go to a file with no name, so nothing is left behind however the program
/// ends. A file that is replaced keeps its permissions, and a symbolic link keeps pointing at it.
/// Pipes and devices, such as `/dev/stdout`, are written as the bytes come.
#[derive(Debug)]
pub struct OutputFile {
    path: PathBuf,
    writer: BufWriter<File>,
    /// The file to replace. A pipe or a device has none.
    target: Option<PathBuf>,
}

impl OutputFile {
    /// Starts a file. It fails now if the folder is missing or cannot be written.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if path.is_dir() {
            return Err(Error::new(path, ErrorKind::Io, "it is a folder, not a file"));
        }
        let (file, target) = open(path).map_err(unwritable(path))?;
        Ok(Self { path: path.to_owned(), writer: BufWriter::with_capacity(1 << 16, file), target })
    }

    /// Starts a file with these bytes.
    pub fn with_bytes(path: impl AsRef<Path>, bytes: &[u8]) -> Result<Self, Error> {
        let mut file = Self::create(&path)?;
        file.write_all(bytes).map_err(unwritable(path.as_ref()))?;
        Ok(file)
    }

    /// Refuses an output that is one of the inputs, under any spelling or link.
    pub fn check_not_input(
        output: impl AsRef<Path>,
        inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    ) -> Result<(), Error> {
        let output = output.as_ref();
        // Comparing opens both, and opening a pipe would wait for its other end.
        let is_output = |input: &Path| input.is_file() && same_file::is_same_file(input, output).unwrap_or(false);
        let Some(input) = inputs.into_iter().find(|input| output.is_file() && is_output(input.as_ref())) else {
            return Ok(());
        };
        let input = input.as_ref().display();
        let cause = format_args!("writing it would overwrite the input {input}; choose another name");
        Err(Error::new(output, ErrorKind::Io, cause))
    }

    /// The path that it was created with.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Puts the finished file in place.
    pub fn commit(self) -> Result<(), Error> {
        Self::commit_all([self])
    }

    /// Puts finished files in place, once all of them are known to fit on their disks.
    pub fn commit_all(files: impl IntoIterator<Item = Self>) -> Result<(), Error> {
        let mut drafts = Vec::new();
        for mut file in files {
            drafts.push((file.draft().map_err(unwritable(&file.path))?, file.target, file.path));
        }
        for (draft, target, path) in drafts {
            if let Some((draft, target)) = draft.zip(target) {
                draft.persist(target).map_err(|failure| unwritable(&path)(failure.error))?;
            }
        }
        Ok(())
    }

    /// Copies the bytes to a hidden file beside the target, since only a file with a name can be renamed.
    fn draft(&mut self) -> io::Result<Option<TempPath>> {
        self.writer.flush()?;
        let Some(target) = &self.target else { return Ok(None) };
        let mut names = tempfile::Builder::new();
        let draft =
            names.prefix(".flinders-").suffix(".part").make_in(folder_of(target), |path| File::create_new(path))?;
        let (mut copy, draft) = draft.into_parts();
        self.writer.get_mut().rewind()?;
        io::copy(self.writer.get_mut(), &mut copy)?;
        if let Ok(old) = target.metadata() {
            // Some file systems have no permissions to keep.
            let _ = copy.set_permissions(old.permissions());
        }
        copy.sync_data()?;
        Ok(Some(draft))
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::new(path, ErrorKind::Io, format_args!("cannot write it: {error}"))
}

fn folder_of(path: &Path) -> PathBuf {
    Path::new(".").join(path.parent().unwrap_or(path))
}

fn open(path: &Path) -> io::Result<(File, Option<PathBuf>)> {
    // Opening it again would give a second offset, and printed text would overwrite these bytes.
    #[cfg(unix)]
    if path == Path::new("/dev/stdout") {
        return Ok((std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?.into(), None));
    }
    let old = path.metadata().ok();
    if DESCRIPTORS.iter().any(|name| path.starts_with(name)) || old.as_ref().is_some_and(|old| !old.is_file()) {
        return Ok((File::options().append(true).open(path)?, None));
    }
    if old.is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    let dangling = |_| fs::read_link(path).map_or_else(|_| path.to_owned(), |link| path.with_file_name(link));
    let target = path.canonicalize().unwrap_or_else(dangling);
    // Only the kind is kept, as the message would name a temporary file.
    let file = tempfile::tempfile_in(folder_of(&target)).map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => io::Error::other("its folder does not exist"),
        kind => kind.into(),
    })?;
    Ok((file, Some(target)))
}
