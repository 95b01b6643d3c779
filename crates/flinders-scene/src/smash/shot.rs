use flinders::{Blow, Span};

use super::{Point, is_flat, middle, sides};

/// More than any substance bears, so that the reach alone decides what a shot takes.
const STRENGTH: f32 = 1e10;

/// A blow at a [`Smash`](super::Smash)'s model, for [`World::hit`](flinders::World::hit).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shot {
    /// Where it lands.
    pub point: Point,
    /// Its direction.
    pub toward: Point,
    /// How hard it is.
    pub blow: Blow,
}

impl Shot {
    /// With no direction it goes through a flat model from the side struck, and level towards the middle of any other.
    pub(super) fn at(point: Point, reach: f32, toward: Option<Point>, bounds: [Point; 2], pace: f32) -> Self {
        let ([x, _, z], [width, _, depth]) = (sides([point, middle(bounds)]), sides(bounds));
        let inwards = |offset: f32| if offset > 0.0 { 1.0 } else { -1.0 };
        let own = match is_flat(bounds) {
            true if width < depth => [inwards(x), 0.0, 0.0],
            false if x.abs().max(z.abs()) > width.min(depth) / 20.0 => [x, 0.0, z],
            _ => [0.0, 0.0, inwards(z)],
        };
        let speed = Span::new((2.2 * pace).min(1000.0), (4.2 * pace).min(1000.0));
        Self {
            point,
            toward: toward.unwrap_or(own),
            blow: Blow::default().reach(reach.min(1000.0)).strength(STRENGTH).speed(speed),
        }
    }
}
