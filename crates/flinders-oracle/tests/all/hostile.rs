//! Random code and damaged files: errors are fine, and panics and hangs are not.

use flinders_oracle::{Check, Cpu, Error, Input, Machine, Program, Recording, Replay, SymbolFile, Value};

use crate::symbols::{GHIDRA_TABLE, LINKER_MAP};
use crate::{CODE, Outcome, Random, fixture, open};

const LIMIT: u64 = 300;

/// Any word, but more often one whose opcode has many instructions behind it, or a short branch.
fn instruction(random: &mut Random) -> u32 {
    match (random.word(), random.below(8)) {
        (word, kind @ 0..4) => word & 0x03ff_ffff | [0x00, 0x11, 0x12, 0x1c][kind] << 26,
        (word, 4) => word & 0x5fff_0003,
        (word, 5) => word & 0x7fff_ffff & !0x7f00,
        (word, _) => word,
    }
}

fn scramble(machine: &mut Machine, random: &mut Random) -> Outcome {
    for number in 1..28 {
        let value = [random.word(), CODE + random.word() % 64 * 16, random.word() % 64][random.below(3)];
        machine
            .set_register(&format!("r{number}"), u128::from(value as i32 as u64) | u128::from(random.word()) << 80)?;
    }
    Ok(())
}

/// Where a call ended, and all that it left in the general registers.
fn ending(machine: &mut Machine) -> (String, Vec<u128>) {
    let how = match machine.call(CODE, ()) {
        Err(Error::Fault(fault)) => format!("{} {} {}", fault.cause, fault.location, fault.instructions),
        other => format!("{other:?}"),
    };
    (how, (1..32).map(|number| machine.register(&number.to_string()).unwrap()).collect())
}

#[test]
fn random_words_never_panic_or_hang_and_run_alike_when_reported_on() -> Outcome {
    for cpu in [Cpu::R3000, Cpu::Ee] {
        let (mut machine, mut random, mut longest) = (Machine::new(cpu), Random::new(7), 0);
        machine.set_instruction_limit(LIMIT);
        let empty = machine.save();
        for _ in 0..400 {
            machine.restore(&empty)?;
            scramble(&mut machine, &mut random)?;
            machine.write_slice(CODE, &[(); 40].map(|()| instruction(&mut random)))?;
            // Each word that stops the run is replaced, so that the runs grow long.
            for _ in 0..20 {
                let start = machine.save();
                let plain = ending(&mut machine);
                machine.restore(&start)?;
                let Err(Error::Fault(fault)) = machine.call_with_report(CODE, ()) else { break };
                assert_eq!(format!("{} {} {}", fault.cause, fault.location, fault.instructions), plain.0);
                assert!(fault.instructions <= LIMIT && !fault.to_string().is_empty());
                longest = longest.max(fault.instructions);
                machine.restore(&start)?;
                machine
                    .write(CODE + fault.location.address.wrapping_sub(CODE) % 160 / 4 * 4, &instruction(&mut random))?;
            }
        }
        assert_eq!(longest, LIMIT);
    }
    Ok(())
}

#[test]
fn blocks_and_single_steps_agree_on_loads_and_branches() -> Outcome {
    for cpu in [Cpu::R3000, Cpu::Ee] {
        let ([mut fast, mut stepped], mut random) = ([Machine::new(cpu), Machine::new(cpu)], Random::new(3));
        // A watcher on every word leaves no room for a block.
        (0..24).try_for_each(|index| stepped.watch(CODE + 4 * index, |_, (), _| Ok(())))?;
        for _ in 0..1500 {
            let code = [(); 20].map(|()| {
                let [s, t] = [21, 16].map(|place| (8 + random.below(3) as u32) << place);
                let (load, branch) = (
                    [0x20, 0x22, 0x23, 0x26][random.below(4)],
                    [4, 5, 6, 7 + 14 * u32::from(cpu == Cpu::Ee)][random.below(4)],
                );
                [
                    load << 26 | 4 << 21 | t | (random.word() & 12),
                    9 << 26 | s | t | 1,
                    s | t | 8 << 11 | 0x21,
                    branch << 26 | s | t | 1,
                ][random.below(4)]
            });
            fast.write(CODE, &code)?;
            fast.write(CODE + 80, &[0, 0, 0, 0x03e0_0008, 0])?;
            fast.set_register("a0", CODE.into())?;
            stepped.restore(&fast.save())?;
            assert_eq!(ending(&mut fast), ending(&mut stepped), "{code:08x?}");
        }
    }
    Ok(())
}

#[test]
fn stand_ins_take_any_arguments() -> Outcome {
    let (mut machine, mut random) = (Machine::new(Cpu::R3000), Random::new(5));
    machine.set_instruction_limit(100_000);
    let letters = b"%%%%dsfgxc.*-09l \0";
    let text = machine.place_slice(&[(); 300].map(|()| letters[random.below(letters.len())]))?;
    let start = machine.save();
    for name in Machine::stand_in_names() {
        machine.stand_in(CODE, name)?;
        for _ in 0..100 {
            let arguments = [(); 8].map(|()| {
                Value::from([random.word(), text + random.word() % 300, random.word() % 64][random.below(3)])
            });
            assert!(matches!(machine.call(CODE, &arguments[..]), Ok(_) | Err(Error::Fault(_))), "{name}");
        }
        machine.unhook(CODE)?;
        machine.restore(&start)?;
    }
    Ok(())
}

/// Damages `sample` in many ways, and checks that `read` accepts it whole and refuses some of those.
/// `FLINDERS_FUZZ_ROUNDS` makes the search longer.
pub(crate) fn damage(sample: &[u8], rounds: usize, mut read: impl FnMut(&[u8]) -> bool) {
    let (mut random, mut refused) = (Random::new(9), 0);
    assert!(read(sample));
    for _ in 0..std::env::var("FLINDERS_FUZZ_ROUNDS").map_or(rounds, |rounds| rounds.parse().unwrap()) {
        let mut bytes = sample.to_vec();
        for _ in 0..1 + random.below(4) {
            let (index, other) = (random.below(bytes.len()), random.below(bytes.len()));
            bytes[index] = [0, 0xff, b'9', bytes[other], random.word() as u8][random.below(5)];
        }
        bytes.truncate(if random.below(8) == 0 { random.below(bytes.len()) } else { bytes.len() });
        refused += u32::from(!read(&bytes));
    }
    assert!(refused > 0);
}

#[test]
pub(crate) fn damaged_files_are_refused_or_read() -> Outcome {
    for name in ["game.elf", "overlays.elf", "game.exe"] {
        let run = |mut machine: Machine| {
            machine.set_instruction_limit(LIMIT);
            drop(machine.call_with_report("start", ()));
        };
        damage(&std::fs::read(fixture(name)).unwrap(), 300, |bytes| {
            Program::parse(bytes).and_then(|program| Machine::with_program(&program)).map(run).is_ok()
        });
    }
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    damage(&crate::loading::cpe(), 300, |bytes| Program::parse(bytes).is_ok());
    let (lines, xml) =
        ("/* a */ b = 0x10; // size:4\nc 80010000 f\n", "<PROGRAM><SYMBOL NAME='a' ADDRESS='0'/></PROGRAM>");
    for sample in [LINKER_MAP, GHIDRA_TABLE, lines, xml].map(str::as_bytes).into_iter().chain([&*crate::symbols::sym()])
    {
        damage(sample, 2000, |bytes| SymbolFile::parse(bytes).is_ok());
    }
    damage(b"{a:i16[3][2],b:{c:f32}}=-1..1.5", 2000, |bytes| text(bytes).parse::<Input>().is_ok());
    let case = br#"{"cpu":"r3000","code":["8c410000"],"in":{"r2":"20000","mem":{"20000":"01020304"}},"out":{"r1":"1"},"mask":{"r1":"ff"}}"#;
    damage(case, 500, |bytes| Replay::default().run(&text(bytes)).is_ok());
    let file = tempfile::NamedTempFile::new().unwrap();
    Check::new("roll_loot")
        .arg("luck", Input::any::<u8>())
        .cases(2)
        .record(&mut open("game.elf"))?
        .0
        .save(file.path())?;
    damage(&std::fs::read(file.path()).unwrap(), 500, |bytes| {
        Recording::parse(&text(bytes)).map(|recording| drop(recording.against(|_, ()| Ok(())))).is_ok()
    });
    Ok(())
}
