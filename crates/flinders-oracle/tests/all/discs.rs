//! Disc images, which these tests build from ECMA-119's layout.

use std::fs;
use std::path::{Path, PathBuf};

use flinders_oracle::{Disc, Machine, Program};

use crate::hostile::damage;
use crate::{CODE, Outcome, assert_refused, fixture};

const SYSTEM_CNF: &[u8] = b"BOOT = cdrom:\\GAME.EXE;1\r\nTCB = 4\r\nEVENT = 10\r\nSTACK = 801F0000\r\n";
const FIRST_FILE: usize = 20;

fn record(name: &[u8], sector: usize, size: usize, folder: bool) -> Vec<u8> {
    let both = |number: usize| [(number as u32).to_le_bytes(), (number as u32).to_be_bytes()].concat();
    let fields =
        [&[0, 0][..], &both(sector), &both(size), &[0; 7], &[2 * u8::from(folder)], &[0; 6], &[name.len() as u8], name];
    let mut record = fields.concat();
    record.resize(record.len().next_multiple_of(2), 0);
    record[0] = record.len() as u8;
    record
}

/// An ISO of 2,048-byte sectors. A name that starts with `DATA/` is in that folder.
pub(crate) fn iso(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut folders = [18, 19].map(|sector| [record(&[0], sector, 2048, true), record(&[1], 18, 2048, true)].concat());
    folders[0].extend(record(b"DATA", 19, 2048, true));
    let mut image = vec![0; FIRST_FILE * 2048];
    for (path, bytes) in files {
        let (folder, name) = path.strip_prefix("DATA/").map_or((0, *path), |name| (1, name));
        folders[folder].extend(record(format!("{name};1").as_bytes(), image.len() / 2048, bytes.len(), false));
        image.extend(*bytes);
        image.resize(image.len().next_multiple_of(2048), 0);
    }
    let root = record(&[0], 18, 2048, true);
    for (at, bytes) in [
        (16 * 2048, &b"\x01CD001\x01"[..]),
        (16 * 2048 + 156, &root),
        (18 * 2048, &folders[0]),
        (19 * 2048, &folders[1]),
    ] {
        image[at..at + bytes.len()].copy_from_slice(bytes);
    }
    image
}

/// The same sectors, whole, in Mode 1 or Mode 2.
pub(crate) fn raw(iso: &[u8], mode: u8) -> Vec<u8> {
    let sector = |(number, data): (usize, &[u8])| {
        let time = [(number + 150) / 4500, (number + 150) / 75 % 60, (number + 150) % 75]
            .map(|part| (part / 10 * 16 + part % 10) as u8);
        let subheader: &[u8] = if mode == 2 { &[0, 0, 8, 0, 0, 0, 8, 0] } else { &[] };
        let mut sector = [&[0][..], &[255; 10], &[0], &time, &[mode], subheader, data].concat();
        sector.resize(2352, 0);
        sector
    };
    iso.chunks(2048).enumerate().flat_map(sector).collect()
}

/// The first 32 KB of a fixture as a PS-X EXE.
pub(crate) fn exe(name: &str) -> Vec<u8> {
    let machine = Machine::open(fixture(name)).unwrap();
    header_for(machine.address("entry").unwrap(), CODE, machine.read_bytes(CODE, 0x8000).unwrap())
}

pub(crate) fn header_for(entry: u32, address: u32, code: &[u8]) -> Vec<u8> {
    let words = [0, 0, entry, 0, address, code.len().next_multiple_of(2048) as u32].map(u32::to_le_bytes);
    let mut bytes = [b"PS-X EXE", words.as_flattened()].concat();
    bytes.resize(2048, 0);
    [&bytes, code].concat()
}

pub(crate) fn flames_iso(wind: i32) -> Vec<u8> {
    iso(&[("SYSTEM.CNF", SYSTEM_CNF), ("GAME.EXE", &exe("flames.elf")), ("DATA/WIND.DAT", &wind.to_le_bytes())])
}

pub(crate) fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    fs::write(folder.join(name), bytes).unwrap();
    folder.join(name)
}

#[test]
fn each_size_of_sector_gives_the_same_files() -> Outcome {
    let (folder, iso) = (tempfile::tempdir().unwrap(), flames_iso(-3));
    let headless: Vec<u8> = raw(&iso, 2).chunks(2352).flat_map(|sector| &sector[16..]).copied().collect();
    for image in [iso.clone(), raw(&iso, 1), raw(&iso, 2), headless] {
        let path = write(folder.path(), "game.bin", image);
        let disc = Disc::open(&path)?;
        let listed: Vec<_> = disc.files().iter().map(|file| (file.path.as_str(), file.sector, file.size)).collect();
        assert_eq!(listed, [("SYSTEM.CNF", 20, 65), ("GAME.EXE", 21, 0x8800), ("DATA/WIND.DAT", 38, 4)]);
        assert_eq!(disc.read("cdrom:\\data\\wind.dat;1")?, (-3_i32).to_le_bytes());
        let mut game = Machine::boot(&path)?;
        assert_eq!(game.register("sp")?, 0x801f_0000);
        game.run_frames(30)?;
        assert_eq!(game.take_output(), b"wind -3\n");
    }
    Ok(())
}

#[test]
fn a_cue_sheet_lays_out_tracks_from_one_file_or_several() -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let (data, sound) = (raw(&flames_iso(1), 2), vec![7; 2352 * 200]);
    write(folder.path(), "All Of It.bin", [&data[..], &sound, &sound].concat());
    write(folder.path(), "data.bin", &data);
    write(folder.path(), "two.bin", &sound);
    write(folder.path(), "three.wav", [&b"RIFF\0\0\0\0WAVEdata\0\0\0\0"[..], &sound[5..]].concat());
    let joined = "\u{feff}REM made by hand\r\nfile \"C:\\discs\\ALL OF IT.BIN\" binary\r\n  TRACK 01 MODE2/2352\r\n    INDEX 01 00:00:00\r\n\
        TRACK 02 AUDIO\r\nINDEX 00 00:00:39\r\nINDEX 01 00:02:39\r\nTRACK 03 AUDIO\r\nPREGAP 00:02:00\r\nINDEX 01 00:03:14\r\n";
    let split = "FILE data.bin BINARY\nTRACK 1 MODE2/2352\nINDEX 1 00:00:00\nFILE \"two.bin\" BINARY\nTRACK 2 AUDIO\nINDEX 0 00:00:00\n\
        INDEX 1 00:02:00\nFILE three.wav WAVE\nTRACK 3 AUDIO\nPREGAP 00:02:00\nINDEX 1 00:00:00";
    for sheet in [joined, split] {
        let disc = Disc::open(write(folder.path(), "GAME.CUE", sheet))?;
        let tracks: Vec<_> = disc.tracks().iter().map(|track| (track.number, track.audio, track.start)).collect();
        assert_eq!((tracks, disc.sectors()), (vec![(1, false, 0), (2, true, 189), (3, true, 389)], 589));
        assert_eq!(disc.read("DATA/WIND.DAT")?, [1, 0, 0, 0]);
    }
    Ok(())
}

#[test]
fn a_discs_files_serve_as_programs_and_overlays() -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let path = write(folder.path(), "game.iso", flames_iso(9));
    assert_eq!(Program::open(path.join("game.exe"))?.entry(), Program::open(fixture("flames.elf"))?.entry());
    let mut machine = Machine::open(&path)?;
    machine.load_overlay("wind", path.join("DATA/WIND.DAT"), 0x8010_0000)?;
    assert_eq!(machine.read::<i32>(0x8010_0000)?, 9);
    assert_refused(Program::open(path.join("NONE.EXE")), "game.iso: it has no file `NONE.EXE`");
    Ok(())
}

#[test]
fn a_damaged_image_is_refused_by_name() {
    let (folder, iso) = (tempfile::tempdir().unwrap(), flames_iso(0));
    let changed = |at: usize, bytes: &[u8]| [&iso[..at], bytes, &iso[at + bytes.len()..]].concat();
    let data_folder = 18 * 2048 + 68;
    for (image, words) in [
        (Vec::new(), "not a whole disc image"),
        (iso[..30 * 2048].into(), "cut short: `GAME.EXE`"),
        (iso[..iso.len() - 1].into(), "not a whole number of sectors"),
        (raw(&iso, 2)[..10 * 2352].into(), "cut short"),
        (changed(data_folder + 2, &[18]), "the folder `/DATA/` cannot be read"),
        (changed(data_folder + 33, b"../."), "the folder `/` cannot be read"),
        (changed(20 * 2048 + 14, b"N"), "boots `cdrom:\\NAME.EXE;1`"),
        (self::iso(&[]), "neither a SYSTEM.CNF nor a PSX.EXE"),
    ] {
        let path = write(folder.path(), "bad.iso", image);
        ["bad.iso: ", words].into_iter().for_each(|words| assert_refused(Machine::boot(&path), words));
    }
    write(folder.path(), "game.bin", raw(&iso, 2));
    for (sheet, words) in [
        ("", "no TRACK"),
        ("FILE gone.bin BINARY\nTRACK 01 MODE2/2352\nINDEX 01 00:00:00", "`gone.bin` is not there"),
        ("FILE game.bin BINARY\nTRACK 01 MODE2/2352", "needs one INDEX 01"),
        ("FILE game.bin BINARY\nTRACK 01 MODE2/2352\nINDEX 01 00:61:00", "line 3: `00:61:00` is not a time"),
        (
            "FILE game.bin BINARY\nTRACK 01 MODE2/2352\nINDEX 01 00:00:00\nTRACK 02 AUDIO\nINDEX 01 09:00:00",
            "cut short",
        ),
    ] {
        assert_refused(Disc::open(write(folder.path(), "bad.cue", sheet)), words);
    }
}

#[test]
fn a_disc_that_is_damaged_at_random_is_refused_or_boots() {
    let (folder, iso) = (tempfile::tempdir().unwrap(), flames_iso(0));
    let boots = |path: PathBuf| Machine::boot(path).and_then(|mut game| game.run_frames(1)).is_ok();
    // The volume's root, the two folders, SYSTEM.CNF and the program's header.
    let sectors = [(16, 200), (18, 200), (19, 120), (FIRST_FILE, SYSTEM_CNF.len()), (FIRST_FILE + 1, 64)];
    for (start, length) in sectors.map(|(sector, length)| (sector * 2048, length)) {
        damage(&iso[start..][..length], 40, |bytes| {
            boots(write(folder.path(), "bad.iso", [&iso[..start], bytes, &iso[start + bytes.len()..]].concat()))
        });
    }
    write(folder.path(), "a.bin", [raw(&iso, 2), vec![7; 2352 * 160]].concat());
    let sheet = "FILE \"a.bin\" BINARY\nTRACK 01 MODE2/2352\nINDEX 01 00:00:00\nTRACK 02 AUDIO\nPREGAP 00:02:00\n\
        INDEX 00 00:00:39\nINDEX 01 00:02:39\n";
    damage(sheet.as_bytes(), 300, |bytes| boots(write(folder.path(), "bad.cue", bytes)));
}
