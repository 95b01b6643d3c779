//! The name that a mistyped one was meant to be.

/// How alike two names must be, from 0 to 1: one slip in a short word, or two in a long one.
const ALIKE: f64 = 0.6;

pub(crate) fn did_you_mean(word: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    let likeness = |name: &str| strsim::normalized_damerau_levenshtein(&word.to_lowercase(), &name.to_lowercase());
    let scored = known.into_iter().map(|name| (likeness(name.as_ref()), name));
    let (_, best) = scored.filter(|(score, _)| *score >= ALIKE).max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(format!("did you mean `{}`?", best.as_ref()))
}
