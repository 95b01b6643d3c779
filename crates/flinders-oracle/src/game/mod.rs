//! A whole game: booting it, running it from blank to blank, and all that is done between.

mod boot;
mod script;
mod state;
mod writes;

use std::sync::Arc;

pub use boot::Boot;
pub(crate) use script::Script;
pub(crate) use writes::WriteLogs;
pub use writes::{Write, Writer, Writes};

use crate::console::Console;
use crate::cpu::{GP, History, Pause, Pipeline, SP, extend};
use crate::{Card, Disc, Error, Machine, Pad, Place, Screen};

/// The budget of a game, which no run uses up.
pub(crate) const ENDLESS: u64 = 1 << 62;

/// Where a game stands while the host has the processor.
#[derive(Clone, Default)]
pub(crate) struct Paused {
    pub(crate) pipeline: Pipeline,
    pub(crate) history: History,
    pub(crate) instructions: u64,
    /// It was run to this instruction, so running to it again must first leave it.
    pub(crate) arrived: bool,
}

fn port_index(port: usize) -> Result<usize, Error> {
    port.checked_sub(1)
        .filter(|&index| index < 2)
        .ok_or_else(|| Error::Invalid(format!("there is no port {port}: they are 1 and 2")))
}

impl Machine {
    /// Whether it runs a game: it was booted, or restored from a machine that was.
    pub const fn is_booted(&self) -> bool {
        self.paused.is_some()
    }

    /// How many vertical blanks have begun.
    pub fn frame(&self) -> u64 {
        self.core.memory.console().map_or(0, |console| console.video.blanks)
    }

    /// The console's time, of which 33,868,800 cycles make a second.
    pub fn cycles(&self) -> u64 {
        self.core.now()
    }

    /// Runs the game until so many more vertical blanks have begun. It pauses before the last one's interrupt is taken.
    ///
    /// After a [`Fault`](crate::Fault) the game stands at the instruction that failed, and can go on once a hook supplies what it lacked.
    pub fn run_frames(&mut self, count: u64) -> Result<(), Error> {
        self.play(count, None).map(drop)
    }

    /// Runs the game until it is about to run an address, or for `most_frames`, and says whether it got there.
    pub fn run_to<'a>(&mut self, place: impl Into<Place<'a>>, most_frames: u64) -> Result<bool, Error> {
        let address = self.address(place)?;
        self.blocks.stop_at(address, &mut self.core.memory);
        self.play(most_frames, Some(self.core.memory.map.canonical(address)))
    }

    /// Runs the game until a condition holds at a vertical blank, or for `most_frames`, and says whether it did.
    pub fn run_until(
        &mut self,
        most_frames: u64,
        mut condition: impl FnMut(&Self) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        for _ in 0..most_frames {
            self.run_frames(1)?;
            if condition(self)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn play(&mut self, frames: u64, goal: Option<u32>) -> Result<bool, Error> {
        if self.depth > 0 || self.checking {
            return Err(Error::Invalid("a game cannot be run from inside a hook or a check".into()));
        }
        let paused = self
            .paused
            .clone()
            .ok_or_else(|| Error::Invalid("no game is running: start one with `Machine::boot`".into()))?;
        self.hooks.resume(&paused);
        (self.core.pipeline, self.core.wary) = (paused.pipeline, false);
        self.core.history.clone_from(&paused.history);
        self.begin(ENDLESS);
        self.core.budget -= paused.instructions % ENDLESS;
        (self.depth, self.playing) = (1, true);
        let outcome =
            self.play_until(self.frame().saturating_add(frames), goal, paused.arrived.then_some(paused.instructions));
        let outcome = outcome.map_err(|error| self.explain(error, false));
        let paused = Arc::new(Paused { arrived: matches!(outcome, Ok(true)), ..self.position() });
        self.hooks.suspend(&paused);
        (self.depth, self.playing, self.paused) = (0, false, Some(paused));
        self.stop_clock();
        outcome
    }

    fn play_until(&mut self, last_frame: u64, goal: Option<u32>, mut arrived_at: Option<u64>) -> Result<bool, Error> {
        loop {
            self.core.synchronise();
            if self.frame() >= last_frame {
                return Ok(false);
            }
            let pause = self.run_to_event();
            if pause == Ok(Pause::Stop)
                && goal == Some(self.core.memory.map.canonical(self.core.pipeline.pc))
                && arrived_at.take() != Some(self.instructions())
            {
                return Ok(true);
            }
            if self.serve(pause)? {
                self.halt();
            }
        }
    }

    pub(crate) fn position(&self) -> Paused {
        Paused {
            pipeline: self.core.pipeline,
            history: self.core.history.clone(),
            instructions: self.instructions(),
            arrived: false,
        }
    }

    /// The instruction that a paused game runs next, or inside a hook, the function that is hooked.
    pub fn program_counter(&self) -> u32 {
        self.paused.as_ref().filter(|_| self.depth == 0).map_or(self.core.pipeline.pc, |paused| paused.pipeline.pc)
    }

    /// What the game gave `exit` or returned from `main`, if it has ended. Its frames go on, as a console's would.
    pub fn exit_status(&self) -> Option<i32> {
        self.core.memory.console()?.kernel.exit_status
    }

    /// Does something, such as calling functions or running frames, and then puts the whole console back as it was.
    ///
    /// ```
    /// # use flinders_oracle::{Cpu, Machine};
    /// # let mut game = Machine::new(Cpu::R3000);
    /// let drawn = game.aside(|game| Ok(game.rand()))?;
    /// assert_eq!(game.rand(), drawn);
    /// # Ok::<(), flinders_oracle::Error>(())
    /// ```
    pub fn aside<T>(&mut self, body: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        let (before, printed) = (self.save(), self.output.len());
        let outcome = body(self);
        self.output.truncate(printed);
        self.restore(&before).and(outcome)
    }

    /// Gives a call between frames a stack of its own, since the game's may be anywhere and nearly full.
    pub(crate) fn leave_games_stack(&mut self) {
        self.core.registers.low[SP] = extend(self.core.memory.map.stack_top());
        if self.core.registers.low[GP] == 0 {
            self.core.registers.low[GP] = extend(self.known_gp);
        }
    }

    fn console(&mut self) -> Result<&mut Console, Error> {
        match self.cpu() {
            crate::Cpu::R3000 => Ok(self.core.memory.console_mut()),
            cpu => Err(Error::Invalid(format!("the {cpu} has no devices"))),
        }
    }

    /// Sets what is in port 1 or 2, and how it is held, from now on. Each starts with a digital pad.
    pub fn set_pad(&mut self, port: usize, pad: Pad) -> Result<(), Error> {
        self.console()?.serial.ports[port_index(port)?].pad = pad;
        Ok(())
    }

    /// Puts a memory card in slot 1 or 2, or takes it out. Each starts with an empty card.
    pub fn set_card(&mut self, slot: usize, card: Option<Card>) -> Result<(), Error> {
        self.console()?.serial.ports[port_index(slot)?].card = card;
        Ok(())
    }

    /// The memory card in slot 1 or 2, with all that the game has saved on it.
    pub fn card(&self, slot: usize) -> Option<Card> {
        self.core.memory.console()?.serial.ports[port_index(slot).ok()?].card.clone()
    }

    /// Puts a disc in the drive, in place of any other. A running game is told that the lid has been open.
    pub fn insert_disc(&mut self, disc: Disc) -> Result<(), Error> {
        let console = self.console()?;
        (console.drive.disc, console.drive.was_open) = (Some(disc), console.now > 0);
        Ok(())
    }

    /// The disc in the drive.
    pub fn disc(&self) -> Option<Disc> {
        self.core.memory.console()?.drive.disc.clone()
    }

    /// Whether the code has tried to read from an empty drive.
    pub fn missed_disc(&self) -> bool {
        self.core.memory.console().is_some_and(|console| console.drive.missed_disc)
    }

    /// The part of video memory that is displayed. It is black while the display is off.
    ///
    /// Drawing is put off until it is needed, so this is where most of it is paid for.
    pub fn screen(&mut self) -> Result<Screen, Error> {
        Ok(self.console()?.gpu.screen())
    }

    /// All 1,024 by 512 pixels of video memory, taken as 15-bit colours.
    pub fn video_memory(&mut self) -> Result<Screen, Error> {
        Ok(self.console()?.gpu.video_memory())
    }
}
