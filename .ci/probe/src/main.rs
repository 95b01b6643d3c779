//! Prints a line for each built-in scene and effect, and for each model, track and replay that it is
//! given, with a hash that must be the same on every platform.
//!
//! Files come on standard input, so that it needs no file system: a line with the path, a line with
//! the length, and then the bytes.

mod cases;
mod host;

use std::path::Path;

use flinders::{Rules, Simd};
use flinders_assets::{EffectFile, Model, SceneFile, Source, wooden_crate};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn unpack(mut input: &[u8]) -> Result<(Source, Vec<&str>)> {
    let (mut source, mut paths) = (Source::memory(), Vec::new());
    while let [path, length, rest] = input.splitn(3, |&byte| byte == b'\n').collect::<Vec<_>>()[..] {
        let (path, length) = (str::from_utf8(path)?, str::from_utf8(length)?.trim().parse()?);
        let (bytes, rest) = rest.split_at_checked(length).ok_or("the input is cut short")?;
        (source, input) = (source.with_file(path, bytes), rest);
        paths.push(path);
    }
    Ok((source, paths))
}

fn report(name: &str, hash: Result<u64>) {
    host::print(&hash.map_or_else(|error| format!("FAILED {name}: {error}"), |hash| format!("{hash:016x} {name}")));
}

fn main() -> Result<()> {
    let input = host::read()?;
    let (source, paths) = unpack(&input)?;
    host::print(&format!("# {}", Simd::available().len()));
    for (label, rules) in [("modern", Rules::modern()), ("classic", Rules::classic())] {
        // The dungeon has no classic form, and is slow under an emulator.
        for (name, _) in SceneFile::built_in().filter(|&(name, _)| name != "dungeon") {
            report(&format!("{label} scene {name}"), cases::scene(name, &rules));
        }
        for (name, _) in EffectFile::presets() {
            let effect = EffectFile::read(&Source::memory(), name)?.effect;
            if !rules.is_classic() || !effect.def().classic_layers.is_empty() {
                report(&format!("{label} effect {name}"), cases::effect(&effect, &rules));
            }
        }
        report(&format!("{label} crate"), cases::smash(&wooden_crate(), &rules));
        report(&format!("{label} race"), cases::race(&flinders_demo::built_in_track(), &rules));
    }
    report("modern collapse", cases::collapse());
    for path in paths {
        match Path::new(path).extension().and_then(|extension| extension.to_str()).unwrap_or_default() {
            "freplay" | "fworld" => report(path, cases::saved(&source, path)),
            "csv" => report(path, cases::track(&source, path)),
            extension if Model::EXTENSIONS.contains(&extension) => report(path, cases::model(&source, path)),
            _ => {}
        }
    }
    Ok(())
}
