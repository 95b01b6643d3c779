//! JSON as exporters write it.

use serde::de::{self, Deserialize, DeserializeOwned, Deserializer};

use crate::error::{Parsed, invalid};
use crate::lookalike::Lookalike;
use crate::text;

pub(crate) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Parsed<T> {
    let text = text::decode(bytes)?;
    // JSON has no comments, so any such byte is in a name or a value.
    if let Some(at) = text.find(text::UNREADABLE) {
        text::check(&text).map_err(|fault| fault.within(format_args!("line {}", text::line_at(&text, at))))?;
    }
    serde_json::from_str(&text).map_err(|error| match lookalike(&text, &error) {
        Some(cause) => invalid(format_args!("its JSON is wrong at line {}: {cause}", error.line())),
        None => error.into(),
    })
}

/// The cause of a syntax error, if that is a character which looks like another.
pub(crate) fn lookalike(text: &str, error: &serde_json::Error) -> Option<String> {
    // A line break inside a string is reported at the start of the next line.
    let number = error.line().checked_sub(1 + usize::from(error.column() == 0))?;
    let line = text.lines().nth(number).filter(|_| error.is_syntax())?;
    let Lookalike { at, name, remedy, .. } = Lookalike::find_unquoted(line)?;
    Some(format!("column {} is {name}; {remedy}", line[..at].chars().count() + 1))
}

/// A count or an index, which may be written `3`, `3.0` or `"3"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Whole(pub u32);

impl Whole {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn wide(self) -> u64 {
        self.0.into()
    }
}

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = serde_json::Value::deserialize(deserializer)?;
        match value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()) {
            Some(number) if f64::from(number as u32) == number => Ok(Self(number as u32)),
            _ => Err(de::Error::custom(format_args!(
                "{:.40} is not a whole number from 0 to {}",
                value.to_string(),
                u32::MAX
            ))),
        }
    }
}
