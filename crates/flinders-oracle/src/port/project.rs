//! A port with its files read and linked, and the list of its functions.

use super::cache::{Cache, digest};
use super::inputs::Frame;
use super::settings::Settings;
use super::unit::Unit;
use super::{FunctionReport, Job, Port, PortReport, Progress, Verdict, workers};
use crate::link::{Class, File};
use crate::suggest::did_you_mean;
use crate::types::Types;
use crate::{Error, Machine, files};

/// A function that both sides have.
struct Function {
    unit: usize,
    piece: usize,
    settings: Settings,
    /// Its address in the original and how it is called; or why it cannot be checked.
    plan: Result<u32, Verdict>,
    convention: crate::Convention,
}

pub(super) struct Project<'a> {
    port: &'a Port,
    types: Types,
    units: Vec<Unit>,
    functions: Vec<Function>,
    /// With no functions yet.
    report: PortReport,
}

fn unchecked(reason: impl Into<String>, help: impl Into<String>) -> Verdict {
    Verdict::Unchecked { reason: reason.into(), help: help.into() }
}

impl<'a> Project<'a> {
    pub(super) fn load(port: &'a Port) -> Result<Self, Error> {
        let (original, manifest) = (port.load_original(None)?, &port.manifest);
        let common = port.open_files(&manifest.port, &original)?;
        let own = manifest
            .overlays
            .iter()
            .map(|overlay| Ok((overlay.name.get_ref().as_str(), port.open_files(&overlay.port, &original)?)));
        let own: Vec<(&str, Vec<File>)> = own.collect::<Result<_, Error>>()?;
        let report = PortReport { warnings: original.symbol_warnings().to_vec(), ..PortReport::default() };
        let mut project = Self { port, types: Types::new(), units: Vec::new(), functions: Vec::new(), report };
        project.read_types(common.iter().chain(own.iter().flat_map(|(_, files)| files)))?;
        let overlays = original.overlay_names();
        for overlay in std::iter::once(None).chain(overlays.iter().map(|name| Some(name.as_str()))) {
            let extra = own.iter().filter(|(name, _)| Some(*name) == overlay).flat_map(|(_, files)| files);
            let files: Vec<_> = common.iter().chain(extra).collect();
            project.add_unit(overlay, &files, &overlays)?;
        }
        project.check_names(&original)?;
        Ok(project)
    }

    fn read_types<'b>(&mut self, files: impl Iterator<Item = &'b File>) -> Result<(), Error> {
        let mut count = 0;
        for file in files {
            count += 1;
            if let Err(error) = self.types.read_dwarf(|name| file.section(name)) {
                self.report
                    .warnings
                    .push(format!("{}: its DWARF is compressed or damaged, so types are missing ({error})", file.name));
            }
        }
        if count == 0 {
            return Err(Error::Invalid(
                "there is no port to check: give its objects or its ELF file, in a manifest as `port`".into(),
            ));
        }
        // The state of the stand-in `rand` is varied like any other global.
        self.types.declare("oracle.rand", Types::WORD, true);
        self.port.declare_types(&mut self.types)
    }

    /// Links the port with one overlay loaded, and takes the functions of that overlay. `None` takes the rest.
    fn add_unit(&mut self, overlay: Option<&str>, files: &[&File], overlays: &[String]) -> Result<(), Error> {
        let original = self.port.load_original(overlay)?;
        let unit = Unit::link(overlay.map(Into::into), files, &original, &self.types, self.port.is_dump())?;
        // It finds the mistakes in the manifest's stand-ins before anything runs.
        let stand_ins = super::bench::Bench::new(self.port, &unit, &self.types)?;
        let named = unit
            .image
            .pieces
            .iter()
            .enumerate()
            .filter(|(_, piece)| piece.class == Class::Code && !piece.name.is_empty());
        for (index, piece) in named {
            let Some(address) = piece.original.clone() else {
                let is_new = piece.is_global && !self.report.only_in_port.contains(&piece.name);
                self.report.only_in_port.extend(is_new.then(|| piece.name.clone()));
                continue;
            };
            let symbol = original.symbols.find_anywhere(&piece.name).ok();
            let home = symbol
                .map_or_else(|| original.symbols.overlay_at(address.clone().ok()?), |symbol| symbol.overlay.as_deref());
            let is_listed = |known: &Function| {
                symbol.is_none()
                    && self.units.get(known.unit).is_some_and(|it| it.image.pieces[known.piece].key == piece.key)
            };
            if home.filter(|home| overlays.iter().any(|known| known == home)) == overlay
                && !self.functions.iter().any(is_listed)
            {
                let settings = self.port.settings(&piece.name, &self.types, &original)?;
                let plan = (address
                    .map_err(|reason| unchecked(reason, "give each its own name, in the port and in the symbol file")))
                .and_then(|address| {
                    self.obstacle(&piece.name, address, &settings, &stand_ins.machines[0]).map_or(Ok(address), Err)
                });
                self.functions.push(Function {
                    unit: self.units.len(),
                    piece: index,
                    settings,
                    plan,
                    convention: original.convention,
                });
            }
        }
        let fresh: Vec<_> =
            unit.warnings.iter().filter(|warning| !self.report.warnings.contains(warning)).cloned().collect();
        self.report.warnings.extend(fresh);
        self.units.push(unit);
        Ok(())
    }

    fn obstacle(&self, name: &str, address: u32, settings: &Settings, original: &Machine) -> Option<Verdict> {
        let is_hidden = original.symbols.has(name) && original.symbols.find(name).is_err();
        Some(match &settings.skip {
            Some(reason) => unchecked(format!("skipped: {reason}"), "remove its `skip` from the manifest"),
            None if original.is_replaced(address) => {
                unchecked("a stand-in takes its place", "remove it from the manifest's stand-ins")
            }
            None if is_hidden || original.function_at(address.into()).is_err() => unchecked(
                format!("the original does not have it loaded at {address:#010x}"),
                "add its overlay to a manifest's `[[overlays]]`",
            ),
            None if self.types.signature(name).is_none() => {
                unchecked("its type is not known", "compile it with -g, or give it a `type` in a manifest")
            }
            None => return None,
        })
    }

    fn name(&self, function: &Function) -> &str {
        &self.units[function.unit].image.pieces[function.piece].name
    }

    /// A name that matches nothing is a mistake, and so is a check of nothing.
    fn check_names(&mut self, original: &Machine) -> Result<(), Error> {
        let (port, names) = (self.port, self.functions.iter().map(|function| self.name(function)).collect::<Vec<_>>());
        let in_manifest = port.manifest.functions.keys().filter(|name| !original.symbols.has(name.get_ref()));
        let named =
            port.only.iter().map(|name| (name, 0..0)).chain(in_manifest.map(|name| (name.get_ref(), name.span())));
        if let Some((name, span)) = { named }.find(|(name, _)| !names.contains(&name.as_str())) {
            let problem = format!("`{name}` is not a function that both the port and the original have");
            return Err(port.source.mistake(span, problem, did_you_mean(name, &names)));
        }
        for name in
            port.manifest.globals.keys().filter(|name| crate::link::original_symbol(original, name.get_ref()).is_none())
        {
            let help = did_you_mean(name.get_ref(), original.symbols().map(|symbol| &symbol.name));
            port.source.blame(name, original.address(name.get_ref())).map_err(|_| {
                port.source.mistake(name.span(), format!("the original has no symbol `{}`", name.get_ref()), help)
            })?;
        }
        if names.is_empty() {
            let example = self.report.only_in_port.first().map_or(String::new(), |name| format!(", such as `{name}`"));
            return Err(Error::Invalid(format!(
                "the original has no symbol for any of the port's functions{example}: give it a symbol file that names them"
            )));
        }
        let mut functions = std::mem::take(&mut self.functions);
        functions.retain(|function| port.only.is_empty() || port.only.iter().any(|name| name == self.name(function)));
        self.functions = functions;
        self.report.only_in_port.retain(|_| port.only.is_empty());
        Ok(())
    }

    fn job(&'a self, function: &'a Function, files_digest: u64) -> Result<Job<'a>, Verdict> {
        let (unit, original) = (&self.units[function.unit], function.plan.clone()?);
        let signature =
            self.types.signature(self.name(function)).ok_or_else(|| unchecked("its type is not known", ""))?;
        let frame = Frame::new(signature, &self.types, function.convention).map_err(|what| {
            unchecked(
                format!("{what} has a type that cannot be passed yet"),
                "give the function a `type` with the numbers that it is made of",
            )
        })?;
        let (piece, settings) = (&unit.image.pieces[function.piece], &function.settings);
        Ok(Job {
            piece,
            original,
            frame,
            settings,
            unit,
            types: &self.types,
            is_dump: self.port.is_dump(),
            files_digest,
        })
    }

    pub(super) fn check(
        &'a self,
        progress: &mut dyn FnMut(Progress) -> Result<(), Error>,
    ) -> Result<PortReport, Error> {
        let mut cache = self.port.cache.as_deref().map(Cache::open).transpose()?;
        let files_digest = if cache.is_some() { self.port.files_digest()? } else { 0 };
        let (mut reports, mut jobs, mut places) = (Vec::new(), Vec::new(), Vec::new());
        for function in &self.functions {
            let blank =
                |verdict| FunctionReport::new(self.name(function), self.units[function.unit].overlay.clone(), verdict);
            let place = reports.len();
            reports.push(self.job(function, files_digest).map_or_else(blank, |job| {
                let pending = blank(Verdict::Agrees);
                cache.as_ref().and_then(|cache| cache.find(&pending.title(), &job)).unwrap_or_else(|| {
                    places.push(place);
                    jobs.push(job);
                    pending
                })
            }));
        }
        let mut whole = self.report.clone();
        let captures = self.port.capture(&jobs, &mut whole.warnings, progress)?;
        let results = workers::run(self.port, &jobs, &captures, progress)?;
        let differing: Vec<_> = jobs
            .iter()
            .zip(&results)
            .filter(|(_, (report, _))| matches!(report.verdict, Verdict::Differs { .. }))
            .map(|(job, _)| &job.piece.key)
            .collect();
        for ((job, (mut report, used)), (place, calls)) in
            jobs.iter().zip(results).zip(places.into_iter().zip(&captures))
        {
            if self.port.manifest.game.is_some()
                && calls.is_empty()
                && matches!(report.verdict, Verdict::Unchecked { .. })
            {
                report.notes.push("the game did not call it in those frames".into());
            }
            let callees = used
                .functions
                .iter()
                .map(|&index| &job.unit.image.pieces[index])
                .filter(|piece| piece.key != job.piece.key);
            let suspects =
                callees.filter(|piece| differing.contains(&&piece.key) && differing.contains(&&job.piece.key));
            report.notes.extend(suspects.map(|piece| format!("it calls `{}`, which differs too", piece.name)));
            cache.iter_mut().for_each(|cache| cache.keep(job, &report, &used));
            reports[place] = report;
        }
        cache.zip(self.port.cache.as_ref()).map_or(Ok(()), |(cache, path)| cache.save(path))?;
        Ok(PortReport { functions: reports, ..whole })
    }
}

impl Port {
    const fn is_dump(&self) -> bool {
        self.manifest.base.is_some()
    }

    fn original_files(&self) -> impl Iterator<Item = std::path::PathBuf> {
        let manifest = &self.manifest;
        let overlays = manifest.overlays.iter().flat_map(|overlay| overlay.file.iter().chain(&overlay.symbols.0));
        let all =
            manifest.original.iter().chain(&manifest.symbols.0).chain(manifest.load.iter().map(|dump| &dump.file));
        all.chain(overlays)
            .chain(manifest.game.iter().flat_map(|game| game.disc.iter().chain(&game.state)))
            .map(|path| self.source.resolve(path))
    }

    /// Every file that the check reads, so that a caller can keep from writing over one.
    pub fn inputs(&self) -> Result<Vec<std::path::PathBuf>, Error> {
        let ported =
            self.manifest.port.0.iter().chain(self.manifest.overlays.iter().flat_map(|overlay| &overlay.port.0));
        let ported = ported.map(|path| self.expand(path)).collect::<Result<Vec<_>, _>>()?;
        Ok(self.original_files().chain(ported.into_iter().flatten()).chain([self.source.path.clone()]).collect())
    }

    fn files_digest(&self) -> Result<u64, Error> {
        let contents = self.original_files().map(|path| files::read_bytes(path, crate::load::LARGEST_FILE).map(digest));
        let manifest = &self.manifest;
        let texts = manifest.stand_ins.iter().map(|(place, name)| format!("{}={}", place.get_ref(), name.get_ref()));
        let numbers = manifest
            .registers
            .iter()
            .map(|(name, &value)| (name, value))
            .chain(manifest.hardware.iter().map(|(name, &value)| (name, value.into())));
        let addresses: Vec<_> = manifest
            .load
            .iter()
            .map(|dump| Some(dump.address))
            .chain(manifest.overlays.iter().map(|overlay| overlay.address))
            .collect();
        let game = manifest.game.as_ref().map(|game| (&game.frames, &game.presses));
        let machine = (manifest.cpu, manifest.convention, &manifest.base, manifest.all_stand_ins, addresses, game);
        Ok(digest((
            contents.collect::<Result<Vec<_>, _>>()?,
            texts.collect::<Vec<_>>(),
            numbers.collect::<Vec<_>>(),
            machine,
        )))
    }
}
