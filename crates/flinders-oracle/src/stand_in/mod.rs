//! Built-in replacements for the C library and the kernel. None of them reaches the host's files.

mod ee_kernel;
mod ee_threads;
mod library;
mod numbers;
mod printf;
mod sort;
mod strings;

pub(crate) use ee_threads::Threads;

use crate::machine::Cursor;
use crate::{Cause, Convention, Error, Machine, Place, Scalar, Value};

const MOST_OUTPUT: usize = 256 << 20;
/// What entering the PS2's kernel counts as against the instruction limit.
const KERNEL_COST: u64 = 32;
/// No limit on a string's length.
const WHOLE: u32 = u32::MAX;

/// It gives a 32-bit result, unless it calls [`Call::give_long`].
type Body = fn(&mut Call) -> Result<u32, Error>;

/// A stand-in's view of the call that reached it.
struct Call<'a> {
    machine: &'a mut Machine,
    cursor: Cursor,
    /// Where the next argument is, once they come from a `va_list`.
    list: Option<u32>,
    long_result: Option<Value>,
}

impl Call<'_> {
    fn next(&mut self, kind: Scalar) -> Result<Value, Error> {
        let Some(list) = self.list else { return self.machine.argument(&mut self.cursor, kind) };
        // With no doubles in the FPU, every convention's list is a plain pointer to aligned slots.
        let slot = if self.machine.convention.is_narrow() { kind.size() } else { 8 };
        let address = list.wrapping_add(slot - 1) & !(slot - 1);
        self.list = Some(address.wrapping_add(slot));
        Ok(Value::from_bytes(kind, self.machine.read_bytes(address, kind.size() as usize)?))
    }

    /// A `long` has 64 bits in the PS2's own compilers.
    fn long(&self) -> Scalar {
        if self.machine.convention == Convention::Eabi { Scalar::I64 } else { Scalar::I32 }
    }

    fn give_long(&mut self, number: i128) -> u32 {
        self.long_result = Some(Value::from_rank(self.long(), number));
        number as u32
    }

    /// The next `N` arguments, each a word.
    fn words<const N: usize>(&mut self) -> Result<[u32; N], Error> {
        let mut words = [0; N];
        for word in &mut words {
            *word = self.next(Scalar::U32)?.bits() as u32;
        }
        Ok(words)
    }

    /// The next argument, and the string that it points to.
    fn text(&mut self) -> Result<(u32, Vec<u8>), Error> {
        let [address] = self.words()?;
        Ok((address, self.string(address, WHOLE)?))
    }

    fn byte(&mut self, address: u32) -> Result<u8, Error> {
        self.machine.charge(8)?;
        Ok(self.machine.core.memory.bytes_or_rom(address, 1)?[0])
    }

    fn string(&mut self, address: u32, longest: u32) -> Result<Vec<u8>, Error> {
        let text = self.machine.string(address, longest)?;
        self.machine.charge(8 * text.len() as u64)?;
        Ok(text)
    }

    fn read(&mut self, address: u32, length: u32) -> Result<Vec<u8>, Error> {
        let bytes = self.machine.core.memory.bytes_or_rom(address, length as usize)?.into_owned();
        self.machine.charge(length.into())?;
        Ok(bytes)
    }

    fn fill(&mut self, address: u32, byte: u8, length: u32) -> Result<u32, Error> {
        self.machine.core.memory.slice_mut(address, length as usize)?.fill(byte);
        self.machine.charge(length.into())?;
        Ok(address)
    }

    /// Gives `address`, as the copying functions do.
    fn write(&mut self, address: u32, bytes: &[u8]) -> Result<u32, Error> {
        self.machine.write_bytes(address, bytes).map(|()| address)
    }

    fn write_string(&mut self, address: u32, text: &[u8]) -> Result<u32, Error> {
        self.write(address, &[text, &[0]].concat())
    }

    /// Gives the count of bytes.
    fn print(&mut self, bytes: &[u8]) -> Result<u32, Error> {
        if self.machine.output.len() + bytes.len() > MOST_OUTPUT {
            return Err(Cause::Unsupported("printing more than 256 MB").into());
        }
        self.machine.output.extend(bytes);
        Ok(bytes.len() as u32)
    }
}

fn find(name: &str) -> Option<(&'static str, Body)> {
    library::ALL.iter().find(|(names, _)| names.contains(&name)).map(|&(names, body)| (names[0], body))
}

impl Machine {
    /// Puts the built-in stand-in called `name` in place of a function.
    pub fn stand_in<'a>(&mut self, function: impl Into<Place<'a>>, name: &str) -> Result<(), Error> {
        let (name, body) = find(name).ok_or_else(|| {
            let names: Vec<_> = Self::stand_in_names().collect();
            Error::Invalid(format!("there is no stand-in `{name}`; there are {}", names.join(", ")))
        })?;
        self.replace(function.into(), move |machine| machine.run_stand_in(name, body))
    }

    /// Puts a stand-in in place of every function whose symbol has its name, and gives those names.
    pub fn bind_stand_ins(&mut self) -> Result<Vec<&'static str>, Error> {
        let wanted = |name: &&str| self.symbols.has(name) && !library::GENERIC.contains(name);
        let names: Vec<_> = Self::stand_in_names().filter(wanted).collect();
        names.iter().try_for_each(|&name| self.stand_in(name, name)).map(|()| names)
    }

    /// The names of the built-in stand-ins.
    pub fn stand_in_names() -> impl Iterator<Item = &'static str> {
        library::ALL.iter().flat_map(|(names, _)| names.iter().copied())
    }

    fn run_stand_in(&mut self, name: &'static str, body: Body) -> Result<(), Error> {
        *self.stand_ins_called.entry(name).or_default() += 1;
        let mut call = Call { cursor: Cursor::new(self.convention), machine: self, list: None, long_result: None };
        let word = body(&mut call)?;
        let result = call.long_result.unwrap_or(word.into());
        self.set_result(Some(result))
    }

    /// The stand-in `malloc`, which gives 0 if there is no room.
    fn allocate_for_guest(&mut self, size: u32) -> Result<u32, Error> {
        if self.has_kernel_heap() { self.kernel_malloc(size) } else { Ok(self.malloc(size)?.unwrap_or(0)) }
    }

    /// Does what a stand-in would at the start of a function.
    pub(crate) fn run_library_function(&mut self, name: &'static str) -> Result<(), Error> {
        find(name).map_or(Ok(()), |(name, body)| self.run_stand_in(name, body))
    }

    pub(crate) fn serve_ee_system_call(&mut self) -> Result<(), Error> {
        let number = self.core.registers.low[3] as i32;
        // The last thread's exit is the program's.
        let exits = matches!(number, 0x23 | 0x24) && self.is_last_thread();
        let of_threads = ee_threads::system_call(number.unsigned_abs()).filter(|_| !exits);
        let (name, body) = of_threads.map_or_else(|| ee_kernel::system_call(number), Ok)?;
        self.charge(KERNEL_COST)?;
        self.run_stand_in(name, body)?;
        if name == "exit" {
            self.return_to_caller();
        }
        // As on a console, neither an interrupt handler's call nor one that only asks or suspends makes way for another thread.
        let makes_way = of_threads.is_some() && number > 0 && !matches!(number, 0x2f | 0x30 | 0x37);
        if makes_way { self.switch_threads() } else { Ok(()) }
    }
}
