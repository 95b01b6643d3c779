//! `flinders shatter`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use flinders::{Rules, World};
use flinders_assets::{Model, wooden_crate};
use flinders_player::{LoneModel, Plan, Run, Simulation, Smashing};
use flinders_scene::{Footing, Shot, Smash, SmashDef, SmashLevel};
use serde_json::json;

use crate::cut_options::{CutOptions, unknown_substances};
use crate::model_options::ModelOptions;
use crate::simulate::{self, Options, Summary};

/// Cutting more than this takes long enough to mention.
const SLOW_TRIANGLES: usize = 200_000;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  flinders shatter
  flinders shatter barrel.glb -o smash.gif -o smash.glb
  flinders shatter vase.obj --made-of pottery --pieces 40 --at 0.1,0.6,0.2 --look psx
  flinders shatter wall.obj --made-of brick --hit 0.5,1.3,0.2,0.6
  flinders shatter barrel.glb --level dungeon.glb --place 4,2,-7 --json")]
pub(crate) struct Args {
    /// A glTF, GLB, OBJ or TMD file [default: a built-in crate]
    model: Option<PathBuf>,
    #[command(flatten)]
    cutting: CutOptions,
    /// The point struck, which pieces fly away from [default: the middle]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = simulate::point)]
    at: Option<[f32; 3]>,
    /// The direction of the blow [default: through a pane or a wall, from the side struck; else none]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = simulate::point)]
    toward: Option<[f32; 3]>,
    /// A blow that reaches so far. Repeat it for one each second: the model stands, and loses only what they take
    #[arg(long = "hit", value_name = "X,Y,Z,RADIUS", allow_hyphen_values = true, value_parser = hit, conflicts_with = "at")]
    hits: Vec<[f32; 4]>,
    /// Have a piece break again when it lands at this many metres a second
    #[arg(long, value_name = "SPEED", allow_hyphen_values = true, value_parser = speed)]
    rebreak: Option<f32>,
    /// Have the pieces fly as points, which is far cheaper but makes no heaps
    #[arg(long)]
    grit: bool,
    /// Multiplies the speed of the pieces; 0 lets them drop
    #[arg(long, value_name = "F", default_value_t = 1.0, allow_hyphen_values = true, value_parser = force)]
    force: f32,
    /// What the pieces land on, in the model's coordinates [default: a floor at its lowest point]
    #[arg(long, value_name = "MODEL")]
    level: Option<PathBuf>,
    /// Stand the model on the first surface under this point of the level
    #[arg(long, value_name = "X,Y,Z", requires = "level", allow_hyphen_values = true, value_parser = simulate::point)]
    place: Option<[f32; 3]>,
    #[command(flatten)]
    reading: ModelOptions,
    #[command(flatten)]
    options: Options,
}

fn force(text: &str) -> Result<f32> {
    Ok(simulate::within(text, 0.0, 100.0)? as f32)
}

fn speed(text: &str) -> Result<f32> {
    Ok(simulate::within(text, 0.0, 1000.0)? as f32)
}

fn hit(text: &str) -> Result<[f32; 4]> {
    let parts = text.rsplit_once(',').filter(|(point, _)| point.split(',').count() == 3);
    let (point, radius) = parts.context("it is four numbers with commas between: X,Y,Z,RADIUS")?;
    let [x, y, z] = simulate::point(point)?;
    Ok([x, y, z, simulate::within(radius.trim(), 0.0, 1e12).context("the radius")? as f32])
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let ((mut def, mut inputs), is_classic) = (definition(&args)?, args.options.is_classic());
    let [model, level] = [&args.model, &args.level].map(|path| path.as_deref().map(|path| args.reading.load(path)));
    let (model, level) = (model.transpose()?, level.transpose()?);
    Model::check_together(model.iter().chain(&level))?;
    inputs.extend(model.iter().chain(&level).flat_map(|model| model.files.clone()));
    let lone = model.map(|model| LoneModel::new(model, args.cutting.units)).transpose()?;
    let mut offset = [0.0; 3];
    if let Some(LoneModel { model, units, .. }) = &lone {
        (def.y_down, def.units_per_metre, offset) = (model.y_down, Some(units.per_metre), model.offset);
    }
    let minus = |a: [f64; 3], b: [f64; 3]| [0, 1, 2].map(|axis| (a[axis] - b[axis]) as f32);
    let stand_up = |point: [f32; 3]| args.reading.stand_up(point).map(f64::from);
    if let Some(model) = &level {
        let mut level = SmashLevel::new(&model.shown().with_context(|| model.files[0].display().to_string())?);
        (level.y_down, level.offset) = (model.y_down, minus(model.offset, offset));
        level.place = args.place.map(|place| minus(stand_up(place), model.offset));
        def.level = Some(level);
    }
    // Under classic rules the point is the world's already.
    def.struck = args.at.map(|at| if is_classic { at } else { minus(stand_up(at), offset) });

    let place = |&[x, y, z, radius]: &[f32; 4]| (minus(stand_up([x, y, z]), offset), radius);
    def.hits = args.hits.iter().map(place).map(|([x, y, z], radius)| [x, y, z, radius]).collect();
    def.cut.slice = args.cutting.slice.map(|plane| args.reading.plane_in(plane, offset));

    let name = || args.model.as_deref().map_or("the built-in crate".into(), |path| path.display().to_string());
    let mesh = lone.as_ref().map_or_else(wooden_crate, |lone| lone.shown.clone());
    if mesh.triangles().len() > SLOW_TRIANGLES {
        eprintln!("cutting {} triangles", mesh.triangles().len());
    }
    crate::warn(unknown_substances(&mesh, &def.cut).iter().map(|warning| format!("{}: {warning}", name())));
    let mut smash = Smash::new(&mesh, &def).with_context(name)?;
    smash.strike().with_context(name)?;
    warn_about(&smash);

    let stem = args.model.as_deref().and_then(Path::file_stem);
    let mut plan = Plan::for_smash(stem.map_or("crate".into(), |stem| stem.to_string_lossy()), &smash);
    plan.inputs = inputs;
    if is_classic {
        warn_about_coordinates(&args, smash.stance, offset != [0.0; 3]);
    } else {
        (plan.axes.offset, plan.axes.turned, plan.axes.z_up) = (offset, def.y_down, args.reading.is_z_up());
        crate::warn(lone.and_then(|lone| lone.guess_at_units()).map(|guess| guess + "; --units says otherwise"));
    }
    let pieces = smash.world.flight_count() + standing(&smash.world);
    args.options.run(&mut Run::new(Smashing::from(smash)), plan, |run| summarise(run.simulation.world(), pieces))
}

/// Also gives the files that it came from.
fn definition(args: &Args) -> Result<(SmashDef, Vec<PathBuf>)> {
    let mut def = SmashDef::default();
    if args.options.is_classic() {
        args.cutting.check_classic()?;
        ensure!(args.toward.is_none(), "classic shards fly away from a point, and have no --toward");
        ensure!(
            args.hits.is_empty() && args.rebreak.is_none() && !args.grit,
            "--hit, --rebreak and --grit need modern rules"
        );
        def.rules = Rules::classic();
    }
    let (cut, files) = args.cutting.definition()?;
    def.cut = cut;
    (def.seed, def.force, def.units_per_metre) = (args.options.seed, args.force, args.cutting.units);
    (def.grit, def.rebreak_speed) = (args.grit, args.rebreak);
    def.toward = args.toward.map(|toward| args.reading.stand_up(toward));
    Ok((def, files))
}

fn warn_about(smash: &Smash) {
    match smash.footing {
        Footing::Unburied => {
            eprintln!("warning: the model was buried in the level, so it now stands in the open; --place chooses where")
        }
        Footing::Groundless => eprintln!("warning: the level has no ground under the model; --place stands it on some"),
        _ => {}
    }
    let [least, greatest] = smash.fracture.source().bounds();
    for (Shot { point, blow, .. }, number) in smash.shots.iter().zip(1..) {
        let gap = (0..3).map(|axis| (least[axis] - point[axis]).max(point[axis] - greatest[axis])).fold(0.0, f32::max);
        if gap > blow.reach.greatest() * smash.units.per_metre {
            eprintln!("warning: hit {number} misses the model; `flinders inspect` gives its box");
        }
    }
    if smash.world.flight_count() == 0 && smash.shots.is_empty() {
        eprintln!("warning: no face broke: classic rules break only the leading flat textured ones");
    }
}

/// Results are promised in the model's own coordinates, so whoever gets numbers in any others is told.
fn warn_about_coordinates(args: &Args, [scale, y, _]: [f32; 3], is_moved: bool) {
    let (options, mut changes) = (&args.options, Vec::new());
    changes.extend(is_moved.then(|| "moved to the origin".to_owned()));
    let turn = if args.reading.is_z_up() { "its z is now -y, and its y is z" } else { "y and z are negated" };
    changes.extend((y < 0.0).then(|| format!("turned upright ({turn})")));
    changes.extend((scale != 1.0).then(|| format!("scaled by {scale}")));
    let has_numbers = options.trace.is_some() || ["glb", "fworld", "freplay"].iter().any(|kind| options.writes(kind));
    if !changes.is_empty() && (has_numbers || args.at.is_some()) {
        eprintln!("warning: results are not in the model's own coordinates: it was {}", changes.join(" and "));
    }
}

fn standing(world: &World) -> u32 {
    world.objects().filter_map(|object| world.remains(object.id)).map(|remains| remains.count()).sum()
}

fn summarise(world: &World, first_pieces: u32) -> Summary {
    let (resting, standing, seconds) = (world.resting_count(), standing(world), world.seconds());
    // There are more if some have broken again.
    let pieces = first_pieces.max(world.flight_count() + standing);
    let (ended, noun) = (pieces - world.flight_count() - standing, if pieces == 1 { "piece" } else { "pieces" });
    let stand = if standing == 0 { String::new() } else { format!(" {standing} standing,") };
    let gone = if ended == 0 { String::new() } else { format!(" and {ended} gone") };
    Summary {
        fields: json!({ "pieces": pieces, "resting": resting, "standing": standing, "ended": ended, "seconds": seconds }),
        words: format!("{pieces} {noun},{stand} {resting} at rest{gone} after {seconds:.1} s"),
    }
}
