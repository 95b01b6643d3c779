//! Images of discs: their tracks, their sectors and their files.

mod cue;
mod directory;
mod image;
mod system_cnf;

use std::fmt;
use std::path::Path;
use std::sync::{Arc, LazyLock};

pub use directory::DiscFile;
pub use image::Track;
pub(crate) use system_cnf::Configuration;

use crate::{Error, Program, Region};
use image::{Image, RAW};

/// The bytes of a file that a sector holds.
pub(crate) const DATA: usize = 2048;
const LICENCE_SECTOR: u32 = 4;

/// An image of a disc: an ISO or a BIN, with sectors of 2,048, 2,336 or 2,352 bytes, or a CUE sheet with its files.
///
/// Sectors are read as they are needed, and a clone shares the open files.
///
/// Wherever this crate reads a file, a disc may stand for a folder: `GAME.CUE/DATA/CAVE.BIN`.
#[derive(Clone)]
pub struct Disc(Arc<Contents>);

struct Contents {
    name: String,
    image: Image,
    files: Vec<DiscFile>,
}

pub(crate) const fn bcd(number: u8) -> u8 {
    (number / 10 % 10) << 4 | (number % 10)
}

pub(crate) fn from_bcd(digits: u8) -> Option<u8> {
    (digits >> 4 < 10 && digits & 15 < 10).then(|| (digits >> 4) * 10 + (digits & 15))
}

/// A count of sectors as minutes, seconds and 75ths, in BCD.
pub(crate) fn time_of(sectors: u32) -> [u8; 3] {
    [sectors / 4500 % 100, sectors / 75 % 60, sectors % 75].map(|part| bcd(part as u8))
}

/// The sector at a time on the disc, whose first is at two seconds.
pub(crate) fn sector_at(time: [u8; 3]) -> Option<u32> {
    let [minute, second, frame] = time.map(|part| from_bcd(part).map(u32::from));
    let (second, frame) = (second.filter(|&second| second < 60)?, frame.filter(|&frame| frame < 75)?);
    Some((minute? * 4500 + second * 75 + frame).saturating_sub(150))
}

fn is_cue(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cue"))
}

impl Disc {
    /// Opens an image and reads its directory. One that is damaged or cut short is refused.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let image = if is_cue(path) { cue::open(path)? } else { Image::open(path)? };
        let files = directory::read(&image).map_err(|problem| Error::format(path.display(), problem))?;
        Ok(Self(Arc::new(Contents { name: path.display().to_string(), image, files })))
    }

    /// An hour of empty sectors.
    pub(crate) fn blank() -> Self {
        static BLANK: LazyLock<Disc> = LazyLock::new(|| {
            Disc(Arc::new(Contents { name: "no disc".into(), image: Image::blank(60 * 60 * 75), files: Vec::new() }))
        });
        BLANK.clone()
    }

    /// Whether a file is meant to be a disc, by its name or its first sectors.
    pub(crate) fn is_at(path: &Path) -> bool {
        is_cue(path)
            || path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("iso"))
            || Image::is_at(path)
    }

    /// The bytes of a file whose path leads through a disc, if it does.
    pub(crate) fn read_through(path: &Path) -> Option<Result<Vec<u8>, Error>> {
        let image = path.ancestors().skip(1).find(|part| part.is_file()).filter(|part| Self::is_at(part))?;
        let inner = path.strip_prefix(image).ok()?.to_string_lossy();
        Some(Self::open(image).and_then(|disc| disc.read(&inner)))
    }

    /// The files of the host that it is read from, apart from a CUE sheet.
    pub fn sources(&self) -> impl Iterator<Item = &Path> {
        self.0.image.paths()
    }

    /// Its tracks, in order.
    pub fn tracks(&self) -> &[Track] {
        &self.0.image.tracks
    }

    /// How many sectors it has, gaps included.
    pub fn sectors(&self) -> u32 {
        self.0.image.sectors()
    }

    /// Its files, folder by folder.
    pub fn files(&self) -> &[DiscFile] {
        &self.0.files
    }

    /// A file by its path, in any case, with either slash, and with or without `cdrom:` and `;1`.
    pub fn file(&self, path: &str) -> Option<&DiscFile> {
        let path = path.split_once(':').map_or(path, |(_, path)| path);
        let path = directory::plain_name(path).replace('\\', "/");
        self.files().iter().find(|file| file.path.eq_ignore_ascii_case(path.trim_start_matches('/')))
    }

    /// The bytes of a file, named as for [`file`](Self::file).
    ///
    /// A stream of sound or film comes as sectors of 2,336 bytes, with their subheaders, and audio as 2,352.
    pub fn read(&self, path: &str) -> Result<Vec<u8>, Error> {
        let file = self.file(path).ok_or_else(|| self.problem(format!("it has no file `{path}`")))?;
        let sectors = file.sector..file.sector + file.size.div_ceil(DATA as u32);
        let mut bytes = Vec::new();
        for sector in sectors {
            match file.skipped {
                Some(skipped) => bytes.extend(&self.sector(sector)?[skipped..]),
                None => bytes.extend(self.data(sector)?),
            }
        }
        bytes.truncate(if file.skipped.is_some() { usize::MAX } else { file.size as usize });
        Ok(bytes)
    }

    /// The executable that a console would boot: the one that `SYSTEM.CNF` names, or `PSX.EXE`.
    pub fn program(&self) -> Result<Program, Error> {
        let text = self.file("SYSTEM.CNF").map(|_| self.read("SYSTEM.CNF")).transpose()?;
        let configuration = Configuration::parse(&crate::files::decode(text.as_deref().unwrap_or_default()));
        let Some(file) = self.file(&configuration.boot) else {
            return Err(self.problem(match text {
                Some(_) => format!("its SYSTEM.CNF boots `{}`, which it does not have", configuration.boot),
                None => "it has neither a SYSTEM.CNF nor a PSX.EXE to boot".into(),
            }));
        };
        let mut program = Program::named(format!("{}/{}", self.0.name, file.path), &self.read(&file.path)?)?;
        let licensed = self.data(LICENCE_SECTOR).ok().and_then(|text| Region::named_in(&text[..128]));
        program.startup.region = licensed.or(program.startup.region);
        program.startup.disc = Some((self.clone(), configuration));
        Ok(program)
    }

    fn problem(&self, problem: impl fmt::Display) -> Error {
        Error::format(&self.0.name, problem)
    }

    pub(crate) fn sector(&self, number: u32) -> Result<[u8; RAW], Error> {
        self.0.image.sector(number).map_err(|problem| self.problem(problem))
    }

    pub(crate) fn data(&self, number: u32) -> Result<[u8; DATA], Error> {
        self.0.image.data(number).map_err(|problem| self.problem(problem))
    }

    pub(crate) fn track_at(&self, sector: u32) -> Track {
        self.0.image.track_at(sector)
    }

    /// The same for any image of one disc, and unlikely to be for another.
    pub(crate) fn fingerprint(&self) -> u64 {
        let lines: String =
            self.files().iter().map(|file| format!("{} {} {}\n", file.path, file.sector, file.size)).collect();
        twox_hash::XxHash64::oneshot(0, lines.as_bytes())
    }
}

impl fmt::Debug for Disc {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Disc").field("name", &self.0.name).finish_non_exhaustive()
    }
}
