//! The keyboard and the pointer.

use flinders_demo::RaceControls;
use glam::{Vec2, Vec3};

use super::{Action, Player};
use crate::aim::Aim;
use crate::play::Turn;
use crate::{Button, Event, Key, Kind};

/// A press that moves farther than this many pixels is a drag, and not a click.
const DRAG_PIXELS: f32 = 5.0;
/// Radians for a drag across the picture's height.
const DRAG_TURN: f32 = 2.6;
/// A press this far from the middle, as a share of the picture's width, steers a car as hard as it can be.
const FULL_LOCK: f32 = 0.3;
/// Radians a second.
const KEY_TURN: f32 = 1.6;
/// Lengths of the distance to the camera's target, each second.
const KEY_TRAVEL: f32 = 0.7;

#[derive(Default)]
pub(super) struct Controls {
    held: Vec<Key>,
    /// Pressed since the last frame, so that even the shortest tap counts.
    tapped: Vec<Key>,
    pub pointer: Option<Vec2>,
    press: Option<(Button, Press)>,
}

/// What a button that is down is doing.
#[derive(Clone, Copy, PartialEq)]
enum Press {
    Click(Vec2),
    Drag,
    Drive,
    Scrub,
    Spent,
}

impl Controls {
    fn is_down(&self, key: Key) -> bool {
        self.held.contains(&key) || self.tapped.contains(&key)
    }

    fn axis(&self, less: &[Key], more: &[Key]) -> f32 {
        let any = |keys: &[Key]| f32::from(keys.iter().any(|&key| self.is_down(key)));
        any(more) - any(less)
    }

    /// To the right, and ahead.
    fn stick(&self) -> Vec2 {
        let [w, a, s, d] = ['w', 'a', 's', 'd'].map(Key::Character);
        Vec2::new(self.axis(&[a, Key::Left], &[d, Key::Right]), self.axis(&[s, Key::Down], &[w, Key::Up]))
    }

    pub(super) fn is_rewinding(&self) -> bool {
        self.is_down(Key::Backspace)
    }

    pub(super) fn end_frame(&mut self) {
        self.tapped.clear();
    }
}

impl Player {
    /// Takes in something that the user did.
    pub fn handle(&mut self, event: Event) {
        self.is_stale = true;
        match event {
            Event::KeyDown(key) => self.press_key(key),
            Event::KeyUp(key) => self.controls.held.retain(|&held| held != key),
            Event::PointerMoved(pixel) if Vec2::from(pixel).is_finite() => self.move_pointer(pixel.into()),
            Event::PointerLeft if self.controls.press.is_none() => self.controls.pointer = None,
            Event::ButtonDown(button) if self.controls.press.is_none() => self.press_button(button),
            Event::ButtonUp(button) => self.release_button(button),
            Event::Wheel(notches) if notches.is_finite() => self.orbit.zoom(notches),
            Event::Scrub(share) if share.is_finite() => self.scrub(share),
            Event::Resized(size) if size != self.screen.size() => self.resize(size),
            Event::FocusLost => self.controls = Controls { pointer: self.controls.pointer, ..Controls::default() },
            _ => {}
        }
    }

    fn press_key(&mut self, key: Key) {
        let (is_new, action) = (!self.controls.held.contains(&key), Action::of(key));
        // Shift may change what a key means before it comes up, so a sign is never taken to be held.
        if is_new && !matches!(key, Key::Character(sign) if sign.is_ascii_punctuation()) {
            self.controls.held.push(key);
            self.controls.tapped.push(key);
        }
        if let Some(action) = action.filter(|action| is_new || action.repeats()) {
            self.act(action);
        }
    }

    fn press_button(&mut self, button: Button) {
        let Some(pointer) = self.controls.pointer else { return };
        let toolbar = self.toolbar().filter(|toolbar| pointer.y >= toolbar.top() as f32);
        let press = match toolbar.as_ref().and_then(|toolbar| toolbar.action_at(pointer)) {
            _ if button != Button::Left => Press::Drag,
            Some(action) => {
                self.act(action);
                Press::Spent
            }
            None if toolbar.as_ref().is_some_and(|toolbar| toolbar.is_on_track(pointer)) => Press::Scrub,
            None if toolbar.is_some() || std::mem::take(&mut self.shows_help) => Press::Spent,
            None if self.content.kind == Kind::Track => Press::Drive,
            None => Press::Click(pointer),
        };
        self.controls.press = Some((button, press));
        self.move_pointer(pointer);
    }

    fn release_button(&mut self, button: Button) {
        if let Some((_, Press::Click(_))) = self.controls.press.take_if(|(pressed, _)| *pressed == button) {
            self.click();
        }
    }

    fn move_pointer(&mut self, pointer: Vec2) {
        let before = self.controls.pointer.replace(pointer).unwrap_or(pointer);
        let by = ((pointer - before) / self.view.size()[1] as f32).clamp(Vec2::splat(-10.0), Vec2::splat(10.0));
        match self.controls.press {
            Some((button, Press::Click(start))) if start.distance(pointer) > DRAG_PIXELS => {
                self.controls.press = Some((button, Press::Drag));
                self.orbit.turn(by * DRAG_TURN);
            }
            Some((Button::Left, Press::Drag)) => self.orbit.turn(by * DRAG_TURN),
            Some((_, Press::Drag)) => self.orbit.pan(by),
            Some((_, Press::Scrub)) => {
                if let Some(toolbar) = self.toolbar() {
                    self.scrub(toolbar.share_at(pointer));
                }
            }
            _ => {}
        }
    }

    fn scrub(&mut self, share: f32) {
        let (first, last) = self.timeline.span().into_inner();
        self.seek(first + ((last - first) as f32 * share.clamp(0.0, 1.0)).round() as u64);
    }

    /// What the pointer is on, if a click could reach the world.
    pub(super) fn aim(&self) -> Option<Aim> {
        let is_free = !self.shows_help && matches!(self.controls.press, None | Some((_, Press::Click(_))));
        let pointer = self.controls.pointer.filter(|pointer| is_free && pointer.y < self.view.size()[1] as f32)?;
        let game = self.timeline.now().game().filter(|game| !game.is_reconstructing())?;
        Aim::find(game, &self.camera(), pointer, self.view.size())
    }

    /// What the keys and the button that are down ask of the next step.
    pub(super) fn turn(&self) -> Turn {
        let stick = match (self.controls.press, self.controls.pointer) {
            (Some((_, Press::Drive)), Some(pointer)) => {
                let across = pointer.x / self.view.size()[0] as f32 - 0.5;
                Vec2::new((across / FULL_LOCK).clamp(-1.0, 1.0), 1.0)
            }
            _ => self.controls.stick(),
        };
        let walk = self.orbit.on_ground(stick.normalize_or_zero());
        Turn { walk, drive: RaceControls::new(stick.y, stick.x, false), ..Turn::default() }
    }

    /// Gives whether it moved.
    pub(super) fn move_camera(&mut self, seconds: f32) -> bool {
        let (before, controls, letter) = (self.orbit, &self.controls, Key::Character);
        let is_walking = self.is_running() && self.timeline.now().walker().is_some();
        let level = if is_walking { Vec3::ZERO } else { self.orbit.on_ground(controls.stick().normalize_or_zero()) };
        let rise = controls.axis(&[Key::PageDown], &[Key::PageUp]) / 2.0;
        self.orbit.travel((level + Vec3::Y * rise) * KEY_TRAVEL * seconds);
        let turn = controls.axis(&[letter('q')], &[letter('e')]);
        if turn != 0.0 {
            self.orbit.turn(Vec2::X * turn * KEY_TURN * seconds);
        }
        self.orbit != before
    }
}
