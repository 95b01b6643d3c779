//! Tracks whose path is a model's lines, and whose ground and walls are its faces.

use std::path::Path;

use flinders::track::{Face, Track, Up};

use super::{DEFAULT_WIDTH, Draft, distance, edges, likely_up};
use crate::{Error, ErrorKind, Lines, Model, Source};

/// A road built for bare lines is no wider than this share of their length.
const WIDEST_SHARE: f64 = 1.0 / 40.0;

impl Draft {
    pub(super) fn read_model(&mut self, source: &Source, path: &Path, up: Option<Up>) -> Result<(), Error> {
        let segments = Lines::read(source, path)?.segments;
        if segments.is_empty() {
            let cause = "it has no lines to be the path: export its loose edges too";
            return Err(Error::new(path, ErrorKind::Invalid, cause));
        }
        refuse_past(path, segments.len(), Track::MAX_POINTS, "line segments")?;
        let paths =
            edges::chain(&segments, &mut self.notes).map_err(|cause| Error::new(path, ErrorKind::Invalid, cause))?;
        self.def = paths.up(up.unwrap_or_else(|| likely_up(segments.iter().flatten().copied(), Up::Y)));
        if self.def.up == Up::Z && up.is_none() {
            self.notes.push("z is taken to be height, as it varies far less than y".into());
        }
        match Model::read(source, path) {
            Ok(model) => return self.add_ground(model, path),
            Err(error) if !error.to_string().ends_with("has no faces") => return Err(error),
            Err(_) => {}
        }
        let width = DEFAULT_WIDTH.min(segments.iter().map(|&[a, b]| distance(a, b)).sum::<f64>() * WIDEST_SHARE);
        self.notes.push(format!("it has no faces, so a road {width:.3} wide is built along its lines"));
        self.def.links.iter_mut().flat_map(|link| &mut link.points).for_each(|point| *point = point.width(width));
        Ok(())
    }

    /// Puts a face for each triangle before the others: ground up to 60 degrees, and wall beyond.
    pub(super) fn add_ground(&mut self, mut model: Model, path: &Path) -> Result<(), Error> {
        model.mesh = model.shown().map_err(|error| Error::new(path, ErrorKind::Invalid, error))?;
        refuse_past(path, model.mesh.triangles().len(), Track::MAX_FACES, "triangles")?;
        let height = if self.def.up == Up::Y { 1 } else { 2 };
        let faces = model.mesh.triangles().iter().map(|triangle| {
            let corners = triangle.map(|corner| {
                let position = model.mesh.vertex(corner).position;
                glam::Vec3::from(position).as_dvec3() + glam::DVec3::from(model.offset)
            });
            let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
            let is_ground = 4.0 * normal[height] * normal[height] >= normal.length_squared();
            Face::new(corners.map(Into::into), if is_ground { Face::GROUND } else { Face::WALL })
        });
        self.def.faces.splice(..0, faces);
        self.model = Some(model);
        Ok(())
    }
}

fn refuse_past(path: &Path, count: usize, limit: usize, what: &str) -> Result<(), Error> {
    if count > limit {
        return Err(Error::new(
            path,
            ErrorKind::TooLarge,
            format!("{count} {what} are more than a track's limit of {limit}"),
        ));
    }
    Ok(())
}
