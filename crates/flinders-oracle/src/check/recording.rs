//! A function's cases, kept so that a port can be checked without the game's files.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use flinders_console::{CLibrary, Rand};
use serde::{Deserialize, Serialize};

use super::difference::{Answer, Comparison, Declared, Outcome};
use super::generate::Case;
use super::plan::{Target, View};
use super::side::{Side, values_of};
use super::translate::Translation;
use super::{Agreement, Check, Counterexample, search};
use crate::cpu::{GP, Register, SP};
use crate::machine::{Effects, spans};
use crate::memory::Touch;
use crate::{Convention, Cpu, Error, Machine, Parameters, Return, Returned, Symbol, Value, hex};

const FORMAT: &str = "flinders-oracle-cases";
const VERSION: u64 = 1;
/// Counting stops here, since a port that panics prints each time.
const MOST_FAILURES: u64 = 20;
const LARGEST_FILE: u64 = 1 << 30;
const LIBRARIES: [(CLibrary, &str); 5] = [
    (CLibrary::PlayStation, "playstation"),
    (CLibrary::Bsd, "bsd"),
    (CLibrary::Newlib, "newlib"),
    (CLibrary::Microsoft, "microsoft"),
    (CLibrary::Borland, "borland"),
];

/// What a function read and what it gave, case by case. [`Check::record`] makes one.
///
/// It holds none of the function's code, but it does hold the data that the function read.
#[derive(Clone)]
pub struct Recording(Contents);

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Clone, Serialize, Deserialize)]
struct Contents {
    format: String,
    version: u64,
    function: String,
    cpu: Cpu,
    convention: Convention,
    rand: String,
    symbols: Vec<Symbol>,
    /// The names of each case's `inputs`.
    input_names: Vec<String>,
    views: Vec<View>,
    cases: Vec<Recorded>,
}

/// Registers by name, or runs of bytes by address, in hexadecimal.
type Hex = BTreeMap<String, String>;

#[derive(Clone, Serialize, Deserialize)]
struct Recorded {
    view: usize,
    args: Vec<Value>,
    inputs: Vec<Value>,
    /// The bytes of arguments above the stack pointer.
    stack: u32,
    registers_in: Hex,
    memory_in: Hex,
    /// `$v0`, `$v1` and `$f0`.
    result: [String; 3],
    registers_out: Hex,
    memory_out: Hex,
    output: String,
    hardware_writes: Vec<[String; 2]>,
}

fn memory_as_hex(bytes: impl Iterator<Item = (u32, u8)>) -> Hex {
    spans(bytes).into_iter().map(|span| (format!("{:08x}", span.address), hex::encode(&span.bytes))).collect()
}

/// Those that are not 0.
fn registers_as_hex(registers: &[Register], values: &[u128]) -> Hex {
    let set = registers.iter().zip(values).filter(|(_, value)| **value != 0);
    set.map(|(register, value)| (register.name(), format!("{value:x}"))).collect()
}

/// The registers that a port may look at.
fn visible_registers(side: &Side, case: &Case) -> Vec<Register> {
    let (cpu, plan) = (side.machine.cpu(), side.plan(case));
    let floats = (12..20).map(Register::Float).filter(|_| cpu == Cpu::Ee);
    let declared = plan
        .leaves
        .iter()
        .filter_map(|leaf| if let Target::Register(register) = leaf.target { Some(register) } else { None });
    let general = (4..12).chain([GP, SP]).map(Register::General);
    general.chain(floats).chain(Register::of_cop2(cpu)).chain(declared).chain(plan.registers.iter().copied()).collect()
}

fn record_case(side: &mut Side, case: &Case, outcome: &Outcome<Return>) -> Result<Option<Recorded>, Error> {
    let (registers, Effects { touches, hardware_writes, output }) = (visible_registers(side, case), &outcome.effects);
    let declared: Vec<_> = side.plan(case).view.fields.iter().flat_map(|field| field.addresses()).collect();
    let entry = side.enter(case, |machine, stack| {
        let arguments = (0..stack).map(|offset| machine.stack_pointer().wrapping_add(offset));
        let addresses = arguments.chain(declared).chain(touches.iter().map(|touch| touch.address));
        let bytes: BTreeMap<_, _> =
            addresses.filter_map(|address| Some((address, machine.core.memory.peek(address, 1)?[0]))).collect();
        Ok((stack, registers_as_hex(&registers, &values_of(machine, &registers)), memory_as_hex(bytes.into_iter())))
    })?;
    let (plan, Return { general: [v0, v1], float, .. }) = (side.plan(case), outcome.result);
    Ok(entry.map(|(stack, registers_in, memory_in)| Recorded {
        view: case.start,
        args: plan.arguments(&case.ranks),
        inputs: plan.inputs(&case.ranks).map(|(_, value)| value).collect(),
        stack,
        registers_in,
        memory_in,
        result: [v0, v1, float.into()].map(|value| format!("{value:x}")),
        registers_out: registers_as_hex(&plan.registers, &outcome.registers),
        memory_out: memory_as_hex(
            touches.iter().filter(|touch| touch.written).map(|touch| (touch.address, touch.after)),
        ),
        output: hex::encode(output),
        hardware_writes: hardware_writes
            .iter()
            .map(|(address, value)| [format!("{address:08x}"), format!("{value:x}")])
            .collect(),
    }))
}

pub(super) fn record(check: &Check, machine: &mut Machine) -> Result<(Recording, Agreement), Error> {
    let (mut side, mut cases, mut symbols) = (Side::original(check, machine, false)?, Vec::new(), BTreeMap::new());
    side.is_recording = true;
    let agreement = search::run(check, &mut side, Vec::new(), &mut |side, case, outcome| {
        let declared = side.plan(case).view.fields.iter().map(|field| field.address);
        let used =
            outcome.effects.touches.iter().map(|touch| touch.address).chain(declared).chain([outcome.result.get()]);
        for (symbol, _) in used.filter_map(|address| side.machine.symbols.containing(address)) {
            symbols.entry(symbol.address).or_insert_with(|| symbol.clone());
        }
        cases.extend(record_case(side, case, outcome)?);
        Ok(None)
    })?;
    let rand = LIBRARIES.iter().find(|known| known.0 == side.machine.rand_library).map_or("", |known| known.1);
    let contents = Contents {
        format: FORMAT.into(),
        version: VERSION,
        function: check.function.clone(),
        cpu: side.machine.cpu(),
        convention: side.machine.convention,
        rand: rand.into(),
        symbols: symbols.into_values().collect(),
        input_names: side.starts[0]
            .plan
            .leaves
            .iter()
            .filter(|leaf| !leaf.pointer)
            .map(|leaf| leaf.field.name.clone())
            .collect(),
        views: side.starts.iter().map(|start| start.plan.view.clone()).collect(),
        cases,
    };
    Ok((Recording(contents), agreement))
}

impl Recorded {
    /// Puts the machine in the state that the original was entered in, and gives the original's outcome.
    fn set_up(&self, machine: &mut Machine, view: &View) -> Result<Outcome<Return>, String> {
        for (name, value) in &self.registers_in {
            machine.set_register(name, hex::number(value)?).map_err(|error| error.to_string())?;
        }
        for (address, bytes) in hex::memory(&self.memory_in)? {
            machine.write_bytes(address, &bytes).map_err(|error| error.to_string())?;
        }
        let written =
            hex::memory(&self.memory_out)?.into_iter().flat_map(|(address, bytes)| (address..=u32::MAX).zip(bytes));
        let hardware_writes =
            self.hardware_writes.iter().map(|[address, value]| Ok((hex::number(address)?, hex::number(value)?)));
        let registers =
            view.registers.iter().map(|name| self.registers_out.get(name).map_or(Ok(0), |value| hex::number(value)));
        let [v0, v1, f0] = &self.result;
        Ok(Outcome {
            result: Return {
                general: [hex::number(v0)?, hex::number(v1)?],
                float: hex::number(f0)?,
                convention: machine.convention,
                instructions: 0,
            },
            effects: Effects {
                touches: written
                    .map(|(address, after)| Touch { address, before: 0, after, read: false, written: true })
                    .collect(),
                hardware_writes: hardware_writes.collect::<Result<_, String>>()?,
                output: hex::decode(&self.output)?,
            },
            registers: registers.collect::<Result<_, _>>()?,
        })
    }

    /// How many of its inputs are not 0, and about how many bits they have.
    fn complexity(&self) -> (usize, u64) {
        let bits = |value: &Value| {
            if value.kind().is_float() {
                64 - value.bits().trailing_zeros()
            } else {
                (value.rank().unsigned_abs() + 1).ilog2()
            }
        };
        (
            self.inputs.iter().filter(|value| value.bits() != 0).count(),
            self.inputs.iter().map(|value| u64::from(bits(value))).sum(),
        )
    }

    /// What the port read that the original did not, and so was not recorded.
    fn unrecorded(&self, machine: &Machine, view: &View, touches: &[Touch]) -> Option<String> {
        let runs = hex::memory(&self.memory_in).ok()?;
        let is_recorded =
            |address: u32| runs.iter().any(|(start, bytes)| (address.wrapping_sub(*start) as usize) < bytes.len());
        let is_padding = |address: u32| view.ignored.iter().any(|range| range.contains(&address));
        let first = touches.iter().find(|touch| {
            touch.read && touch.before == 0 && !is_recorded(touch.address) && !is_padding(touch.address)
        })?;
        Some(format!(
            "the port read {}, which the original did not, so it was not recorded and reads as 0",
            machine.locate(first.address)
        ))
    }
}

impl Recording {
    /// Reads a file that [`save`](Self::save) wrote.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let text = crate::files::read_json(&path, LARGEST_FILE)?;
        Self::from_json(&text).map_err(|problem| Error::format(path.as_ref().display(), problem))
    }

    /// As [`open`](Self::open), from text.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::from_json(text).map_err(|problem| Error::format("recorded cases", problem))
    }

    fn from_json(text: &str) -> Result<Self, String> {
        let malformed = |error| format!("it is not a whole file of recorded cases: {error}");
        let Header { format, version } = serde_json::from_str(text).map_err(malformed)?;
        if format != FORMAT {
            return Err(format!("its format is `{format}`, not `{FORMAT}`"));
        }
        if version != VERSION {
            return Err(format!("it has version {version}, and this version of Flinders reads only version {VERSION}"));
        }
        let contents: Contents = serde_json::from_str(text).map_err(malformed)?;
        if contents.cases.is_empty()
            || contents.cases.iter().any(|case| case.view >= contents.views.len() || case.stack > 1 << 20)
        {
            return Err("it has no cases, or one whose view or stack is out of range".into());
        }
        Ok(Self(contents))
    }

    /// Writes it as JSON, whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let text = serde_json::to_string(&self.0).map_err(|error| Error::format(path.as_ref().display(), error))?;
        // A line for each case suits version control.
        crate::files::write(path, text.replace("{\"view\":", "\n{\"view\":") + "\n")
    }

    /// A machine that has the recording's symbols and settings, and nothing in memory.
    fn machine(&self) -> Result<Machine, Error> {
        let Contents { cpu, convention, rand, symbols, .. } = &self.0;
        let unknown = || Error::format("recorded cases", format!("`{rand}` is not a C library"));
        let mut machine = Machine::new(*cpu);
        machine.set_convention(*convention);
        machine.set_rand(Rand::new(LIBRARIES.iter().find(|known| known.1 == rand).ok_or_else(unknown)?.0, 1));
        machine.add_symbols(symbols.iter().cloned());
        // Writes to hardware are compared. What was read from it was not recorded.
        machine.hook_hardware(0x1000_0000, 0x1000_0000, |_| 0).map(|()| machine)
    }

    /// Checks a port, written as for [`Check::against`], and gives the count of cases.
    ///
    /// Memory that the original did not touch in a case, and that is not a declared input, reads as 0.
    /// The cases include the simplest input for each branch, and others near those. The simplest that fails is reported.
    pub fn against<P: Parameters, R: Returned>(
        &self,
        mut port: impl FnMut(&mut Machine, P) -> Result<R, Error>,
    ) -> Result<u64, Error> {
        let (contents, mut machine) = (&self.0, self.machine()?);
        let empty = machine.save();
        let mut order: Vec<_> = contents.cases.iter().zip(1..).collect();
        order.sort_by_cached_key(|(case, _)| case.complexity());
        let (mut simplest, mut failures) = (None, 0);
        for (case, number) in order {
            let view = &contents.views[case.view];
            machine.restore(&empty)?;
            let expected = case
                .set_up(&mut machine, view)
                .map_err(|problem| Error::format(format!("recorded case {number}"), problem))?;
            let registers: Vec<_> =
                view.registers.iter().map(|name| Register::parse(contents.cpu, name)).collect::<Result<_, _>>()?;
            let answer = machine.observe(case.stack, |machine| Answer::of_port(machine, &mut port));
            let answer =
                answer.map(|(result, effects)| Outcome { result, effects, registers: values_of(&machine, &registers) });
            let touches =
                answer.as_ref().ok().filter(|_| simplest.is_none()).map(|outcome| outcome.effects.touches.clone());
            let comparison = Comparison {
                machine: &machine,
                view,
                correspondence: &Declared { view, translation: &Translation::default() },
            };
            if let Some(difference) = comparison.judge(&expected, answer)? {
                failures += 1;
                simplest.get_or_insert_with(|| Counterexample {
                    function: contents.function.clone(),
                    case: number,
                    capture: (contents.views.len() > 1).then_some(case.view + 1),
                    args: case.args.clone(),
                    inputs: contents.input_names.iter().cloned().zip(case.inputs.iter().copied()).collect(),
                    difference,
                    notes: touches.and_then(|touches| case.unrecorded(&machine, view, &touches)).into_iter().collect(),
                });
            }
            machine.output.clear();
            if failures == MOST_FAILURES {
                break;
            }
        }
        let Some(mut found) = simplest else { return Ok(contents.cases.len() as u64) };
        let count = if failures == MOST_FAILURES { format!("at least {failures}") } else { failures.to_string() };
        found.notes.push(format!(
            "the port differs on {count} of the {} recorded cases, and this is the simplest",
            contents.cases.len()
        ));
        Err(Error::Mismatch(Box::new(found)))
    }
}

impl fmt::Debug for Recording {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Recording of {} cases of {}", self.0.cases.len(), self.0.function)
    }
}
