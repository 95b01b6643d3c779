//! The option that would get a call past its fault.

use flinders_oracle::{Cause, Error};

use super::address_text;

fn for_cause(cause: Cause) -> Option<String> {
    let fix = |address| format!("--hardware {}=VALUE", address_text(address));
    Some(match cause {
        Cause::Hardware { address, .. } => {
            format!("{}, or --stub FUNCTION=nop for a function in the call stack", fix(address))
        }
        Cause::NoGlobalPointer => "--reg gp=ADDRESS, or --symbols with a file that has either name".into(),
        Cause::NoCode { address } => {
            format!("--overlay NAME=FILE@ADDRESS, --load FILE@ADDRESS or --stub {}=nop", address_text(address))
        }
        Cause::EndlessWait(_) => "--stub FUNCTION=nop for a function in the call stack".into(),
        Cause::Bios { table, number } => {
            format!("--stub '{table}({number:02X}h)=NAME', where NAME is nop, fail or another in --help")
        }
        Cause::IoProcessor | Cause::SystemCall { .. } | Cause::MicroMode => {
            "--stub FUNCTION=NAME for a function in the call stack, where NAME is write, nop, fail or another in --help"
                .into()
        }
        Cause::InstructionLimit => "--limit N, or --stub FUNCTION=nop if it waits for an interrupt or a device".into(),
        _ => return None,
    })
}

fn with_advice(error: anyhow::Error, applies: impl Fn(Cause) -> bool) -> anyhow::Error {
    let Some(Error::Fault(fault)) = error.downcast_ref() else { return error };
    match for_cause(fault.cause).filter(|_| applies(fault.cause)) {
        Some(advice) => anyhow::anyhow!("{fault}\ntry {advice}"),
        None => error,
    }
}

/// Adds a last line to a fault's message, if an option would help.
pub(super) fn add(error: anyhow::Error) -> anyhow::Error {
    with_advice(error, |_| true)
}

/// The same for `run`, which has fewer options.
pub(super) fn add_for_game(error: anyhow::Error) -> anyhow::Error {
    with_advice(error, |cause| matches!(cause, Cause::Hardware { .. } | Cause::Bios { .. } | Cause::EndlessWait(_)))
}
