//! The options that name a value to read.

use flinders_oracle::{Layout, PeekTrace};

use super::setup::split;

pub(super) type Peeked = serde_json::Map<String, serde_json::Value>;

/// `[NAME=]PLACE:TYPE`.
pub(super) struct Peek<'a> {
    pub(super) name: &'a str,
    pub(super) place: &'a str,
    pub(super) layout: Layout,
}

impl<'a> Peek<'a> {
    pub(super) fn parse(text: &'a str) -> anyhow::Result<Self> {
        // A structure has colons of its own, so the type starts at the last one before any brace.
        let (named, _) = split(text.split('{').next().unwrap_or(text), ':', "[NAME=]PLACE:TYPE")?;
        let (name, place) = named.split_once('=').unwrap_or((named, named));
        Ok(Self { name, place, layout: text[named.len() + 1..].parse()? })
    }
}

pub(super) fn trace_of(options: &[String]) -> anyhow::Result<PeekTrace> {
    options.iter().try_fold(PeekTrace::default(), |trace, text| {
        Peek::parse(text).map(|peek| trace.value(peek.name, peek.place, peek.layout))
    })
}

/// The user's own values in a line of a trace.
pub(super) fn values_in(line: &str) -> anyhow::Result<Peeked> {
    let mut peeked: Peeked = serde_json::from_str(line)?;
    peeked.retain(|name, _| name != "version" && name != "step");
    Ok(peeked)
}
