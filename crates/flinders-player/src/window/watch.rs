//! Reloads a player when its files change.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use flinders_assets::Source;
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};

use crate::Player;

/// A change counts once it has stood this long, so that a file is not read half written.
const SETTLING: Duration = Duration::from_millis(100);
/// A mistake may be in a file that is not known yet, or not there yet, so it is tried again anyway.
const RETRY: Duration = Duration::from_secs(2);

pub(super) struct Watch {
    watcher: notify::Result<RecommendedWatcher>,
    events: Receiver<notify::Result<Event>>,
    files: BTreeSet<PathBuf>,
    reload_at: Option<Instant>,
}

impl Watch {
    pub(super) fn new(player: &mut Player) -> Self {
        let (sender, events) = channel();
        let mut watch =
            Self { watcher: notify::recommended_watcher(sender), events, files: BTreeSet::new(), reload_at: None };
        if let Err(error) = &watch.watcher {
            player.announce(&format!("Changed files will not be reloaded: {error}"));
        }
        watch.follow(player, Instant::now());
        watch
    }

    /// It is each file's folder that is watched, since editors save by putting a new file in its place.
    fn follow(&mut self, player: &Player, now: Instant) {
        self.files.extend(player.files().filter_map(|file| file.canonicalize().ok()));
        if let Ok(watcher) = &mut self.watcher {
            for folder in BTreeSet::<&Path>::from_iter(self.files.iter().filter_map(|file| file.parent())) {
                // One that has gone makes a mistake, which is tried again.
                let _ = watcher.watch(folder, RecursiveMode::NonRecursive);
            }
        }
        self.reload_at = player.mistake().map(|_| now + RETRY);
    }

    pub(super) fn poll(&mut self, player: &mut Player, now: Instant) {
        let changes = self.events.try_iter().flatten().filter(|event| !event.kind.is_access());
        if changes.filter(|event| event.paths.iter().any(|path| self.files.contains(path))).count() > 0 {
            self.reload_at = Some(now + SETTLING);
        } else if self.reload_at.is_some_and(|due| now >= due) {
            player.reload(&Source::disk());
            self.follow(player, Instant::now());
        }
    }
}
