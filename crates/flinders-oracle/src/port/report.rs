//! What a check of a whole port found, as text and as JSON.

use std::fmt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Difference, Error, files};

const INPUTS_SHOWN: usize = 24;
/// With more inputs than this, those that are 0 are not listed.
const FEW_INPUTS: usize = 8;

/// The verdict on each function that both the port and the original have.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PortReport {
    /// In the order of the port's files.
    pub functions: Vec<FunctionReport>,
    /// The port's global functions for which the original has no symbol.
    pub only_in_port: Vec<String>,
    /// About the files: a skipped line, or a variable that starts with other contents.
    pub warnings: Vec<String>,
}

/// The verdict on one function, and how much it rests on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FunctionReport {
    /// Its symbol.
    pub name: String,
    /// The overlay that it belongs to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overlay: Option<String>,
    /// Whether it agrees.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// How many valid cases were compared.
    pub cases: u64,
    /// How many of them were calls that the running game made.
    pub captured: u64,
    /// How many inputs were discarded.
    pub discarded: u64,
    /// How many ways the original function's own branches can go: two for each, and one for each case of a jump table.
    pub branches: u64,
    /// How many of those some valid case went.
    pub branches_reached: u64,
    /// The others.
    pub unreached: Vec<String>,
    /// What else its reader should know.
    pub notes: Vec<String>,
    /// Whether it was taken from an earlier run, since nothing that it depends on has changed.
    pub reused: bool,
}

/// Whether a ported function does what the original does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "lowercase")]
pub enum Verdict {
    /// It does, on enough cases.
    Agrees,
    /// It does not.
    Differs {
        /// The simplest input found.
        counterexample: Box<Failure>,
    },
    /// It could not be told.
    Unchecked {
        /// Why.
        reason: String,
        /// What would let it be.
        help: String,
    },
}

/// An input on which a ported function differs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub(super) inputs: serde_json::Map<String, serde_json::Value>,
    /// What differs.
    #[serde(flatten)]
    pub difference: Difference,
    /// The frame of the captured call that the input starts from.
    pub frame: Option<u64>,
    /// Whether that call differed as the game made it, before it was shrunk.
    #[serde(rename = "in_game")]
    pub is_real: bool,
}

impl Failure {
    /// The arguments, and what either side touched, by the source's names. A pointer is listed if it is `NULL` or equals another.
    pub fn inputs(&self) -> impl Iterator<Item = (&str, String)> {
        self.inputs
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str().map_or_else(|| value.to_string(), Into::into)))
    }
}

impl Verdict {
    /// `agrees`, `differs` or `unchecked`.
    pub const fn word(&self) -> &'static str {
        match self {
            Self::Agrees => "agrees",
            Self::Differs { .. } => "differs",
            Self::Unchecked { .. } => "unchecked",
        }
    }
}

impl FunctionReport {
    pub(super) fn new(name: &str, overlay: Option<String>, verdict: Verdict) -> Self {
        let (unreached, notes) = (Vec::new(), Vec::new());
        Self {
            name: name.into(),
            overlay,
            verdict,
            cases: 0,
            captured: 0,
            discarded: 0,
            branches: 0,
            branches_reached: 0,
            unreached,
            notes,
            reused: false,
        }
    }

    pub(super) fn title(&self) -> String {
        self.overlay.as_ref().map_or(self.name.clone(), |overlay| format!("{overlay}:{}", self.name))
    }

    /// What follows the name on its line.
    pub(super) fn summary(&self) -> String {
        let cases = format!("{} {}", self.cases, if self.cases == 1 { "case" } else { "cases" });
        let captured = if self.captured > 0 { format!(" ({} from the game)", self.captured) } else { String::new() };
        let reused = if self.reused { ", unchanged" } else { "" };
        match (&self.verdict, self.branches) {
            (Verdict::Differs { counterexample }, _) => format!("in {}", counterexample.difference.what),
            (Verdict::Unchecked { reason, .. }, _) => reason.clone(),
            (Verdict::Agrees, 0) => format!("{cases}{captured}, no branches{reused}"),
            (Verdict::Agrees, ways) => {
                format!("{cases}{captured}, {}% of branches{reused}", 100 * self.branches_reached / ways)
            }
        }
    }

    /// The lines under it.
    pub(super) fn details(&self, with_unreached: bool) -> Vec<String> {
        let mut lines = match &self.verdict {
            Verdict::Differs { counterexample } => counterexample.to_string().lines().map(Into::into).collect(),
            Verdict::Unchecked { help, .. } => vec![format!("help: {help}")],
            Verdict::Agrees => self.unreached.iter().filter(|_| with_unreached).cloned().collect(),
        };
        lines.extend(self.notes.iter().map(|note| format!("note: {note}")));
        lines
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(frame) = self.frame {
            let how = if self.is_real { "which differs as it was" } else { "varied" };
            writeln!(formatter, "from the game's call in frame {frame}, {how}")?;
        }
        let is_zero = |value: &str| ["0", "0.0"].contains(&value) && self.inputs.len() > FEW_INPUTS;
        let shown: Vec<_> = self.inputs().filter(|(_, value)| !is_zero(value)).collect();
        shown.iter().take(INPUTS_SHOWN).try_for_each(|(name, value)| writeln!(formatter, "{name} = {value}"))?;
        if shown.len() > INPUTS_SHOWN {
            writeln!(formatter, "and {} more that are not 0", shown.len() - INPUTS_SHOWN)?;
        } else if shown.len() < self.inputs.len() {
            writeln!(formatter, "all other numbers = 0")?;
        }
        let Difference { original, other, .. } = &self.difference;
        write!(formatter, "original: {original}\nport:     {}", other.replace('\n', "\n  "))
    }
}

impl PortReport {
    /// How many functions have the verdict with this [word](Verdict::word).
    pub fn count(&self, verdict: &str) -> usize {
        self.functions.iter().filter(|function| function.verdict.word() == verdict).count()
    }

    /// The report of the function with this name.
    pub fn function(&self, name: &str) -> Option<&FunctionReport> {
        self.functions.iter().find(|function| function.name == name)
    }

    /// One JSON object, on one line.
    pub fn to_json(&self) -> String {
        let mut json = serde_json::json!({ "agrees": self.count("agrees"), "differs": self.count("differs"), "unchecked": self.count("unchecked") });
        if let (Some(counts), Ok(serde_json::Value::Object(rest))) = (json.as_object_mut(), serde_json::to_value(self))
        {
            counts.extend(rest);
        }
        json.to_string()
    }

    /// Writes [`to_junit`](Self::to_junit) to a file, whole or not at all.
    pub fn save_junit(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        files::write(path, self.to_junit())
    }
}

/// What needs attention comes last, where a terminal leaves it in view. `{:#}` also lists the branches that were not reached.
impl fmt::Display for PortReport {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.functions.iter().map(|function| function.title().chars().count()).max().unwrap_or(0).min(32);
        for word in ["agrees", "unchecked", "differs"] {
            for function in self.functions.iter().filter(|function| function.verdict.word() == word) {
                writeln!(formatter, "{word:9}  {:width$}  {}", function.title(), function.summary())?;
                function
                    .details(formatter.alternate())
                    .iter()
                    .try_for_each(|line| writeln!(formatter, "{:13}{line}", ""))?;
            }
        }
        let [agrees, differs, unchecked] = ["agrees", "differs", "unchecked"].map(|word| self.count(word));
        let s = |count| if count == 1 { "s" } else { "" };
        write!(formatter, "{agrees} agree{}, {differs} differ{}, {unchecked} unchecked", s(agrees), s(differs))?;
        match self.only_in_port.len() {
            0 => Ok(()),
            count @ ..=5 => {
                write!(formatter, "; {count} not in the original's symbols: {}", self.only_in_port.join(", "))
            }
            count => {
                write!(formatter, "; {count} not in the original's symbols: {}, ...", self.only_in_port[..5].join(", "))
            }
        }
    }
}
