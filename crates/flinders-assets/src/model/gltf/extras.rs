//! What a node, a mesh or a material says that it is made of.

use serde_json::Value;

/// The word in some `extras`, with `hollow` or `solid` before it if they say which.
pub(super) fn made_of(extras: &Value) -> Option<String> {
    let word = ["made_of", "made-of", "madeOf"].iter().find_map(|key| extras[key].as_str())?.trim();
    // Blender writes a flag as a number unless it is told otherwise.
    let hollow = extras["hollow"].as_bool().or(extras["hollow"].as_f64().map(|number| number != 0.0));
    let first = hollow.map_or("", |hollow| if hollow { "hollow " } else { "solid " });
    (!word.is_empty()).then(|| format!("{first}{word}"))
}
