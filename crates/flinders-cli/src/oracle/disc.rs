//! `flinders oracle disc`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use flinders_assets::OutputFile;
use flinders_oracle::{Disc, DiscFile};
use serde_json::json;

use super::print;

const EXAMPLES: &str = "Examples:
  flinders oracle disc GAME.CUE
  flinders oracle disc GAME.CUE --extract files
  flinders oracle disc GAME.CUE DATA/CAVE.BIN --extract .

The other commands read a disc's files in place: GAME.CUE/DATA/CAVE.BIN";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// An ISO, a BIN or a CUE sheet
    image: PathBuf,
    /// Only these files of the disc
    #[arg(value_name = "FILE")]
    files: Vec<String>,
    /// Copy the files into a folder, where none of them may be yet
    #[arg(long, value_name = "FOLDER")]
    extract: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let disc = Disc::open(&args.image)?;
    let named =
        |name: &String| disc.file(name).with_context(|| format!("{}: it has no file `{name}`", args.image.display()));
    let files: Vec<_> = if args.files.is_empty() {
        disc.files().iter().collect()
    } else {
        args.files.iter().map(named).collect::<Result<_, _>>()?
    };
    if let Some(folder) = &args.extract {
        extract(&disc, &files, folder)?;
    }
    let kind = |audio| if audio { "audio" } else { "data" };
    if args.json {
        let tracks = disc
            .tracks()
            .iter()
            .map(|track| json!({"number": track.number, "kind": kind(track.audio), "sector": track.start}));
        let files = files.iter().map(|file| json!({"path": file.path, "sector": file.sector, "size": file.size}));
        print(
            json!({"sectors": disc.sectors(), "tracks": tracks.collect::<Vec<_>>(), "files": files.collect::<Vec<_>>()}),
        )?;
    } else {
        let tracks = disc
            .tracks()
            .iter()
            .map(|track| format!("{:>7} {:>10}  track {}", track.start, kind(track.audio), track.number));
        let files = files.iter().map(|file| format!("{:>7} {:>10}  {}", file.sector, file.size, file.path));
        print(format!(" sector      bytes\n{}", tracks.chain(files).collect::<Vec<_>>().join("\n")))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The disc chooses the names, so none may replace a file.
fn extract(disc: &Disc, files: &[&DiscFile], folder: &Path) -> anyhow::Result<()> {
    if let Some(taken) = files.iter().map(|file| folder.join(&file.path)).find(|path| path.symlink_metadata().is_ok()) {
        anyhow::bail!("{}: it is there already, so nothing was extracted", taken.display());
    }
    files.iter().try_for_each(|file| {
        let (path, bytes) = (folder.join(&file.path), disc.read(&file.path)?);
        path.parent().map_or(Ok(()), fs::create_dir_all).with_context(|| path.display().to_string())?;
        Ok(crate::interrupt::commit([OutputFile::with_bytes(path, &bytes)?])?)
    })
}
