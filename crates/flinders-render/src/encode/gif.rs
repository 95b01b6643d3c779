use std::io::{self, Write};

use gif::{DisposalMethod, Encoder, EncodingError, Frame, Repeat};

use super::FilmError;
use super::animation::Change;
use super::palette::{Palette, UNCHANGED};

/// Browsers slow any shorter frame to a tenth of a second.
const LEAST_HUNDREDTHS: u64 = 2;

pub(super) fn encode(change: &Change<'_>, palette: &Palette) -> Frame<'static> {
    let mut indices = Vec::with_capacity(change.columns.len() * change.rows.len());
    for y in change.rows.clone() {
        let pixels = change.crop(change.after, y).iter().zip(change.columns.clone());
        let Some(before) = change.before else {
            indices.extend(pixels.map(|(&pixel, x)| palette.index(pixel, x, y)));
            continue;
        };
        let mut last = UNCHANGED;
        indices.extend(pixels.zip(change.crop(before, y)).map(|((&new, x), &old)| {
            let index = if new == old && last == UNCHANGED { UNCHANGED } else { palette.index(new, x, y) };
            // A pixel that looks the same may be stored either way: whichever lengthens a run.
            if index != last {
                last = if new == old || index == palette.index(old, x, y) { UNCHANGED } else { index };
            }
            last
        }));
    }
    let mut frame = Frame {
        left: change.columns.start as u16,
        top: change.rows.start as u16,
        width: change.columns.len() as u16,
        height: change.rows.len() as u16,
        dispose: DisposalMethod::Keep,
        transparent: change.before.map(|_| UNCHANGED),
        buffer: indices.into(),
        ..Frame::default()
    };
    frame.make_lzw_pre_encoded();
    frame
}

pub(super) struct Writer<W: Write> {
    encoder: Encoder<W>,
    milliseconds_given: u64,
    hundredths_written: u64,
}

impl<W: Write> Writer<W> {
    pub(super) fn new(out: W, [width, height]: [u32; 2], palette: &Palette) -> Result<Self, FilmError> {
        let mut encoder = Encoder::new(out, width as u16, height as u16, &palette.table()).map_err(to_io)?;
        encoder.set_repeat(Repeat::Infinite).map_err(to_io)?;
        Ok(Self { encoder, milliseconds_given: 0, hundredths_written: 0 })
    }

    pub(super) fn push(&mut self, mut frame: Frame<'static>, milliseconds: u32) -> Result<(), FilmError> {
        self.milliseconds_given += u64::from(milliseconds);
        let mut due =
            ((self.milliseconds_given + 5) / 10).saturating_sub(self.hundredths_written).max(LEAST_HUNDREDTHS);
        self.hundredths_written += due;
        // A delay has 16 bits, so a longer one is shared with frames that change nothing.
        for frames_left in (1..=due.div_ceil(u16::MAX.into())).rev() {
            frame.delay = (due / frames_left) as u16;
            due -= u64::from(frame.delay);
            self.encoder.write_lzw_pre_encoded_frame(&frame).map_err(to_io)?;
            if frames_left > 1 {
                frame = Frame {
                    width: 1,
                    height: 1,
                    transparent: Some(UNCHANGED),
                    buffer: vec![UNCHANGED].into(),
                    dispose: DisposalMethod::Keep,
                    ..Frame::default()
                };
                frame.make_lzw_pre_encoded();
            }
        }
        Ok(())
    }

    pub(super) fn finish(self) -> Result<(), FilmError> {
        self.encoder.into_inner().map_err(to_io)?;
        Ok(())
    }
}

fn to_io(error: EncodingError) -> io::Error {
    match error {
        EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}
