//! Flinders beside its peers, in one process, on one thread, several times in turn.

mod bodies;
mod cut;
mod debris;
mod effects;
mod embree;
mod flight;
mod level;
mod morph;
mod oracle;
mod point_debris;
mod report;
mod scaling;
mod structure;
mod unicorn;

use anyhow::{Result, bail};

use report::Report;

type Group = (&'static str, fn(&mut Report) -> Result<()>);

const GROUPS: &[Group] = &[
    ("props", bodies::props),
    ("heap", bodies::heap),
    ("rapier", bodies::against_rapier),
    ("bodies", bodies::alone),
    ("draw", bodies::against_matrices),
    ("grit", debris::against_casts),
    ("cut", cut::run),
    ("level", level::run),
    ("wall", structure::run),
    ("flight", flight::run),
    ("effects", effects::run),
    ("morph", morph::run),
    ("oracle", oracle::run),
    ("scaling", scaling::run),
];

fn main() -> Result<()> {
    let (flags, chosen): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|argument| argument.starts_with('-'));
    let names: Vec<_> = GROUPS.iter().map(|(name, _)| *name).collect();
    let usage = format!("usage: benchmarks/run [--json] [--once] [GROUP...]\ngroups: {}", names.join(", "));
    let has = |flag: &str| flags.iter().any(|given| given == flag);
    if has("--help") {
        println!("{usage}\n--once takes one turn of each side: enough to check the results, not to time them");
        return Ok(());
    }
    let known = |word: &&String| names.contains(&word.as_str()) || ["--json", "--once"].contains(&word.as_str());
    if let Some(unknown) = flags.iter().chain(&chosen).find(|word| !known(word)) {
        bail!("`{unknown}` is not known\n{usage}");
    }
    let mut report = Report::new(has("--once"));
    for (name, run) in GROUPS.iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|given| given == name)) {
        eprintln!("measuring {name}");
        run(&mut report)?;
    }
    println!("{}", if has("--json") { report.to_json() } else { report.to_table() });
    Ok(())
}
