use flinders_oracle::{Cpu, Machine, Program};

use crate::{Outcome, assert_refused, fixture, open};

#[test]
fn a_disc_executable_runs_with_its_symbol_list_and_the_gp_of_its_startup_code() -> Outcome {
    let mut machine = open("game.exe");
    assert_refused(machine.call("roll_loot", 0), "load a symbol file");
    machine.load_symbols(fixture("symbol_addrs.txt"))?;
    assert_eq!(machine.register("gp")?, open("game.elf").address("_gp")?.into());
    assert_eq!(machine.call("roll_loot", 0)?.get::<i32>(), 100);
    assert_refused(machine.call("Roll", 0), "is it `roll_loot`?");
    Ok(())
}

#[test]
fn a_dump_of_ram_runs_with_the_registers_given() -> Outcome {
    let (game, folder) = (open("game.elf"), tempfile::tempdir().unwrap());
    let path = folder.path().join("ram.bin");
    std::fs::write(&path, game.read_bytes(0, 2 << 20)?).unwrap();
    let mut machine = Machine::new(Cpu::R3000);
    assert_refused(machine.load_dump(&path, 0x8000_0004), "do not fit");
    machine.load_dump(&path, 0xa000_0000)?;
    machine.set_register("$gp", game.register("gp")?)?;
    machine.set_register("sp", 0x801f_ff00)?;
    let report = machine.call_with_report(game.address("roll_loot")?, 0)?;
    assert_eq!(report.result.get::<i32>(), 100);
    assert!(report.changes.iter().all(|change| change.address < 0x8002_0000), "{report:?}");
    Ok(())
}

#[test]
fn overlays_take_turns_with_their_symbols_and_hooks() -> Outcome {
    let mut machine = open("overlays.elf");
    let cave = machine.save();
    machine.hook("castle_enemies", |_, ()| Ok(99))?;
    assert_eq!(machine.call("start", ())?.get::<i32>(), 3);
    assert_refused(machine.call("castle_enemies", ()), "belongs to the overlay `castle`, but `cave` is loaded");
    machine.select_overlay("castle")?;
    assert_eq!(machine.locate(0x8002_0004).to_string(), "castle_enemies+0x4 (0x80020004)");
    assert_eq!(machine.call("start", ())?.get::<i32>(), 99);
    machine.unhook("castle_enemies")?;
    assert_eq!(machine.call("start", ())?.get::<i32>(), 12);
    machine.restore(&cave)?;
    assert_eq!(machine.call("cave_enemies", ())?.get::<i32>(), 3);
    Ok(())
}

#[test]
fn a_file_that_is_cut_short_or_foreign_is_refused() {
    let [elf, exe] = ["game.elf", "game.exe"].map(|name| std::fs::read(fixture(name)).unwrap());
    assert_refused(Program::parse(&elf[..300]), "cut short");
    assert_refused(Program::parse(&exe[..2048]), "cut short");
    assert_refused(Program::parse(&[&elf[..18], &[62], &elf[19..]].concat()), "not for a MIPS");
    assert_refused(Program::open(fixture("game.c")), "game.c: it is neither");
}

/// `game.exe` as Psy-Q's linker would write it: in small chunks, the last first.
pub(crate) fn cpe() -> Vec<u8> {
    let exe = std::fs::read(fixture("game.exe")).unwrap();
    let mut cpe = [b"CPE\x01\x08\0\x07\0\0\0\0\x04\x10\0\x34\x12\x03\x90\0", &exe[0x10..0x14]].concat();
    let mut chunks: Vec<_> = exe[0x800..].chunks(20).zip((0x8001_0000_u32..).step_by(20)).collect();
    chunks.rotate_right(1);
    for (bytes, address) in chunks {
        cpe.extend([&[1][..], &address.to_le_bytes(), &(bytes.len() as u32).to_le_bytes(), bytes].concat());
    }
    cpe.push(0);
    cpe
}

#[test]
fn a_cpe_runs_as_the_executable_made_from_it() -> Outcome {
    let (cpe, game) = (cpe(), open("game.elf"));
    let mut machine = Machine::with_program(&Program::parse(&cpe)?)?;
    assert_eq!((machine.address("entry")?, machine.register("gp")?), (game.address("start")?, game.register("gp")?));
    assert_eq!(machine.call(game.address("roll_loot")?, 0)?.get::<i32>(), 100);
    assert_refused(Program::parse(&cpe[..cpe.len() - 1]), "cut short");
    assert_refused(Program::parse(b"CPE\x01\x08\0\x77"), "byte 6 starts a record of the unknown kind 0x77");
    Ok(())
}

#[test]
fn what_splat_links_at_zero_is_not_loaded_and_its_markers_name_nothing() -> Outcome {
    let mut machine = open("splat.elf");
    assert_eq!(machine.call("entry", -5)?.get::<i32>(), 5, "the BIOS's `abs` is still there");
    assert_eq!(machine.locate(0x8001_0004).to_string(), "magnitude+0x4 (0x80010004)");
    assert_eq!(machine.locate(0x8001_0020).to_string(), "bios_abs (0x80010020)");
    Ok(())
}
