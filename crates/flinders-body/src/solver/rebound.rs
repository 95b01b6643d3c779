//! The bounce that ends a step in which a body has arrived at a surface.

use super::{Contact, Mass, Velocity};
use crate::Vec3;

const ROUNDS: usize = 3;

/// Twice the kinetic energy.
fn energy(mass: &Mass, velocity: &Velocity, frame: Vec3) -> f32 {
    let inverse = &mass.inverse_inertia;
    let scale = 1.0 / (inverse.diagonal.x + inverse.diagonal.y + inverse.diagonal.z);
    let momentum = inverse.scaled(scale).inverse().apply(velocity.angular) * scale;
    (velocity.linear - frame).square() / mass.inverse + momentum.dot(velocity.angular)
}

/// Has a body leave fixed surfaces, each at the speed that is given as its contact's `gap`, with no more energy
/// than it had `before`. The contacts' impulses start at zero.
pub fn rebound(mass: &Mass, before: &Velocity, velocity: &mut Velocity, contacts: &mut [Contact]) {
    let response = |offset: Vec3, direction: Vec3| {
        let arm = offset.cross(direction);
        mass.inverse + mass.inverse_inertia.apply(arm).dot(arm)
    };
    for _ in 0..if contacts.len() > 1 { ROUNDS } else { 2 } {
        for Contact { offset, beyond, normal, gap, friction, impulse, .. } in &mut *contacts {
            let (offset, normal, pressed) = (*offset, *normal, impulse.dot(*normal));
            let lack = *gap - (velocity.at(offset) - *beyond).dot(normal);
            let pressing = (pressed + lack / response(offset, normal)).max(0.0);
            velocity.apply(mass, offset, normal * (pressing - pressed));

            let (relative, held) = (velocity.at(offset) - *beyond, *impulse - normal * pressed);
            let slip = relative - normal * relative.dot(normal);
            let stopping = slip.try_normalize().map_or(Vec3::ZERO, |way| slip * (1.0 / response(offset, way)));
            let holding = (held - stopping).at_most(*friction * pressing);
            velocity.apply(mass, offset, holding - held);
            *impulse = normal * pressing + holding;
        }
    }
    // A speed that is set at several points, or with friction, can take more energy than there was.
    let frame = contacts.first().map_or(Vec3::ZERO, |contact| contact.beyond);
    let (had, has) = (energy(mass, before, frame), energy(mass, velocity, frame));
    if has > had + 1e-20 {
        let share = libm::sqrtf(had / has);
        *velocity = Velocity { linear: frame + (velocity.linear - frame) * share, angular: velocity.angular * share };
    }
}
