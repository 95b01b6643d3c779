//! From the original's addresses to those of another binary, by the names that they share.

use crate::cpu::{GP, extend};
use crate::memory::Redirects;
use crate::{Error, Machine};

/// The original's symbols that have moved, in order, and where each now starts.
#[derive(Default)]
pub(crate) struct Translation(Redirects);

impl From<Redirects> for Translation {
    fn from(moves: Redirects) -> Self {
        Self(moves)
    }
}

impl Translation {
    pub(super) fn between(original: &Machine, other: &Machine) -> Self {
        let owners = original.symbols().filter(|symbol| {
            other.symbols.has(&symbol.name)
                && original.symbols.containing(symbol.address).is_some_and(|(owner, _)| owner == *symbol)
        });
        let pairs = owners.filter_map(|symbol| {
            let (mut from, to) =
                (original.symbols.extent(symbol), other.symbols.extent(other.symbols.find(&symbol.name).ok()?));
            // A size that is only a guess must not reach into the other's next symbol.
            from.end = from.end.min(from.start.saturating_add(to.len() as u32));
            (from.start != to.start).then_some((from, to.start))
        });
        Self(Redirects::new(pairs))
    }

    /// An address that lies in no shared symbol stays as it is.
    pub(super) fn address(&self, address: u32) -> u32 {
        self.0.address(address)
    }

    /// Gives `other` the original's registers, and its bytes that have changed. Pointers to symbols follow them.
    pub(crate) fn carry_over(
        &self,
        original: &Machine,
        changes: impl Iterator<Item = (u32, u8)>,
        other: &mut Machine,
    ) -> Result<(), Error> {
        for (offset, byte) in changes {
            let address = original.core.memory.map.address_of(offset);
            let word: u32 = original.read(address & !3)?;
            match self.address(word) {
                moved if moved != word => other.write(self.address(address & !3), &moved)?,
                _ => other.write(self.address(address), &byte)?,
            }
        }
        let gp = other.core.registers.low[GP];
        other.core.registers.copy_from(&original.core.registers);
        for register in
            other.core.registers.low[..32].iter_mut().filter(|register| **register == extend(**register as u32))
        {
            *register = extend(self.address(*register as u32));
        }
        other.core.registers.low[GP] = gp;
        Ok(())
    }
}
