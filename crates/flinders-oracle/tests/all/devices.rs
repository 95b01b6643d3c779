//! The devices, driven through their registers while the processor idles.

use flinders_oracle::{Buttons, Cpu, Disc, Machine, Pad};

use crate::discs::{iso, raw, write};
use crate::{CODE, Outcome, fixture};

const I_STAT: u32 = 0x1f80_1070;
const DICR: u32 = 0x1f80_10f4;
const CD: u32 = 0x1f80_1800;
const SPU: u32 = 0x1f80_1c00;
const MDEC: u32 = 0x1f80_1820;
const BUFFER: u32 = 0x8010_0000;

struct Console(Machine);

impl Console {
    fn new() -> Self {
        let mut machine = Machine::boot(fixture("kernel.elf")).unwrap();
        // Starts the clock by reading a register, and counts down `$a0` in turns of six cycles.
        machine
            .write(CODE + 0x8000, &[0x3c08_1f80_u32, 0x8d08_1070, 0x2484_ffff, 0x1c80_fffe, 0, 0x03e0_0008, 0])
            .unwrap();
        Self(machine)
    }

    fn wait(&mut self, cycles: u32) {
        self.0.call(CODE + 0x8000, cycles / 6).unwrap();
    }

    fn get(&self, address: u32) -> u32 {
        self.0.read(address).unwrap()
    }

    fn byte(&self, address: u32) -> u8 {
        self.0.read(address).unwrap()
    }

    fn set<T: flinders_oracle::Guest>(&mut self, writes: &[(u32, T)]) {
        writes.iter().for_each(|(address, value)| self.0.write(*address, value).unwrap());
    }

    fn dma(&mut self, channel: u32, address: u32, blocks: u32, control: u32) {
        let base = 0x1f80_1080 + 16 * channel;
        self.set(&[(base, address), (base + 4, blocks), (base + 8, control)]);
    }

    /// The bytes that come back from the first port, until one is not acknowledged.
    fn exchange(&mut self, bytes: &[u8]) -> Vec<u8> {
        self.set(&[(0x1f80_104a, 0_u16), (0x1f80_1048, 0xd), (0x1f80_104e, 0x88)]);
        let mut answers = Vec::new();
        for &byte in bytes {
            self.set(&[(0x1f80_104a, 0x1013_u16), (0x1f80_1040, byte.into())]);
            self.wait(2000);
            answers.push(self.byte(0x1f80_1040));
            if self.get(0x1f80_1044) & 0x200 == 0 {
                break;
            }
        }
        answers
    }

    /// The kind of the drive's next interrupt, and its bytes.
    fn answer(&mut self) -> (u8, Vec<u8>) {
        self.set(&[(CD, 1_u8)]);
        let kind = (0..10_000).find_map(|_| {
            self.wait(10_000);
            Some(self.byte(CD + 3) & 7).filter(|&kind| kind != 0)
        });
        let bytes = std::iter::from_fn(|| (self.byte(CD) & 0x20 != 0).then(|| self.byte(CD + 1))).collect();
        self.set(&[(CD + 3, 7_u8), (CD, 0)]);
        (kind.unwrap(), bytes)
    }

    fn command(&mut self, command: u8, parameters: &[u8]) -> (u8, Vec<u8>) {
        parameters.iter().for_each(|&parameter| self.set(&[(CD + 2, parameter)]));
        self.set(&[(CD + 1, command)]);
        self.answer()
    }
}

#[test]
fn dma_clears_an_ordering_table_though_its_registers_be_hooked() -> Outcome {
    let mut console = Console(Machine::new(Cpu::R3000));
    console.0.hook_hardware(0x1f80_10e0, 16, |_| 0)?;
    console.set(&[(DICR, 0x00c0_0000_u32)]);
    console.dma(6, BUFFER + 12, 4, 0x1100_0002);
    assert_eq!(console.0.read::<[u32; 4]>(BUFFER)?, [0xff_ffff, 0x10_0000, 0x10_0004, 0x10_0008]);
    assert_eq!([console.get(DICR), console.get(I_STAT)], [0xc0c0_0000, 8]);
    Ok(())
}

#[test]
fn a_list_takes_time_and_a_ring_ends() {
    let mut console = Console::new();
    console.set(&[(BUFFER, [0x0110_0008_u32, 0xe100_0123, 0x0010_0000])]);
    console.dma(2, BUFFER, 0, 0x0100_0401);
    assert_eq!([console.get(0x1f80_10a8), console.get(0x1f80_1814) & 0x7ff], [0x0100_0401, 0x123]);
    console.wait(100);
    assert_eq!(console.get(0x1f80_10a8), 0x401);
}

#[test]
fn timers_count_their_sources_and_interrupt_at_their_targets() {
    let mut console = Console::new();
    assert_eq!(console.get(0x1f80_1114), 0x500);
    // Dots of ten video cycles, lines, and eighths of the clock up to 999.
    console.set(&[(0x1f80_1104, 0x100_u32), (0x1f80_1114, 0x100), (0x1f80_1128, 999), (0x1f80_1124, 0x218)]);
    console.wait(30_000);
    let cycles = console.0.cycles() as u32;
    assert_eq!([0, 1, 2].map(|timer| console.get(0x1f80_1100 + 16 * timer)), [cycles * 11 / 70, 13, cycles / 8 % 1000]);
    assert_eq!([console.get(I_STAT), console.get(0x1f80_1124), console.get(0x1f80_1124)], [0x40, 0xe18, 0x618]);
    // It was set to interrupt once.
    console.set(&[(I_STAT, 0_u32)]);
    console.wait(30_000);
    assert_eq!(console.get(I_STAT), 0);
}

#[test]
fn pads_and_cards_answer_on_the_wire() -> Outcome {
    let (mut console, poll) = (Console::new(), [1, 0x42, 0, 0, 0, 0, 0, 0, 0, 0]);
    for (pad, answer) in [
        (Pad::Digital(Buttons::START | Buttons::CROSS), &[0xff, 0x41, 0x5a, 0xf7, 0xbf][..]),
        (
            Pad::Analog { buttons: Buttons::NONE, left: [1, 2], right: [3, 4] },
            &[0xff, 0x73, 0x5a, 0xff, 0xff, 3, 4, 1, 2],
        ),
        (Pad::Unplugged, &[0xff]),
    ] {
        console.0.set_pad(1, pad)?;
        assert_eq!(console.exchange(&poll), answer);
    }
    let frame: Vec<u8> = (0..128).collect();
    let written = |sum: u8| [&[0x81, b'W', 0, 0, 1, 2][..], &frame, &[sum, 0, 0, 0]].concat();
    assert_eq!(
        [4, 3].map(|sum| console.exchange(&written(sum))[135..].to_vec()),
        [[0x5c, 0x5d, b'N'], [0x5c, 0x5d, b'G']]
    );
    let read = console.exchange(&[&[0x81, b'R', 0, 0, 1, 2][..], &[0; 140]].concat());
    assert_eq!(read, [&[0xff, 0, 0x5a, 0x5d, 0, 1, 0x5c, 0x5d, 1, 2][..], &frame, &[3, b'G']].concat());
    assert_eq!(console.0.card(1).unwrap().bytes()[0x102 * 128..][..128], frame);
    Ok(())
}

#[test]
fn the_drive_streams_sectors_at_its_speed_and_keeps_sound_to_itself() -> Outcome {
    let (mut console, folder) = (Console::new(), tempfile::tempdir().unwrap());
    assert_eq!([console.command(0x0a, &[]), console.answer()], [(3, vec![2]), (2, vec![2])]);
    let mut image = raw(&iso(&[("FILM.STR", &[9; 4 * 2048])]), 2);
    image[21 * 2352 + 18] = 0x64;
    write(folder.path(), "a.bin", [image, vec![0; 300 * 2352]].concat());
    let sheet = "FILE a.bin BINARY\nTRACK 1 MODE2/2352\nINDEX 1 0:0:0\nTRACK 2 AUDIO\nINDEX 1 0:1:0\nTRACK 3 AUDIO\nINDEX 1 0:1:20";
    console.0.insert_disc(Disc::open(write(folder.path(), "a.cue", sheet))?)?;
    assert_eq!([1, 1].map(|status| console.command(status, &[]).1), [[0x12], [2]]);
    assert_eq!([console.command(0x13, &[]).1, console.command(0x14, &[2]).1], [[2, 1, 3], [2, 0, 3]]);
    assert_eq!(
        [console.command(0x02, &[0, 0x60, 0]), console.command(0x0e, &[])],
        [(5, vec![3, 0x10]), (5, vec![3, 0x20])]
    );
    for (command, parameters) in [(0x0e, &[0xe0][..]), (0x02, &[0, 2, 0x20]), (0x1b, &[])] {
        assert_eq!(console.command(command, parameters).0, 3);
    }
    let sectors = [(); 2].map(|()| {
        assert_eq!(console.answer(), (1, vec![0x22]));
        console.set(&[(CD + 3, 0_u8), (CD + 3, 0x80)]);
        console.dma(3, BUFFER, 4, 0x1100_0000);
        ([console.get(BUFFER), console.get(BUFFER + 12)], console.0.cycles())
    });
    assert_eq!(sectors.map(|(words, _)| words), [[0x0220_0200, 0x0909_0909], [0x0222_0200, 0x0909_0909]]);
    assert!((sectors[1].1 - sectors[0].1).abs_diff(2 * 33_868_800 / 150) < 11_000);
    // Track 2 plays, and the drive pauses at its end.
    assert_eq!([console.command(0x0e, &[2]).0, console.command(0x03, &[2]).0, console.answer().0], [3, 3, 4]);
    assert_eq!(console.command(0x11, &[]).1, [2, 1, 0, 0, 0x19, 0, 3, 0x19]);
    Ok(())
}

#[test]
fn a_voice_plays_what_dma_brought_and_interrupts_on_its_way() {
    let mut console = Console::new();
    // Four blocks of 28 samples, of which the last ends the sound.
    console.set(&[(BUFFER + 48, 0x100_u32)]);
    console.set(&[(SPU + 0x1a6, 0x200_u16), (SPU + 0x1aa, 0x8020)]);
    console.dma(4, BUFFER, 0x1_0010, 0x0100_0201);
    console.set(&[
        (SPU + 4, 0x1000_u16),
        (SPU + 6, 0x200),
        (SPU + 8, 0xf),
        (SPU + 0x1a4, 0x204),
        (SPU + 0x1aa, 0x8040),
        (SPU + 0x188, 1),
    ]);
    let seen = [40, 30, 50].map(|samples| {
        console.wait(768 * samples);
        [console.get(I_STAT) & 0x200 != 0, console.get(SPU + 12) & 0xffff > 0x4000, console.get(SPU + 0x19c) & 1 != 0]
    });
    assert_eq!(seen, [[false, true, false], [true, true, false], [true, false, true]]);
}

#[test]
fn the_decoder_agrees_with_the_cosine_transform() -> Outcome {
    let basis = |frequency: usize, at: usize| {
        (std::f64::consts::PI * (frequency * (2 * at + 1)) as f64 / 16.0).cos()
            * if frequency == 0 { 0.5_f64.sqrt() } else { 1.0 }
    };
    let mut console = Console::new();
    let cosines: [i16; 64] = std::array::from_fn(|index| (basis(index / 8, index % 8) * 32767.0) as i16);
    // Red, blue, and four blocks of brightness: 10 * 8 all over, 20 of the first wave across, and 5 of the second wave down.
    let block = |codes: &[u16]| [codes, &[0xfe00]].concat();
    let mut codes = [block(&[0x400 | 16]), block(&[0x400]), block(&[0x400 | 10, 20, 1 << 10 | 5]).repeat(4)].concat();
    codes.resize(64, 0xfe00);
    console
        .0
        .write(BUFFER, &[[8_u8; 64]; 2])
        .and(console.0.write(BUFFER + 128, &cosines))
        .and(console.0.write_slice(BUFFER + 256, &codes))?;
    console.dma(1, BUFFER + 0x1000, 0x6_0020, 0x0100_0200);
    for (command, offset) in [(0x4000_0001_u32, 0), (0x6000_0000, 128), (0x3000_0020, 256)] {
        console.set(&[(MDEC, command)]);
        console.dma(0, BUFFER + offset, 0x1_0020, 0x0100_0201);
        console.wait(1000);
    }
    for (index, pixel) in console.0.read::<[[u8; 3]; 256]>(BUFFER + 0x1000)?.into_iter().enumerate() {
        let (x, y) = (index % 8, index / 16 % 8);
        let level = 128.0
            + (80.0 * basis(0, x) * basis(0, y) + 20.0 * basis(1, x) * basis(0, y) + 5.0 * basis(0, x) * basis(2, y))
                / 4.0;
        let expected = [level + 1.402 * 16.0, level - 0.7143 * 16.0, level];
        assert!(
            pixel.iter().zip(expected).all(|(&found, expected)| (f64::from(found) - expected).abs() < 1.6),
            "{index}: {pixel:?}"
        );
    }
    Ok(())
}
