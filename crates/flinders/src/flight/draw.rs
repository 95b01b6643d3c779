//! From flights to a draw list.

use flinders_math::Quaternion;

use super::{Drag, Flight, Phase, Trajectory};
use crate::space::to_floats;
use crate::{DrawList, DrawMesh, Mesh, Transform};

/// A shard shrinks away over the last of its life.
const SHRINKING_SECONDS: f64 = 0.3;

/// Columns.
type Axes = [[f64; 3]; 3];

/// Where a flight is drawn, in the host's coordinates, and how it has turned since its launch.
#[derive(Clone, Copy)]
pub(crate) struct DrawnPose {
    pub position: [f64; 3],
    /// x, y, z and w.
    rotation: [f64; 4],
}

impl DrawnPose {
    pub(crate) fn rotation(self) -> [f32; 4] {
        self.rotation.map(|component| component as f32)
    }

    pub(crate) fn axes(self) -> Axes {
        [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|axis| rotate(self.rotation, axis))
    }

    /// In radians, of one that turns about z.
    pub(crate) fn roll(self) -> f32 {
        2.0 * libm::atan2f(self.rotation[2] as f32, self.rotation[3] as f32)
    }

    /// The transform that maps a mesh by `axes`, turns it, and puts a stored point of it here.
    pub(crate) fn place(self, mesh: &Mesh, centre: [i32; 3], axes: Axes) -> Transform {
        let Self { position, rotation } = self;
        let axes = axes.map(|axis| rotate(rotation, axis));
        let turned =
            |row: usize| (0..3).map(|column| axes[column][row] * f64::from(centre[column]) * mesh.step()).sum::<f64>();
        Transform {
            axes: axes.map(|axis| axis.map(|entry| entry as f32)),
            translation: [0, 1, 2].map(|row| (position[row] - turned(row)) as f32),
        }
    }
}

impl Flight<'_> {
    pub(crate) fn draw(&self, list: &mut DrawList) {
        let is_unborn = self.entry.head_start > 0 && self.lag > self.ticks_flown();
        if self.record.phase() == Phase::Waiting || is_unborn {
            return;
        }
        match self.layer() {
            Some(layer) => self.draw_layer(layer, list),
            None => {
                self.draw_dust(list);
                list.meshes.extend(self.draw_shard().map(|mesh| mesh.identity(self.id().0).tag(self.tag())));
            }
        }
    }

    pub(crate) fn shrinkage(&self) -> f64 {
        self.life().map_or(1.0, |life| ((life - self.age()) / SHRINKING_SECONDS.min(life / 2.0)).min(1.0))
            * self.unfaded()
    }

    /// The world's time, in seconds, at which it begins to shrink of age.
    pub(crate) fn shrinks_from(&self) -> Option<f64> {
        let now = (self.context.clock as f64 - self.lag) / f64::from(self.context.settings.timebase.ticks_per_second);
        self.life().map(|life| now + life - self.age() - SHRINKING_SECONDS)
    }

    pub(crate) fn draw_shard(&self) -> Option<DrawMesh> {
        let ((fracture, piece), (pose, size)) = (self.piece()?, self.context.rulebook().shard_pose(self));
        let axes = self.context.settings.space.host_axes(&self.launch.as_break()?.placement);
        let axes = axes.map(|axis| axis.map(|entry| entry * size));
        Some(fracture.draw_piece(piece, pose.place(fracture.mesh(), piece.body.centre, axes)))
    }

    pub(crate) fn pose(&self) -> DrawnPose {
        if let Some(slot) = self.record.body() {
            let [(_, attitude), (position, last)] = self.flights.pool.bodies.poses(slot, self.lag != 0.0);
            return self.pose_between(attitude, (to_floats(position.into()), last));
        }
        let (now, motion, tumble) = (self.context.now(), &self.entry.motion, &self.entry.tumble);
        let (position, attitude) = (to_floats(motion.position.into()), tumble.attitude_at(now));
        let last_attitude = || tumble.attitude_at(now.wrapping_sub(1));
        let before = if self.lag == 0.0 || self.ticks_flown() == 0.0 || self.record.phase() == Phase::Asleep {
            None
        } else if tumble.since == now {
            let before = self.flights.pool.before_contact(self.record);
            before.map(|(position, tumble)| (to_floats(position.into()), tumble.attitude_at(now.wrapping_sub(1))))
        } else if self.entry.drag == Drag::NONE {
            Some((to_floats(motion.last_position()), last_attitude()))
        } else {
            // Along a straight line that is on its curve at this moment.
            let way = to_floats(Trajectory::of(motion, self.entry.drag).after(-self.lag).0);
            Some(([0, 1, 2].map(|axis| position[axis] + way[axis] / self.lag), last_attitude()))
        };
        self.pose_between(attitude, before.unwrap_or((position, attitude)))
    }

    /// Its `lag` of the way back to where and how it was a step ago.
    pub(crate) fn pose_between(
        &self,
        attitude: Quaternion,
        (last_position, last_attitude): ([f64; 3], Quaternion),
    ) -> DrawnPose {
        let position = to_floats(self.entry.motion.position.into());
        let between = [0, 1, 2].map(|axis| position[axis] + (last_position[axis] - position[axis]) * self.lag);
        let position = self.context.settings.space.host_point_precise(between);
        DrawnPose { position, rotation: blend_rotations(attitude, last_attitude, self.lag) }
    }
}

fn blend_rotations(from: Quaternion, to: Quaternion, share: f64) -> [f64; 4] {
    let [from, to] = [from, to].map(|rotation| rotation.narrow().map(f64::from));
    let dot = |a: [f64; 4], b: [f64; 4]| (0..4).map(|index| a[index] * b[index]).sum::<f64>();
    let signed_share = share.copysign(dot(from, to));
    let blend = [0, 1, 2, 3].map(|index| from[index] * (1.0 - share) + to[index] * signed_share);
    let length = libm::sqrt(dot(blend, blend)).max(f64::MIN_POSITIVE);
    blend.map(|component| component / length)
}

fn rotate([x, y, z, w]: [f64; 4], vector: [f64; 3]) -> [f64; 3] {
    let cross = |[a, b, c]: [f64; 3]| [y * c - z * b, z * a - x * c, x * b - y * a];
    let twice = cross(vector).map(|component| 2.0 * component);
    let again = cross(twice);
    [0, 1, 2].map(|axis| vector[axis] + w * twice[axis] + again[axis])
}
