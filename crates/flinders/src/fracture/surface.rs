//! What every cut produces: the source's surface as small triangles, each assigned to a piece.

use alloc::vec::Vec;

use flinders_math::{ONE, UNIT_BITS, Vector, shift_round};

use super::geometry::{Triangle, point_in};
use super::shell::Shell;
use super::topology::Topology;
use crate::Mesh;
use crate::mesh::{Shading, pack_normal, srgb};

/// A place on the surface, with all that is interpolated across it.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub position: Vector,
    /// From here to the inner wall.
    pub offset: Vector,
    pub shading: Shading,
}

impl Spot {
    /// As [`point_in`].
    pub(super) fn within(spots: &[Self; 3], at: [i64; 2]) -> Self {
        let mix = |value: &dyn Fn(&Shading) -> i64| {
            let [a, b, c] = [value(&spots[0].shading), value(&spots[1].shading), value(&spots[2].shading)];
            a + shift_round((b - a) * at[0] + (c - a) * at[1], UNIT_BITS)
        };
        let same_normals = spots.iter().all(|spot| spot.shading.normal == spots[0].shading.normal);
        let shading = Shading {
            uv: [0, 1].map(|axis| mix(&|shading| shading.uv[axis].into()) as i32),
            normal: if same_normals {
                spots[0].shading.normal
            } else {
                pack_normal([0, 1, 2].map(|axis| mix(&|shading| shading.normal[axis].into())).into())
            },
            colour: [0, 1, 2, 3].map(|channel| match spots.map(|spot| spot.shading.colour[channel]) {
                [a, b, c] if a == b && b == c => a,
                _ if channel == 3 => mix(&|shading| shading.colour[3].into()).clamp(0, 255) as u8,
                _ => srgb::from_linear(mix(&|shading| srgb::to_linear(shading.colour[channel]))),
            }),
            second_uv: [0, 1].map(|axis| mix(&|shading| shading.second_uv[axis].into()) as i32),
        };
        let (positions, offsets) = (spots.map(|spot| spot.position), spots.map(|spot| spot.offset));
        Self { position: point_in(positions, at), offset: point_in(offsets, at), shading }
    }

    pub(super) fn midway(self, other: Self) -> Self {
        Self::within(&[self, other, other], [ONE / 2, 0])
    }
}

#[derive(Clone, Copy)]
pub(super) struct CutTriangle {
    /// Facets that meet share points.
    pub points: [u32; 3],
    pub shading: [u32; 3],
    /// The source's triangle, or one of the same face.
    pub triangle: u32,
    pub piece: u32,
}

pub(super) struct CutSurface<'a> {
    pub source: &'a Mesh,
    /// The topology's points, then those made by cutting.
    pub positions: Vec<[i32; 3]>,
    /// Its offsets go on for the points made by cutting.
    pub shell: Shell,
    /// The source's, then that made by cutting.
    pub shading: Vec<Shading>,
    pub facets: Vec<CutTriangle>,
    pub piece_count: u32,
}

impl<'a> CutSurface<'a> {
    pub(super) fn new(source: &'a Mesh, topology: &Topology, shell: Shell) -> Self {
        let (positions, shading) = (topology.positions.clone(), source.data().shading.clone());
        Self { source, positions, shell, shading, facets: Vec::new(), piece_count: 0 }
    }

    /// A whole triangle of the source.
    pub(super) fn whole(&self, topology: &Topology, triangle: u32, piece: u32) -> CutTriangle {
        CutTriangle {
            points: topology.points(triangle),
            shading: self.source.triangles()[triangle as usize],
            triangle,
            piece,
        }
    }

    pub(super) fn spots(&self, facet: &CutTriangle) -> [Spot; 3] {
        [0, 1, 2].map(|corner| Spot {
            position: self.position(facet.points[corner]),
            offset: self.shell.offsets[facet.points[corner] as usize].into(),
            shading: self.shading[facet.shading[corner] as usize],
        })
    }

    #[inline]
    pub(super) fn position(&self, point: u32) -> Vector {
        self.positions[point as usize].into()
    }

    #[inline]
    pub(super) fn triangle(&self, &CutTriangle { points: [a, b, c], .. }: &CutTriangle) -> Triangle {
        [self.position(a), self.position(b), self.position(c)]
    }

    pub(super) fn add_point(&mut self, spot: &Spot) -> u32 {
        self.positions.push(spot.position.narrow());
        self.shell.offsets.push(spot.offset.narrow());
        self.positions.len() as u32 - 1
    }

    pub(super) fn add_shading(&mut self, spot: &Spot) -> u32 {
        self.shading.push(spot.shading);
        self.shading.len() as u32 - 1
    }

    /// Adds a polygon of (point, shading), as triangles that meet at its first corner.
    pub(super) fn add_polygon(&mut self, corners: &[(u32, u32)], triangle: u32, piece: u32) {
        for pair in corners[1..].windows(2) {
            let corners = [corners[0], pair[0], pair[1]];
            let (points, shading) = (corners.map(|corner| corner.0), corners.map(|corner| corner.1));
            self.facets.push(CutTriangle { points, shading, triangle, piece });
        }
    }

    /// Adds a polygon that is a piece by itself.
    pub(super) fn add_piece(&mut self, spots: &[Spot], triangle: u32) {
        let corners: Vec<_> = spots.iter().map(|spot| (self.add_point(spot), self.add_shading(spot))).collect();
        self.add_polygon(&corners, triangle, self.piece_count);
        self.piece_count += 1;
    }
}
