//! Reading files, and writing them whole.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::Error;

/// What to say when [`decode`] has put U+FFFD in a name or a value.
pub(crate) const NOT_UNICODE: &str = "it has bytes that are not Unicode text: save the file as UTF-8";

fn at(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |problem| Error::File { path: path.into(), problem }
}

/// A regular file of at most `limit` bytes, or a file on a disc whose image the path leads through.
pub(crate) fn read_bytes(path: impl AsRef<Path>, limit: u64) -> Result<Vec<u8>, Error> {
    let path = path.as_ref();
    if let Some(bytes) = crate::Disc::read_through(path) {
        return bytes;
    }
    // Looked at before it is opened, because opening a pipe waits for a writer.
    let read = fs::metadata(path).and_then(|metadata| match metadata.len() {
        _ if metadata.is_dir() => Err(io::Error::other("it is a folder, not a file")),
        _ if !metadata.is_file() => Err(io::Error::other("it is not a regular file")),
        size if size > limit => Err(io::Error::other(format!("its {size} bytes are more than the limit of {limit}"))),
        _ => fs::read(path),
    });
    read.map_err(at(path))
}

/// Bytes that are not Unicode become U+FFFD, which does no harm in a comment.
pub(crate) fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// JSON has no comments, so every byte of it must be Unicode.
pub(crate) fn read_json(path: impl AsRef<Path>, limit: u64) -> Result<String, Error> {
    let bytes = read_bytes(&path, limit)?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::format(path.as_ref().display(), NOT_UNICODE)),
    }
}

/// Writes a file whole, or leaves what was there.
pub(crate) fn write(path: impl AsRef<Path>, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    let path = path.as_ref();
    let replace = || {
        // A symbolic link keeps pointing at the file.
        let target = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let old = fs::metadata(&target).ok();
        if old.as_ref().is_some_and(|old| !old.is_file() || old.permissions().readonly()) {
            return Err(io::Error::other("it is read-only, or not a regular file"));
        }
        let folder = target.parent().unwrap_or(&target);
        let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        old.map_or(Ok(()), |old| draft.as_file().set_permissions(old.permissions()))?;
        draft.write_all(bytes.as_ref())?;
        draft.as_file().sync_data()?;
        draft.persist(&target).map(drop).map_err(|error| error.error)
    };
    replace().map_err(at(path))
}
