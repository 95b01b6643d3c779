//! Which directed edges join the same two points.

use alloc::vec::Vec;

use crate::sets::Buckets;

/// The ends of edge `half % 3` of triangle `half / 3`.
#[inline(always)]
pub(crate) fn ends(corners: [u32; 3], half: u32) -> [u32; 2] {
    [corners[half as usize % 3], corners[(half as usize + 1) % 3]]
}

/// Calls `visit` with the indices of each set of edges that join the same two points, either way.
pub(crate) fn each_bundle(edges: &[[u32; 2]], point_count: usize, mut visit: impl FnMut(&[u32])) {
    let by_lesser = Buckets::new(point_count, edges.iter().map(|&[from, to]| from.min(to)));
    let greater = |index: u32| edges[index as usize][0].max(edges[index as usize][1]);
    let mut sorted = Vec::new();
    for bucket in by_lesser.iter().filter(|bucket| !bucket.is_empty()) {
        sorted.clear();
        sorted.extend_from_slice(bucket);
        sorted.sort_by_key(|&index| greater(index));
        sorted.chunk_by(|&a, &b| greater(a) == greater(b)).for_each(&mut visit);
    }
}

/// The three edges of each triangle in turn.
pub(crate) fn of_triangles(triangles: impl Iterator<Item = [u32; 3]>) -> Vec<[u32; 2]> {
    let mut edges = Vec::with_capacity(3 * triangles.size_hint().0);
    triangles.for_each(|[a, b, c]| edges.extend([[a, b], [b, c], [c, a]]));
    edges
}
