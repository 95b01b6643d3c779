//! The common formats. The compressed ones use their decoders directly, to give the same pixels everywhere.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::Cursor;

use flinders::Texture;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};
use jpeg_decoder::PixelFormat;

use super::pixel_count;
use crate::error::{Fault, Parsed, invalid, unsupported};

pub(super) fn png(bytes: &[u8]) -> Parsed<Texture> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(damaged("PNG"))?.size();
    let pixels = pixel_count(width, height)?;
    let mut reader = decoder.read_info().map_err(damaged("PNG"))?;
    let channels = reader.output_color_type().0.samples();
    let mut samples = vec![0; pixels * channels];
    reader.next_frame(&mut samples).map_err(damaged("PNG"))?;
    Ok(Texture::new(width, height, to_rgba(samples, channels))?)
}

/// The decoder is built without its SIMD paths, which round differently from its plain one.
pub(super) fn jpeg(bytes: &[u8]) -> Parsed<Texture> {
    let mut decoder = jpeg_decoder::Decoder::new(bytes);
    decoder.read_info().map_err(damaged("JPEG"))?;
    let info = decoder.info().ok_or_else(|| invalid("the JPEG has no picture"))?;
    let (width, height) = (info.width.into(), info.height.into());
    // Every block of 64 pixels takes at least one bit.
    if pixel_count(width, height)? / 512 > bytes.len() {
        return Err(damaged("JPEG")(format!("it is too small for {width} by {height} pixels")));
    }
    let samples = decoder.decode().map_err(damaged("JPEG"))?;
    let rgba = match info.pixel_format {
        PixelFormat::L8 => to_rgba(samples, 1),
        PixelFormat::RGB24 => to_rgba(samples, 3),
        PixelFormat::CMYK32 => samples.as_chunks().0.iter().flat_map(from_inks).collect(),
        PixelFormat::L16 => return Err(unsupported("a JPEG of more than 8 bits cannot be read: save it as PNG")),
    };
    Ok(Texture::new(width, height, rgba)?)
}

pub(super) fn webp(bytes: &[u8]) -> Parsed<Texture> {
    let mut decoder = image_webp::WebPDecoder::new(Cursor::new(bytes)).map_err(damaged("WebP"))?;
    let (width, height) = decoder.dimensions();
    let channels = if decoder.has_alpha() { 4 } else { 3 };
    let mut samples = vec![0; pixel_count(width, height)? * channels];
    decoder.read_image(&mut samples).map_err(damaged("WebP"))?;
    Ok(Texture::new(width, height, to_rgba(samples, channels))?)
}

pub(super) fn gif(bytes: &[u8]) -> Parsed<Texture> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    options.check_frame_consistency(true);
    options.set_memory_limit(gif::MemoryLimit::Unlimited);
    let mut decoder = options.read_info(bytes).map_err(damaged("GIF"))?;
    let (width, height) = (decoder.width(), decoder.height());
    let mut rgba = vec![0; pixel_count(width.into(), height.into())? * 4];
    let frame = decoder.read_next_frame().map_err(damaged("GIF"))?.ok_or_else(|| invalid("the GIF has no picture"))?;
    let rows = rgba.chunks_exact_mut(usize::from(width) * 4).skip(frame.top.into());
    for (row, drawn) in rows.zip(frame.buffer.chunks_exact(usize::from(frame.width.max(1)) * 4)) {
        row[usize::from(frame.left) * 4..][..drawn.len()].copy_from_slice(drawn);
    }
    Ok(Texture::new(width.into(), height.into(), rgba)?)
}

pub(super) fn bmp(bytes: &[u8]) -> Parsed<Texture> {
    let mut rgba = decode(bytes, ImageFormat::Bmp, "BMP")?;
    // The crate drops the fourth byte of plain 32-bit pixels, where paint programs keep alpha.
    if let Some([32, 0, 0, 0, 0, 0]) = bytes.get(28..34).filter(|_| bytes[14] >= 40) {
        let (start, is_from_top) = (crate::cursor::Cursor::at(bytes, 10).u32()?, bytes[25] >= 0x80);
        let mut rows = Vec::from_iter(rgba.rows_mut());
        if !is_from_top {
            rows.reverse();
        }
        let stored = crate::cursor::Cursor::at(bytes, start.into()).rest().as_chunks::<4>().0;
        rows.into_iter().flatten().zip(stored).for_each(|(pixel, stored)| pixel[3] = stored[3]);
    }
    without_unused_alpha(rgba)
}

pub(super) fn tga(bytes: &[u8]) -> Parsed<Texture> {
    let mut bytes = Cow::Borrowed(bytes);
    // Some programs claim bits of alpha in pixels of 24, which the crate refuses.
    if let Some(&[24, layout]) = bytes.get(16..18).filter(|header| header[1] & 15 != 0) {
        bytes.to_mut()[17] = layout & !15;
    }
    without_unused_alpha(decode(&bytes, ImageFormat::Tga, "TGA")?)
}

fn decode(bytes: &[u8], format: ImageFormat, name: &str) -> Parsed<RgbaImage> {
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(damaged(name))?;
    let (width, height) = decoder.dimensions();
    pixel_count(width, height)?;
    Ok(DynamicImage::from_decoder(decoder).map_err(damaged(name))?.into_rgba8())
}

/// Many programs write a fourth channel of zeros that they do not mean as alpha.
fn without_unused_alpha(mut rgba: RgbaImage) -> Parsed<Texture> {
    if rgba.pixels().all(|pixel| pixel[3] == 0) {
        rgba.pixels_mut().for_each(|pixel| pixel[3] = 255);
    }
    Ok(Texture::new(rgba.width(), rgba.height(), rgba.into_raw())?)
}

fn damaged<E: Display>(format: &str) -> impl Fn(E) -> Fault {
    move |error| invalid(format_args!("the {format} is damaged or cut short: {error}"))
}

fn from_inks(&[cyan, magenta, yellow, black]: &[u8; 4]) -> [u8; 4] {
    let light = |ink: u8| (u16::from(!ink) * u16::from(!black) / 255) as u8;
    [light(cyan), light(magenta), light(yellow), 255]
}

fn to_rgba(samples: Vec<u8>, channels: usize) -> Vec<u8> {
    let pixels: Vec<[u8; 4]> = match channels {
        1 => samples.iter().map(|&grey| [grey, grey, grey, 255]).collect(),
        2 => samples.as_chunks().0.iter().map(|&[grey, alpha]| [grey, grey, grey, alpha]).collect(),
        3 => samples.as_chunks().0.iter().map(|&[red, green, blue]| [red, green, blue, 255]).collect(),
        _ => return samples,
    };
    pixels.into_flattened()
}
