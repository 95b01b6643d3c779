//! Files that are damaged, newer or hostile.

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use flate2::{Compression, Crc, read::DeflateDecoder, write::DeflateEncoder};
use flinders::{
    CutDef, DrawList, Effect, EffectDef, EmitDef, Fracture, Layer, Mesh, ReplayPlayer, ShatterDef, Simd, World,
};
use flinders_assets::{ErrorKind, Saved};
use flinders_math::Stream;

use super::game::{Dice, Game};
use super::replays::record;
use super::rollback::seeds;

/// A file taken apart, to be changed and given a good checksum again.
#[derive(Clone)]
pub(super) struct Body {
    head: Vec<u8>,
    cbor: Vec<u8>,
}

pub(super) struct Number {
    /// The last text before it, which is the name of its field.
    field: String,
    bytes: Range<usize>,
    pub value: i128,
}

impl Body {
    pub(super) fn of(file: &[u8]) -> Self {
        let mut cbor = Vec::new();
        DeflateDecoder::new(&file[32..]).read_to_end(&mut cbor).unwrap();
        Self { head: file[..16].to_vec(), cbor }
    }

    pub(super) fn to_file(&self) -> Vec<u8> {
        let (mut encoder, mut crc) = (DeflateEncoder::new(Vec::new(), Compression::none()), Crc::new());
        encoder.write_all(&self.cbor).unwrap();
        let body = encoder.finish().unwrap();
        let lengths = [body.len(), self.cbor.len()].map(|length| (length as u64).to_le_bytes());
        let file = [&self.head, lengths.as_flattened(), &body].concat();
        crc.update(&file);
        [&file, &crc.sum().to_le_bytes()[..]].concat()
    }

    /// Every whole number, by RFC 8949's heads.
    pub(super) fn numbers(&self) -> Vec<Number> {
        let (mut numbers, mut field, mut start) = (Vec::new(), String::new(), 0);
        while let Some(&head) = self.cbor.get(start) {
            let mut end = start + 1 + if (24..28).contains(&(head & 31)) { 1 << (head & 3) } else { 0 };
            let argument = self.cbor[start + 1..end].iter().fold(0, |value, &byte| value << 8 | i128::from(byte));
            let argument = if end == start + 1 { i128::from(head & 31) } else { argument };
            match head >> 5 {
                0 => numbers.push(Number { field: field.clone(), bytes: start..end, value: argument }),
                1 => numbers.push(Number { field: field.clone(), bytes: start..end, value: !argument }),
                2 | 3 => {
                    field = String::from_utf8_lossy(&self.cbor[end..][..argument as usize]).into();
                    end += argument as usize;
                }
                _ => {}
            }
            start = end;
        }
        numbers
    }

    pub(super) fn set(&mut self, number: &Number, value: i128) {
        let argument = (value.max(!value) as u64).to_be_bytes();
        let size =
            [1usize, 2, 4, 8].into_iter().find(|size| argument[..8 - size].iter().all(|&byte| byte == 0)).unwrap();
        let head = u8::from(value < 0) << 5 | (24 + size.ilog2() as u8);
        self.cbor.splice(number.bytes.clone(), [&[head], &argument[8 - size..]].concat());
    }

    /// Takes the first field of this name out of its map, whose first field is named too.
    fn remove_field(&mut self, first: &str, field: &str, value_length: usize) {
        let text = |name: &str| [&[0x60 + name.len() as u8], name.as_bytes()].concat();
        let start = self.cbor.windows(field.len() + 1).position(|bytes| bytes == text(field)).unwrap();
        self.cbor.drain(start..start + 1 + field.len() + value_length);
        // The last byte of a map's head is its count, or the low byte of it.
        let map = self.cbor[..start].windows(first.len() + 1).rposition(|bytes| bytes == text(first)).unwrap();
        self.cbor[map - 1] -= 1;
    }

    pub(super) fn set_field(&mut self, field: &str, value: i128) {
        self.set(&self.numbers().into_iter().find(|number| number.field == field).unwrap(), value);
    }
}

fn saved_world(seed: u64, frames: u64) -> Vec<u8> {
    Saved::from(Game::new(seed).run(frames, Simd::default()).0.snapshot()).to_bytes().unwrap()
}

fn refusal(bytes: &[u8]) -> String {
    Saved::from_bytes(bytes).unwrap_err().to_string()
}

#[test]
fn any_cut_or_flipped_bit_is_refused() {
    let file = saved_world(0, 5);
    for index in 1..file.len() {
        assert_eq!(refusal(&file[..index]), "saved data: it is cut short");
        let mut flipped = file.clone();
        flipped[index] ^= 1 << (index % 8);
        assert!(Saved::from_bytes(&flipped).is_err());
    }
    assert!(refusal(&[&file, &b"\n"[..]].concat()).ends_with("its checksum is wrong"));
    assert!(refusal(b"").ends_with("it is empty"));
    assert!(refusal(b"GIF89a").ends_with("it is not a saved world or a replay"));
}

#[test]
fn a_newer_version_is_refused_by_name() {
    let mut file = saved_world(0, 5);
    let mut body = Body::of(&file);
    file[8] = 2;
    assert_eq!(Saved::from_bytes(&file).unwrap_err().kind(), ErrorKind::Unsupported);
    body.set_field("version", 3);
    assert!(refusal(&file).contains("version 2, and this release reads up to version 1"));
    assert!(refusal(&body.to_file()).contains("version 3, and this release reads up to version 2"));
}

#[test]
fn a_field_that_a_file_lacks_takes_its_default() {
    let mut world = World::default();
    let effect = Effect::new(EffectDef::default().layer(Layer::default().speed(2.0))).unwrap();
    world.emit(&effect, &EmitDef::default()).unwrap();
    let mut body = Body::of(&Saved::from(world.snapshot()).to_bytes().unwrap());
    let length = body.cbor.len();
    // A flag, a range of two 32-bit numbers, and a small number.
    body.remove_field("count", "silent", 1);
    body.remove_field("count", "friction", 11);
    body.remove_field("id", "head_start", 1);
    assert!(body.cbor.len() < length);
    assert_eq!(Saved::world_from_bytes(&body.to_file()).unwrap().hash(), world.hash());
}

#[test]
fn a_saved_world_has_the_pieces_that_it_holds_whatever_its_recipe_would_now_give() {
    let mut world = World::default();
    let fracture = Fracture::new(&Mesh::sphere(0.5, 8).unwrap(), &CutDef::default().pieces(30)).unwrap();
    world.shatter(&fracture, &ShatterDef::default()).unwrap();
    let mut body = Body::of(&Saved::from(world.snapshot()).to_bytes().unwrap());
    body.set_field("revision", 0);
    body.set_field("pieces", 3);
    let opened = World::from(Saved::world_from_bytes(&body.to_file()).unwrap());
    let shapes = |world: &World| -> Vec<_> {
        let pieces = world.flights().filter_map(|flight| flight.piece());
        pieces.map(|(cut, piece)| (cut.mesh().key(), piece.triangles(), piece.centre(), piece.area())).collect()
    };
    assert_eq!((shapes(&opened), opened.flight_count()), (shapes(&world), 30));
}

#[test]
fn a_changed_number_under_a_good_checksum_fails_the_hash() {
    let mut body = Body::of(&saved_world(0, 30));
    body.set_field("born", 12345);
    assert!(refusal(&body.to_file()).ends_with("does not have the hash that it was saved with"));
}

#[test]
fn a_file_is_replaced_whole_and_a_refusal_names_it() {
    let folder = tempfile::tempdir().unwrap();
    let (path, world) = (folder.path().join("SAVE.FWORLD"), Game::new(2).run(40, Simd::default()).0);
    std::fs::write(&path, "old").unwrap();
    assert_eq!(Saved::load(&path).unwrap_err().path(), path);
    Saved::from(world.snapshot()).save(&path).unwrap();
    assert!(matches!(Saved::load(&path), Ok(Saved::World(snapshot)) if snapshot.hash() == world.hash()));
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

fn exercise(saved: Saved) {
    let mut world = match saved {
        Saved::World(snapshot) => World::from(*snapshot),
        Saved::Replay(replay) => {
            let mut player = ReplayPlayer::new(&replay);
            while player.step() {}
            player.world().clone()
        }
        _ => unreachable!(),
    };
    for _ in 0..4 {
        world.draw_between(0.5, &mut DrawList::default());
        world.draw_reconstruction(&mut DrawList::default());
        flinders_assets::write_trace_line(&mut std::io::sink(), &world, 0, 0, &Default::default()).unwrap();
        world.step();
    }
    let launches: Vec<_> = world.flights().map(|flight| flight.launch()).collect();
    launches.into_iter().for_each(|launch| _ = world.discard(launch));
}

/// Changes one number at a time, taking every name of a field as often as any other.
fn attack(file: &[u8], rounds: usize, dice: &mut Dice) -> (usize, Vec<String>) {
    let (mut body, mut accepted, mut panics) = (Body::of(file), 0, Vec::new());
    // So that the hashes go unchecked, as if the attacker had worked them out.
    body.set_field("revision", 0);
    let mut fields = BTreeMap::<_, Vec<_>>::new();
    body.numbers().into_iter().for_each(|number| fields.entry(number.field.clone()).or_default().push(number));
    for _ in 0..rounds {
        let numbers = dice.pick(fields.values()).unwrap();
        let (number, mut body) = (dice.pick(numbers).unwrap(), body.clone());
        let power = 1i128 << [0, 7, 14, 15, 16, 24, 26, 29, 30, 31, 31, 32, 40, 62, 63, 64][dice.below(16)];
        let value = [power - 1, power, -power, 1 - power, number.value + 1, number.value - 1][dice.below(6)];
        body.set(number, value);
        let attempt = || Saved::from_bytes(&body.to_file()).map(exercise).is_ok();
        match catch_unwind(AssertUnwindSafe(attempt)) {
            Ok(is_accepted) => accepted += usize::from(is_accepted),
            Err(_) => panics.push(format!("{} = {value}", number.field)),
        }
    }
    (accepted, panics)
}

#[test]
fn no_number_in_a_file_can_make_a_later_step_panic() {
    let mut all_panics = Vec::new();
    for seed in seeds() {
        let dice = &mut Dice(Stream::new(seed));
        let replay = Saved::from(record(&Game::new(seed), 10..30)).to_bytes().unwrap();
        for (file, rounds) in [(saved_world(seed, 110), 60), (replay, 30)] {
            let (accepted, panics) = attack(&file, rounds, dice);
            assert!(accepted > 0 && accepted < rounds);
            all_panics.extend(panics);
        }
    }
    assert_eq!(all_panics, [""; 0]);
}
