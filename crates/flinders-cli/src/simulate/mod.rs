//! What the commands that simulate share: their options, and writing and printing what a run gave.

mod options;
mod outputs;
mod progress;

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use flinders::ReplayPlayer;
use flinders_assets::OutputFile;
use flinders_player::{Length, Plan, Recorder, Run, Simulation};
use flinders_render::Framing;
use serde_json::{Value, json};

pub(crate) use options::{LookName, Options, RulesName, numbers, point, seed, size, within};
use outputs::Format;
pub(crate) use outputs::check_apart;
pub(crate) use progress::Progress;

/// What a command says of its run.
pub(crate) struct Summary {
    /// An object with the command's own fields, for `--json`.
    pub fields: Value,
    /// The same for people.
    pub words: String,
}

impl Options {
    /// Plays a run, and writes and prints all that the options ask for.
    pub(crate) fn run<S: Simulation>(
        &self,
        run: &mut Run<S>,
        plan: Plan,
        summarise: impl FnOnce(&Run<S>) -> Summary,
    ) -> Result<ExitCode> {
        // A classic race keeps a modern world for its debris.
        let is_classic = self.is_classic() || run.simulation.world().rules().is_classic();
        ensure!(self.dt.is_empty() || is_classic, "--dt needs --rules classic");
        let traces_to_stdout = self.trace.is_some() && self.trace_file().is_none();
        ensure!(
            !(traces_to_stdout && self.json),
            "--json and --trace - cannot share standard output: give the trace a file"
        );
        let plan = self.amend(plan);
        let outputs = outputs::choose(self, &plan)?;
        let writes = |formats: &[Format]| outputs.iter().any(|output| formats.contains(&output.format));
        let is_filming = writes(&[Format::Sheet, Format::Gif, Format::Apng]);
        let mut recorder = Recorder::new(&plan).filming(is_filming).baking(writes(&[Format::Glb]));
        if self.check_rewind.is_some() || writes(&[Format::Replay]) {
            run.simulation.world_mut().start_recording();
        }
        let mut trace_file = self.trace_file().map(OutputFile::create).transpose()?;
        match &mut trace_file {
            Some(file) => self.play(run, &plan, &mut recorder, Some(file))?,
            None if traces_to_stdout => {
                self.play(run, &plan, &mut recorder, Some(&mut BufWriter::new(io::stdout())))?
            }
            None => self.play(run, &plan, &mut recorder, None)?,
        }

        let world = run.simulation.world();
        if let Some((depth, replay)) = self.check_rewind.and_then(|depth| Some((depth, world.replay()?)))
            && let Err(desync) = ReplayPlayer::check_rewinds(&replay, depth)
        {
            eprintln!("the rewind check failed: {desync}");
            return Ok(ExitCode::FAILURE);
        }
        let Summary { fields, words } = summarise(run);
        let mut files = outputs::prepare(&outputs, self, &plan, &mut recorder, world)?;
        files.extend(trace_file);
        let written = String::from_iter(files.iter().map(|file| format!("\nwrote {}", file.path().display())));
        crate::interrupt::commit(files)?;
        if self.json {
            let mut summary = json!({ "steps": run.steps(), "hash": format!("{:016x}", run.simulation.hash()) });
            fields.as_object().into_iter().flatten().for_each(|(key, value)| summary[key] = value.clone());
            writeln!(io::stdout(), "{summary}")?;
        } else if !traces_to_stdout {
            writeln!(io::stdout(), "{words}{written}")?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// A command's plan, with what the options say in place of its defaults.
    fn amend(&self, mut plan: Plan) -> Plan {
        plan.length = match self.seconds {
            Some(seconds) => Length::Seconds(seconds),
            None if self.dt.is_empty() => Length::UntilOver,
            None => Length::Ticks(self.dt.clone()),
        };
        plan.framing = self.view.map_or(plan.framing, |[yaw, pitch]| Framing::from_angles(yaw, pitch));
        (plan.stage.sky, plan.look) = (self.sky().or(plan.stage.sky), self.look());
        (plan.size, plan.fps) = (self.size.unwrap_or(plan.size), self.fps.unwrap_or(plan.fps));
        plan
    }

    /// Plays a run, with its trace and its progress.
    fn play<S: Simulation>(
        &self,
        run: &mut Run<S>,
        plan: &Plan,
        recorder: &mut Recorder,
        mut trace: Option<&mut dyn Write>,
    ) -> Result<()> {
        let (progress, longest) = (Progress::new("simulating"), self.seconds.unwrap_or(plan.longest_seconds));
        let trace_name = || self.trace.as_deref().unwrap_or(Path::new("-")).display().to_string();
        run.play(plan, recorder, |run| {
            progress.report(run.seconds() / longest);
            let Some(out) = &mut trace else { return Ok(()) };
            let (simulation, step) = (&run.simulation, plan.first_step + run.steps());
            flinders_assets::write_trace_line(out, simulation.world(), step, simulation.hash(), &plan.axes)
                .with_context(trace_name)
        })?;
        trace.map_or(Ok(()), Write::flush).with_context(trace_name)
    }

    fn trace_file(&self) -> Option<&Path> {
        self.trace.as_deref().filter(|path| *path != Path::new("-"))
    }
}
