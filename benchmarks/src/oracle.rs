//! The oracle's PlayStation beside Unicorn, on the code in `programs/work.c`.

use anyhow::{Result, ensure};
use flinders_oracle::{Boot, Machine, Program};

use crate::report::{Report, figure, seconds};
use crate::unicorn::Unicorn;

const PROGRAM: &[u8] = include_bytes!("../programs/work.elf");
const GAME: &[u8] = include_bytes!("../../crates/flinders-oracle/tests/fixtures/flames.elf");
const FRAMES: u64 = 3000;
/// Cycles in a second, of which an instruction takes two.
const CLOCK: f64 = 33_868_800.0;
const RAM: usize = 2 << 20;
/// The oracle's default, which Unicorn is given too.
const LIMIT: u64 = 1_000_000_000;
const CALLS: u32 = 50_000;
const TURNS: usize = 7;

pub fn run(report: &mut Report) -> Result<()> {
    let mut machine = Machine::with_program(&Program::parse(PROGRAM)?)?;
    let image = machine.read_bytes(0, RAM)?.to_vec();
    calls(report, &mut machine, &image)?;
    let crc = one_loop(report, &mut machine, &image, "crc32", 40)?;
    let sort = one_loop(report, &mut machine, &image, "sort", 10)?;
    let worse = if crc[1] / crc[0] < sort[1] / sort[0] { crc } else { sort };
    report.row("loops_vs_unicorn", "ns an instruction", worse, 3.0);
    game(report, worse[0])
}

/// Our own small game beside the console's clock. `busy` is the nanoseconds of an instruction that cannot be skipped.
fn game(report: &mut Report, busy: f64) -> Result<()> {
    let mut game = Machine::boot_with(Boot::new(Program::parse(GAME)?))?;
    game.press_script("0-=circle")?;
    let start = game.save();
    let mut play = || {
        game.restore(&start)?;
        let mut outcome = Ok(());
        let time = seconds(|| outcome = game.run_frames(FRAMES));
        outcome?;
        ensure!(u64::from(game.read::<u32>("launches")?) > FRAMES - 10, "the game did not keep up with its frames");
        Ok(time)
    };
    let [time] = report.best_of(TURNS, [&mut play])?;
    let times = [time, game.cycles() as f64 / CLOCK].map(|time| time * 1e6 / FRAMES as f64);
    report.row("game_vs_console", "µs a frame", times, 20.0);
    report.note(format!("A game that never waits: {} times the console's speed", figure(2e9 / CLOCK / busy)));
    Ok(())
}

/// Times `work`, which must give `expected`.
fn timed(expected: u32, work: impl FnOnce() -> Result<u32>) -> Result<f64> {
    let mut answer = Ok(0);
    let time = seconds(|| answer = work());
    ensure!(answer? == expected, "the two machines gave different answers");
    Ok(time)
}

/// A hash of the results of many calls.
fn many_calls(mut call: impl FnMut(u32) -> Result<u32>) -> Result<u32> {
    (0..CALLS).try_fold(0u32, |hash, speed| Ok(hash.wrapping_mul(31) ^ call(speed)?))
}

fn calls(report: &mut Report, machine: &mut Machine, image: &[u8]) -> Result<()> {
    let (function, counters, start) = (machine.address("advance")?, machine.address("counters")?, machine.save());
    ensure!(
        machine.call(function, (counters, 1, 1))?.instructions() == 100,
        "the function is not 100 instructions long"
    );
    let mut ours = |speed| {
        machine.restore(&start)?;
        Ok(machine.call(function, (counters, speed, 10))?.get())
    };
    // Unicorn is told which 32 bytes to put back. The oracle has to find that out.
    let theirs = |unicorn: &mut Unicorn, speed| {
        unicorn.write(counters, &image[counters as usize..][..32]);
        unicorn.call(function, &[counters, speed, 10], LIMIT)
    };
    let (expected, mut plain) = (many_calls(&mut ours)?, Unicorn::new(image)?);
    let mut hooked = Unicorn::new(image)?.returning_through_a_hook()?;
    let times = report.best_of(
        TURNS,
        [
            &mut || timed(expected, || many_calls(&mut ours)),
            &mut || timed(expected, || many_calls(|speed| theirs(&mut plain, speed))),
            &mut || timed(expected, || many_calls(|speed| theirs(&mut hooked, speed))),
        ],
    )?;
    let [ours, plain, hooked] = times.map(|time| time * 1e9 / f64::from(CALLS));
    report.row("calls_vs_unicorn", "ns a call", [ours, plain], 15.0);
    report.note(format!(
        "Unicorn tuned to return through a hook: {} ns a call, a ratio of {}",
        figure(hooked),
        figure(hooked / ours)
    ));
    Ok(())
}

/// Gives both sides' nanoseconds for each instruction.
fn one_loop(report: &mut Report, machine: &mut Machine, image: &[u8], name: &str, rounds: u32) -> Result<[f64; 2]> {
    let (function, first) = (machine.address(name)?, machine.call(name, (1, rounds))?);
    let (mut limited, mut unlimited) = (Unicorn::new(image)?, Unicorn::new(image)?);
    let times = report.best_of(
        TURNS,
        [
            &mut || timed(first.get(), || Ok(machine.call(function, (1, rounds))?.get())),
            &mut || timed(first.get(), || limited.call(function, &[1, rounds], LIMIT)),
            &mut || timed(first.get(), || unlimited.call(function, &[1, rounds], 0)),
        ],
    )?;
    let count = first.instructions() as f64;
    let [ours, limited, unlimited] = times.map(|time| figure(count / time / 1e6));
    report.note(format!("`{name}`, in millions of instructions a second: Flinders {ours}, Unicorn {limited}, Unicorn with no limit {unlimited}"));
    Ok([times[0], times[1]].map(|time| time * 1e9 / count))
}
