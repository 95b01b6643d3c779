//! A whole console in a file: a line that names the format and its version, then CBOR, compressed with zlib.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use twox_hash::XxHash64;

use super::Paused;
use crate::console::Console;
use crate::cpu::{Pipeline, Register, extend};
use crate::{Cpu, Disc, Error, Machine, files};

const FORMAT: &str = "flinders console state ";
const VERSION: u32 = 1;
/// Several times what a console holds.
const LARGEST: usize = 64 << 20;
/// zlib's fastest, since most of a console is zeros.
const LEVEL: u8 = 1;

#[derive(Serialize, Deserialize)]
struct State {
    /// What it needs and does not hold, by fingerprint.
    disc: Option<u64>,
    bios: Option<u64>,
    pipeline: Pipeline,
    instructions: u64,
    general: [u32; 32],
    hi: u32,
    lo: u32,
    system: [u32; 32],
    gte: Vec<u32>,
    /// RAM, the work area and the scratchpad.
    memory: ByteBuf,
    console: Console,
}

fn fingerprints(console: &Console) -> [Option<u64>; 2] {
    [
        console.drive.disc.as_ref().map(Disc::fingerprint),
        console.rom.image.as_ref().map(|image| XxHash64::oneshot(0, image)),
    ]
}

fn decode(bytes: &[u8]) -> Result<State, String> {
    let rest = bytes.strip_prefix(FORMAT.as_bytes()).ok_or("it is not a console's saved state")?;
    let (version, body) = rest.split_at(rest.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1));
    match String::from_utf8_lossy(version).trim().parse() {
        Ok(VERSION) => {}
        Ok(other) => {
            return Err(format!("it has version {other}, and this version of Flinders reads only version {VERSION}"));
        }
        Err(_) => return Err("it is damaged: its first line has no version".into()),
    }
    let body = miniz_oxide::inflate::decompress_to_vec_zlib_with_limit(body, LARGEST)
        .map_err(|_| "it is damaged or cut short")?;
    cbor4ii::serde::from_slice(&body).map_err(|error| format!("it is damaged: {error}"))
}

impl Machine {
    /// Writes the whole console of a paused game to a file, whole or not at all.
    ///
    /// The file holds neither the disc nor a BIOS, nor the machine's hooks, symbols and presses.
    pub fn save_state(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let paused = self.paused.clone().filter(|_| self.depth == 0);
        let paused = paused.ok_or_else(|| Error::Invalid("only a game that is paused has a state to save".into()))?;
        let memory = ByteBuf::from(self.core.memory.bytes_at(0..self.core.memory.map.size() as usize));
        let (registers, console) = (&self.core.registers, self.core.memory.console_mut());
        console.gpu.finish();
        let [disc, bios] = fingerprints(console);
        let state = State {
            disc,
            bios,
            pipeline: paused.pipeline,
            instructions: paused.instructions,
            general: std::array::from_fn(|number| registers.low[number] as u32),
            hi: registers.hi[0] as u32,
            lo: registers.lo[0] as u32,
            system: registers.system,
            gte: Register::of_cop2(Cpu::R3000)
                .into_iter()
                .map(|register| registers.get(Cpu::R3000, register) as u32)
                .collect(),
            memory,
            console: console.clone(),
        };
        let body = cbor4ii::serde::to_vec(Vec::new(), &state)
            .map_err(|error| Error::format(path.as_ref().display(), error))?;
        files::write(
            path,
            [format!("{FORMAT}{VERSION}\n").into_bytes(), miniz_oxide::deflate::compress_to_vec_zlib(&body, LEVEL)]
                .concat(),
        )
    }

    /// Goes to a state that [`save_state`](Self::save_state) wrote. The machine must have been booted with the same disc and BIOS.
    pub fn load_state(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let refuse = |problem: &str| Error::format(path.as_ref().display(), problem);
        if !self.is_booted() || self.depth > 0 {
            return Err(Error::Invalid("only a game that is paused can go to a saved state".into()));
        }
        let mut state = decode(&files::read_bytes(&path, LARGEST as u64)?).map_err(|problem| refuse(&problem))?;
        let (size, console) = (self.core.memory.map.size() as usize, self.core.memory.console_mut());
        if state.memory.len() != size
            || !state.console.is_whole()
            || state.pipeline.load.is_some_and(|(register, _)| register > 31)
        {
            return Err(refuse("it is damaged: a part of it has the wrong size"));
        }
        for (what, (wanted, found)) in
            ["disc", "BIOS"].into_iter().zip([state.disc, state.bios].into_iter().zip(fingerprints(console)))
        {
            match (wanted, found) {
                _ if wanted == found => {}
                (None, _) => return Err(refuse(&format!("it was saved with no {what}, and this console has one"))),
                (_, None) => return Err(refuse(&format!("it was saved with a {what}, and this console has none"))),
                _ => return Err(refuse(&format!("it was saved with another {what}"))),
            }
        }
        (state.console.drive.disc, state.console.rom.image) = (console.drive.disc.take(), console.rom.image.take());
        *console = state.console;
        self.core.memory.overwrite(&state.memory);
        let registers = &mut self.core.registers;
        registers.low[1..32].iter_mut().zip(&state.general[1..]).for_each(|(register, &word)| *register = extend(word));
        (registers.hi[0], registers.lo[0], registers.system) = (extend(state.hi), extend(state.lo), state.system);
        Register::of_cop2(Cpu::R3000)
            .into_iter()
            .zip(state.gte)
            .for_each(|(register, word)| registers.set(Cpu::R3000, register, word.into()));
        self.core.follow_status();
        self.paused =
            Some(Arc::new(Paused { pipeline: state.pipeline, instructions: state.instructions, ..Paused::default() }));
        self.script.applied = None;
        Ok(())
    }
}
