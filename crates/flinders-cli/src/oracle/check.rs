use std::path::{Path, PathBuf};
use std::process::ExitCode;

use flinders_assets::OutputFile;
use flinders_oracle::{Cpu, Port, PortReport, Progress};
use indicatif::{ProgressBar, ProgressStyle};

use super::{DIFFERENCE, print, warn};

const EXAMPLES: &str = "Examples:
  flinders oracle check SLUS_000.00 build/player.o build/enemy.o --symbols symbol_addrs.txt
  flinders oracle check SLUS_000.00 build/src --symbols symbol_addrs.txt --changed --junit report.xml
  flinders oracle check GAME.CUE build/src --symbols symbol_addrs.txt --frames 3600 --press 900=start
  flinders oracle check port.toml --only move_actor";
const RECORD: &str = ".flinders-check.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The executable that is right, or a manifest that names it
    #[arg(value_name = "ORIGINAL|MANIFEST.toml")]
    original: PathBuf,
    /// MIPS objects compiled with -g, folders of them, or one linked ELF file
    port: Vec<PathBuf>,
    /// A symbol file for the original, from splat, GNU ld, Psy-Q, Ghidra or nm
    #[arg(long, value_name = "FILE")]
    symbols: Vec<PathBuf>,
    /// The processor: r3000 (PlayStation) or ee (PS2) [default: what the original says]
    #[arg(long)]
    cpu: Option<Cpu>,
    /// Also run the game for so many frames, and check each function on the calls that it gets
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// Press buttons while it runs, such as 100=start or 200-260=up+cross
    #[arg(long, value_name = "FRAMES=BUTTONS", requires = "frames")]
    press: Vec<String>,
    /// Check only this function, and list the branches that no case reached
    #[arg(long, value_name = "FUNCTION", value_delimiter = ',')]
    only: Vec<String>,
    /// Check only what has changed since it last agreed, as a file records [default: .flinders-check.json]
    #[arg(long, value_name = "FILE", num_args = 0..=1, require_equals = true, default_missing_value = RECORD, hide_default_value = true)]
    changed: Option<PathBuf>,
    /// How many valid cases to generate for each function [default: 5000]
    #[arg(long, value_name = "N")]
    cases: Option<u64>,
    /// Which cases to generate [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many functions to check at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<usize>,
    /// Also write the report as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

fn is_manifest(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

fn port(args: &Args) -> anyhow::Result<Port> {
    let mut port = if is_manifest(&args.original) { Port::open(&args.original)? } else { Port::new(&args.original) };
    port = args.port.iter().fold(port, Port::file);
    port = args.symbols.iter().fold(port, Port::symbols);
    port = args.only.iter().fold(port, |port, function| port.only(function));
    port = args.changed.iter().fold(port, Port::changed_since);
    port = args.frames.into_iter().fold(port, Port::frames);
    port = args.press.iter().fold(port, |port, script| port.press(script));
    port = args.cpu.into_iter().fold(port, Port::cpu);
    port = args.cases.into_iter().fold(port, Port::cases);
    port = args.seed.into_iter().fold(port, Port::seed);
    Ok(port.threads(args.jobs.unwrap_or(0)))
}

fn check(port: &Port) -> anyhow::Result<PortReport> {
    let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template("{bar:30} {pos}/{len} {wide_msg}")?);
    let report = port.check_with(|progress| {
        let (what, done, total) = match progress {
            Progress::Playing { done, total, .. } => ("frames of the game", done, total),
            Progress::Checking { name, done, total, .. } => (name, done, total),
            _ => return Ok(()),
        };
        bar.set_length(total);
        bar.set_position(done);
        bar.set_message(what.to_owned());
        Ok(())
    });
    bar.finish_and_clear();
    Ok(report?)
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let port = port(&args)?;
    if let Some(path) = &args.junit {
        OutputFile::check_not_input(path, port.inputs()?.iter().chain(&args.changed))?;
    }
    let junit = args.junit.as_deref().map(OutputFile::create).transpose()?;
    let report = check(&port)?;
    warn(&report.warnings);
    if let Some(mut file) = junit {
        std::io::Write::write_all(&mut file, report.to_junit().as_bytes())?;
        crate::interrupt::commit([file])?;
    }
    match (args.json, args.only.is_empty()) {
        (true, _) => print(report.to_json())?,
        (false, true) => print(&report)?,
        (false, false) => print(format_args!("{report:#}"))?,
    }
    Ok(if report.count("differs") == 0 { ExitCode::SUCCESS } else { ExitCode::from(DIFFERENCE) })
}
