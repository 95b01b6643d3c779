//! The Flinders player as a WebAssembly module, for the page in `page/`.
//!
//! The page writes a call in JSON, and any bytes that go with it, into [`flinders_inbox`]. It then
//! runs [`flinders_call`], and reads a reply of the same two parts.

mod call;
mod clip;
mod studio;
mod survey;

use std::cell::RefCell;

use studio::Studio;

/// What went wrong, for the user to read.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Default)]
struct Module {
    studio: Studio,
    inbox: Vec<u8>,
    reply: String,
    reply_bytes: Vec<u8>,
    /// The address and length of each of those two.
    places: [usize; 4],
}

thread_local! {
    static MODULE: RefCell<Module> = RefCell::default();
}

/// Makes room for the next call, and gives its address; or null if there is not the memory.
#[unsafe(no_mangle)]
pub extern "C" fn flinders_inbox(length: usize) -> *mut u8 {
    MODULE.with_borrow_mut(|Module { inbox, .. }| {
        *inbox = Vec::new();
        if inbox.try_reserve_exact(length).is_err() {
            return std::ptr::null_mut();
        }
        inbox.resize(length, 0);
        inbox.as_mut_ptr()
    })
}

/// Answers the call whose JSON is the first `json_length` bytes of the inbox. Gives the address of four
/// words: the address and length of the reply's JSON, and those of its bytes. They last until the next call.
#[unsafe(no_mangle)]
pub extern "C" fn flinders_call(json_length: usize) -> *const usize {
    MODULE.with_borrow_mut(|Module { studio, inbox, reply, reply_bytes, places }| {
        let (json, bytes) = inbox.split_at(json_length.min(inbox.len()));
        reply_bytes.clear();
        let answer = call::answer(studio, json, bytes, reply_bytes);
        *reply = answer.unwrap_or_else(|error| call::failure(&*error)).to_string();
        *places = [reply.as_ptr() as usize, reply.len(), reply_bytes.as_ptr() as usize, reply_bytes.len()];
        places.as_ptr()
    })
}
