//! `flinders inspect`: what Flinders finds in a file.

mod authored;
mod track;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use flinders::Texture;
use flinders_assets::{Image, Model, OutputFile, Sheet, Source, TrackFile};
use serde_json::{Value, json};

const EXAMPLES: &str = "Examples:
  flinders inspect barrel.glb
  flinders inspect hero.json --json
  flinders inspect tiles.tim --palette 2 -o tiles.png
  flinders inspect circuit.csv -o map.png";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// A model (glTF, GLB, OBJ, TMD), a picture (PNG, JPEG, WebP, GIF, TGA, BMP, TIM), an Aseprite file or its JSON,
    /// an effect, a scene or a track (CSV, TOML, a model with lines, POD's BL3 or BL4)
    file: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Write the pixels of a picture or a sprite sheet, or a map of a track
    #[arg(short, long, value_name = "PICTURE.png")]
    output: Option<PathBuf>,
    /// Which of a TIM's palettes to use, from 0
    #[arg(long, value_name = "N")]
    palette: Option<u32>,
    #[command(flatten)]
    track: crate::track_options::TrackOptions,
}

/// What was found in a file of any kind.
#[derive(Default)]
struct Report {
    fields: Value,
    pixels: Option<Texture>,
    files: Vec<PathBuf>,
    warnings: Vec<String>,
}

pub(crate) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut report = read(&args)?;
    crate::warn(&report.warnings);
    if let Some(output) = &args.output {
        write_pixels(output, &report, &args.file)?;
    }
    report.fields["files"] = report.files.iter().map(|path| path.to_string_lossy()).collect();
    let mut out = io::stdout().lock();
    if args.json {
        report.fields["warnings"] = report.warnings.into();
        writeln!(out, "{}", report.fields)?;
    } else {
        for (name, value) in report.fields.as_object().into_iter().flatten() {
            match value.as_array() {
                Some(problems) if name == "problems" => {
                    writeln!(out, "{name:<14} {}", if problems.is_empty() { "none" } else { "found:" })?;
                    problems.iter().try_for_each(|problem| writeln!(out, "  {}", plain(problem)))?;
                }
                _ => writeln!(out, "{:<14} {}", name, plain(value))?,
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn read(args: &Args) -> anyhow::Result<Report> {
    let (path, extension) = (args.file.as_path(), flinders_assets::extension(&args.file));
    ensure!(args.palette.is_none() || extension == "tim", "{}: --palette is only for a TIM", path.display());
    Ok(match extension.as_str() {
        known if Sheet::EXTENSIONS.contains(&known) => of_sheet(Sheet::load(path)?),
        known if Model::EXTENSIONS.contains(&known) => track::of_model_or_track(args)?,
        _ if TrackFile::is_track(&Source::disk(), path) => track::of_track(args)?,
        "toml" => authored::of_effect_or_scene(path)?,
        known if Image::EXTENSIONS.contains(&known) => {
            of_image(Image::read_with_palette(&Source::disk(), path, args.palette.unwrap_or(0))?, path)
        }
        _ => of_unknown(path)?,
    })
}

/// Binary formats are known by their contents too.
fn of_unknown(path: &Path) -> anyhow::Result<Report> {
    match Model::load(path) {
        Err(error) if error.kind() == flinders_assets::ErrorKind::Unsupported => match Image::load(path) {
            Ok(image) => Ok(of_image(image, path)),
            Err(_) => bail!("{}: it is not a kind of file that Flinders reads; see --help", path.display()),
        },
        model => Ok(of_model(model?)),
    }
}

fn of_model(model: Model) -> Report {
    let Model { mesh, offset, .. } = &model;
    let [min, max] = mesh.bounds().map(|corner| [0, 1, 2].map(|axis| shortest(corner[axis]) + offset[axis]));
    let mut textures: Vec<_> = mesh.materials().iter().filter_map(|it| it.texture.as_ref().map(Texture::key)).collect();
    textures.sort_unstable();
    textures.dedup();
    let fields = json!({
        "kind": "model",
        "triangles": mesh.triangles().len(),
        "faces": mesh.face_count(),
        "vertices": mesh.vertex_count(),
        "area": mesh.area(),
        "min": min,
        "max": max,
        "materials": mesh.materials().len(),
        "textures": textures.len(),
        "morph_targets": model.most_targets_on_a_primitive,
    });
    Report { fields, pixels: None, files: model.files, warnings: model.warnings }
}

fn of_image(Image { texture, palettes, semi_transparent, .. }: Image, path: &Path) -> Report {
    let mut fields = json!({ "kind": "image", "width": texture.width(), "height": texture.height() });
    if !semi_transparent.is_empty() {
        fields["palettes"] = palettes.into();
        fields["stp_pixels"] = semi_transparent.iter().filter(|&&bit| bit).count().into();
    }
    Report { fields, pixels: Some(texture), files: vec![path.to_owned()], ..Report::default() }
}

fn of_sheet(sheet: Sheet) -> Report {
    let fields = json!({
        "kind": "sheet",
        "frames": sheet.frames.len(),
        "total_ms": sheet.frames.iter().map(|&(_, ms)| u64::from(ms)).sum::<u64>(),
        "width": sheet.texture.width(),
        "height": sheet.texture.height(),
        "tags": sheet.tags().collect::<Value>(),
    });
    Report { fields, pixels: Some(sheet.texture), files: sheet.files, warnings: sheet.warnings }
}

fn write_pixels(output: &Path, report: &Report, input: &Path) -> anyhow::Result<()> {
    let no_pixels = || format!("{}: -o is only for a picture, a sprite sheet or a track", input.display());
    let pixels = report.pixels.as_ref().with_context(no_pixels)?;
    OutputFile::check_not_input(output, &report.files)?;
    let extension = flinders_assets::extension(output);
    ensure!(matches!(extension.as_str(), "png" | ""), "{}: the picture is a PNG, so name it .png", output.display());
    let png = flinders_assets::png_bytes([pixels.width(), pixels.height()], pixels.rgba())?;
    Ok(crate::interrupt::commit([OutputFile::with_bytes(output, &png)?])?)
}

/// So that 0.1 prints as 0.1, and not as 0.10000000149011612.
fn shortest(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

fn plain(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        Value::String(text) => text.replace(char::is_control, "\u{FFFD}"),
        other => other.to_string(),
    }
}
