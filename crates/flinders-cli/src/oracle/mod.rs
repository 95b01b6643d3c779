//! `flinders oracle`: running and comparing PlayStation and PS2 machine code.

mod advice;
mod call;
mod check;
mod diff;
mod disc;
mod peeks;
mod pictures;
mod replay;
mod run;
mod setup;
mod sink;

use std::io::{self, Write};
use std::process::ExitCode;

use flinders_oracle::{Scalar, Value};

const DIFFERENCE: u8 = 1;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Run a PlayStation game frame by frame, and read its memory as it goes
    Run(Box<run::Args>),
    /// List or extract the files of a disc
    Disc(disc::Args),
    /// Call one function of an executable or a memory dump
    Call(call::Args),
    /// Check every function of a port against the original
    Check(check::Args),
    /// Compare one function of two executables on generated inputs
    Diff(diff::Args),
    /// Hold the machines against instruction cases recorded on real consoles
    Replay(replay::Args),
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    match args.command {
        Command::Run(args) => run::run(*args),
        Command::Disc(args) => disc::run(args),
        Command::Call(args) => call::run(args),
        Command::Check(args) => check::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Replay(args) => replay::run(args),
    }
}

/// The type of a result, or `void`.
#[derive(Clone, Copy)]
struct Returns(Option<Scalar>);

impl std::str::FromStr for Returns {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        if name == "void" {
            Ok(Self(None))
        } else {
            name.parse().map(|kind| Self(Some(kind))).map_err(|error| format!("{error}, or void"))
        }
    }
}

fn json_of(value: Value) -> serde_json::Value {
    serde_json::from_str(&value.to_json()).unwrap_or_default()
}

fn address_text(address: u32) -> String {
    format!("{address:#010x}")
}

/// The first few, so that a file of odd lines does not bury the result.
fn warn(warnings: &[String]) {
    const SHOWN: usize = 5;
    warnings.iter().take(SHOWN).for_each(|warning| eprintln!("warning: {warning}"));
    if warnings.len() > SHOWN {
        eprintln!("warning: and {} more like those", warnings.len() - SHOWN);
    }
}

fn print(text: impl std::fmt::Display) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}
