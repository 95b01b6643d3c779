//! The JSON that Aseprite and texture packers export.

use std::collections::BTreeMap;
use std::fmt;

use flinders::{Sequence, Sprite, Texture};
use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};

use super::numbering::{self, around_number};
use super::{Sheet, Tag, USUAL_FRAME_MS};
use crate::error::{Parsed, invalid};
use crate::files::{Files, quote};
use crate::json::{self, Whole};
use crate::{image, limits};

#[derive(Deserialize)]
#[serde(expecting = "a sprite sheet")]
struct Document {
    frames: Option<Frames>,
    #[serde(default)]
    meta: Meta,
}

struct Frames(Vec<Frame>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a frame")]
struct Frame {
    #[serde(default)]
    filename: serde_json::Value,
    frame: Rectangle,
    /// Whether it is stored a quarter turn clockwise. The sizes are still those that it has upright.
    #[serde(default)]
    rotated: bool,
    sprite_source_size: Option<Rectangle>,
    source_size: Option<Size>,
    duration: Option<Whole>,
}

#[derive(Clone, Copy, Deserialize)]
struct Rectangle {
    x: Whole,
    y: Whole,
    w: Whole,
    h: Whole,
}

#[derive(Clone, Copy, Deserialize)]
struct Size {
    w: Whole,
    h: Whole,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Meta {
    image: Option<String>,
    size: Option<Size>,
    frame_tags: Vec<FrameTag>,
}

#[derive(Deserialize)]
struct FrameTag {
    name: String,
    from: Whole,
    to: Whole,
    direction: Option<String>,
    repeat: Option<Whole>,
}

pub(super) fn read(bytes: &[u8], files: Files) -> Parsed<Sheet> {
    let Document { frames, meta } = json::parse(bytes)?;
    let Frames(frames) = frames.ok_or_else(|| invalid("it is not a sprite sheet: it has no \"frames\""))?;
    if frames.is_empty() {
        return Err(invalid("the sheet has no frames"));
    }
    limits::FRAMES.check(frames.len())?;
    let texture = picture(&meta, &files)?;
    if frames.iter().any(|frame| frame.duration.is_none()) {
        files.warn(format_args!("frames with no duration show for {USUAL_FRAME_MS} ms"));
    }
    let names = Vec::from_iter(frames.iter().map(|frame| frame.filename.as_str().unwrap_or_default()));
    let spans = meta.frame_tags.iter().map(|tag| (tag.name.as_str(), tag.from.index()..=tag.to.index()));
    let named = numbering::by_name(&names, &BTreeMap::from_iter(spans));
    // With no names to go by, a tag that overruns the frames cannot be placed.
    let end = if named.is_some() { usize::MAX } else { frames.len() };
    let (numbers, timeline): (Vec<_>, _) =
        named.map_or_else(|| ((0..end).collect(), (0..end).collect()), |named| named.into_iter().unzip());
    let checked = |tag: FrameTag| {
        let left_out = format!("tag {} is left out", quote(&tag.name));
        tag.check(&numbers, end).map_err(|fault| files.warn(fault.within(left_out))).ok()
    };
    let tags = meta.frame_tags.into_iter().filter_map(checked).collect();

    let turned = frames.iter().any(|frame| frame.rotated).then(|| turned_back(&texture)).transpose()?;
    let cut = |(index, frame): (usize, &Frame)| {
        let texture = turned.as_ref().filter(|_| frame.rotated).unwrap_or(&texture);
        frame.cut(texture).map_err(|fault| fault.within(format!("frame {index}")))
    };
    let frames = frames.iter().enumerate().map(cut).collect::<Parsed<Vec<_>>>()?;
    let path = files.main.to_owned();
    let (files, warnings) = files.finish();
    Ok(Sheet { texture, frames, files, warnings, path, tags, timeline })
}

/// The picture after a quarter turn anticlockwise, on which the rotated frames are upright.
fn turned_back(texture: &Texture) -> Parsed<Texture> {
    let (pixels, width) = (texture.rgba().as_chunks::<4>().0, texture.width() as usize);
    let rgba = (0..width).rev().flat_map(|column| pixels[column..].iter().step_by(width)).flatten();
    Ok(Texture::new(texture.height(), texture.width(), rgba.copied().collect())?)
}

fn picture(meta: &Meta, files: &Files) -> Parsed<Texture> {
    let beside = || files.find_image(files.folder(), &format!("{}.png", files.stem()));
    let path = match &meta.image {
        Some(name) => files.find_image(files.folder(), name).or_else(|fault| {
            let path = beside().map_err(|_| fault.clone())?;
            files.warn(format_args!("{fault}, so {} is used", path.display()));
            Ok(path)
        }),
        None => beside(),
    };
    let path = path.map_err(|fault| fault.within("its picture"))?;
    let texture = image::decode(&files.read(&path, limits::IMAGE_BYTES)?).map_err(|fault| fault.of(&path))?;
    let (width, height) = (texture.width(), texture.height());
    if let Some(Size { w: Whole(w), h: Whole(h) }) = meta.size
        && (w, h) != (width, height)
    {
        files.warn(format_args!("it is for a picture of {w} by {h}, but {} is {width} by {height}", path.display()));
    }
    Ok(texture)
}

impl Frame {
    fn cut(&self, texture: &Texture) -> Parsed<(Sprite, u32)> {
        let Rectangle { x: Whole(mut x), y: Whole(mut y), w: Whole(w), h: Whole(h) } = self.frame;
        if self.rotated {
            let top = texture.height().checked_sub(x.saturating_add(h));
            (x, y) = (y, top.ok_or_else(|| invalid("it is rotated, and reaches past the edge of the picture"))?);
        }
        let mut sprite = Sprite::new(texture.clone()).region([x, y, w, h]);
        if let (Some(kept), Some(whole)) = (self.sprite_source_size, self.source_size) {
            // Inner padding is counted in the rectangle on the sheet, but is no part of the frame.
            let padding = w.saturating_sub(kept.w.0).min(h.saturating_sub(kept.h.0)) / 2;
            let [w, h] = [w, h].map(|side| side - 2 * padding);
            sprite.region = [x.saturating_add(padding), y.saturating_add(padding), w, h];
            let trim = [kept.x, kept.y, whole.w, whole.h].map(|number| number.0);
            sprite.trim = Some(trim).filter(|&trim| trim != [0, 0, w, h]);
        }
        let frame = (sprite, self.duration.map_or(USUAL_FRAME_MS, |duration| duration.0));
        Sequence::new([frame.clone()], false)?;
        Ok(frame)
    }
}

impl FrameTag {
    /// `numbers` are those of the sprite's frames that are there, in order.
    fn check(self, numbers: &[usize], end: usize) -> Parsed<Tag> {
        let (from, to) = (self.from.index(), self.to.index());
        if from > to || to >= end {
            return Err(invalid(format_args!("it runs from frame {from} to {to}, and there are {}", numbers.len())));
        }
        let (first, after) = (numbers.partition_point(|&it| it < from), numbers.partition_point(|&it| it <= to));
        if first == after {
            return Err(invalid(format_args!("none of its frames, {from} to {to}, was exported")));
        }
        let direction = self.direction.as_deref().unwrap_or("forward");
        let (backwards, ping_pong) = match direction.to_lowercase().replace(['-', '_', ' '], "").as_str() {
            "forward" => (false, false),
            "reverse" => (true, false),
            "pingpong" => (false, true),
            "pingpongreverse" => (true, true),
            _ => return Err(invalid(format_args!("its direction {} is not known", quote(direction)))),
        };
        Ok(Tag {
            name: self.name,
            first,
            last: after - 1,
            backwards,
            ping_pong,
            passes: self.repeat.unwrap_or_default().0,
        })
    }
}

impl<'de> Deserialize<'de> for Frames {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FramesVisitor)
    }
}

struct FramesVisitor;

impl<'de> Visitor<'de> for FramesVisitor {
    type Value = Frames;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an array or an object of frames")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Frames, A::Error> {
        std::iter::from_fn(|| array.next_element().transpose()).collect::<Result<_, _>>().map(Frames)
    }

    /// Keeps the file's order, and frames that share a name.
    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Frames, A::Error> {
        let mut named: Vec<(String, Frame)> =
            std::iter::from_fn(|| object.next_entry().transpose()).collect::<Result<_, _>>()?;
        if were_sorted_as_text(&named) {
            named.sort_by_key(|(name, _)| name.len());
        }
        Ok(Frames(named.into_iter().map(|(name, frame)| Frame { filename: name.into(), ..frame }).collect()))
    }
}

/// A tool that sorts keys puts "run 10" before "run 2", which Aseprite never does.
fn were_sorted_as_text(named: &[(String, Frame)]) -> bool {
    let pattern = |name| around_number(name).map(|(before, _, after)| (before, after));
    named.is_sorted_by(|(a, _), (b, _)| a < b && pattern(a).is_some() && pattern(a) == pattern(b))
}
