//! Running the game, to capture the calls that each function really gets.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::manifest::Game;
use super::{Capture, Job, Port, Progress};
use crate::{Boot, Disc, Error, Machine, Place, Program};

/// Each holds the memory that has changed since the one before.
const MOST_CAPTURES: usize = 32;

impl Port {
    fn boot(&self, game: &Game) -> Result<Machine, Error> {
        let (manifest, source) = (&self.manifest, &self.source);
        let Some(original) = manifest.original.as_ref().filter(|_| manifest.base.is_none()) else {
            return Err(source.mistake(game.frames.span(), "a raw dump cannot be booted", None));
        };
        let mut boot = Boot::new(Program::open(source.resolve(original))?);
        if let Some(disc) = &game.disc {
            boot = boot.disc(source.blame(disc, Disc::open(source.resolve(disc)))?);
        }
        let mut machine = source.blame(&game.frames, Machine::boot_with(boot))?;
        manifest.symbols.0.iter().try_for_each(|file| machine.load_symbols(source.resolve(file)))?;
        for overlay in &manifest.overlays {
            if let Some((file, address)) = overlay.file.as_ref().zip(overlay.address) {
                machine.add_overlay(overlay.name.get_ref(), source.resolve(file), address)?;
            }
            overlay
                .symbols
                .0
                .iter()
                .try_for_each(|file| machine.load_overlay_symbols(overlay.name.get_ref(), source.resolve(file)))?;
        }
        game.state.iter().try_for_each(|state| source.blame(state, machine.load_state(source.resolve(state))))?;
        game.presses.iter().try_for_each(|press| source.blame(press, machine.press_script(press.get_ref())))?;
        Ok(machine)
    }

    /// Gives the calls of each job's function. A game that stops early gets a warning, and its calls so far are kept.
    pub(super) fn capture(
        &self,
        jobs: &[Job],
        warnings: &mut Vec<String>,
        progress: &mut dyn FnMut(Progress) -> Result<(), Error>,
    ) -> Result<Vec<Vec<Capture>>, Error> {
        let captures: Vec<Rc<RefCell<Vec<Capture>>>> = jobs.iter().map(|_| Rc::default()).collect();
        if let Some(game) = self.manifest.game.as_ref().filter(|_| !jobs.is_empty()) {
            let (mut machine, total) = (self.boot(game)?, *game.frames.get_ref());
            jobs.iter()
                .zip(&captures)
                .try_for_each(|(job, captures)| sample(&mut machine, job, Rc::clone(captures)))?;
            for done in 0..total {
                progress(Progress::Playing { done, total })?;
                if let Err(error) = machine.run_frames(1) {
                    warnings.push(format!(
                        "the game stopped in frame {}, so no later call was captured: {error}",
                        machine.frame()
                    ));
                    break;
                }
                machine.take_output();
            }
        }
        Ok(captures.iter().map(|captures| captures.take()).collect())
    }
}

/// Captures the first calls and then ever fewer, so that a function called once and one called all the time both have some.
fn sample(machine: &mut Machine, job: &Job, captures: Rc<RefCell<Vec<Capture>>>) -> Result<(), Error> {
    let (calls, next) = (Cell::new(0_u64), Cell::new(1));
    // By name, the hook knows its overlay.
    let is_named =
        machine.address(&job.piece.name).is_ok() || job.unit.overlay.is_some() && machine.symbols.has(&job.piece.name);
    let place = if is_named { Place::Name(&job.piece.name) } else { Place::Address(job.original) };
    machine.intercept(place, move |machine| {
        calls.set(calls.get() + 1);
        if calls.get() == next.get() && captures.borrow().len() < MOST_CAPTURES {
            next.set(calls.get() + 1 + calls.get() * 2 / 5);
            captures.borrow_mut().push(Capture { frame: machine.frame(), state: machine.save() });
        }
        Ok(|_: &mut Machine, _| Ok(()))
    })
}
