//! What keys and buttons do.

use flinders_assets::{Saved, png_bytes};
use flinders_render::Look;

use super::{Player, home};
use crate::content::stem;
use crate::play::{Play, Turn};
use crate::{Key, Kind, Request};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Restart,
    StepBack,
    Pause,
    Step,
    Slow,
    Reconstruct,
    PutBack,
    Help,
    Look,
    Centre,
    Morph,
    SavePicture,
    SaveReplay,
    Leave,
}

impl Action {
    pub(super) fn of(key: Key) -> Option<Self> {
        Some(match key {
            Key::Character('n') => Self::Restart,
            Key::Character(',') => Self::StepBack,
            Key::Character(' ') => Self::Pause,
            Key::Character('.') => Self::Step,
            Key::Character('t') => Self::Slow,
            Key::Character('r') => Self::Reconstruct,
            Key::Enter => Self::PutBack,
            Key::Character('h' | '?') => Self::Help,
            Key::Character('l') => Self::Look,
            Key::Character('c') => Self::Centre,
            Key::Character('m') => Self::Morph,
            Key::Character('p') => Self::SavePicture,
            Key::Character('v') => Self::SaveReplay,
            Key::Escape => Self::Leave,
            _ => return None,
        })
    }

    /// Whether it goes on while its key is held.
    pub(super) fn repeats(self) -> bool {
        matches!(self, Self::Step | Self::StepBack)
    }
}

impl Player {
    pub(super) fn act(&mut self, action: Action) {
        let is_reconstructing = self.timeline.now().is_reconstructing();
        match action {
            Action::Restart => self.restart(),
            Action::StepBack => self.seek(self.timeline.step().saturating_sub(1)),
            Action::Pause if is_reconstructing => {
                self.timeline.set_reconstructing(false);
                self.is_paused = false;
            }
            Action::Pause => self.is_paused ^= true,
            Action::Step => self.single_step(),
            Action::Slow => self.slowness = if self.slowness < 16 { self.slowness * 4 } else { 1 },
            Action::Reconstruct => self.timeline.set_reconstructing(!is_reconstructing),
            Action::PutBack if self.content.kind == Kind::Track => {
                let mut turn = self.turn();
                turn.drive.put_back = true;
                self.step(turn);
            }
            Action::PutBack => {}
            Action::Help => self.shows_help ^= true,
            Action::Look => self.next_look(),
            Action::Centre => self.orbit = home(&self.content),
            Action::Morph => self.next_morph(),
            Action::SavePicture => self.save("png", Self::photograph),
            Action::SaveReplay => self.save("freplay", Self::replay),
            Action::Leave if self.shows_help => self.shows_help = false,
            Action::Leave if is_reconstructing => self.timeline.set_reconstructing(false),
            Action::Leave => self.requests.push(Request::Quit),
        }
    }

    /// After a rewind it follows the future that there was. The reconstruction stands still.
    fn single_step(&mut self) {
        if self.timeline.step() < *self.timeline.span().end() {
            self.seek(self.timeline.step() + 1);
        } else if !self.timeline.now().is_reconstructing() {
            self.is_paused = true;
            self.step(self.turn());
        }
    }

    /// Takes a step at once, so that a click is answered even when time is slow or stopped.
    pub(super) fn click(&mut self) {
        if let Some(aim) = self.aim().filter(|aim| aim.is_live) {
            self.step(Turn { click: Some(aim.ray), ..self.turn() });
        }
    }

    fn next_look(&mut self) {
        let (look, name) = match self.renderer.look() {
            Look::Fast => (Look::Smooth, "Look: smooth"),
            Look::Smooth => (Look::Psx, "Look: PlayStation"),
            _ => (Look::Fast, "Look: fast"),
        };
        self.renderer.set_look(look);
        self.announce(name);
    }

    fn next_morph(&mut self) {
        let (Play::Scene(game, _), morphs @ [_, ..]) = (&mut self.content.start, &mut self.content.morphs[..]) else {
            return;
        };
        morphs.rotate_left(1);
        let object = game.world().objects().next().map(|object| object.id);
        let outcome = object.map_or(Ok(()), |object| game.world_mut().set_morph(object, &morphs[0].1));
        match outcome {
            Ok(()) => self.notices.announce(&format!("Morph: {}", morphs[0].0)),
            Err(cause) => self.warn(format!("{}: {cause}", self.content.path.display())),
        }
        self.restart();
    }

    fn save(&mut self, extension: &str, make: fn(&mut Self) -> Result<Vec<u8>, String>) {
        let name = format!("{}.{extension}", stem(&self.content.path));
        match make(self) {
            Ok(bytes) => self.requests.push(Request::Save { name, bytes }),
            Err(cause) => self.warn(format!("{name}: {cause}")),
        }
    }

    /// The view as a PNG, with smooth edges and nothing over it.
    fn photograph(&mut self) -> Result<Vec<u8>, String> {
        let look = self.renderer.look();
        self.renderer.set_look(if look == Look::Fast { Look::Smooth } else { look });
        self.draw_view(None);
        self.renderer.set_look(look);
        png_bytes(self.view.size(), self.view.rgba()).map_err(|error| error.to_string())
    }

    fn replay(&mut self) -> Result<Vec<u8>, String> {
        let replay = self.timeline.replay().ok_or("it could not be recorded")?;
        Saved::from(replay).to_bytes().map_err(|error| error.to_string())
    }
}
