//! CUE sheets.

use std::path::{Path, PathBuf};

use super::DATA;
use super::image::{Image, MODE_2, RAW, Source, Track, whole_sectors};
use crate::{Error, files};

const LARGEST_SHEET: u64 = 1 << 20;

/// A track as the sheet has it. Times are in sectors.
#[derive(Default)]
struct Entry {
    audio: bool,
    size: usize,
    /// Silence that no file holds.
    pregap: u64,
    postgap: u64,
    /// Its indices 0 and 1: the number of each, its file, and its time in that.
    indices: Vec<(u8, usize, u64)>,
}

#[derive(Default)]
struct Sheet {
    /// Their names, and whether each is a WAVE file.
    files: Vec<(String, bool)>,
    entries: Vec<Entry>,
}

fn time(text: &str) -> Result<u64, String> {
    match text.split(':').map(str::parse).collect::<Result<Vec<u16>, _>>().as_deref() {
        Ok(&[minute, second @ ..60, frame @ ..75]) => Ok(u64::from(minute) * 4500 + u64::from(second * 75 + frame)),
        _ => Err(format!("`{text}` is not a time such as 00:02:00")),
    }
}

impl Sheet {
    fn add_line(&mut self, line: &str) -> Result<(), String> {
        let upper = line.to_ascii_uppercase();
        let no_track = "there is no TRACK before it";
        match *upper.split_whitespace().collect::<Vec<_>>() {
            ["FILE", _, .., kind] => {
                let name = line["FILE".len()..line.len() - kind.len()].trim().trim_matches(['"', '“', '”']);
                if name.contains(char::REPLACEMENT_CHARACTER) {
                    return Err(files::NOT_UNICODE.into());
                }
                if !["BINARY", "MOTOROLA", "WAVE"].contains(&kind) {
                    return Err(format!("a FILE ends with BINARY or WAVE, not `{kind}`"));
                }
                self.files.push((name.into(), kind == "WAVE"));
            }
            ["TRACK", number, mode] => {
                if number.parse() != Ok(self.entries.len() + 1) || self.entries.len() == 99 {
                    return Err(format!("track {number} is out of order: they go from 1 to at most 99"));
                }
                let size = match mode {
                    "AUDIO" | "MODE1/2352" | "MODE2/2352" => RAW,
                    "MODE2/2336" => MODE_2,
                    "MODE1/2048" | "MODE2/2048" => DATA,
                    _ => {
                        return Err(format!("`{mode}` is not AUDIO, MODE1/2048, MODE1/2352, MODE2/2336 or MODE2/2352"));
                    }
                };
                self.entries.push(Entry { audio: mode == "AUDIO", size, ..Entry::default() });
            }
            ["INDEX", number, at] => {
                let number = number.parse().map_err(|_| format!("`{number}` is not the number of an index"))?;
                let index = (number, self.files.len().checked_sub(1).ok_or("there is no FILE before it")?, time(at)?);
                self.entries.last_mut().ok_or(no_track)?.indices.extend((number < 2).then_some(index));
            }
            ["PREGAP", length] => self.entries.last_mut().ok_or(no_track)?.pregap = time(length)?,
            ["POSTGAP", length] => self.entries.last_mut().ok_or(no_track)?.postgap = time(length)?,
            []
            | [
                "REM" | "CATALOG" | "CDTEXTFILE" | "FLAGS" | "ISRC" | "PERFORMER" | "SONGWRITER" | "TITLE" | "\u{1a}",
                ..,
            ] => {}
            _ => return Err(format!("`{line:.60}` is not a line of a CUE sheet")),
        }
        Ok(())
    }
}

/// Sheets are mostly written on Windows, where case does not matter, and often moved from where they were made.
fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    let step = |folder: PathBuf, part: &str| {
        Some(folder.join(part)).filter(|path| path.exists()).or_else(|| {
            let entries = folder.join(".").read_dir().ok()?.flatten();
            entries
                .map(|entry| entry.file_name())
                .filter(|name| name.eq_ignore_ascii_case(part))
                .min()
                .map(|name| folder.join(name))
        })
    };
    let name = name.replace('\\', "/");
    let as_written = Some(folder.join(&name)).filter(|path| path.exists());
    as_written
        .or_else(|| name.split('/').try_fold(folder.into(), step))
        .or_else(|| step(folder.into(), name.rsplit('/').next()?))
}

/// Where the samples of a WAVE file start.
fn samples_in(source: &Source) -> Option<u64> {
    let mut start = [0; 4096];
    source.read(0, &mut start).ok()?;
    start.windows(4).position(|tag| tag == b"data").map(|at| at as u64 + 8)
}

pub(super) fn open(path: &Path) -> Result<Image, Error> {
    let refuse = |problem: String| Error::format(path.display(), problem);
    let (mut sheet, mut image) = (Sheet::default(), Image::default());
    for (line, number) in
        files::decode(&files::read_bytes(path, LARGEST_SHEET)?).replace("\r\n", "\n").split(['\n', '\r']).zip(1..)
    {
        sheet.add_line(line.trim()).map_err(|problem| refuse(format!("line {number}: {problem}")))?;
    }
    for (name, _) in &sheet.files {
        let found = find(path.parent().unwrap_or(path), name);
        image.sources.push(Source::open(&found.ok_or_else(|| refuse(format!("its file `{name}` is not there")))?)?);
    }
    lay_out(&sheet, &mut image).map(|()| image).map_err(refuse)
}

/// Each index reaches to the next one in its file, or to that file's end.
fn lay_out(sheet: &Sheet, image: &mut Image) -> Result<(), String> {
    if sheet.entries.is_empty() {
        return Err("it has no TRACK".into());
    }
    let mut later = sheet.entries.iter().flat_map(|entry| &entry.indices).skip(1);
    let (mut open_file, mut offset) = (None, 0);
    for (entry, number) in sheet.entries.iter().zip(1..) {
        if !matches!(entry.indices[..], [(1, ..)] | [(0, ..), (1, ..)]) {
            return Err(format!("track {number} needs one INDEX 01, after any INDEX 00"));
        }
        let mut track = Track { number, audio: entry.audio, start: 0, gap_start: image.sectors() };
        // The first track's gap comes before sector 0.
        image.push(if number == 1 { 0 } else { entry.pregap }, None)?;
        for &(index, file, at) in &entry.indices {
            let ((name, wave), source, size) = (&sheet.files[file], &image.sources[file], entry.size as u64);
            let (length, mut lead) = (source.length, 0);
            if open_file.replace(file) != Some(file) {
                offset = if *wave { samples_in(source).ok_or(format!("`{name}` is not a WAVE file"))? } else { 0 };
                lead = at;
            }
            let cut_short = || format!("`{name}` is cut short: it ends within or before track {number}");
            let rest = length.checked_sub(offset + lead * size).ok_or_else(cut_short)?;
            let sectors = match later.next().filter(|next| next.1 == file) {
                Some(next) => next.2.checked_sub(at).ok_or(format!("the times go backwards after track {number}"))?,
                None if entry.audio => rest.div_ceil(size),
                None => whole_sectors(rest, entry.size).map_err(|problem| format!("`{name}`: {problem}"))?,
            };
            if sectors > rest.div_ceil(size) || rest == 0 && index == 1 {
                return Err(cut_short());
            }
            for (count, in_gap) in [(lead, true), (sectors, index == 0)] {
                track.start = image.sectors();
                image.push(if number == 1 && in_gap { 0 } else { count }, Some((file, offset, entry.size)))?;
                offset += count * size;
            }
        }
        image.push(entry.postgap, None)?;
        image.tracks.push(track);
    }
    Ok(())
}
