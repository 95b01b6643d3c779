//! The buttons and the rewind bar, under the view.

use glam::{IVec2, Vec2, ivec2};

use super::canvas::{self, Canvas, text_size};
use super::{Colour, DARK, GOLD, GREY, PANEL, SLATE, WHITE};
use crate::player::Action;

const HEIGHT: i32 = 24;
const MARGIN: i32 = 4;
const BUTTON_HEIGHT: i32 = 17;
const CLOCK_WIDTH: i32 = 46;
const LIT: Colour = [74, 92, 150, 255];
const CHOSEN: Colour = [196, 122, 24, 255];

const RESTART: [u8; 7] = [0x1d, 0x23, 0x47, 0x40, 0x41, 0x22, 0x1c];
const STEP_BACK: [u8; 7] = [0x41, 0x43, 0x47, 0x4f, 0x47, 0x43, 0x41];
const PAUSE: [u8; 7] = [0x36; 7];
const PLAY: [u8; 7] = [0x20, 0x38, 0x3e, 0x3f, 0x3e, 0x38, 0x20];
const STEP: [u8; 7] = [0x41, 0x61, 0x71, 0x79, 0x71, 0x61, 0x41];

/// What the toolbar shows, or a host's own buttons.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transport {
    /// Whether time is passing.
    pub is_running: bool,
    /// Whether the reconstruction is shown in place of the world.
    pub is_reconstructing: bool,
    /// Whether the list of keys is shown.
    pub shows_help: bool,
    /// Whether the arrows drive a car or walk a figure, and do not just move the camera.
    pub is_steered: bool,
    /// Time runs this many times slower.
    pub slowness: u32,
    /// Where the present is on the rewind bar, from 0 to 1.
    pub share: f32,
    /// Since the round began.
    pub seconds: f64,
}

/// Where its parts are, in dots.
pub(crate) struct Toolbar {
    dot: i32,
    top: i32,
    /// Each with its left edge and its width.
    buttons: [(Action, i32, i32); 7],
    /// The rewind bar's ends.
    track: [i32; 2],
}

impl Toolbar {
    pub(crate) fn new(screen: [u32; 2], is_race: bool) -> Self {
        let dot = canvas::dot(screen);
        let [width, height] = screen.map(|side| side as i32 / dot);
        let main = if is_race { Action::PutBack } else { Action::Reconstruct };
        let buttons = [
            (Action::Restart, MARGIN, 17),
            (Action::StepBack, MARGIN + 21, 17),
            (Action::Pause, MARGIN + 40, 21),
            (Action::Step, MARGIN + 63, 17),
            (Action::Slow, MARGIN + 84, 31),
            (main, width - MARGIN - 98, 77),
            (Action::Help, width - MARGIN - 17, 17),
        ];
        let start = MARGIN + 123;
        Self { dot, top: height - HEIGHT, buttons, track: [start, (buttons[5].1 - CLOCK_WIDTH - 6).max(start + 1)] }
    }

    /// Its first row of pixels.
    pub(crate) fn top(&self) -> i32 {
        self.top * self.dot
    }

    fn covers(&self, pixel: Vec2, left: i32, right: i32) -> bool {
        pixel.y >= self.top() as f32 && (left as f32..right as f32).contains(&(pixel.x / self.dot as f32))
    }

    pub(crate) fn action_at(&self, pixel: Vec2) -> Option<Action> {
        self.buttons.iter().find(|(_, left, width)| self.covers(pixel, *left, left + width)).map(|button| button.0)
    }

    pub(crate) fn is_on_track(&self, pixel: Vec2) -> bool {
        self.covers(pixel, self.track[0] - MARGIN, self.track[1] + MARGIN)
    }

    /// How far along the rewind bar a pixel is, from 0 to 1.
    pub(crate) fn share_at(&self, pixel: Vec2) -> f32 {
        let [start, end] = self.track.map(|dots| (dots * self.dot) as f32);
        ((pixel.x - start) / (end - start)).clamp(0.0, 1.0)
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas<'_>, transport: &Transport, pointer: Option<Vec2>) {
        // One dot more covers the pixels that make no whole dot.
        canvas.fill(ivec2(0, self.top), ivec2(canvas.size.x, HEIGHT) + 1, DARK);
        canvas.fill(ivec2(0, self.top), ivec2(canvas.size.x + 1, 1), SLATE);
        self.draw_track(canvas, transport);
        let hovered = pointer.and_then(|pixel| self.action_at(pixel));
        for (action, left, width) in self.buttons {
            let (corner, size) = (ivec2(left, self.top + MARGIN), ivec2(width, BUTTON_HEIGHT));
            let (face, is_on, tip) = transport.button(action);
            let plate = if hovered == Some(action) { LIT } else { SLATE };
            canvas.plate(corner, size, if is_on { CHOSEN } else { plate });
            match face {
                Face::Icon(rows) => canvas.icon(corner + (size - 7) / 2, rows, WHITE),
                Face::Words(words) => canvas.text(corner + (size - text_size(words)) / 2, words, WHITE),
            }
            if hovered == Some(action) {
                let half = text_size(tip).x / 2 + 7;
                canvas.label(
                    ivec2((left + width / 2).max(half).min(canvas.size.x - half), self.top - 17),
                    tip,
                    WHITE,
                    PANEL,
                );
            }
        }
    }

    fn draw_track(&self, canvas: &mut Canvas<'_>, transport: &Transport) {
        let (corner, length) = (ivec2(self.track[0], self.top + 11), self.track[1] - self.track[0]);
        let done = (length as f32 * transport.share) as i32;
        canvas.fill(corner, ivec2(length, 3), SLATE);
        canvas.fill(corner, ivec2(done, 3), GOLD);
        canvas.plate(corner + ivec2(done - 2, -4), ivec2(5, 11), WHITE);
        let tenths = (transport.seconds * 10.0) as u64;
        let clock = format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10);
        canvas.text(corner + IVec2::new(length + CLOCK_WIDTH - text_size(&clock).x, -2), &clock, GREY);
    }
}

enum Face {
    Icon([u8; 7]),
    Words(&'static str),
}

impl Transport {
    /// What a button shows, whether it is switched on, and what it says when pointed at.
    fn button(&self, action: Action) -> (Face, bool, &'static str) {
        match action {
            Action::Restart => (Face::Icon(RESTART), false, "New round: N"),
            Action::StepBack => (Face::Icon(STEP_BACK), false, "Step back: comma"),
            Action::Pause if self.is_running => (Face::Icon(PAUSE), false, "Pause: space"),
            Action::Pause => (Face::Icon(PLAY), !self.is_reconstructing, "Play: space"),
            Action::Step => (Face::Icon(STEP), false, "Step: full stop"),
            Action::Slow => {
                let speed = ["1x", "1/4", "1/16"][self.slowness.ilog(4) as usize];
                (Face::Words(speed), self.slowness > 1, "Slow motion: T")
            }
            Action::Reconstruct if self.is_reconstructing => (Face::Words("Resume"), true, "Back to the world: R"),
            Action::Reconstruct => (Face::Words("Reconstruct"), false, "See what is collected: R"),
            Action::PutBack => (Face::Words("Put back"), false, "Back on the track: Enter"),
            _ => (Face::Words("?"), self.shows_help, "Help: H"),
        }
    }
}
