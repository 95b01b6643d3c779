//! A whole game of our own, `flames.c`, on a disc.

use std::cell::Cell;
use std::rc::Rc;

use flinders_oracle::{Boot, Buttons, Check, Error, Guest, Machine, Moment, PeekTrace, Program, Writer, guest_struct};
use tempfile::TempDir;

use crate::discs::{flames_iso, raw, write};
use crate::{CODE, Outcome, assert_refused, fixture, open};

guest_struct! {
    struct Flame { position: [i32; 2], velocity: [i16; 2], life: i16 }
}

const WIND: i16 = -5;

fn boot() -> (Machine, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let mut game = Machine::boot(write(folder.path(), "flames.bin", raw(&flames_iso(WIND.into()), 2))).unwrap();
    game.add_symbols(open("flames.elf").symbols().filter(|symbol| !symbol.name.starts_with("oracle.")).cloned());
    game.press_script("40-70=circle+right").unwrap();
    (game, folder)
}

fn move_flame(flame: &mut Flame) {
    flame.velocity = [flame.velocity[0] + WIND, flame.velocity[1] - (flame.velocity[1] >> 6)];
    flame.position = [0, 1].map(|axis| flame.position[axis] + i32::from(flame.velocity[axis]));
    flame.life -= 1;
}

/// All that can be seen of a console.
#[derive(PartialEq)]
struct State(u64, u32, Vec<u128>, Vec<u8>, Vec<u8>);

fn state(game: &mut Machine) -> Result<State, Error> {
    let registers = (0..32).map(|number| game.register(&format!("r{number}"))).collect::<Result<_, _>>()?;
    let ram = game.read_bytes(0x8000_0000, 2 << 20)?.into();
    Ok(State(game.cycles(), game.program_counter(), registers, ram, game.video_memory()?.rgb))
}

fn undisturbed(frames: u64) -> Result<State, Error> {
    let (mut game, _folder) = boot();
    game.run_frames(frames)?;
    state(&mut game)
}

#[test]
fn the_game_reads_its_disc_answers_the_pad_and_draws() -> Outcome {
    let (mut game, _folder) = boot();
    assert!(game.run_until(100, |game| Ok(game.read::<i32>("launches")? > 0))?);
    assert_eq!((game.frame(), game.read::<i32>("wind")?), (41, WIND.into()));
    let mut flame: Flame = game.read("[newest]")?;
    for _ in 0..39 {
        game.run_frames(1)?;
        move_flame(&mut flame);
        assert_eq!(game.read::<Flame>("flames")?.position, flame.position);
    }
    assert_eq!([game.read::<i32>("launches")?, game.read("torch")?], [31, 162]);
    let screen = game.screen()?;
    assert_eq!((screen.width, screen.height), (320, 240));
    let newest: Flame = game.read("*newest")?;
    let [red, _, blue] = screen.pixel((newest.position[0] >> 8) as u32, (newest.position[1] >> 8) as u32).unwrap();
    assert!(red > 240 && blue < red && screen.pixel(5, 5).unwrap()[0] < 24);
    Ok(())
}

#[test]
fn frames_come_at_the_consoles_pace() -> Outcome {
    // Display modes, and their fields in a second as the hardware's documentation gives them.
    for (mode, rate) in [(0x01, 59.826), (0x09, 49.761), (0x25, 59.940), (0x2d, 50.0)] {
        let (mut game, _folder) = boot();
        game.run_frames(20)?;
        game.write(0x1f80_1814, &(0x0800_0000_u32 | mode))?;
        game.run_frames(1)?;
        let start = game.cycles();
        game.run_frames(20)?;
        assert!((20.0 * 33_868_800.0 / (game.cycles() - start) as f64 / rate - 1.0).abs() < 0.0005, "mode {mode:#x}");
    }
    Ok(())
}

#[test]
fn watching_pausing_calling_and_looking_change_nothing() -> Outcome {
    let (mut game, _folder) = boot();
    let returns = Rc::new(Cell::new(0));
    let counted = Rc::clone(&returns);
    game.watch("wait_for_blank", move |_, (): (), moment| {
        counted.set(counted.get() + i32::from(moment != Moment::Entry));
        Ok(())
    })?;
    game.watch("B(17h)", |_, (): (), _| Ok(()))?;
    let (_captures, _writes) = (game.capture("move_flame", 5)?, game.watch_writes("flames", 16)?);
    while game.frame() < 90 {
        game.run_to("launch_flame", 1)?;
        game.screen()?;
        let flame = game.place(&[0_u32; 4])?;
        game.call("move_flame", flame)?;
        game.aside(|game| game.call("launch_flame", (1, 2)).and_then(|_| game.run_frames(1)))?;
    }
    assert_eq!(
        game.aside(|game| game.call("wait_for_blank", ()).and_then(|_| game.read::<i32>("blanks")))?,
        game.read::<i32>("blanks")? + 1
    );
    assert!(state(&mut game)? == undisturbed(90)?);
    assert!(returns.get() >= game.read::<i32>("ticks")?);
    Ok(())
}

#[test]
fn skipping_an_idle_loop_gives_what_running_it_would() -> Outcome {
    let (mut stepped, _folder) = boot();
    // A loop with a watched store in it is never skipped, and this one counts down on the stack.
    let _writes = stepped.watch_writes(0x801e_ff00, 0x100)?;
    stepped.run_frames(12)?;
    assert!(stepped.read::<i32>("ticks")? > 1 && state(&mut stepped)? == undisturbed(12)?);
    Ok(())
}

#[test]
fn a_skipped_count_ends_on_the_same_cycle() -> Outcome {
    // `$v0` moves by a step until a branch on it and `$v1` falls through to `break`.
    let (slt, sltu, while_set, nop) = (0x0043_202a, 0x0043_202b, 0x1480_fffd, 0);
    for (start, step, end, compare, branch, turns) in [
        (0_u32, 3_i16, 900_000_u32, nop, 0x1443_fffd, 300_000),
        (-70_000_i32 as u32, 1, 5, slt, while_set, 70_005),
        (0x7fff_0000, 1, 0x8001_0000, sltu, while_set, 0x2_0000),
        (0x8001_0000, -1, 0, slt, while_set, 0x1_0001),
        (100_001, -2, 0, nop, 0x1c40_fffd, 50_001),
    ] {
        let code = [0x2442_0000 | u32::from(step as u16), compare, branch, nop, 0xd_u32].map(u32::to_le_bytes);
        let program = Program::parse(&crate::discs::header_for(CODE, CODE, code.as_flattened()))?;
        let mut game = Machine::boot_with(Boot::new(program))?;
        game.set_register("v0", start.into()).and(game.set_register("v1", end.into()))?;
        assert_eq!((crate::fault(game.run_frames(10)).instructions, game.cycles()), (4 * turns, 8 * turns));
    }
    Ok(())
}

#[test]
fn a_state_in_memory_or_in_a_file_goes_on_as_the_game_did() -> Outcome {
    let expected = undisturbed(80)?;
    // While the disc is read, and with flames in flight.
    for frame in [3, 55] {
        let ((mut game, folder), (mut other, _folder)) = (boot(), boot());
        game.run_frames(frame)?;
        let (snapshot, path) = (game.save(), folder.path().join("state"));
        game.save_state(&path)?;
        game.run_frames(9)?;
        game.restore(&snapshot)?;
        other.load_state(&path)?;
        for machine in [&mut game, &mut other] {
            machine.run_frames(80 - frame)?;
            assert!(state(machine)? == expected);
        }
    }
    Ok(())
}

#[test]
fn a_state_of_version_1_still_opens() -> Outcome {
    let mut game = Machine::boot(fixture("flames.elf"))?;
    game.load_state(fixture("flames.state"))?;
    let ticks: i32 = game.read("ticks")?;
    game.run_frames(5)?;
    assert_eq!((game.frame(), game.read::<i32>("launches")?, game.read("ticks")?), (65, 10, ticks + 5));
    Ok(())
}

#[test]
fn a_state_that_is_damaged_or_of_another_game_is_refused() -> Outcome {
    let (mut game, folder) = boot();
    let path = folder.path().join("state");
    game.save_state(&path)?;
    assert_refused(Machine::boot(fixture("flames.elf"))?.load_state(&path), "saved with a disc");
    let bytes = std::fs::read(&path).unwrap();
    let flipped = [&bytes[..900], &[!bytes[900]], &bytes[901..]].concat();
    let later = [&b"flinders console state 2"[..], &bytes[24..]].concat();
    for (bytes, words) in
        [(&bytes[..500], "cut short"), (&flipped, "damaged"), (&later, "version 2"), (&[], "not a console's")]
    {
        assert_refused(game.load_state(write(folder.path(), "bad", bytes)), words);
    }
    Ok(())
}

#[test]
fn a_hook_replaces_a_function_and_captures_feed_a_check() -> Outcome {
    let (mut game, _folder) = boot();
    game.hook("launch_flame", |game, (x, _): (i32, i32)| Ok(game.call("launch_flame", (x, 1000))?.get::<u32>()))?;
    let captures = game.capture("move_flame", 50)?;
    game.run_frames(71)?;
    assert_eq!(game.read::<Flame>("[newest]")?.velocity[1], -1000);
    let port = |wrong: i16| {
        move |game: &mut Machine, address: u32| {
            let mut flame = game.read(address)?;
            move_flame(&mut flame);
            game.write(address, &Flame { life: flame.life + wrong, ..flame })
        }
    };
    let check = Check::new("move_flame").starting_from(&captures).cases(50);
    check.against(&mut game, port(0))?;
    assert_refused(check.against(&mut game, port(1)), "move_flame differs");
    game.run_frames(1)?;
    assert_eq!(game.frame(), 72);
    Ok(())
}

#[test]
fn a_trace_follows_pointers_and_holds_each_call() -> Outcome {
    let (mut game, _folder) = boot();
    game.run_frames(39)?;
    let mut trace = (PeekTrace::default().after_step(39).value("life", "[newest]+12", i16::layout()))
        .at_entry(&mut game, "launch_flame", "x", "$a0", i32::layout())?
        .at_return(&mut game, "launch_flame", "place", "$v0", <[i32; 2]>::layout())?
        .at_return(&mut game, "move_flame", "left", "$a0+12", i16::layout())?;
    let lines = [(); 3].map(|()| game.run_frames(1).and_then(|()| trace.line(&game)).unwrap());
    assert_eq!(
        lines.concat(),
        r#"{"version":1,"step":40,"life":null,"x":[],"place":[],"left":[]}
{"version":1,"step":41,"life":40,"x":[102],"place":[[26112,39936]],"left":[]}
{"version":1,"step":42,"life":40,"x":[104],"place":[[26624,39936]],"left":[39]}
"#
    );
    Ok(())
}

#[test]
fn a_write_is_put_down_to_its_instruction_its_transfer_or_the_kernel() -> Outcome {
    let (mut game, _folder) = boot();
    let [life, sector, pad] =
        [("flames+12", 2), ("sector", 4), ("pads+3", 1)].map(|(place, size)| game.watch_writes(place, size).unwrap());
    game.run_frames(42)?;
    let writes = life.take();
    let seen: Vec<_> =
        writes.iter().map(|write| (write.frame, write.after[0], &*write.location.symbol.as_ref().unwrap().0)).collect();
    assert_eq!(seen, [(40, 40, "launch_flame"), (41, 39, "move_flame")]);
    assert!(game.disassemble(writes[0].location.address).unwrap().starts_with("sh "));
    assert_eq!([sector, pad].map(|writes| writes.last().unwrap().writer), [Writer::Dma(3), Writer::Kernel]);
    Ok(())
}

#[test]
fn presses_are_checked() {
    let (mut game, _folder) = boot();
    for (script, words) in
        [("9=circl", "not a button"), ("9-3=up", "not a press"), ("up", "not a press"), ("3:9=up", "no port 3")]
    {
        assert_refused(game.press_script(script), words);
    }
    assert_eq!("Up + CROSS".parse::<Buttons>().unwrap().bits(), 0x4010);
    assert_refused(open("flames.elf").run_frames(1), "no game is running");
}

#[test]
fn a_state_whose_devices_are_changed_under_a_good_checksum_is_refused_or_runs() -> Outcome {
    let (mut game, folder) = boot();
    game.run_frames(20)?;
    game.save_state(folder.path().join("state"))?;
    let file = std::fs::read(folder.path().join("state")).unwrap();
    let (head, body) = file.split_at(file.iter().position(|&byte| byte == b'\n').unwrap() + 1);
    let body = miniz_oxide::inflate::decompress_to_vec_zlib(body).unwrap();
    // By RFC 8949's heads, the bytes of each whole number that comes straight after the name of its field.
    let (mut places, mut at, mut is_named) = (Vec::new(), 0, false);
    while let Some(&head) = body.get(at) {
        let end = at + 1 + if (24..28).contains(&(head & 31)) { 1 << (head & 3) } else { 0 };
        let digits = at + usize::from(end > at + 1)..end;
        let length = if end > at + 1 {
            body[digits.clone()].iter().fold(0, |sum, &it| sum << 8 | it as usize)
        } else {
            head as usize & 31
        };
        places.extend(digits.filter(|_| is_named && head >> 5 < 2));
        (at, is_named) = (end + if matches!(head >> 5, 2 | 3) { length } else { 0 }, head >> 5 == 3);
    }
    crate::hostile::damage(&Vec::from_iter(places.iter().map(|&at| body[at])), 40, |bytes| {
        let mut body = body.clone();
        places.iter().zip(bytes).for_each(|(&at, &byte)| body[at] = byte);
        let path = write(folder.path(), "bad", [head, &miniz_oxide::deflate::compress_to_vec_zlib(&body, 0)].concat());
        game.load_state(path).and_then(|()| game.run_frames(2)).is_ok()
    });
    Ok(())
}

#[test]
fn a_damaged_script_of_presses_is_refused_or_followed() {
    let (mut game, _folder) = boot();
    crate::hostile::damage(b"3300=circle, 100-160=up+cross\n100-=left,2:100=start", 500, |bytes| {
        game.press_script(&String::from_utf8_lossy(bytes)).is_ok()
    });
}
