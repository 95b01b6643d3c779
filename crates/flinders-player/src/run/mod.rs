//! The one run loop. The command line and the page [play](Run::play) a run to its end and record it; the window
//! takes its steps as the clock calls for them.

mod plan;
mod race;
mod recorder;
mod round;
mod simulation;
mod smash;
mod tally;

pub use plan::{CameraChoice, Length, Plan};
pub use race::ComputerRace;
pub use recorder::Recorder;
pub(crate) use round::{camera_of, stage_of};
pub use simulation::Simulation;
pub use smash::Smashing;
pub use tally::Tally;

use crate::Error;

/// Covers the rounding in a sum of step lengths, and in a length that is written as a decimal.
const SLACK_SECONDS: f64 = 1e-4;

/// A simulation, and how far it has got. A clone is a snapshot.
///
/// ```
/// use flinders::{CutDef, Fracture, Mesh, ShatterDef, World};
/// use flinders_player::{Plan, Recorder, Run};
///
/// let mut world = World::default();
/// world.shatter(&Fracture::new(&Mesh::cuboid([1.0; 3])?, &CutDef::default())?, &ShatterDef::default())?;
/// let (mut run, plan) = (Run::new(world), Plan::new("cube", 0.5));
/// let mut recorder = Recorder::new(&plan).baking(true);
/// run.play(&plan, &mut recorder, |_| Ok::<_, flinders_player::Error>(()))?;
/// assert_eq!(run.steps(), 30);
/// assert!(recorder.bake().to_glb()?.starts_with(b"glTF"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Run<S> {
    /// What runs.
    pub simulation: S,
    /// What has happened in it.
    pub tally: Tally,
    steps: u64,
    seconds: f64,
}

impl<S: Simulation> Run<S> {
    /// A run that has taken no steps.
    pub fn new(simulation: S) -> Self {
        Self { tally: Tally::new(simulation.world()), simulation, steps: 0, seconds: 0.0 }
    }

    /// How many steps it has taken.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The time that they covered.
    pub fn seconds(&self) -> f64 {
        self.seconds
    }

    /// Steps to the end that the plan gives, and has `watch` look after each step.
    pub fn play<E: From<Error>>(
        &mut self,
        plan: &Plan,
        recorder: &mut Recorder,
        mut watch: impl FnMut(&Self) -> Result<(), E>,
    ) -> Result<(), E> {
        recorder.observe(&self.simulation, self.seconds)?;
        while !self.is_at_end(plan) {
            let ticks = if let Length::Ticks(ticks) = &plan.length { Some(ticks[self.steps as usize]) } else { None };
            let seconds = self.seconds;
            self.step_by(|simulation| simulation.step(ticks)).map_err(|cause| Error::Step { seconds, cause })?;
            watch(self)?;
            recorder.observe(&self.simulation, self.seconds)?;
        }
        Ok(recorder.finish(&self.simulation, self.seconds)?)
    }

    /// Takes one step, in a way that gives the seconds which it covered.
    pub(crate) fn step_by<E>(&mut self, step: impl FnOnce(&mut S) -> Result<f64, E>) -> Result<(), E> {
        self.seconds += step(&mut self.simulation)?;
        self.steps += 1;
        self.simulation.world_mut().end_frame();
        if !self.simulation.is_suspended() {
            self.tally.count(self.simulation.world());
        }
        Ok(())
    }

    fn is_at_end(&self, plan: &Plan) -> bool {
        let is_past = |seconds: f64| self.seconds + SLACK_SECONDS >= seconds;
        self.simulation.has_run_out()
            || match &plan.length {
                Length::UntilOver => is_past(plan.longest_seconds) || self.steps > 0 && self.simulation.is_over(),
                Length::Seconds(seconds) => is_past(*seconds),
                Length::Ticks(ticks) => self.steps >= ticks.len() as u64,
            }
    }
}
