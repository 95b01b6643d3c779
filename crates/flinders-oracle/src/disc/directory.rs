//! The ISO 9660 file system, with the attributes that CD-ROM XA adds.

use std::collections::{BTreeSet, VecDeque};

use super::DATA;
use super::image::{Image, MODE_2, RAW, VOLUME_SECTOR};

pub(super) const NO_VOLUME: &str = "it is not a whole disc image: sector 16 does not describe an ISO 9660 volume";
const ROOT_RECORD: usize = 156;
const IS_FOLDER: u8 = 2;
/// XA's marks for sectors of Form 2 or of both forms, and for an audio track.
const STREAM: u8 = 0x30;
const AUDIO: u8 = 0x40;
/// ISO 9660 allows 255.
const LONGEST_PATH: usize = 1024;

/// A file of a [`Disc`](crate::Disc).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DiscFile {
    /// From the root, with `/` between folders and without `;1`. No part of it is empty, `.` or `..`.
    pub path: String,
    /// Its first sector.
    pub sector: u32,
    /// In bytes, at 2,048 for each sector.
    pub size: u32,
    /// For a file that is read as whole sectors, how much of each is left off.
    pub(super) skipped: Option<usize>,
}

/// Without its version, or the dot of an empty extension.
pub(super) fn plain_name(name: &str) -> &str {
    name.split(';').next().unwrap_or(name).trim_end_matches('.')
}

#[derive(Clone, Copy)]
struct Record<'a> {
    sector: u32,
    size: u32,
    is_folder: bool,
    name: &'a [u8],
    attributes: u8,
}

impl<'a> Record<'a> {
    fn parse(bytes: &'a [u8]) -> Option<Self> {
        let word = |at: usize| bytes.get(at..)?.first_chunk().copied().map(u32::from_le_bytes);
        let name = bytes.get(33..33 + usize::from(*bytes.get(32)?))?;
        let extension = bytes.get(33 + (name.len() | 1)..).filter(|rest| rest.get(6..8) == Some(b"XA"));
        let attributes = extension.map_or(0, |extension| extension[4]);
        Some(Self { sector: word(2)?, size: word(10)?, is_folder: bytes[25] & IS_FOLDER != 0, name, attributes })
    }
}

pub(super) fn read(image: &Image) -> Result<Vec<DiscFile>, String> {
    let volume = image.data(VOLUME_SECTOR)?;
    let root = Record::parse(&volume[ROOT_RECORD..]).filter(|_| volume.starts_with(b"\x01CD001")).ok_or(NO_VOLUME)?;
    let mut folders = VecDeque::from([(String::new(), root.sector, root.size)]);
    let (mut files, mut seen) = (Vec::new(), BTreeSet::new());
    while let Some((folder, first, size)) = folders.pop_front() {
        let damaged = || format!("it is damaged: the folder `/{folder}` cannot be read");
        for sector in first..first.saturating_add(size.div_ceil(DATA as u32)) {
            let data = image.data(sector)?;
            // A folder starts with a record of itself, and shares no sector with another.
            if !seen.insert(sector) || sector == first && data[0] == 0 {
                return Err(damaged());
            }
            let mut rest = &data[..];
            while let Some(&length @ 1..) = rest.first() {
                let record = rest.split_off(..usize::from(length)).and_then(Record::parse).ok_or_else(damaged)?;
                if matches!(record.name, [0 | 1]) {
                    continue;
                }
                let name = String::from_utf8_lossy(record.name);
                let (name, Record { sector, size, .. }) = (plain_name(&name), record);
                let is_odd = |letter: char| letter.is_control() || "/\\:".contains(letter);
                if name.is_empty() || name.contains(is_odd) || folder.len() > LONGEST_PATH {
                    return Err(damaged());
                }
                let (path, audio) = (format!("{folder}{name}"), record.attributes & AUDIO != 0);
                let present =
                    size == 0 || u64::from(sector) + u64::from(size).div_ceil(DATA as u64) <= image.sectors().into();
                match (record.is_folder, present) {
                    (true, _) => folders.push_back((path + "/", sector, size)),
                    // An image of the data track alone still lists the audio tracks.
                    (_, false) if audio => {}
                    (_, false) => {
                        return Err(format!("it is cut short: `{path}` lies beyond its {} sectors", image.sectors()));
                    }
                    _ => {
                        let stream = record.attributes & STREAM != 0 && image.has_subheaders();
                        let skipped = if audio { Some(0) } else { stream.then_some(RAW - MODE_2) };
                        files.push(DiscFile { path, sector, size, skipped });
                    }
                }
            }
        }
    }
    Ok(files)
}
