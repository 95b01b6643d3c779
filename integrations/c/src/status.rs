//! Codes and messages.

use std::cell::Cell;
use std::ffi::c_char;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// `FLN_OK`, or one of the `FLN_ERROR_` codes. Later versions may add codes.
pub type FlnStatus = i32;

/// It worked.
pub const FLN_OK: FlnStatus = 0;
/// A pointer was null.
pub const FLN_ERROR_NULL: FlnStatus = 1;
/// A handle or an id names nothing, or no longer does.
pub const FLN_ERROR_STALE: FlnStatus = 2;
/// A number is out of range, or a definition contradicts itself.
pub const FLN_ERROR_INVALID: FlnStatus = 3;
/// There is more of something than its limit, or than there is room for.
pub const FLN_ERROR_LIMIT: FlnStatus = 4;
/// A structure was not initialised, or is from a newer header than the library.
pub const FLN_ERROR_SIZE: FlnStatus = 5;
/// A file or a text is missing or cannot be read.
pub const FLN_ERROR_FILE: FlnStatus = 6;
/// A bug in Flinders was caught. The handles of that call can only be destroyed.
pub const FLN_ERROR_BUG: FlnStatus = 7;

const LONGEST_MESSAGE: usize = 2047;

thread_local! {
    // Not on the heap, so that a leak checker finds nothing left at exit.
    static MESSAGE: Cell<[u8; LONGEST_MESSAGE + 1]> = const { Cell::new([0; LONGEST_MESSAGE + 1]) };
    static WARNINGS: Cell<[u8; LONGEST_MESSAGE + 1]> = const { Cell::new([0; LONGEST_MESSAGE + 1]) };
}

/// Why this thread's last failed call failed. It is never null, and is overwritten by the next failure.
#[unsafe(no_mangle)]
pub extern "C" fn fln_error_message() -> *const c_char {
    MESSAGE.with(|message| message.as_ptr().cast_const().cast())
}

/// What was odd about the last file that this thread read, with a line for each thing. It is never null, and mostly empty.
#[unsafe(no_mangle)]
pub extern "C" fn fln_warnings() -> *const c_char {
    WARNINGS.with(|warnings| warnings.as_ptr().cast_const().cast())
}

/// Keeps a reader's warnings, and gives back what it read.
pub(crate) fn warned<T>(read: T, warnings: &[String]) -> T {
    WARNINGS.set(terminated(&warnings.join("\n")));
    read
}

fn terminated(text: &str) -> [u8; LONGEST_MESSAGE + 1] {
    let (mut message, length) = ([0; LONGEST_MESSAGE + 1], text.floor_char_boundary(LONGEST_MESSAGE));
    message[..length].copy_from_slice(&text.as_bytes()[..length]);
    message
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn fln_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

pub(crate) struct Failure(FlnStatus, String);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

pub(crate) fn fail(status: FlnStatus, message: impl Display) -> Failure {
    Failure(status, message.to_string())
}

impl From<flinders::Error> for Failure {
    fn from(error: flinders::Error) -> Self {
        match error {
            flinders::Error::StaleId(_) => fail(FLN_ERROR_STALE, error),
            flinders::Error::TooMany { .. } | flinders::Error::PoolFull { .. } => fail(FLN_ERROR_LIMIT, error),
            _ => fail(FLN_ERROR_INVALID, error),
        }
    }
}

impl From<flinders_assets::Error> for Failure {
    fn from(error: flinders_assets::Error) -> Self {
        fail(FLN_ERROR_FILE, error)
    }
}

/// Runs the body of an exported function, and turns a failure or a panic into a code and a message.
pub(crate) fn guard(body: impl FnOnce() -> Outcome) -> FlnStatus {
    let Failure(status, text) = match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => return FLN_OK,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
            fail(FLN_ERROR_BUG, format_args!("a bug in Flinders: {}", cause.unwrap_or("no cause was given")))
        }
    };
    MESSAGE.set(terminated(&text));
    status
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;
    use crate::handle::Handle;
    use crate::world::{FlnWorld, fln_world_destroy, fln_world_step};

    fn message() -> String {
        unsafe { CStr::from_ptr(fln_error_message()) }.to_str().unwrap().to_owned()
    }

    #[test]
    fn a_panic_becomes_a_code_and_spoils_only_its_own_handle() {
        let [spoilt, sound] = [(); 2].map(|()| FlnWorld::adopt(flinders::World::default().into()));
        assert_eq!(guard(|| spoilt.with(|_| panic!("out of {}", "order"))), FLN_ERROR_BUG);
        assert_eq!(message(), "a bug in Flinders: out of order");
        assert_eq!([fln_world_step(spoilt), fln_world_step(sound)], [FLN_ERROR_BUG, FLN_OK]);
        assert_eq!(fln_world_destroy(spoilt), FLN_OK);
    }

    #[test]
    fn a_long_message_is_cut_between_characters() {
        guard(|| Err(fail(FLN_ERROR_FILE, "é".repeat(2000))));
        assert_eq!(message(), "é".repeat(1023));
    }
}
