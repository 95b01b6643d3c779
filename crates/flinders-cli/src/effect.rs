//! `flinders effect`

mod showing;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use flinders::{ColliderDef, DrawMesh, EmitDef, Rules, Transform, World, WorldDef};
use flinders_assets::{EffectFile, Preview};
use flinders_player::{Plan, Run};
use flinders_render::{Floor, Framing};
use serde_json::json;

use crate::simulate::{self, Options, Summary};
use showing::Showing;

/// An effect with no end is shown for this long.
const LONGEST_SECONDS: f64 = 6.0;
const CLASSIC_METRE: f32 = 1024.0;
/// From here on an `f32` may have rounded a whole number.
const LEAST_INEXACT: f32 = 16_777_216.0;
/// The metres from a classic effect down to its floor. Its sprites are large.
const CLASSIC_HEIGHT: f32 = 1.0;
/// How long a classic effect that its game fires in every frame is shown firing.
const CLASSIC_SECONDS: f32 = 1.0;
/// Classic flights are so fast that the camera lets them go, at this many times their greatest half size.
const CLASSIC_REACH: f32 = 4.5;
/// The least and the most metres that this may come to.
const CLASSIC_REACHES: [f32; 2] = [1.5, 6.0];

#[derive(clap::Args)]
#[command(
    after_help = "The presets are flame, explosion, burst, debris, splat, toy-bits, sparks, blood, bullet-hole, slash, rocket,
rain, torch and whirlwind.

Examples:
  flinders effect flame -o flame.gif
  flinders effect sparks --print > mine.toml
  flinders effect mine.toml --toward 1,1,0 --seconds 2
  flinders effect debris --rules classic --dt 10,10,15 --trace -"
)]
pub(crate) struct Args {
    /// A preset, or an effect file
    #[arg(value_name = "NAME|FILE", required_unless_present = "schema")]
    effect: Option<PathBuf>,
    /// Where it is fired [default: 0,0,0]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = simulate::point)]
    at: Option<[f32; 3]>,
    /// The direction that it is fired in; under classic rules taken as given, in 4096ths [default: its [preview]'s, or up]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = simulate::point)]
    toward: Option<[f32; 3]>,
    /// The height of the floor [default: its [preview]'s, or 0.6 m under the effect. Under classic rules, only a
    /// run that just makes pictures has one]
    #[arg(long, value_name = "Y", allow_hyphen_values = true)]
    floor: Option<f32>,
    /// Give it nothing to hit: no floor and no wall
    #[arg(long, conflicts_with = "floor")]
    no_floor: bool,
    /// Fire its bursts in every step, as the original game fires its flame
    #[arg(long)]
    each_step: bool,
    /// Print the preset's TOML, as a starting point
    #[arg(long)]
    print: bool,
    /// Print the JSON Schema of effect files
    #[arg(long, exclusive = true)]
    schema: bool,
    #[command(flatten)]
    options: Options,
}

/// Prints the built-in file of a name.
pub(crate) fn print_built_in(
    name: &str,
    files: impl Iterator<Item = (&'static str, &'static str)>,
) -> Result<ExitCode> {
    let (names, texts): (Vec<_>, Vec<_>) = files.unzip();
    let Some(index) = names.iter().position(|known| *known == name) else {
        bail!("{name} is not built in: --print takes one of {}", names.join(", "));
    };
    print(texts[index])
}

pub(crate) fn print(text: &str) -> Result<ExitCode> {
    io::stdout().write_all(text.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let Some(path) = &args.effect else { return print(&EffectFile::schema()) };
    let name = path.display().to_string();
    if args.print {
        return print_built_in(&name, EffectFile::presets());
    }
    let file = EffectFile::load(path)?;
    crate::warn(&file.warnings);

    let (is_classic, at) = (args.options.is_classic(), args.at.unwrap_or_default());
    if is_classic && at.iter().any(|coordinate| coordinate.abs() >= LEAST_INEXACT) {
        bail!("--at: under classic rules a coordinate must be within ±{}", LEAST_INEXACT - 1.0);
    }
    let (rules, metre) = if is_classic { (Rules::classic(), CLASSIC_METRE) } else { (Rules::modern(), 1.0) };
    let origin = if is_classic { [0.0; 3] } else { at };
    let mut world = World::new(&WorldDef::default().rules(rules).seed(args.options.seed).origin(origin))?;
    let mut plan = Plan::new(path.file_stem().unwrap_or_default().to_string_lossy(), LONGEST_SECONDS);
    let preview = if is_classic { classic_preview(&args, &file.preview) } else { file.preview };
    // A port compares classic numbers with the original's, which a floor of ours would change.
    let has_floor = !args.no_floor && (!is_classic || only_shows(&args.options));
    let foot = [at[0], args.floor.unwrap_or(at[1] - preview.height * metre * world.rules().up()[1]), at[2]];
    if has_floor || args.floor.is_some() {
        world.add_collider(&ColliderDef::floor(foot[1])).context("--floor")?;
        plan.stage.floor = Some(Floor::new(foot, 0.5 * metre).reach(5.0 * metre));
    }
    if let Some(wall) = preview.wall.as_ref().filter(|_| has_floor) {
        world.add_collider(&ColliderDef::mesh(wall).position(foot))?;
        plan.scenery.push(DrawMesh::new(wall, Transform::at(foot)));
    }
    let around = |metres: f32| [-metres, metres].map(|reach| at.map(|coordinate| coordinate + reach * metre));
    let mut def =
        EmitDef::at(at).offset(preview.offset).each_step(args.each_step || is_classic && preview.classic_each_step);
    def.toward = args.toward.or((!is_classic).then_some(preview.toward));
    let launch = world.emit(&file.effect, &def).with_context(|| name.clone())?;
    preview.with.iter().try_for_each(|other| world.emit(other, &EmitDef::at(foot)).map(drop))?;

    (plan.inputs, plan.stage.y_down, plan.framing) = (file.files, is_classic, Framing::from_angles(20.0, 16.0));
    (plan.subject, plan.trims) = (Some(around(0.3)), true);
    if is_classic {
        let ([least, most], half_size) = (CLASSIC_REACHES, greatest_half_size(world.clone()) / metre);
        // A model has no half size.
        plan.arena = around(if half_size > 0.0 { (half_size * CLASSIC_REACH).clamp(least, most) } else { most });
    }
    let mut run = Run::new(Showing { world, launch, preview, at });
    let code = args.options.run(&mut run, plan, |Run { simulation: Showing { world, .. }, tally, .. }| Summary {
        fields: tally.summary(json!({ "seconds": world.seconds() })),
        words: format!("{tally} in {:.1} s", world.seconds()),
    })?;
    crate::warn(run.tally.losses());
    Ok(code)
}

/// Whether a run gives no numbers that a port could be compared with.
fn only_shows(options: &Options) -> bool {
    let saves = options.writes("fworld") || options.writes("freplay");
    !options.json && options.trace.is_none() && options.dt.is_empty() && !saves
}

/// The rest of a preview is in metres, and for the modern rules.
fn classic_preview(args: &Args, own: &Preview) -> Preview {
    let mut preview = Preview::default();
    preview.classic_each_step = own.classic_each_step && !args.each_step && only_shows(&args.options);
    (preview.height, preview.seconds) = (CLASSIC_HEIGHT, preview.classic_each_step.then_some(CLASSIC_SECONDS));
    preview
}

/// Looks ahead, since flights grow and start others.
fn greatest_half_size(mut world: World) -> f32 {
    let mut greatest = 0.0;
    while world.seconds() < LONGEST_SECONDS && !world.is_still() {
        greatest = world.flights().flat_map(|flight| flight.half_size()).map(f32::abs).fold(greatest, f32::max);
        world.step();
    }
    greatest
}
