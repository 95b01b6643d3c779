//! Running a block as a chain of small functions, each of which ends by calling the next.
//!
//! An optimised build makes those calls jumps, and the host predicts each apart, which is what makes
//! this faster than a loop over a `match`. Blocks are short, so no build can run out of stack.
//!
//! Each hands its result on in an argument, which spares the next the wait for it to pass through memory.

use std::slice::Iter;

use super::{Core, Exit, Kind, Op};
use crate::Cause;

/// The core, this operation, the rest of the block, where to go after it, and the latest result.
///
/// Until the block's one branch has run, where to go is the address after the block.
type Handler = fn(&mut Core, &Op, Iter<Step>, u32, u64) -> (End, u32);

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) op: Op,
    handler: Handler,
}

/// How a block ended, and so what the number beside it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    /// The next address.
    Finished,
    /// The next address. The last instruction was skipped.
    Annulled,
    /// How many steps follow the one that failed. The cause is in the core.
    Failed,
}

/// Where a quick step finds its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Registers,
    /// As `Registers`, but `s` is `$gp`, which may be missing.
    Gp,
    LatestIsS,
    LatestIsT,
}

impl Step {
    /// `latest` is the register whose value is being handed on, and is brought up to date.
    pub(super) fn new(op: Op, latest: &mut Option<u8>) -> Self {
        let sources = [
            (Source::LatestIsS, *latest == Some(op.s)),
            (Source::LatestIsT, *latest == Some(op.t)),
            (Source::Registers, true),
        ];
        let quick = match op.leans_on_gp() {
            true => quick_handler(op.kind, Source::Gp),
            false => sources.into_iter().find_map(|(source, fits)| quick_handler(op.kind, source).filter(|_| fits)),
        };
        if hands_on(op.kind) {
            *latest = Some(op.d);
        }
        Self { op, handler: quick.unwrap_or_else(|| full_handler(op.kind)) }
    }
}

/// Whether it hands on the register `d`. Other kinds hand on what they were given.
const fn hands_on(kind: Kind) -> bool {
    use Kind::*;
    !matches!(kind, Sb | Sh | Sw | Sd | Beq | Bne | Blez | Bgtz | Bltz | Bgez | J | Jr | Return)
}

#[inline(always)]
pub(super) fn run_steps(core: &mut Core, mut steps: Iter<Step>, next: u32, latest: u64) -> (End, u32) {
    match steps.next() {
        Some(step) => (step.handler)(core, &step.op, steps, next, latest),
        None => (End::Finished, next),
    }
}

/// Any operation, whatever it meets.
#[inline(never)]
fn run_in_full(core: &mut Core, op: &Op, rest: Iter<Step>, next: u32, latest: u64) -> (End, u32) {
    run_carefully(op.kind, core, op, rest, next, latest)
}

/// As [`run_in_full`], but the frequent kinds that have no quick form get functions of their own.
fn full_handler(kind: Kind) -> Handler {
    match kind {
        Kind::Gte => |core, op, rest, next, latest| run_carefully(Kind::Gte, core, op, rest, next, latest),
        Kind::Integer => |core, op, rest, next, latest| run_carefully(Kind::Integer, core, op, rest, next, latest),
        Kind::PartialLoad => {
            |core, op, rest, next, latest| run_carefully(Kind::PartialLoad, core, op, rest, next, latest)
        }
        _ => run_in_full,
    }
}

#[inline(always)]
fn run_carefully(kind: Kind, core: &mut Core, op: &Op, rest: Iter<Step>, next: u32, latest: u64) -> (End, u32) {
    let mut target = next.into();
    let outcome = if core.lacks_gp() && (Op { kind, ..*op }).leans_on_gp() {
        Err(core.fail(Cause::NoGlobalPointer))
    } else {
        core.execute::<false>(kind, op, [None; 2], next, &mut target)
    };
    match outcome {
        Ok(()) => {
            let latest = if hands_on(kind) { core.registers.low[usize::from(op.d)] } else { latest };
            run_steps(core, rest, target as u32, latest)
        }
        Err(Exit::Annul) => (End::Annulled, next),
        Err(Exit::Fault) => {
            core.destination = next;
            (End::Failed, rest.len() as u32)
        }
    }
}

/// It calls nothing but the next step or `run_in_full`, so it needs no stack frame.
#[inline(always)]
fn run_quickly(
    (kind, source): (Kind, Source),
    core: &mut Core,
    op: &Op,
    rest: Iter<Step>,
    next: u32,
    latest: u64,
) -> (End, u32) {
    let known = match source {
        Source::Gp if core.lacks_gp() => return run_in_full(core, op, rest, next, latest),
        Source::Registers | Source::Gp => [None, None],
        Source::LatestIsS => [Some(latest), None],
        Source::LatestIsT => [None, Some(latest)],
    };
    let (mut target, op_now) = (next.into(), *op);
    match core.execute::<true>(kind, &op_now, known, next, &mut target) {
        Ok(()) if hands_on(kind) => {
            let result = core.registers.low[usize::from(op_now.d)];
            run_steps(core, rest, target as u32, result)
        }
        Ok(()) => run_steps(core, rest, target as u32, latest),
        Err(Exit::Annul) => (End::Annulled, next),
        // A load's own result takes the place of the latest.
        Err(Exit::Fault) => run_in_full(core, op, rest, next, if hands_on(kind) { 0 } else { latest }),
    }
}

/// The frequent kinds get functions of their own, in which the kind and the source are constants.
fn quick_handler(kind: Kind, source: Source) -> Option<Handler> {
    macro_rules! specialised {
        ($($source:ident: $($kind:ident)*;)*) => {
            match (kind, source) {
                $($((Kind::$kind, Source::$source) => Some(|core, op, rest, next, latest| {
                    run_quickly((Kind::$kind, Source::$source), core, op, rest, next, latest)
                }),)*)*
                _ => None,
            }
        };
    }
    specialised! {
        Registers: Addiu Slti Sltiu Andi Ori Xori Lui Addu Subu And Or Xor Nor Slt Sltu Daddu Sll Srl Sra Sllv Srlv Srav
            Mfhi Mflo Mult Multu Lb Lbu Lh Lhu Lw Ld Sb Sh Sw Sd Beq Bne Blez Bgtz Bltz Bgez J Jal Jr Jalr Return;
        Gp: Addiu Lb Lbu Lh Lhu Lw Sb Sh Sw;
        LatestIsS: Addiu Slti Sltiu Andi Ori Addu Subu And Or Xor Slt Sltu Lbu Lh Lhu Lw Sw Beq Bne;
        LatestIsT: Addu Subu And Or Xor Slt Sltu Sll Srl Sra Sb Sh Sw Beq Bne;
    }
}
