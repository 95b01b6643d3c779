//! A game's screens as PNG and GIF files.

use std::io::Write;

use flinders_assets::{OutputFile, png_bytes};
use flinders_oracle::Screen;
use flinders_render::AnimationEncoder;

use crate::simulate::Progress;

const CYCLES_PER_SECOND: u64 = 33_868_800;
const PALETTE_SAMPLES: usize = 12;

/// Stretched to a size, by the nearest pixel.
fn rgba(screen: &Screen, [width, height]: [u32; 2]) -> Vec<u8> {
    let pixel = |x, y| screen.pixel(x * screen.width / width, y * screen.height / height).unwrap_or_default();
    (0..height)
        .flat_map(|y| (0..width).map(move |x| pixel(x, y)))
        .flat_map(|[red, green, blue]| [red, green, blue, 255])
        .collect()
}

pub(super) fn write_png(file: &mut OutputFile, screen: &Screen) -> anyhow::Result<()> {
    let size = [screen.width, screen.height];
    Ok(file.write_all(&png_bytes(size, &rgba(screen, size))?)?)
}

/// Screens, each with the millisecond at which it appears. A GIF's one palette needs them all before it can start.
#[derive(Default)]
pub(super) struct Clip {
    screens: Vec<(Screen, u64)>,
    end: u64,
}

impl Clip {
    pub(super) fn push(&mut self, screen: Screen, cycle: u64) {
        let now = cycle * 1000 / CYCLES_PER_SECOND;
        if self.screens.last().is_none_or(|(last, _)| *last != screen) {
            self.screens.push((screen, now));
        }
        // The last screen shows for about two fields.
        self.end = now + 33;
    }

    /// At the size of the last screen.
    pub(super) fn write_gif(&self, file: &mut OutputFile) -> anyhow::Result<()> {
        let size = self.screens.last().map_or([1, 1], |(screen, _)| [screen.width, screen.height]);
        let samples = self.screens.iter().rev().step_by(self.screens.len() / PALETTE_SAMPLES + 1);
        let samples: Vec<_> = samples.map(|(screen, _)| rgba(screen, size)).collect();
        let encoder = AnimationEncoder::gif(size, samples.iter().map(Vec::as_slice), false)?;
        let (progress, mut previous) = (Progress::new(format!("writing {}", file.path().display())), None);
        let mut writer = encoder.writer(file, self.screens.len() as u32)?;
        for (index, (screen, start)) in self.screens.iter().enumerate() {
            let (picture, end) = (rgba(screen, size), self.screens.get(index + 1).map_or(self.end, |next| next.1));
            writer.push(encoder.encode(previous.as_deref(), &picture)?, (end - start) as u32)?;
            previous = Some(picture);
            progress.report(index as f64 / self.screens.len() as f64);
        }
        Ok(writer.finish()?)
    }
}
