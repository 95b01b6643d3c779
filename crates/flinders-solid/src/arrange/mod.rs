//! Finds the boundary of each body among surfaces that cross themselves and each other.
//!
//! First each part swells by a different, tiny amount and each point is jogged, so that parts that
//! touch overlap and nothing is coplanar. Then two triangles can only miss each other or cross in a
//! segment, and the winding numbers on the two sides of every stretch of an edge or a segment say
//! whose boundary it is. The result is put back on the unmoved points.

mod crossings;
mod probe;
mod walk;
mod winding;

use alloc::{vec, vec::Vec};

use flinders_math::Stream;

pub(crate) use probe::{Probe, pierce};
pub(crate) use winding::VOID;

use crate::edges::{each_bundle, of_triangles};
use crate::sets::NONE;
use crate::space::{Point, corners_at, mitres, random};

/// Moved points are whole multiples of one over this, so that their determinants fit 128 bits.
const FINENESS: f64 = 512.0;
/// A failure is a coincidence, which another jog is unlikely to repeat.
const ATTEMPTS: u64 = 3;

/// Closed surfaces, in one list.
#[derive(Clone, Default)]
pub(crate) struct Soup {
    pub points: Vec<Point>,
    pub triangles: Vec<SoupTriangle>,
}

#[derive(Clone, Copy)]
pub(crate) struct SoupTriangle {
    pub corners: [u32; 3],
    pub source: u32,
    pub part: u32,
    pub body: u32,
}

/// A stretch of the outline of the region of a triangle that has one body behind it and another, or none, in front.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub triangle: u32,
    pub back: u32,
    pub front: u32,
    pub ends: [u32; 2],
}

pub(crate) struct Arrangement {
    /// The soup's, and then those where triangles cross.
    pub points: Vec<Point>,
    pub stretches: Vec<Stretch>,
    /// For each edge of each triangle, the one other that runs back along it, if there is just one.
    pub twins: Vec<u32>,
    pub probe: Probe,
}

enum Failure {
    Coincidence,
    /// There are too many crossings to work through.
    Tangled,
}

impl Soup {
    pub(crate) fn at(&self, triangle: u32) -> [Point; 3] {
        corners_at(&self.points, self.triangles[triangle as usize].corners)
    }

    /// `hollow` says which bodies [`VOID`] takes from. Gives nothing for a hopeless tangle.
    pub(crate) fn arrange(&self, hollow: &[bool], tolerance: f64) -> Option<Arrangement> {
        let edges = of_triangles(self.triangles.iter().map(|triangle| triangle.corners));
        let mut twins = vec![NONE; edges.len()];
        each_bundle(&edges, self.points.len(), |bundle| {
            if let [a, b] = *bundle {
                (twins[a as usize], twins[b as usize]) = (b, a);
            }
        });
        for attempt in 0..ATTEMPTS {
            let probe = Probe::new(self.moved(hollow.len(), tolerance, Stream::new(attempt)), &self.triangles, hollow);
            match crossings::find(&probe, &self.points).and_then(|found| walk::outline(probe, found, &twins)) {
                Ok((probe, points, stretches)) => return Some(Arrangement { points, stretches, twins, probe }),
                Err(Failure::Coincidence) => {}
                Err(Failure::Tangled) => break,
            }
        }
        None
    }

    /// An earlier body swells more, so that where two share a face the later has no skin over it.
    fn moved(&self, bodies: usize, tolerance: f64, mut stream: Stream) -> Vec<Point> {
        let (parts, mut swells) = (stream.branch(0), vec![0.0; self.points.len()]);
        for triangle in &self.triangles {
            let within = random(&mut parts.branch(triangle.part.into())) / 2.0;
            let rank = (f64::from(triangle.body) + within) / bodies as f64;
            let swell = if triangle.body == VOID { within } else { 1.0 - 0.8 * rank };
            triangle.corners.iter().for_each(|&corner| swells[corner as usize] = swell * tolerance);
        }
        let ways = mitres(&self.points, &Vec::from_iter(self.triangles.iter().map(|triangle| triangle.corners)), 2.0);
        let point = |((&point, way), swell): ((&Point, Point), f64)| {
            let jog = Point([(); 3].map(|()| random(&mut stream) - 0.5)) * (tolerance / 256.0).max(0.25);
            (point + way * swell + jog).map(|value| (value * FINENESS) as i64 as f64 / FINENESS)
        };
        self.points.iter().zip(ways).zip(swells).map(point).collect()
    }
}
