//! The PS2's system calls, as far as a machine with no interrupts can have them.

use super::{Body, Call, find};
use crate::{Cause, Error};

/// What the kernel keeps at the top of RAM for the main thread's stack.
const MAIN_STACK: u32 = 0x2_0000;
const AS_MUCH_AS_FITS: u32 = u32::MAX;
const PRINT_STRING: u32 = 0x10;

const SAME_ID: Body = |call| call.words().map(|[id]| id);
const ZERO: Body = |_| Ok(0);
const ONE: Body = |_| Ok(1);

fn setup_heap(call: &mut Call) -> Result<u32, Error> {
    let [start, size] = call.words()?;
    let end = if size == AS_MUCH_AS_FITS { 0 } else { start.wrapping_add(size) };
    call.machine.write(call.machine.core.memory.map.heap_end_state(), &end)?;
    end_of_heap(call)
}

fn end_of_heap(call: &mut Call) -> Result<u32, Error> {
    let map = call.machine.core.memory.map;
    call.machine.read(map.heap_end_state()).map(|end| if end == 0 { map.ram_end() - MAIN_STACK } else { end })
}

/// The debugger's channel, of which only printing is served.
fn deci2_call(call: &mut Call) -> Result<u32, Error> {
    let [PRINT_STRING, request] = call.words()? else {
        return Err(Cause::Unsupported("talking to the debugger").into());
    };
    let text = call.string(call.machine.read(request)?, u32::MAX)?;
    call.print(&text)
}

/// A negative number is the same call, made from an interrupt handler.
pub(super) fn system_call(number: i32) -> Result<(&'static str, Body), Cause> {
    Ok(match number.unsigned_abs() {
        0x04 | 0x23 | 0x24 => return find("exit").ok_or(Cause::SystemCall { number }),
        0x3c => ("SetupThread", |call| Ok(call.machine.core.memory.map.stack_top() - MAIN_STACK)),
        0x3d => ("SetupHeap", setup_heap),
        0x3e => ("EndOfHeap", end_of_heap),
        0x7c => ("Deci2Call", deci2_call),
        0x7e => ("MachineType", ZERO),
        0x7f => ("GetMemorySize", |call| Ok(call.machine.core.memory.map.ram_end())),
        // Interrupts, the screen, caches and the TLB can be set up, to no effect.
        0x01 => ("ResetEE", ZERO),
        0x02 => ("SetGsCrt", ZERO),
        0x10 => ("AddIntcHandler", ONE),
        0x11 => ("RemoveIntcHandler", ZERO),
        0x12 => ("AddDmacHandler", ONE),
        0x13 => ("RemoveDmacHandler", ZERO),
        0x14 | 0x1a => ("EnableIntc", ONE),
        0x15 | 0x1b => ("DisableIntc", ONE),
        0x16 | 0x1c => ("EnableDmac", ONE),
        0x17 | 0x1d => ("DisableDmac", ONE),
        0x56 => ("SetTLBEntry", SAME_ID),
        0x61 => ("EnableCache", ZERO),
        0x62 => ("DisableCache", ZERO),
        0x64 | 0x68 => ("FlushCache", ZERO),
        0x70 => ("GsGetIMR", ZERO),
        0x71 => ("GsPutIMR", ZERO),
        0x82 => ("InitTLB", ZERO),
        // Startup code patches the kernel's faults with these, having first tried whether a setting is kept.
        0x4a => ("SetOsdConfigParam", ZERO),
        0x4b => ("GetOsdConfigParam", ZERO),
        0x5a => ("Copy", ZERO),
        0x5b => ("GetEntryAddress", ZERO),
        0x74 => ("SetSyscall", ZERO),
        0x6b | 0x76..=0x7a => return Err(Cause::IoProcessor),
        _ => return Err(Cause::SystemCall { number }),
    })
}
