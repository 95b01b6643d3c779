//! One step of a game: input, triggers, the world's step, and then damage.

use std::collections::VecDeque;

use flinders::{Effect, EffectDef, EmitDef, Error, EventKind, FlightId, LaunchId, Target};
use glam::DVec3;

use super::space::{Pose, narrow, wide};
use super::state::{Emitter, State};
use super::{Game, Input};
use crate::{Firing, Trigger, When};

/// Covers the rounding in a time that is written as a decimal.
pub(crate) const SLACK: f64 = 1e-6;

/// A trigger that repeats faster than the steps fires for each repeat, up to this many in a step.
const MOST_REPEATS: u64 = 1000;

/// A step under way.
struct Turn<'a> {
    game: &'a mut Game,
    state: State,
    /// Triggers that are due, each with any point struck, in the world's coordinates.
    due: VecDeque<(usize, Option<[f32; 3]>)>,
    /// The objects that have shattered, each with its pieces.
    broken: Vec<(usize, LaunchId)>,
}

impl Game {
    /// Acts on the player's input, fires the triggers that are due, and steps the world.
    /// While the [reconstruction](Self::set_reconstructing) is shown it does nothing.
    pub fn step(&mut self, input: &Input) -> Result<(), Error> {
        if self.is_reconstructing {
            return Ok(());
        }
        let mut turn = Turn { state: self.state(), game: self, due: VecDeque::new(), broken: Vec::new() };
        let result = turn.take(input);
        let bytes = turn.state.to_bytes();
        self.world.set_host_state(&bytes);
        result
    }
}

impl Turn<'_> {
    fn take(&mut self, input: &Input) -> Result<(), Error> {
        self.move_things()?;
        input.click.map_or(Ok(()), |[origin, direction]| self.click(origin, direction))?;
        self.meet_player(input.player);
        self.state.figure = self.game.move_figure(self.state.figure, input.player)?;
        self.watch_clock()?;
        self.fire_due()?;
        match input.ticks {
            Some(ticks) => self.game.world.step_ticks(ticks)?,
            None => self.game.world.step(),
        }
        self.note_fallen();
        self.take_damage()?;
        self.fire_due()
    }

    fn now(&self) -> f64 {
        self.game.world.seconds()
    }

    fn move_things(&mut self) -> Result<(), Error> {
        let (now, game) = (self.now(), &mut *self.game);
        for (prop, state) in game.scene.objects.iter().zip(&mut self.state.props) {
            // The host may have removed it through the world.
            state.id = state.id.filter(|&id| game.world.object(id).is_some());
            let Some(id) = state.id.filter(|_| prop.moves()) else { continue };
            let (transform, solid) = game.placed(prop, now);
            game.world.move_object(id, &transform)?;
            if let Some(collider) = state.collider.filter(|_| game.world.remains(id).is_none()) {
                game.world.move_collider(collider, narrow(solid.at), solid.quaternion())?;
            }
        }
        self.state.emitters.retain(|emitter| {
            let is_orphan = emitter.follows.is_some_and(|index| self.state.props[index].id.is_none());
            if is_orphan || milliseconds(now) >= emitter.stop_ms {
                game.world.stop(emitter.launch).ok();
            }
            if is_orphan {
                return false;
            }
            // Once it has stopped, its flights in local space still follow.
            if let Some(prop) = emitter.follows.map(|index| &game.scene.objects[index]).filter(|prop| prop.moves()) {
                game.world.move_emitter(emitter.launch, &game.space.pose(prop.pose(now)).transform([1.0; 3])).ok();
            }
            game.world.is_following(emitter.launch)
        });
        Ok(())
    }

    fn click(&mut self, origin: [f32; 3], direction: [f32; 3]) -> Result<(), Error> {
        let Some(pick) = self.game.pick_in_world(origin, direction) else { return Ok(()) };
        if let Target::Fragment(fragment) = pick.target {
            // One that is still flying, or is not collectable, stays where it is.
            self.game.world.collect(fragment).ok();
        } else if let Some(index) =
            self.state.props.iter().position(|prop| prop.id.map(Target::Object) == Some(pick.target))
        {
            self.raise(When::Click, index, Some(pick.position));
            if self.game.scene.objects[index].explosive {
                self.shatter(index, Some(pick.position))?;
            } else if self.state.props[index].id.is_some_and(|id| self.game.world.remains(id).is_some()) {
                self.game.world.hit(pick.position, direction, &self.game.scene.shot)?;
                // A trigger of the click may name it, and it may have gone.
                self.note_fallen();
            }
        }
        Ok(())
    }

    fn meet_player(&mut self, feet: Option<[f32; 3]>) {
        for index in 0..self.state.props.len() {
            let Game { scene, space, .. } = &*self.game;
            let (feet, now) = (feet.filter(|_| self.state.props[index].id.is_some()).map(wide), self.now());
            let contact =
                feet.map_or([false; 2], |feet| scene.objects[index].contact(now, &scene.player, feet, space.metre));
            let (before, struck) = (self.state.props[index].contact, feet.map(|feet| space.point(feet)));
            self.state.props[index].contact = contact;
            for (kind, when) in [When::Touch, When::Stand].into_iter().enumerate() {
                if contact[kind] && !before[kind] {
                    self.raise(when, index, struck);
                }
            }
        }
    }

    fn watch_clock(&mut self) -> Result<(), Error> {
        let now = self.now() + SLACK;
        for (index, trigger) in self.game.scene.triggers.iter().enumerate() {
            let When::Time(time) = trigger.when else { continue };
            let repeats = trigger.every.filter(|_| !trigger.once).map_or(0, |every| ((now - time) / every) as u64);
            let is_possible = now >= time && trigger.object.is_none_or(|object| self.state.props[object].id.is_some());
            if is_possible && self.state.fired[index] <= repeats {
                let count = (repeats - self.state.fired[index]).min(MOST_REPEATS - 1) + 1;
                self.state.fired[index] = repeats.saturating_add(1);
                self.due.extend((0..count).map(|_| (index, None)));
            }
        }
        for index in 0..self.state.props.len() {
            if self.state.props[index].is_doomed || self.game.scene.objects[index].fuse.is_some_and(|fuse| now >= fuse)
            {
                self.shatter(index, None)?;
            }
        }
        Ok(())
    }

    /// A structure of which nothing stands has shattered.
    fn note_fallen(&mut self) {
        for index in 0..self.state.props.len() {
            let (prop, world) = (&mut self.state.props[index], &self.game.world);
            if self.game.scene.objects[index].structure.is_some()
                && prop.id.take_if(|&mut id| world.object(id).is_none()).is_some()
            {
                self.raise(When::Shatter, index, None);
            }
        }
    }

    fn take_damage(&mut self) -> Result<(), Error> {
        let hits = Vec::from_iter(self.game.world.events().filter_map(|event| match event.kind {
            EventKind::Hit(hit) if hit.damage > 0 => Some((hit, event.position)),
            _ => None,
        }));
        for (hit, point) in hits {
            let is_hit = |prop: &super::state::PropState| prop.id.is_some() && prop.collider == Some(hit.collider);
            let Some(index) = self.state.props.iter().position(is_hit) else { continue };
            let Some(health) = self.game.scene.objects[index].health else { continue };
            let before = self.state.props[index].damage;
            self.state.props[index].damage = before.saturating_add(hit.damage).min(health);
            let is_fatal = before < health && self.state.props[index].damage == health;
            if is_fatal && !self.raise(When::Destroyed, index, Some(point)) {
                self.shatter(index, Some(point))?;
            }
        }
        Ok(())
    }

    /// Makes due the triggers that wait for this. Gives whether there were any.
    fn raise(&mut self, when: When, object: usize, struck: Option<[f32; 3]>) -> bool {
        let waiting = self.due.len();
        for (index, (trigger, fired)) in self.game.scene.triggers.iter().zip(&mut self.state.fired).enumerate() {
            if trigger.when == when && trigger.object == Some(object) && !(trigger.once && *fired > 0) {
                *fired = fired.saturating_add(1);
                self.due.push_back((index, struck));
            }
        }
        self.due.len() > waiting
    }

    fn shatter(&mut self, index: usize, struck: Option<[f32; 3]>) -> Result<(), Error> {
        let prop = &mut self.state.props[index];
        match prop.id.map(|id| self.game.world.explode(id, struck)) {
            None => {}
            Some(Err(Error::PoolFull { .. })) => prop.is_doomed = true,
            Some(Err(error)) => return Err(error),
            Some(Ok(launch)) => {
                (prop.id, prop.is_doomed) = (None, false);
                self.broken.push((index, launch));
                self.raise(When::Shatter, index, struck);
            }
        }
        Ok(())
    }

    /// It ends, as only a shattering makes more triggers due, and each object shatters once.
    fn fire_due(&mut self) -> Result<(), Error> {
        while let Some((index, struck)) = self.due.pop_front() {
            let trigger = self.game.scene.triggers[index].clone();
            if let Some((id, morph)) =
                trigger.object.and_then(|object| self.state.props[object].id).zip(trigger.morph.as_ref())
            {
                self.game.world.set_morph(id, morph)?;
            }
            for &object in &trigger.shatter {
                self.shatter(object, struck.filter(|_| trigger.object == Some(object)))?;
            }
            let sound = trigger.sound.as_ref().map(|cue| Effect::new(EffectDef::default().sound(cue))).transpose()?;
            for firing in trigger.effects.iter().chain(&sound.as_ref().map(Firing::new)) {
                self.fire(&trigger, firing)?;
            }
        }
        Ok(())
    }

    fn fire(&mut self, trigger: &Trigger, firing: &Firing) -> Result<(), Error> {
        let (now, space, place) = (self.now(), self.game.space, firing.at.or(trigger.at));
        let carrier = trigger.object.filter(|_| place.is_none());
        let (pose, middle) = match carrier.map(|index| &self.game.scene.objects[index]) {
            Some(prop) => (prop.pose(now), prop.body.extent().0),
            None => (Pose::new(wide(place.unwrap_or_default()), DVec3::ZERO), DVec3::ZERO),
        };
        let unit = if space.is_classic { 4096.0 } else { 1.0 };
        let mut def = EmitDef::default()
            .transform(space.pose(pose).transform([1.0; 3]))
            .offset(narrow(firing.offset.map_or(middle, wide) * space.scale))
            .toward(narrow(wide(firing.toward).normalize_or(DVec3::Y) * unit))
            .scale(firing.scale)
            .each_step(firing.each_step || (space.is_classic && firing.classic_each_step))
            .tag(trigger.object.map_or(0, |index| index as u64 + 1));
        def.target = firing.target.map(|target| space.point(wide(target)));
        let Some(pieces) = self.pieces_to_ride(trigger, firing) else {
            return self.start(firing, &def, carrier.filter(|&index| self.state.props[index].id.is_some()));
        };
        let def = def.offset([0.0; 3]);
        for piece in pieces {
            // What rides an earlier one may have filled the pool, and so retired it.
            if self.game.world.flight(piece).is_some() {
                self.start(firing, &def.clone().rides(piece), None)?;
            }
        }
        Ok(())
    }

    fn pieces_to_ride(&self, trigger: &Trigger, firing: &Firing) -> Option<Vec<FlightId>> {
        let is_wanted = firing.on_pieces > 0 && !self.game.space.is_classic;
        let &(_, launch) = self.broken.iter().find(|(object, _)| is_wanted && trigger.object == Some(*object))?;
        let own = self.game.world.flights().filter(|flight| flight.launch() == launch);
        let mut pieces = Vec::from_iter(own.map(|flight| (flight.half_size()[0], flight.id())));
        pieces.sort_by(|a, b| b.0.total_cmp(&a.0));
        Some(pieces.into_iter().map(|(_, id)| id).take(firing.on_pieces as usize).collect())
    }

    fn start(&mut self, firing: &Firing, def: &EmitDef, follows: Option<usize>) -> Result<(), Error> {
        let (now, launch) = (self.now(), self.game.world.emit(&firing.effect, def)?);
        if self.game.world.is_following(launch) && (follows.is_some() || firing.seconds.is_some()) {
            let stop_ms = firing.seconds.map_or(u64::MAX, |seconds| milliseconds(now + seconds));
            self.state.emitters.push(Emitter { launch, follows, stop_ms });
        }
        Ok(())
    }
}

fn milliseconds(seconds: f64) -> u64 {
    ((seconds + SLACK) * 1000.0) as u64
}
