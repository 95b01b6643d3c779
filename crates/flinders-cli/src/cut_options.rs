//! The options of every command that cuts a model.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use flinders::{Cut, CutDef, Fracture, Mesh, Substance};
use flinders_assets::{Image, SubstanceFile};
use flinders_scene::Units;

use crate::simulate;

#[derive(clap::Args)]
pub(crate) struct CutOptions {
    /// stone, brick, wood, glass, pottery, flesh, or a substance file [default: what the model says]
    #[arg(long, value_name = "SUBSTANCE")]
    made_of: Option<PathBuf>,
    /// A substance file that the model's parts may name. May be repeated
    #[arg(long = "substance", value_name = "FILE")]
    substances: Vec<PathBuf>,
    /// How to cut it
    #[arg(long, value_enum, default_value_t)]
    cut: CutName,
    /// The most pieces; they get coarser to fit, and none goes missing [default: to suit the model]
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(Fracture::MAX_PIECES)))]
    pieces: Option<u32>,
    /// The most triangles; pieces get fewer to fit, and then plainer
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=Mesh::MAX_TRIANGLES as i64))]
    triangles: Option<u32>,
    /// Make it hollow with a wall this thick, in the model's units; 0 cuts only its surface [default: to suit the model]
    #[arg(long, value_name = "T", allow_hyphen_values = true, value_parser = thickness)]
    thickness: Option<f32>,
    /// Make it only a wall round an empty space; --hollow=false fills it [default: as its substance says]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    hollow: Option<bool>,
    /// The length, height and depth of a brick, in metres [default: 0.25,0.125,0.2]
    #[arg(long, value_name = "L,H,D", allow_hyphen_values = true, value_parser = simulate::point, requires = "made_of")]
    brick: Option<[f32; 3]>,
    /// The inside's colour, such as d8b070, or a picture to tile over it [default: to suit the surface and the substance]
    #[arg(long, value_name = "RRGGBB|PICTURE", value_parser = inside)]
    inside: Option<Inside>,
    /// Cut it in two, through this point and square to this normal
    #[arg(long, value_name = "X,Y,Z,NX,NY,NZ", allow_hyphen_values = true, value_parser = plane)]
    pub slice: Option<[[f32; 3]; 2]>,
    /// The model's units: m, cm, mm, in, ft, or how many make a metre [default: m, if its size allows; else a guess]
    #[arg(long, value_name = "UNIT", visible_alias = "units-per-metre", allow_hyphen_values = true, value_parser = units)]
    pub units: Option<f32>,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum CutName {
    /// Solid, or with --thickness 0 whichever other looks best
    #[default]
    Auto,
    /// Closed pieces that fill whatever encloses a volume, and chunks of any sheets
    Solid,
    /// Each face in four, until the parts are small enough
    Quarter,
    /// A triangle from each edge of a face to its centre
    Fan,
    /// Irregular patches of the surface, smaller near the point struck
    Chunks,
}

#[derive(Clone)]
enum Inside {
    Colour([u8; 3]),
    Picture(PathBuf),
}

impl CutOptions {
    /// The definition, but for its slice, which is in a file's coordinates. Also the files that it came from.
    pub(crate) fn definition(&self) -> Result<(CutDef, Vec<PathBuf>)> {
        let (mut def, mut files) = (CutDef::default(), Vec::new());
        def.cut = match self.cut {
            CutName::Auto => Cut::Auto,
            CutName::Solid => Cut::Solid,
            CutName::Quarter => Cut::Quarter,
            CutName::Fan => Cut::Fan,
            CutName::Chunks => Cut::Chunks,
        };
        (def.pieces, def.triangles, def.thickness, def.hollow) =
            (self.pieces, self.triangles, self.thickness, self.hollow);
        let mut load = |path: &PathBuf| -> Result<Substance> {
            let file = SubstanceFile::load(path)?;
            files.extend(file.files);
            Ok(file.substance)
        };
        def.substances = self.substances.iter().map(&mut load).collect::<Result<_>>()?;
        if let Some(word) = &self.made_of {
            let named = Substance::named_among(&word.to_string_lossy(), &def.substances);
            let substance = named.map_or_else(|| load(word), Ok)?;
            ensure!(
                self.brick.is_none() || substance.pattern == flinders::Pattern::Bricks,
                "--brick needs --made-of brick"
            );
            def.made_of = Some(self.brick.into_iter().fold(substance, Substance::brick));
        }
        match self.inside.clone() {
            Some(Inside::Colour(colour)) => def.inside = Some(colour),
            Some(Inside::Picture(path)) => {
                def.inside_material = Some(Image::load(&path)?.into_inside());
                files.push(path);
            }
            None => {}
        }
        Ok((def, files))
    }

    pub(crate) fn check_classic(&self) -> Result<()> {
        ensure!(matches!(self.cut, CutName::Auto | CutName::Quarter), "classic rules have only --cut quarter");
        ensure!(self.thickness.is_none_or(|depth| depth == 0.0), "classic shards have no --thickness");
        ensure!(self.units.is_none(), "classic rules have their own units, and no --units");
        let is_plain =
            self.made_of.is_none() && self.hollow.is_none() && self.slice.is_none() && self.triangles.is_none();
        ensure!(is_plain, "classic shards are flat, and have no --made-of, --hollow, --slice or --triangles");
        Ok(())
    }
}

/// A warning for each word of a model's that names no substance.
pub(crate) fn unknown_substances(mesh: &Mesh, def: &CutDef) -> Vec<String> {
    let words = BTreeSet::from_iter(mesh.materials().iter().filter_map(|material| material.made_of.as_deref()));
    let unknown = words.into_iter().filter(|word| Substance::named_among(word, &def.substances).is_none());
    let known = Substance::NAMES.join(", ");
    unknown
        .map(|word| format!("a part is made of {word:?}, which is not one of {known}; --substance adds one"))
        .collect()
}

fn thickness(text: &str) -> Result<f32> {
    text.parse().ok().filter(|length| (0.0..f32::MAX).contains(length)).context("expected a length of 0 or more")
}

fn units(text: &str) -> Result<f32> {
    let named = Units::NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|&(_, per_metre)| per_metre);
    let counted = || simulate::within(text, 1e-4, 1e9).ok().map(|per_metre| per_metre as f32);
    named.or_else(counted).context("expected m, cm, mm, in, ft, or how many units make a metre, from 0.0001 to 1e9")
}

fn inside(text: &str) -> Result<Inside> {
    if Image::EXTENSIONS.contains(&&*flinders_assets::extension(text)) {
        return Ok(Inside::Picture(text.into()));
    }
    let digits = text.trim_start_matches('#');
    let value = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 6 && !digits.starts_with('+'));
    let [_, colour @ ..] =
        value.context("expected six hexadecimal digits, such as d8b070, or a picture")?.to_be_bytes();
    Ok(Inside::Colour(colour))
}

fn plane(text: &str) -> Result<[[f32; 3]; 2]> {
    let [x, y, z, normal @ ..] = simulate::numbers::<6>(text, "a point and a normal, such as 0,1,0,0.3,1,0")?;
    Ok([[x, y, z], normal])
}
