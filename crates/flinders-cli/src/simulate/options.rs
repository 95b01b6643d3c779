use std::path::PathBuf;

use anyhow::{Result, ensure};
use flinders_render::{Look, Picture, Sky};

const MOST_SECONDS: f64 = 86_400.0;
const MOST_TICKS: i64 = 300;

/// The options of every command that simulates.
#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub(crate) struct Options {
    /// How long to run for [default: until it is over]
    #[arg(long, value_name = "S", value_parser = seconds, allow_hyphen_values = true)]
    pub seconds: Option<f64>,
    /// Chooses the random streams
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = seed, allow_hyphen_values = true)]
    pub seed: u64,
    /// Which rules to follow [default: modern]
    #[arg(long, value_enum)]
    pub rules: Option<RulesName>,
    /// Run exactly these steps, in ticks of 1/300 s (classic rules only)
    #[arg(
        long,
        value_name = "TICKS,...",
        value_delimiter = ',',
        value_parser = clap::value_parser!(u32).range(1..=MOST_TICKS),
        conflicts_with = "seconds",
        allow_hyphen_values = true
    )]
    pub dt: Vec<u32>,
    /// Check determinism: after each step, rewind this many, run them again and compare the hashes
    #[arg(long, value_name = "STEPS", value_parser = clap::value_parser!(u32).range(1..=600), allow_hyphen_values = true)]
    pub check_rewind: Option<u32>,

    /// Write a .gif, an .apng, a .png sprite sheet with its .json, a baked .glb, a replay (.freplay)
    /// or the final world (.fworld). May be repeated
    /// [default: a GIF in this folder, unless --json or --trace is given]
    #[arg(short, long = "output", value_name = "FILE", help_heading = "Output")]
    pub outputs: Vec<PathBuf>,
    /// Set by a command that makes no picture unless it is asked to.
    #[arg(skip)]
    pub has_no_default_output: bool,
    /// Write a line of JSON after each step; - is standard output
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub trace: Option<PathBuf>,
    /// Print a summary as JSON
    #[arg(long, help_heading = "Output")]
    pub json: bool,

    /// The style of the pictures
    #[arg(long, value_enum, default_value_t, help_heading = "Pictures")]
    look: LookName,
    /// The pixels of a frame, such as 640x400 [default: to suit the command; 256x256 on a sheet]
    #[arg(long, value_name = "WxH", value_parser = size, allow_hyphen_values = true, help_heading = "Pictures")]
    pub size: Option<[u32; 2]>,
    /// Frames a second: up to 50 in a GIF, else up to 240 [default: about 30]
    #[arg(long, value_name = "N", value_parser = fps, allow_hyphen_values = true, help_heading = "Pictures")]
    pub fps: Option<f64>,
    /// The background [default: to suit the command]
    #[arg(long, value_enum, help_heading = "Pictures")]
    sky: Option<SkyName>,
    /// Turn and tilt the automatic camera, in degrees [default: about 28,24]
    #[arg(long, value_name = "YAW,PITCH", value_parser = angles, allow_hyphen_values = true, help_heading = "Pictures")]
    pub view: Option<[f32; 2]>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub(crate) enum RulesName {
    /// Looks right with no tuning
    Modern,
    /// A 1998 PlayStation game's numbers: whole units, +y down, 300 ticks a second
    Classic,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(crate) enum LookName {
    /// Smooth edges and filtered textures
    #[default]
    Smooth,
    /// No anti-aliasing
    Fast,
    /// Low resolution, snapped vertices, affine textures and dither
    Psx,
}

impl From<LookName> for Look {
    fn from(name: LookName) -> Self {
        match name {
            LookName::Smooth => Self::Smooth,
            LookName::Fast => Self::Fast,
            LookName::Psx => Self::Psx,
        }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum SkyName {
    Dusk,
    Night,
    Day,
}

impl Options {
    pub(crate) fn is_classic(&self) -> bool {
        self.rules == Some(RulesName::Classic)
    }

    /// Whether an output has this extension.
    pub(crate) fn writes(&self, extension: &str) -> bool {
        self.outputs.iter().any(|path| flinders_assets::extension(path) == extension)
    }

    pub(super) fn look(&self) -> Look {
        self.look.into()
    }

    pub(super) fn sky(&self) -> Option<Sky> {
        self.sky.map(|name| match name {
            SkyName::Dusk => Sky::DUSK,
            SkyName::Night => Sky::NIGHT,
            SkyName::Day => Sky::DAY,
        })
    }
}

/// Parses `X,Y,Z`.
pub(crate) fn point(text: &str) -> Result<[f32; 3]> {
    numbers(text, "three numbers, such as 0,1.5,-2")
}

pub(crate) fn numbers<const N: usize>(text: &str, wanted: &str) -> Result<[f32; N]> {
    let parsed = text.split(',').map(|part| part.trim().parse().ok().filter(|number: &f32| number.is_finite()));
    let numbers = parsed.collect::<Option<Vec<f32>>>().and_then(|numbers| numbers.try_into().ok());
    numbers.ok_or_else(|| anyhow::anyhow!("expected {wanted}"))
}

fn angles(text: &str) -> Result<[f32; 2]> {
    let [yaw, pitch] = numbers(text, "two angles, such as -30,20")?;
    ensure!((0.0..=89.0).contains(&pitch), "the pitch must be from 0 to 89 degrees");
    Ok([yaw % 360.0, pitch])
}

pub(crate) fn within(text: &str, least: f64, greatest: f64) -> Result<f64> {
    let number = text.parse().ok().filter(|number| (least..=greatest).contains(number));
    number.ok_or_else(|| anyhow::anyhow!("expected a number from {least} to {greatest}"))
}

fn seconds(text: &str) -> Result<f64> {
    within(text, 0.0, MOST_SECONDS)
}

fn fps(text: &str) -> Result<f64> {
    within(text, 1.0, 240.0)
}

/// A negative seed is the one with the same 64 bits.
pub(crate) fn seed(text: &str) -> Result<u64> {
    let seed = text.parse().or_else(|_| text.parse().map(i64::cast_unsigned));
    seed.map_err(|_| anyhow::anyhow!("expected a whole number that fits in 64 bits"))
}

pub(crate) fn size(text: &str) -> Result<[u32; 2]> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=Picture::MAX_SIDE).contains(side));
    let (width, height) = text.split_once(['x', 'X', ',']).unwrap_or((text, text));
    let size = side(width).zip(side(height)).map(<[u32; 2]>::from);
    size.ok_or_else(|| anyhow::anyhow!("expected a width and height from 1 to {}, such as 640x400", Picture::MAX_SIDE))
}
