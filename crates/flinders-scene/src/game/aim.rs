//! Where a script clicks, when it names an object.

use flinders::{DrawList, Target};
use glam::DVec3;

use super::Game;
use super::space::{narrow, wide};

/// Each try is a pick through the whole scene. An object that shows at all shows one of its largest triangles.
const MOST_TRIES: usize = 64;

impl Game {
    /// The object's middle if a click from `eye` reaches it there, and else the middle of the triangle
    /// that looks largest of those that a click does reach. The middle of a ring or a chair is a hole.
    pub(crate) fn spot_to_click(&self, index: usize, eye: [f32; 3]) -> Option<[f32; 3]> {
        let (middle, tag) = (self.objects().nth(index)?.middle, index as u64 + 1);
        let reaches = |spot: &[f32; 3]| {
            let pick = self.pick(eye, narrow(wide(*spot) - wide(eye)));
            pick.is_some_and(|pick| pick.tag == tag && matches!(pick.target, Target::Object(_)))
        };
        if reaches(&middle) {
            return Some(middle);
        }
        let mut list = DrawList::default();
        self.draw(&mut list);
        let mut spots: Vec<(f64, DVec3)> = Vec::new();
        for drawn in list.meshes.iter().take(self.world.objects().count()).filter(|drawn| drawn.tag == tag) {
            spots.extend(drawn.mesh.triangles().iter().map(|corners| {
                let [a, b, c] = corners.map(|corner| wide(drawn.transform.apply(drawn.mesh.vertex(corner).position)));
                ((b - a).cross(c - a).dot(wide(middle) - wide(eye)).abs(), (a + b + c) / 3.0)
            }));
        }
        spots.sort_by(|a, b| b.0.total_cmp(&a.0));
        Some(spots.iter().take(MOST_TRIES).map(|&(_, spot)| narrow(spot)).find(reaches).unwrap_or(middle))
    }
}
