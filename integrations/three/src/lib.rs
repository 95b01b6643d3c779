//! One world as a WebAssembly module, for the package in `lib/`.
//!
//! The package writes a call in JSON, and the arrays that it refers to, into [`flinders_inbox`]. It then runs
//! [`flinders_call`], and reads a reply of the same two parts.

mod arrays;
mod call;
mod frame;
mod keys;
mod things;

use std::cell::RefCell;

use arrays::{Inbox, Outbox};
use call::Session;

/// What went wrong, for the maker of the game to read.
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Default)]
struct Module {
    session: Option<Session>,
    inbox: Vec<u8>,
    reply: (String, Outbox),
    places: [usize; 3],
}

thread_local! {
    static MODULE: RefCell<Module> = RefCell::default();
}

/// Makes room for the next call, and gives its address; or null if there is not the memory.
#[unsafe(no_mangle)]
pub extern "C" fn flinders_inbox(length: usize) -> *mut u8 {
    MODULE.with_borrow_mut(|Module { inbox, .. }| {
        inbox.clear();
        inbox.try_reserve_exact(length).map_or(std::ptr::null_mut(), |()| {
            inbox.resize(length, 0);
            inbox.as_mut_ptr()
        })
    })
}

/// Answers the call whose JSON is the first `json_length` bytes of the inbox. Gives the address of three words: the
/// address and length of the reply's JSON, and the address of its arrays. They last until the next call.
#[unsafe(no_mangle)]
pub extern "C" fn flinders_call(json_length: usize) -> *const usize {
    MODULE.with_borrow_mut(|Module { session, inbox, reply: (text, outbox), places }| {
        let (json, arrays) = inbox.split_at(json_length.min(inbox.len()));
        outbox.0.clear();
        let reply = match call::answer(session, json, Inbox(arrays), outbox) {
            Ok(value) => serde_json::json!({ "value": value, "released": things::take_released() }),
            Err(error) => serde_json::json!({ "error": error.to_string(), "released": things::take_released() }),
        };
        *text = reply.to_string();
        *places = [text.as_ptr() as usize, text.len(), outbox.0.as_ptr() as usize];
        places.as_ptr()
    })
}
