//! The files that the page has mounted, and the player that plays them.

use std::collections::{BTreeMap, VecDeque};
use std::path::Path;
use std::sync::Arc;

use flinders_assets::Source;
use flinders_player::{Event, Player, Request, Settings};
use flinders_render::Camera;

use crate::Result;

pub(crate) struct Studio {
    pub files: BTreeMap<String, Arc<[u8]>>,
    pub aliases: BTreeMap<String, String>,
    settings: Settings,
    player: Option<Player>,
    first_camera: Option<Camera>,
    requests: VecDeque<Request>,
}

impl Default for Studio {
    fn default() -> Self {
        let mut settings = Settings::default();
        settings.embedded = true;
        let (files, aliases, player, first_camera, requests) = Default::default();
        Self { files, aliases, settings, player, first_camera, requests }
    }
}

impl Studio {
    pub(crate) fn source(&self) -> Source {
        let source = self.aliases.iter().fold(Source::memory(), |source, (name, path)| source.with_alias(name, path));
        self.files.iter().fold(source, |source, (path, bytes)| source.with_file(path, bytes.clone()))
    }

    pub(crate) fn player(&mut self) -> Option<&mut Player> {
        self.player.as_mut()
    }

    pub(crate) fn handle(&mut self, event: Event) {
        if let Event::Resized(size) = event {
            self.settings.size = size;
        }
        self.player.iter_mut().for_each(|player| player.handle(event));
    }

    /// If it fails nothing plays, so that one file is never seen under another's name.
    pub(crate) fn open(&mut self, path: &Path) -> Result<&Player> {
        (self.player, self.requests) = (None, VecDeque::new());
        let player = Player::open(&self.source(), path, &self.settings)?;
        self.first_camera = Some(player.camera());
        Ok(self.player.insert(player))
    }

    /// If it fails the last good version goes on.
    pub(crate) fn reload(&mut self) -> Result<&Player> {
        let (source, has_moved) = (self.source(), self.moved_camera().is_some());
        let player = self.player.as_mut().ok_or("nothing is open")?;
        let before = player.camera();
        player.reload(&source);
        if !has_moved || player.camera() != before {
            self.first_camera = Some(player.camera());
        }
        if let Some(mistake) = player.mistake().cloned() {
            // The reply carries it, so it is not sent again as a warning.
            player.take_requests();
            return Err(mistake.into());
        }
        Ok(player)
    }

    /// The camera, if it is no longer where the scene put it.
    pub(crate) fn moved_camera(&self) -> Option<Camera> {
        self.player.as_ref().map(Player::camera).filter(|&camera| Some(camera) != self.first_camera)
    }

    pub(crate) fn take_request(&mut self) -> Option<Request> {
        self.requests.extend(self.player.as_mut()?.take_requests());
        self.requests.pop_front()
    }
}
