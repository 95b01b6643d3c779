//! Files, on the disc and on the memory cards, and the kernel's own way to the drive.
//!
//! The disc is read without its controller, in the time that double speed would take.

use serde::{Deserialize, Serialize};

use super::{Call, FAILED};
use crate::console::{CLOCK, FRAME};
use crate::disc::{DATA, sector_at};
use crate::{Cause, Disc, DiscFile, Error};

const SECTOR_TIME: u64 = CLOCK / 150;
/// The first two are the terminal's.
const HANDLES: std::ops::Range<u32> = 2..16;
const CREATES: u32 = 1 << 9;
const DOES_NOT_WAIT: u32 = 1 << 15;
const DRIVE_EVENTS: u32 = 0xf000_0003;
const COMPLETED: u32 = 0x20;

// What `_get_errno` gives.
pub(super) const NOT_FOUND: u32 = 0x02;
const BAD_HANDLE: u32 = 0x09;
pub(super) const UNREADABLE: u32 = 0x10;
pub(super) const EXISTS: u32 = 0x11;
const NO_DEVICE: u32 = 0x13;
const BAD_VALUE: u32 = 0x16;
const NO_HANDLE: u32 = 0x18;
pub(super) const FULL: u32 = 0x1c;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Device {
    Terminal,
    Disc,
    Card(usize),
}

/// What a directory says of a file.
pub(super) struct Entry {
    pub(super) name: String,
    pub(super) attributes: u32,
    pub(super) size: u32,
    /// A sector of the disc, or a frame of a card.
    pub(super) start: u32,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct File {
    device: Device,
    pub(super) start: u32,
    size: u32,
    pub(super) position: u32,
    mode: u32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Files {
    open: [Option<File>; 16],
    pub(super) error: u32,
    folder: String,
    /// What `firstfile` was given, and how many entries have been found since.
    search: (String, usize),
    /// Where `CdAsyncSeekL` left the head.
    sector: u32,
}

/// `?` stands for any letter, and `*` for all the rest.
pub(super) fn matches(pattern: &str, name: &str) -> bool {
    let (start, open_ended) = pattern.split_once('*').map_or((pattern, false), |(start, _)| (start, true));
    let mut letters = name.chars();
    start.chars().all(|wanted| letters.next().map_or(wanted == '?', |letter| wanted == '?' || wanted == letter))
        && (open_ended || letters.next().is_none())
}

/// The device and the rest of a name such as `bu10:SAVE`.
pub(super) fn split_device(name: &str) -> Option<(Device, &str)> {
    let (device, rest) = name.trim_start().split_once(':')?;
    let device = match device.trim_end_matches(|letter: char| letter.is_ascii_digit()) {
        "tty" => Device::Terminal,
        "cdrom" => Device::Disc,
        "bu" => Device::Card(usize::from(device.starts_with("bu1") && device.len() > 3)),
        _ => return None,
    };
    Some((device, rest))
}

impl Call<'_> {
    /// Notes why a function failed, and gives what it then returns.
    pub(super) fn or_fail(&mut self, outcome: Result<u32, u32>, failed: u32) -> u32 {
        outcome.unwrap_or_else(|error| {
            self.kernel().files.error = error;
            failed
        })
    }

    /// A lone call stops without one. A game goes on, as it would with an empty drive.
    fn disc(&mut self) -> Result<Option<Disc>, Error> {
        let booted = self.machine.is_booted();
        let drive = &mut self.machine.core.memory.console_mut().drive;
        drive.missed_disc |= drive.disc.is_none() && booted;
        if drive.disc.is_none() && !booted { Err(Cause::NoDisc.into()) } else { Ok(drive.disc.clone()) }
    }

    fn full_path(&mut self, path: &str) -> String {
        let folder = if path.starts_with(['\\', '/']) { "" } else { &self.kernel().files.folder };
        format!("{folder}/{path}")
            .replace('\\', "/")
            .split('/')
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("/")
    }

    pub(super) fn find_on_disc(&mut self, name: &str) -> Result<Option<(Disc, DiscFile)>, Error> {
        let path = self.full_path(name.split_once(':').map_or(name, |(_, path)| path));
        self.wait += 2 * SECTOR_TIME;
        Ok(self.disc()?.and_then(|disc| Some((disc.clone(), disc.file(&path)?.clone()))))
    }

    pub(super) fn open(&mut self) -> Result<u32, Error> {
        let (name, mode) = (self.text(self.arguments[0])?, self.arguments[1]);
        let found = match split_device(&name) {
            None => Err(NO_DEVICE),
            Some((Device::Terminal, _)) => Ok((Device::Terminal, 0, 0)),
            Some((Device::Disc, _)) => {
                self.find_on_disc(&name)?.map(|(_, file)| (Device::Disc, file.sector, file.size)).ok_or(NOT_FOUND)
            }
            Some((device @ Device::Card(port), name)) => {
                let created = if mode & CREATES == 0 { Ok(()) } else { self.create_on_card(port, name, mode >> 16) };
                created
                    .and_then(|()| self.find_on_card(port, name, false))
                    .map(|entry| (device, entry.start, entry.size))
            }
        };
        let opened = found.and_then(|(device, start, size)| {
            let open = &mut self.kernel().files.open;
            let handle = HANDLES.into_iter().find(|&handle| open[handle as usize].is_none()).ok_or(NO_HANDLE)?;
            open[handle as usize] = Some(File { device, start, size, position: 0, mode });
            Ok(handle)
        });
        Ok(self.or_fail(opened, FAILED))
    }

    /// The one whose handle is the first argument.
    fn file(&mut self) -> Result<&mut File, u32> {
        let handle = self.arguments[0] as usize;
        self.kernel().files.open.get_mut(handle).and_then(Option::as_mut).ok_or(BAD_HANDLE)
    }

    pub(super) fn close(&mut self) -> u32 {
        let handle = self.arguments[0];
        let closed = self.kernel().files.open.get_mut(handle as usize).and_then(Option::take);
        self.or_fail((closed.is_some() || handle < HANDLES.start).then_some(handle).ok_or(BAD_HANDLE), FAILED)
    }

    pub(super) fn seek(&mut self) -> u32 {
        let [_, offset, from, _] = self.arguments;
        let moved = self.file().and_then(|file| {
            // The BIOS cannot seek from the end, and stays where it is.
            file.position =
                *[offset, file.position.wrapping_add(offset), file.position].get(from as usize).ok_or(BAD_VALUE)?;
            Ok(file.position)
        });
        self.or_fail(moved, FAILED)
    }

    pub(super) fn transfer(&mut self, writes: bool) -> Result<u32, Error> {
        let [handle, buffer, length, _] = self.arguments;
        let file = match self.file().copied() {
            Ok(file) if file.device != Device::Terminal => file,
            Err(error) if handle >= HANDLES.start && (self.machine.is_booted() || !writes) => {
                return Ok(self.or_fail(Err(error), FAILED));
            }
            _ if writes => return self.machine.run_library_function("write").map(|()| length),
            _ => return Ok(0),
        };
        let unit = if file.device == Device::Disc { DATA } else { FRAME } as u32;
        if (file.position | length) % unit != 0 || file.position >= file.size {
            return Ok(self.or_fail(Err(BAD_VALUE), FAILED));
        }
        let (count, waits) = (length.min(file.size - file.position), file.mode & DOES_NOT_WAIT == 0);
        let done = match file.device {
            Device::Card(port) => {
                self.transfer_on_card(port, file, [buffer, count], writes, (!waits).then_some(handle))?
            }
            _ => !writes && self.read_sectors(file.start + file.position / unit, count.div_ceil(unit), buffer)?,
        };
        self.file().into_iter().for_each(|file| file.position += count);
        let result = if waits || file.device == Device::Disc { count } else { 0 };
        Ok(self.or_fail(done.then_some(result).ok_or(UNREADABLE), FAILED))
    }

    pub(super) fn read_sectors(&mut self, first: u32, count: u32, buffer: u32) -> Result<bool, Error> {
        let Some(disc) = self.disc()?.filter(|disc| first.checked_add(count).is_some_and(|end| end <= disc.sectors()))
        else {
            return Ok(false);
        };
        for index in 0..count {
            self.machine.write_bytes(buffer.wrapping_add(index * DATA as u32), &disc.data(first + index)?)?;
        }
        self.wait_for_sectors(count);
        Ok(true)
    }

    pub(super) fn wait_for_sectors(&mut self, count: u32) {
        self.wait += u64::from(count) * SECTOR_TIME;
    }

    pub(super) fn change_folder(&mut self) -> Result<u32, Error> {
        let name = self.text(self.arguments[0])?;
        let Some((Device::Disc, path)) = split_device(&name) else { return Ok(0) };
        self.kernel().files.folder = self.full_path(path);
        Ok(1)
    }

    pub(super) fn first_file(&mut self) -> Result<u32, Error> {
        self.kernel().files.search = (self.text(self.arguments[0])?, 0);
        self.next_file(self.arguments[1])
    }

    pub(super) fn next_file(&mut self, place: u32) -> Result<u32, Error> {
        let (name, found) = self.kernel().files.search.clone();
        let (entries, pattern) = match split_device(&name) {
            Some((Device::Card(port), pattern)) => (self.list_card(port), pattern.to_owned()),
            Some((Device::Disc, path)) => {
                let path = self.full_path(path).to_ascii_uppercase();
                let (folder, pattern) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
                let entry = |file: &DiscFile| {
                    let name = file.path.strip_prefix(folder).filter(|name| !name.contains('/'))?;
                    Some(Entry { name: format!("{name};1"), attributes: 0, size: file.size, start: file.sector })
                };
                (self.disc()?.iter().flat_map(Disc::files).filter_map(entry).collect(), pattern.to_owned())
            }
            _ => return Ok(0),
        };
        let wanted = |entry: &&Entry| pattern.is_empty() || matches(&pattern, &entry.name);
        let Some(entry) = entries.iter().filter(wanted).nth(found) else { return Ok(0) };
        self.kernel().files.search.1 += 1;
        let name: Vec<_> = entry.name.chars().map(|letter| letter as u8).chain(std::iter::repeat(0)).take(20).collect();
        self.machine.write_bytes(place, &name)?;
        self.machine.write(place + 20, &[entry.attributes, entry.size, 0, entry.start]).map(|()| place)
    }

    /// The `CdAsync` functions finish before they return.
    pub(super) fn complete_drive_command(&mut self) -> u32 {
        self.deliver(DRIVE_EVENTS, COMPLETED);
        1
    }

    pub(super) fn seek_drive(&mut self) -> Result<u32, Error> {
        let Some(sector) = sector_at(self.machine.read(self.arguments[0])?) else { return Ok(0) };
        self.kernel().files.sector = sector;
        Ok(self.complete_drive_command())
    }

    pub(super) fn read_drive(&mut self) -> Result<u32, Error> {
        let ([count, buffer, mode, _], first) = (self.arguments, self.kernel().files.sector);
        if mode & 0x30 != 0 {
            return Err(Cause::Unsupported("reading whole sectors with `CdAsyncReadSector`").into());
        }
        self.kernel().files.sector = first.wrapping_add(count);
        Ok(if self.read_sectors(first, count, buffer)? { self.complete_drive_command() } else { 0 })
    }
}
