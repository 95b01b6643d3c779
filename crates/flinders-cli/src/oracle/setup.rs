//! The options that say how to build a machine.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use flinders_oracle::{Convention, Cpu, Disc, Machine, Program, Value};

const REGISTER_SIZE: u32 = 4;

#[derive(clap::Args)]
#[command(next_help_heading = "The machine")]
pub(super) struct Setup {
    /// The processor: r3000 (PlayStation) or ee (PS2) [default: what the file says]
    #[arg(long)]
    cpu: Option<Cpu>,
    /// How arguments are passed: o32, o32-float, eabi or n32 [default: what the file says]
    #[arg(long, value_name = "NAME")]
    convention: Option<Convention>,
    /// Load the program as a raw dump at this address; needs --cpu
    #[arg(long, value_name = "ADDRESS", requires = "cpu")]
    base: Option<String>,
    /// Copy a further file to an address, such as a dump of the scratchpad
    #[arg(long, value_name = "FILE@ADDRESS")]
    load: Vec<String>,
    /// Load an overlay: one of the ELF file's by name, or a file
    #[arg(long, value_name = "NAME[=FILE@ADDRESS]")]
    overlay: Vec<String>,
    /// Set a register, such as gp=0x800a0000 or gte58=256
    #[arg(long = "reg", value_name = "NAME=VALUE")]
    registers: Vec<String>,
    #[command(flatten)]
    supplies: Supplies,
}

/// What takes the place of functions and registers.
#[derive(clap::Args)]
pub(super) struct Supplies {
    /// Put a built-in stand-in at an address or a symbol; NAME alone replaces the symbol of that name
    #[arg(long = "stub", value_name = "ADDRESS=NAME", long_help = stub_help())]
    stubs: Vec<String>,
    /// Put a stand-in in place of every symbol that has the name of one
    #[arg(long)]
    stub_all: bool,
    /// Make a hardware register, or all up to END, read as a value and accept writes
    #[arg(long, value_name = "ADDRESS[..END]=VALUE")]
    hardware: Vec<String>,
}

fn stub_help() -> String {
    let names: Vec<_> = Machine::stand_in_names().collect();
    format!(
        "Put a built-in stand-in at an address or a symbol; NAME alone replaces the symbol of that name\n\nNames: {}",
        names.join(", ")
    )
}

/// Splits `text` at the last `mark`, or says what form the option wants.
pub(super) fn split<'a>(text: &'a str, mark: char, form: &str) -> anyhow::Result<(&'a str, &'a str)> {
    text.rsplit_once(mark).with_context(|| format!("`{text}` is not of the form {form}"))
}

/// A number, or the address of a symbol.
pub(super) fn value(machine: &Machine, text: &str) -> anyhow::Result<Value> {
    let numeric =
        text.starts_with(|letter: char| letter.is_ascii_digit() || "+-.".contains(letter)) || text.contains(':');
    Ok(if numeric { text.parse()? } else { machine.address(text)?.into() })
}

/// Up to 128 bits in hexadecimal as they are; any other 32-bit value sign-extended, as code expects.
fn register_value(machine: &Machine, text: &str) -> anyhow::Result<u128> {
    if let Some(digits) = text.strip_prefix("0x").filter(|digits| digits.len() > 8) {
        return u128::from_str_radix(digits, 16)
            .with_context(|| format!("`{text}` is not a number of at most 128 bits"));
    }
    let value = value(machine, text)?;
    Ok(if value.kind().size() == 8 { value.bits() } else { value.bits() as i32 as u64 }.into())
}

impl Setup {
    /// `symbols` are files, or `OVERLAY=FILE`.
    pub(super) fn machine(&self, program: &Path, symbols: &[String]) -> anyhow::Result<Machine> {
        let mut machine = self.open(program)?;
        load_symbols(&mut machine, symbols)?;
        self.load_files(&mut machine)?;
        self.set_state(&mut machine).with_context(|| program.display().to_string())?;
        Ok(machine)
    }

    fn open(&self, path: &Path) -> anyhow::Result<Machine> {
        if let (Some(base), Some(cpu)) = (&self.base, self.cpu) {
            let mut machine = Machine::new(cpu);
            machine.load_dump(path, value(&machine, base)?.bits() as u32)?;
            return Ok(machine);
        }
        let program = Program::open(path)?;
        let mut machine = Machine::new(self.cpu.unwrap_or(program.cpu()));
        machine.load(&program)?;
        Ok(machine)
    }

    fn load_files(&self, machine: &mut Machine) -> anyhow::Result<()> {
        for text in &self.load {
            let (file, address) = split(text, '@', "FILE@ADDRESS")?;
            machine.load_dump(file, value(machine, address)?.bits() as u32)?;
        }
        for text in &self.overlay {
            let Some((name, source)) = text.split_once('=') else {
                machine.select_overlay(text)?;
                continue;
            };
            let (file, address) = split(source, '@', "FILE@ADDRESS")?;
            machine.load_overlay(name, file, value(machine, address)?.bits() as u32)?;
        }
        Ok(())
    }

    fn set_state(&self, machine: &mut Machine) -> anyhow::Result<()> {
        if let Some(convention) = self.convention {
            machine.set_convention(convention);
        }
        for text in &self.registers {
            let (name, number) = split(text, '=', "NAME=VALUE")?;
            machine.set_register(name, register_value(machine, number)?)?;
        }
        self.supplies.apply(machine)
    }

    /// The files that it reads, so that no output overwrites one.
    pub(super) fn files<'a>(&'a self, symbols: &'a [String]) -> impl Iterator<Item = PathBuf> + 'a {
        let dumps = self.load.iter().filter_map(|text| Some(text.rsplit_once('@')?.0.into()));
        dumps.chain(files_named(symbols, &self.overlay))
    }
}

impl Supplies {
    pub(super) fn apply(&self, machine: &mut Machine) -> anyhow::Result<()> {
        if self.stub_all && machine.bind_stand_ins()?.is_empty() {
            bail!("--stub-all found no symbol with the name of a stand-in");
        }
        for text in &self.stubs {
            let (place, name) = text.rsplit_once('=').unwrap_or((text, text));
            machine.stand_in(place, name)?;
        }
        self.hardware.iter().try_for_each(|text| fix_hardware(machine, text))
    }
}

/// The files of `--symbols` and `--overlay`.
pub(super) fn files_named<'a>(symbols: &'a [String], overlays: &'a [String]) -> impl Iterator<Item = PathBuf> + 'a {
    let overlays = overlays.iter().filter_map(|text| Some(text.split_once('=')?.1.rsplit_once('@')?.0));
    overlays.chain(symbols.iter().map(|text| overlay_file(text).1)).map(PathBuf::from)
}

/// Those files, and the images and tracks of any discs that they are or lie on.
pub(super) fn with_discs(inputs: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let files = inputs.filter_map(|input| input.ancestors().find(|part| part.is_file()).map(PathBuf::from));
    let with_tracks = |file: PathBuf| {
        let tracks: Vec<_> = Disc::open(&file).iter().flat_map(Disc::sources).map(PathBuf::from).collect();
        tracks.into_iter().chain([file])
    };
    files.flat_map(with_tracks).collect()
}

/// Each is a file, or `OVERLAY=FILE`.
pub(super) fn load_symbols(machine: &mut Machine, symbols: &[String]) -> anyhow::Result<()> {
    for text in symbols {
        match overlay_file(text) {
            (Some(overlay), file) => machine.load_overlay_symbols(overlay, file)?,
            (None, file) => machine.load_symbols(file)?,
        }
    }
    super::warn(machine.symbol_warnings());
    Ok(())
}

fn fix_hardware(machine: &mut Machine, text: &str) -> anyhow::Result<()> {
    let (places, number) = split(text, '=', "ADDRESS[..END]=VALUE")?;
    let (start, end) = places.split_once("..").map_or((places, None), |(start, end)| (start, Some(end)));
    let (start, number) = (machine.address(start)?, register_value(machine, number)?);
    let size = end.map_or(Ok(REGISTER_SIZE), |end| machine.address(end).map(|end| end.saturating_sub(start)))?;
    anyhow::ensure!(size > 0, "`{places}` holds no address: its end must be above its start");
    Ok(machine.hook_hardware(start, size, move |access| number >> (8 * (access.address.wrapping_sub(start) & 3)))?)
}

fn overlay_file(text: &str) -> (Option<&str>, &str) {
    text.split_once('=')
        .filter(|_| !Path::new(text).exists())
        .map_or((None, text), |(overlay, file)| (Some(overlay), file))
}
