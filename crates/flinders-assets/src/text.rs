//! From a text file's bytes to its lines.

use std::borrow::Cow;

use crate::error::{Parsed, invalid};

/// What a byte that is not Unicode reads as. It does no harm in a comment.
pub(crate) const UNREADABLE: char = char::REPLACEMENT_CHARACTER;
pub(crate) const SAVE_AS_UTF8: &str = "save the file as UTF-8";

/// UTF-8, or UTF-16 with its mark, as text whose lines end in `\n`. Plain UTF-8 is not copied.
pub(crate) fn decode(bytes: &[u8]) -> Parsed<Cow<'_, str>> {
    let text = match encoding_rs::UTF_8.decode(bytes).0 {
        Cow::Borrowed(text) => tidy(text),
        Cow::Owned(text) => Cow::Owned(tidy(&text).into_owned()),
    };
    match text.find('\0') {
        Some(at) => Err(invalid(format_args!("line {} holds a zero byte: {SAVE_AS_UTF8} text", line_at(&text, at)))),
        None => Ok(text),
    }
}

/// Also drops a doubled byte-order mark, and the padding and end-of-file mark that DOS programs leave.
pub(crate) fn tidy(text: &str) -> Cow<'_, str> {
    let text = text.trim_start_matches('\u{FEFF}').trim_end_matches(['\0', '\u{1A}']);
    // CR CR LF is one line end: CRLF that was written out in text mode again.
    if text.contains('\r') {
        text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

/// Refuses a name or a value that bytes which are not Unicode have changed.
pub(crate) fn check(value: &str) -> Parsed<()> {
    if value.contains(UNREADABLE) {
        Err(invalid(format_args!("it has a byte that is not UTF-8: {SAVE_AS_UTF8}")))
    } else {
        Ok(())
    }
}

/// Counted from 1.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.as_bytes()[..offset].iter().filter(|&&byte| byte == b'\n').count()
}
