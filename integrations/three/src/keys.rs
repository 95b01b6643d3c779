//! The TypeScript of each definition's options, from the one declaration of its fields.

use flinders::keys::{Key, Keys, Kind};
use flinders::{Blast, Blow, ColliderDef, CutDef, ShatterDef, StructureDef, Substance, WorldDef};
use flinders_assets::EffectFile;

fn union<'a>(names: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(names.map(|name| format!("{name:?}"))).join(" | ")
}

fn type_of(kind: &Kind) -> String {
    match kind {
        Kind::Flag => "boolean".into(),
        Kind::Text => "string".into(),
        Kind::Colour => "`#${string}`".into(),
        Kind::Number | Kind::Whole(_) => "number".into(),
        Kind::Span => "Span".into(),
        Kind::Choice(names) => union(names.iter().map(String::as_str)),
        Kind::Effect => "Preset".into(),
        Kind::Array(count, of) => format!("[{}]", vec![type_of(of); *count].join(", ")),
        Kind::OneOrMore(of) => format!("{0} | ({0})[]", type_of(of)),
        Kind::Curve(of) => format!("[number, {}][]", type_of(of)),
    }
}

fn interface<T: Keys>(name: &str) -> String {
    let field = |Key { name, words, kind, default, unit, .. }: Key| {
        let hump =
            |(index, word): (usize, &str)| if index == 0 { word.into() } else { word[..1].to_uppercase() + &word[1..] };
        let name: String = name.split('_').enumerate().map(hump).collect();
        let unit = unit.map(|unit| format!(" In {unit}.")).unwrap_or_default();
        let default = default.map(|default| format!(" Default: {default}.")).unwrap_or_default();
        // Links are to Rust's items.
        let plain = words.split("](").enumerate().map(|(index, rest)| match rest.split_once(')') {
            Some((_, after)) if index > 0 => after,
            _ => rest,
        });
        let words = plain.collect::<String>().replace(['[', ']'], "");
        format!("  /** {words}{unit}{default} */\n  {name}?: {};\n", type_of(&kind))
    };
    format!("\nexport interface {name} {{\n{}}}\n", T::keys().into_iter().map(field).collect::<String>())
}

pub(crate) fn typescript() -> String {
    [
        "// Generated from the definitions in Rust.\n\n".into(),
        "/** A number, or the two ends of a range to choose from. */\nexport type Span = number | [number, number];\n"
            .into(),
        format!("export type Preset = {};\n", union(EffectFile::presets().map(|(name, _)| name))),
        format!("export type SubstanceName = {};\n", union(Substance::NAMES.into_iter())),
        interface::<WorldDef>("WorldOptions"),
        interface::<ColliderDef>("ColliderOptions"),
        interface::<CutDef>("CutOptions"),
        interface::<ShatterDef>("ThrowOptions"),
        interface::<StructureDef>("StructureOptions"),
        interface::<Substance>("SubstanceOptions"),
        interface::<Blow>("BlowOptions"),
        interface::<Blast>("BlastOptions"),
    ]
    .concat()
}
