use alloc::collections::VecDeque;

use super::Event;

/// Lets each event through once, however often a rollback simulates its step again.
///
/// Keep it outside whatever is rolled back.
///
/// ```
/// use flinders::{Effect, EffectDef, EmitDef, OnceFilter, World};
///
/// let (mut world, mut filter, mut played) = (World::default(), OnceFilter::default(), 0);
/// world.emit(&Effect::new(EffectDef::default().sound("bang"))?, &EmitDef::default())?;
/// let before = world.snapshot();
/// for _ in 0..3 {
///     world.restore(&before);
///     world.step();
///     played += world.events().filter(|event| filter.is_new(event)).count();
/// }
/// assert_eq!(played, 1);
/// # Ok::<(), flinders::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct OnceFilter {
    window: u64,
    /// (step, identity), in order.
    seen: VecDeque<(u64, u64)>,
}

impl Default for OnceFilter {
    /// A filter for rollbacks of up to 600 steps.
    fn default() -> Self {
        Self::new(600)
    }
}

impl OnceFilter {
    /// A filter for rollbacks of up to this many steps.
    pub fn new(window: u32) -> Self {
        Self { window: window.into(), seen: VecDeque::new() }
    }

    /// Whether this is the first time that it has been shown the event.
    pub fn is_new(&mut self, event: &Event) -> bool {
        while self.seen.front().is_some_and(|&(step, _)| step.saturating_add(self.window) < event.step) {
            self.seen.pop_front();
        }
        let key = (event.step, event.identity);
        self.seen.binary_search(&key).map_err(|index| self.seen.insert(index, key)).is_err()
    }
}
