//! The manual's tables of keys are made from the schemas. `FLINDERS_WRITE_DOCS=1` writes them again.
//!
//! A table follows a line such as `<!-- keys: object, without level -->`.

use std::fs;
use std::path::Path;

use flinders_assets::{EffectFile, SceneFile, SubstanceFile, TrackFile};
use serde_json::Value;

const HEADING: &str = "| Key | Takes | Default | Meaning |\n|---|---|---|---|\n";

fn number(value: &Value) -> String {
    let number = value.as_f64().unwrap();
    if number == 0.0
        || (1e-3..1e6).contains(&number.abs())
        || number % 1e5 != 0.0 && number.abs() > 1.0 && number < 1e16
    {
        number.to_string()
    } else {
        format!("{:e}", number as f32)
    }
}

/// What a key takes, with the unit of its numbers.
fn takes(schema: &Value, unit: &str) -> String {
    let each = |list: &Value| Vec::from_iter(list.as_array().unwrap().iter().map(|schema| takes(schema, unit)));
    let range = || format!("{} to {}{unit}", number(&schema["minimum"]), number(&schema["maximum"]));
    match (schema.get("anyOf").or(schema.get("allOf")), schema["type"].as_str()) {
        (Some(alternatives), _) => match &each(alternatives)[..] {
            [one, more] if *more == format!("a list of ({one})") => format!("{one}, or a list"),
            [one, more] if more.ends_with(&format!("× ({one})")) => format!("{one}, or {} of those", &more[..1]),
            all => all.join(", or "),
        },
        (_, Some("number")) => range(),
        (_, Some("integer")) => format!("whole, {}", range()),
        (_, Some("boolean")) => "true or false".into(),
        (_, Some("string")) => match schema["enum"].as_array() {
            Some(names) => Vec::from_iter(names.iter().map(|name| format!("`{name}`"))).join(", "),
            None => schema["title"].as_str().unwrap_or("text").into(),
        },
        (_, Some("array")) if schema.get("title").is_some() => "a range".into(),
        (_, Some("array")) if schema["items"].is_array() => format!("[{}]", each(&schema["items"]).join(", ")),
        (_, Some("array")) => {
            let count = schema.get("maxItems").map_or("a list of".into(), |count| format!("{count} ×"));
            format!("{count} ({})", takes(&schema["items"], unit))
        }
        (_, Some("object")) => "tables with names".into(),
        _ => "a table".into(),
    }
}

fn rows(table: &Value) -> Vec<String> {
    let row = |(key, schema): (&String, &Value)| {
        let words = schema["description"].as_str().unwrap().trim_end_matches('.');
        let (words, unit) = words.split_once(". Unit:").unwrap_or((words, ""));
        let is_required = table["required"].as_array().is_some_and(|keys| keys.iter().any(|it| it == key));
        let (words, default) =
            words.split_once(". Default: ").unwrap_or((words, if is_required { "required" } else { "none" }));
        format!("| `{key}` | {} | {default} | {words} |\n", takes(schema, unit))
    };
    table["properties"].as_object().unwrap().iter().map(row).collect()
}

#[test]
fn the_manual_lists_every_key_as_it_is_declared() {
    let schemas = [EffectFile::schema(), SceneFile::schema(), SubstanceFile::schema(), TrackFile::schema()]
        .map(|text| text.parse::<Value>().unwrap());
    let inner =
        schemas.iter().filter_map(|schema| schema["definitions"].as_object()).flat_map(|tables| tables.values());
    let tables = Vec::from_iter(schemas.iter().chain(inner));
    let rows_of = |name: &str| rows(tables.iter().find(|table| table["title"] == name).expect(name));

    let mut all = String::new();
    for page in ["effects.md", "scenes.md", "substances.md", "track-keys.md"] {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/reference").join(page);
        let (found, mut wanted) = (fs::read_to_string(&path).unwrap().replace('\r', ""), String::new());
        let mut lines = found.split_inclusive('\n').peekable();
        while let Some(line) = lines.next() {
            wanted += line;
            let Some(names) = line.strip_prefix("<!-- keys: ").and_then(|rest| rest.strip_suffix(" -->\n")) else {
                continue;
            };
            let mut named = names.split(", without ").map(rows_of);
            let (own, others) = (named.next().unwrap(), Vec::from_iter(named.flatten()));
            wanted += HEADING;
            wanted.extend(own.into_iter().filter(|row| !others.contains(row)));
            while lines.next_if(|line| line.starts_with('|')).is_some() {}
        }
        if std::env::var_os("FLINDERS_WRITE_DOCS").is_some() {
            fs::write(&path, &wanted).unwrap();
        } else {
            assert!(found == wanted, "{page} is out of date: run this test with FLINDERS_WRITE_DOCS=1");
        }
        all += &wanted;
    }
    for table in &tables {
        rows(table).iter().for_each(|row| assert!(all.contains(row), "no page has the keys of {}", table["title"]));
    }
}
