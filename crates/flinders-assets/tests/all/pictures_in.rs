use flinders_assets::{ErrorKind, Image};

use crate::samples::{self, BLUE, GREEN, RED, WHITE, assert_says, halves, source, tim, words};

fn read(bytes: &[u8], palette: u32) -> Result<Image, flinders_assets::Error> {
    Image::read_with_palette(&source(&[("picture", bytes)]), "picture", palette)
}

fn pixels(bytes: &[u8]) -> Vec<[u8; 4]> {
    read(bytes, 0).unwrap().texture.rgba().as_chunks().0.to_vec()
}

/// Red and green over blue and white, as plain and run-length TGA and BMP files.
pub(crate) fn quartered() -> [Vec<u8>; 5] {
    let tga = |start: [u8; 8], bits: u8, layout: u8, data: &[u8]| {
        [&start, &[0, 0, 0, 0, 2, 0, 2, 0, bits, layout][..], data].concat()
    };
    let bmp = |bits: u32, coding: u32, palette: &[u32], data: &[u8]| {
        let (start, colours) = (54 + 4 * palette.len() as u32, if bits <= 8 { palette.len() as u32 } else { 0 });
        let header = words(&[0, 0, start, 40, 2, 2, 1 | bits << 16, coding, 0, 0, 0, colours, 0]);
        [b"BM", &header[..], &words(palette), data].concat()
    };
    let indexed = [halves(&[0x7C00, 0x3E0, 0x1F, 0x7FFF]), vec![0x80, 0, 2, 1, 2, 3]].concat();
    [
        tga([0, 0, 2, 0, 0, 0, 0, 0], 32, 0, &words(&[0xFF, 0xFF_FFFF, 0xFF_0000, 0xFF00])),
        tga([0, 1, 9, 0, 0, 4, 0, 16], 8, 0x20, &indexed),
        bmp(24, 0, &[], &[255, 0, 0, 255, 255, 255, 0, 0, 0, 0, 255, 0, 255, 0, 0, 0]),
        bmp(16, 3, &[0xF800, 0x7E0, 0x1F], &halves(&[0x1F, 0xFFFF, 0xF800, 0x7E0])),
        bmp(4, 2, &[0xFF_0000, 0xFF00, 0xFF, 0xFF_FFFF], &[2, 0x23, 0, 0, 2, 0x01, 0, 1]),
    ]
}

#[test]
fn tga_and_bmp_come_out_the_right_way_up() {
    quartered().iter().for_each(|bytes| assert_eq!(pixels(bytes), [RED, GREEN, BLUE, WHITE]));
}

#[test]
fn alpha_is_read_as_paint_programs_mean_it() {
    let header = words(&[0, 0, 54, 40, 1, 2, 1 | 32 << 16, 0, 0, 0, 0, 0, 0]);
    let bmp = [b"BM", &header[..], &words(&[0x4000_00FF, 0xFFFF_0000])].concat();
    assert_eq!(pixels(&bmp), [RED, [0, 0, 255, 64]]);
    assert_eq!(pixels(&[0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 24, 8, 0, 0, 255]), [RED]);
}

#[test]
fn compressed_pictures_are_close_to_what_was_compressed() {
    for bytes in [samples::JPEG_RAMP, samples::WEBP_RAMP, samples::GIF_RAMP] {
        let ramp = (0..=255u8).flat_map(|index| [index % 16 * 16, index / 16 * 16, 128, 255]);
        let errors = ramp.zip(pixels(bytes).into_flattened()).map(|(want, got)| want.abs_diff(got));
        assert!(errors.max().unwrap() <= 16);
    }
}

/// Pixels are in a mesh's key, so a decoder that rounded differently would break saved replays.
#[test]
fn lossy_pictures_decode_to_the_same_bits_everywhere() {
    let keys = [samples::JPEG_RAMP, samples::WEBP_RAMP].map(|bytes| read(bytes, 0).unwrap().texture.key());
    assert_eq!(keys, [15_824_591_791_530_907_665, 2_220_870_498_224_191_182]);
}

#[test]
fn a_tim_keeps_clear_black_opaque_black_and_its_top_bit_apart() {
    let bytes = tim(2, &[&[0, 0, 4, 1, 0x0000, 0x8000, 0x801F, 0x0210]]);
    assert_eq!(pixels(&bytes), [[0; 4], [0, 0, 0, 255], RED, [132, 132, 0, 255]]);
    assert_eq!(read(&bytes, 0).unwrap().semi_transparent, [false, true, true, false]);
    assert_eq!(pixels(&tim(3, &[&[0, 0, 3, 1, 0x00FF, 0, 0xFF00]])), [RED, BLUE]);
    assert_eq!(pixels(&tim(0xF609, &[&[0, 0, 2, 1, 0x1F, 0x3E0], &[0, 0, 1, 1, 0x0001]])), [GREEN, RED]);
}

#[test]
fn a_tim_has_a_choice_of_palettes() {
    let palettes = [&[0, 0, 16, 2, 0x1F][..], &[0x3E0; 15], &[0x7C00], &[0x7FFF; 15]].concat();
    let bytes = tim(8, &[&palettes, &[0, 0, 1, 1, 0x1110]]);
    assert_eq!(pixels(&bytes), [RED, GREEN, GREEN, GREEN]);
    let second = read(&bytes, 1).unwrap();
    assert_eq!((second.texture.rgba(), second.palettes), ([BLUE, WHITE, WHITE, WHITE].as_flattened(), 2));
    assert_says(read(&bytes, 2).unwrap_err(), "palette 2 does not exist");
}

#[test]
fn sizes_are_checked_before_pixels() {
    let mut wide = quartered()[0].clone();
    wide[12..16].fill(0xFF);
    assert_eq!(read(&wide, 0).unwrap_err().kind(), ErrorKind::TooLarge);
    assert_says(read(&tim(2, &[&[0, 0, 900, 900]]), 0).unwrap_err(), "cut short");
    assert_says(read(&tim(2, &[&[0, 0, 0, 9]]), 0).unwrap_err(), "no pixels");
}
