//! Aseprite's own files, with each frame's layers merged as the editor would export them.

use std::panic::catch_unwind;

use aseprite_loader::binary::blend_mode::BlendMode::{Color, Hue, Luminosity, Saturation, SoftLight, Unknown};
use aseprite_loader::binary::chunks::layer::LayerType;
use aseprite_loader::binary::color_depth::ColorDepth;
use aseprite_loader::binary::file::parse_file;
use aseprite_loader::loader::{AsepriteFile, LayerSelection};
use flinders::Texture;

use super::pixel_count;
use crate::error::{Fault, Parsed, invalid, unsupported};
use crate::files::quote;

// A layer's flags. The crate's own constant for the last has the wrong value.
const VISIBLE: u16 = 1;
const BACKGROUND: u16 = 8;
const REFERENCE: u16 = 64;
/// No zlib stream grows by more.
const GREATEST_COMPRESSION: usize = 1032;

pub(crate) struct Aseprite<'a> {
    pub sprite: AsepriteFile<'a>,
    pub size: [u32; 2],
    shown: Vec<bool>,
}

fn damaged() -> Fault {
    invalid("the Aseprite file is damaged or cut short")
}

impl<'a> Aseprite<'a> {
    pub(crate) fn starts(bytes: &[u8]) -> bool {
        matches!(bytes, [_, _, _, _, 0xE0, 0xA5, ..]) && bytes.get(132..134).is_none_or(|magic| magic == [0xFA, 0xF1])
    }

    pub(crate) fn parse(bytes: &'a [u8]) -> Parsed<Self> {
        // The crate indexes by a cel's layer without checking it, and its errors quote the rest of the file.
        let file = catch_unwind(|| parse_file(bytes).ok()).ok().flatten().ok_or_else(damaged)?;
        // It also stops in silence at a frame that it cannot read.
        if file.frames.len() != usize::from(file.header.frames) || file.header.file_size as usize > bytes.len() {
            return Err(damaged());
        }
        let is_plain = |kind| matches!(kind, LayerType::Normal | LayerType::Group);
        if let Some(layer) = file.layers.iter().find(|layer| !is_plain(layer.layer_type)) {
            let name = quote(layer.name);
            return Err(unsupported(format_args!("its layer {name} is a tilemap: convert that, or export a sheet")));
        }
        let sprite = AsepriteFile::load(bytes).ok().filter(|it| !it.frames.is_empty()).ok_or_else(damaged)?;
        let size = [file.header.width, file.header.height].map(u32::from);
        pixel_count(size[0], size[1])?;
        // Whether each group round the layer shows, from the outermost in.
        let mut groups = Vec::new();
        let shown = file.layers.iter().map(|layer| {
            groups.truncate(layer.child_level.into());
            groups.push(layer.flags.bits() & (VISIBLE | REFERENCE) == VISIBLE);
            !groups.contains(&false)
        });
        let shown: Vec<bool> = shown.collect();
        // With these the crate's pixels are not Aseprite's.
        let is_wrong = |mode| matches!(mode, Hue | Saturation | Color | Luminosity | SoftLight | Unknown(_));
        if let Some((layer, _)) =
            file.layers.iter().zip(&shown).find(|(layer, shown)| **shown && is_wrong(layer.blend_mode))
        {
            let (name, mode) = (quote(layer.name), layer.blend_mode);
            return Err(unsupported(format_args!(
                "its layer {name} blends as {mode:?}: merge that down, or export a sheet"
            )));
        }
        Ok(Self { shown, sprite, size })
    }

    pub(super) fn first_frame(mut self) -> Parsed<Texture> {
        Ok(Texture::new(self.size[0], self.size[1], self.frame(0)?)?)
    }

    /// A frame's RGBA. The crate leaves out a cel's own opacity and order, and they are put in here.
    pub(crate) fn frame(&mut self, index: usize) -> Parsed<Vec<u8>> {
        let AsepriteFile { file, layers, frames, .. } = &mut self.sprite;
        let cels = &file.frames[index].cels;
        for ((layer, stored), cel) in layers.iter_mut().zip(&file.layers).zip(cels) {
            let opacity = cel.as_ref().map_or(0, |cel| u16::from(cel.opacity));
            layer.opacity = ((u16::from(stored.opacity) * opacity + 127) / 255) as u8;
        }
        frames[index].cels.retain(|cel| self.shown[cel.layer_index]);
        frames[index].cels.sort_by_key(|cel| {
            let raised = cels[cel.layer_index].as_ref().map_or(0, |cel| i64::from(cel.z_index));
            (cel.layer_index as i64 + raised, raised)
        });
        self.sprite.frames[index].cels.iter().try_for_each(|cel| self.check_image(cel.image_index))?;
        let mut rgba = self.backdrop().repeat((self.size[0] * self.size[1]) as usize);
        self.sprite.render_frame(index, &mut rgba, &LayerSelection::All).map_err(|_| damaged())?;
        Ok(rgba)
    }

    /// Drawing a frame takes each of its images to be sound.
    fn check_image(&self, index: usize) -> Parsed<()> {
        let image = &self.sprite.images[index];
        let pixels = pixel_count(image.width.into(), image.height.into())?;
        let is_raw_rgba = !image.compressed && self.sprite.file.header.color_depth == ColorDepth::Rgba;
        let fits = if is_raw_rgba {
            image.data.len() == pixels * 4
        } else {
            pixels / GREATEST_COMPRESSION <= image.data.len()
        };
        let is_sound = fits && self.sprite.load_image(index, &mut vec![0; pixels * 4]).is_ok();
        if is_sound { Ok(()) } else { Err(damaged()) }
    }

    /// On a background layer, the palette's transparent entry is a colour like any other.
    fn backdrop(&self) -> [u8; 4] {
        let file = &self.sprite.file;
        let has_background = file.layers.first().is_some_and(|first| first.flags.bits() & BACKGROUND != 0);
        let palette = file.palette.as_ref().filter(|_| has_background && self.shown[0]);
        let colour = palette.map(|palette| palette.colors[usize::from(file.header.transparent_index)]);
        colour.map_or([0; 4], |colour| [colour.red, colour.green, colour.blue, 255])
    }
}
