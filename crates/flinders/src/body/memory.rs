//! The impulses that one step leaves for the next to start from. A heap stands only because of them, so they are
//! state: without them a rollback would drift.

use alloc::vec::Vec;

use flinders_body::{Point, Vec3};
use flinders_math::{Digest, Digester, clone_in_place, digest};

use super::FINE;

/// An offset is kept in these shares of its body's radius.
const OFFSET_ONE: f32 = 8192.0;
/// An impulse passes to a new point within this share of the radius.
const NEAR: f32 = 0.3;

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Remembered {
    /// The serials of two bodies, the lesser first; or of one, twice.
    bodies: [u32; 2],
    offset: [i16; 3],
    /// What it did to the first body's velocity.
    impulse: [i32; 3],
}

digest!(Remembered { bodies, offset, impulse });

/// In the order of their bodies.
#[derive(Default)]
pub(super) struct Memory {
    pub list: Vec<Remembered>,
}

clone_in_place!(Memory { list });

/// The body that some impulses are measured on.
#[derive(Clone, Copy, Default)]
pub(super) struct Subject {
    pub bodies: [u32; 2],
    pub radius: f32,
    pub mass: f32,
}

impl Digest for Memory {
    fn digest(&self, digester: &mut Digester) {
        self.list.digest(digester);
    }
}

impl Memory {
    pub(super) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(super) fn is_sorted(&self) -> bool {
        self.list.is_sorted_by_key(|point| point.bodies)
    }

    pub(super) fn state_bytes(&self) -> usize {
        size_of_val(&*self.list)
    }

    /// Hands each old impulse to the nearest new point, by its index. `cursor` is where the last search ended.
    #[inline(always)]
    pub(super) fn recall(
        &self,
        cursor: &mut usize,
        subject: &Subject,
        points: &[Point],
        mut give: impl FnMut(usize, Vec3),
    ) {
        let key = |[one, other]: [u32; 2]| u64::from(one) << 32 | u64::from(other);
        while let Some(old) = self.list.get(*cursor).filter(|old| key(old.bodies) <= key(subject.bodies)) {
            *cursor += 1;
            if old.bodies != subject.bodies {
                continue;
            }
            let [x, y, z] = old.offset;
            let offset = Vec3::from_units([x.into(), y.into(), z.into()], subject.radius / OFFSET_ONE);
            let impulse = Vec3::from_units(old.impulse, FINE * subject.mass);
            let mut best = ((NEAR * subject.radius) * (NEAR * subject.radius), usize::MAX);
            for (index, point) in points.iter().enumerate() {
                let square = (point.offset - offset).square();
                let is_better = (square < best.0) & (point.normal.dot(impulse) > 0.0);
                best = core::hint::select_unpredictable(is_better, (square, index), best);
            }
            if best.1 != usize::MAX {
                give(best.1, impulse);
            }
        }
    }

    #[inline(always)]
    pub(super) fn keep(&mut self, subject: &Subject, offset: Vec3, impulse: Vec3) {
        let impulse = impulse.to_units(1.0 / (FINE * subject.mass));
        if impulse != [0; 3] {
            let [x, y, z] = offset.at_most(3.0 * subject.radius).to_units(OFFSET_ONE / subject.radius);
            self.list.push(Remembered { bodies: subject.bodies, offset: [x as i16, y as i16, z as i16], impulse });
        }
    }
}
