//! The numbers that are generated for one function, and where each goes.

use std::ops::Range;

use super::unit::Object;
use crate::check::{Limits, Space};
use crate::cpu::Register;
use crate::machine::Cursor;
use crate::memory::Redirects;
use crate::types::{Signature, Type, TypeId, Types};
use crate::{Convention, Error, Machine, Scalar, Value};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Home {
    /// At the original's address.
    Memory(u32),
    /// At an offset in one of the numbers that are passed.
    Argument {
        slot: usize,
        offset: u32,
    },
    Register {
        register: Register,
        offset: u32,
    },
}

/// Where a generated pointer may point.
#[derive(Clone)]
pub(super) struct Choice {
    pub(super) address: u32,
    /// `None` for its own object.
    pub(super) text: Option<String>,
}

pub(super) struct Leaf {
    pub(super) name: String,
    pub(super) home: Home,
    pub(super) limits: Limits,
    /// For a pointer, what each rank stands for.
    pub(super) choices: Vec<Choice>,
}

impl Leaf {
    pub(super) fn value(&self, rank: i128) -> Value {
        self.choices
            .get(rank as usize)
            .map_or_else(|| Value::from_rank(self.limits.kind, rank), |choice| choice.address.into())
    }

    pub(super) fn addresses(&self) -> Option<Range<u32>> {
        let size = if self.choices.is_empty() { self.limits.kind.size() } else { 4 };
        if let Home::Memory(address) = self.home { Some(address..address + size) } else { None }
    }
}

#[derive(Default)]
pub(super) struct Inputs {
    pub(super) leaves: Vec<Leaf>,
    /// What is passed, before the leaves are put in.
    pub(super) slots: Vec<Value>,
    /// What pointers lead to. Those that were generated are in order of address.
    pub(super) objects: Vec<Object>,
    /// The address of each function that was made up for a pointer, and the pointer's name.
    pub(super) callbacks: Vec<(u32, String)>,
    /// Whether bytes with no type are among the leaves.
    pub(super) has_untyped: bool,
}

impl Inputs {
    pub(super) fn space(&self, captured: Option<Vec<i128>>) -> Space {
        Space { limits: self.leaves.iter().map(|leaf| leaf.limits).collect(), captured }
    }

    /// Writes the leaves, and gives the arguments.
    pub(super) fn write(&self, machine: &mut Machine, ranks: &[i128], moves: &Redirects) -> Result<Vec<Value>, Error> {
        let (core, mut slots) = (&mut machine.core, self.slots.clone());
        for (leaf, &rank) in self.leaves.iter().zip(ranks) {
            let value = leaf.value(rank);
            match leaf.home {
                Home::Memory(address) => {
                    value.write_to(core.memory.slice_mut(moves.address(address), value.kind().size() as usize)?)
                }
                Home::Argument { slot, offset } => {
                    let mut bytes = slots[slot].bits().to_le_bytes();
                    value.write_to(&mut bytes[offset as usize..]);
                    slots[slot] = Value::from_bytes(slots[slot].kind(), &bytes);
                }
                Home::Register { register, offset } => {
                    let mut bytes = core.registers.get(core.cpu, register).to_le_bytes();
                    value.write_to(&mut bytes[offset as usize..]);
                    core.registers.set(core.cpu, register, u128::from_le_bytes(bytes));
                }
            }
        }
        Ok(slots)
    }
}

/// How one argument travels.
#[derive(Clone, Copy)]
pub(super) enum Passing {
    Number(Scalar),
    /// A structure, cut into so many numbers.
    Pieces(Scalar, u32),
    /// A structure, by the address of a copy.
    Reference,
}

/// How the result travels.
#[derive(Clone, Copy)]
pub(super) enum Returning {
    Nothing,
    Number(Scalar),
    /// A structure, in `$v0` and `$v1`.
    Registers(TypeId),
    /// A structure, at an address that is passed first.
    Memory(TypeId),
}

/// A signature under a calling convention.
pub(super) struct Frame {
    pub(super) arguments: Vec<(String, TypeId, Passing)>,
    pub(super) result: Returning,
    pub(super) is_variadic: bool,
}

/// The most bytes of a structure that are passed by value. Real ones have a few dozen.
const LARGEST_BY_VALUE: u32 = 1024;

impl Frame {
    /// An error is the name of what cannot be passed.
    pub(super) fn new(signature: &Signature, types: &Types, convention: Convention) -> Result<Self, String> {
        // The PS2's conventions put some structures of floats in the FPU.
        let is_plain = |id: TypeId, most_floats: usize| {
            let parts = types.parts(id, "", 0, &|_| true);
            let in_fpu = !convention.is_narrow()
                && parts.len() <= most_floats
                && parts.iter().all(|part| part.scalar().is_float());
            matches!(types.get(id), Type::Structure(_)) && (1..=LARGEST_BY_VALUE).contains(&types.size(id)) && !in_fpu
        };
        let passing = |id: TypeId| {
            let word = if convention.is_narrow() && types.alignment(id) < 8 { Scalar::U32 } else { Scalar::U64 };
            match (types.scalar(id), types.size(id)) {
                (Some(kind), _) => Some(Passing::Number(kind)),
                _ if !is_plain(id, usize::from(convention == Convention::Eabi)) => None,
                (_, 9..) if convention == Convention::Eabi => Some(Passing::Reference),
                (_, size) => Some(Passing::Pieces(word, size.div_ceil(word.size()))),
            }
        };
        let arguments = signature
            .parameters
            .iter()
            .map(|(name, id)| Ok((name.clone(), *id, passing(*id).ok_or(format!("`{name}`"))?)));
        let id = signature.result;
        let result = match (types.get(id), types.scalar(id)) {
            (Type::Void, _) => Returning::Nothing,
            // Callers rely on all 32 bits of a narrow result.
            (_, Some(kind)) => Returning::Number(if kind.size() < 4 { Scalar::I32 } else { kind }),
            _ if !is_plain(id, if convention == Convention::N32 { 2 } else { 1 }) => return Err("its result".into()),
            _ if convention.is_narrow() || types.size(id) > 16 => Returning::Memory(id),
            _ => Returning::Registers(id),
        };
        Ok(Self { arguments: arguments.collect::<Result<_, String>>()?, result, is_variadic: signature.is_variadic })
    }

    /// The types of the numbers that are passed.
    pub(super) fn slots(&self) -> impl Iterator<Item = Scalar> {
        let hidden = matches!(self.result, Returning::Memory(_)).then_some(Scalar::U32);
        hidden.into_iter().chain(self.arguments.iter().flat_map(|(_, _, passing)| match *passing {
            Passing::Number(kind) => std::iter::repeat_n(kind, 1),
            Passing::Pieces(kind, count) => std::iter::repeat_n(kind, count as usize),
            Passing::Reference => std::iter::repeat_n(Scalar::U32, 1),
        }))
    }

    /// What a machine that is about to run the function has been passed.
    pub(super) fn read(&self, machine: &Machine) -> Result<Vec<Value>, Error> {
        let mut cursor = Cursor::new(machine.convention);
        self.slots().map(|kind| machine.argument(&mut cursor, kind)).collect()
    }
}
