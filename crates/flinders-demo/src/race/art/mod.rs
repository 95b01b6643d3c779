//! The demo's models and effects, all made here. Only the debris and the ground reach the state.

mod car;
mod effects;
mod islands;
mod road;
mod sketch;
mod trackside;

use std::sync::Arc;

use flinders::track::{Face, Track};
use flinders::{DrawMesh, Error, Mesh};

use super::FALL_DEPTH;
use super::course::Course;
pub(super) use car::{Livery, WHEEL_RADIUS, WHEELS};
use effects::Effects;
use sketch::Tiles;

/// The most points in the map's line for a lap.
const MAP_POINTS: f64 = 160.0;

#[derive(Debug)]
pub(super) struct Art {
    pub scenery: Vec<DrawMesh>,
    pub sea_level: f32,
    pub wheel: Mesh,
    pub effects: Effects,
    pub paths: Arc<[Vec<[f64; 3]>]>,
    liveries: Vec<Livery>,
    cars: u32,
}

impl Art {
    pub(super) fn new(track: &Track, course: &Course, model: Option<DrawMesh>, cars: u32) -> Result<Self, Error> {
        let lowest = track.faces().flat_map(|face| face.corners).map(|corner| corner[1] as f32).reduce(f32::min);
        let sea_level = lowest.unwrap_or(0.0) - FALL_DEPTH;
        let (given, mut tiles) = (track.to_def().faces.len(), Tiles::default());
        let model = model.filter(|model| is_painted(&model.mesh));
        let modelled = model.as_ref().map_or(0, |model| model.mesh.triangles().len());
        track.faces().take(given).skip(modelled).for_each(|face| road::plain_face(&face, &mut tiles));
        road::causeway(track, given, sea_level, &mut tiles);
        trackside::gantry(track, course, sea_level, &mut tiles);
        if given == 0 {
            trackside::signs(course, &mut tiles);
            islands::scatter(course, sea_level, &mut tiles);
        }
        Ok(Self {
            scenery: tiles.finish()?.into_iter().chain(model).collect(),
            sea_level,
            wheel: car::wheel()?,
            effects: Effects::new()?,
            paths: map_paths(track),
            liveries: car::liveries(cars)?,
            cars,
        })
    }

    /// The player, who is last, always has the first.
    pub(super) fn livery(&self, car: u32) -> &Livery {
        let behind = (self.cars - 1 - car) as usize;
        &self.liveries[if behind == 0 { 0 } else { 1 + (behind - 1) % (self.liveries.len() - 1) }]
    }
}

/// A model that is all white looks better in the colours of ground and wall.
fn is_painted(mesh: &Mesh) -> bool {
    mesh.materials().iter().any(|material| material.texture.is_some() || material.colour != [255; 4])
        || mesh.vertices().any(|vertex| vertex.colour != [255; 4])
}

fn map_paths(track: &Track) -> Arc<[Vec<[f64; 3]>]> {
    let links = (0..).map_while(|link| Some((link, track.link(link)?.length)));
    let paths = links.map(|(link, length)| {
        let count = (length / track.lap_length() * MAP_POINTS).ceil().clamp(1.0, MAP_POINTS);
        let poses = (0..=count as u32).filter_map(|at| track.pose_along(link, length * f64::from(at) / count));
        poses.map(|pose| pose.position).collect()
    });
    paths.collect()
}

/// The ground and walls, for debris to bounce off.
pub(super) fn collision_mesh(track: &Track) -> Result<Option<Mesh>, Error> {
    let (mut positions, mut triangles) = (Vec::new(), Vec::new());
    for face in track.faces().filter(|face| face.bits & (Face::GROUND | Face::WALL) != 0) {
        let first = positions.len() as u32;
        triangles.extend((2..face.corners.len() as u32).map(|corner| [first, first + corner - 1, first + corner]));
        positions.extend(face.corners.iter().map(|corner| corner.map(|value| value as f32)));
    }
    (!triangles.is_empty()).then(|| Mesh::from_triangles(&positions, &triangles)).transpose()
}
