//! Puts the picture together: the view, what is written over it, and the toolbar.

use flinders_render::{Picture, Sky};
use flinders_scene::Game;

use super::Player;
use crate::Kind;
use crate::aim::Aim;
use crate::hud::{self, Canvas, Transport};
use crate::play::Play;

/// How long the first words of advice stay.
const HINT_SECONDS: f64 = 7.0;
/// The reconstruction is seen by moonlight, against which its pale outlines stand out.
const NIGHT: Sky = Sky::new([10, 14, 34], [30, 44, 78], [[46, 66, 104], [41, 59, 95]]);
const MOONLIT: [f32; 4] = [0.3, 0.38, 0.66, 1.0];

impl Player {
    /// The whole picture, which is opaque.
    pub fn draw(&mut self) -> &Picture {
        let aim = self.aim();
        self.draw_view(aim.as_ref());
        let shown = self.view.pixels().len().min(self.screen.pixels().len());
        self.screen.pixels_mut()[..shown].copy_from_slice(&self.view.pixels()[..shown]);

        let (toolbar, transport, camera, banner) = (self.toolbar(), self.transport(), self.camera(), self.banner());
        let mut canvas = Canvas::new(&mut self.screen, self.view.size());
        if let Some(game) = self.timeline.now().game() {
            if game.is_reconstructing() {
                hud::wrecks(&mut canvas, game);
            } else {
                hud::fuses(&mut canvas, game, &camera);
                self.notices.draw_pop_ups(&mut canvas, &camera);
            }
            hud::counts(&mut canvas, game.world());
        }
        if let Some((aim, pointer)) = aim.zip(self.controls.pointer) {
            hud::tip(&mut canvas, pointer, &aim.label);
        }
        banner.inspect(|(heading, detail)| hud::banner(&mut canvas, heading, detail));
        self.notices.draw(&mut canvas, self.content.kind == Kind::Track);
        if let Some(mistake) = self.mistake.as_ref().filter(|_| !self.settings.embedded) {
            hud::mistake(&mut canvas, &mistake.to_string());
        }
        if self.shows_help {
            hud::help(&mut canvas, self.content.kind == Kind::Track, !self.content.morphs.is_empty());
        }
        toolbar.inspect(|toolbar| toolbar.draw(&mut canvas, &transport, self.controls.pointer));
        self.is_stale = false;
        &self.screen
    }

    /// Has the fast look draw the view at a share of its width and height, and enlarge it. Words stay sharp.
    pub fn set_resolution(&mut self, share: f32) {
        self.renderer.set_resolution(share);
    }

    pub(super) fn draw_view(&mut self, aim: Option<&Aim>) {
        let (now, camera, fraction) = (self.timeline.now(), self.camera(), self.fraction());
        now.draw_between(fraction, &mut self.list);
        aim.inspect(|aim| aim.highlight(&mut self.list.meshes));
        let mut stage = self.content.stage;
        if let Some(game) = now.game().filter(|game| game.is_reconstructing()) {
            stage.sky = Some(NIGHT);
            self.list.meshes.iter_mut().rev().take(game.scenery().len()).for_each(|drawn| drawn.tint = MOONLIT);
        }
        self.renderer.render(&mut self.list, &camera, &stage, &mut self.view);
        if let Play::Race(race) = now {
            race.display().draw(&mut self.view);
        }
    }

    /// The state of time, for a host that has buttons of its own.
    pub fn transport(&self) -> Transport {
        let (step, (first, last)) = (self.timeline.step(), self.timeline.span().into_inner());
        Transport {
            is_running: self.is_running(),
            is_reconstructing: self.timeline.now().is_reconstructing(),
            shows_help: self.shows_help,
            is_steered: self.content.kind == Kind::Track || self.timeline.now().walker().is_some(),
            slowness: self.slowness,
            share: if first == last { 0.0 } else { (step - first) as f32 / (last - first) as f32 },
            seconds: step as f64 / f64::from(self.timeline.step_rate()),
        }
    }

    /// The state that it is in, or advice: a heading, and a line under that.
    fn banner(&self) -> Option<(&'static str, String)> {
        let (now, is_early) = (self.timeline.now(), self.transport().seconds < HINT_SECONDS);
        let is_smashed = |game: &Game| game.objects().all(|object| !object.is_standing);
        let advice = match (self.content.kind, now.game()) {
            (_, Some(game)) if game.is_reconstructing() => {
                let is_empty = game.world().wrecks().next().is_none();
                let detail = if is_empty { "Nothing collectable has exploded yet" } else { "R goes back to the world" };
                return Some(("RECONSTRUCTION", detail.into()));
            }
            _ if self.is_paused && self.settings.embedded => return None,
            _ if self.is_paused => return Some(("PAUSED", self.moment())),
            (Kind::Model, Some(game)) if is_smashed(game) => "N makes it whole again",
            (Kind::Model, _) => "Click it to smash it",
            _ if !is_early => return None,
            (Kind::Track, _) => "Arrows drive",
            _ if now.walker().is_some() => "Arrows walk",
            (_, Some(game)) if game.objects().any(|object| object.prop.explosive) => "Click a shape",
            _ => "Drag to look",
        };
        // A host's own buttons may have no keyboard behind them.
        let has_keys = !self.settings.embedded && self.content.kind != Kind::Model;
        Some(("", format!("{advice}{}", if has_keys { ", H for help" } else { "" })))
    }
}
