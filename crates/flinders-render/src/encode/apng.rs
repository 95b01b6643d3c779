//! The `png` crate compresses each frame alone, so that threads can share the work; the chunks that
//! join them into an animation are put together here.

use std::io::Write;

use png::chunk::{IDAT, acTL, fdAT};
use png::{BlendOp, FrameControl};

use super::animation::Change;
use super::{FilmError, png_bytes};

const SIGNATURE_BYTES: usize = 8;

pub(super) struct Frame {
    control: FrameControl,
    compressed: Vec<u8>,
}

pub(super) fn encode(change: &Change<'_>) -> Result<Frame, FilmError> {
    let cropped = |frame| change.rows.clone().map(move |y| change.crop(frame, y));
    let mut pixels = cropped(change.after).collect::<Vec<_>>().concat();
    // Only opaque pixels replace what they are laid over.
    let beneath = change.before.filter(|_| pixels.iter().all(|pixel| pixel[3] == 255));
    if let Some(before) = beneath {
        pixels
            .iter_mut()
            .zip(cropped(before).flatten())
            .filter(|(new, old)| *new == *old)
            .for_each(|(new, _)| *new = [0; 4]);
    }
    let control = FrameControl {
        width: change.columns.len() as u32,
        height: change.rows.len() as u32,
        x_offset: change.columns.start as u32,
        y_offset: change.rows.start as u32,
        blend_op: if beneath.is_some() { BlendOp::Over } else { BlendOp::Source },
        ..FrameControl::default()
    };
    Ok(Frame { control, compressed: image_data(&png_bytes([control.width, control.height], pixels.as_flattened())?) })
}

/// The compressed pixels of a PNG made by [`png_bytes`].
fn image_data(png: &[u8]) -> Vec<u8> {
    let (mut rest, mut data) = (&png[SIGNATURE_BYTES..], Vec::new());
    while let Some((length, chunk)) = rest.split_first_chunk() {
        let (kind, chunk) = chunk.split_at(4);
        let (body, after) = chunk.split_at(u32::from_be_bytes(*length) as usize);
        if kind == IDAT.0 {
            data.extend_from_slice(body);
        }
        rest = &after[4..];
    }
    data
}

/// Holds the frames until the end, since the file opens with their count and a long one becomes several.
pub(super) struct Writer<W: Write> {
    writer: png::Writer<W>,
    frames: Vec<Frame>,
}

impl<W: Write> Writer<W> {
    pub(super) fn new(out: W, [width, height]: [u32; 2]) -> Result<Self, FilmError> {
        let mut encoder = png::Encoder::new(out, width, height);
        encoder.set_color(png::ColorType::Rgba);
        Ok(Self { writer: encoder.write_header().map_err(FilmError::from_png)?, frames: Vec::new() })
    }

    pub(super) fn push(&mut self, frame: Frame, milliseconds: u32) -> Result<(), FilmError> {
        if let Ok(milliseconds) = u16::try_from(milliseconds) {
            self.add(frame, milliseconds, 1000);
            return Ok(());
        }
        // A delay has 16 bits, so the whole seconds but one go to frames that change nothing.
        let mut seconds = milliseconds / 1000 - 1;
        self.add(frame, (milliseconds - seconds * 1000) as u16, 1000);
        while seconds > 0 {
            let delay = u16::try_from(seconds).unwrap_or(u16::MAX);
            let control = FrameControl { width: 1, height: 1, blend_op: BlendOp::Over, ..FrameControl::default() };
            self.add(Frame { control, compressed: image_data(&png_bytes([1; 2], &[0; 4])?) }, delay, 1);
            seconds -= u32::from(delay);
        }
        Ok(())
    }

    fn add(&mut self, frame: Frame, delay_num: u16, delay_den: u16) {
        self.frames.push(Frame { control: FrameControl { delay_num, delay_den, ..frame.control }, ..frame });
    }

    pub(super) fn finish(mut self) -> Result<(), png::EncodingError> {
        let (loop_for_ever, mut sequence) = ([0; 4], 0u32);
        self.writer.write_chunk(acTL, &[(self.frames.len() as u32).to_be_bytes(), loop_for_ever].concat())?;
        for Frame { control, compressed } in self.frames {
            let FrameControl { width, height, x_offset, y_offset, delay_num, delay_den, .. } = control;
            let mut fields = [sequence, width, height, x_offset, y_offset].map(u32::to_be_bytes).concat();
            fields.extend([delay_num, delay_den].map(u16::to_be_bytes).concat());
            fields.extend([control.dispose_op as u8, control.blend_op as u8]);
            self.writer.write_chunk(png::chunk::fcTL, &fields)?;
            if sequence == 0 {
                self.writer.write_chunk(IDAT, &compressed)?;
            } else {
                sequence += 1;
                self.writer.write_chunk(fdAT, &[&sequence.to_be_bytes(), &compressed[..]].concat())?;
            }
            sequence += 1;
        }
        self.writer.finish()
    }
}
