//! `flinders run`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use flinders::Rules;
use flinders_assets::SceneFile;
use flinders_player::{CameraChoice, Plan, Run};
use flinders_scene::{Game, Round};
use serde_json::json;

use crate::effect::{print, print_built_in};
use crate::simulate::{Options, Summary};

#[derive(clap::Args)]
#[command(after_help = "The built-in scenes are dungeon, green and toybox.

Examples:
  flinders run dungeon -o dungeon.gif
  flinders run toybox --rules classic --look psx
  flinders run toybox --print > mine.toml
  flinders run mine.toml --seconds 5 --json")]
pub(crate) struct Args {
    /// A built-in scene, or a scene file
    #[arg(required_unless_present = "schema")]
    scene: Option<PathBuf>,
    /// Print the built-in scene's TOML, as a starting point
    #[arg(long)]
    print: bool,
    /// Print the JSON Schema of scene files
    #[arg(long, exclusive = true)]
    schema: bool,
    #[command(flatten)]
    options: Options,
}

pub(crate) fn run(args: Args) -> Result<ExitCode> {
    let Some(path) = &args.scene else { return print(&SceneFile::schema()) };
    let name = path.display().to_string();
    if args.print {
        return print_built_in(&name, SceneFile::built_in());
    }
    let SceneFile { mut scene, files, warnings, .. } = SceneFile::load(path)?;
    crate::warn(&warnings);
    if args.options.rules.is_some() {
        scene.world.rules = if args.options.is_classic() { Rules::classic() } else { Rules::modern() };
    }
    scene.world.seed = scene.world.seed.wrapping_add(args.options.seed);
    if scene.world.rules.is_classic() && scene.objects.iter().any(|prop| prop.shatter.collectable) {
        eprintln!("warning: under classic rules nothing can be collected, and robots are left out");
    }

    let round = Round::new(Game::new(&scene).context(name)?);
    let mut plan = Plan::for_round(path.file_stem().unwrap_or_default().to_string_lossy(), &round);
    plan.inputs = files;
    if args.options.view.is_some() {
        plan.camera = CameraChoice::Automatic;
    }
    let mut run = Run::new(round);
    let code = args.options.run(&mut run, plan, summarise)?;
    crate::warn(run.tally.losses());
    Ok(code)
}

fn summarise(Run { simulation: round, tally, .. }: &Run<Round>) -> Summary {
    let (game, world, seconds) = (round.game(), round.game().world(), round.seconds());
    let objects = game.objects().zip(1..).map(|(object, tag)| {
        let share = world.wrecks().find(|wreck| wreck.tag == tag).map(|wreck| wreck.share);
        json!({ "name": object.prop.name, "standing": object.is_standing, "health": object.health, "collected_share": share })
    });
    let (shattered, collected) = (game.objects().filter(|object| !object.is_standing).count(), world.collected_count());
    Summary {
        fields: tally
            .summary(json!({ "seconds": seconds, "collected": collected, "objects": Vec::from_iter(objects) })),
        words: format!("{shattered} shattered, {collected} collected, {tally} in {seconds:.1} s"),
    }
}
