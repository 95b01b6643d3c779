//! The GPU, by the rules of its documentation.

use flinders_oracle::{Cpu, Machine};

use crate::Random;

const GP0: u32 = 0x1f80_1810;
const GP1: u32 = 0x1f80_1814;

struct Gpu(Machine);

const fn at(x: u32, y: u32) -> u32 {
    y << 16 | x
}

impl Gpu {
    /// Drawing anywhere.
    fn new() -> Self {
        let mut gpu = Self(Machine::new(Cpu::R3000));
        gpu.send(&[0xe407_ffff]);
        gpu
    }

    fn send(&mut self, words: &[u32]) {
        words.iter().for_each(|word| self.0.write(GP0, word).unwrap());
    }

    fn read(&mut self, corner: u32, width: u32, height: u32) -> Vec<u16> {
        self.send(&[0xc000_0000, corner, at(width, height)]);
        (0..width * height / 2).flat_map(|_| self.0.read::<[u16; 2]>(GP0).unwrap()).collect()
    }

    /// The top left corner as text, with each pixel's red as a digit.
    fn rows(&mut self, width: u32, height: u32) -> Vec<String> {
        let digit = |pixel: &u16| char::from_digit((pixel & 31).into(), 32).unwrap();
        self.read(0, width, height).chunks(width as usize).map(|row| row.iter().map(digit).collect()).collect()
    }
}

#[test]
fn polygons_leave_out_their_right_and_bottom_edges_and_lines_do_not() {
    let mut gpu = Gpu::new();
    // Added to what is there, so that a pixel drawn twice would show.
    gpu.send(&[0xe100_0020, 0x2200_0008, at(0, 0), at(4, 0), at(0, 4), 0x2200_0010, at(4, 0), at(0, 4), at(4, 4)]);
    gpu.send(&[
        0x4800_0018,
        at(5, 0),
        at(7, 2),
        at(7, 4),
        0x5555_5555,
        0x2000_0020,
        at(0, 0),
        at(600, 0),
        at(0x600, 9),
    ]);
    assert_eq!(gpu.rows(8, 5), ["11110300", "11120030", "11220003", "12220003", "00000003"]);
}

#[test]
fn shading_dithering_clipping_and_the_mask() {
    let mut gpu = Gpu::new();
    gpu.send(&[0x3800_0000, at(0, 0), 0x40, at(8, 0), 0, at(0, 1), 0x40, at(8, 1)]);
    gpu.send(&[0xe100_0200, 0x3800_0010, at(0, 1), 0x10, at(8, 1), 0x10, at(0, 3), 0x10, at(8, 3)]);
    gpu.send(&[
        0xe600_0001,
        0x6800_0028,
        at(3, 3),
        0xe600_0002,
        0xe300_0c02,
        0xe400_0c05,
        0xe500_1800,
        0x7000_0038,
        at(0, 0),
    ]);
    assert_eq!(gpu.rows(8, 4), ["01234567", "21212121", "12121212", "00757700"]);
}

#[test]
fn textures_go_through_palettes_windows_and_tints() {
    let mut gpu = Gpu::new();
    // Texels of four bits at 64, 0, and a palette at 0, 10 in which 0 is clear and 3 is blended.
    gpu.send(&[
        0xa000_0000,
        at(64, 0),
        at(4, 1),
        0x3210_3210,
        0x1111_1111,
        0xa000_0000,
        at(0, 10),
        at(4, 1),
        0x0004_0000,
        0x800c_0008,
    ]);
    gpu.send(&[0x0200_0010, 0, at(16, 4), 0xe100_0001]);
    let (palette, size) = (10 << 22, at(12, 1));
    gpu.send(&[0x6700_0000, at(0, 0), palette, size, 0x6400_0040, at(0, 1), palette, size]);
    gpu.send(&[0x2d00_0000, at(0, 2), palette, at(12, 2), 1 << 16 | 6, at(0, 3), 0, at(12, 3), 6]);
    gpu.send(&[0xe200_0001, 0x6500_0000, at(0, 3), palette, size]);
    assert_eq!(gpu.rows(12, 4), ["248724874444", "224622462222", "24488cc22448", "248c248c248c"]);
}

/// As the pictures and logs that ps1-tests took on a console show.
#[test]
fn a_flipped_sprite_starts_on_an_odd_texel_and_the_second_bank_must_be_allowed() {
    let mut gpu = Gpu::new();
    gpu.send(&[0xa000_0000, at(64, 0), at(4, 1), 0x0002_0001, 0x0004_0003]);
    gpu.send(&[0xe100_1101, 0x6500_0000, 0, 2, at(4, 1)]);
    assert_eq!(gpu.rows(4, 1), ["4321"]);
    for allowed in [0_u32, 1, 0] {
        gpu.0.write(GP1, &(9 << 24 | allowed)).unwrap();
        gpu.send(&[0xe100_0800]);
        assert_eq!(gpu.0.read::<u32>(GP1).unwrap() >> 15 & 1, allowed);
    }
}

#[test]
fn the_screen_is_the_displayed_part_in_15_or_24_bits() {
    let mut gpu = Gpu::new();
    gpu.send(&[0xa000_0000, at(100, 7), at(2, 1), 0x0033_7c1f]);
    let mut show = |words: &[u32]| {
        words.iter().for_each(|word| gpu.0.write(GP1, word).unwrap());
        gpu.0.screen().map(|screen| (screen.width, screen.height, screen.pixel(0, 0).unwrap())).unwrap()
    };
    assert_eq!(show(&[0x0500_0000 | 7 << 10 | 100]), (256, 240, [0; 3]));
    assert_eq!(show(&[0x0300_0000, 0x0800_0027]), (640, 480, [255, 0, 255]));
    assert_eq!(show(&[0x0800_0011]), (320, 240, [0x1f, 0x7c, 0x33]));
}

#[test]
fn drawing_that_is_put_off_or_dropped_gives_the_same_pixels() {
    for seed in 0..12 {
        let (mut random, mut eager, mut lazy) = (Random::new(seed), Gpu::new(), Gpu::new());
        for _ in 0..250 {
            // All in one corner, so that shapes hide each other and take their textures from each other.
            let [a, b, c, d] = [(); 4].map(|()| at(random.below(160) as u32, random.below(100) as u32));
            let [colour, uv, mode] = [0xff_ffff, 0x03c3_3f7f, 0x31e1].map(|bits| random.word() & bits);
            let words = match random.below(9) {
                0 | 1 => vec![0x0200_0000 | colour, a, b],
                2 => vec![0x8000_0000, a, b, c | at(1, 1)],
                3 => vec![0x6000_0000 | (random.word() & 2 << 24) | colour, a, b],
                4 => vec![0xe100_0000 | mode, 0x6600_0000 | colour, a, uv, b],
                5 => vec![0x2400_0000 | colour, a, uv, b, mode << 16 | d & 0xff, c, uv >> 3],
                6 => vec![0x3800_0000 | colour, a, uv, a + 70, mode, a + at(0, 50), d, a + at(70, 50)],
                7 => vec![0xa000_0000, a, at(2, 2), colour, uv],
                _ => vec![0xe600_0000 | random.word() & random.word() & 3],
            };
            [&mut eager, &mut lazy].into_iter().for_each(|gpu| gpu.send(&words));
            eager.read(0, 2, 1);
        }
        assert!(eager.read(0, 320, 200) == lazy.read(0, 320, 200), "seed {seed}");
    }
}
