//! The lines of an OBJ or MTL file.

use std::borrow::Cow;

use crate::error::{Fault, Parsed, invalid};
use crate::files::quote;
use crate::lookalike::{DASHES, INVISIBLE};

/// A keyword and what follows it, which may have been continued over several lines.
pub(super) struct Statement<'a> {
    pub line: u32,
    text: Cow<'a, str>,
}

pub(super) fn statements(text: &str) -> impl Iterator<Item = Statement<'_>> {
    let mut lines = (1..).zip(text.split('\n').map(|line| line.trim_matches(is_blank)));
    std::iter::from_fn(move || {
        let (line, first) = lines.find(|(_, line)| !line.is_empty() && !line.starts_with('#'))?;
        let (mut text, mut last) = (Cow::Borrowed(first), first);
        // A comment may end in a Windows folder's backslash.
        while last.ends_with('\\') && !last.contains('#') {
            last = lines.find(|(_, line)| !line.is_empty()).map_or("", |(_, next)| next);
            let joined = text.to_mut();
            joined.pop();
            joined.extend([" ", last]);
        }
        Some(Statement { line, text })
    })
}

/// Files that were joined end to end have byte-order marks in their midst, and pasted text has worse.
fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || !letter.is_ascii() && INVISIBLE.contains(letter)
}

impl Statement<'_> {
    /// The keyword in lower case, and the rest. Names may hold spaces and `#`, so nothing is cut from it.
    pub(super) fn split(&self) -> (Cow<'_, str>, &str) {
        let (keyword, rest) = split_word(&self.text);
        let is_lower = !keyword.bytes().any(|byte| byte.is_ascii_uppercase());
        (if is_lower { Cow::Borrowed(keyword) } else { Cow::Owned(keyword.to_ascii_lowercase()) }, rest)
    }

    pub(super) fn locate(&self, fault: Fault) -> Fault {
        fault.within(format_args!("line {}", self.line))
    }
}

pub(super) fn split_word(text: &str) -> (&str, &str) {
    text.split_once(is_blank).map_or((text, ""), |(word, rest)| (word, rest.trim_start_matches(is_blank)))
}

/// The `#` of `1.#QNAN`, as old Windows programs print NaN, starts no comment.
pub(super) fn without_comment(text: &str) -> &str {
    let comment = text.match_indices('#').find(|&(at, _)| !text[..at].ends_with('.'));
    comment.map_or(text, |(at, _)| text[..at].trim_end())
}

/// Numbers without their comment, and with any pasted spaces and dashes made into ordinary ones.
pub(super) fn plain(text: &str) -> Cow<'_, str> {
    let text = without_comment(text);
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    let visible = text.replace(|letter| INVISIBLE.contains(letter), "");
    Cow::Owned(visible.replace(is_blank, " ").replace(|letter| DASHES.contains(letter), "-"))
}

/// Exporters that follow the locale write a decimal comma, and never group thousands.
pub(super) fn number(word: &str) -> Parsed<f64> {
    word.parse().or_else(|_| match word.trim_end_matches(',').replacen(',', ".", 1).replace('−', "-").parse() {
        Ok(number) => Ok(number),
        Err(_) if word.contains(".#") || word.to_ascii_lowercase().contains("nan(") => Ok(f64::NAN),
        Err(_) => Err(invalid(format_args!("{} is not a number", quote(word)))),
    })
}

/// From `least` to `N` numbers, and how many there were. The rest are 0.
pub(super) fn numbers<const N: usize>(text: &str, least: usize) -> Parsed<([f64; N], usize)> {
    let (mut values, mut count) = ([0.0; N], 0);
    for word in plain(text).split_ascii_whitespace() {
        let too_many = || invalid(format_args!("it has more than {N} numbers"));
        *values.get_mut(count).ok_or_else(too_many)? = number(word)?;
        count += 1;
    }
    if count < least {
        return Err(invalid(format_args!("it has {count} numbers, but needs {least}")));
    }
    Ok((values, count))
}
