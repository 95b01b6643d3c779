//! `flinders replay`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use flinders::{DrawContents, DrawList, DrawMesh, Replay, ReplayPlayer, World};
use flinders_assets::Saved;
use flinders_demo::DemoRace;
use flinders_player::{ComputerRace, Plan, Run, Simulation};
use flinders_render::{Camera, Floor, Overlay, Sky};
use serde_json::{Value, json};

use crate::simulate::{Options, Summary};

/// How long a saved world runs on, unless it is still before then.
const LONGEST_SECONDS: f64 = 8.0;
/// Without `--seconds`, pictures of a replay stop here.
const FILMED_SECONDS: f64 = 20.0;

#[derive(clap::Args)]
#[command(after_help = "\
A replay is checked against its recorded hashes as it plays: the exit code is 1 if one differs.
A saved world runs on from where it was, with no more commands. Neither makes a picture unless -o asks.

Examples:
  flinders shatter -o smash.freplay
  flinders replay smash.freplay
  flinders replay smash.freplay -o smash.gif --view 120,30
  flinders replay smash.freplay --step 40 -o moment.fworld
  flinders replay moment.fworld --seconds 1 --trace rest.jsonl")]
pub(crate) struct Args {
    /// A replay (.freplay) or a saved world (.fworld)
    file: PathBuf,
    /// Seek to this step of a replay, and play from there
    #[arg(long, value_name = "STEP", allow_hyphen_values = true)]
    from: Option<u64>,
    /// Stop at this step of a replay
    #[arg(long, value_name = "STEP", allow_hyphen_values = true)]
    to: Option<u64>,
    /// Seek to this step of a replay, and stop there
    #[arg(long, value_name = "STEP", allow_hyphen_values = true, conflicts_with_all = ["from", "to"])]
    step: Option<u64>,
    #[command(flatten)]
    options: Options,
}

pub(crate) fn run(mut args: Args) -> Result<ExitCode> {
    let name = args.file.display();
    ensure!(args.options.rules.is_none() && args.options.seed == 0, "{name} has its own rules and seed");
    args.options.has_no_default_output = true;
    match Saved::load(&args.file)? {
        Saved::Replay(replay) => play(&replay, &args),
        Saved::World(snapshot) => {
            ensure!(args.from.or(args.to).or(args.step).is_none(), "{name} is a saved world: only a replay can seek");
            let world = World::from(*snapshot);
            let mut plan = plan_for(&world);
            (plan.inputs, plan.first_step) = (vec![args.file.clone()], world.steps());
            args.options.run(&mut Run::new(world), plan, |run| summarise_world(&run.simulation))
        }
        _ => anyhow::bail!("{name}: it is not a saved world or a replay"),
    }
}

fn play(replay: &Replay, args: &Args) -> Result<ExitCode> {
    let (name, (first, last)) = (args.file.display(), replay.steps().into_inner());
    ensure!(args.options.dt.is_empty(), "{name} has its own steps, so --dt cannot be given");
    let (from, to) = (args.step.or(args.from).unwrap_or(first), args.step.or(args.to).unwrap_or(last));
    for step in [from, to] {
        ensure!(replay.steps().contains(&step), "{name} has no step {step}: it runs from {first} to {last}");
    }
    ensure!(from <= to, "--from {from} is after --to {to}");
    if replay.revision() != World::REVISION {
        eprintln!(
            "warning: {name} was recorded by revision {} of the simulation, and this is {}: it is played from its saved \
             worlds, may stray between them, and cannot be checked",
            replay.revision(),
            World::REVISION,
        );
    }
    let mut player = ReplayPlayer::new(replay);
    player.seek(from);
    let race = if args.options.outputs.is_empty() { None } else { DemoRace::spectator(player.world()) };
    let mut plan = race.as_ref().map_or_else(|| plan_for(player.world()), |demo| Plan::for_race("replay", demo));
    plan.filmed_seconds.get_or_insert(FILMED_SECONDS);
    (plan.inputs, plan.longest_seconds, plan.first_step) = (vec![args.file.clone()], f64::MAX, player.position());
    let mut run = Run::new(Playback { player, race: race.map(ComputerRace::new), from, to });
    let code = args
        .options
        .run(&mut run, plan, |run| Summary { fields: run.simulation.fields(), words: run.simulation.words() })?;
    let Some(step) = run.simulation.player.first_mismatch() else { return Ok(code) };
    eprintln!("{name}: the world is not as it was recorded, from step {step}");
    Ok(ExitCode::FAILURE)
}

/// The file has no scenery but the colliders.
fn plan_for(world: &World) -> Plan {
    let mut plan = Plan::new("replay", LONGEST_SECONDS);
    plan.stage.y_down = world.rules().is_classic();
    plan.bakes_scenery = false;
    for collider in world.colliders().filter(|collider| collider.object.is_none()) {
        match &collider.mesh {
            Some(mesh) => plan.scenery.push(DrawMesh::new(mesh, collider.transform)),
            None => plan.stage.floor = Some(floor_under(world, collider.transform.translation[1])),
        }
    }
    if plan.stage.floor.is_none() && !plan.scenery.is_empty() {
        plan.stage.sky = Some(Sky::DAY);
    }
    plan
}

fn summarise_world(world: &World) -> Summary {
    let (step, flights, hash) = (world.steps(), world.flight_count(), world.hash());
    Summary {
        fields: json!({ "step": step, "flights": flights, "resting": world.resting_count() }),
        words: format!("step {step}: {flights} flight{}, with hash {hash:016x}", if flights == 1 { "" } else { "s" }),
    }
}

/// A floor at a height, with squares to suit what is over it.
fn floor_under(world: &World, height: f32) -> Floor {
    let mut list = DrawList::default();
    world.draw(&mut list);
    let DrawContents { meshes, sprites, decals, ribbons: _, lights: _ } = list.contents();
    let corners = meshes.iter().flat_map(|draw| draw.mesh.bounds().map(|corner| draw.transform.apply(corner)));
    let corners = corners.chain(decals.iter().map(|decal| decal.transform.translation));
    let points: Vec<_> = corners.chain(sprites.iter().map(|sprite| sprite.position)).collect();
    let mean = |value: &dyn Fn(&[f32; 3]) -> f32| points.iter().map(value).sum::<f32>() / points.len().max(1) as f32;
    let [x, z] = [0, 2].map(|axis| mean(&|point| point[axis]));
    let spread = mean(&|point| (point[0] - x).abs().max((point[1] - height).abs()).max((point[2] - z).abs()));
    let size = if spread > 0.0 {
        spread
    } else if world.rules().is_classic() {
        1024.0
    } else {
        1.0
    };
    Floor::new([x, height, z], size * 0.4).reach(size * 4.0)
}

struct Playback {
    player: ReplayPlayer,
    /// Gives a race its cars and camera.
    race: Option<ComputerRace>,
    from: u64,
    to: u64,
}

impl Playback {
    fn is_checked(&self) -> bool {
        self.player.replay().revision() == World::REVISION
    }

    fn fields(&self) -> Value {
        let (replay, mismatch) = (self.player.replay(), self.player.first_mismatch());
        json!({
            "step": self.player.position(),
            "first_step": replay.steps().start(),
            "last_step": replay.steps().end(),
            "revision": replay.revision(),
            "verified": self.is_checked() && mismatch.is_none(),
            "first_mismatch": mismatch,
            "flights": self.world().flight_count(),
        })
    }

    fn words(&self) -> String {
        let (position, hash) = (self.player.position(), self.hash());
        let place = if position == self.from {
            format!("step {position}")
        } else {
            format!("steps {} to {position}", self.from)
        };
        let verdict = match self.player.first_mismatch() {
            Some(_) => "not as recorded",
            None if self.is_checked() => "as recorded",
            None => "not checked",
        };
        format!("{place}: {verdict}, with hash {hash:016x}")
    }
}

impl Simulation for Playback {
    fn world(&self) -> &World {
        self.player.world()
    }

    fn world_mut(&mut self) -> &mut World {
        self.player.world_mut()
    }

    fn step(&mut self, _ticks: Option<u32>) -> Result<f64, flinders::Error> {
        let before = self.world().seconds();
        self.player.step();
        self.race.iter_mut().for_each(|race| race.demo.spectate(self.player.world()));
        // Where the recording jumps to another world, its clock does too.
        let seconds = self.world().seconds() - before;
        Ok(if (0.0..=10.0).contains(&seconds) { seconds } else { 1.0 / f64::from(self.world().step_rate()) })
    }

    fn has_run_out(&self) -> bool {
        self.player.position() >= self.to
    }

    fn draw(&self, list: &mut DrawList) {
        match &self.race {
            Some(race) => race.draw(list),
            None => self.world().draw(list),
        }
    }

    fn camera(&self) -> Option<Camera> {
        self.race.as_ref()?.camera()
    }

    fn overlay(&self, camera: Option<Camera>) -> Option<Overlay> {
        self.race.as_ref()?.overlay(camera)
    }
}
