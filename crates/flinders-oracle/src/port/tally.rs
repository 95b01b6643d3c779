//! Deciding whether the cases that agreed are enough, and saying what would help if not.

use std::mem::discriminant;

use super::Job;
use super::attempt::Invalid;
use super::report::Verdict;
use crate::Cause;
use crate::check::OwnBranches;

/// With fewer valid cases than this, agreement means too little, unless fewer were asked for.
pub(super) const FEWEST_CASES: u64 = 100;
const FROM_THE_GAME: &str = "take its calls from the running game (--frames, or `[game]` in a manifest)";
const MORE_OF_THE_GAME: &str = "run the game for longer, so that it gets more calls";

#[derive(Default)]
pub(super) struct Tally {
    pub(super) valid: u64,
    /// Those of them that are the game's own calls.
    pub(super) captured: u64,
    pub(super) discarded: u64,
    pub(super) has_inputs: bool,
    /// Why the first of the game's own calls that was discarded was.
    pub(super) lost_call: Option<Invalid>,
    /// The first of each kind, and how many there were.
    reasons: Vec<(Invalid, u64)>,
}

impl Invalid {
    fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Stopped(first, _), Self::Stopped(second, _)) => discriminant(first) == discriminant(second),
            _ => discriminant(self) == discriminant(other),
        }
    }

    /// Whether the port could not be run or compared on an input that the original ran.
    const fn is_the_port_s(&self) -> bool {
        matches!(self, Self::Missing(_) | Self::Foreign(_))
    }

    fn reason(&self) -> String {
        match self {
            Self::Stopped(Cause::InstructionLimit, place) => {
                format!("the original ran past the instruction limit, at {place}")
            }
            Self::Stopped(cause, place) => format!("the original stopped at {place}: {cause}"),
            Self::Null => "the original used a null pointer".into(),
            Self::ReadOnly => "the original wrote over code or a constant".into(),
            Self::Overrun(name) => format!("the original went outside what `{name}` points to"),
            Self::Overlap(address) => format!("the original used {address:#010x}, where the port is loaded"),
            Self::Undefined(what) => format!("the two differ where the original is undefined: {what}"),
            Self::Unpaired(what) => format!("the original has no symbol for {what}, so the two cannot be matched"),
            Self::Timing => "what the original does depends on the time, so code of another length differs".into(),
            Self::Missing(name) => format!("the port uses `{name}`, which neither it nor the original's symbols have"),
            Self::Foreign(what) => format!("the port has an {what}"),
        }
    }

    fn help(&self, from_the_game: &str) -> String {
        match self {
            Self::Stopped(Cause::InstructionLimit | Cause::EndlessWait(_), _) => {
                "if it waits for the pad or a device, add the function that waits to `[stand_ins]`; if it is slow, give it `ranges` or a higher `limit`".into()
            }
            Self::Stopped(Cause::Hardware { .. }, _) => format!("{from_the_game}, or add `[hardware]` or `[stand_ins]` to a manifest"),
            Self::Stopped(Cause::Bios { .. } | Cause::SystemCall { .. } | Cause::IoProcessor | Cause::MicroMode, _) => {
                "add the function that does so to `[stand_ins]` in a manifest".into()
            }
            Self::Stopped(Cause::NoGlobalPointer, _) => "add `_gp` to the symbol file".into(),
            Self::Stopped(..) | Self::ReadOnly | Self::Null | Self::Overrun(_) | Self::Undefined(_) => {
                format!("give it `ranges` or a fuller `type` in a manifest, or {from_the_game}")
            }
            Self::Timing => "add the function that reads the timer or waits, such as `VSync`, to `[stand_ins]`".into(),
            Self::Overlap(_) => "give the port's objects, or link it where the game keeps nothing".into(),
            Self::Unpaired(_) => "add its address in the original to a symbol file, under the port's name for it".into(),
            Self::Missing(_) => "add it to a symbol file, to the port's objects or to `[stand_ins]`".into(),
            Self::Foreign(_) => "compile it for the console: -march=mips1 -msoft-float, or -march=r5900 -msingle-float".into(),
        }
    }
}

impl Tally {
    pub(super) fn discard(&mut self, invalid: Invalid) {
        self.discarded += 1;
        match self.reasons.iter_mut().find(|(known, _)| known.is_like(&invalid)) {
            Some((_, count)) => *count += 1,
            None => self.reasons.push((invalid, 1)),
        }
    }

    /// Forgets the discards that better inputs may end.
    pub(super) fn forgive(&mut self) {
        self.reasons.retain(|(invalid, _)| !matches!(invalid, Invalid::Null | Invalid::Overrun(_)));
    }

    /// `has_strayed` says that some discarded case went where no valid one did.
    pub(super) fn verdict(
        &self,
        job: &Job,
        branches: &OwnBranches,
        has_strayed: bool,
        unpaired: Option<&str>,
    ) -> Verdict {
        let unchecked = |reason: String, help: String| Verdict::Unchecked { reason, help };
        let from_the_game =
            if self.captured > 0 || self.lost_call.is_some() { MORE_OF_THE_GAME } else { FROM_THE_GAME };
        let unpaired = unpaired.map(|what| Invalid::Unpaired(what.into()));
        if let Some(invalid) =
            self.reasons.iter().map(|(invalid, _)| invalid).find(|it| it.is_the_port_s()).or(unpaired.as_ref())
        {
            return unchecked(invalid.reason(), invalid.help(from_the_game));
        }
        let is_half_seen = branches.ways > 0 && 2 * branches.reached <= branches.ways;
        let shortfall = match self.valid {
            0 => "no input was valid".into(),
            valid if self.has_inputs && valid < FEWEST_CASES.min(job.settings.cases) => {
                format!("only {valid} {} valid", if valid == 1 { "case was" } else { "cases were" })
            }
            _ if is_half_seen && (has_strayed || !self.has_inputs) => {
                format!("the valid cases went only {} of its branches' {} ways", branches.reached, branches.ways)
            }
            _ => return Verdict::Agrees,
        };
        if let Some(invalid) = &self.lost_call {
            let reason = format!("{shortfall}; on the game's own call, {}", invalid.reason());
            return unchecked(reason, invalid.help(from_the_game));
        }
        // A null pointer that was generated on purpose explains little.
        let weight =
            |(invalid, count): &&(Invalid, u64)| if matches!(invalid, Invalid::Null) { count / 4 } else { *count };
        match self.reasons.iter().max_by_key(weight) {
            Some((invalid, _)) => unchecked(format!("{shortfall}; {}", invalid.reason()), invalid.help(from_the_game)),
            None if job.frame.is_variadic => {
                unchecked("it takes a variable number of arguments".into(), from_the_game.into())
            }
            None if self.has_inputs => unchecked(
                format!("{shortfall} in the time allowed"),
                "ask for more `cases`, which allows more time".into(),
            ),
            None => unchecked(
                format!("{shortfall}; it reads nothing whose type is known"),
                format!("add `[globals]` to a manifest, or {from_the_game}"),
            ),
        }
    }

    /// The discards that may have hidden something.
    pub(super) fn notes(&self) -> Vec<String> {
        let is_notable = |invalid: &Invalid, count: u64| match invalid {
            // A wild index now and then lands on a device, or on the port.
            Invalid::Stopped(cause, _) => !crate::check::blames_input(*cause) && 20 * count > self.valid,
            Invalid::Null | Invalid::ReadOnly | Invalid::Overrun(_) => false,
            Invalid::Overlap(_) => 20 * count > self.valid,
            _ => true,
        };
        let notable = self.reasons.iter().filter(|(invalid, count)| is_notable(invalid, *count));
        notable.map(|(invalid, count)| format!("{count} discarded: {}", invalid.reason())).collect()
    }
}
