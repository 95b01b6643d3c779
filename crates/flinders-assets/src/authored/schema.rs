//! JSON Schemas, in the draft that editors know best.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::RangeInclusive;

use flinders::keys::{Key, Keys, Kind};
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};

/// The keyword that marks a curve, whose keys must be in order.
pub(super) const IN_ORDER: &str = "x-in-order";

/// The schema of a kind of file.
pub(super) fn schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(for_toml));
    settings.into_generator().into_root_schema_for::<T>().into()
}

/// TOML has no null, and an unknown key is a mistake.
fn for_toml(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    schema.retain(|keyword, _| keyword != "format" && keyword != "default");
    for (keyword, value) in &mut *schema {
        match (keyword.as_str(), &mut *value) {
            ("type", Value::Array(types)) => *value = types[0].clone(),
            ("enum" | "anyOf", Value::Array(items)) => items.retain(|item| !item.is_null() && item["type"] != "null"),
            ("description", Value::String(words)) => *words = words.replace('\n', " "),
            _ => {}
        }
    }
    if schema.contains_key("properties") {
        schema.insert("additionalProperties".into(), false.into());
    }
}

/// Holds every number in a key to a range.
pub(super) struct Within(pub RangeInclusive<f64>);

impl Transform for Within {
    fn transform(&mut self, schema: &mut Schema) {
        let kind = schema.get("type").map(|types| types.get(0).unwrap_or(types));
        if kind.is_some_and(|kind| kind == "number" || kind == "integer") {
            schema.insert("minimum".into(), (*self.0.start()).into());
            schema.insert("maximum".into(), (*self.0.end()).into());
        }
        schemars::transform::transform_subschemas(self, schema);
    }
}

/// Stands in a table for the keys that a definition declares. [`Node::set_keys`](super::node::Node::set_keys) reads them.
pub(super) struct KeysOf<T>(PhantomData<T>);

impl<'de, T> Deserialize<'de> for KeysOf<T> {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Ok(Self(PhantomData))
    }
}

impl<T: Keys> JsonSchema for KeysOf<T> {
    fn schema_name() -> Cow<'static, str> {
        std::any::type_name::<T>().into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let property = |Key { name, words, kind, default, range, unit, .. }| {
            let default = default.map(|default| format!(" Default: {default}.")).unwrap_or_default();
            let unit = unit.map(|unit| format!(" Unit: {unit}.")).unwrap_or_default();
            let mut schema = of_kind(&kind, range);
            schema.insert("description".into(), format!("{words}{default}{unit}").into());
            (name.to_owned(), schema.into())
        };
        json_schema!({ "type": "object", "properties": Map::from_iter(T::keys().into_iter().map(property)) })
    }
}

#[cfg(feature = "scenes")]
pub(super) fn colour(_: &mut SchemaGenerator) -> Schema {
    of_kind(&Kind::Colour, None)
}

fn of_kind(kind: &Kind, range: Option<RangeInclusive<f64>>) -> Schema {
    let inner = |kind: &Kind| of_kind(kind, range.clone());
    let exactly =
        |count: usize, items| json_schema!({ "type": "array", "items": items, "minItems": count, "maxItems": count });
    let bounded = |name: &str, range: RangeInclusive<f64>| json_schema!({ "type": name, "minimum": range.start(), "maximum": range.end() });
    match kind {
        Kind::Flag => json_schema!({ "type": "boolean" }),
        Kind::Text | Kind::Effect => json_schema!({ "type": "string" }),
        Kind::Colour => json_schema!({
            "type": "string",
            "title": "a colour",
            "pattern": "^#([0-9a-fA-F]{3,4}|([0-9a-fA-F]{2}){3,4})$",
        }),
        Kind::Number => bounded("number", range.unwrap_or(f32::MIN.into()..=f32::MAX.into())),
        Kind::Whole(any) => bounded("integer", range.unwrap_or(*any.start() as f64..=*any.end() as f64)),
        Kind::Span => {
            let mut ends = exactly(2, json!(inner(&Kind::Number)));
            ends.insert("title".into(), "a range such as [1, 2]".into());
            json_schema!({ "anyOf": [inner(&Kind::Number), ends] })
        }
        Kind::Choice(names) => json_schema!({ "type": "string", "enum": names }),
        Kind::Array(count, kind) => exactly(*count, json!(inner(kind))),
        Kind::OneOrMore(kind) => json_schema!({ "anyOf": [inner(kind), { "type": "array", "items": inner(kind) }] }),
        Kind::Curve(kind) => {
            let key = exactly(2, json!([bounded("number", 0.0..=1.0), inner(kind)]));
            json_schema!({ "type": "array", "items": key, IN_ORDER: true })
        }
    }
}
