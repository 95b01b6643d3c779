use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use flinders_assets::OutputFile;
use flinders_oracle::{Machine, Report, Scalar, Value};
use serde_json::json;

use super::peeks::{self, Peeked};
use super::setup::{self, Setup, value};
use super::sink::{Sink, is_standard_output, pass_on_output};
use super::{Returns, address_text, advice, json_of, print};

const EXAMPLES: &str = "Examples:
  flinders oracle call game.elf scale 4096 -3
  flinders oracle call SLUS_000.00 0x80012345 1.5 seed --symbols symbol_addrs.txt --json
  flinders oracle call test.elf 0x100200 --stub 0x1125b0=write --guest-output printed.txt
  flinders oracle call GAME.CUE 0x80100000 --overlay cave=GAME.CUE/CAVE.BIN@0x80100000
  flinders oracle call ram.bin tick --base 0x80000000 --cpu r3000 --symbols game.map \\
      --repeat 600 --peek 'player:{position:i32[3],life:i16}' --trace ticks.jsonl";
const SHOWN: usize = 12;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// An ELF file, a PS-X EXE, a CPE, a disc or, with --base, a raw dump
    program: PathBuf,
    /// A symbol, a 0x address, or entry for where the program starts
    function: String,
    /// Integers, floats (1.5), typed numbers (i64:7), symbols, or text to point to (str:hello)
    #[arg(value_name = "ARG", allow_negative_numbers = true)]
    arguments: Vec<String>,
    /// The type of the result, such as u32, i64, f32 or void
    #[arg(long, value_name = "TYPE", default_value = "i32")]
    returns: Returns,
    /// A symbol file from splat, GNU ld, Psy-Q, Ghidra or nm
    #[arg(long, value_name = "[OVERLAY=]FILE")]
    symbols: Vec<String>,
    /// The most instructions that a call may run
    #[arg(long, value_name = "N", default_value_t = 500_000_000)]
    limit: u64,
    /// Write what the program prints to a file [default: standard error]
    #[arg(long, value_name = "FILE")]
    guest_output: Option<PathBuf>,
    /// Call this many times in a row, and report the last call
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    repeat: u64,
    /// Read a value after each call, such as seed:u32 or pos=player+8:i32[3]
    #[arg(long = "peek", value_name = "[NAME=]PLACE:TYPE")]
    peeks: Vec<String>,
    /// Write the peeked values after each call as a trace; - is standard output
    #[arg(long, value_name = "FILE", requires = "peeks")]
    trace: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    setup: Setup,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    anyhow::ensure!(
        args.trace.is_none() || args.trace != args.guest_output,
        "--trace and --guest-output name the same file"
    );
    let mut machine = args.setup.machine(&args.program, &args.symbols)?;
    machine.set_instruction_limit(args.limit);
    let [mut trace, mut output] = [None, None];
    for (sink, path) in [(&mut trace, &args.trace), (&mut output, &args.guest_output)] {
        let Some(path) = path else { continue };
        let inputs = setup::with_discs(args.setup.files(&args.symbols).chain([args.program.clone()]));
        OutputFile::check_not_input(path, inputs)?;
        *sink = Some(Sink::create(path, args.json)?);
    }
    let called = call(&args, &mut machine, trace.as_mut(), output.as_mut());
    // What was printed and traced before a fault helps to explain it.
    if called.as_ref().err().is_none_or(|error| matches!(error.downcast_ref(), Some(flinders_oracle::Error::Fault(_))))
    {
        crate::interrupt::commit([trace, output].into_iter().flatten().filter_map(|sink| sink.0))?;
    }
    let (report, peeked) = called.map_err(advice::add).with_context(|| args.program.display().to_string())?;
    if args.json {
        print(as_json(&args, &machine, &report, peeked))?;
    } else if [&args.trace, &args.guest_output].iter().any(|path| is_standard_output(path.as_deref())) {
        eprintln!("{}", as_text(&args, &machine, &report, &peeked));
    } else {
        print(as_text(&args, &machine, &report, &peeked))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn call(
    args: &Args,
    machine: &mut Machine,
    mut trace: Option<&mut Sink>,
    mut output: Option<&mut Sink>,
) -> anyhow::Result<(Report, Peeked)> {
    let arguments: Vec<_> = args.arguments.iter().map(|text| argument(machine, text)).collect::<Result<_, _>>()?;
    let (function, mut peeks, mut left) =
        (machine.address(&args.function)?, peeks::trace_of(&args.peeks)?, args.repeat);
    loop {
        left -= 1;
        let called = match left {
            0 => machine.call_with_report(function, &arguments[..]).map(Some),
            _ => machine.call(function, &arguments[..]).map(|_| None),
        };
        pass_on_output(machine, output.as_deref_mut())?;
        let (report, line) = (called?, peeks.line(machine)?);
        trace.as_mut().map(|sink| sink.write(line.as_bytes())).transpose()?;
        if let Some(report) = report {
            return Ok((report, peeks::values_in(&line)?));
        }
    }
}

fn argument(machine: &mut Machine, text: &str) -> anyhow::Result<Value> {
    match text.strip_prefix("str:") {
        Some(string) => Ok(machine.place_slice(&[string.as_bytes(), &[0]].concat())?.into()),
        None => value(machine, text),
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn as_json(args: &Args, machine: &Machine, report: &Report, peeked: Peeked) -> serde_json::Value {
    let reads =
        report.reads.iter().map(|span| json!({"address": address_text(span.address), "bytes": hex(&span.bytes)}));
    let changes = report.changes.iter().map(|change| json!({"address": address_text(change.address), "before": hex(&change.before), "after": hex(&change.after)}));
    json!({
        "result": args.returns.0.map(|kind| json_of(report.result.value(kind))),
        "instructions": report.result.instructions(),
        "cpu": machine.cpu().to_string(),
        "globals_read": report.globals_read,
        "globals_changed": report.globals_changed,
        "stand_ins": report.stand_ins.iter().map(|&(name, count)| (name.into(), count.into())).collect::<Peeked>(),
        "peeks": peeked,
        "reads": reads.collect::<Vec<_>>(),
        "changes": changes.collect::<Vec<_>>(),
    })
}

fn listed(items: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    let more = (items.len() > SHOWN).then(|| format!("and {} more", items.len() - SHOWN));
    items.take(SHOWN).chain(more).collect::<Vec<_>>().join(separator)
}

fn as_text(args: &Args, machine: &Machine, report: &Report, peeked: &Peeked) -> String {
    let mut lines = Vec::new();
    if let Some(result) = args.returns.0.map(|kind| report.result.value(kind)) {
        let bits = if result.kind().size() == 8 { result } else { Value::new(Scalar::U32, result.bits()) }.bits();
        lines.push(format!("result        {result} ({bits:#x})"));
    }
    lines.push(format!("instructions  {}", report.result.instructions()));
    let touched = |count: usize, names: &[String]| {
        format!("{count} bytes{}{}", if names.is_empty() { "" } else { ", in " }, listed(names.iter().cloned(), ", "))
    };
    lines.push(format!(
        "read          {}",
        touched(report.reads.iter().map(|span| span.bytes.len()).sum(), &report.globals_read)
    ));
    lines.push(format!(
        "changed       {}",
        touched(report.changes.iter().map(|change| change.after.len()).sum(), &report.globals_changed)
    ));
    let start = |bytes: &[u8]| hex(&bytes[..bytes.len().min(16)]) + if bytes.len() > 16 { "..." } else { "" };
    let changes = report.changes.iter().map(|change| {
        format!("{}: {} -> {}", machine.locate(change.address), start(&change.before), start(&change.after))
    });
    lines.extend((!report.changes.is_empty()).then(|| format!("  {}", listed(changes, "\n  "))));
    let stand_ins = report.stand_ins.iter().map(|(name, count)| format!("{name} ({count})"));
    lines.extend((!report.stand_ins.is_empty()).then(|| format!("stand-ins     {}", listed(stand_ins, ", "))));
    lines.extend(peeked.iter().map(|(name, value)| format!("{name:13} {value}")));
    lines.join("\n")
}
