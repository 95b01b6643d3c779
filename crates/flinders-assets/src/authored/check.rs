//! Checks a file against its schema, in words for the person who wrote it.

use flinders::keys::Colour;
use serde_json::Value as Json;

use super::node::{Node, Value};
use super::place::{suggest, ticked};
use super::schema::IN_ORDER;
use super::tables::VERSION;
use crate::{Error, ErrorKind};

/// The most items in a list of an effect or a scene.
pub(super) const MOST_ITEMS: usize = 10_000;

/// The version comes first, as a newer file's other keys may be unknown here.
pub(super) fn check(root: &Node, schema: &Json, most_items: usize) -> Result<(), Error> {
    if let Some(node) = root.get("version")
        && let Some(version) = node.to::<u32>().filter(|&version| version > VERSION)
    {
        let message = format_args!("the file is of version {version}, and this Flinders reads up to {VERSION}");
        return Err(node.place.error(ErrorKind::Unsupported, message, "use a newer Flinders"));
    }
    Checker { definitions: &schema["definitions"], most_items }.table(root, schema)
}

struct Checker<'a> {
    definitions: &'a Json,
    most_items: usize,
}

fn list(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

impl<'a> Checker<'a> {
    /// The plain schemas that one allows. Each is of a different TOML type.
    fn alternatives(&self, schema: &'a Json) -> Vec<&'a Json> {
        match (schema["$ref"].as_str(), schema.get("anyOf").or(schema.get("allOf"))) {
            (Some(path), _) => vec![&self.definitions[path.rsplit('/').next().unwrap_or(path)]],
            (_, Some(schemas)) => list(schemas).iter().flat_map(|schema| self.alternatives(schema)).collect(),
            _ => vec![schema],
        }
    }

    fn table(&self, table: &Node, schema: &'a Json) -> Result<(), Error> {
        let (name, keys) = (schema["title"].as_str().unwrap_or("table"), &schema["properties"]);
        for entry in table.entries() {
            let Some(schema) = keys.get(&entry.key) else {
                let known = keys.as_object().into_iter().flatten().map(|(key, _)| key.as_str());
                let message = format_args!("unknown key {} in this {name}", ticked(&entry.key));
                return Err(entry.place.mistake(message, suggest(&entry.key, known)));
            };
            self.value(&entry.key, &entry.node, schema)?;
        }
        let mut required = list(&schema["required"]).iter().filter_map(Json::as_str);
        let Some(key) = required.find(|key| table.get(key).is_none()) else { return Ok(()) };
        let help = format_args!("add `{key} = {}`", self.example(&keys[key]));
        Err(table.place.mistake(format_args!("this {name} has no `{key}`"), help))
    }

    fn value(&self, key: &str, node: &Node, schema: &'a Json) -> Result<(), Error> {
        let has_its_type = |plain: &&Json| match &node.value {
            Value::Flag(_) => plain["type"] == "boolean",
            Value::Number(_) => plain["type"] == "number" || plain["type"] == "integer",
            Value::Text(_) => plain["type"] == "string",
            Value::List(_) => plain["type"] == "array",
            Value::Table(_) => plain["type"] == "object",
            Value::Date => false,
        };
        let fits = |plain: &&Json| match &node.value {
            Value::Number(number) => plain["type"] == "number" || number.fract() == 0.0,
            Value::Text(_) => plain.get("pattern").is_none() || node.to::<Colour>().is_some(),
            Value::List(items) => plain.get("maxItems").is_none_or(|count| count == items.len()),
            _ => true,
        };
        let meant = self.alternatives(schema).into_iter().find(has_its_type);
        let Some(plain) = meant.filter(fits) else {
            // A list that is no range may have been meant as one number.
            let schema = meant.filter(|plain| plain.get("title").is_none()).unwrap_or(schema);
            let message = format_args!("`{key}` needs {} here", self.describe(schema));
            return Err(node.place.mistake(message, format_args!("for example, `{}`", self.example(schema))));
        };
        match &node.value {
            Value::Number(number) if !(least(plain)..=greatest(plain)).contains(number) => {
                let help = format_args!("it may be from {} to {}", short(least(plain)), short(greatest(plain)));
                Err(node.place.mistake(format_args!("`{key}` is out of range"), help))
            }
            Value::Text(text)
                if plain.get("enum").is_some_and(|names| !list(names).iter().any(|name| name == text)) =>
            {
                let help = suggest(text, list(&plain["enum"]).iter().filter_map(Json::as_str));
                Err(node.place.mistake(format_args!("`{key}` cannot be {}", ticked(text)), help))
            }
            Value::List(items) => self.items(key, node, items, plain),
            Value::Table(_) if plain.get("properties").is_some() => self.table(node, plain),
            Value::Table(entries) => {
                let key = format!("{key}.NAME");
                entries.iter().try_for_each(|entry| self.value(&key, &entry.node, &plain["additionalProperties"]))
            }
            _ => Ok(()),
        }
    }

    fn items(&self, key: &str, node: &Node, items: &[Node], schema: &'a Json) -> Result<(), Error> {
        if items.len() > self.most_items {
            let message = format_args!("`{key}` has more than the limit of {} items", self.most_items);
            return Err(node.place.error(ErrorKind::TooLarge, message, ""));
        }
        let each = &schema["items"];
        items
            .iter()
            .enumerate()
            .try_for_each(|(index, item)| self.value(key, item, each.get(index).unwrap_or(each)))?;
        let times = Vec::from_iter(items.iter().filter(|_| schema[IN_ORDER] == true).map(|key| &key.items()[0]));
        let Some(pair) = times.windows(2).find(|pair| pair[1].to::<f32>() < pair[0].to()) else { return Ok(()) };
        Err(pair[1].place.mistake("this key comes before the one ahead of it", "put them in order, from 0 to 1"))
    }

    fn describe(&self, schema: &'a Json) -> String {
        let mut alternatives = self.alternatives(schema);
        // That a list of them would also do goes without saying.
        if alternatives.len() > 1 {
            alternatives.retain(|plain| plain["type"] != "array" || plain.get("maxItems").is_some());
        }
        let describe = |plain: &'a Json| match (plain["type"].as_str(), plain["title"].as_str(), list(&plain["items"]))
        {
            (Some("object"), title, _) => if title.is_some() { "a table" } else { "tables with names" }.into(),
            (_, Some(title), _) => title.into(),
            (_, _, [first, second]) => format!("a list of {} and {}", self.describe(first), self.describe(second)),
            (Some("array"), ..) => plain.get("maxItems").map_or("a list".into(), |count| format!("a list of {count}")),
            (Some("boolean"), ..) => "true or false".into(),
            (Some("integer"), ..) => "a whole number".into(),
            (Some("number"), ..) => "a number".into(),
            _ => "a name in quotes".into(),
        };
        Vec::<String>::from_iter(alternatives.into_iter().map(describe)).join(", or ")
    }

    fn example(&self, schema: &'a Json) -> String {
        let plain = self.alternatives(schema)[0];
        match plain["type"].as_str() {
            Some("boolean") => "true".into(),
            Some("string") if plain.get("pattern").is_some() => r##""#ff8020""##.into(),
            Some("string") => plain["enum"].get(0).map_or(r#""name""#.into(), Json::to_string),
            Some("array") => {
                let (each, count) = (&plain["items"], plain["maxItems"].as_u64().unwrap_or(1) as usize);
                let items = (0..count).map(|index| self.example(each.get(index).unwrap_or(each)));
                format!("[{}]", Vec::from_iter(items).join(", "))
            }
            Some("object") => match plain["properties"].as_object().and_then(|keys| keys.iter().next()) {
                Some((key, schema)) => format!("{{ {key} = {} }}", self.example(schema)),
                None => format!(
                    "[{}.name]",
                    self.alternatives(&plain["additionalProperties"])[0]["title"].as_str().unwrap_or("table")
                ),
            },
            _ => 1f64.clamp(least(plain), greatest(plain)).to_string(),
        }
    }
}

fn least(schema: &Json) -> f64 {
    schema["minimum"].as_f64().unwrap_or(f64::MIN)
}

fn greatest(schema: &Json) -> f64 {
    schema["maximum"].as_f64().unwrap_or(f64::MAX)
}

fn short(limit: f64) -> String {
    if limit.abs() < 1e16 { limit.to_string() } else { format!("{:e}", limit as f32) }
}
