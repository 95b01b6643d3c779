//! Aseprite's own files, put together from the published description.

use flinders_assets::{EffectFile, Image, Sheet};

use crate::samples::{BLUE, GREEN, RED, assert_says, halves, source, words};

const VISIBLE: u16 = 1;
const REFERENCE: u16 = 64;

fn chunk(kind: u16, parts: &[&[u8]]) -> Vec<u8> {
    let data = parts.concat();
    [words(&[6 + data.len() as u32]), halves(&[kind]), data].concat()
}

fn layer(flags: u16, is_group: bool, depth: u16) -> Vec<u8> {
    chunk(0x2004, &[&halves(&[flags, is_group.into(), depth, 0, 0, 0, 255, 0, 1]), b"L"])
}

/// One raw pixel.
fn cel(layer: u16, x: u16, colour: [u8; 4], opacity: u8, raised: i16) -> Vec<u8> {
    let place = halves(&[layer, x, 0]);
    chunk(0x2005, &[&place, &[opacity], &halves(&[0, raised as u16]), &[0; 5], &halves(&[1, 1]), &colour])
}

/// Two pixels by one, in three frames of 30, 40 and 50 ms.
pub(crate) fn sprite() -> Vec<u8> {
    let tag = chunk(0x2018, &[&halves(&[1, 0, 0, 0, 0, 0, 2]), &[3], &halves(&[2]), &[0; 10], &halves(&[2]), b"Go"]);
    let layers =
        [(VISIBLE, false, 0), (0, true, 0), (VISIBLE, false, 1), (VISIBLE | REFERENCE, false, 0), (VISIBLE, false, 0)];
    let mut first = layers.map(|(flags, is_group, depth)| layer(flags, is_group, depth)).to_vec();
    first.extend([tag, cel(0, 0, RED, 255, 0), cel(2, 0, BLUE, 255, 0), cel(3, 1, BLUE, 255, 0)]);
    let frames = [first, vec![cel(0, 1, GREEN, 128, 0)], vec![cel(0, 0, RED, 255, 5), cel(4, 0, BLUE, 255, 0)]];
    let frame = |(chunks, ms): (&Vec<Vec<u8>>, u16)| {
        let (count, data) = (chunks.len(), chunks.concat());
        [words(&[16 + data.len() as u32]), halves(&[0xF1FA, count as u16, ms, 0]), words(&[count as u32]), data]
            .concat()
    };
    let frames: Vec<u8> = frames.iter().zip([30, 40, 50]).flat_map(frame).collect();
    let mut header = [words(&[128 + frames.len() as u32]), halves(&[0xA5E0, 3, 2, 1, 32, 1])].concat();
    header.resize(128, 0);
    [header, frames].concat()
}

#[test]
fn frames_are_the_visible_layers_in_order() {
    let files = source(&[("a.aseprite", &sprite()), ("a.toml", b"version = 1\nlayer.sprite = 'a.aseprite'")]);
    let sheet = Sheet::read(&files, "a.aseprite").unwrap();
    assert_eq!(sheet.texture.rgba(), [RED, [0; 4], [0; 4], [0, 255, 0, 128], RED, [0; 4]].as_flattened());
    let back_and_forth = sheet.tag_sequence("Go").unwrap();
    assert_eq!(Vec::from_iter(back_and_forth.frames().iter().map(|frame| frame.1)), [50, 40, 30, 40, 50]);
    assert_eq!(Image::read(&files, "a.aseprite").unwrap().texture.rgba(), [RED, [0; 4]].as_flattened());
    assert_eq!(EffectFile::read(&files, "a.toml").unwrap().files.len(), 2);
}

#[test]
fn one_that_is_cut_short_says_so() {
    let whole = sprite();
    for length in 6..whole.len() {
        assert_says(Sheet::read(&source(&[("a.ase", &whole[..length])]), "a.ase").unwrap_err(), "cut short");
    }
}
