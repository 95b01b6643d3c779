//! Which files a run makes, and making them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use flinders::World;

use flinders_assets::{OutputFile, Saved, Source};
use flinders_player::{Plan, Recorder};
use flinders_render::SheetWriter;

use super::Options;
use super::progress::Progress;

const SHEET_FRAME: [u32; 2] = [256, 256];
/// A GIF's frames last at least two hundredths of a second.
const MOST_GIF_FPS: f64 = 50.0;
const LARGEST_SHEET_JSON: u64 = 64 << 20;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Format {
    // First, because it is drawn before the pauses at the ends are added.
    Sheet,
    Gif,
    Apng,
    Glb,
    World,
    Replay,
}

pub(super) struct Output {
    pub path: PathBuf,
    pub format: Format,
}

impl Output {
    fn new(path: &Path) -> Result<Self> {
        let format = match flinders_assets::extension(path).as_str() {
            "gif" => Format::Gif,
            "apng" => Format::Apng,
            "png" => Format::Sheet,
            "glb" => Format::Glb,
            "fworld" => Format::World,
            "freplay" => Format::Replay,
            _ => bail!("{}: an output's name must end in .gif, .apng, .png, .glb, .freplay or .fworld", path.display()),
        };
        Ok(Self { path: path.to_owned(), format })
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        let beside = (self.format == Format::Sheet).then(|| self.path.with_extension("json"));
        std::iter::once(self.path.clone()).chain(beside)
    }

    /// Nobody named a sheet's JSON, so it may replace only an earlier one for the same sheet.
    fn check_beside(&self) -> Result<()> {
        let Some(json) = self.files().nth(1).filter(|json| json.symlink_metadata().is_ok()) else { return Ok(()) };
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        ensure!(
            Source::disk().read_text(&json, LARGEST_SHEET_JSON).is_ok_and(|text| SheetWriter::describes(&text, &name)),
            "{}: the sheet's JSON would replace this file, which Flinders did not write for {name}; move it, or \
             give the sheet another name",
            json.display()
        );
        Ok(())
    }

    /// The bytes of each of its files.
    fn encode(&self, options: &Options, plan: &Plan, recorder: &mut Recorder, world: &World) -> Result<Vec<Vec<u8>>> {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let progress = Progress::new(format!("drawing {name}"));
        let report = |done: usize, of: usize| progress.report(done as f64 / of as f64);
        let (size, mut bytes) = (plan.size, Vec::new());
        match self.format {
            Format::Gif => recorder.film_with_pauses().write_gif(&mut bytes, size, report)?,
            Format::Apng => recorder.film_with_pauses().write_apng(&mut bytes, size, report)?,
            Format::Glb => {
                bytes = recorder.bake().to_glb()?;
                crate::warn(recorder.bake().warnings().map(|warning| format!("{name}: {warning}")));
            }
            Format::World => bytes = Saved::from(world.snapshot()).to_bytes()?,
            Format::Replay => bytes = Saved::from(world.replay().context("the run was not recorded")?).to_bytes()?,
            Format::Sheet => {
                let sheet = recorder.film().sheet(options.size.unwrap_or(SHEET_FRAME), report)?;
                return Ok(vec![sheet.png()?, sheet.json(&name).into_bytes()]);
            }
        }
        Ok(vec![bytes])
    }
}

/// The outputs asked for, once it is known that they can be written and would destroy no input.
pub(super) fn choose(options: &Options, plan: &Plan) -> Result<Vec<Output>> {
    let mut outputs = options.outputs.iter().map(|path| Output::new(path)).collect::<Result<Vec<_>>>()?;
    if outputs.is_empty() && !options.has_no_default_output && !options.json && options.trace.is_none() {
        outputs.push(Output { path: unused_name(&plan.name), format: Format::Gif });
    }
    outputs.sort_by_key(|output| output.format);
    if outputs.iter().any(|output| output.format == Format::Gif) {
        ensure!(
            options.fps.is_none_or(|fps| fps <= MOST_GIF_FPS),
            "a GIF shows at most 50 frames a second: lower --fps, or write an .apng"
        );
    }
    let paths = Vec::from_iter(outputs.iter().flat_map(Output::files).chain(options.trace_file().map(Path::to_owned)));
    for path in &paths {
        OutputFile::check_not_input(path, &plan.inputs)?;
        OutputFile::create(path)?;
    }
    check_apart(&paths)?;
    outputs.iter().try_for_each(Output::check_beside)?;
    Ok(outputs)
}

/// Refuses outputs of which one would replace another.
pub(crate) fn check_apart<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let mut taken = BTreeSet::new();
    for path in paths {
        ensure!(taken.insert(resolved(path)), "{}: two outputs would be written to it", path.display());
    }
    Ok(())
}

/// Nobody asked for this name, so it must not replace a file.
fn unused_name(stem: &str) -> PathBuf {
    let mut path = PathBuf::from(format!("{stem}.gif"));
    for number in 2.. {
        if path.symlink_metadata().is_err() {
            break;
        }
        path = format!("{stem}-{number}.gif").into();
    }
    path
}

/// One spelling for a file that may not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let in_folder = || Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.to_owned())
}

/// Makes every output, ready to commit, so that a failure in one leaves none.
pub(super) fn prepare(
    outputs: &[Output],
    options: &Options,
    plan: &Plan,
    recorder: &mut Recorder,
    world: &World,
) -> Result<Vec<OutputFile>> {
    let mut files = Vec::new();
    for output in outputs {
        let encoded =
            output.encode(options, plan, recorder, world).with_context(|| output.path.display().to_string())?;
        // A name that was free when the job began may have been taken since.
        output.check_beside()?;
        let paths = if options.outputs.is_empty() { vec![unused_name(&plan.name)] } else { output.files().collect() };
        for (path, bytes) in paths.iter().zip(encoded) {
            files.push(OutputFile::with_bytes(path, &bytes)?);
        }
    }
    Ok(files)
}
