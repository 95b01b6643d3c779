//! `flinders morph`: a posed model, or a picture of its animation.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use flinders::{MorphDef, MorphRules, Morpher, ObjectDef, World, WorldDef};
use flinders_assets::{Model, OutputFile};
use flinders_player::{Plan, Run};
use flinders_render::Floor;
use serde_json::json;

use crate::model_options::ModelOptions;
use crate::simulate::{Options, Summary};

const STEP_RATE: u32 = 60;
/// The moments of an animation at which its extent is measured.
const SAMPLES: u16 = 32;

#[derive(clap::Args)]
#[command(after_help = "\
Here a .glb is the posed model, and the pictures show an animation once through.

Examples:
  flinders morph face.glb --weights 0.5,0,-0.25 -o posed.glb
  flinders morph face.glb --animation smile -o smile.gif
  flinders morph face.glb --list")]
pub(crate) struct Args {
    /// A glTF or GLB file with morph targets
    model: PathBuf,
    /// A weight for each target, from -100 to 100; those left off are 0 [default: the file's own]
    #[arg(long, value_name = "W,W,...", value_delimiter = ',', value_parser = weight, allow_hyphen_values = true)]
    weights: Option<Vec<f32>>,
    /// An animation in the file, by name or by number from 0
    #[arg(long, value_name = "NAME")]
    animation: Option<String>,
    /// The second of the animation to pose, or to start at [default: 0]
    #[arg(long, value_name = "S", allow_hyphen_values = true)]
    time: Option<f32>,
    /// Print the targets and the animations
    #[arg(long, conflicts_with_all = ["outputs", "trace"])]
    list: bool,
    #[command(flatten)]
    reading: ModelOptions,
    #[command(flatten)]
    options: Options,
}

fn weight(text: &str) -> Result<f32> {
    let weight = text.trim().parse().ok().filter(|weight: &f32| weight.abs() <= Morpher::MAX_WEIGHT);
    weight.ok_or_else(|| anyhow!("expected a number from -{0} to {0}", Morpher::MAX_WEIGHT))
}

pub(crate) fn run(mut args: Args) -> Result<ExitCode> {
    ensure!(args.options.dt.is_empty(), "--dt does not apply to morph: use --seconds");
    let model = args.reading.load(&args.model)?;
    let name = args.model.display().to_string();
    let morpher = model.morpher().context(name.clone())?.with_context(|| format!("{name}: it has no morph targets"))?;
    if args.list {
        return list(&morpher, args.options.json);
    }
    let def = args.def(&model, &morpher).context(name.clone())?;
    let is_pose = |path: &PathBuf| flinders_assets::extension(path) == "glb";
    let poses: Vec<_> = args.options.outputs.extract_if(.., |path| is_pose(path)).collect();
    crate::simulate::check_apart(poses.iter().chain(&args.options.trace))?;
    let still = stand(&morpher, &def).context(name.clone())?;
    let files = poses.iter().map(|path| draft_pose(path, &model, &still)).collect::<Result<Vec<_>>>()?;

    let (options, mut lines) = (&args.options, Vec::new());
    if !options.outputs.is_empty() || options.trace.is_some() || poses.is_empty() && !options.json {
        let (morpher, def) = args.playing(&model, morpher, def).context(name.clone())?;
        let mut run = Run::new(stand(&morpher, &def).context(name)?);
        options.run(&mut run, args.plan(&model, &morpher, &def)?, |run| summarise(&run.simulation))?;
    } else if options.json {
        let mut summary = summarise(&still).fields;
        (summary["steps"], summary["hash"]) = (0.into(), format!("{:016x}", still.hash()).into());
        lines.push(summary.to_string());
    }
    for file in &files {
        let is_quiet = options.json || options.trace.as_deref() == Some(Path::new("-"));
        lines.extend((!is_quiet).then(|| format!("wrote {}", file.path().display())));
    }
    crate::interrupt::commit(files)?;
    lines.iter().try_for_each(|line| writeln!(io::stdout(), "{line}"))?;
    Ok(ExitCode::SUCCESS)
}

impl Args {
    fn def(&self, model: &Model, morpher: &Morpher) -> Result<MorphDef> {
        let rules = if self.options.is_classic() { MorphRules::classic() } else { MorphRules::modern() };
        let mut def = MorphDef::new(morpher).rules(rules).looping(self.options.seconds.is_some());
        if let Some(weights) = &self.weights {
            let (given, targets) = (weights.len(), morpher.target_names().len());
            ensure!(given <= targets, "{given} weights were given, but its morph targets number {targets}");
            def.weights = model.spread_weights(weights);
        }
        if let Some(wanted) = self.animation.as_deref().or(self.time.map(|_| "0")) {
            let missing = || format!("it has no animation {wanted:?} of morph weights: --list shows those that it has");
            def = def.animation(morpher.find_animation(wanted).with_context(missing)?).start(self.time.unwrap_or(0.0));
        }
        Ok(def)
    }

    /// What a picture shows, which always moves.
    fn playing(&self, model: &Model, morpher: Morpher, def: MorphDef) -> Result<(Morpher, MorphDef)> {
        if def.animation.is_some() || self.weights.is_none() && morpher.animations().len() > 0 {
            let animation = def.animation.unwrap_or(0);
            return Ok((morpher, def.animation(animation)));
        }
        let morpher = model.preview(self.weights.as_ref().map(|_| &*def.weights))?;
        let mut preview = MorphDef::new(&morpher).animation(0).looping(def.looping);
        preview.rules = def.rules;
        Ok((morpher, preview))
    }

    fn plan(&self, model: &Model, morpher: &Morpher, def: &MorphDef) -> Result<Plan> {
        let animation = def.animation.unwrap_or(0);
        let length = morpher.animations().nth(animation as usize).map_or(0.0, |(_, seconds)| seconds);
        let [mut min, mut max] = [[f32::MAX; 3], [f32::MIN; 3]];
        for sample in 0..=SAMPLES {
            let weights = morpher.weights_at(animation, length * f32::from(sample) / f32::from(SAMPLES))?;
            let [least, greatest] = morpher.pose(&weights)?.bounds();
            (min, max) = ([0, 1, 2].map(|i| min[i].min(least[i])), [0, 1, 2].map(|i| max[i].max(greatest[i])));
        }
        let size = (0..3).map(|axis| max[axis] - min[axis]).fold(0.0, f32::max);
        let floor = Floor::new([min[0].midpoint(max[0]), min[1] - size / 200.0, min[2].midpoint(max[2])], size / 2.0);
        let stem = self.model.file_stem().unwrap_or_default().to_string_lossy();
        let seconds = f64::from(length - def.start).clamp(1.0 / f64::from(STEP_RATE), 60.0);
        let mut plan = Plan::new(stem, seconds);
        (plan.inputs, plan.stage.floor, plan.subject) = (model.files.clone(), Some(floor), Some([min, max]));
        Ok(plan)
    }
}

fn draft_pose(path: &Path, model: &Model, stand: &World) -> Result<OutputFile> {
    OutputFile::check_not_input(path, &model.files)?;
    let bytes =
        flinders_assets::mesh_to_glb(&posed(stand), model.offset).with_context(|| path.display().to_string())?;
    Ok(OutputFile::with_bytes(path, &bytes)?)
}

fn list(morpher: &Morpher, as_json: bool) -> Result<ExitCode> {
    let (mut out, targets) = (io::stdout(), morpher.target_names().iter().zip(morpher.default_weights()));
    if as_json {
        let targets: Vec<_> = targets.map(|(name, weight)| json!({ "name": name, "weight": weight })).collect();
        let animations: Vec<_> =
            morpher.animations().map(|(name, seconds)| json!({ "name": name, "seconds": seconds })).collect();
        writeln!(out, "{}", json!({ "targets": targets, "animations": animations }))?;
        return Ok(ExitCode::SUCCESS);
    }
    for (index, (name, weight)) in targets.enumerate() {
        writeln!(out, "target {index} {name:?}, weight {weight}")?;
    }
    for (index, (name, seconds)) in morpher.animations().enumerate() {
        writeln!(out, "animation {index} {name:?}, {seconds} seconds")?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A world with only the model in it.
fn stand(morpher: &Morpher, def: &MorphDef) -> Result<World> {
    let reach = morpher.base().bounds().as_flattened().iter().fold(0f32, |reach, value| reach.max(value.abs()));
    let mut world = World::new(&WorldDef::default().step_rate(STEP_RATE).units_per_metre(reach.max(1e-9)))?;
    world.add_object(&ObjectDef::new(morpher.base()).morph(def.clone()))?;
    Ok(world)
}

fn posed(stand: &World) -> flinders::Mesh {
    let mut list = flinders::DrawList::default();
    stand.draw(&mut list);
    list.meshes.swap_remove(0).mesh
}

fn summarise(stand: &World) -> Summary {
    let weights = stand.objects().next().and_then(|object| stand.morph_weights(object.id));
    Summary { fields: json!({ "weights": weights }), words: format!("morphed for {:.2} seconds", stand.seconds()) }
}
