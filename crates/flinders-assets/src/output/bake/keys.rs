//! A node's keys, without those that its neighbours make redundant.

use glam::{DAffine3, Quat, Vec3, Vec4};

use super::document::Document;

/// How far removing keys may move a vertex in each channel, as a share of its piece's radius.
const TOLERANCE: f32 = 0.01;
/// The share of a step in which something appears or vanishes.
const BLINK: f32 = 0.02;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct NodePose {
    translation: Vec3,
    rotation: Quat,
    scale: Vec3,
}

#[derive(Clone, Copy)]
pub(super) struct Keyframe {
    frame: u32,
    /// Whether the node was there in every frame since the key before.
    follows: bool,
    pub pose: NodePose,
}

impl NodePose {
    pub(super) fn of(place: DAffine3, last: Option<&Self>) -> Option<Self> {
        let translation = place.translation.as_vec3();
        let Some(last) = last else {
            // A shape is stored as it was first seen, but a sprite's roll is not.
            let rotation = place.to_scale_rotation_translation().1.as_quat().normalize();
            let rotation = if rotation.abs_diff_eq(Quat::IDENTITY, 1e-6) { Quat::IDENTITY } else { rotation };
            return (translation.is_finite() && rotation.is_finite()).then_some(Self {
                translation,
                rotation,
                scale: Vec3::ONE,
            });
        };
        let (scale, rotation, _) = place.to_scale_rotation_translation();
        let (scale, rotation) = (scale.as_vec3(), rotation.as_quat().normalize());
        let rotation = if rotation.dot(last.rotation) < 0.0 { -rotation } else { rotation };
        (translation.is_finite() && rotation.is_finite() && scale.is_finite()).then_some(Self {
            translation,
            rotation,
            scale,
        })
    }
}

/// Adds a frame's pose, and gives how many keys that took.
pub(super) fn extend(keys: &mut Vec<Keyframe>, frame: u32, pose: NodePose) -> usize {
    let follows = keys.last().is_some_and(|last| last.frame + 1 == frame);
    match keys.as_mut_slice() {
        [.., before, last] if follows && last.follows && before.pose == pose && last.pose == pose => {
            last.frame = frame;
            0
        }
        _ => {
            keys.push(Keyframe { frame, follows, pose });
            1
        }
    }
}

/// Gives a node a channel for each of translation, rotation and scale that changes.
pub(super) fn animate(document: &mut Document, node: usize, keys: &[Keyframe], times: &[f32], radius: f32) {
    let channel =
        |value: fn(&NodePose) -> Vec4| keys.iter().map(|key| (times[key.frame as usize], value(&key.pose))).collect();
    let straight = |from: Vec4, to: Vec4, share: f32| from.lerp(to, share);
    let turning = |from: Vec4, to: Vec4, share: f32| {
        // Viewers disagree about which way to go round more than half a turn.
        if from.dot(to) < 0.1 { Vec4::MAX } else { Quat::from_vec4(from).slerp(Quat::from_vec4(to), share).into() }
    };
    let mut translations = reduce(channel(|pose| pose.translation.extend(0.0)), radius * TOLERANCE, straight);
    let rotations = reduce(channel(|pose| pose.rotation.into()), TOLERANCE / 2.0, turning);
    let scales = reduce(scales(keys, times), TOLERANCE, straight);
    let is_constant =
        |keys: &[(f32, Vec4)], value: Vec4| keys.iter().all(|key| key.1.abs_diff_eq(value, TOLERANCE / 10.0));
    // An animation ends at its last key, and must last as long as the run.
    if let (0, Some(&(time, resting)), Some(&end)) = (node, translations.last(), times.last())
        && time < end
    {
        translations.push((end, resting));
    }
    // Until it plays, a viewer shows the nodes as they are at time 0.
    if keys[0].pose.rotation != Quat::IDENTITY {
        document.set_rest(node, "rotation", &keys[0].pose.rotation.to_array());
    }
    if keys[0].frame > 0 {
        document.set_rest(node, "scale", &[0.0; 3]);
    }
    // Every node has this channel, so that a file always has its animation.
    document.add_channel(node, "translation", &translations);
    if !is_constant(&rotations, Vec4::W) {
        document.add_channel(node, "rotation", &rotations);
    }
    if !is_constant(&scales, Vec3::ONE.extend(0.0)) {
        document.add_channel(node, "scale", &scales);
    }
}

/// The scales, with zero wherever the node is absent. It stays until just before the frame that lacks it.
fn scales(keys: &[Keyframe], times: &[f32]) -> Vec<(f32, Vec4)> {
    let just_before = |frame: usize| {
        let early = times[frame] - (times[frame] - times[frame - 1]) * BLINK;
        early.min(times[frame].next_down())
    };
    let mut scales: Vec<(f32, Vec4)> = Vec::new();
    let mut push = |time: f32, scale: Vec3| {
        if scales.last().is_none_or(|last| time > last.0) {
            scales.push((time, scale.extend(0.0)));
        }
    };
    for (index, key) in keys.iter().enumerate() {
        let frame = key.frame as usize;
        if !key.follows && frame > 0 {
            push(just_before(frame), Vec3::ZERO);
        }
        push(times[frame], key.pose.scale);
        if frame + 1 < times.len() && !keys.get(index + 1).is_some_and(|next| next.follows) {
            push(just_before(frame + 1), key.pose.scale);
            push(times[frame + 1], Vec3::ZERO);
        }
    }
    scales
}

/// Keeps the ends, and then whichever key is worst served until all are within the tolerance.
fn reduce(mut keys: Vec<(f32, Vec4)>, tolerance: f32, blend: impl Fn(Vec4, Vec4, f32) -> Vec4) -> Vec<(f32, Vec4)> {
    // A viewer holds the last key for ever, and the first from the start.
    while matches!(keys[..], [.., before, last] if before.1 == last.1) {
        keys.pop();
    }
    let mut kept = vec![false; keys.len()];
    let mut spans = vec![(0, keys.len() - 1)];
    while let Some((first, last)) = spans.pop() {
        (kept[first], kept[last]) = (true, true);
        let ((start, from), (end, to)) = (keys[first], keys[last]);
        let error = |index: usize| blend(from, to, (keys[index].0 - start) / (end - start)).distance(keys[index].1);
        let worst = (first + 1..last).map(|index| (error(index), index)).max_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((error, index)) = worst.filter(|(error, _)| *error > tolerance) {
            let index = if error.is_finite() { index } else { (first + last) / 2 };
            spans.extend([(first, index), (index, last)]);
        }
    }
    keys.into_iter().zip(kept).filter_map(|(key, kept)| kept.then_some(key)).collect()
}
