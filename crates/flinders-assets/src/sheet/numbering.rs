//! Which of the sprite's frames each exported one is.
//!
//! Tags count the sprite's frames, but an export may leave some out: the empty ones, or all but one
//! tag's. Only the frames' names, such as `fx 3.aseprite` or `fx #smoke 0.aseprite`, then say which remain.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// For each of the sprite's frames that is there, its index in the file. `None` if the names do not say.
pub(super) fn by_name(names: &[&str], tags: &BTreeMap<&str, RangeInclusive<usize>>) -> Option<BTreeMap<usize, usize>> {
    let end = tags.values().map(|tag| tag.end().saturating_add(1)).max()?;
    let number_of = |name: &&str| {
        let (before, number, _) = around_number(name)?;
        let number: usize = number.parse::<u32>().ok()? as usize;
        let tag = before.match_indices('#').find_map(|(at, _)| tags.get(before[at + 1..].trim_end()));
        // The frames that are exported under a tag are counted from its first.
        let in_tag = tag.and_then(|tag| tag.start().checked_add(number).filter(|frame| tag.contains(frame)));
        Some(in_tag.unwrap_or(number))
    };
    let mut numbers: Vec<usize> = names.iter().map(number_of).collect::<Option<_>>()?;
    if !names.iter().all(|name| is_aseprites_own(name)) {
        // Another pattern may count from 1, or start again with each tag.
        let (first, last) = (numbers[0], numbers[numbers.len() - 1]);
        if !numbers.is_sorted_by(|a, b| a < b) || last - first + 1 == numbers.len() && end <= numbers.len() {
            return None;
        }
        if first > 0 && last == end {
            numbers.iter_mut().for_each(|number| *number -= 1);
        }
    }
    // Where layers or tags are split, a frame comes more than once, and the first counts.
    Some(numbers.into_iter().enumerate().rev().map(|(index, number)| (number, index)).collect())
}

fn is_aseprites_own(name: &str) -> bool {
    around_number(name)
        .is_some_and(|(before, _, after)| before.ends_with(' ') && [".aseprite", ".ase"].contains(&after))
}

/// A name's last digits, with what is before and after them.
pub(super) fn around_number(name: &str) -> Option<(&str, &str, &str)> {
    let (up_to, after) = name.split_at(name.rfind(|letter: char| letter.is_ascii_digit())? + 1);
    let before = up_to.trim_end_matches(|letter: char| letter.is_ascii_digit());
    Some((before, &up_to[before.len()..], after))
}
