//! Comparing an original function with a port, or with another binary, on generated inputs.

mod branches;
mod difference;
mod generate;
mod input;
mod plan;
mod recording;
mod search;
mod shrink;
mod side;
mod translate;
mod witness;

use std::fmt;

pub(crate) use branches::{Code, OwnBranches, own_branches};
pub use branches::{Missed, Unreached};
pub(crate) use difference::{Comparison, Correspondence};
pub use difference::{Counterexample, Difference};
pub(crate) use generate::{Case, Generator, Space};
pub use input::Input;
pub(crate) use plan::{Limits, View};
pub use recording::Recording;
pub use search::Agreement;
pub(crate) use search::blames_input;
pub(crate) use shrink::shrink;
pub(crate) use side::values_of;
pub(crate) use translate::Translation;

use crate::{Captures, Error, Machine, Parameters, Place, Returned, Scalar};
use difference::Answer;
use side::Side;

/// A rebuilt function may be less optimised than the original.
const OTHER_LIMIT_FACTOR: u64 = 8;

/// It runs once the inputs are in place, and says whether they are valid.
type Step = Box<dyn Fn(&mut Machine) -> Result<bool, Error>>;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Argument,
    Global,
    Block,
    Register,
}

/// A comparison of one function with its port: which inputs to generate, and what to ignore.
///
/// Both sides start each case from the same state. They agree if they give the same result, leave the
/// same bytes in memory outside the function's own stack frames and the same values in the GTE's control
/// registers, print the same text and write the same values to hardware registers.
///
/// ```
/// use flinders_oracle::{Check, Cpu, Error, Input, Machine};
///
/// let mut machine = Machine::new(Cpu::R3000);
/// machine.write(0x8001_0000, &[0x03e0_0008_u32, 0x0004_1043])?; // jr $ra; sra $v0, $a0, 1
/// let check = Check::new(0x8001_0000).arg("x", Input::any::<i32>());
/// check.against(&mut machine, |_, x: i32| Ok(x >> 1))?;
///
/// let Err(Error::Mismatch(found)) = check.against(&mut machine, |_, x: i32| Ok(x / 2)) else { panic!() };
/// assert_eq!(found.args, [(-1).into()]);
/// # Ok::<(), Error>(())
/// ```
pub struct Check {
    function: String,
    other_function: Option<String>,
    inputs: Vec<(Role, String, Input)>,
    steps: Vec<Step>,
    ignored: Vec<String>,
    ignored_bytes: Vec<(String, u32)>,
    compared: Vec<String>,
    captures: Option<Captures>,
    cases: u64,
    seed: u64,
    limit: u64,
}

impl Check {
    /// A check of 10,000 cases from seed 1, with no inputs yet.
    pub fn new<'a>(function: impl Into<Place<'a>>) -> Self {
        Self {
            function: function.into().text(),
            other_function: None,
            inputs: Vec::new(),
            steps: Vec::new(),
            ignored: Vec::new(),
            ignored_bytes: Vec::new(),
            compared: Vec::new(),
            captures: None,
            cases: 10_000,
            seed: 1,
            limit: 10_000_000,
        }
    }

    fn input(mut self, role: Role, name: String, input: Input) -> Self {
        self.inputs.push((role, name, input));
        self
    }

    /// Adds the next argument. An array or a structure is put in memory, and its address is passed.
    #[must_use]
    pub fn arg(self, name: &str, input: Input) -> Self {
        self.input(Role::Argument, name.into(), input)
    }

    /// Generates a global variable too.
    #[must_use]
    pub fn global<'a>(self, place: impl Into<Place<'a>>, input: Input) -> Self {
        self.input(Role::Global, place.into().text(), input)
    }

    /// Generates something in memory that another input [points to](Input::points).
    #[must_use]
    pub fn block(self, name: &str, input: Input) -> Self {
        self.input(Role::Block, name.into(), input)
    }

    /// Generates a register too, named as for [`Machine::register`].
    #[must_use]
    pub fn register(self, name: &str, input: Input) -> Self {
        self.input(Role::Register, name.into(), input)
    }

    /// Discards the inputs for which `valid`, which sees the machine and the arguments, gives `false`.
    #[must_use]
    pub fn assume<P: Parameters>(mut self, valid: impl Fn(&Machine, P) -> Result<bool, Error> + 'static) -> Self {
        self.steps.push(Box::new(move |machine| valid(machine, machine.parameters()?)));
        self
    }

    /// Adjusts the generated state before each side runs, such as to make two inputs consistent.
    #[must_use]
    pub fn prepare<P: Parameters>(mut self, adjust: impl Fn(&mut Machine, P) -> Result<(), Error> + 'static) -> Self {
        self.steps.push(Box::new(move |machine| adjust(machine, machine.parameters()?).map(|()| true)));
        self
    }

    /// Leaves something out of the comparison: an input or a part of one (`flight.scratch`), a symbol,
    /// a register, all of `cop2`, or the printed `output`. The padding of inputs is always left out.
    #[must_use]
    pub fn ignore(mut self, name: &str) -> Self {
        self.ignored.push(name.into());
        self
    }

    /// Leaves bytes out of the comparison.
    #[must_use]
    pub fn ignore_bytes<'a>(mut self, place: impl Into<Place<'a>>, length: u32) -> Self {
        self.ignored_bytes.push((place.into().text(), length));
        self
    }

    /// Compares a register too, or all of `cop2`.
    #[must_use]
    pub fn compare(mut self, register: &str) -> Self {
        self.compared.push(register.into());
        self
    }

    /// Starts from captured calls: first each as it was, then with the declared inputs varied.
    ///
    /// The arguments that are declared describe the captured ones, so a structure stays where it was.
    #[must_use]
    pub fn starting_from(self, captures: &Captures) -> Self {
        Self { captures: Some(captures.clone()), ..self }
    }

    /// Sets how many valid cases to compare.
    #[must_use]
    pub fn cases(self, cases: u64) -> Self {
        Self { cases, ..self }
    }

    /// Sets the seed. The same seed gives the same cases on every host.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets how many instructions the original may run before a case is discarded. It starts at ten million.
    #[must_use]
    pub fn instruction_limit(self, limit: u64) -> Self {
        Self { limit, ..self }
    }

    /// Names the function in the other binary, if its name or address differs there.
    #[must_use]
    pub fn other_function<'a>(self, function: impl Into<Place<'a>>) -> Self {
        Self { other_function: Some(function.into().text()), ..self }
    }

    /// Compares the original with a port, which takes the arguments and works on the machine's memory.
    ///
    /// The type that the port returns says how much of the result to compare. A difference, or a panic
    /// in the port, is an [`Error::Mismatch`] with the simplest input found. The machine is left as it was.
    pub fn against<P: Parameters, R: Returned>(
        &self,
        machine: &mut Machine,
        mut port: impl FnMut(&mut Machine, P) -> Result<R, Error>,
    ) -> Result<Agreement, Error> {
        let mut side = Side::original(self, machine, false)?;
        search::run(self, &mut side, Vec::new(), &mut |side, case, expected| {
            let answer = side.run(case, |machine| Answer::of_port(machine, &mut port));
            side.judge(case, expected, answer, &Translation::default())
        })
    }

    /// Compares the original with the same function in another binary, such as a decompilation.
    ///
    /// Globals are matched by name, and pointers to them count as equal. All of coprocessor 2 is compared.
    /// `returns` is the type of the result, if the function has one.
    pub fn against_machine(
        &self,
        original: &mut Machine,
        other: &mut Machine,
        returns: Option<Scalar>,
    ) -> Result<Agreement, Error> {
        if original.cpu() != other.cpu() {
            return Err(Error::Invalid(format!(
                "the original is for the {}, and the other for the {}",
                original.cpu(),
                other.cpu()
            )));
        }
        let function = other.function_at(self.other_function.as_ref().unwrap_or(&self.function).into())?;
        let (translation, constants) = (Translation::between(original, other), Code::of(other, function).constants);
        let mut side = Side::original(self, original, true)?;
        let mut other = Side::other(self, other, &mut side, &translation)?;
        other.machine.limit = self.limit.saturating_mul(OTHER_LIMIT_FACTOR);
        search::run(self, &mut side, constants, &mut |side, case, expected| {
            let answer = other.run(case, |machine| {
                machine.run_function(function).map(|result| Answer::Gave(returns.map(|kind| result.value(kind))))
            });
            side.work += std::mem::take(&mut other.work);
            other.judge(case, expected, answer, &translation)
        })
    }

    /// Runs the original alone, and keeps what it read and what it gave in each case.
    pub fn record(&self, machine: &mut Machine) -> Result<(Recording, Agreement), Error> {
        recording::record(self, machine)
    }
}

impl fmt::Debug for Check {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Check").field("function", &self.function).finish_non_exhaustive()
    }
}
