use flinders::{EmitDef, Tuning};
use flinders_host::{Key, Stage, Thing};
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;

use crate::effects::{Effects, source_of};
use crate::simulation::{Owner, Simulation};
use crate::{convert, reported};

/// Fires a `FlindersEffect`, which follows it for as long as it throws.
///
/// It throws along its own `y`. While the game runs from the editor, saving the effect's file starts it again.
#[derive(GodotClass)]
#[class(init, base = Node3D)]
pub(crate) struct FlindersEmitter {
    /// What it fires.
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = "FlindersEffect")]
    effect: Option<Gd<Resource>>,
    /// Turning this on fires the effect, and turning it off stops it. It goes off by itself when an effect that does
    /// not loop has thrown everything.
    #[export]
    #[init(val = true)]
    emitting: bool,
    /// Makes the whole effect larger or smaller, from when it is next fired.
    #[export(range = (0.01, 10.0, 0.01, or_greater))]
    #[init(val = 1.0)]
    effect_scale: f32,
    /// Multiplies how much it throws.
    #[export_group(name = "Tuning")]
    #[export(range = (0.0, 4.0, 0.01, or_greater))]
    #[init(val = 1.0)]
    rate: f32,
    /// Multiplies the speed of what it throws.
    #[export(range = (0.0, 4.0, 0.01, or_greater))]
    #[init(val = 1.0)]
    speed: f32,
    /// Multiplies the size of what it has thrown.
    #[export(range = (0.0, 4.0, 0.01, or_greater))]
    #[init(val = 1.0)]
    size: f32,
    /// Multiplies its colours.
    #[export]
    #[init(val = Color::WHITE)]
    color: Color,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for FlindersEmitter {
    fn on_notification(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::ENTER_TREE {
            Simulation::join_later(&self.to_gd());
        }
    }
}

#[godot_api]
impl FlindersEmitter {
    /// It has thrown everything, and `emitting` has gone off.
    #[signal]
    fn finished();

    /// Fires the effect again from its start.
    #[func(gd_self)]
    fn restart(mut this: Gd<Self>) {
        this.bind_mut().emitting = true;
        Simulation::of(&this).inspect(|simulation| simulation.borrow_mut().restart(&this));
    }
}

/// An emitter, and what it has fired.
pub(crate) struct Fired {
    pub node: Gd<FlindersEmitter>,
    /// Its source, and its key unless it was refused.
    running: Option<(String, Option<Key>)>,
    last: (Transform3D, Tuning),
    /// It is then left on the stage, since a rollback may take it back to when it was throwing.
    is_finished: bool,
}

impl Fired {
    pub(crate) fn new(node: Gd<FlindersEmitter>) -> Self {
        Self { node, running: None, last: Default::default(), is_finished: false }
    }

    pub(crate) fn plays(&self, source: &str) -> bool {
        self.running.as_ref().is_some_and(|(own, _)| own == source)
    }

    pub(crate) fn stop(&mut self, stage: &mut Stage<Owner>) {
        self.is_finished = false;
        self.running.take().and_then(|(_, key)| key).into_iter().for_each(|key| stage.remove(key));
    }

    pub(crate) fn replay(&mut self, stage: &mut Stage<Owner>) {
        if self.is_finished && self.node.is_instance_valid() {
            self.node.bind_mut().emitting = true;
        }
        self.stop(stage);
    }

    pub(crate) fn follow(&mut self, stage: &mut Stage<Owner>, effects: &mut Effects) {
        let (node, global) = (self.node.clone(), self.node.get_global_transform());
        let FlindersEmitter { ref effect, emitting, effect_scale, rate, speed, size, color, .. } = *node.bind();
        let tuning = Tuning::default().rate(rate).speed(speed).size(size).colour([color.r, color.g, color.b, color.a]);
        if emitting && self.is_finished {
            self.stop(stage);
        }
        let source =
            effect.as_ref().filter(|_| emitting || self.is_finished).map(|effect| source_of(&effect.to_variant()));
        if source.as_ref() != self.running.as_ref().map(|(source, _)| source) {
            self.stop(stage);
            self.running = source.map(|source| {
                let def = EmitDef::default().scale(effect_scale).tuning(tuning);
                let add =
                    |effect| stage.add(Thing::Emitter(effect, def), convert::transform(global), Owner::plain(&node));
                let key = reported(&node, effects.get(&source).and_then(add));
                (source, key)
            });
        } else if let Some((_, Some(key))) = self.running.as_ref().filter(|_| self.last != (global, tuning)) {
            reported(&node, stage.place(*key, convert::transform(global)).and_then(|()| stage.tune(*key, tuning)));
        }
        self.last = (global, tuning);
    }

    /// Gives its node if it has just finished.
    pub(crate) fn finish(&mut self, stage: &Stage<Owner>) -> Option<Gd<FlindersEmitter>> {
        self.running.as_ref()?.1.filter(|&key| !self.is_finished && !stage.is_emitting(key))?;
        self.is_finished = true;
        self.node.bind_mut().emitting = false;
        Some(self.node.clone())
    }
}
