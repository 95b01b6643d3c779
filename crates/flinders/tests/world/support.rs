use flinders::*;
use flinders_measure::{Findings, Level, Watch};

pub(crate) const UNTURNED: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

pub(crate) fn run(world: &mut World, steps: u32) -> Vec<Event> {
    (0..steps)
        .flat_map(|_| {
            world.step();
            world.check_invariants().unwrap();
            world.events().collect::<Vec<_>>()
        })
        .collect()
}

pub(crate) fn hits(events: &[Event]) -> Vec<(&Event, Hit)> {
    events
        .iter()
        .filter_map(|event| if let EventKind::Hit(hit) = event.kind { Some((event, hit)) } else { None })
        .collect()
}

pub(crate) fn effect(layer: Layer) -> Effect {
    Effect::new(EffectDef::default().layer(layer)).unwrap()
}

/// A ball of 5 cm radius that falls, collides and never ends.
pub(crate) fn ball() -> Layer {
    Layer::default().gravity(1.0).life(0.0).meets(Meets::Everything)
}

pub(crate) fn throw(world: &mut World, layer: Layer, from: [f32; 3], velocity: [f32; 3]) -> FlightId {
    world.emit(&effect(layer.inherit(1.0)), &EmitDef::at(from).velocity(velocity)).unwrap();
    world.flights().next_back().unwrap().id()
}

pub(crate) fn position(world: &World, flight: FlightId) -> [f64; 3] {
    world.flight(flight).unwrap().precise_position()
}

pub(crate) fn floored() -> World {
    let mut world = World::default();
    world.add_collider(&ColliderDef::floor(0.0)).unwrap();
    world
}

pub(crate) fn crate_in(pieces: u32) -> Fracture {
    Fracture::new(&Mesh::cuboid([1.0; 3]).unwrap(), &CutDef::default().cut(Cut::Chunks).pieces(pieces)).unwrap()
}

/// A solid cube of a metre, and of a tonne.
pub(crate) fn block_in(pieces: u32) -> Fracture {
    Fracture::new(&Mesh::cuboid([1.0; 3]).unwrap(), &CutDef::default().pieces(pieces)).unwrap()
}

/// Lets the pieces of a break drop where they are.
pub(crate) fn limp(position: [f32; 3]) -> ShatterDef {
    ShatterDef::default().transform(Transform::at(position)).speed(0.0).lift(0.0).scatter(0.0).spin(0.0)
}

pub(crate) fn settle(world: &mut World) {
    let limit = world.seconds() + 10.0;
    while !world.is_still() {
        run(world, 1);
        assert!(world.seconds() < limit, "{} of {} rest", world.resting_count(), world.flight_count());
    }
}

/// Measures a world's pieces on a level, by geometry that shares no code with the solver.
pub(crate) fn watch(ground: &Mesh, steps: u32, start: impl FnOnce(&mut World)) -> Findings {
    let (mut world, level) = (World::default(), Level::new(ground));
    world.add_collider(&ColliderDef::mesh(ground)).unwrap();
    start(&mut world);
    let mut watch = Watch::new(&level);
    for _ in 0..steps {
        run(&mut world, 1);
        watch.look(&world);
    }
    watch.finish(&world)
}

pub(crate) fn assert_sound(found: &Findings, what: &str) {
    assert!(found.pieces > 0 && found.faults().is_empty(), "{what}: {:?} in {found:?}", found.faults());
}

pub(crate) fn standing() -> ShatterDef {
    ShatterDef::default().transform(Transform::at([0.0, 0.5, 0.0]))
}

/// A square of ground about the origin, `cells` by `cells`.
pub(crate) fn ground(side: f32, cells: u32, height: impl Fn(f32, f32) -> f32) -> Mesh {
    let line = |index: u32| side * (index as f32 / cells as f32 - 0.5);
    let points = (0..(cells + 1).pow(2)).map(|index| (line(index % (cells + 1)), line(index / (cells + 1))));
    let triangles = (0..cells * cells).flat_map(|cell| {
        let (a, below) = (cell / cells * (cells + 1) + cell % cells, cells + 1);
        [[a, a + below, a + 1], [a + 1, a + below, a + below + 1]]
    });
    Mesh::from_triangles(&points.map(|(x, z)| [x, height(x, z), z]).collect::<Vec<_>>(), &triangles.collect::<Vec<_>>())
        .unwrap()
}

pub(crate) fn drawn(world: &World) -> DrawList {
    let mut list = DrawList::default();
    world.draw(&mut list);
    list
}

pub(crate) fn corners(item: &DrawMesh) -> Vec<[f32; 3]> {
    let indices = item.triangles.clone().flat_map(|triangle| item.mesh.triangles()[triangle as usize]);
    indices.map(|index| item.transform.apply(item.mesh.vertex(index).position)).collect()
}

pub(crate) fn distance<T: Into<f64> + Copy>(a: [T; 3], b: [T; 3]) -> f64 {
    (0..3).map(|axis| (a[axis].into() - b[axis].into()).powi(2)).sum::<f64>().sqrt()
}

pub(crate) fn sprite(level: u8) -> Sprite {
    Sprite::new(Texture::new(1, 1, vec![level; 4]).unwrap())
}

pub(crate) fn sequence(frames: u8, ms: u32, looping: bool) -> Sequence {
    Sequence::new((0..frames).map(|frame| (sprite(frame), ms)), looping).unwrap()
}
