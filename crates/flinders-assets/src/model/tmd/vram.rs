//! A TMD names no textures, only places in video memory. The TIM files near it say what lies there.

use std::path::Path;

use flinders::{Blend, Texture};

use super::packet::Packet;
use crate::error::Parsed;
use crate::files::Files;
use crate::image::Tim;

const MOST_PICTURES: usize = 1024;
const LARGEST_FILE: u64 = 4 << 20;
const EXTENSIONS: [&str; 3] = ["tim", "pxl", "clt"];
/// In texels, at any depth.
const PAGE_SIDE: u32 = 256;
/// The level of a polygon's colour that leaves a texel as it is.
pub(super) const NEUTRAL: u32 = 128;
/// Gains are rounded up to this, so that polygons of about one brightness share a texture.
const GAIN_STEP: u32 = 16;

#[derive(Default)]
pub(super) struct Vram {
    /// In order of preference: the nearer folder, and then the name more like the model's.
    pictures: Vec<Tim>,
    /// How many times it has looked for files: beside the model, and then in the folders round that.
    searches: u8,
}

/// A rectangle of video memory, as a polygon sees it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Painted {
    /// The one that counts where pictures overlap.
    picture: usize,
    /// In 16-bit words.
    corner: [u32; 2],
    size: [u32; 2],
    bits: u32,
    palette: [u32; 2],
    /// What each channel is multiplied by, in 128ths. A vertex's colour can only darken, and the
    /// console's can also brighten, so that part goes into the texture.
    pub gain: [u32; 3],
}

impl Vram {
    /// What lies under a polygon. Files are read as they are needed.
    pub(super) fn find(&mut self, packet: &Packet, files: &Files) -> Option<Painted> {
        loop {
            let painted = self.under(packet);
            let is_whole = painted.is_some_and(|it| it.bits == 16 || self.palette(it.picture, it.palette).is_some());
            match self.searches {
                0 => self.load(files, files.folder()),
                1 if !is_whole => files.picture_folders().iter().for_each(|folder| self.load(files, folder)),
                _ => return painted,
            }
            self.searches += 1;
        }
    }

    fn load(&mut self, files: &Files, folder: &Path) {
        let stem = files.stem().to_lowercase();
        let mut names = files.list(folder);
        names.retain(|name| EXTENSIONS.contains(&crate::extension(name).as_str()));
        names.sort_by_cached_key(|name| name.to_lowercase().strip_prefix(&stem).map_or(usize::MAX, str::len));
        for name in names.iter().take(MOST_PICTURES - self.pictures.len()) {
            let path = folder.join(name);
            let added =
                files.read(&path, LARGEST_FILE).and_then(|bytes| Ok(self.add(&bytes).map_err(|f| f.of(&path))?));
            if let Err(fault) = added {
                files.warn(format_args!("a texture is left out: {fault}"));
            }
        }
    }

    /// A file may hold several pictures end to end.
    fn add(&mut self, mut bytes: &[u8]) -> Parsed<()> {
        while self.pictures.len() < MOST_PICTURES {
            let tim = Tim::parse(bytes)?;
            bytes = &bytes[tim.length as usize..];
            self.pictures.push(tim);
            if !Tim::starts(bytes) {
                break;
            }
        }
        Ok(())
    }

    /// The picture under a polygon's middle, or its whole page if it reaches onto other pictures.
    fn under(&self, packet: &Packet) -> Option<Painted> {
        let bits = [4, 8, 16, 16][usize::from(packet.page >> 7 & 3)];
        let page = page_corner(packet);
        let word_at = |[u, v]: [u32; 2]| [page[0] + u * bits / 16, page[1] + v];
        let texels = || packet.corners.iter().map(|corner| corner.uv.map(u32::from));
        let middle = [0, 1].map(|axis| texels().map(|uv| uv[axis]).sum::<u32>() / packet.corners.len() as u32);
        let palette = if bits == 16 { [0; 2] } else { [(packet.palette & 63) << 4, packet.palette >> 6 & 511] };
        let palette = palette.map(u32::from);

        let holds = |tim: &Tim, texel| tim.pixels.words_from(word_at(texel)).is_some();
        let under = self.pictures.iter().enumerate().filter(|(_, tim)| holds(tim, middle));
        let (picture, tim) = under.min_by_key(|(_, tim)| (tim.bits != bits, palette_in(tim, palette).is_none()))?;
        // A corner one texel past the edge is usual, since the console leaves out a polygon's last column and row.
        let inward = |uv: [u32; 2]| [0, 1].map(|axis| uv[axis] - u32::from(uv[axis] > middle[axis]));
        let is_on_another = |uv| !holds(tim, uv) && self.pictures.iter().any(|other| holds(other, uv));
        let page_size = [PAGE_SIDE * bits / 16, PAGE_SIDE];
        let is_large = (0..2).any(|axis| tim.pixels.size[axis] > page_size[axis]);
        let (corner, size) = if is_large || texels().map(inward).any(is_on_another) {
            (page, page_size)
        } else {
            (tim.pixels.corner, tim.pixels.size)
        };
        let levels = |channel: usize| packet.corners.iter().filter_map(move |it| Some(u32::from(it.colour?[channel])));
        let gain = [0, 1, 2].map(|channel| levels(channel).fold(NEUTRAL, u32::max).next_multiple_of(GAIN_STEP));
        Some(Painted { picture, corner, size, bits, palette, gain })
    }

    /// A palette may lie anywhere in video memory, even among pixels.
    fn palette(&self, picture: usize, place: [u32; 2]) -> Option<&[[u8; 2]]> {
        let in_pixels = || self.from(picture).find_map(|tim| tim.pixels.words_from(place));
        self.from(picture).find_map(|tim| palette_in(tim, place)).or_else(in_pixels)
    }

    /// Every picture, with this one first.
    fn from(&self, picture: usize) -> impl Iterator<Item = &Tim> {
        std::iter::once(&self.pictures[picture]).chain(&self.pictures)
    }

    /// The console blends only the texels that have their semi-transparency bit.
    pub(super) fn texture(&self, painted: Painted, blend: Blend) -> Parsed<(Texture, Blend)> {
        let Painted { picture, corner, size, bits, palette, gain } = painted;
        let overlaps = |tim: &&Tim| {
            let block = &tim.pixels;
            (0..2).all(|i| block.corner[i] < corner[i] + size[i] && corner[i] < block.corner[i] + block.size[i])
        };
        let near: Vec<_> = self.from(picture).filter(overlaps).collect();
        let word = |place| near.iter().find_map(|tim| tim.pixels.words_from(place)).map_or([0; 2], |words| words[0]);
        let palette = self.palette(picture, palette).unwrap_or_else(|| self.pictures[picture].palette(0));
        let image = Tim::of_words(bits, corner, size, word).image(palette)?;
        let blend = match blend {
            _ if !image.semi_transparent.contains(&true) => Blend::Mask,
            Blend::Opaque => Blend::Mask,
            Blend::Average => Blend::Alpha,
            other => other,
        };
        let mut rgba = image.texture.rgba().to_vec();
        for (pixel, blends) in rgba.as_chunks_mut::<4>().0.iter_mut().zip(image.semi_transparent) {
            for (level, gain) in pixel.iter_mut().zip(gain) {
                *level = (u32::from(*level) * gain / NEUTRAL).min(255) as u8;
            }
            if blends && blend == Blend::Alpha {
                pixel[3] = 128;
            }
        }
        Ok((Texture::new(image.texture.width(), image.texture.height(), rgba)?, blend))
    }
}

impl Painted {
    /// Where the middle of a texel of the polygon's page is on the texture, from 0 to 1.
    pub(super) fn uv(&self, packet: &Packet, texel: [u8; 2]) -> [f32; 2] {
        let (page, in_word) = (page_corner(packet), [16 / self.bits, 1]);
        [0, 1].map(|axis| {
            let page = (page[axis] as f32 - self.corner[axis] as f32) * in_word[axis] as f32;
            (page + f32::from(texel[axis]) + 0.5) / (self.size[axis] * in_word[axis]) as f32
        })
    }
}

fn page_corner(packet: &Packet) -> [u32; 2] {
    [u32::from(packet.page & 15) * 64, u32::from(packet.page >> 4 & 1) * PAGE_SIDE]
}

fn palette_in(tim: &Tim, place: [u32; 2]) -> Option<&[[u8; 2]]> {
    tim.palettes.as_ref()?.words_from(place)
}
