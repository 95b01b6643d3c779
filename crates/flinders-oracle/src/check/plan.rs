//! A check's inputs, laid out in one machine.

use std::ops::Range;

use super::input::{Rule, names};
use super::{Check, Input, Role};
use crate::cpu::{Register, extend};
use crate::data::Field;
use crate::machine::Cursor;
use crate::{Cpu, Error, Machine, Scalar, Value};

/// Between generated blocks, so that a small overrun does not land in the next.
const GAP: u32 = 64;
const LARGEST_INPUT: u32 = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Target {
    Memory,
    /// The field's address is the argument's position.
    Argument,
    /// The field's address is an offset in the register.
    Register(Register),
}

/// The values that a leaf may take, by [`Value::rank`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Limits {
    pub(crate) kind: Scalar,
    pub(crate) least: i128,
    pub(crate) greatest: i128,
}

/// One number to generate.
pub(super) struct Leaf {
    pub(super) field: Field,
    pub(super) target: Target,
    pub(super) limits: Limits,
    /// It holds an address, which is the machine's own.
    pub(super) pointer: bool,
}

/// How to compare two outcomes, and what to call what differs.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct View {
    pub(crate) fields: Vec<Field>,
    pub(crate) ignored: Vec<Range<u32>>,
    pub(crate) registers: Vec<String>,
    pub(crate) ignores_output: bool,
}

#[derive(Default)]
pub(super) struct Plan {
    pub(super) leaves: Vec<Leaf>,
    /// Addresses, and the captured value or 0 where a leaf goes.
    arguments: Vec<Value>,
    pub(super) view: View,
    /// Those of the view.
    pub(super) registers: Vec<Register>,
}

impl Plan {
    /// If the check starts from captures, the machine is at one of them.
    pub(super) fn new(check: &Check, machine: &Machine, all_of_cop2: bool) -> Result<Self, Error> {
        let mut plan = Self::default();
        let homes = plan.find_homes(check, machine)?;
        let address_of = |name: &str| {
            let input =
                check.inputs.iter().zip(&homes).find(|((_, known, _), home)| known == name && home.0 == Target::Memory);
            input.map_or_else(|| machine.address(name), |(_, home)| Ok(home.1))
        };
        for ((_, name, input), &(target, address)) in check.inputs.iter().zip(&homes) {
            let fields = input.layout.fields(name, address);
            if target == Target::Memory {
                plan.view.describe(&fields, address.saturating_add(input.layout.size()));
            }
            let first = plan.leaves.len();
            plan.leaves.extend(fields.into_iter().map(|field| Leaf::new(field, target)));
            for (part, rule) in &input.rules {
                apply(&mut plan.leaves[first..], name, part, rule, &address_of)?;
            }
        }
        plan.choose_registers(check, machine.cpu(), all_of_cop2)?;
        check.ignored.iter().try_for_each(|name| plan.ignore(name, machine))?;
        for (place, length) in &check.ignored_bytes {
            let start = machine.core.memory.map.canonical(machine.address(place)?);
            plan.view.ignored.push(start..start.saturating_add(*length));
        }
        plan.view.registers = plan.registers.iter().map(|register| register.name()).collect();
        Ok(plan)
    }

    /// Where each input goes. It also fills in the arguments.
    fn find_homes(&mut self, check: &Check, machine: &Machine) -> Result<Vec<(Target, u32)>, Error> {
        let (map, mut cursor, mut homes) = (machine.core.memory.map, Cursor::new(machine.convention), Vec::new());
        let mut room = map.inputs();
        for (role, name, Input { layout, .. }) in &check.inputs {
            let size = layout.size();
            let mut allocate = || {
                let address = room.start + GAP;
                room.start = (address + size.min(LARGEST_INPUT)).next_multiple_of(16).min(room.end);
                address
            };
            let home = match role {
                Role::Global => (Target::Memory, machine.address(name)?),
                Role::Block => (Target::Memory, allocate()),
                Role::Register => (Target::Register(Register::parse(machine.cpu(), name)?), 0),
                Role::Argument => {
                    let (kind, position) = (layout.scalar().unwrap_or(Scalar::U32), self.arguments.len() as u32);
                    let value = match check.captures {
                        Some(_) => machine.argument(&mut cursor, kind)?,
                        None => Value::new(kind, layout.scalar().map_or_else(|| allocate().into(), |_| 0)),
                    };
                    self.arguments.push(value);
                    layout.scalar().map_or((Target::Memory, value.bits() as u32), |_| (Target::Argument, position))
                }
            };
            homes.push(check_home(machine, name, size, home)?);
        }
        Ok(homes)
    }

    fn choose_registers(&mut self, check: &Check, cpu: Cpu, all_of_cop2: bool) -> Result<(), Error> {
        // The control registers outlive a call, so what a function leaves there is part of its result.
        let lasting = |register: &Register| all_of_cop2 || matches!(register, Register::Gte(32..63));
        self.registers = Register::of_cop2(cpu).into_iter().filter(lasting).collect();
        for name in &check.compared {
            self.registers.extend(registers_named(cpu, name)?);
        }
        Ok(())
    }

    fn ignore(&mut self, name: &str, machine: &Machine) -> Result<(), Error> {
        let view = &mut self.view;
        let fields: Vec<_> =
            view.fields.iter().filter(|field| names(name, &field.name)).map(Field::addresses).collect();
        if !fields.is_empty() {
            view.ignored.extend(fields);
        } else if machine.symbols.has(name) {
            view.ignored.push(machine.symbols.extent(machine.symbols.find(name)?));
        } else if name == "output" {
            view.ignores_output = true;
        } else {
            let unknown =
                |_| Error::Invalid(format!("`{name}` cannot be ignored: it is no input in memory, symbol or register"));
            let ignored = registers_named(machine.cpu(), name).map_err(unknown)?;
            self.registers.retain(|register| !ignored.contains(register));
        }
        Ok(())
    }

    fn values<'a>(&'a self, ranks: &'a [i128]) -> impl Iterator<Item = (&'a Leaf, Value)> {
        let value =
            |leaf: &Leaf, rank| Value::from_rank(leaf.field.kind, if leaf.pointer { leaf.limits.least } else { rank });
        self.leaves.iter().zip(ranks).map(move |(leaf, &rank)| (leaf, value(leaf, rank)))
    }

    /// What was generated, by name. Pointers only tie it together.
    pub(super) fn inputs<'a>(&'a self, ranks: &'a [i128]) -> impl Iterator<Item = (&'a str, Value)> {
        self.values(ranks).filter(|(leaf, _)| !leaf.pointer).map(|(leaf, value)| (leaf.field.name.as_str(), value))
    }

    pub(super) fn arguments(&self, ranks: &[i128]) -> Vec<Value> {
        let mut arguments = self.arguments.clone();
        for (leaf, value) in self.values(ranks).filter(|(leaf, _)| leaf.target == Target::Argument) {
            arguments[leaf.field.address as usize] = value;
        }
        arguments
    }

    /// Writes all but the arguments.
    pub(super) fn write(&self, machine: &mut Machine, ranks: &[i128]) -> Result<(), Error> {
        let core = &mut machine.core;
        for (Leaf { field, target, .. }, value) in self.values(ranks) {
            match *target {
                Target::Argument => {}
                Target::Memory => value.write_to(core.memory.slice_mut(field.address, field.kind.size() as usize)?),
                Target::Register(register @ Register::General(_)) if field.address == 0 && field.kind.size() <= 4 => {
                    core.registers.set(core.cpu, register, extend(value.bits() as u32).into());
                }
                Target::Register(register) => {
                    let mut bytes = core.registers.get(core.cpu, register).to_le_bytes();
                    value.write_to(&mut bytes[field.address as usize..]);
                    core.registers.set(core.cpu, register, u128::from_le_bytes(bytes));
                }
            }
        }
        Ok(())
    }

    /// The ranks that a captured call has.
    pub(super) fn read(&self, machine: &Machine) -> Result<Vec<i128>, Error> {
        let read = |Leaf { field, target, .. }: &Leaf| {
            Ok::<_, Error>(match *target {
                Target::Argument => self.arguments[field.address as usize],
                Target::Memory => {
                    Value::from_bytes(field.kind, machine.read_bytes(field.address, field.kind.size() as usize)?)
                }
                Target::Register(register) => {
                    let bytes = machine.core.registers.get(machine.cpu(), register).to_le_bytes();
                    Value::from_bytes(field.kind, &bytes[field.address as usize..])
                }
            })
        };
        self.leaves.iter().map(|leaf| read(leaf).map(Value::rank)).collect()
    }
}

/// Refuses an input that does not fit, and makes its address canonical.
fn check_home(
    machine: &Machine,
    name: &str,
    size: u32,
    (target, address): (Target, u32),
) -> Result<(Target, u32), Error> {
    let map = machine.core.memory.map;
    match target {
        Target::Register(register) if size as usize > register.size(machine.cpu()) => {
            Err(Error::Invalid(format!("{size} bytes do not fit in the register `{name}`")))
        }
        Target::Memory if size > LARGEST_INPUT || map.span(address, size as usize).is_none() => {
            Err(Error::Invalid(format!(
                "`{name}` does not fit in memory at {address:#010x}; generated inputs may take {LARGEST_INPUT} bytes in all"
            )))
        }
        Target::Memory => Ok((target, map.canonical(address))),
        _ => Ok((target, address)),
    }
}

fn registers_named(cpu: Cpu, name: &str) -> Result<Vec<Register>, Error> {
    if name == "cop2" { Ok(Register::of_cop2(cpu)) } else { Register::parse(cpu, name).map(|register| vec![register]) }
}

fn apply(
    leaves: &mut [Leaf],
    input: &str,
    part: &str,
    rule: &Rule,
    address_of: &impl Fn(&str) -> Result<u32, Error>,
) -> Result<(), Error> {
    let pattern = format!("{input}{}{part}", if part.is_empty() || part.starts_with('[') { "" } else { "." });
    let mut chosen = leaves.iter_mut().filter(|leaf| names(&pattern, &leaf.field.name)).peekable();
    if chosen.peek().is_none() {
        return Err(Error::Invalid(format!("`{input}` has no part `{part}`")));
    }
    let (least, greatest) = match rule {
        Rule::Between(least, greatest) => (*least, *greatest),
        Rule::AddressOf(target) => address_of(target).map(|address| (address.into(), address.into()))?,
    };
    for leaf in chosen {
        let Field { name, kind, .. } = &leaf.field;
        let ranks =
            least.convert(*kind).zip(greatest.convert(*kind)).map(|(least, greatest)| (least.rank(), greatest.rank()));
        let unfit =
            || Error::Invalid(format!("`{name}` has the type {kind}, and cannot run from {least} to {greatest}"));
        (leaf.limits.least, leaf.limits.greatest) =
            ranks.filter(|(least, greatest)| least <= greatest).ok_or_else(unfit)?;
        leaf.pointer = matches!(rule, Rule::AddressOf(_));
    }
    Ok(())
}

impl Leaf {
    fn new(field: Field, target: Target) -> Self {
        let (least, greatest) = field.kind.ranks();
        Self { limits: Limits { kind: field.kind, least, greatest }, field, target, pointer: false }
    }
}

impl Limits {
    pub(super) fn allow(self, rank: i128) -> bool {
        (self.least..=self.greatest).contains(&rank)
    }

    pub(super) fn clamp(self, rank: i128) -> i128 {
        rank.clamp(self.least, self.greatest)
    }
}

impl Field {
    pub(super) fn addresses(&self) -> Range<u32> {
        self.address..self.address.saturating_add(self.kind.size())
    }
}

impl View {
    /// Takes the fields of something that ends at `end`, and ignores the padding between them.
    fn describe(&mut self, fields: &[Field], end: u32) {
        let next_starts = fields.iter().skip(1).map(|field| field.address).chain([end]);
        let gaps = fields.iter().zip(next_starts).map(|(field, next)| field.addresses().end..next);
        self.ignored.extend(gaps.filter(|gap| !gap.is_empty()));
        self.fields.extend_from_slice(fields);
    }
}
