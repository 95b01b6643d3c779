//! `flinders play`

use std::io::{self, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use flinders::Rules;
use flinders_assets::Source;
use flinders_player::{Error, FrameTimes, Kind, Player, Settings, run_in_window};
use serde_json::{Value, json};

use crate::simulate::{self, LookName, RulesName};
use crate::track_options::TrackOptions;

/// More threads than this take longer to start than they save.
const MOST_THREADS: usize = 8;

#[derive(clap::Args)]
#[command(after_help = "H lists the keys. A file that changes on the disk is reloaded.

Examples:
  flinders play
  flinders play toybox --rules classic --look psx
  flinders play barrel.glb
  flinders play my-effect.toml
  flinders play race
  flinders play circuit.csv --cars 4 --laps 1
  flinders play green --frames 1200 --json")]
pub(crate) struct Args {
    /// A scene, effect, model or track file; or dungeon, green, toybox, race or an effect's preset
    #[arg(value_name = "SCENE|MODEL|TRACK", default_value = "green")]
    what: PathBuf,
    /// What to play the file as [default: what it seems to be]
    #[arg(long = "as", value_enum)]
    kind: Option<KindName>,
    /// Which rules to follow [default: the scene's own, or modern]
    #[arg(long, value_enum)]
    rules: Option<RulesName>,
    /// Chooses the random streams
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = simulate::seed, allow_hyphen_values = true)]
    seed: u64,
    /// The style of the picture
    #[arg(long, value_enum, default_value = "fast")]
    look: LookName,
    /// The window's size [default: 960x600]
    #[arg(long, value_name = "WxH", value_parser = simulate::size, allow_hyphen_values = true)]
    size: Option<[u32; 2]>,
    /// Start paused
    #[arg(long)]
    paused: bool,
    /// Close after this many frames, and report how long they took
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    frames: Option<u64>,
    /// Print a summary as JSON on closing
    #[arg(long)]
    json: bool,
    /// How many cars race
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..=64))]
    #[arg(help_heading = "Racing")]
    cars: u32,
    /// How many laps
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..=100))]
    #[arg(help_heading = "Racing")]
    laps: u32,
    #[command(flatten, next_help_heading = "Racing")]
    track_options: TrackOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum KindName {
    Scene,
    Model,
    Track,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let mut player = Player::open(&Source::disk(), &args.what, &settings(&args))?;
    let times = match run_in_window(&mut player, args.frames, |line| eprintln!("{line}")) {
        Err(error @ Error::NoDisplay(_)) => bail!(
            "{error}\nWithout one, `flinders run green -o green.gif` plays a scene into a file. \
             `flinders shatter`, `effect` and `race` do that for a model, an effect and a track."
        ),
        outcome => outcome?,
    };
    if args.json {
        writeln!(io::stdout(), "{}", summary(&player, &times))?;
    } else if args.frames.is_some() {
        writeln!(io::stdout(), "{times}")?;
    }
    Ok(ExitCode::SUCCESS)
}

fn settings(args: &Args) -> Settings {
    let mut settings = Settings::default();
    settings.kind = args.kind.map(|name| match name {
        KindName::Scene => Kind::Scene,
        KindName::Model => Kind::Model,
        KindName::Track => Kind::Track,
    });
    settings.rules = args.rules.map(|name| if name == RulesName::Classic { Rules::classic() } else { Rules::modern() });
    settings.size = args.size.unwrap_or(settings.size);
    settings.threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(MOST_THREADS);
    (settings.seed, settings.look, settings.paused) = (args.seed, args.look.into(), args.paused);
    (settings.race.cars, settings.race.laps, settings.track) = (args.cars, args.laps, args.track_options.chosen());
    settings
}

fn summary(player: &Player, times: &FrameTimes) -> Value {
    let (world, round) = (player.world(), |value: f64| (value * 100.0).round() / 100.0);
    json!({
        "steps": world.steps(),
        "hash": format!("{:016x}", player.hash()),
        "flying": world.flight_count() - world.resting_count(),
        "resting": world.resting_count(),
        "collected": world.collected_count(),
        "frames": times.frames(),
        "fps": round(times.frames_a_second()),
        "frame_ms": { "median": round(times.milliseconds(0.5)), "p99": round(times.milliseconds(0.99)) },
        "resolution": round(times.resolution()),
    })
}
