//! Who wrote an address.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt;
use std::rc::{Rc, Weak};

use crate::{Error, Location, Machine, Place};

/// So that a watch that nobody empties cannot fill the host's memory.
const MOST_KEPT: usize = 1 << 16;
const CALLS_KEPT: usize = 8;

/// What made a [`Write`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Writer {
    /// The store at the write's location.
    Instruction,
    /// A transfer on this channel, which that store started.
    Dma(u8),
    /// A function of the kernel, such as `memcpy`, that was called from there.
    Kernel,
    /// A hook or a stand-in that was called from there.
    Hook,
}

/// A write to watched memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Write {
    /// The [frame](Machine::frame) in which it was made.
    pub frame: u64,
    /// Of the first watched byte that was written.
    pub address: u32,
    /// What those bytes held.
    pub before: Vec<u8>,
    /// What they hold now, which may be the same.
    pub after: Vec<u8>,
    /// What made it.
    pub writer: Writer,
    /// The instruction behind it.
    pub location: Location,
    /// The calls that led there, innermost first.
    pub call_stack: Vec<Location>,
}

impl fmt::Display for Write {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [before, after] = [&self.before, &self.after].map(|bytes| crate::hex::encode(bytes));
        write!(formatter, "frame {}: {:#010x} {before} -> {after} by ", self.frame, self.address)?;
        match self.writer {
            Writer::Instruction => write!(formatter, "{}", self.location),
            Writer::Dma(channel) => write!(formatter, "DMA {channel}, started at {}", self.location),
            Writer::Kernel => write!(formatter, "the kernel, called at {}", self.location),
            Writer::Hook => write!(formatter, "a hook, called at {}", self.location),
        }
    }
}

type Log = RefCell<VecDeque<Write>>;

/// The latest 65,536 writes to some memory, from [`Machine::watch_writes`].
#[derive(Clone, Debug)]
pub struct Writes(Rc<Log>);

impl Writes {
    /// The latest.
    pub fn last(&self) -> Option<Write> {
        self.0.borrow().back().cloned()
    }

    /// Those since this was last called, oldest first.
    pub fn take(&self) -> Vec<Write> {
        self.0.take().into()
    }
}

/// By the number of the watch.
pub(crate) type WriteLogs = Vec<Weak<Log>>;

impl Machine {
    /// From now on, notes each write to `size` bytes by guest code, DMA, the kernel or a hook, in a game or in a call.
    pub fn watch_writes<'a>(&mut self, place: impl Into<Place<'a>>, size: u32) -> Result<Writes, Error> {
        let address = self.address(place)?;
        let span = self.core.memory.map.span(address, size as usize).filter(|span| !span.is_empty());
        self.core.memory.watch(
            span.ok_or_else(|| Error::Invalid(format!("{size} bytes at {address:#010x} are not memory to watch")))?,
        );
        let writes = Writes(Rc::default());
        self.write_logs.push(Rc::downgrade(&writes.0));
        Ok(writes)
    }

    /// Puts the writes that have not been named down to the instruction that ran last.
    pub(crate) fn name_writer(&mut self, writer: Writer) {
        if !self.core.memory.watches.hits.is_empty() {
            let address = self.core.history.recent().next().unwrap_or(0);
            self.name_writer_at(writer, address);
        }
    }

    pub(crate) fn name_writer_at(&mut self, writer: Writer, address: u32) {
        for hit in std::mem::take(&mut self.core.memory.watches.hits) {
            let Some(log) = self.write_logs[hit.watch].upgrade().filter(|_| !self.checking) else { continue };
            let mut log = log.borrow_mut();
            if log.len() == MOST_KEPT {
                log.pop_front();
            }
            log.push_back(Write {
                frame: self.frame(),
                address: self.core.memory.map.address_of(hit.span.start as u32),
                before: hit.before,
                after: self.core.memory.bytes_at(hit.span).into(),
                writer: hit.dma_channel.map_or(writer, Writer::Dma),
                location: self.locate(address),
                call_stack: self.core.history.calls().take(CALLS_KEPT).map(|call| self.locate(call)).collect(),
            });
        }
    }
}
