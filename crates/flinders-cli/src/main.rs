//! The `flinders` binary: arguments and printing.

mod cut_options;
mod effect;
mod inspect;
mod interrupt;
mod model_options;
mod morph;
mod oracle;
mod play;
mod prebreak;
mod race;
mod replay;
mod run;
mod shatter;
mod simulate;
mod trace;
mod track_options;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

const BAD_INPUT: u8 = 2;

/// Break models, throw effects, race cars and check ports, with the same bits on every machine.
#[derive(Parser)]
#[command(name = "flinders", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Break a model and watch it fly
    Shatter(Box<shatter::Args>),
    /// Turn a folder of models into .glb files of their pieces, for other engines
    Prebreak(Box<prebreak::Args>),
    /// Pose a model by its morph targets, or film their animation
    Morph(Box<morph::Args>),
    /// Race computer cars round a track, and put them back when they crash
    Race(Box<race::Args>),
    /// Fire a preset or an effect file, and watch it
    Effect(Box<effect::Args>),
    /// Play a scene with its scripted input
    Run(Box<run::Args>),
    /// Play a scene, smash a model or drive a track, in a window
    Play(Box<play::Args>),
    /// Report what is in a model, a picture, a sprite sheet or a track
    Inspect(Box<inspect::Args>),
    /// Check, seek in, trace or draw a replay, or run a saved world on
    Replay(Box<replay::Args>),
    /// Compare traces, to find where two runs part
    Trace(Box<trace::Args>),
    /// Run PlayStation and PS2 machine code, and compare it
    Oracle(Box<oracle::Args>),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  flinders completions bash > ~/.local/share/bash-completion/completions/flinders"
    )]
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
}

fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Shatter(args) => shatter::run(*args),
        Command::Prebreak(args) => prebreak::run(*args),
        Command::Morph(args) => morph::run(*args),
        Command::Race(args) => race::run(*args),
        Command::Effect(args) => effect::run(*args),
        Command::Run(args) => run::run(*args),
        Command::Play(args) => play::run(*args),
        Command::Inspect(args) => inspect::run(*args),
        Command::Replay(args) => replay::run(*args),
        Command::Trace(args) => trace::run(*args),
        Command::Oracle(args) => oracle::run(*args),
        Command::Completions { shell } => print_completions(shell),
    }
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "flinders", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

fn reader_has_gone(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}

/// Turns `-0x10` into `-16`, since clap takes any negative number but a decimal one for options.
fn in_decimal(argument: OsString) -> OsString {
    let digits = argument.to_str().and_then(|text| text.strip_prefix("-0x"));
    match digits.and_then(|digits| u64::from_str_radix(digits, 16).ok()) {
        Some(number) => format!("-{number}").into(),
        None => argument,
    }
}

fn main() -> ExitCode {
    match run(Cli::parse_from(std::env::args_os().map(in_decimal)).command) {
        Ok(code) => code,
        Err(error) if reader_has_gone(&error) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(BAD_INPUT)
        }
    }
}

fn warn(warnings: impl IntoIterator<Item = impl std::fmt::Display>) {
    warnings.into_iter().for_each(|warning| eprintln!("warning: {warning}"));
}
