//! What a world holds, as far as a game can see it.

use flinders::{DrawList, DrawMesh, Flight, World};
use serde_json::{Value, json};

fn short(number: impl Into<f64>) -> f64 {
    (number.into() * 1000.0).round() / 1000.0
}

/// The least and greatest corner, as it is drawn.
fn bounds(drawn: &DrawMesh) -> [[f64; 3]; 2] {
    let corners = drawn.triangles.clone().flat_map(|triangle| drawn.mesh.triangles()[triangle as usize]);
    let points: Vec<_> = corners.map(|corner| drawn.transform.apply(drawn.mesh.vertex(corner).position)).collect();
    [f32::min, f32::max]
        .map(|end| [0, 1, 2].map(|axis| short(points.iter().map(|point| point[axis]).reduce(end).unwrap())))
}

fn flight(flight: Flight<'_>, list: &DrawList) -> Value {
    json!({
        "id": flight.id().to_bits(),
        "launch": flight.launch().to_bits(),
        "tag": flight.tag().to_string(),
        "position": flight.position().map(short),
        "velocity": flight.velocity().map(short),
        "state": [flight.is_resting(), flight.is_waiting(), flight.is_collectable()],
        "life_ms": flight.life_ms(),
        "piece": flight.piece().map(|(_, piece)| json!([piece.triangles().len(), piece.faces(), short(piece.area())])),
        "box": list.meshes.iter().find(|drawn| drawn.identity == flight.id().to_bits()).map(bounds),
    })
}

pub(crate) fn contents(world: &World) -> Value {
    let mut list = DrawList::default();
    world.draw(&mut list);
    let place = |transform: flinders::Transform| transform.to_matrix().map(|[x, y, z, _]| [x, y, z].map(short));
    let colliders = world
        .colliders()
        .map(|it| json!([it.id.to_bits(), it.tag, place(it.transform), it.mesh.map(|mesh| mesh.face_count())]));
    let objects = world.objects().map(|it| {
        json!([it.id.to_bits(), place(it.transform), it.fuse.map(short), it.explosive, world.morph_weights(it.id)])
    });
    let cars = |race: &flinders::track::Race| [0, 1].map(|car| race.status(car).map(|status| status.put_backs));
    json!({
        "settings": [world.rules().is_classic(), world.step_rate(), world.steps(), short(world.seconds())],
        "flights": world.flights().map(|it| flight(it, &list)).collect::<Vec<_>>(),
        "sprites": list.sprites.len(),
        "colliders": colliders.collect::<Vec<_>>(),
        "objects": objects.collect::<Vec<_>>(),
        "robots": world.robots().map(|it| json!([place(it.transform), it.collected])).collect::<Vec<_>>(),
        "wrecks": world.wrecks().map(|it| json!([it.collected, short(it.share)])).collect::<Vec<_>>(),
        "cars": world.race().map(cars),
        "events": world.events().map(|event| event.position.map(short)).collect::<Vec<_>>(),
        "host_state": world.host_state(),
    })
}
