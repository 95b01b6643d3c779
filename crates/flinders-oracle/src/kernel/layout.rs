//! Where the kernel's tables and entry points are. Games know many of these addresses.

use super::Call;
use crate::Cpu;
use crate::disc::Configuration;
use crate::memory::{Map, Memory};

/// A, B and C.
pub(crate) const BIOS_TABLES: [u32; 3] = [0xa0, 0xb0, 0xc0];
pub(crate) const RAND_STATE: u32 = 0x8000_9010;

pub(super) const RAM_SIZE: u32 = 0x60;
pub(super) const VECTOR: u32 = 0x80;
/// `lui $k0, 0; addiu $k0, $k0, HANDLER; jr $k0; nop`
pub(super) const VECTOR_CODE: [u32; 4] = [0x3c1a_0000, 0x275a_0000 | HANDLER, 0x0340_0008, 0];
// Each of these holds the address and the size of a table.
pub(super) const CHAINS: u32 = 0x100;
pub(super) const PROCESS: u32 = 0x108;
pub(super) const THREADS: u32 = 0x110;
pub(super) const EVENTS: u32 = 0x120;
const FILES: u32 = 0x140;
const DEVICES: u32 = 0x150;
pub(super) const ARGUMENT: u32 = 0x180;
/// The libraries patch the BIOS's code at fixed distances from these two, so much after them is left free.
const HANDLER: u32 = 0xc80;
const CHANGE_CLEAR_PAD: u32 = 0x43d0;
/// A patch finds this by the two instructions at `HANDLER + 0x70`.
const EARLY_CARD_HANDLER: u32 = 0x6400;
/// The kernel's own links of the exception chains, 16 bytes each.
pub(super) const LINKS: u32 = 0x6d00;
const DEVICE_BLOCKS: u32 = 0x6ee0;
const DEVICE_NAMES: u32 = 0x7200;
pub(super) const PAD_BUFFERS: [u32; 2] = [0x74c8, 0x74f0];
pub(super) const EXCEPTION_STACK: u32 = 0x8000_85d0;
const EXCEPTION_STACK_SIZE: u32 = 0x1000;
const FILE_BLOCKS: u32 = 0x8648;
/// The start, size and end of the game's heap, and whether it has been used.
pub(super) const HEAP: u32 = 0x8000_9000;
/// The same for the kernel's.
pub(super) const KERNEL_HEAP: u32 = 0x8000_9020;
/// The counts of threads and events, and the top of the stack.
pub(super) const SETTINGS: u32 = 0xb940;
pub(super) const EXE_HEADER: u32 = 0x8000_b870;
const KERNEL_MEMORY: [u32; 2] = [0xa000_e000, 0x2000];

pub(super) const THREAD_SIZE: u32 = 0xc0;
pub(super) const EVENT_SIZE: u32 = 0x1c;
pub(super) const THREAD_FREE: u32 = 0x1000;
pub(super) const THREAD_USED: u32 = 0x4000;

/// Each routine, and then each function, has a word of the work area for its address.
const ROUTINES: u32 = Map::of(Cpu::R3000).kernel_entries().start;
const FUNCTIONS: u32 = ROUTINES + 0x300;

/// The addresses in RAM at which the kernel takes over.
pub(crate) const STOPS: [u32; 5] =
    [HANDLER, CHANGE_CLEAR_PAD, CHANGE_CLEAR_PAD + 0x7a0, CHANGE_CLEAR_PAD + 0x884, CHANGE_CLEAR_PAD + 0x894];

/// Whether an address is in the stack of exceptions or among the threads' blocks, which are no function's result.
pub(crate) fn holds_saved_registers(address: u32) -> bool {
    let physical = |address: u32| address & 0x1fff_ffff;
    let (stack, [tables, size]) = (physical(EXCEPTION_STACK), KERNEL_MEMORY.map(physical));
    [stack - EXCEPTION_STACK_SIZE..stack, tables..tables + size].iter().any(|area| area.contains(&physical(address)))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Table {
    A,
    B,
    C,
}

impl Table {
    const ALL: [Self; 3] = [Self::A, Self::B, Self::C];

    pub(super) const fn letter(self) -> char {
        ['A', 'B', 'C'][self as usize]
    }

    pub(super) const fn vector(self) -> u32 {
        BIOS_TABLES[self as usize]
    }

    /// Its list of addresses in RAM.
    pub(super) const fn list(self) -> u32 {
        [0x200, 0x874, 0x674][self as usize]
    }

    const fn length(self) -> u32 {
        [0xc0, 0x100, 0x80][self as usize]
    }

    /// The address that stands for a function, and at which it is hooked.
    pub(super) fn entry(self, number: u32) -> Option<u32> {
        (number < 0x100).then(|| FUNCTIONS + 4 * (0x100 * self as u32 + number))
    }

    fn listed_entry(self, number: u32) -> Option<u32> {
        match (self, number) {
            (Self::B, 0x5b) => Some(CHANGE_CLEAR_PAD),
            (Self::C, 0x06) => Some(HANDLER),
            _ => self.entry(number),
        }
    }

    /// What a game has put in the list in a function's place.
    pub(super) fn patched_entry(self, number: u32, memory: &Memory) -> Option<u32> {
        let listed = memory.peek_word(self.list() + 4 * number).filter(|_| number < self.length());
        listed.filter(|&listed| listed != 0 && Some(listed) != self.listed_entry(number))
    }
}

/// The address of a function named as the documentation does: `B(5Bh)`.
pub(crate) fn entry_named(name: &str) -> Option<u32> {
    let (letter, number) = name.strip_suffix(')')?.split_once('(')?;
    let table = Table::ALL.into_iter().find(|table| letter.eq_ignore_ascii_case(&table.letter().to_string()))?;
    table.entry(u32::from_str_radix(number.trim_start_matches("0x").trim_end_matches(['h', 'H']), 16).ok()?)
}

/// The parts of the kernel that no table leads to. Saved states hold their addresses, so add only at the end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Routine {
    Exception,
    ChangeClearPad,
    SetPadOutput,
    EnablePads,
    DisablePads,
    Resume,
    Wait,
    Halt,
    AfterTest,
    AfterHandler,
    AfterProgram,
    SystemCall,
    TestCounter,
    EndCounter,
    TestPads,
    EndPads,
    LastHandler,
}

impl Routine {
    #[rustfmt::skip]
    const ALL: [Self; 17] = [
        Self::Exception, Self::ChangeClearPad, Self::SetPadOutput, Self::EnablePads, Self::DisablePads, Self::Resume,
        Self::Wait, Self::Halt, Self::AfterTest, Self::AfterHandler, Self::AfterProgram, Self::SystemCall,
        Self::TestCounter, Self::EndCounter, Self::TestPads, Self::EndPads, Self::LastHandler,
    ];

    pub(super) const fn is_in_ram(self) -> bool {
        (self as usize) < STOPS.len()
    }

    pub(super) const fn address(self) -> u32 {
        if self.is_in_ram() { STOPS[self as usize] } else { ROUTINES + 4 * self as u32 }
    }
}

#[derive(Clone, Copy)]
pub(super) enum Target {
    Table(Table),
    Function(Table, u32),
    Routine(Routine),
}

impl Target {
    pub(super) fn at(address: u32) -> Option<Self> {
        let (routine, function) = (address.wrapping_sub(ROUTINES) / 4, address.wrapping_sub(FUNCTIONS) / 4);
        let among = |addresses: &[u32]| addresses.iter().position(|&known| known == address & 0x1fff_ffff);
        (among(&BIOS_TABLES).map(|index| Self::Table(Table::ALL[index])))
            .or_else(|| Table::ALL.get(function as usize >> 8).map(|&table| Self::Function(table, function & 0xff)))
            .or_else(|| Routine::ALL.get(among(&STOPS).unwrap_or(routine as usize)).copied().map(Self::Routine))
    }
}

impl Call<'_> {
    /// Counts a call, and makes the tables if neither a boot nor a dump has brought any.
    pub(super) fn prepare(&mut self, name: &'static str) {
        *self.machine.stand_ins_called.entry(name).or_default() += 1;
        if self.word(CHAINS) == 0 && !self.machine.has_own_kernel() {
            self.install(&Configuration::default());
        }
    }

    pub(super) fn install(&mut self, configuration: &Configuration) {
        self.kernel().installed = true;
        self.set_words(RAM_SIZE, &[2, 0, 0xff]);
        self.set_words(VECTOR, &VECTOR_CODE);
        for table in Table::ALL {
            let entries: Vec<_> = (0..table.length()).filter_map(|number| table.listed_entry(number)).collect();
            self.set_words(table.list(), &entries);
        }
        self.set_words(HANDLER + 0x70, &[0x3c02_0000, 0x2442_0000 | EARLY_CARD_HANDLER]);
        // A patch finds the settings by the first two instructions of `GetConf`.
        self.set_words(Table::A.entry(0x9d).unwrap_or(0), &[0x3c02_a001, 0x8c42_0000 | (SETTINGS + 8)]);
        self.set_words(FILES, &[FILE_BLOCKS, 16 * 0x2c]);
        self.set_words(DEVICES, &[DEVICE_BLOCKS, 10 * 0x50]);
        // The libraries look a device up by name before they search it.
        for (index, name) in (0..).zip([*b"tty\0\0\0\0\0", *b"cdrom\0\0\0", *b"bu\0\0\0\0\0\0"]) {
            let (name, address) = (u64::from_le_bytes(name), DEVICE_NAMES + 8 * index);
            self.set_words(address, &[name as u32, (name >> 32) as u32]);
            self.set_word(DEVICE_BLOCKS + 0x50 * index, address);
        }
        self.configure([configuration.threads, configuration.events, configuration.stack]);
    }

    /// Makes the tables of chains, events and threads anew, as large as fit.
    pub(super) fn configure(&mut self, [threads, events, stack]: [u32; 3]) {
        let [start, room] = KERNEL_MEMORY;
        let threads = threads.clamp(1, 32);
        let events = events.min((room - 0x100 - threads * THREAD_SIZE) / EVENT_SIZE);
        self.set_words(SETTINGS, &[threads, events, stack]);
        let mut next = start;
        for (table, size) in
            [(CHAINS, 32), (EVENTS, events * EVENT_SIZE), (PROCESS, 4), (THREADS, threads * THREAD_SIZE)]
        {
            self.set_words(next + 4, &vec![0; size as usize / 4]);
            self.set_words(table, &[next + 4, size]);
            next += 4 + size;
        }
        self.set_words(KERNEL_HEAP, &[next, start + room - next, start + room, 0]);
        let first = self.word(THREADS);
        (0..threads).for_each(|index| {
            self.set_word(first + index * THREAD_SIZE, if index == 0 { THREAD_USED } else { THREAD_FREE })
        });
        self.set_word(self.word(PROCESS), first);
        self.link_own_handlers();
    }

    /// The addresses of the entries of a table of threads or events.
    pub(super) fn entries(&self, table: u32, size: u32) -> impl Iterator<Item = u32> + use<> {
        let first = self.word(table);
        (0..self.word(table + 4).min(KERNEL_MEMORY[1]) / size).map(move |index| first.wrapping_add(index * size))
    }
}
