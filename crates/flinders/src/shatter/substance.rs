//! What a break takes from its pieces' substances.

use flinders_math::Vector;

use super::Break;
use crate::context::Context;
use crate::event::EventData;
use crate::flight::Launch;
use crate::{Span, Substance};

impl Break {
    pub(crate) fn substance(&self, part: u32) -> &Substance {
        self.fracture.substance(&self.fracture.pieces()[part as usize])
    }

    pub(crate) fn bounce(&self, part: u32) -> Span {
        self.substance(part).bounce.filter(|_| !self.throw.sets_bounce).unwrap_or(self.throw.bounce)
    }

    pub(crate) fn friction(&self, part: u32) -> Span {
        self.substance(part).friction.filter(|_| !self.throw.sets_friction).unwrap_or(self.throw.friction)
    }

    /// Reports the cue of one piece's substance.
    pub(crate) fn sound_of(&self, context: &mut Context, launch: &Launch, part: u32, point: Vector) {
        if let Some(cue) = self.substance(part).break_sound.clone() {
            context.notify(launch, part, point, EventData::Sound(cue));
        }
    }

    /// Reports the cue of each substance. They count down from the launch itself, so each has its own identity.
    pub(super) fn sound(&self, context: &mut Context, launch: &Launch) {
        for (substance, number) in self.fracture.substances().iter().zip(0..) {
            if let Some(cue) = substance.break_sound.clone() {
                context.notify(launch, Launch::WHOLE - number, self.middle, EventData::Sound(cue));
            }
        }
    }
}
