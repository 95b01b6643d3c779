//! Collected fragments, put back together.

use crate::draw::NOT_A_FLIGHT;
use crate::flight::Launch;
use crate::{DrawList, DrawMesh, DrawStyle, Fracture, LaunchId, Mesh, Transform, World};

/// A pale blue, which shows against both floors and skies.
const FOG: [f32; 4] = [0.78, 0.86, 0.95, 1.0];
/// The share by which an outline is smaller than its model: too little to see, but enough for a depth buffer.
const INSET: f32 = 0.002;

/// A model that broke into collectable fragments. It is kept while any of them, loose or collected, is.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Wreck {
    /// Its break.
    pub launch: LaunchId,
    /// The host's tag of the object or the break.
    pub tag: u64,
    /// Its shape, and how that was cut.
    pub fracture: Fracture,
    /// Where it was when it broke.
    pub transform: Transform,
    /// How many of its fragments have been collected.
    pub collected: u32,
    /// Their share of it, with any that still stand, from 0 to 1.
    pub share: f32,
}

impl World {
    /// Every wreck, oldest first.
    pub fn wrecks(&self) -> impl Iterator<Item = Wreck> + '_ {
        self.state.flights.launches.iter().filter_map(|launch| self.describe_wreck(launch))
    }

    /// The wreck of a break, if any fragment of it is left.
    pub fn wreck(&self, launch: LaunchId) -> Option<Wreck> {
        self.describe_wreck(&self.state.flights.launches[self.state.flights.launches.find(launch)?])
    }

    /// Those of a break that have been collected, and those that still stand.
    fn pieces_in_place(&self, launch: &Launch) -> impl Iterator<Item = u32> {
        let home = launch.as_break().and_then(|broken| self.state.objects.get(broken.home?.object).ok());
        let structure = home.and_then(|object| object.structure.as_ref()).filter(|it| it.launch == Some(launch.id));
        let standing = structure.into_iter().flat_map(|structure| structure.remains.pieces());
        self.state.salvage.collected_of(launch.id).iter().map(|&(_, piece)| piece).chain(standing)
    }

    fn describe_wreck(&self, launch: &Launch) -> Option<Wreck> {
        let broken = launch.as_break().filter(|_| launch.is_collectable())?;
        let (pieces, collected) = (broken.fracture.pieces(), self.state.salvage.collected_of(launch.id));
        // One more for each, so that the share is 1 only when even those of no area are in.
        let weight = |index: usize| u128::from(pieces[index].weight) + 1;
        let found: u128 = self.pieces_in_place(launch).map(|piece| weight(piece as usize)).sum();
        Some(Wreck {
            launch: launch.id,
            tag: launch.tag,
            fracture: broken.fracture.clone(),
            transform: self.state.context.settings.space.host_transform(&broken.placement),
            collected: collected.len() as u32,
            share: (found as f64 / (0..pieces.len()).map(weight).sum::<u128>() as f64) as f32,
        })
    }

    /// Refills a draw list with each wreck as a fogged outline, where and how it was when it broke,
    /// and its collected fragments in their first places. An outline is 0.2% smaller than its
    /// model, so that a fragment hides the haze under it.
    pub fn draw_reconstruction(&self, list: &mut DrawList) {
        list.clear();
        for broken in self.state.flights.launches.iter() {
            let Some(Wreck { launch, tag, fracture, transform, .. }) = self.describe_wreck(broken) else { continue };
            let identity = launch.0 << 24 | NOT_A_FLIGHT | NOT_A_FLIGHT >> 1;
            for piece in self.pieces_in_place(broken) {
                let drawn = fracture.draw_piece(&fracture.pieces()[piece as usize], transform);
                list.meshes.push(drawn.identity(identity | u64::from(piece + 1)).tag(tag));
            }
            let place = inset(fracture.source()).then(&transform);
            let outline = DrawMesh::new(fracture.source(), place).style(DrawStyle::Outline).tint(FOG);
            list.meshes.push(outline.identity(identity).tag(tag));
        }
    }
}

/// Shrinks a mesh towards a point behind its faces: the middle of a solid, or the back of a sheet.
fn inset(mesh: &Mesh) -> Transform {
    let length = |vector: [f64; 3]| libm::sqrt(vector.iter().map(|entry| entry * entry).sum());
    let (mut front, mut area) = ([0.0; 3], f64::MIN_POSITIVE);
    for triangle in mesh.triangles() {
        let [a, b, c] = triangle.map(|index| mesh.vertex(index).position.map(f64::from));
        let normal =
            [(1, 2), (2, 0), (0, 1)].map(|(i, j)| (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i]));
        front = [0, 1, 2].map(|axis| front[axis] + normal[axis]);
        area += length(normal);
    }
    let [min, max] = mesh.bounds().map(|corner| corner.map(f64::from));
    let diagonal = length([0, 1, 2].map(|axis| max[axis] - min[axis]));
    let behind = [0, 1, 2].map(|axis| ((min[axis] + max[axis] - front[axis] / area * diagonal) / 2.0) as f32);
    Transform::new(behind.map(|coordinate| coordinate * INSET), [0.0, 0.0, 0.0, 1.0], [1.0 - INSET; 3])
}
