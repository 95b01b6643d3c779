//! Holding the machines against recordings from real consoles.

use std::collections::BTreeMap;
use std::path::Path;

use crate::cpu::{Pipeline, Register, SP};
use crate::{Cause, Cpu, Error, Machine, Snapshot, hex};

const LARGEST_FILE: u64 = 1 << 30;
const MOST_INSTRUCTIONS: u64 = 1_000_000;
/// Where a case's code may end, from the start of RAM.
const CODE_ENDS: [u32; 3] = [0x18_0000, 0x10_0000, 0x8_0000];

/// The outcome of running recorded instruction cases.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Replay {
    /// How many cases gave all that was recorded.
    pub passed: u64,
    /// The other cases.
    pub failures: Vec<ReplayFailure>,
}

/// A case that did not give what the console did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReplayFailure {
    /// Its name, or its line if it has none.
    pub name: String,
    /// The first difference.
    pub difference: String,
}

#[derive(serde::Deserialize)]
struct Line {
    #[serde(default)]
    name: String,
    cpu: Cpu,
    code: Vec<String>,
    #[serde(rename = "in", default)]
    input: State,
    out: State,
    #[serde(default)]
    mask: BTreeMap<String, String>,
}

#[derive(Default, serde::Deserialize)]
struct State {
    #[serde(default)]
    mem: BTreeMap<String, String>,
    #[serde(flatten)]
    registers: BTreeMap<String, String>,
}

struct Values<'a> {
    memory: Vec<(u32, Vec<u8>)>,
    registers: Vec<(&'a str, Register, u128)>,
}

fn registers(cpu: Cpu, named: &BTreeMap<String, String>) -> Result<Vec<(&str, Register, u128)>, String> {
    let parse = |name: &str, text: &str| {
        let register = Register::parse(cpu, name).map_err(|error| error.to_string())?;
        Ok::<_, String>((
            register,
            if register.size(cpu) == 4 { hex::number::<u32>(text)?.into() } else { hex::number(text)? },
        ))
    };
    named
        .iter()
        .map(|(name, text)| parse(name, text).map(|(register, value)| (name.as_str(), register, value)))
        .collect()
}

impl State {
    fn values(&self, cpu: Cpu) -> Result<Values<'_>, String> {
        Ok(Values { memory: hex::memory(&self.mem)?, registers: registers(cpu, &self.registers)? })
    }
}

struct Bench {
    machine: Machine,
    empty: Snapshot,
}

impl Bench {
    fn new(cpu: Cpu) -> Self {
        let mut machine = Machine::new(cpu);
        machine.core.registers.low[SP] = 0;
        Self { empty: machine.save(), machine }
    }

    /// The first difference, if there is one. An error is a malformed case.
    fn run(&mut self, line: &Line) -> Result<Option<String>, String> {
        let code: Vec<u32> = line.code.iter().map(|word| hex::number(word)).collect::<Result<_, _>>()?;
        let (input, expected, masks) =
            (line.input.values(line.cpu)?, line.out.values(line.cpu)?, registers(line.cpu, &line.mask)?);
        if expected.memory.is_empty() && expected.registers.is_empty() {
            return Err("`out` names nothing to compare".into());
        }
        let addresses = self.room_for(code.len(), &[&input, &expected]).ok_or("the code is too long to place")?;
        self.set_up(&input, &code, addresses.start).map_err(|error| error.to_string())?;
        // Once by single steps and once by blocks, since calls use both.
        let stepped = self.step_through(&addresses);
        let count = MOST_INSTRUCTIONS - self.machine.core.budget;
        if let Some(difference) =
            stepped.err().map(|cause| cause.to_string()).or_else(|| self.difference(&expected, &masks))
        {
            return Ok(Some(difference));
        }
        self.set_up(&input, &code, addresses.start).map_err(|error| error.to_string())?;
        let Machine { core, blocks, .. } = &mut self.machine;
        blocks.stop_at(addresses.end, &mut core.memory);
        core.budget = count;
        while core.run(blocks).is_ok() && core.step().is_ok() {}
        Ok(self.difference(&expected, &masks))
    }

    fn room_for(&self, words: usize, states: &[&Values]) -> Option<std::ops::Range<u32>> {
        let map = self.machine.core.memory.map;
        let used: Vec<_> = states
            .iter()
            .flat_map(|state| &state.memory)
            .filter_map(|(at, bytes)| map.span(*at, bytes.len()))
            .collect();
        CODE_ENDS.into_iter().find_map(|end| {
            let start = (end as usize).checked_sub(4 * words).filter(|&start| start >= 0x100)?;
            let clear = used.iter().all(|span| span.end <= start || end as usize <= span.start);
            clear.then(|| map.address_of(start as u32)..map.address_of(end))
        })
    }

    fn set_up(&mut self, input: &Values, code: &[u32], start: u32) -> Result<(), Error> {
        self.machine.restore(&self.empty)?;
        self.machine.write_slice(start, code)?;
        input.memory.iter().try_for_each(|(address, bytes)| self.machine.write_bytes(*address, bytes))?;
        let core = &mut self.machine.core;
        input.registers.iter().for_each(|&(_, register, value)| core.registers.set(core.cpu, register, value));
        (core.pipeline, core.budget) = (Pipeline::at(start), MOST_INSTRUCTIONS);
        Ok(())
    }

    fn step_through(&mut self, code: &std::ops::Range<u32>) -> Result<(), Cause> {
        let core = &mut self.machine.core;
        while code.contains(&core.pipeline.pc) {
            if core.step()?.is_some() {
                return Err(Cause::Unsupported("a system call in a case"));
            }
        }
        Ok(())
    }

    fn difference(&mut self, expected: &Values, masks: &[(&str, Register, u128)]) -> Option<String> {
        let core = &mut self.machine.core;
        core.land_load();
        let in_registers = expected.registers.iter().find_map(|&(name, register, recorded)| {
            let mask = masks.iter().find(|mask| mask.1 == register).map_or(u128::MAX, |mask| mask.2);
            let (found, digits) = (core.registers.get(core.cpu, register) & mask, 2 * register.size(core.cpu));
            (found != recorded).then(|| format!("{name} is {found:0digits$x}, but {recorded:0digits$x} was recorded"))
        });
        let in_memory = expected.memory.iter().find_map(|(address, recorded)| {
            let found = core.memory.peek(*address, recorded.len()).unwrap_or_default();
            let [found, recorded] = [found, recorded].map(hex::encode);
            (found != recorded).then(|| format!("memory at {address:08x} is {found}, but {recorded} was recorded"))
        });
        in_registers.or(in_memory)
    }
}

impl Replay {
    /// Runs a file with a JSON case on each line, and adds its outcome.
    pub fn run_file(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let text = crate::files::read_json(&path, LARGEST_FILE)?;
        self.run_lines(&text).map_err(|problem| Error::format(path.as_ref().display(), problem))
    }

    /// As [`run_file`](Self::run_file), from text.
    pub fn run(&mut self, text: &str) -> Result<(), Error> {
        self.run_lines(text).map_err(|problem| Error::format("cases", problem))
    }

    fn run_lines(&mut self, text: &str) -> Result<(), String> {
        if text.trim().is_empty() {
            return Err("it holds no cases".into());
        }
        let mut benches = [None, None];
        for (text, number) in text.lines().zip(1..).filter(|(text, _)| !text.trim().is_empty()) {
            let line: Line =
                serde_json::from_str(text).map_err(|error| format!("line {number}: {}", without_line(&error)))?;
            let bench = benches[usize::from(line.cpu == Cpu::Ee)].get_or_insert_with(|| Bench::new(line.cpu));
            match bench.run(&line).map_err(|problem| format!("line {number}: {problem}"))? {
                Some(difference) => {
                    let name = if line.name.is_empty() { format!("line {number}") } else { line.name };
                    self.failures.push(ReplayFailure { name, difference });
                }
                None => self.passed += 1,
            }
        }
        Ok(())
    }
}

/// Each line is parsed alone, so the parser always calls it line 1.
fn without_line(error: &serde_json::Error) -> String {
    error.to_string().replace(" at line 1 column ", " at column ")
}
