//! An Aseprite file's frames, laid out in a grid.

use std::path::Path;

use aseprite_loader::binary::chunks::tags::AnimationDirection::{PingPong, PingPongReverse, Reverse};
use flinders::{Sprite, Texture};

use super::{Sheet, Tag};
use crate::error::Parsed;
use crate::image::Aseprite;
use crate::limits;

pub(super) fn read(bytes: &[u8], path: &Path) -> Parsed<Sheet> {
    let mut file = Aseprite::parse(bytes)?;
    let ([width, height], count) = (file.size, file.sprite.frames.len());
    let columns = (count as u32).min(Texture::MAX_SIDE / width);
    let size = [columns * width, (count as u32).div_ceil(columns) * height];
    limits::IMAGE_SIDE.check(size[1]).map_err(|fault| fault.within("a sheet of all its frames"))?;
    let corner = |index: usize| [index as u32 % columns * width, index as u32 / columns * height];

    let mut rgba = vec![0; size[0] as usize * size[1] as usize * 4];
    for index in 0..count {
        let [left, top] = corner(index).map(|at| at as usize);
        let frame = file.frame(index).map_err(|fault| fault.within(format_args!("frame {index}")))?;
        for (to, row) in rgba.chunks_exact_mut(size[0] as usize * 4).skip(top).zip(frame.chunks(width as usize * 4)) {
            to[left * 4..][..row.len()].copy_from_slice(row);
        }
    }
    let texture = Texture::new(size[0], size[1], rgba)?;
    let frames = file.sprite.frames.iter().enumerate().map(|(index, frame)| {
        let [left, top] = corner(index);
        (Sprite::new(texture.clone()).region([left, top, width, height]), frame.duration.max(1).into())
    });
    let tags = file.sprite.tags.iter().map(|tag| Tag {
        name: tag.name.clone(),
        first: usize::from(*tag.range.start()),
        last: usize::from(*tag.range.end()).min(count - 1),
        backwards: matches!(tag.direction, Reverse | PingPongReverse),
        ping_pong: matches!(tag.direction, PingPong | PingPongReverse),
        passes: tag.repeat.unwrap_or(0).into(),
    });
    let tags = tags.filter(|tag| tag.first <= tag.last).collect();
    Ok(Sheet { tags, ..Sheet::new(path, texture.clone(), frames.collect()) })
}
