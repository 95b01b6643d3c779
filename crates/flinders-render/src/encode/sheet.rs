use serde_json::{Value, json};

use super::{FilmError, check_size, pixels_of, png_bytes};

const APP: &str = "flinders";

/// Lays frames out in a grid, as a PNG with Aseprite's JSON (the array form) to go beside it.
#[derive(Clone, Debug)]
pub struct SheetWriter {
    frame: [u32; 2],
    /// Columns and rows.
    grid: [u32; 2],
    pixels: Vec<[u8; 4]>,
    durations: Vec<u32>,
}

impl SheetWriter {
    /// The greatest width or height of a sheet, which nearly every graphics card can load.
    pub const MAX_SIDE: u32 = 8192;

    /// How many frames of a size fit on one sheet.
    pub fn capacity([width, height]: [u32; 2]) -> u32 {
        (Self::MAX_SIDE / width.max(1)) * (Self::MAX_SIDE / height.max(1))
    }

    /// A transparent sheet, about square, with room for this many frames of this size.
    pub fn new(frame: [u32; 2], frames: u32) -> Result<Self, FilmError> {
        check_size(frame)?;
        let [width, height] = frame;
        if frames == 0 {
            return Err(FilmError::Invalid("a sheet needs at least one frame"));
        }
        if frames > Self::capacity(frame) {
            let most = Self::MAX_SIDE;
            return Err(FilmError::TooLarge(format!(
                "{frames} frames of {width}x{height} do not fit in {most}x{most}"
            )));
        }
        let square = (f64::from(frames) * f64::from(height) / f64::from(width)).sqrt().ceil() as u32;
        let columns = square.min(frames).clamp(frames.div_ceil(Self::MAX_SIDE / height), Self::MAX_SIDE / width);
        let grid = [columns, frames.div_ceil(columns)];
        let pixels = vec![[0; 4]; (grid[0] * width * grid[1] * height) as usize];
        Ok(Self { frame, grid, pixels, durations: Vec::new() })
    }

    /// Adds a frame of straight RGBA that shows for some milliseconds.
    pub fn push(&mut self, rgba: &[u8], milliseconds: u32) -> Result<(), FilmError> {
        let index = self.durations.len() as u32;
        if index == self.grid[0] * self.grid[1] {
            return Err(FilmError::Invalid("there are too many frames"));
        }
        let ([left, top], stride) = (self.corner(index), self.size()[0] as usize);
        for (y, row) in pixels_of(rgba, self.frame)?.chunks(self.frame[0] as usize).enumerate() {
            self.pixels[(top as usize + y) * stride + left as usize..][..row.len()].copy_from_slice(row);
        }
        self.durations.push(milliseconds.max(1));
        Ok(())
    }

    /// The picture.
    pub fn png(&self) -> Result<Vec<u8>, FilmError> {
        png_bytes(self.size(), self.pixels.as_flattened())
    }

    /// The description, for a picture with this file name.
    pub fn json(&self, image: &str) -> String {
        let ([w, h], [sheet_width, sheet_height]) = (self.frame, self.size());
        let stem = image.rsplit_once('.').map_or(image, |(stem, _)| stem);
        let frames = self.durations.iter().zip(0..).map(|(duration, index)| {
            let [x, y] = self.corner(index);
            json!({
                "filename": format!("{stem} {index}"),
                "frame": { "x": x, "y": y, "w": w, "h": h },
                "rotated": false,
                "trimmed": false,
                "spriteSourceSize": { "x": 0, "y": 0, "w": w, "h": h },
                "sourceSize": { "w": w, "h": h },
                "duration": duration,
            })
        });
        let last = self.durations.len().saturating_sub(1);
        let meta = json!({
            "app": APP,
            "version": env!("CARGO_PKG_VERSION"),
            "image": image,
            "format": "RGBA8888",
            "size": { "w": sheet_width, "h": sheet_height },
            "scale": "1",
            "frameTags": [{ "name": stem, "from": 0, "to": last, "direction": "forward" }],
        });
        format!("{:#}\n", json!({ "frames": frames.collect::<Value>(), "meta": meta }))
    }

    /// Whether some JSON is what [`json`](Self::json) gave for a picture with this file name.
    pub fn describes(json: &str, image: &str) -> bool {
        let meta = |document: Value| document["meta"]["app"] == APP && document["meta"]["image"] == image;
        serde_json::from_str(json).is_ok_and(meta)
    }

    fn size(&self) -> [u32; 2] {
        [0, 1].map(|axis| self.grid[axis] * self.frame[axis])
    }

    fn corner(&self, index: u32) -> [u32; 2] {
        [index % self.grid[0] * self.frame[0], index / self.grid[0] * self.frame[1]]
    }
}
