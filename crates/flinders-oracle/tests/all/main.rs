//! The oracle on programs of our own, whose sources and build script are in `fixtures`.

mod calling;
mod classic;
mod comparing;
mod devices;
mod discs;
mod drawing;
mod faults;
mod games;
mod hostile;
mod kernel;
mod loading;
mod missing;
mod morph;
mod ports;
mod processor;
mod programs;
mod stand_ins;
mod symbols;
mod vu0;

use std::fmt::Debug;
use std::path::{Path, PathBuf};

use flinders_console::{CLibrary, Rand};
use flinders_oracle::{Counterexample, Cpu, Error, Fault, Machine};

type Outcome = Result<(), Error>;

/// An address in RAM on both consoles.
const CODE: u32 = 0x8001_0000;
const RETURN: [u32; 2] = [0x03e0_0008, 0];

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn open(name: &str) -> Machine {
    Machine::open(fixture(name)).unwrap()
}

/// A machine with a function at `CODE`: these words, and then a return.
fn running(cpu: Cpu, words: &[u32]) -> Machine {
    let mut machine = Machine::new(cpu);
    machine.write_slice(CODE, &[words, &RETURN].concat()).unwrap();
    machine
}

fn fault<T: Debug>(result: Result<T, Error>) -> Fault {
    let Err(Error::Fault(fault)) = result else { panic!("expected a fault, not {result:?}") };
    *fault
}

fn mismatch<T: Debug>(result: Result<T, Error>) -> Counterexample {
    let Err(Error::Mismatch(found)) = result else { panic!("expected a mismatch, not {result:?}") };
    *found
}

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, words: &str) {
    let message = result.err().expect("expected an error").to_string();
    assert!(message.contains(words), "{message}");
}

struct Random(Rand);

impl Random {
    fn new(seed: u64) -> Self {
        Self(Rand::new(CLibrary::Newlib, seed))
    }

    fn word(&mut self) -> u32 {
        (self.0.draw() as u32) << 16 ^ self.0.draw() as u32
    }

    fn below(&mut self, count: usize) -> usize {
        self.0.draw() as usize % count
    }
}
