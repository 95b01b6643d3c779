//! TOML values that know where they were written, and that `serde` can read.

use std::path::Path;

use flinders::Effect;
use flinders::keys::{Keys, Written};
use serde::de::value::{Error as Unreadable, MapDeserializer, SeqDeserializer};
use serde::de::{Deserialize, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::place::Place;
use crate::Error;
use crate::text::{SAVE_AS_UTF8, UNREADABLE};

pub(super) struct Node {
    pub place: Place,
    pub value: Value,
}

pub(super) enum Value {
    Flag(bool),
    Number(f64),
    Text(String),
    List(Vec<Node>),
    /// In the file's order.
    Table(Vec<Entry>),
    Date,
}

pub(super) struct Entry {
    pub key: String,
    pub place: Place,
    pub node: Node,
}

impl Node {
    pub(super) fn parse(path: &Path, contents: String) -> Result<Self, Error> {
        let start = Place::new(path, contents);
        let table = DeTable::parse(start.contents());
        let table =
            table.map_err(|error| start.part(error.span().unwrap_or_default()).syntax_error(error.message()))?;
        Self::new(&start, &Spanned::new(0..0, DeValue::Table(table.into_inner())))
    }

    fn new(file: &Place, value: &Spanned<DeValue<'_>>) -> Result<Self, Error> {
        // Bytes that are not Unicode may be in comments only.
        let text = |text: &str, span| match text.contains(UNREADABLE) {
            true => Err(file.part(span).mistake("this has a byte that is not UTF-8", SAVE_AS_UTF8)),
            false => Ok(text.to_owned()),
        };
        let whole = |digits, radix| i128::from_str_radix(digits, radix).map_or(f64::INFINITY, |whole| whole as f64);
        let converted = match value.get_ref() {
            DeValue::Boolean(flag) => Value::Flag(*flag),
            DeValue::Integer(number) => Value::Number(whole(number.as_str(), number.radix())),
            DeValue::Float(number) => Value::Number(number.as_str().parse().unwrap_or(f64::NAN)),
            DeValue::String(string) => Value::Text(text(string, value.span())?),
            DeValue::Array(items) => {
                Value::List(items.iter().map(|item| Self::new(file, item)).collect::<Result<_, _>>()?)
            }
            DeValue::Table(table) => {
                let mut entries = Vec::new();
                for (key, value) in table {
                    let (place, node) = (file.part(key.span()), Self::new(file, value)?);
                    entries.push(Entry { key: text(key.get_ref(), key.span())?, place, node });
                }
                entries.sort_by_key(|entry| entry.place.bytes.start);
                Value::Table(entries)
            }
            DeValue::Datetime(_) => Value::Date,
        };
        Ok(Self { place: file.part(value.span()), value: converted })
    }

    pub(super) fn entries(&self) -> &[Entry] {
        if let Value::Table(entries) = &self.value { entries } else { &[] }
    }

    pub(super) fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|entry| entry.key == key).map(|entry| &entry.node)
    }

    /// A list's items, or any other value alone.
    pub(super) fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { std::slice::from_ref(self) }
    }

    pub(super) fn each(&self, key: &str) -> &[Self] {
        self.get(key).map_or(&[], Self::items)
    }

    /// `None` if it is of another type.
    pub(super) fn to<'a, T: Deserialize<'a>>(&'a self) -> Option<T> {
        T::deserialize(self).ok()
    }

    pub(super) fn read<'a, T: Deserialize<'a>>(&'a self, key: &str) -> Option<T> {
        self.get(key)?.to()
    }

    /// As the type whose schema it was checked against, or a part of that.
    pub(super) fn typed<T: DeserializeOwned>(&self) -> Result<T, Error> {
        T::deserialize(self).map_err(|error| self.place.mistake(error, ""))
    }

    /// Sets each field of a definition that this table has a key for. `link` finds an effect by its name.
    pub(super) fn set_keys(
        &self,
        definition: &mut impl Keys,
        mut link: impl FnMut(&Self) -> Result<Option<Effect>, Error>,
    ) -> Result<(), Error> {
        self.entries().iter().try_for_each(|entry| definition.set_key(&entry.key, Linked(&entry.node, &mut link)))
    }

    /// Refuses a table that has more than one of these keys.
    pub(super) fn at_most_one_of(&self, keys: &[&str]) -> Result<(), Error> {
        let mut present = self.entries().iter().filter(|entry| keys.contains(&entry.key.as_str()));
        let (Some(first), Some(second)) = (present.next(), present.next()) else { return Ok(()) };
        Err(second.place.mistake(format_args!("`{}` cannot go with `{}`", second.key, first.key), "keep one of them"))
    }

    /// Refuses any of these keys, which would have no effect here.
    pub(super) fn refuse(&self, keys: &[&str], unless: &str) -> Result<(), Error> {
        let Some(entry) = self.entries().iter().find(|entry| keys.contains(&entry.key.as_str())) else { return Ok(()) };
        Err(entry.place.mistake(format_args!("`{}` does nothing here", entry.key), format_args!("it needs {unless}")))
    }

    /// Puts the engine's refusal at this node.
    pub(super) fn accept<T>(&self, result: Result<T, flinders::Error>) -> Result<T, Error> {
        result.map_err(|error| self.place.mistake(error, ""))
    }
}

/// The `link` for a definition that fires no effects.
pub(super) fn no_effects(node: &Node) -> Result<Option<Effect>, Error> {
    Err(node.place.mistake("no effect can be fired from here", ""))
}

struct Linked<'a, F>(&'a Node, F);

impl<F: FnOnce(&Node) -> Result<Option<Effect>, Error>> Written for Linked<'_, F> {
    type Error = Error;

    fn plain<T: DeserializeOwned>(self) -> Result<T, Error> {
        self.0.typed()
    }

    fn effect(self) -> Result<Option<Effect>, Error> {
        self.1(self.0)
    }
}

/// Unlike `toml`'s own, it lets `3.0` be a count.
impl<'de> Deserializer<'de> for &'de Node {
    type Error = Unreadable;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unreadable> {
        match &self.value {
            Value::Flag(flag) => visitor.visit_bool(*flag),
            Value::Number(number) if *number as i64 as f64 == *number => visitor.visit_i64(*number as i64),
            Value::Number(number) => visitor.visit_f64(*number),
            Value::Text(text) => visitor.visit_borrowed_str(text),
            Value::List(items) => SeqDeserializer::new(items.iter()).deserialize_any(visitor),
            Value::Table(entries) => {
                MapDeserializer::new(entries.iter().map(|entry| (&*entry.key, &entry.node))).deserialize_any(visitor)
            }
            Value::Date => visitor.visit_unit(),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Unreadable> {
        visitor.visit_some(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Unreadable> {
        visitor.visit_enum(<&str>::deserialize(self)?.into_deserializer())
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct
        seq tuple tuple_struct map struct identifier ignored_any
    }
}

impl<'de> IntoDeserializer<'de> for &'de Node {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
