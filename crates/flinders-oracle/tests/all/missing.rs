//! A call that lacks something works, or stops and says what to supply.

use flinders_oracle::{Access, Cause, Cpu, Machine, Symbol};

use crate::{CODE, Outcome, RETURN, assert_refused, fault, running};

const SYSCALL: u32 = 0xc;

#[test]
fn gp_is_found_by_either_name_or_asked_for() -> Outcome {
    for word in [0xaf84_0010, 0x8f82_0010, 0x2782_0010] {
        // Within a block, and stepped for a load's delay.
        for words in [&[word][..], &[word, 0x0042_1021]] {
            assert_eq!(fault(running(Cpu::R3000, words).call(CODE, 7)).cause, Cause::NoGlobalPointer);
        }
    }
    let mut machine = running(Cpu::R3000, &[0xaf84_0010]);
    machine.add_symbols([Symbol::new("__SN_GP_BASE", 0x8002_0000, 0)]);
    machine.call(CODE, 7)?;
    assert_eq!(machine.read::<i32>(0x8002_0010)?, 7);
    Ok(())
}

#[test]
fn rand_keeps_its_state_where_the_bios_does() -> Outcome {
    let mut machine = Machine::new(Cpu::R3000);
    machine.write(0x8000_9010, &[0xd0f7_1c99_u32, 5])?;
    assert_eq!(machine.aside(|machine| Ok(machine.rand()))?, 15171);
    assert_eq!((machine.call("A(2Fh)", ())?.get::<i32>(), machine.read::<u32>(0x8000_9014)?), (15171, 5));
    Ok(())
}

#[test]
fn malloc_keeps_to_the_heap_that_was_given() -> Outcome {
    let mut machine = Machine::new(Cpu::R3000);
    machine.call("A(39h)", (0x8010_0000_u32, 0x100))?;
    let malloc = |machine: &mut Machine, size: u32| machine.call("A(33h)", size).unwrap().get::<u32>();
    let blocks = [0x3e, 0x40, 0x70, 8].map(|size| malloc(&mut machine, size));
    assert_eq!(blocks, [0x8010_0004, 0x8010_0048, 0x8010_008c, 0]);
    blocks.into_iter().take(2).try_for_each(|block| machine.call("A(34h)", block).map(drop))?;
    assert_eq!([0x88, 0x84].map(|size| malloc(&mut machine, size)), [0, 0x8010_0004]);
    Ok(())
}

#[test]
fn the_kernels_tables_can_be_read_and_patched() -> Outcome {
    let mut machine = running(Cpu::R3000, &[0x2402_0063]);
    let [c, b] = ["B(56h)", "B(57h)"].map(|function| machine.call(function, ()).unwrap().get::<u32>());
    assert_eq!(machine.read::<u32>(c + 4 * 6)?, 0xc80);
    machine.write(b + 4 * 0x3d, &CODE)?;
    machine.set_register("t1", 0x3d)?;
    assert_eq!(machine.call(0xb0, ())?.get::<i32>(), 0x63);
    Ok(())
}

#[test]
fn a_call_into_empty_memory_stops_there_and_names_the_function() {
    for cpu in [Cpu::R3000, Cpu::Ee] {
        let mut machine = running(cpu, &[0x0c00_8000, 0]);
        machine.add_symbols([Symbol::new("in_an_overlay", 0x8002_0000, 0)]);
        let stopped = fault(machine.call(CODE, ()));
        assert_eq!(
            (stopped.cause, stopped.location.symbol),
            (Cause::NoCode { address: 0x8002_0000 }, Some(("in_an_overlay".into(), 0)))
        );
    }
    assert_eq!(
        running(Cpu::Ee, &[&[1 << 21 | 0x21][..], &[0; 300]].concat()).call(CODE, ()).unwrap().instructions(),
        303
    );
}

#[test]
fn a_lone_call_that_reads_an_empty_drive_stops() -> Outcome {
    let mut machine = crate::open("flames.elf");
    machine.hook("CdGetLbn", |_, (): ()| Ok(20))?;
    assert_eq!(fault(machine.call("main", ())).cause, Cause::NoDisc);
    Ok(())
}

#[test]
fn a_null_pointer_stops_a_ps2() {
    for (word, access) in [(0x8c82_0010, Access::Read), (0xac82_0010, Access::Write)] {
        assert_eq!(fault(running(Cpu::Ee, &[word]).call(CODE, 0)).cause, Cause::BadAddress { address: 0x10, access });
    }
}

#[test]
fn a_ps2_thread_runs_while_the_main_one_waits() -> Outcome {
    let call = |number: u32| [0x2403_0000 | number, SYSCALL];
    let (keep, give) = (0x0040_8025, 0x0200_2025);
    // CreateSema($a0); StartThread(CreateThread($a0), the semaphore); WaitSema.
    let main = [&call(0x40)[..], &[keep], &call(0x20), &[0x0040_2025, 0x0200_2825], &call(0x22), &[give], &call(0x44)]
        .concat();
    let (block, worker) = (0x20_0000, CODE + 0x100);
    for signals in [true, false] {
        let mut machine = running(Cpu::Ee, &main);
        machine.write(block, &[0, worker, 0, 0x30_0000, block, 64])?;
        // It marks its block, through its own `$gp`.
        machine
            .write_slice(worker, &[&[0xaf9c_0000][..], &call(if signals { 0x42 } else { 0x2f }), &RETURN].concat())?;
        let outcome = machine.call(CODE, block);
        assert_eq!(machine.read::<u32>(block)?, block);
        if signals {
            assert_eq!(outcome?.get::<i32>(), 1)
        } else {
            assert_refused(outcome, "nothing can end this wait")
        }
    }
    Ok(())
}

#[test]
fn a_branch_in_a_delay_slot_does_what_a_ps2_printed() -> Outcome {
    // Four branches in a row, each to a place that gives its number. `c.eq.s` comes first.
    for (branch, printed) in [(0x1000_0000, 2), (0x4501_0000, 4), (0x4503_0000, 2)] {
        let branches = (0..4).map(|index| branch | (4 + 2 * index));
        let places = (1..5).flat_map(|number| [0x2402_0000 | number, RETURN[0], 0]);
        let words: Vec<_> = [0x4600_0032].into_iter().chain(branches).chain([0]).chain(places).collect();
        assert_eq!(running(Cpu::Ee, &words).call(CODE, ())?.get::<i32>(), printed);
    }
    Ok(())
}
