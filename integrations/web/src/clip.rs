//! A scene's scripted round, as a GIF or a baked glTF file. It is the round that `flinders run` plays.

use flinders_assets::{SceneFile, Source};
use flinders_player::{CameraChoice, Plan, Recorder, Run, Simulation};
use flinders_render::Camera;
use flinders_scene::{Game, Round};
use serde::Deserialize;

use crate::Result;

const GIF_SIZE: [u32; 2] = [480, 300];
const LONGEST_SECONDS: f64 = 60.0;
const NOTHING_HAPPENED: &str =
    "nothing breaks or flies in it: a [[script]] must click an `explosive` object before the scene's `seconds` are up";

#[link(wasm_import_module = "page")]
unsafe extern "C" {
    safe fn progress(share: f32);
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Format {
    Gif,
    Glb,
}

pub(crate) struct Clip {
    pub bytes: Vec<u8>,
    pub steps: u64,
    pub hash: u64,
    pub warnings: Vec<String>,
}

impl Clip {
    /// A GIF is seen from `camera`, or else from the script's.
    pub(crate) fn make(source: &Source, path: &str, format: Format, camera: Option<Camera>) -> Result<Self> {
        let scene = SceneFile::read(source, path)?.scene;
        let round = Round::new(Game::new(&scene)?);
        if round.length() > LONGEST_SECONDS {
            return Err(format!("{path}: a download may last {LONGEST_SECONDS} seconds: lower its `seconds`").into());
        }
        let mut plan = Plan::for_round(path, &round);
        plan.camera = camera.map_or(CameraChoice::Own, CameraChoice::Fixed);
        let mut recorder = Recorder::new(&plan).filming(format == Format::Gif).baking(format == Format::Glb);
        let mut run = Run::new(round);
        run.play(&plan, &mut recorder, |_| Result::Ok(()))?;

        let mut bytes = Vec::new();
        match format {
            Format::Gif => {
                recorder.film().write_gif(&mut bytes, GIF_SIZE, |done, of| progress(done as f32 / of as f32))?
            }
            Format::Glb => bytes = recorder.bake().to_glb()?,
        }
        let mut warnings = run.tally.limits_met().to_vec();
        warnings.extend((!run.tally.has_flown()).then(|| NOTHING_HAPPENED.into()));
        Ok(Self { bytes, steps: run.steps(), hash: run.simulation.hash(), warnings })
    }
}
