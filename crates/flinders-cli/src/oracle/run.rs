//! `flinders oracle run`.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use flinders_assets::OutputFile;
use flinders_oracle::{Boot, Card, Disc, Error, Machine, PeekTrace, Program, Region, Write, Writer, Writes};
use serde_json::json;

use super::peeks::{self, Peek, Peeked};
use super::pictures::{Clip, write_png};
use super::setup::{self, Supplies, split};
use super::sink::{Sink, is_standard_output, pass_on_output};
use super::{address_text, advice, print, warn};
use crate::simulate::{Progress, check_apart};

const EXAMPLES: &str = "Examples:
  flinders oracle run GAME.CUE --frames 600 --screenshot title.png
  flinders oracle run GAME.CUE --frames 3299 --press 400=start,900-1000=up --save-state before.state
  flinders oracle run GAME.CUE --frames 60 --load-state before.state --symbols game.sym --press 3300=circle \\
      --at-return launch_flame 'launched=$v0:{position:i32[3],life:i16}' \\
      --peek 'life=[newest]+12:i16' --trace flame.jsonl --gif flame.gif
  flinders oracle run MAIN.EXE --frames 600 --who-wrote 0x8001f048:u32";
const CYCLES_PER_SECOND: f64 = 33_868_800.0;
/// Of the different writers of one place, so many are told of.
const MOST_WRITERS: usize = 64;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// A disc (CUE, BIN or ISO), or a PS-X EXE, CPE or ELF file
    program: PathBuf,
    /// How many vertical blanks to run for
    #[arg(long, value_name = "N")]
    frames: u64,
    /// Hold buttons: 3300=circle for four frames, 100-160=up+cross, 100-=left for good, 2:100=start on the second pad
    #[arg(long = "press", value_name = "FRAMES=BUTTONS")]
    presses: Vec<String>,
    /// A symbol file from splat, Psy-Q, GNU ld, Ghidra or nm
    #[arg(long, value_name = "[OVERLAY=]FILE")]
    symbols: Vec<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    watching: Watching,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    console: Console,
    #[command(flatten)]
    supplies: Supplies,
}

#[derive(clap::Args)]
#[command(next_help_heading = "What to read")]
struct Watching {
    /// Read a value at each blank, such as seed:u32 or, through a pointer, pos=[player]+8:i32[3]
    #[arg(long = "peek", value_name = "[NAME=]PLACE:TYPE")]
    peeks: Vec<String>,
    /// Read a value whenever a function is entered, such as 'actor=$a0:{x:i32,y:i32}'
    #[arg(long, num_args = 2, value_names = ["FUNCTION", "[NAME=]PLACE:TYPE"])]
    at_entry: Vec<String>,
    /// The same when it returns: $v0 is its result, and $a0 to $a3 are what it was given
    #[arg(long, num_args = 2, value_names = ["FUNCTION", "[NAME=]PLACE:TYPE"])]
    at_return: Vec<String>,
    /// Tell of each instruction that writes a value
    #[arg(long, value_name = "PLACE[:TYPE]")]
    who_wrote: Vec<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "What to write")]
struct Outputs {
    /// A line for each blank, with the values read; - is standard output
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// The displayed picture after the last blank
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// All of video memory after the last blank
    #[arg(long, value_name = "FILE.png")]
    vram: Option<PathBuf>,
    /// The end of the run, at every other blank
    #[arg(long, value_name = "FILE.gif")]
    gif: Option<PathBuf>,
    /// How many blanks the GIF covers at most
    #[arg(long, value_name = "N", default_value_t = 600, requires = "gif", value_parser = clap::value_parser!(u64).range(1..=1800))]
    gif_frames: u64,
    /// The whole console after the last blank
    #[arg(long, value_name = "FILE")]
    save_state: Option<PathBuf>,
    /// What the program prints [default: standard error]
    #[arg(long, value_name = "FILE")]
    guest_output: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "The console")]
struct Console {
    /// Start from a saved state. Frames keep their numbers, and --frames counts from there
    #[arg(long, value_name = "FILE")]
    load_state: Option<PathBuf>,
    /// The disc that a lone program reads
    #[arg(long, value_name = "IMAGE")]
    disc: Option<PathBuf>,
    /// The memory card in slot 1, as a raw image. It is made if it is not there, and updated if the game saves
    #[arg(long, value_name = "FILE", conflicts_with = "load_state")]
    card: Option<PathBuf>,
    /// america, europe or japan [default: what the disc or the program says]
    #[arg(long)]
    region: Option<Region>,
    /// Boot through your own console's BIOS, in place of the built-in kernel
    #[arg(long, value_name = "FILE")]
    bios: Option<PathBuf>,
    /// Name an overlay that the game loads, so that its functions are watched only while it is in memory
    #[arg(long, value_name = "NAME=FILE@ADDRESS")]
    overlay: Vec<String>,
}

/// The writers of one place: how often each has written, and its last write.
struct Writers<'a> {
    place: &'a str,
    watch: Writes,
    found: Vec<(u64, Write)>,
}

impl Writers<'_> {
    fn collect(&mut self) {
        for write in self.watch.take() {
            match self
                .found
                .iter()
                .position(|(_, last)| (last.writer, &last.location) == (write.writer, &write.location))
            {
                Some(index) => self.found[index] = (self.found[index].0 + 1, write),
                None if self.found.len() < MOST_WRITERS => self.found.push((1, write)),
                None => {}
            }
        }
    }
}

/// A run under way.
struct Run<'a> {
    game: Machine,
    peeks: PeekTrace,
    /// The latest value of each peek, and of each function's.
    peeked: Peeked,
    writers: Vec<Writers<'a>>,
    clip: Clip,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut run = Run::new(&args).with_context(|| args.program.display().to_string()).map_err(plain)?;
    args.check_outputs()?;
    let Outputs { trace, screenshot, vram, gif, save_state, guest_output, .. } = &args.outputs;
    let [trace_sink, output] =
        [trace, guest_output].map(|path| path.as_deref().map(|path| Sink::create(path, args.json)).transpose());
    let [screenshot, vram, gif, state] =
        [screenshot, vram, gif, save_state].map(|path| path.as_ref().map(OutputFile::create).transpose());
    let (mut sinks, mut pictures, card) = ([trace_sink?, output?], [screenshot?, vram?, gif?], run.game.card(1));
    // It was made only to learn before a long run that it can be.
    drop(state?);
    let played = run.play(&args, &mut sinks);
    // What was drawn, printed and traced before a fault helps to explain it.
    if played.as_ref().err().is_none_or(|error| matches!(error.downcast_ref(), Some(Error::Fault(_)))) {
        run.draw(&mut pictures)?;
        let saved = args.console.card.as_ref().zip(run.game.card(1));
        let saved = saved.filter(|(path, now)| !path.exists() || card.as_ref().map(Card::bytes) != Some(now.bytes()));
        let saved = saved.map(|(path, card)| OutputFile::with_bytes(path, card.bytes())).transpose()?;
        crate::interrupt::commit(
            sinks.into_iter().flatten().filter_map(|sink| sink.0).chain(pictures.into_iter().flatten()).chain(saved),
        )?;
    }
    if run.game.missed_disc() {
        warn(&["the program tried to read a disc, and there is none: run its disc, or add --disc IMAGE".to_owned()]);
    }
    played
        .map_err(advice::add_for_game)
        .with_context(|| format!("{}: in frame {}", args.program.display(), run.game.frame()))?;
    save_state.as_ref().map(|path| run.game.save_state(path)).transpose()?;
    if args.json {
        print(run.as_json())?;
    } else if [trace, guest_output].iter().any(|path| is_standard_output(path.as_deref())) {
        eprintln!("{}", run.as_text());
    } else {
        print(run.as_text())?;
    }
    Ok(ExitCode::SUCCESS)
}

/// An error that names its own file needs no other name before it.
fn plain(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref() {
        Some(own @ (Error::File { .. } | Error::Format { .. })) => anyhow::anyhow!("{own}"),
        _ => error,
    }
}

impl Args {
    fn check_outputs(&self) -> anyhow::Result<()> {
        let Outputs { trace, screenshot, vram, gif, save_state, guest_output, .. } = &self.outputs;
        for (path, kind) in [(screenshot, "png"), (vram, "png"), (gif, "gif")] {
            if let Some(path) =
                path.as_ref().filter(|path| path.extension().is_none_or(|found| !found.eq_ignore_ascii_case(kind)))
            {
                anyhow::bail!("{}: its name must end in .{kind}", path.display());
            }
        }
        let Console { load_state, disc, card, bios, overlay, .. } = &self.console;
        let outputs = [trace, screenshot, vram, gif, save_state, guest_output, card].into_iter().flatten();
        check_apart(outputs.clone())?;
        let named = [disc, bios].into_iter().flatten().chain([&self.program]).cloned();
        let inputs = setup::with_discs(named.chain(setup::files_named(&self.symbols, overlay)));
        for path in outputs {
            // A state may be brought up to date in place.
            OutputFile::check_not_input(
                path,
                inputs.iter().chain(load_state.iter().filter(|_| Some(path) != save_state.as_ref())),
            )?;
        }
        Ok(())
    }
}

impl Console {
    fn boot(&self, args: &Args) -> anyhow::Result<Machine> {
        let mut boot = Boot::new(Program::open(&args.program)?);
        if let Some(path) = &self.disc {
            boot = boot.disc(Disc::open(path)?);
        }
        if let Some(path) = &self.bios {
            boot = boot.bios(path)?;
        }
        let mut game = Machine::boot_with(self.region.into_iter().fold(boot, Boot::region))?;
        setup::load_symbols(&mut game, &args.symbols)?;
        for text in &self.overlay {
            let (name, source) =
                text.split_once('=').with_context(|| format!("`{text}` is not of the form NAME=FILE@ADDRESS"))?;
            let (file, address) = split(source, '@', "NAME=FILE@ADDRESS")?;
            game.add_overlay(name, file, game.address(address)?)?;
        }
        if let Some(path) = self.card.as_ref().filter(|path| path.exists()) {
            let size = fs::metadata(path).ok().filter(fs::Metadata::is_file).map(|metadata| metadata.len());
            anyhow::ensure!(size.is_some_and(|size| size < 1 << 20), "{}: it is not a memory card", path.display());
            let card = fs::read(path).map_err(anyhow::Error::from).and_then(|bytes| Ok(Card::from_bytes(&bytes)?));
            game.set_card(1, Some(card.with_context(|| path.display().to_string())?))?;
        }
        self.load_state.as_ref().map(|path| game.load_state(path)).transpose()?;
        Ok(game)
    }
}

impl<'a> Run<'a> {
    fn new(args: &'a Args) -> anyhow::Result<Self> {
        let (mut game, watching) = (args.console.boot(args)?, &args.watching);
        args.supplies.apply(&mut game)?;
        args.presses.iter().try_for_each(|script| game.press_script(script))?;
        let mut peeks = peeks::trace_of(&watching.peeks)?.after_step(game.frame());
        for (pairs, add) in
            [(&watching.at_entry, PeekTrace::at_entry as AtCalls), (&watching.at_return, PeekTrace::at_return)]
        {
            for [function, text] in pairs.as_chunks().0 {
                let peek = Peek::parse(text)?;
                peeks = add(peeks, &mut game, function, peek.name, peek.place, peek.layout)?;
            }
        }
        let watch = |text: &'a String| {
            let (place, size) = if text.contains(':') {
                Peek::parse(text).map(|peek| (peek.place, peek.layout.size()))?
            } else {
                (&**text, 1)
            };
            anyhow::Ok(Writers { place, watch: game.watch_writes(place, size)?, found: Vec::new() })
        };
        let writers = watching.who_wrote.iter().map(watch).collect::<Result<_, _>>()?;
        // This also refuses a wrong name before the run.
        let peeked = peeks::values_in(&peeks.clone().line(&game)?)?;
        Ok(Self { game, peeks, peeked, writers, clip: Clip::default() })
    }

    fn play(&mut self, args: &Args, [trace, output]: &mut [Option<Sink>; 2]) -> anyhow::Result<()> {
        let (progress, listed) = (Progress::new("running"), args.watching.peeks.len());
        for left in (0..args.frames).rev() {
            let ran = self.game.run_frames(1);
            pass_on_output(&mut self.game, output.as_mut())?;
            self.writers.iter_mut().for_each(Writers::collect);
            ran?;
            let line = self.peeks.line(&self.game)?;
            trace.as_mut().map(|sink| sink.write(line.as_bytes())).transpose()?;
            if left == 0 || self.peeked.len() > listed {
                // A function's list is kept from the last frame in which it was called.
                let values = peeks::values_in(&line)?.into_iter().enumerate();
                self.peeked.extend(
                    values.filter(|(index, (_, value))| *index < listed || *value != json!([])).map(|(_, named)| named),
                );
            }
            if args.outputs.gif.is_some() && left < args.outputs.gif_frames && left % 2 == 0 {
                self.clip.push(self.game.screen()?, self.game.cycles());
            }
            progress.report(1.0 - left as f64 / args.frames as f64);
        }
        Ok(())
    }

    fn draw(&mut self, [screenshot, vram, gif]: &mut [Option<OutputFile>; 3]) -> anyhow::Result<()> {
        if let Some(file) = screenshot {
            write_png(file, &self.game.screen()?)?;
        }
        if let Some(file) = vram {
            write_png(file, &self.game.video_memory()?)?;
        }
        if let Some(file) = gif {
            self.clip.push(self.game.screen()?, self.game.cycles());
            self.clip.write_gif(file)?;
        }
        Ok(())
    }

    fn as_json(&self) -> serde_json::Value {
        let writer = |place: &str, (count, last): &(u64, Write)| {
            let by = match last.writer {
                Writer::Instruction => "instruction",
                Writer::Dma(_) => "dma",
                Writer::Kernel => "kernel",
                _ => "hook",
            };
            let (symbol, offset) = last.location.symbol.clone().unzip();
            json!({"place": place, "by": by, "address": address_text(last.location.address), "symbol": symbol, "offset": offset, "writes": count, "last_frame": last.frame})
        };
        let writers =
            self.writers.iter().flat_map(|writers| writers.found.iter().map(|found| writer(writers.place, found)));
        json!({
            "frames": self.game.frame(),
            "cycles": self.game.cycles(),
            "pc": address_text(self.game.program_counter()),
            "exit_status": self.game.exit_status(),
            "peeks": self.peeked,
            "writers": writers.collect::<Vec<_>>(),
        })
    }

    fn as_text(&self) -> String {
        let game = &self.game;
        let mut lines = vec![
            format!("frames        {} ({:.2} s)", game.frame(), game.cycles() as f64 / CYCLES_PER_SECOND),
            match game.exit_status() {
                Some(status) => format!("ended with    {status}"),
                None => format!("paused at     {}", game.locate(game.program_counter())),
            },
        ];
        lines.extend(self.peeked.iter().map(|(name, value)| format!("{name:13} {value}")));
        for Writers { place, found, .. } in &self.writers {
            lines.push(format!("{place} was {}written", if found.is_empty() { "never " } else { "" }));
            lines.extend(found.iter().map(|(count, last)| format!("  {count:>6}x, last in {last}")));
        }
        lines.join("\n")
    }
}

type AtCalls<'a> =
    fn(PeekTrace, &mut Machine, &'a String, &str, &str, flinders_oracle::Layout) -> Result<PeekTrace, Error>;
