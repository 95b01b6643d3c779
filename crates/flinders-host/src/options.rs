//! Definitions from a script's dictionary of options.

use flinders::keys::{Keys, Written};
use flinders::{Effect, Substance};
use serde_json::{Map, Value};

use crate::{Error, invalid, preset};

/// Options by the names that Flinders' files use. Each definition takes its own, and none may be left over.
///
/// ```
/// use flinders::{CutDef, ShatterDef};
///
/// let mut options = flinders_host::Options::new(serde_json::json!({ "pieces": 12, "speed": [1, 2], "lfie": 3 }))?;
/// let (cut, _) = (options.apply(CutDef::default())?, options.apply(ShatterDef::default())?);
/// assert_eq!(cut.pieces, Some(12));
/// assert_eq!(options.finish().unwrap_err().to_string(), "`lfie` is not an option: did you mean `life`?");
/// # Ok::<(), flinders_host::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Options {
    left: Map<String, Value>,
    known: Vec<&'static str>,
}

struct Given<'a>(&'a str, Value);

impl Written for Given<'_> {
    type Error = Error;

    fn plain<T: serde::de::DeserializeOwned>(self) -> Result<T, Error> {
        T::deserialize(&self.1).or_else(|error| match error.to_string() {
            why if why.contains("untagged") => invalid(format!("`{}` cannot be {}", self.0, self.1)),
            why => invalid(format!("`{}` cannot be {}: {why}", self.0, self.1)),
        })
    }

    fn effect(self) -> Result<Option<Effect>, Error> {
        preset(&self.plain::<String>()?).map(Some)
    }
}

impl Options {
    /// From an object, in which null means the default.
    pub fn new(options: Value) -> Result<Self, Error> {
        let mut left = match options {
            Value::Object(map) => map,
            Value::Null => Map::new(),
            other => return invalid(format!("options are given by name, and not as {other}")),
        };
        left.retain(|_, value| !value.is_null());
        Ok(Self { left, known: Vec::new() })
    }

    /// Sets those that a definition has.
    pub fn apply<T: Keys>(&mut self, mut def: T) -> Result<T, Error> {
        for name in T::keys().iter().map(|key| key.name) {
            self.known.push(name);
            // One name may be in two definitions, such as a break's layers and its structure's.
            self.left.get(name).map_or(Ok(()), |value| def.set_key(name, Given(name, value.clone())))?;
        }
        Ok(def)
    }

    /// One that no definition has.
    pub fn get<T: serde::de::DeserializeOwned>(&mut self, name: &'static str) -> Result<Option<T>, Error> {
        self.known.push(name);
        self.left.get(name).map(|value| Given(name, value.clone()).plain()).transpose()
    }

    /// Refuses one that nothing has asked for.
    pub fn finish(self) -> Result<(), Error> {
        match self.left.keys().find(|name| !self.known.contains(&name.as_str())) {
            Some(name) => invalid(format!("`{name}` is not an option{}", nearest(name, self.known.iter().copied()))),
            None => Ok(()),
        }
    }

    /// A definition that takes them all.
    pub fn read<T: Keys + Default>(options: Value) -> Result<T, Error> {
        let mut options = Self::new(options)?;
        let def = options.apply(T::default())?;
        options.finish().map(|()| def)
    }
}

/// The end of a message about a name that is not known.
pub(crate) fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let distance = |other: &&str| strsim::osa_distance(&name.to_lowercase(), other);
    let known: Vec<_> = known.collect();
    match known.iter().copied().min_by_key(distance).filter(|best| distance(best) <= 2) {
        Some(best) => format!(": did you mean `{best}`?"),
        None => format!(". There are: {}", known.join(", ")),
    }
}

/// A built-in substance by its name; or one's own, as an object of its keys, with `like` for the one that it starts from.
pub fn substance(given: Value) -> Result<Substance, Error> {
    let named = |word: &str| {
        let unknown =
            || format!("there is no substance called `{word}`{}", nearest(word, Substance::NAMES.into_iter()));
        Substance::named(word).ok_or_else(|| Error::Invalid(unknown()))
    };
    if let Value::String(word) = &given {
        return named(word);
    }
    let mut options = Options::new(given)?;
    let base = options.get::<String>("like")?.map_or(Ok(Substance::default()), |word| named(&word))?;
    let substance = options.apply(base)?;
    options.finish().map(|()| substance)
}
