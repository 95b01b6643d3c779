//! Characters that word processors and web pages put in place of plain ones.

use crate::text::{SAVE_AS_UTF8, UNREADABLE};

/// Characters, their name, and what to do about them.
const LOOKALIKES: [(&str, &str, &str); 9] = [
    ("\u{FFFD}", "a byte that is not UTF-8", SAVE_AS_UTF8),
    ("\u{A0}\u{2007}\u{202F}", "a no-break space", "type an ordinary space in its place"),
    (
        "\u{2000}\u{2001}\u{2002}\u{2003}\u{2004}\u{2005}\u{2006}\u{2008}\u{2009}\u{200A}\u{205F}\u{3000}",
        "a typographic space",
        "type an ordinary space in its place",
    ),
    (INVISIBLE, "an invisible character", "delete it"),
    ("\u{85}\u{2028}\u{2029}", "a Unicode line separator", "type an ordinary line break in its place"),
    (CURLY_QUOTES, "a curly quote", "type a straight \" in its place"),
    ("‘’‚‛′´", "a curly quote", "type a straight ' in its place"),
    (DASHES, "a typographic dash or minus", "type - in its place"),
    ("，．：＝［］｛｝＃＂０１２３４５６７８９", "a full-width character", "type the plain one in its place"),
];

/// A soft hyphen, zero-width spaces and joiners, marks of direction, and a byte-order mark amid the text.
pub(crate) const INVISIBLE: &str = "\u{AD}\u{200B}\u{200C}\u{200D}\u{200E}\u{200F}\u{202A}\u{202C}\u{2060}\u{FEFF}";
pub(crate) const CURLY_QUOTES: &str = "“”„‟«»″";
pub(crate) const DASHES: &str = "\u{2010}\u{2011}\u{2012}\u{2013}\u{2014}\u{2212}\u{FF0D}";

/// The first in some text.
pub(crate) struct Lookalike {
    /// Its offset in bytes.
    pub at: usize,
    pub letter: char,
    /// Such as "a no-break space (U+00A0)".
    pub name: String,
    pub remedy: &'static str,
}

impl Lookalike {
    pub(crate) fn find(text: &str) -> Option<Self> {
        text.char_indices().filter(|(_, letter)| !letter.is_ascii()).find_map(|(at, letter)| {
            let &(_, name, remedy) = LOOKALIKES.iter().find(|(letters, ..)| letters.contains(letter))?;
            let code = if letter == UNREADABLE { String::new() } else { format!(" (U+{:04X})", u32::from(letter)) };
            Some(Self { at, letter, name: format!("{name}{code}"), remedy })
        })
    }

    /// The first on a line of TOML or JSON that is in no string or comment, where it can only be a mistake.
    pub(crate) fn find_unquoted(line: &str) -> Option<Self> {
        let (mut quote, mut opened_at, mut is_escaped) = (None, 0, false);
        for (at, letter) in line.char_indices() {
            match (quote, letter) {
                _ if std::mem::take(&mut is_escaped) => {}
                (Some('"'), '\\') => is_escaped = true,
                (Some(open), _) => quote = quote.filter(|_| letter != open),
                (None, '"' | '\'') => (quote, opened_at) = (Some(letter), at),
                (None, '#') => break,
                (None, _) => {
                    if let Some(found) = Self::find(&line[at..at + letter.len_utf8()]) {
                        return Some(Self { at, ..found });
                    }
                }
            }
        }
        // A string that is never closed may have been closed with a curly quote.
        let found = quote.and_then(|_| Self::find(&line[opened_at..]))?;
        Some(Self { at: opened_at + found.at, ..found })
    }
}
