//! Which way a blow sends each piece.

use flinders_math::{ONE, Vector};

use super::Break;
use crate::geometry::Bounds;

/// A blow with a direction also spreads the pieces, by this much of a unit for each unit that it drives them.
const SPREAD: i64 = ONE * 55 / 100;
/// The pieces at the point struck, and those half the model's diagonal away, have these shares of the speed.
const NEAR: i64 = ONE * 130 / 100;
const FAR: i64 = ONE * 55 / 100;

pub(crate) struct Drive {
    struck: Vector,
    toward: Option<Vector>,
    reach: i64,
}

impl Drive {
    pub(crate) fn of(broken: &Break) -> Self {
        let diagonal = Bounds::of_mesh(broken.fracture.source()).diagonal() / 2;
        let toward = broken.throw.toward.map(Vector::from).or_else(|| through_pane(broken));
        Self { struck: broken.struck(), toward, reach: broken.distortion.length(diagonal as i32).max(1) }
    }

    /// What a piece's speed multiplies. With no direction it is a unit vector.
    pub(crate) fn way(&self, centre: Vector) -> Vector {
        let away = (centre - self.struck).try_normalize();
        let Some(toward) = self.toward else { return away.unwrap_or(Vector::new(0, ONE, 0)) };
        let distance = (centre - self.struck).length().min(self.reach);
        let way = (toward + away.unwrap_or_default().scale(SPREAD)).try_normalize().unwrap_or(toward);
        way.scale(NEAR + (FAR - NEAR) * distance / self.reach)
    }
}

/// A flat model is driven away from the side that was struck. Struck in its very middle, it goes up, or else to -z or -x.
fn through_pane(broken: &Break) -> Option<Vector> {
    let facing = broken.fracture.facing()?;
    let normal = broken.distortion.normal(facing.normal)?;
    let height = (broken.struck() - broken.placement.point(broken.fracture.source(), facing.through)).along(normal);
    let is_in_middle = height.abs() <= broken.distortion.length(facing.depth as i32) / 8 + 2;
    let is_ahead = if is_in_middle { normal.dot(Vector::new(-1, 4, -2)) > 0 } else { height < 0 };
    Some(if is_ahead { normal } else { -normal })
}
