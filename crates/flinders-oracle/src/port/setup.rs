//! Reading the files that a check is given.

use std::path::{Path, PathBuf};

use super::Port;
use super::manifest::Paths;
use crate::link::File;
use crate::{Convention, Cpu, Error, Machine, Program};

/// How deep a folder of objects is searched, which also ends a loop of links.
const DEEPEST_FOLDER: u32 = 16;

fn objects_in(path: &Path, depth: u32, found: &mut Vec<PathBuf>) -> std::io::Result<()> {
    let mut entries = std::fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    entries.sort();
    for path in entries {
        if path.is_dir() && depth < DEEPEST_FOLDER {
            objects_in(&path, depth + 1, found)?;
        } else if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("o")) {
            found.push(path);
        }
    }
    Ok(())
}

impl Port {
    /// The original with its symbols and overlays, and no hooks.
    pub(super) fn load_original(&self, overlay: Option<&str>) -> Result<Machine, Error> {
        let (manifest, source) = (&self.manifest, &self.source);
        let mut machine = self.open_original()?;
        for dump in &manifest.load {
            source.blame(&dump.file, machine.load_dump(source.resolve(&dump.file), dump.address))?;
        }
        for file in &manifest.symbols.0 {
            source.blame(file, machine.load_symbols(source.resolve(file)))?;
        }
        // Backwards, so that of those which share an address the first is left loaded.
        for overlay in manifest.overlays.iter().rev() {
            let name = overlay.name.get_ref();
            match (&overlay.file, overlay.address) {
                (Some(file), Some(address)) => {
                    source.blame(file, machine.load_overlay(name, source.resolve(file), address))?
                }
                (None, None) => source.blame(&overlay.name, machine.select_overlay(name))?,
                _ => {
                    return Err(source.mistake(
                        overlay.name.span(),
                        "an overlay's `file` and `address` go together",
                        None,
                    ));
                }
            }
            for file in &overlay.symbols.0 {
                source.blame(file, machine.load_overlay_symbols(name, source.resolve(file)))?;
            }
        }
        overlay.map_or(Ok(()), |name| machine.select_overlay(name))?;
        machine.set_convention(manifest.convention.unwrap_or(machine.convention));
        for (name, &value) in &manifest.registers {
            // Code expects a 32-bit number to be sign-extended.
            let value = u32::try_from(value).map_or(value, |word| (word as i32).into());
            source.blame(name, machine.set_register(name.get_ref(), (value as u64).into()))?;
        }
        Ok(machine)
    }

    fn open_original(&self) -> Result<Machine, Error> {
        let (manifest, source) = (&self.manifest, &self.source);
        let Some(file) = &manifest.original else {
            return Err(Error::format(
                source.path.display(),
                "it does not name the game: add `original = \"GAME.EXE\"`",
            ));
        };
        if let Some(base) = &manifest.base {
            let cpu = manifest.cpu.ok_or_else(|| source.mistake(base.span(), "a raw dump also needs `cpu`", None))?;
            let mut machine = Machine::new(cpu);
            return source.blame(file, machine.load_dump(source.resolve(file), *base.get_ref())).map(|()| machine);
        }
        let program = source.blame(file, Program::open(source.resolve(file)))?;
        let mut machine = Machine::new(manifest.cpu.unwrap_or(program.cpu()));
        source.blame(file, machine.load(&program)).map(|()| machine)
    }

    /// A folder stands for all the objects in it.
    pub(super) fn expand(&self, path: &toml::Spanned<PathBuf>) -> Result<Vec<PathBuf>, Error> {
        let (whole, mut found) = (self.source.resolve(path), Vec::new());
        if !whole.is_dir() {
            return Ok(vec![whole]);
        }
        let listed = match objects_in(&whole, 0, &mut found) {
            Ok(()) if found.is_empty() => Err(Error::format(whole.display(), "the folder holds no .o files")),
            Ok(()) => Ok(found),
            Err(problem) => Err(Error::File { path: whole, problem }),
        };
        self.source.blame(path, listed)
    }

    pub(super) fn open_files(&self, paths: &Paths, original: &Machine) -> Result<Vec<File>, Error> {
        let mut files = Vec::<File>::new();
        for given in &paths.0 {
            for path in self.expand(given)? {
                let file = File::open(&path).and_then(|file| self.check_target(&file, original).map(|()| file));
                let file = self.source.blame(given, file)?;
                files.retain(|known| known.name != file.name);
                files.push(file);
            }
        }
        Ok(files)
    }

    /// Code for another processor or convention would differ through no fault of its source.
    fn check_target(&self, file: &File, original: &Machine) -> Result<(), Error> {
        let convention = file.convention.unwrap_or(Convention::Eabi);
        let problem = match original.cpu() {
            _ if !file.has_code() => return Ok(()),
            Cpu::R3000 if !file.is_mips1 => {
                "it is not for the PlayStation's processor: compile it with -march=mips1 -mfp32 -msoft-float".into()
            }
            Cpu::Ee if file.cpu != Cpu::Ee && self.manifest.cpu.is_none() => {
                "it is not for the PS2's processor: compile it with -march=r5900 -msingle-float".into()
            }
            Cpu::Ee if convention != original.convention && self.manifest.convention.is_none() => format!(
                "it passes arguments as {convention:?} does, and the original as {:?}: compile it with that -mabi, \
                 or set `convention` in a manifest",
                original.convention
            ),
            _ => return Ok(()),
        };
        Err(Error::format(&file.name, problem))
    }

    /// Makes the manifest's hardware registers read as it says.
    pub(super) fn fix_hardware(&self, machine: &mut Machine) -> Result<(), Error> {
        for (places, &value) in &self.manifest.hardware {
            let mut fix = || {
                let (start, end) = places.get_ref().split_once("..").unzip();
                let start = machine.address(start.unwrap_or(places.get_ref()))?;
                let size = end.map_or(Ok(4), |end| machine.address(end).map(|end| end.saturating_sub(start)))?;
                if size == 0 {
                    return Err(Error::Invalid("this holds no address: its end must be above its start".into()));
                }
                machine.hook_hardware(start, size, move |access| {
                    (value >> (8 * (access.address.wrapping_sub(start) & 3))).into()
                })
            };
            self.source.blame(places, fix())?;
        }
        Ok(())
    }
}
