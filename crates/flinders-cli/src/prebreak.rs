//! `flinders prebreak`

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, thread};

use anyhow::{Context, Result, ensure};
use flinders::{CutDef, Fracture};
use flinders_assets::{Model, OutputFile, Prebroken};
use flinders_player::{LoneModel, Plan, Recorder, Run};
use flinders_scene::{Smash, SmashDef};
use serde_json::json;

use crate::cut_options::{CutOptions, unknown_substances};
use crate::model_options::ModelOptions;
use crate::simulate::{self, Progress};

/// Every engine takes a hull of this many points.
const HULL_POINTS: usize = 32;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  flinders prebreak props -o broken
  flinders prebreak crates barrel.glb -o broken --made-of wood --hollow --hulls
  flinders prebreak props -o baked --baked")]
pub(crate) struct Args {
    /// glTF, GLB, OBJ or TMD files, and folders to search for them
    #[arg(required = true, value_name = "MODEL|FOLDER")]
    inputs: Vec<PathBuf>,
    /// The folder to write to, which gets the same folders inside it
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// Give each piece a convex hull
    #[arg(long, conflicts_with = "baked")]
    hulls: bool,
    /// Write each break as an animation, as shatter does
    #[arg(long)]
    baked: bool,
    #[command(flatten)]
    cutting: CutOptions,
    #[command(flatten)]
    reading: ModelOptions,
    /// Chooses among the ways that cracks can fall
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = simulate::seed, allow_hyphen_values = true)]
    seed: u64,
    /// How many models to work on at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Print a summary as JSON
    #[arg(long)]
    json: bool,
}

struct Job {
    input: PathBuf,
    output: PathBuf,
}

struct Written {
    pieces: usize,
    triangles: usize,
    bytes: usize,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let ((def, _), jobs) = (args.cutting.definition()?, jobs(&args)?);
    let (next, outcomes, progress) = (AtomicUsize::new(0), Mutex::new(BTreeMap::new()), Progress::new("breaking"));
    let work = || {
        while let Some((index, job)) = jobs.iter().enumerate().nth(next.fetch_add(1, Ordering::Relaxed)) {
            let outcome = write(job, &jobs, &args, &def, &progress);
            if let Err(error) = &outcome {
                progress.say(format_args!("error: {error:#}"));
            }
            let mut outcomes = outcomes.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
            outcomes.insert(index, outcome);
            progress.report(outcomes.len() as f64 / jobs.len() as f64);
        }
    };
    let workers = args.jobs.map_or_else(|| thread::available_parallelism().map_or(1, usize::from), usize::from);
    thread::scope(|scope| (0..workers.min(jobs.len())).for_each(|_| _ = scope.spawn(work)));
    drop(progress);

    let (mut written, mut failed, mut total) = (Vec::new(), Vec::new(), 0);
    for (job, outcome) in jobs.iter().zip(outcomes.into_inner()?.into_values()) {
        let [input, output] = [&job.input, &job.output].map(|path| path.to_string_lossy());
        match outcome {
            Ok(Written { pieces, triangles, bytes }) => {
                written.push(json!({ "input": input, "output": output, "pieces": pieces, "triangles": triangles, "bytes": bytes }));
                total += bytes;
            }
            Err(error) => failed.push(json!({ "input": input, "error": format!("{error:#}") })),
        }
    }
    let (done, folder, megabytes) = (written.len(), args.output.display(), total as f64 / 1e6);
    match args.json {
        true => writeln!(io::stdout(), "{}", json!({ "written": written, "failed": failed }))?,
        false => writeln!(io::stdout(), "wrote {done} of {} to {folder}, {megabytes:.1} MB in all", jobs.len())?,
    }
    Ok(if failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::from(crate::BAD_INPUT) })
}

/// Each model, with a file of its own to write.
fn jobs(args: &Args) -> Result<Vec<Job>> {
    // What an earlier run wrote is not to be broken again.
    let mut seen = BTreeSet::from_iter(args.output.canonicalize());
    let mut found = Vec::new();
    for input in &args.inputs {
        let is_output = input.canonicalize().is_ok_and(|input| args.output.canonicalize().is_ok_and(|it| it == input));
        ensure!(!is_output, "{}: the pieces need a folder that is not the models' own", input.display());
        match input.is_dir() {
            true => search(input, Path::new(""), &mut seen, &mut found)?,
            false => found.push((input.clone(), input.file_name().map_or("model".into(), PathBuf::from))),
        }
    }
    ensure!(!found.is_empty(), "no glTF, GLB, OBJ or TMD file was found");
    ensure!(!args.output.is_file(), "{}: it is a file, and -o needs a folder", args.output.display());
    let mut taken = BTreeSet::new();
    let job = |(input, within): (PathBuf, PathBuf)| {
        let numbered = (2..).map(|number| {
            let mut stem = within.with_extension("").into_os_string();
            stem.push(format!("-{number}.glb"));
            PathBuf::from(stem)
        });
        // Some file systems take names that differ only in case for one.
        let is_free = |name: &PathBuf| taken.insert(name.to_string_lossy().to_lowercase());
        let name = std::iter::once(within.with_extension("glb")).chain(numbered).find(is_free);
        Job { input, output: args.output.join(name.unwrap_or_default()) }
    };
    Ok(found.into_iter().map(job).collect())
}

/// Adds each model in a folder, in order of name, with its path from the folder that was asked for.
fn search(
    folder: &Path,
    within: &Path,
    seen: &mut BTreeSet<PathBuf>,
    found: &mut Vec<(PathBuf, PathBuf)>,
) -> io::Result<()> {
    if !seen.insert(folder.canonicalize()?) {
        return Ok(());
    }
    let names = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect());
    let names: BTreeSet<_> = names.unwrap_or_else(|error| {
        crate::warn([format_args!("{}: it cannot be searched: {error}", folder.display())]);
        BTreeSet::new()
    });
    for name in names.into_iter().filter(|name| !name.to_string_lossy().starts_with('.')) {
        let (path, within) = (folder.join(&name), within.join(&name));
        if path.is_dir() {
            search(&path, &within, seen, found)?;
        } else if Model::EXTENSIONS.contains(&&*flinders_assets::extension(&path)) {
            found.push((path, within));
        }
    }
    Ok(())
}

fn write(job: &Job, all: &[Job], args: &Args, def: &CutDef, progress: &Progress) -> Result<Written> {
    let name = job.input.display();
    let model = Model::load(&job.input)?.stood_up(args.reading.up().unwrap_or_default());
    let lone = LoneModel::new(model.with_context(|| name.to_string())?, args.cutting.units)?;
    let unknown = unknown_substances(&lone.shown, def).into_iter().map(|warning| format!("{name}: {warning}"));
    for warning in lone.model.warnings.iter().cloned().chain(lone.guess_at_units()).chain(unknown) {
        progress.say(format_args!("warning: {warning}"));
    }
    let mut def = def.clone();
    def.slice = args.cutting.slice.map(|plane| args.reading.plane_in(plane, lone.model.offset));
    let made = if args.baked { bake(&lone, def, args.seed) } else { prebreak(&lone, def, args) };
    let (fracture, bytes) = made.with_context(|| name.to_string())?;

    OutputFile::check_not_input(&job.output, all.iter().map(|job| &job.input).chain(&lone.model.files))?;
    let folder = job.output.parent().unwrap_or(&args.output);
    fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    crate::interrupt::commit([OutputFile::with_bytes(&job.output, &bytes)?])?;
    Ok(Written { pieces: fracture.pieces().len(), triangles: fracture.mesh().triangles().len(), bytes: bytes.len() })
}

fn prebreak(lone: &LoneModel, def: CutDef, args: &Args) -> Result<(Fracture, Vec<u8>)> {
    let fracture = Fracture::new(&lone.shown, &def.seed(args.seed).units_per_metre(lone.units.per_metre))?;
    let ([x, y, z], y_down) = (lone.model.offset, lone.model.y_down);
    let file = Prebroken::default().y_down(y_down).offset(if y_down { [x, -y, -z] } else { [x, y, z] });
    let bytes = if args.hulls { file.hulls(HULL_POINTS) } else { file }.to_glb(&fracture)?;
    Ok((fracture, bytes))
}

fn bake(lone: &LoneModel, cut: CutDef, seed: u64) -> Result<(Fracture, Vec<u8>)> {
    let mut def = SmashDef::default();
    (def.cut, def.seed, def.y_down, def.units_per_metre) = (cut, seed, lone.model.y_down, Some(lone.units.per_metre));
    let mut smash = Smash::new(&lone.shown, &def)?;
    smash.strike()?;
    let mut plan = Plan::for_smash("", &smash);
    (plan.axes.offset, plan.axes.turned) = (lone.model.offset, def.y_down);
    let mut recorder = Recorder::new(&plan).baking(true);
    Run::new(smash.world).play(&plan, &mut recorder, |_| anyhow::Ok(()))?;
    Ok((smash.fracture, recorder.bake().to_glb()?))
}
