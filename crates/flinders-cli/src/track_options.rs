//! The options of every command that reads a track.

use std::path::Path;

use flinders_assets::{Source, TrackFile};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Difficulty {
    #[default]
    Easy,
    Medium,
    Hard,
}

#[derive(clap::Args)]
pub(crate) struct TrackOptions {
    /// Use a POD circuit's reverse direction
    #[arg(long)]
    reverse: bool,
    /// Which of a POD circuit's sets of paths to use
    #[arg(long, value_enum, default_value_t)]
    difficulty: Difficulty,
    #[command(flatten)]
    pub model: crate::model_options::ModelOptions,
}

impl TrackOptions {
    pub(crate) fn read(&self, path: &Path) -> Result<TrackFile, flinders_assets::Error> {
        TrackFile::read(&Source::disk(), path, &self.chosen())
    }

    pub(crate) fn chosen(&self) -> flinders_assets::CircuitDef {
        let difficulty = match self.difficulty {
            Difficulty::Easy => flinders_assets::Difficulty::Easy,
            Difficulty::Medium => flinders_assets::Difficulty::Medium,
            Difficulty::Hard => flinders_assets::Difficulty::Hard,
        };
        let mut def = flinders_assets::CircuitDef::default().reverse(self.reverse).difficulty(difficulty);
        def.up = self.model.up();
        def
    }
}
