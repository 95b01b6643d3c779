//! Reading and writing guest memory from the host.

use super::Machine;
use crate::data::{parse_address, parse_integer};
use crate::{Access, Cause, Error, Guest, Layout};

/// The widest hardware register.
const SMALL: usize = 16;
/// Offsets and pointers in one place.
const MOST_STEPS: usize = 64;

/// Somewhere in guest memory. Pass a `u32`, or text: `"seed"`, `"table+0x10"` or `"0x80010000"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place<'a> {
    /// An address.
    Address(u32),
    /// A symbol with or without an offset, or an address in hexadecimal.
    ///
    /// `[player]+8`, or `*player+8`, is 8 bytes into what `player` points to, and `$a0` is the address in a register.
    /// `entry` is where the program starts, unless a symbol has that name. `B(5Bh)` is a function of the
    /// PlayStation's kernel.
    Name(&'a str),
}

impl From<u32> for Place<'_> {
    #[inline]
    fn from(address: u32) -> Self {
        Self::Address(address)
    }
}

impl<'a> From<&'a str> for Place<'a> {
    fn from(name: &'a str) -> Self {
        Self::Name(name)
    }
}

impl<'a> From<&'a String> for Place<'a> {
    fn from(name: &'a String) -> Self {
        Self::Name(name)
    }
}

impl Place<'_> {
    /// As text that names the same place.
    pub(crate) fn text(self) -> String {
        match self {
            Self::Address(address) => format!("{address:#010x}"),
            Self::Name(name) => name.into(),
        }
    }
}

impl Machine {
    /// The address of a place.
    #[inline]
    pub fn address<'a>(&self, place: impl Into<Place<'a>>) -> Result<u32, Error> {
        match place.into() {
            Place::Address(address) => Ok(address),
            Place::Name(name) => self.resolve(name),
        }
    }

    fn resolve(&self, text: &str) -> Result<u32, Error> {
        if text.matches(['+', '-', '[', '*']).count() > MOST_STEPS {
            return Err(Error::Invalid(format!("`{text:.40}` takes more than {MOST_STEPS} steps to follow")));
        }
        let (name, known) = (text.trim(), self.symbols.has(text.trim()));
        if let Some(sign) = name.rfind(['+', '-']).filter(|&sign| sign > 0 && !known)
            && let Some(offset) = parse_integer(name[sign + 1..].trim())
        {
            let offset = if name[sign..].starts_with('-') { -offset } else { offset };
            return self.resolve(&name[..sign]).map(|start| start.wrapping_add(offset as u32));
        }
        let pointer = name.strip_prefix('*').or_else(|| name.strip_prefix('[')?.strip_suffix(']'));
        Ok(if let Some(pointer) = pointer.filter(|_| !known) {
            let address: u32 = self.read(self.resolve(pointer)?)?;
            Some(address).filter(|&address| address != 0).ok_or(Cause::BadAddress { address, access: Access::Read })?
        } else if name.starts_with('$') && !known {
            self.register(name)? as u32
        } else if name.starts_with("0x") || name.starts_with("0X") {
            parse_address(name).ok_or_else(|| Error::Invalid(format!("`{name}` is not a 32-bit address")))?
        } else if let Some(entry) = self.entry.filter(|_| name == "entry" && !self.symbols.has(name)) {
            entry
        } else if let Some(entry) = crate::kernel::entry_named(name).filter(|&entry| self.is_bios(entry)) {
            entry
        } else {
            self.symbols.find(name)?.address
        })
    }

    /// Reads a number, an array or a structure. A hooked hardware register can be read too.
    pub fn read<'a, T: Guest>(&self, place: impl Into<Place<'a>>) -> Result<T, Error> {
        let (address, size) = (self.address(place)?, T::SIZE as usize);
        match self.core.memory.slice(address, size) {
            Ok(bytes) => Ok(T::read_from(bytes)),
            Err(cause) if size > SMALL => Err(cause.into()),
            Err(_) => {
                let mut bytes = [0; SMALL];
                self.core.memory.read(address, &mut bytes[..size])?;
                Ok(T::read_from(&bytes))
            }
        }
    }

    /// Writes a number, an array or a structure. A hooked hardware register can be written too.
    pub fn write<'a, T: Guest>(&mut self, place: impl Into<Place<'a>>, value: &T) -> Result<(), Error> {
        let (address, size) = (self.address(place)?, T::SIZE as usize);
        match self.core.memory.slice_mut(address, size) {
            Ok(bytes) => value.write_to(bytes),
            Err(cause) if size > SMALL => return Err(cause.into()),
            Err(_) => {
                let mut bytes = [0; SMALL];
                value.write_to(&mut bytes);
                self.core.memory.write(address, &bytes[..size])?;
            }
        }
        Ok(())
    }

    /// Reads `count` things in a row.
    pub fn read_vec<'a, T: Guest>(&self, place: impl Into<Place<'a>>, count: usize) -> Result<Vec<T>, Error> {
        let bytes = self.read_bytes(place, count.saturating_mul(T::SIZE as usize))?;
        Ok(bytes.chunks_exact(T::SIZE.max(1) as usize).map(T::read_from).collect())
    }

    /// Writes things in a row.
    pub fn write_slice<'a, T: Guest>(&mut self, place: impl Into<Place<'a>>, values: &[T]) -> Result<(), Error> {
        let bytes = self.core.memory.slice_mut(self.address(place)?, values.len().saturating_mul(T::SIZE as usize))?;
        bytes.chunks_exact_mut(T::SIZE.max(1) as usize).zip(values).for_each(|(bytes, value)| value.write_to(bytes));
        Ok(())
    }

    /// Borrows bytes of memory.
    pub fn read_bytes<'a>(&self, place: impl Into<Place<'a>>, length: usize) -> Result<&[u8], Error> {
        Ok(self.core.memory.slice(self.address(place)?, length)?)
    }

    /// Copies bytes into memory.
    pub fn write_bytes<'a>(&mut self, place: impl Into<Place<'a>>, bytes: &[u8]) -> Result<(), Error> {
        Ok(self.core.memory.write(self.address(place)?, bytes)?)
    }

    /// The bytes of a C string, without the zero at its end.
    pub fn read_string<'a>(&self, place: impl Into<Place<'a>>) -> Result<Vec<u8>, Error> {
        Ok(self.string(self.address(place)?, u32::MAX)?)
    }

    /// At most `longest` bytes of a C string.
    pub(crate) fn string(&self, address: u32, longest: u32) -> Result<Vec<u8>, Cause> {
        let bytes =
            (0..longest).map(|index| self.core.memory.bytes_or_rom(address.wrapping_add(index), 1).map(|byte| byte[0]));
        bytes.take_while(|byte| *byte != Ok(0)).collect()
    }

    /// What is at a place as JSON, with the names of its fields.
    pub fn dump<'a>(&self, place: impl Into<Place<'a>>, layout: &Layout) -> Result<String, Error> {
        Ok(layout.to_json(self.read_bytes(place, layout.size() as usize)?))
    }

    /// Puts a value in fresh memory from [`allocate`](Self::allocate), and gives its address.
    pub fn place<T: Guest>(&mut self, value: &T) -> Result<u32, Error> {
        self.place_slice(std::slice::from_ref(value))
    }

    /// As [`place`](Self::place), for things in a row. For a C string, pass `b"text\0"`.
    pub fn place_slice<T: Guest>(&mut self, values: &[T]) -> Result<u32, Error> {
        let size = u32::try_from(values.len().saturating_mul(T::SIZE as usize)).unwrap_or(u32::MAX);
        let address = self.allocate(size)?;
        self.write_slice(address, values).map(|()| address)
    }
}
