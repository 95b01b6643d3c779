use std::sync::{Arc, Mutex, PoisonError};

use crate::{Error, Layout, Machine, Moment, Place};

/// So that one line stays a size that can be read. A function that runs more often than this in a frame is better watched.
const MOST_CALLS: usize = 1 << 16;

/// Named values to read after each of many calls or frames, as a trace that `flinders trace diff` compares.
///
/// A value behind a pointer that is null, or that leads outside memory, is `null`.
///
/// ```
/// use flinders_oracle::{Cpu, Guest, Machine, PeekTrace};
///
/// let mut machine = Machine::new(Cpu::R3000);
/// let position = machine.place(&[1, 2, -3])?;
/// let mut trace = PeekTrace::default().value("position", position, <[i32; 3]>::layout());
/// assert_eq!(trace.line(&machine)?, "{\"version\":1,\"step\":1,\"position\":[1,2,-3]}\n");
/// # Ok::<(), flinders_oracle::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct PeekTrace {
    values: Vec<(String, Source)>,
    step: u64,
}

#[derive(Clone, Debug)]
enum Source {
    Place(String, Layout),
    /// What has been read at each call since the last line.
    Calls(Arc<Mutex<Vec<String>>>),
}

/// A register alone is its own value. Anything else is an address.
fn read(machine: &Machine, place: &str, layout: &Layout, register: Option<u32>) -> Result<String, Error> {
    if let Some(value) = register.filter(|_| layout.scalar().is_some() && layout.size() <= 4) {
        return Ok(layout.to_json(&value.to_le_bytes()));
    }
    let indirect = place.contains(['[', '*', '$']) || register.is_some();
    match register {
        Some(0) => Ok("null".into()),
        _ => match machine.dump(place, layout) {
            Err(Error::Memory(_)) if indirect => Ok("null".into()),
            dumped => dumped,
        },
    }
}

fn lone_register(machine: &Machine, place: &str) -> Option<u32> {
    machine.register(Some(place.trim()).filter(|name| name.starts_with('$'))?).ok().map(|value| value as u32)
}

impl PeekTrace {
    /// Adds a value to each line.
    #[must_use]
    pub fn value<'a>(mut self, name: &str, place: impl Into<Place<'a>>, layout: Layout) -> Self {
        self.values.push((name.into(), Source::Place(place.into().text(), layout)));
        self
    }

    /// Adds a list to each line, of a value as it was at each entry of a function since the line before.
    ///
    /// With the place `$a0`, a number is the first argument itself, and an array or a structure is what that points to.
    pub fn at_entry<'a>(
        self,
        machine: &mut Machine,
        function: impl Into<Place<'a>>,
        name: &str,
        place: &str,
        layout: Layout,
    ) -> Result<Self, Error> {
        self.at_calls(machine, function.into(), name, (place.into(), layout), true)
    }

    /// As [`at_entry`](Self::at_entry), at each return. `$v0` is the result, and `$a0` to `$a3` are what the function was given.
    pub fn at_return<'a>(
        self,
        machine: &mut Machine,
        function: impl Into<Place<'a>>,
        name: &str,
        place: &str,
        layout: Layout,
    ) -> Result<Self, Error> {
        self.at_calls(machine, function.into(), name, (place.into(), layout), false)
    }

    fn at_calls(
        mut self,
        machine: &mut Machine,
        function: Place,
        name: &str,
        (place, layout): (String, Layout),
        entry: bool,
    ) -> Result<Self, Error> {
        // A name that is wrong is refused now, and not at the first call.
        read(machine, &place, &layout, lone_register(machine, &place))?;
        let calls = Arc::new(Mutex::new(Vec::new()));
        let kept = Arc::downgrade(&calls);
        machine.watch(function, move |machine, (a0, a1, a2, a3): (u32, u32, u32, u32), moment| {
            let Some(calls) = kept.upgrade().filter(|_| (moment == Moment::Entry) == entry && !machine.checking) else {
                return Ok(());
            };
            let arguments = [("$a0", a0), ("$a1", a1), ("$a2", a2), ("$a3", a3)];
            let given = arguments.iter().find(|(name, _)| *name == place.trim()).map(|&(_, value)| value);
            let register = given.or_else(|| lone_register(machine, &place));
            let text =
                arguments.iter().fold(place.clone(), |text, (name, value)| text.replace(name, &format!("{value:#x}")));
            let value = match read(machine, &text, &layout, register) {
                Err(Error::Memory(_)) if text != place => "null".into(),
                value => value?,
            };
            let mut calls = calls.lock().unwrap_or_else(PoisonError::into_inner);
            calls.push(value);
            if calls.len() > MOST_CALLS {
                return Err(Error::Invalid(format!(
                    "a line of a trace holds at most {MOST_CALLS} calls of a function"
                )));
            }
            Ok(())
        })?;
        self.values.push((name.into(), Source::Calls(calls)));
        Ok(self)
    }

    /// Makes the next line's step one more than this, as for a game that starts from a saved state.
    #[must_use]
    pub fn after_step(self, step: u64) -> Self {
        Self { step, ..self }
    }

    /// The next line of the trace, with its line break. Steps count from 1.
    pub fn line(&mut self, machine: &Machine) -> Result<String, Error> {
        let mut line = format!("{{\"version\":1,\"step\":{}", self.step + 1);
        for (index, (name, source)) in self.values.iter().enumerate() {
            if ["version", "step"].contains(&name.as_str())
                || self.values[..index].iter().any(|earlier| earlier.0 == *name)
            {
                return Err(Error::Invalid(format!(
                    "a line of the trace already has a `{name}`: give the value another name"
                )));
            }
            let value = match source {
                Source::Place(place, layout) => read(machine, place, layout, lone_register(machine, place))?,
                Source::Calls(calls) => format!(
                    "[{}]",
                    std::mem::take(&mut *calls.lock().unwrap_or_else(PoisonError::into_inner)).join(",")
                ),
            };
            line += &format!(",{}:{value}", serde_json::Value::from(name.as_str()));
        }
        self.step += 1;
        Ok(line + "}\n")
    }
}
