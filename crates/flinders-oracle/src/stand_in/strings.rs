//! Searching, comparing and copying memory and strings.

use super::{Call, WHOLE};
use crate::Error;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Compared {
    Bytes,
    Text,
    TextInAnyCase,
}

pub(super) fn compare(call: &mut Call, [first, second, length]: [u32; 3], how: Compared) -> Result<u32, Error> {
    for index in 0..length {
        let pair = [call.byte(first.wrapping_add(index))?, call.byte(second.wrapping_add(index))?];
        let [a, b] = if how == Compared::TextInAnyCase { pair.map(|letter| letter.to_ascii_lowercase()) } else { pair };
        if a != b || a == 0 && how != Compared::Bytes {
            return Ok(u32::from(a).wrapping_sub(b.into()));
        }
    }
    Ok(0)
}

pub(super) fn memchr(call: &mut Call) -> Result<u32, Error> {
    let [start, wanted, length] = call.words()?;
    for address in (0..length).map(|index| start.wrapping_add(index)) {
        if call.byte(address)? == wanted as u8 {
            return Ok(address);
        }
    }
    Ok(0)
}

/// Gives the start of the copy and its end.
pub(super) fn copy(call: &mut Call) -> Result<[u32; 2], Error> {
    let ([to], (_, text)) = (call.words()?, call.text()?);
    call.write_string(to, &text).map(|_| [to, to + text.len() as u32])
}

pub(super) fn strncpy(call: &mut Call) -> Result<u32, Error> {
    let [to, from, length] = call.words()?;
    let text = call.string(from, length)?;
    call.fill(to, 0, length)?;
    call.write(to, &text)
}

pub(super) fn strdup(call: &mut Call) -> Result<u32, Error> {
    let (_, text) = call.text()?;
    let block = call.machine.allocate_for_guest(text.len() as u32 + 1)?;
    if block == 0 { Ok(0) } else { call.write_string(block, &text) }
}

pub(super) fn append(call: &mut Call, to: u32, from: u32, longest: u32) -> Result<u32, Error> {
    let (head, tail) = (call.string(to, WHOLE)?, call.string(from, longest)?);
    call.write_string(to + head.len() as u32, &tail).map(|_| to)
}

pub(super) fn find_letter(call: &mut Call, last: bool) -> Result<u32, Error> {
    let ((start, text), [wanted]) = (call.text()?, call.words()?);
    let mut places = text.iter().chain(&[0]).zip(start..).filter(|&(&letter, _)| letter == wanted as u8);
    Ok(if last { places.last() } else { places.next() }.map_or(0, |(_, address)| address))
}

pub(super) fn strstr(call: &mut Call) -> Result<u32, Error> {
    let ((start, text), (_, wanted)) = (call.text()?, call.text()?);
    call.machine.charge(text.len() as u64 * wanted.len() as u64 / 64)?;
    Ok((0..=text.len()).find(|&index| text[index..].starts_with(&wanted)).map_or(0, |index| start + index as u32))
}

/// The address after a run of letters that are all in the string at `set`, or all not in it.
fn skip(call: &mut Call, mut at: u32, set: u32, inside: bool) -> Result<u32, Error> {
    let mut skipped = [!inside; 256];
    call.string(set, WHOLE)?.into_iter().for_each(|letter| skipped[usize::from(letter)] = inside);
    skipped[0] = false;
    while skipped[usize::from(call.byte(at)?)] {
        at += 1;
    }
    Ok(at)
}

/// `strspn` and `strcspn`.
pub(super) fn span(call: &mut Call, inside: bool) -> Result<u32, Error> {
    let [start, set] = call.words()?;
    skip(call, start, set, inside).map(|end| end - start)
}

pub(super) fn strpbrk(call: &mut Call) -> Result<u32, Error> {
    let [start, set] = call.words()?;
    let end = skip(call, start, set, false)?;
    Ok(if call.byte(end)? == 0 { 0 } else { end })
}

pub(super) fn strtok(call: &mut Call) -> Result<u32, Error> {
    let ([text, set], state) = (call.words()?, call.machine.core.memory.map.strtok_state());
    let rest = if text == 0 { call.machine.read(state)? } else { text };
    if rest == 0 {
        return Ok(0);
    }
    let start = skip(call, rest, set, true)?;
    let end = skip(call, start, set, false)?;
    let rest = if call.byte(end)? == 0 { 0 } else { call.write(end, &[0])? + 1 };
    call.machine.write(state, &rest).map(|()| if start == end { 0 } else { start })
}
