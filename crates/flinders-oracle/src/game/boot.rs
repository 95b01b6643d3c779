//! Switching a console on.

use std::path::Path;
use std::sync::Arc;

use super::Paused;
use crate::console::{Console, ROM_SIZE, Rom};
use crate::cpu::{GP, INTERRUPTS_ON, Pipeline, RA, SP, STATUS, extend};
use crate::{Cpu, Disc, Error, Machine, Program, Region, files};

const RESET: u32 = 0xbfc0_0000;
/// The status after a reset: exceptions go to the ROM.
const RESET_STATUS: u32 = 1 << 22;
/// A BIOS starts its opening screens here, once its kernel is ready, in well under a second.
const SHELL: u32 = 0x8003_0000;
const FRAMES_TO_SHELL: u64 = 600;

/// What to boot, and on which console.
///
/// ```no_run
/// use flinders_oracle::{Boot, Disc, Machine, Program, Region};
///
/// let boot = Boot::new(Program::open("MAIN.EXE")?).disc(Disc::open("GAME.CUE")?).region(Region::Europe);
/// let mut game = Machine::boot_with(boot)?;
/// # Ok::<(), flinders_oracle::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Boot {
    program: Program,
    disc: Option<Disc>,
    region: Option<Region>,
    bios: Option<Arc<[u8]>>,
}

impl Boot {
    /// A program from a disc brings that disc with it.
    pub const fn new(program: Program) -> Self {
        Self { program, disc: None, region: None, bios: None }
    }

    /// The disc that the program reads, though it did not come from there.
    pub fn disc(self, disc: Disc) -> Self {
        Self { disc: Some(disc), ..self }
    }

    /// Without it, the region is the one that the BIOS, the disc or the executable names, or else America.
    pub fn region(self, region: Region) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Boots through an image of a console's BIOS, in place of the built-in kernel.
    ///
    /// The BIOS boots a disc itself, opening screens and all. Any other program is loaded in place of those screens.
    pub fn bios(self, path: impl AsRef<Path>) -> Result<Self, Error> {
        let image = files::read_bytes(&path, 16 << 20)?;
        if image.len() != ROM_SIZE {
            let problem = format!("a PlayStation's BIOS has {ROM_SIZE} bytes, and this has {}", image.len());
            return Err(Error::format(path.as_ref().display(), problem));
        }
        Ok(Self { bios: Some(image.into()), ..self })
    }
}

impl Machine {
    /// A PlayStation that is about to run a disc or a program, with the built-in kernel. No BIOS is needed.
    ///
    /// ```
    /// use flinders_oracle::Machine;
    ///
    /// let mut game = Machine::boot("tests/fixtures/flames.elf")?;
    /// game.run_frames(60)?;
    /// assert_eq!(game.screen()?.width, 320);
    /// # Ok::<(), flinders_oracle::Error>(())
    /// ```
    pub fn boot(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::boot_with(Boot::new(Program::open(path)?))
    }

    /// As [`boot`](Self::boot), with more to choose.
    pub fn boot_with(boot: Boot) -> Result<Self, Error> {
        let Boot { program, disc, region, bios } = boot;
        if program.cpu() != Cpu::R3000 {
            return Err(Error::format(&program.name, "it is for the PS2, and only PlayStation games can be run"));
        }
        let (startup, mut machine) = (&program.startup, Self::new(Cpu::R3000));
        let region = region.or_else(|| Rom::region_of(bios.as_deref()?)).or(startup.region).unwrap_or_default();
        let console = Console::new(Rom { region, blank_elsewhere: true, image: bios });
        machine.core.memory.set_console(Some(Arc::new(console)));
        let configuration = startup.disc.as_ref().map(|(_, configuration)| configuration.clone()).unwrap_or_default();
        if machine.has_real_bios() {
            machine.core.registers.system[STATUS] = RESET_STATUS;
            machine.stand_at(RESET);
            if let (Some((own, _)), None) = (&startup.disc, &disc) {
                machine.known_gp = program.gp().unwrap_or(0);
                machine.add_symbols(program.symbols.iter().cloned());
                return machine.insert_disc(own.clone()).map(|()| machine);
            }
            if !machine.run_to(SHELL, FRAMES_TO_SHELL)? {
                return Err(Error::Invalid(format!(
                    "the BIOS never reached {SHELL:#x}, where a program can take over"
                )));
            }
        }
        machine.load(&program)?;
        if !machine.has_real_bios() {
            machine.serves_bios = true;
            machine.start_kernel(&configuration)?;
        }
        disc.map(|disc| machine.insert_disc(disc)).transpose()?;
        let zeroed = machine.core.memory.slice_mut(startup.zeroed[0], startup.zeroed[1] as usize);
        zeroed.map_err(|cause| Error::format(&program.name, format!("its header asks for a {cause}")))?.fill(0);
        let stack = startup.stack.filter(|_| startup.disc.is_none()).unwrap_or(configuration.stack);
        let return_address = machine.core.memory.map.return_address();
        for (number, value) in [(4, 1), (5, 0), (GP, machine.known_gp), (SP, stack), (30, stack), (RA, return_address)]
        {
            machine.core.registers.low[number] = extend(value);
        }
        machine.core.registers.system[STATUS] &= !INTERRUPTS_ON;
        machine.stand_at(program.entry());
        Ok(machine)
    }

    fn stand_at(&mut self, address: u32) {
        self.paused = Some(Arc::new(Paused { pipeline: Pipeline::at(address), ..Paused::default() }));
    }
}
