//! Effects that flights start. They wait until every flight has been dealt with.

use alloc::vec::Vec;

use flinders_math::Stream;

use super::emitter::Link;
use super::{Effect, Emitters, Firing, Nozzle};
use crate::context::Context;
use crate::flight::{Flights, Launch};

#[derive(Clone, Default)]
pub(crate) struct Chains {
    waiting: Vec<(Firing, Link)>,
    /// These two are of the step so far.
    started: u32,
    has_refused: bool,
}

impl Chains {
    pub(crate) fn begin_step(&mut self) {
        (self.started, self.has_refused) = (0, false);
    }

    /// Gives whether this is the first of the step to be past the limits, and so is to be reported.
    pub(crate) fn add(
        &mut self,
        context: &Context,
        parent: &Launch,
        effect: Effect,
        nozzle: Nozzle,
        stream: Stream,
        age: u64,
    ) -> bool {
        if parent.depth >= context.settings.chain_depth || self.started >= context.settings.most_chained {
            return !core::mem::replace(&mut self.has_refused, true);
        }
        self.started += 1;
        let guide = parent.as_emitter().map(|emitter| emitter.guide.handed_on()).unwrap_or_default();
        let firing = Firing { guide, ..Firing::once(effect, Nozzle { scale: parent.scale(), ..nozzle }, parent.tag) };
        self.waiting.push((firing, Link { stream: stream.branch(context.clock), depth: parent.depth + 1, age }));
        false
    }

    /// Gives whether any was started before the end of the step, and so has flights to catch up.
    pub(crate) fn fire(&mut self, context: &mut Context, flights: &mut Flights, emitters: &mut Emitters) -> bool {
        let is_any_behind = self.waiting.iter().any(|(_, link)| link.age > 0);
        for (firing, link) in self.waiting.drain(..) {
            emitters.fire(context, flights, firing, link);
        }
        is_any_behind
    }
}
