//! The PlayStation's kernel, through the functions of `kernel.c`, and a BIOS of our own in its place.

use flinders_oracle::{Boot, Card, Cause, Disc, Error, Machine, Program, Region};

use crate::discs::{header_for, iso, write};
use crate::{CODE, Outcome, assert_refused, fault, fixture, open};

fn boot() -> Machine {
    let mut game = Machine::boot(fixture("kernel.elf")).unwrap();
    game.run_frames(1).unwrap();
    game
}

/// Has the game's own `main` run a function, and gives what that returns.
fn play(game: &mut Machine, function: &str) -> Result<Option<i32>, Error> {
    game.write("job", &game.address(function)?)?;
    game.run_until(100, |game| Ok(game.exit_status().is_some()))?;
    Ok(game.exit_status())
}

fn call_with(game: &mut Machine, function: &str, text: &str) -> Result<i32, Error> {
    let text = game.place_slice(format!("{text}\0").as_bytes())?;
    Ok(game.call(function, text)?.get())
}

#[test]
fn events_follow_timers_and_blanks_in_a_game_and_in_a_lone_call() -> Outcome {
    // Sixty fields at 59.826 Hz.
    assert_eq!(play(&mut boot(), "time_a_second")?, Some(1003));
    assert_eq!(open("kernel.elf").call("time_a_second", ())?.get::<i32>(), 1003);
    assert_eq!(fault(open("kernel.elf").call("wait_in_vain", ())).cause, Cause::EndlessWait("an event"));
    Ok(())
}

#[test]
fn threads_take_turns() -> Outcome {
    assert_eq!(play(&mut boot(), "take_turns")?, Some(172_839));
    Ok(())
}

#[test]
fn a_fault_goes_to_the_games_handler_or_stops_the_run() -> Outcome {
    assert_eq!(play(&mut boot(), "survive_a_break")?, Some(9 << 2));
    let mut game = boot();
    game.hook("skip_break", |_, (): ()| Ok(0))?;
    let stopped = fault(play(&mut game, "survive_a_break"));
    assert_eq!((stopped.cause, &*stopped.location.symbol.unwrap().0), (Cause::Break { code: 3 }, "survive_a_break"));
    Ok(())
}

#[test]
fn an_unknown_function_stops_the_run_until_a_hook_supplies_it() -> Outcome {
    let mut game = boot();
    assert_refused(play(&mut game, "use_what_is_missing"), "hook `A(0Bh)`");
    game.hook("A(0Bh)", |_, (): ()| Ok(41))?;
    game.run_frames(1)?;
    assert_eq!(game.exit_status(), Some(42));
    Ok(())
}

#[test]
fn a_save_is_on_the_card_as_other_tools_read_it() -> Outcome {
    let mut game = boot();
    assert_eq!(call_with(&mut game, "save", "bu00:BASLUS-00000SAVE")?, (0x2084 / 4) * 3);
    let card = game.card(1).unwrap();
    let [first, second] = [1, 2].map(|block| &card.bytes()[128 * block..][..128]);
    assert_eq!(first[..27], *b"\x51\0\0\0\0\x40\0\0\x01\0BASLUS-00000SAVE\0");
    assert_eq!((second[0], &second[8..10], first.iter().fold(0, |sum, byte| sum ^ byte)), (0x53, &[255, 255][..], 0));
    let mut other = boot();
    other.set_card(2, Some(Card::from_bytes(card.bytes())?))?;
    assert_eq!([call_with(&mut other, "list", "bu00:*")?, call_with(&mut other, "list", "bu10:B?SL*")?], [0, 1]);
    assert_eq!(other.take_output(), b"BASLUS-00000SAVE 16384\n");
    assert_eq!(
        [call_with(&mut other, "erase", "bu10:BASLUS-00000SAVE")?, call_with(&mut other, "list", "bu10:*")?],
        [1, 0]
    );
    Ok(())
}

#[test]
fn files_and_programs_come_from_the_disc() -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    // It stores the sum of its arguments at 0x80100100.
    let code = [0x3c08_8010_u32, 0x0085_1021, 0x03e0_0008, 0xad02_0100].map(u32::to_le_bytes);
    let other = header_for(0x8010_0000, 0x8010_0000, code.as_flattened());
    let disc = Disc::open(write(folder.path(), "a.iso", iso(&[("DATA/A.BIN", &[7, 1]), ("OTHER.EXE", &other)])))?;
    let mut game = boot();
    assert_eq!((call_with(&mut game, "first_word", "cdrom:\\DATA\\A.BIN;1")?, game.missed_disc()), (-1, true));
    game.insert_disc(disc)?;
    assert_eq!(call_with(&mut game, "first_word", "cdrom:\\DATA\\A.BIN;1")?, 0x107);
    assert_eq!(call_with(&mut game, "list", "cdrom:\\DATA\\*")?, 1);
    assert_eq!((call_with(&mut game, "run_another", "cdrom:OTHER.EXE;1")?, game.read(0x8010_0100)?), (1, 42));
    assert_eq!(fault(call_with(&mut open("kernel.elf"), "first_word", "cdrom:A")).cause, Cause::NoDisc);
    Ok(())
}

#[test]
fn calls_of_the_debugger_find_no_files_and_end_the_game() -> Outcome {
    // `pollhost`, `PCopen`, and what follows `main`.
    let code = [0x400_u32, 0x103, 1].map(|code| (code << 6 | 0xd).to_le_bytes());
    let mut game = Machine::boot_with(Boot::new(Program::parse(&header_for(CODE, CODE, code.as_flattened()))?))?;
    game.run_frames(3)?;
    assert_eq!((game.exit_status(), game.frame()), (Some(-1), 3));
    Ok(())
}

#[test]
fn the_region_comes_from_the_executable_or_the_user() -> Outcome {
    let mut exe = header_for(CODE, CODE, &[0; 4]);
    exe[0x4c..][..15].copy_from_slice(b"for Europe area");
    let boot = Boot::new(Program::parse(&exe)?);
    for (boot, letter) in [(boot.clone(), b'E'), (boot.region(Region::Japan), b'J')] {
        assert_eq!(Machine::boot_with(boot)?.read::<u8>(0xbfc7_ff52)?, letter);
    }
    Ok(())
}

#[test]
fn a_bios_image_starts_from_reset_and_takes_the_exceptions() -> Outcome {
    // It isolates the cache and stores, as a BIOS does to clear that; makes a system call; and starts the shell.
    let reset = [0x3c08_0041_u32, 0x4088_6000, 0xac08_0200, 0x3c08_0040, 0x4088_6000, 0xc, 0x3c08_8003, 0x0100_0008, 0];
    // It keeps the cause at 0x204, and returns past the call.
    let handler = [0x401a_6800_u32, 0x401b_7000, 0xac1a_0204, 0x277b_0004, 0x0360_0008, 0x4200_0010];
    let mut image = vec![0; 512 << 10];
    for (at, code) in [(0, &reset[..]), (0x180, &handler)] {
        image[at..][..4 * code.len()]
            .copy_from_slice(&code.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
    }
    let folder = tempfile::tempdir().unwrap();
    let boot = Boot::new(Program::open(fixture("kernel.elf"))?);
    let mut game = Machine::boot_with(boot.clone().bios(write(folder.path(), "bios.bin", &image))?)?;
    assert!(game.run_to("main", 1)?);
    assert_eq!(game.read::<[u32; 2]>(0x200)?, [0, 8 << 2]);
    assert_refused(
        boot.bios(write(folder.path(), "short.bin", &image[1..])),
        "short.bin: a PlayStation's BIOS has 524288 bytes",
    );
    Ok(())
}

#[test]
fn the_c_library_reads_the_rom_as_games_do_for_its_font() -> Outcome {
    let mut game = boot();
    let (letter, glyph): (u32, _) = (game.call("B(51h)", 0x8260)?.get(), game.place(&[7_u8; 30])?);
    game.call("A(2Ah)", (glyph, letter, 30))?;
    assert_eq!(game.read::<[u8; 30]>(glyph)?, [0; 30]);
    game.call("A(19h)", (glyph, 0xbfc7_ff52_u32))?;
    assert_eq!(game.read_string(glyph)?, b"A");
    assert_refused(game.call("A(2Ah)", (glyph, 0xbfc7_fff0_u32, 30)), "0xbfc7fff0");
    Ok(())
}
