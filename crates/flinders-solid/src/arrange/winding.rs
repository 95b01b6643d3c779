//! How many times each body's surface winds round a place, and so whose the place is.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;

use crate::sets::NONE;

/// The body of cavities.
pub(crate) const VOID: u32 = NONE - 1;

/// Each body whose winding number is not 0, in order, with that number.
type Counts = Vec<(u32, i32)>;

/// Goes through one of a body's triangles.
pub(super) fn count(counts: &mut Counts, body: u32, enters: bool) {
    let change = if enters { 1 } else { -1 };
    match counts.binary_search_by_key(&body, |count| count.0) {
        Ok(index) if counts[index].1 == -change => _ = counts.remove(index),
        Ok(index) => counts[index].1 += change,
        Err(index) => counts.insert(index, (body, change)),
    }
}

/// Numbers each list of counts that turns up. Outside everything is 0.
pub(super) struct Windings {
    hollow: Vec<bool>,
    known: Vec<(Counts, u32)>,
    numbers: HashMap<Counts, u32>,
    steps: HashMap<(u32, u32, bool), u32>,
}

impl Windings {
    pub(super) fn new(hollow: &[bool]) -> Self {
        let numbers = [(Vec::new(), 0)].into_iter().collect();
        Self { hollow: hollow.to_vec(), known: vec![(Vec::new(), NONE)], numbers, steps: HashMap::new() }
    }

    /// Where bodies overlap, the first has the place.
    pub(super) fn owner_of(&self, counts: &Counts) -> u32 {
        let bodies = || counts.iter().filter(|count| count.0 != VOID);
        let is_void = counts.last().is_some_and(|&(body, count)| body == VOID && count > 0);
        let first = bodies().find(|count| count.1 > 0).filter(|_| bodies().map(|count| count.1).sum::<i32>() > 0);
        first.map(|count| count.0).filter(|&body| !(is_void && self.hollow[body as usize])).unwrap_or(NONE)
    }

    #[inline]
    pub(super) fn owner(&self, winding: u32) -> u32 {
        self.known[winding as usize].1
    }

    #[inline]
    pub(super) fn after(&mut self, winding: u32, body: u32, enters: bool) -> u32 {
        if let Some(&after) = self.steps.get(&(winding, body, enters)) {
            return after;
        }
        let mut counts = self.known[winding as usize].0.clone();
        count(&mut counts, body, enters);
        let owner = self.owner_of(&counts);
        let after = *self.numbers.entry(counts.clone()).or_insert_with(|| {
            self.known.push((counts, owner));
            self.known.len() as u32 - 1
        });
        self.steps.insert((winding, body, enters), after);
        after
    }
}
