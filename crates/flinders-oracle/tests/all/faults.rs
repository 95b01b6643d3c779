use flinders_oracle::{Access, Cause, Cpu};

use crate::{CODE, Outcome, fault, open, running};

#[test]
fn a_fault_shows_its_place_the_last_instructions_and_the_calls() {
    let fault = fault(open("system.elf").call("peek_deeply", 0x0123_4568));
    assert_eq!(fault.cause, Cause::BadAddress { address: 0x0123_4568, access: Access::Read });
    assert_eq!(fault.location.symbol, Some(("peek".into(), 0)));
    let callers: Vec<_> = fault.call_stack.iter().map(|call| call.symbol.clone().unwrap().0).collect();
    assert_eq!(callers, ["peek_twice", "peek_deeply"]);
    let text = fault.to_string();
    assert!(text.contains("jal peek\n") && text.contains("lw $v0, 0x0($a0)\ncall stack:"), "{text}");
}

#[test]
fn each_way_of_going_wrong_has_its_cause() -> Outcome {
    let mut machine = open("system.elf");
    machine.set_instruction_limit(1_000_003);
    let mut cause = |function: &str, argument: u32| fault(machine.call(function, argument)).cause;
    assert_eq!(cause("peek", 0x8001_0002), Cause::Unaligned { address: 0x8001_0002, size: 4, access: Access::Read });
    assert_eq!(cause("peek", 0x1f80_1200), Cause::Hardware { address: 0x1f80_1200, access: Access::Read });
    assert_eq!(cause("start", 0), Cause::BadAddress { address: 0, access: Access::Execute });
    assert_eq!(cause("wait_event", 0), Cause::EndlessWait("an event that was never opened"));
    assert!(matches!(cause("triangle", 1 << 20), Cause::BadAddress { access: Access::Write, .. }));
    let endless = fault(machine.call("write", ()));
    assert_eq!((endless.cause, endless.instructions), (Cause::InstructionLimit, 1_000_003));
    assert_eq!(machine.call("triangle", 4)?.get::<i32>(), 10);
    assert_eq!(fault(open("game.elf").call("share", (1, 0))).cause, Cause::Break { code: 7 });
    Ok(())
}

#[test]
fn single_instructions_stop_with_their_causes() {
    let (daddu, add, teq, vcallms, syscall) = (0x0085_102d, 0x0084_1020, 0x0084_0034, 0x4a00_0038, 0xc);
    for (cpu, word, cause) in [
        (Cpu::R3000, daddu, Cause::UnknownInstruction { word: daddu }),
        (Cpu::R3000, add, Cause::Overflow),
        (Cpu::R3000, syscall, Cause::SystemCall { number: i32::MAX }),
        (Cpu::Ee, teq, Cause::Trap),
        (Cpu::Ee, vcallms, Cause::MicroMode),
    ] {
        let fault = fault(running(cpu, &[0, word]).call(CODE, i32::MAX));
        assert_eq!((fault.cause, fault.location.address), (cause, CODE + 4));
    }
}
