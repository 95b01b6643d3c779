//! How long a run lasts, and how it is staged.

use std::path::PathBuf;

use flinders::{DrawList, DrawMesh};
use flinders_assets::TraceAxes;
use flinders_render::{Camera, Floor, Framing, Look, Sky, Stage};
use flinders_scene::Smash;

const SMASH_YAW_DEGREES: f32 = 28.0;
/// Low, so that the pieces rise against the sky and the model looks large.
const SMASH_PITCH_DEGREES: f32 = 18.0;
/// Nearly every break of a model up to the usual size is still long before this.
const SMASH_SECONDS: f64 = 8.0;

/// When a run ends.
#[derive(Clone, Debug, PartialEq)]
pub enum Length {
    /// When there is nothing more to see, or at [`Plan::longest_seconds`].
    UntilOver,
    /// After this long.
    Seconds(f64),
    /// After exactly these steps, each in the ticks of the classic rules.
    Ticks(Vec<u32>),
}

/// Where a film is seen from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CameraChoice {
    /// The simulation's own camera if it has one, and else the automatic one.
    Own,
    /// One still camera that frames the whole run.
    Automatic,
    /// This place, with the lens of the simulation's own.
    Fixed(Camera),
}

/// What is known about a run before it starts.
#[derive(Clone)]
#[non_exhaustive]
pub struct Plan {
    /// The stem of its files' names.
    pub name: String,
    /// The files read, which no output may replace.
    pub inputs: Vec<PathBuf>,
    /// Default: until it is over.
    pub length: Length,
    /// The longest that it runs [until it is over](Length::UntilOver).
    pub longest_seconds: f64,
    /// In such a run, pictures stop here while the run goes on. Default: they do not.
    pub filmed_seconds: Option<f64>,
    /// Whether, in such a run, pictures stop when nothing is left in them. Default: no.
    pub trims: bool,
    /// The sky, the floor and the sun.
    pub stage: Stage,
    /// What never moves.
    pub scenery: Vec<DrawMesh>,
    /// Whether a baked file has the scenery too. Default: yes.
    pub bakes_scenery: bool,
    /// Whether it has the sprites, such as dust. Default: yes.
    pub bakes_sprites: bool,
    /// Default: the simulation's own.
    pub camera: CameraChoice,
    /// The automatic camera's angles.
    pub framing: Framing,
    /// A box that the automatic camera keeps in the picture.
    pub subject: Option<[[f32; 3]; 2]>,
    /// A box outside which it follows nothing.
    pub arena: [[f32; 3]; 2],
    /// What is shown for a moment before the run.
    pub opening: Option<DrawList>,
    /// The coordinates of a trace. A baked file takes only their offset.
    pub axes: TraceAxes,
    /// The number of the step before its first, for a trace of what did not start from 0.
    pub first_step: u64,
    /// Default: smooth.
    pub look: Look,
    /// The pixels of a frame. Default: 640 by 400.
    pub size: [u32; 2],
    /// Frames a second. Default: 30.
    pub fps: f64,
}

impl Plan {
    /// A run on an empty stage.
    pub fn new(name: impl Into<String>, longest_seconds: f64) -> Self {
        Self {
            name: name.into(),
            inputs: Vec::new(),
            length: Length::UntilOver,
            longest_seconds,
            filmed_seconds: None,
            trims: false,
            stage: Stage::default(),
            scenery: Vec::new(),
            bakes_scenery: true,
            bakes_sprites: true,
            camera: CameraChoice::Own,
            framing: Framing::default(),
            subject: None,
            arena: [[f32::MIN; 3], [f32::MAX; 3]],
            opening: None,
            axes: TraceAxes::default(),
            first_step: 0,
            look: Look::Smooth,
            size: [640, 400],
            fps: 30.0,
        }
    }

    /// A lone model on its floor or its level, shown whole before it breaks.
    pub fn for_smash(name: impl Into<String>, smash: &Smash) -> Self {
        let (mut plan, foot, size) = (Self::new(name, SMASH_SECONDS), smash.foot(), smash.size());
        if smash.world.rules().is_classic() {
            // The model has been turned over, so its front is towards -z.
            let [x, y, z] = plan.stage.sun;
            plan.stage = plan.stage.y_down(true).sun([x, y, -z]);
            plan.framing = Framing::from_angles(180.0 - SMASH_YAW_DEGREES, SMASH_PITCH_DEGREES);
        } else {
            plan.framing = Framing::from_angles(SMASH_YAW_DEGREES, SMASH_PITCH_DEGREES);
            plan.longest_seconds *= f64::from(smash.units.tempo(size).max(1.0));
            plan.longest_seconds += smash.shots.len() as f64;
        }
        match &smash.level {
            Some(level) => (plan.scenery, plan.stage.sky) = (vec![level.clone()], Some(Sky::DAY)),
            None => plan.stage.floor = Some(Floor::new(foot, size * 0.3).reach(size * 2.6)),
        }
        let (subject, opening) = (Some(smash.fracture.source().bounds()), Some(smash.whole()));
        Self { bakes_scenery: false, bakes_sprites: false, subject, arena: smash.arena, opening, ..plan }
    }
}
