//! Finding and describing the first difference between two outcomes.

use std::collections::BTreeMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::plan::View;
use super::translate::Translation;
use crate::data::Field;
use crate::machine::Effects;
use crate::memory::Touch;
use crate::{Error, Machine, Parameters, Return, Returned, Scalar, Value};

const INPUTS_SHOWN: usize = 40;

/// The first thing in which two sides differ.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Difference {
    /// `the result`, a field, a byte, a register, the output, a write to hardware or `how the call ended`.
    pub what: String,
    /// What the original gave.
    pub original: String,
    /// What the port or the other binary gave.
    pub other: String,
}

/// An input on which the two sides differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counterexample {
    /// The function, as the check named it.
    pub function: String,
    /// Which case first differed, from 1.
    pub case: u64,
    /// Which captured call the input starts from, from 1.
    pub capture: Option<usize>,
    /// The arguments. An array or a structure appears as its address.
    pub args: Vec<Value>,
    /// Every number that was generated, by name.
    pub inputs: Vec<(String, Value)>,
    /// What differs on this input.
    pub difference: Difference,
    /// What else helps to explain it.
    pub notes: Vec<String>,
}

impl fmt::Display for Counterexample {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} differs in case {}", self.function, self.case)?;
        if let Some(capture) = self.capture {
            write!(formatter, ", from captured call {capture}")?;
        }
        let few = self.inputs.len() <= 8;
        let shown: Vec<_> = self.inputs.iter().filter(|(_, value)| few || value.bits() != 0).collect();
        if !self.inputs.is_empty() {
            write!(formatter, "\ninput{}:", if shown.len() < self.inputs.len() { " (all else is 0)" } else { "" })?;
        }
        for (name, value) in shown.iter().take(INPUTS_SHOWN) {
            write!(formatter, "\n  {name} = {}", value.in_full())?;
        }
        if shown.len() > INPUTS_SHOWN {
            write!(formatter, "\n  and {} more that are not 0", shown.len() - INPUTS_SHOWN)?;
        }
        let Difference { what, original, other } = &self.difference;
        write!(formatter, "\nfirst difference, in {what}:")?;
        write!(formatter, "\n  original: {original}\n  other:    {}", other.replace('\n', "\n    "))?;
        self.notes.iter().try_for_each(|note| write!(formatter, "\nnote: {note}"))
    }
}

impl std::error::Error for Counterexample {}

pub(super) struct Outcome<T> {
    pub(super) result: T,
    pub(super) effects: Effects,
    /// Those of the view.
    pub(super) registers: Vec<u128>,
}

/// How the port, or the other binary, ended.
pub(super) enum Answer {
    Gave(Option<Value>),
    Panicked(String),
}

impl Answer {
    pub(super) fn of_port<P: Parameters, R: Returned>(
        machine: &mut Machine,
        port: &mut impl FnMut(&mut Machine, P) -> Result<R, Error>,
    ) -> Result<Self, Error> {
        let arguments = machine.parameters()?;
        match catch_unwind(AssertUnwindSafe(|| port(machine, arguments))) {
            Ok(result) => result.map(|result| Self::Gave(result.value())),
            Err(panic) => {
                machine.depth = 0;
                let message =
                    panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
                Ok(Self::Panicked(message.unwrap_or_default().into()))
            }
        }
    }
}

/// How the original's memory is laid against the other side's. Addresses are the other side's, unless said.
pub(crate) trait Correspondence {
    /// Where the other side keeps one of the original's bytes.
    fn address(&self, original: u32) -> u32;
    /// Whether two words are pointers to the same thing.
    fn same_pointer(&self, original: u32, other: u32) -> bool;
    fn field_at(&self, address: u32) -> Option<Field>;
    fn ignores(&self, address: u32) -> bool;
}

/// What a [`Check`](super::Check) was told.
pub(super) struct Declared<'a> {
    pub(super) view: &'a View,
    pub(super) translation: &'a Translation,
}

impl Correspondence for Declared<'_> {
    fn address(&self, original: u32) -> u32 {
        self.translation.address(original)
    }

    fn same_pointer(&self, original: u32, other: u32) -> bool {
        self.address(original) == other
    }

    fn field_at(&self, address: u32) -> Option<Field> {
        self.view.fields.iter().find(|field| field.addresses().contains(&address)).cloned()
    }

    fn ignores(&self, address: u32) -> bool {
        self.view.ignored.iter().any(|range| range.contains(&address))
    }
}

/// `machine` is the other side's, as it was left.
pub(crate) struct Comparison<'a> {
    pub(crate) machine: &'a Machine,
    pub(crate) view: &'a View,
    pub(crate) correspondence: &'a dyn Correspondence,
}

fn difference(what: impl Into<String>, original: impl Into<String>, other: impl Into<String>) -> Difference {
    Difference { what: what.into(), original: original.into(), other: other.into() }
}

/// The first place at which two lists differ, and what each has from there.
fn first_apart<'a, T: PartialEq>(first: &'a [T], second: &'a [T]) -> Option<(usize, [&'a [T]; 2])> {
    let index = first.iter().zip(second).take_while(|(a, b)| a == b).count();
    (first != second).then(|| (index, [&first[index..], &second[index..]]))
}

impl Comparison<'_> {
    pub(super) fn judge(
        &self,
        expected: &Outcome<Return>,
        answer: Result<Outcome<Answer>, Error>,
    ) -> Result<Option<Difference>, Error> {
        let ending = |how: String| Ok(Some(difference("how the call ended", "it returned", how)));
        match answer {
            Ok(Outcome { result: Answer::Gave(value), effects, registers }) => Ok((self
                .result(expected.result, value))
            .or_else(|| self.memory(&expected.effects.touches, &effects.touches))
            .or_else(|| self.registers(&expected.registers, &registers))
            .or_else(|| self.outputs(&expected.effects, &effects))),
            Ok(Outcome { result: Answer::Panicked(message), .. }) => ending(format!("it panicked: {message}")),
            Err(error @ (Error::Fault(_) | Error::Memory(_) | Error::Invalid(_))) => {
                ending(format!("it stopped: {error}"))
            }
            Err(error) => Err(error),
        }
    }

    fn same_pointer(&self, original: Value, other: Value) -> bool {
        matches!(original.kind(), Scalar::I32 | Scalar::U32)
            && self.correspondence.same_pointer(original.bits() as u32, other.bits() as u32)
    }

    pub(crate) fn result(&self, expected: Return, actual: Option<Value>) -> Option<Difference> {
        actual.and_then(|actual| self.values("the result", expected.value(actual.kind()), actual))
    }

    pub(crate) fn values(&self, what: &str, expected: Value, actual: Value) -> Option<Difference> {
        let same = actual == expected || self.same_pointer(expected, actual);
        (!same).then(|| difference(what, expected.in_full(), actual.in_full()))
    }

    /// What the original left in each byte where the other machine now holds something else.
    fn wrong_bytes(&self, expected: &[Touch], actual: &[Touch]) -> BTreeMap<u32, u8> {
        let mut written: Vec<_> = expected
            .iter()
            .filter(|touch| touch.written)
            .map(|touch| (self.correspondence.address(touch.address), touch.after))
            .collect();
        written.sort_by_key(|&(address, _)| address);
        let strays = actual.iter().filter(|touch| {
            touch.before != touch.after
                && written.binary_search_by_key(&touch.address, |&(address, _)| address).is_err()
        });
        let missed = written
            .iter()
            .copied()
            .filter(|&(address, byte)| self.machine.core.memory.peek(address, 1) != Some(&[byte]));
        missed.chain(strays.map(|touch| (touch.address, touch.before))).collect()
    }

    pub(crate) fn memory(&self, expected: &[Touch], actual: &[Touch]) -> Option<Difference> {
        let wrong = self.wrong_bytes(expected, actual);
        let both = |address: u32, kind: Scalar| {
            let actual = self.machine.core.memory.peek(address, kind.size() as usize).unwrap_or(&[0; 8]);
            let expected =
                actual.iter().zip(0..).map(|(byte, index)| *wrong.get(&address.wrapping_add(index)).unwrap_or(byte));
            [Value::from_bytes(kind, &expected.collect::<Vec<_>>()), Value::from_bytes(kind, actual)]
        };
        let matters = |address: &u32| {
            let [original, other] = both(address & !3, Scalar::U32);
            !self.correspondence.ignores(*address) && !self.same_pointer(original, other)
        };
        let address = wrong.keys().copied().find(matters)?;
        let field = self.correspondence.field_at(address).unwrap_or_else(|| Field {
            name: format!("the byte at {}", self.machine.locate(address)),
            address,
            kind: Scalar::U8,
        });
        let [original, other] = both(field.address, field.kind).map(Value::in_full);
        Some(difference(field.name, original, other))
    }

    pub(crate) fn registers(&self, expected: &[u128], actual: &[u128]) -> Option<Difference> {
        let mut registers = self.view.registers.iter().zip(expected.iter().zip(actual));
        let (name, (original, other)) = registers.find(|(_, (original, other))| original != other)?;
        Some(difference(format!("the register {name}"), format!("{original:#x}"), format!("{other:#x}")))
    }

    pub(crate) fn outputs(&self, expected: &Effects, actual: &Effects) -> Option<Difference> {
        if let Some((index, rests)) =
            first_apart(&expected.output, &actual.output).filter(|_| !self.view.ignores_output)
        {
            let [original, other] = rests.map(|rest| format!("\"{}\"", rest[..rest.len().min(40)].escape_ascii()));
            return Some(difference(format!("the output from byte {index}"), original, other));
        }
        let (index, rests) = first_apart(&expected.hardware_writes, &actual.hardware_writes)?;
        let [original, other] = rests.map(|rest| {
            rest.first().map_or("none".into(), |(address, value)| format!("{value:#x} to {address:#010x}"))
        });
        Some(difference(format!("write {} to hardware", index + 1), original, other))
    }
}
