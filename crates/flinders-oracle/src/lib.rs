//! Runs PlayStation and PlayStation 2 machine code to check a port against the original.
//!
//! A [`Machine`] loads a game's executable and calls single functions of it. A [`Check`] runs one of
//! them beside your Rust on generated inputs, and gives the simplest input on which they differ.
//! A [`Port`] does so for every function of a decompilation.
//! [`Machine::boot`] runs a whole PlayStation game, frame by frame.
//!
//! ```
//! use flinders_oracle::{Check, Input, Machine};
//!
//! let mut game = Machine::open("tests/fixtures/game.exe")?;
//! game.load_symbols("tests/fixtures/symbol_addrs.txt")?;
//! let agreement = Check::new("heal")
//!     .arg("health", Input::any::<i16>())
//!     .arg("amount", Input::any::<i16>())
//!     .against(&mut game, |_, (health, amount): (i16, i16)| Ok(health.saturating_add(amount)))?;
//! assert_eq!(agreement.unreached, []);
//! # Ok::<(), flinders_oracle::Error>(())
//! ```

mod check;
mod console;
mod cpu;
mod data;
mod disc;
mod error;
mod fault;
mod files;
mod game;
mod hex;
mod kernel;
mod link;
mod load;
mod machine;
mod memory;
mod peek;
mod port;
mod reader;
mod replay;
mod stand_in;
mod suggest;
mod symbols;
mod types;

pub use check::{Agreement, Check, Counterexample, Difference, Input, Missed, Recording, Unreached};
pub use console::{Buttons, Card, Pad, Region, Screen};
pub use cpu::Cpu;
pub use data::{Argument, Arguments, Guest, Layout, Parameters, Returned, Scalar, Shape, Value};
pub use disc::{Disc, DiscFile, Track};
pub use error::Error;
pub use fault::{Access, Cause, Fault, Location};
pub use game::{Boot, Write, Writer, Writes};
pub use load::Program;
pub use machine::{Captures, Change, Convention, Machine, Moment, Place, Report, Return, Snapshot, Span};
pub use memory::HardwareAccess;
pub use peek::PeekTrace;
pub use port::{Failure, FunctionReport, Port, PortReport, Progress, Verdict};
pub use replay::{Replay, ReplayFailure};
pub use symbols::{Symbol, SymbolFile};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/checking.md")]
#[doc = include_str!("../../../docs/checking-rust.md")]
#[doc = include_str!("../../../docs/console.md")]
#[doc = include_str!("../../../docs/oracle.md")]
#[doc = include_str!("../../../docs/running-games.md")]
struct Guides;
