//! The file that holds a saved world or a replay.
//!
//! | Bytes | Hold |
//! |---|---|
//! | 8 | `FLINDERS` |
//! | 4 | the version of this layout; numbers are little-endian |
//! | 4 | `WRLD` or `RPLY` |
//! | 8 | the length of the body |
//! | 8 | its length when inflated |
//! | any | the body: CBOR, deflated |
//! | 4 | the CRC-32 of all before it |

use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use cbor4ii::core::error::DecodeError as CborError;
use cbor4ii::serde::DecodeError;
use flate2::{Compression, Crc, read::DeflateDecoder, write::DeflateEncoder};
use flinders::{Replay, Snapshot};
use serde::{Serialize, de::DeserializeOwned};

use crate::error::{Fault, Parsed, invalid, unsupported};
use crate::limits::SAVED_BYTES;
use crate::{Error, Source};

const MAGIC: &[u8; 8] = b"FLINDERS";
const VERSION: u32 = 1;
const WORLD: &[u8; 4] = b"WRLD";
const REPLAY: &[u8; 4] = b"RPLY";
const HEADER_BYTES: usize = 32;

/// A saved world (`.fworld`) or a replay (`.freplay`). Each is self-contained, versioned and checksummed.
///
/// ```
/// use flinders::World;
/// use flinders_assets::Saved;
///
/// let mut world = World::default();
/// world.step();
/// let bytes = Saved::from(world.snapshot()).to_bytes()?;
/// assert_eq!(World::from(Saved::world_from_bytes(&bytes)?).hash(), world.hash());
/// assert!(Saved::from_bytes(&bytes[..bytes.len() - 1]).is_err());
/// # Ok::<(), flinders_assets::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Saved {
    /// One moment, for [`World::restore`](flinders::World::restore) or `World::from`.
    World(Box<Snapshot>),
    /// A whole run, for a [`ReplayPlayer`](flinders::ReplayPlayer).
    Replay(Replay),
}

impl From<Snapshot> for Saved {
    fn from(snapshot: Snapshot) -> Self {
        Self::World(Box::new(snapshot))
    }
}

impl From<Replay> for Saved {
    fn from(replay: Replay) -> Self {
        Self::Replay(replay)
    }
}

/// What errors call bytes that come from no file.
fn in_memory(fault: Fault) -> Error {
    fault.of(Path::new("saved data"))
}

impl Saved {
    /// Reads a file of either kind, whatever its name.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&Source::disk(), path)
    }

    /// [`load`](Self::load), from any source.
    pub fn read(source: &Source, path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::decode(&source.read(&path, SAVED_BYTES.1)?).map_err(|fault| fault.of(path.as_ref()))
    }

    /// Writes a file whole, or leaves what was there.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        crate::OutputFile::with_bytes(&path, &self.encode().map_err(|fault| fault.of(path.as_ref()))?)?.commit()
    }

    /// Reads a file's bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        Self::decode(bytes).map_err(in_memory)
    }

    /// Reads a file's bytes, which must be those of a saved world.
    pub fn world_from_bytes(bytes: &[u8]) -> Result<Snapshot, Error> {
        match Self::from_bytes(bytes)? {
            Self::World(snapshot) => Ok(*snapshot),
            Self::Replay(_) => Err(in_memory(invalid("it is a replay, not a saved world"))),
        }
    }

    /// A file's bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        self.encode().map_err(in_memory)
    }

    fn encode(&self) -> Parsed<Vec<u8>> {
        match self {
            Self::World(snapshot) => pack(WORLD, snapshot),
            Self::Replay(replay) => pack(REPLAY, replay),
        }
    }

    fn decode(bytes: &[u8]) -> Parsed<Self> {
        match unpack(bytes)? {
            (WORLD, body) => parse(&body).map(Self::World),
            (REPLAY, body) => parse(&body).map(Self::Replay),
            _ => Err(unsupported("it holds a kind of data that this release does not know: update Flinders")),
        }
    }
}

fn checksum(bytes: &[u8]) -> [u8; 4] {
    let mut crc = Crc::new();
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

fn pack(kind: &[u8; 4], contents: &impl Serialize) -> Parsed<Vec<u8>> {
    let unwritable = |cause: &dyn std::fmt::Display| invalid(format_args!("it cannot be encoded: {cause}"));
    let mut writer = BufWriter::with_capacity(1 << 16, DeflateEncoder::new(Vec::new(), Compression::new(3)));
    cbor4ii::serde::to_writer(&mut writer, contents).map_err(|error| unwritable(&error))?;
    let finish = || -> io::Result<_> {
        writer.flush()?;
        let encoder = writer.into_inner()?;
        Ok((encoder.total_in(), encoder.finish()?))
    };
    let (inflated, body) = finish().map_err(|error| unwritable(&error))?;
    SAVED_BYTES.check(inflated)?;
    let lengths = [body.len() as u64, inflated].map(u64::to_le_bytes);
    let mut bytes = [MAGIC, &VERSION.to_le_bytes()[..], kind, lengths.as_flattened(), &body].concat();
    bytes.extend(checksum(&bytes));
    Ok(bytes)
}

fn unpack(bytes: &[u8]) -> Parsed<(&[u8; 4], Vec<u8>)> {
    if bytes.is_empty() {
        return Err(invalid("it is empty"));
    } else if !bytes.starts_with(&MAGIC[..bytes.len().min(MAGIC.len())]) {
        return Err(invalid("it is not a saved world or a replay"));
    }
    let cut_short = || invalid("it is cut short");
    let (header, rest) = bytes.split_first_chunk::<HEADER_BYTES>().ok_or_else(cut_short)?;
    let (words, longs) = (header.as_chunks::<4>().0, header.as_chunks::<8>().0);
    let (version, kind) = (u32::from_le_bytes(words[2]), &words[3]);
    if version > VERSION {
        return Err(unsupported(format_args!(
            "its format is version {version}, and this release reads up to version {VERSION}: update Flinders"
        )));
    }
    let (length, inflated) = (u64::from_le_bytes(longs[2]), u64::from_le_bytes(longs[3]));
    let (body, sum) = rest.split_last_chunk().filter(|(body, _)| body.len() as u64 >= length).ok_or_else(cut_short)?;
    if body.len() as u64 != length || *sum != checksum(&bytes[..bytes.len() - sum.len()]) {
        return Err(invalid("it is damaged: its checksum is wrong"));
    }
    SAVED_BYTES.check(inflated)?;
    let mut contents = Vec::new();
    match DeflateDecoder::new(body).take(inflated + 1).read_to_end(&mut contents) {
        Ok(count) if count as u64 == inflated => Ok((kind, contents)),
        _ => Err(invalid("it is damaged: its contents cannot be inflated")),
    }
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Parsed<T> {
    cbor4ii::serde::from_slice(body).map_err(|error| match error {
        DecodeError::Custom(cause) => invalid(format_args!("its contents are wrong: {cause:.300}")),
        DecodeError::Core(CborError::Eof { .. }) => invalid("its contents end too soon"),
        DecodeError::Core(_) => invalid("its contents are not laid out as its version's are"),
    })
}
