//! `flinders race`: computer cars on a track.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use flinders::track::Race;
use flinders_demo::{DemoRace, DemoRaceDef, built_in_track};
use flinders_player::{ComputerRace, Plan, Run};
use serde_json::{Value, json};

use crate::simulate::{Options, Summary};
use crate::track_options::TrackOptions;

/// Of each car in the bare demo, which is there to show a crash.
const DEMO_MISHAPS: u32 = 2;

const EXAMPLES: &str = "The whole race is run, but without --seconds only its first 17 seconds are filmed.

Examples:
  flinders race
  flinders race circuit.csv --cars 8 --laps 2 --mishaps 3 --json
  flinders race circuit.toml --rules classic --seconds 40 -o race.gif";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A centre line in CSV, a model with lines, TOML, or POD's BL3 or BL4 [default: a built-in track]
    track: Option<PathBuf>,
    /// How many cars race
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..=64))]
    cars: u32,
    /// How many laps
    #[arg(long, value_name = "N", default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..=100))]
    laps: u32,
    /// Throw each car off the track or on to its roof this many times
    /// [default: 0 with a track, --json or --trace, and otherwise 2]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(0..=100))]
    mishaps: Option<u32>,
    #[command(flatten)]
    track_options: TrackOptions,
    #[command(flatten)]
    options: Options,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let (mut def, mut inputs) = (DemoRaceDef::default(), Vec::new());
    let is_bare_demo = args.track.is_none() && !args.options.json && args.options.trace.is_none();
    (def.cars, def.laps) = (args.cars, args.laps);
    def.mishaps = args.mishaps.unwrap_or(if is_bare_demo { DEMO_MISHAPS } else { 0 });
    (def.seed, def.classic) = (args.options.seed, args.options.is_classic());
    let demo = match &args.track {
        None => DemoRace::new(&built_in_track(), &def)?,
        Some(path) => {
            let file = args.track_options.read(path)?;
            crate::warn(&file.warnings);
            if let [first, rest @ ..] = &file.track.problems()[..] {
                let more =
                    if rest.is_empty() { String::new() } else { format!(" (`inspect` lists {} more)", rest.len()) };
                eprintln!("warning: {}: {first}{more}", path.display());
            }
            if !file.track.is_circuit() && args.laps > 1 {
                eprintln!("warning: {}: it is not a circuit, so the race is one run to its end", path.display());
            }
            (def.model, inputs) = (file.model, file.files);
            DemoRace::new(&file.track, &def).with_context(|| path.display().to_string())?
        }
    };
    let mut plan = Plan::for_race("race", &demo);
    plan.inputs = inputs;
    let mut run = Run::new(ComputerRace::new(demo));
    let code = args.options.run(&mut run, plan, |run| Summary {
        fields: fields(&run.simulation.demo),
        words: table(run.simulation.demo.race()),
    })?;
    let demo = run.simulation.demo;
    if !demo.is_over() && demo.race().seconds() + 1.0 >= demo.time_limit() {
        eprintln!("warning: the race was stopped at its time limit, as some cars cannot get round this track");
    }
    Ok(code)
}

fn fields(demo: &DemoRace) -> Value {
    let round = |value: f64| (value * 1000.0).round() / 1000.0;
    let cars = demo.statuses().map(|car| {
        json!({
            "laps": car.laps,
            "put_backs": car.put_backs,
            "finished": car.finished.is_some(),
            "position": car.position,
            "time": car.finished.map(round),
            "best_lap": car.best_lap.map(round),
            "damage": round(car.damage.overall().into()),
        })
    });
    json!({ "cars": cars.collect::<Value>() })
}

fn table(race: &Race) -> String {
    let time = |seconds: Option<f64>| seconds.map_or("-".into(), |seconds| format!("{seconds:.2}"));
    let mut table = "place  car  laps     time  best lap  put back  damage".to_owned();
    for (index, car) in race.order().iter().filter_map(|&index| Some((index, race.status(index)?))) {
        let (finished, best, damage) = (time(car.finished), time(car.best_lap), car.damage.overall() * 100.0);
        let (position, laps, put_backs) = (car.position, car.laps, car.put_backs);
        table += &format!("\n{position:5} {index:4} {laps:5} {finished:>8} {best:>9} {put_backs:9} {damage:6.0}%");
    }
    table
}
