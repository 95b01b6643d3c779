//! Where each sector of a disc lies in the host's files.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::{DATA, time_of};
use crate::Error;

/// A whole sector, and one without its sync and header.
pub(super) const RAW: usize = 2352;
pub(super) const MODE_2: usize = 2336;
/// The first that describes the volume.
pub(super) const VOLUME_SECTOR: u32 = 16;
const SYNC: [u8; 12] = [0, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 0];
/// A subheader's mark for a sector of data.
const HOLDS_DATA: u8 = 8;

/// A track of a [`Disc`](crate::Disc).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Track {
    /// From 1.
    pub number: u8,
    /// Whether it holds sound, not data.
    pub audio: bool,
    /// The sector of its index 1.
    pub start: u32,
    /// The first sector of the gap before that.
    pub(super) gap_start: u32,
}

const ONLY_TRACK: Track = Track { number: 1, audio: false, start: 0, gap_start: 0 };

pub(super) struct Source {
    pub(super) path: PathBuf,
    file: Mutex<File>,
    pub(super) length: u64,
}

impl Source {
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        let open = || {
            // Looked at before it is opened, because opening a pipe waits for a writer.
            let metadata = std::fs::metadata(path)?;
            if !metadata.is_file() {
                return Err(io::Error::other("it is not a regular file"));
            }
            Ok(Self { path: path.into(), file: Mutex::new(File::open(path)?), length: metadata.len() })
        };
        open().map_err(|problem| Error::File { path: path.into(), problem })
    }

    /// What lies past the end is left as it was.
    pub(super) fn read(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        let length = self.length.saturating_sub(offset).min(bytes.len() as u64) as usize;
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut bytes[..length])
    }

    fn has(&self, offset: usize, wanted: &[u8]) -> bool {
        let mut found = vec![1; wanted.len()];
        self.read(offset as u64, &mut found).is_ok() && found == wanted
    }

    /// The size of sector with which its volume descriptor is in the right place.
    pub(super) fn sector_size(&self) -> Option<usize> {
        let places = [(RAW, 24), (RAW, 16), (DATA, 0), (MODE_2, 8)];
        let fits = |&(size, data): &(usize, usize)| self.has(VOLUME_SECTOR as usize * size + data + 1, b"CD001");
        places.into_iter().find(fits).map(|(size, _)| size).or_else(|| self.has(0, &SYNC).then_some(RAW))
    }
}

/// Sectors in a row.
pub(super) struct Extent {
    pub(super) end: u32,
    /// Which source holds them, the offset of the first, and the size of each. A gap has none.
    pub(super) stored: Option<(usize, u64, usize)>,
}

#[derive(Default)]
pub(super) struct Image {
    pub(super) sources: Vec<Source>,
    pub(super) extents: Vec<Extent>,
    pub(super) tracks: Vec<Track>,
}

impl Image {
    pub(super) fn is_at(path: &Path) -> bool {
        Source::open(path).is_ok_and(|source| source.sector_size().is_some())
    }

    pub(super) fn blank(sectors: u32) -> Self {
        Self { sources: Vec::new(), extents: vec![Extent { end: sectors, stored: None }], tracks: vec![ONLY_TRACK] }
    }

    /// A file that is one track of data.
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        let (source, mut image) = (Source::open(path)?, Self::default());
        let refuse = |problem: String| Error::format(path.display(), problem);
        let size = source.sector_size().ok_or_else(|| refuse(super::directory::NO_VOLUME.into()))?;
        image.push(whole_sectors(source.length, size).map_err(refuse)?, Some((0, 0, size))).map_err(refuse)?;
        image.sources.push(source);
        image.tracks.push(ONLY_TRACK);
        Ok(image)
    }

    pub(super) fn push(&mut self, sectors: u64, stored: Option<(usize, u64, usize)>) -> Result<(), String> {
        // Twice what a DVD holds, and far from overflowing.
        let end = Some(u64::from(self.sectors()) + sectors).filter(|&end| end < 1 << 23);
        self.extents.push(Extent { end: end.ok_or("it is longer than any disc")? as u32, stored });
        Ok(())
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.sources.iter().map(|source| source.path.as_path())
    }

    pub(super) fn sectors(&self) -> u32 {
        self.extents.last().map_or(0, |extent| extent.end)
    }

    pub(super) fn track_at(&self, sector: u32) -> Track {
        self.tracks[self.tracks.partition_point(|track| track.gap_start <= sector).saturating_sub(1)]
    }

    /// Whether the image keeps the subheaders that streams need.
    pub(super) fn has_subheaders(&self) -> bool {
        self.extents.iter().find_map(|extent| extent.stored).is_some_and(|(.., size)| size != DATA)
    }

    /// A whole sector, with a header made up for it if the image has none. Error codes are not made up.
    pub(super) fn sector(&self, number: u32) -> Result<[u8; RAW], String> {
        let index = self.extents.partition_point(|extent| extent.end <= number);
        let past_end = || format!("it is cut short: it has {} sectors, and sector {number} is needed", self.sectors());
        let (extent, mut sector) = (self.extents.get(index).ok_or_else(past_end)?, [0; RAW]);
        if !self.track_at(number).audio {
            let [minute, second, frame] = time_of(number + 150);
            sector[..12].copy_from_slice(&SYNC);
            sector[12..24].copy_from_slice(&[minute, second, frame, 2, 0, 0, HOLDS_DATA, 0, 0, 0, HOLDS_DATA, 0]);
        }
        if let Some((source, offset, size)) = extent.stored {
            let first = index.checked_sub(1).map_or(0, |earlier| self.extents[earlier].end);
            let start = if size == DATA { 24 } else { RAW - size };
            let read = self.sources[source]
                .read(offset + u64::from(number - first) * size as u64, &mut sector[start..][..size]);
            read.map_err(|error| format!("sector {number} cannot be read: {error}"))?;
        }
        Ok(sector)
    }

    pub(super) fn data(&self, number: u32) -> Result<[u8; DATA], String> {
        let sector = self.sector(number)?;
        let data = sector[if sector[15] == 1 { 16 } else { 24 }..].first_chunk().filter(|_| sector.starts_with(&SYNC));
        data.copied().ok_or_else(|| format!("it is damaged: sector {number} is not a sector of data"))
    }
}

pub(super) fn whole_sectors(length: u64, size: usize) -> Result<u64, String> {
    match length % size as u64 {
        0 => Ok(length / size as u64),
        _ => Err(format!("it is cut short or damaged: {length} bytes are not a whole number of sectors of {size}")),
    }
}
