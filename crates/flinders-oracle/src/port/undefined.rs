//! Finding where the original does what C leaves undefined, so that a port need not do the same.
//!
//! An index that is out of bounds reads whatever the linker put next, which differs between two right programs. To
//! see one, the original is run an instruction at a time, following each address from the constant that it was built on.

use std::collections::HashMap;
use std::ops::Range;

use crate::Machine;
use crate::cpu::{GP, Pipeline, RA, SP, extend};

/// How far before an array a compiler may put its base, as for `table[level - 1]`.
const FOLDED_OFFSET: u32 = 4096;

/// Where the value in a register came from.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Unknown,
    /// `lui` or `$gp`, whose low half is still to come.
    Upper {
        base: u32,
        index: Index,
    },
    Address {
        base: u32,
        index: Index,
    },
    Stack {
        index: Index,
    },
    /// What a register that the function must save held at its entry.
    Saved,
}

/// What has been added to an address since it was built.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Index {
    Nothing,
    Steps,
    Variable,
}

/// An array or a structure of the original's.
#[derive(Clone)]
pub(super) struct Extent {
    pub(super) name: String,
    pub(super) addresses: Range<u32>,
    /// Whether the port touched it too.
    pub(super) is_shared: bool,
}

struct Tracer<'a> {
    origins: [Origin; 32],
    /// By address, of the words that have been stored.
    stored: HashMap<u32, Origin>,
    stack_top: u32,
    extent_at: &'a mut dyn FnMut(&Machine, u32) -> Option<Extent>,
}

/// What the original does wrong first, if anything. The machine is about to run `function`.
///
/// Devices are not stepped as a run steps them, so a wait for one may not end. It gives up after `most` instructions.
pub(super) fn find(
    machine: &mut Machine,
    function: u32,
    most: u64,
    extent_at: &mut dyn FnMut(&Machine, u32) -> Option<Extent>,
) -> Option<String> {
    let mut tracer = Tracer {
        origins: [Origin::Unknown; 32],
        stored: HashMap::new(),
        stack_top: machine.stack_pointer(),
        extent_at,
    };
    for (number, origin) in tracer.origins.iter_mut().enumerate() {
        let value = machine.core.registers.low[number] as u32;
        *origin = match number {
            GP => Origin::Upper { base: value, index: Index::Nothing },
            SP => Origin::Stack { index: Index::Nothing },
            16..24 | 30 | RA => Origin::Saved,
            _ => input_origin(machine, value),
        };
    }
    let end = machine.core.memory.map.return_address();
    (machine.core.pipeline, machine.core.registers.low[RA]) = (Pipeline::at(function), extend(end));
    let mut left = most;
    while left > 0 {
        left -= 1;
        let pc = machine.core.pipeline.pc;
        if pc == end {
            break;
        }
        if machine.is_replaced(pc) || machine.is_bios(pc) {
            let back = machine.core.registers.low[RA];
            machine.core.land_load();
            let limit = std::mem::replace(&mut machine.limit, left);
            let ending = machine.run_function(pc);
            (machine.limit, left) = (limit, machine.core.budget.min(left));
            ending.ok()?;
            (machine.core.pipeline, machine.core.registers.low[RA]) = (Pipeline::at(back as u32), back);
            tracer.origins[2] = Origin::Unknown;
        } else if let Some(wrong) = tracer.follow(machine, machine.core.memory.peek_word(pc)?) {
            return Some(format!("it {wrong}, at {}", machine.locate(pc)));
        } else {
            machine.core.set_budget(1);
            machine.core.step().ok()?;
        }
    }
    None
}

fn input_origin(machine: &Machine, value: u32) -> Origin {
    match machine.core.memory.map.inputs().contains(&value) {
        true => Origin::Address { base: value, index: Index::Nothing },
        false => Origin::Unknown,
    }
}

impl Origin {
    fn indexed(self, by: Index) -> Self {
        let most = |index: Index| if index > by { index } else { by };
        match self {
            Self::Upper { base, index } => Self::Upper { base, index: most(index) },
            Self::Address { base, index } => Self::Address { base, index: most(index) },
            Self::Stack { index } => Self::Stack { index: most(index) },
            Self::Unknown | Self::Saved => Self::Unknown,
        }
    }
}

impl Tracer<'_> {
    /// Notes what an instruction is about to do, and says if that is undefined.
    fn follow(&mut self, machine: &Machine, word: u32) -> Option<String> {
        let [s, t, d] = [21, 16, 11].map(|shift| (word >> shift & 31) as usize);
        let (immediate, value) = (word as i16 as u32, |number: usize| machine.core.registers.low[number] as u32);
        let (left, right) = (self.origins[s], self.origins[t]);
        let plain = |origin| matches!(origin, Origin::Unknown | Origin::Saved);
        let (written, origin) = match (word >> 26, word & 63) {
            // `div`, `divu` and the PS2's second pair.
            (0x00 | 0x1c, 0x1a | 0x1b) if value(t) == 0 => return Some("divides by zero".into()),
            // `addu`, `or` and `daddu` as moves, and then sums and differences.
            (0, 0x21 | 0x25 | 0x2d) if s == 0 || t == 0 => (d, if t == 0 { left } else { right }),
            (0, 0x20..=0x23 | 0x2d) if plain(right) => (d, left.indexed(Index::Variable)),
            (0, 0x20 | 0x21 | 0x2d) if plain(left) => (d, right.indexed(Index::Variable)),
            (0x00 | 0x1c, _) => (d, Origin::Unknown),
            (0x03, _) => (RA, Origin::Saved),
            // `addiu` and `daddiu`.
            (0x09 | 0x19, _) => match left {
                Origin::Upper { base, index } => (t, Origin::Address { base: base.wrapping_add(immediate), index }),
                Origin::Stack { .. } => (t, left),
                _ => (t, left.indexed(if s == t { Index::Steps } else { Index::Nothing })),
            },
            (0x0f, _) if super::bench::is_game_memory(machine, (word << 16) + 0x7fff) => {
                (t, Origin::Upper { base: word << 16, index: Index::Nothing })
            }
            (0x08..=0x0f | 0x18, _) => (t, Origin::Unknown),
            // Moves from a coprocessor.
            (0x10..=0x12, _) if s < 4 => (t, Origin::Unknown),
            (operation @ (0x1a | 0x1b | 0x1e..=0x2e | 0x31 | 0x32 | 0x36 | 0x37 | 0x39 | 0x3a | 0x3e | 0x3f), _) => {
                return self.access(machine, operation, (left, immediate), value(s).wrapping_add(immediate), t);
            }
            _ => return None,
        };
        // The stack pointer moves by a variable for `alloca`.
        if written != 0 && written != SP {
            self.origins[written] = origin;
        }
        None
    }

    fn access(
        &mut self,
        machine: &Machine,
        operation: u32,
        (origin, offset): (Origin, u32),
        address: u32,
        t: usize,
    ) -> Option<String> {
        let is_store = matches!(operation, 0x1f | 0x28..=0x2e | 0x39..);
        let is_general = !matches!(operation, 0x31 | 0x32 | 0x36 | 0x39 | 0x3a | 0x3e);
        let (stored, verb) = (self.stored.get(&(address & !3)).copied(), if is_store { "writes" } else { "reads" });
        let wrong = match origin {
            Origin::Upper { base, index } => self.outside(machine, base.wrapping_add(offset), index, address),
            Origin::Address { base, index } => self.outside(machine, base, index, address),
            Origin::Stack { index: Index::Variable } => {
                let inside = (machine.stack_pointer()..self.stack_top).contains(&address);
                (!inside || stored == Some(Origin::Saved) || stored.is_none() && !is_store)
                    .then(|| "a local array".into())
            }
            _ => None,
        };
        if is_store {
            let bytes = match operation {
                0x1f | 0x3e => 16,
                0x2c | 0x2d | 0x3f => 8,
                _ => 4,
            };
            let origin = if is_general { self.origins[t] } else { Origin::Unknown };
            self.stored
                .extend((0..bytes).step_by(4).map(|offset| ((address & !(bytes - 1)).wrapping_add(offset), origin)));
        } else if is_general && t != 0 {
            let loaded = || input_origin(machine, machine.core.memory.peek_word(address).unwrap_or(0));
            self.origins[t] =
                if matches!(operation, 0x1e | 0x23 | 0x37) { stored.unwrap_or_else(loaded) } else { Origin::Unknown };
        }
        wrong.map(|name| format!("{verb} outside {name}"))
    }

    /// The name of the array that an address was built on, if it does not lie in that.
    fn outside(&mut self, machine: &Machine, base: u32, index: Index, address: u32) -> Option<String> {
        // An index so large that it comes round to a mirror of the array is outside it too.
        let start = machine.core.memory.map.canonical(base);
        let (base, address) = (start, start.wrapping_add(address.wrapping_sub(base)));
        let own = (index != Index::Nothing).then(|| (self.extent_at)(machine, base))??;
        // A base inside one array may really be just before another, and a loop may start from the end of one.
        let is_meant = |other: Extent| {
            let folded = base != own.addresses.start && other.addresses.start.wrapping_sub(base) < FOLDED_OFFSET;
            other.is_shared && (folded || index == Index::Steps && other.addresses.end == base)
        };
        let inside = own.addresses.contains(&address) || (self.extent_at)(machine, address).is_some_and(is_meant);
        (!inside).then(|| format!("`{}`", own.name))
    }
}
