//! Whole programs, from `main` and from their startup code.

use flinders_oracle::{Cause, Cpu};

use crate::{CODE, Outcome, assert_refused, fault, open, running};

const FROM_MAIN: &str = "Bo Di Ann Cy Ed Di none \n-1 2.50 -1099511627776 x 5 6 0.125 8 9 end\n";

#[test]
fn a_program_prints_the_same_in_each_convention() -> Outcome {
    for (name, startup) in [
        ("program-ps1.elf", "up\n0xf1000000 7 1\n"),
        ("program-eabi.elf", "up\n0x201000 7 1\n"),
        ("program-n32.elf", "up\n0x201000 7 1\n"),
    ] {
        for (function, before) in [("main", ""), ("entry", startup)] {
            let mut machine = open(name);
            let through_bios = machine.cpu() == Cpu::R3000;
            for stand_in in
                ["write", "vsnprintf", "qsort", "bsearch"].into_iter().take(if through_bios { 2 } else { 4 })
            {
                machine.stand_in(stand_in, stand_in)?;
            }
            assert_eq!(machine.call(function, ())?.get::<i32>(), 3, "{name}");
            assert_eq!(String::from_utf8_lossy(&machine.take_output()), before.to_owned() + FROM_MAIN, "{name}");
        }
    }
    Ok(())
}

#[test]
fn a_stripped_program_is_called_at_its_entry() -> Outcome {
    let mut stripped = open("game.exe");
    assert_eq!(stripped.address("entry")?, open("game.elf").address("start")?);
    assert_refused(stripped.call("main", ()), "a 0x address or `entry`");
    Ok(())
}

#[test]
fn what_needs_another_processor_or_thread_stops_at_its_system_call() {
    let mut machine = open("program-eabi.elf");
    let stopped = fault(machine.call("SifGetReg", 0));
    assert_eq!((stopped.cause, stopped.location.symbol), (Cause::IoProcessor, Some(("SifGetReg".into(), 4))));
    let (sleep_thread, syscall) = (0x2403_0032, 0xc);
    assert_refused(running(Cpu::Ee, &[sleep_thread, syscall]).call(CODE, ()), "nothing can end this wait");
    assert_refused(running(Cpu::Ee, &[0x2403_0018, syscall]).call(CODE, ()), "system call 24 (0x18) has no stand-in");
}

#[test]
fn a_comparison_that_sorts_again_or_leaves_stops_the_call() -> Outcome {
    // Each sorts the two words at 0x100 with itself.
    let arguments = [0x2404_0100, 0x2405_0002, 0x2406_0004, 0x3c07_8001];
    let jump_to_qsort = [0x240a_00a0, 0x0140_0008, 0x2409_0031];
    assert_refused(running(Cpu::R3000, &[&arguments[..], &jump_to_qsort].concat()).call(CODE, ()), "16 deep");
    let (make_frame, exit) = (0x27bd_ffe8, [0x240a_00a0, 0x0140_0008, 0x2409_0006]);
    let mut machine = running(Cpu::R3000, &[&[make_frame][..], &exit].concat());
    machine.stand_in(CODE + 0x100, "qsort")?;
    assert_refused(machine.call(CODE + 0x100, (0x100, 2, 4, CODE)), "leaving a comparison function");
    Ok(())
}
