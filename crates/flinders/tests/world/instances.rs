//! A host that is told only what has changed shows what a whole draw list does.

use std::collections::BTreeMap;

use flinders::*;
use flinders_math::Stream;

use crate::support::*;

/// What a host has on its GPU.
#[derive(Default)]
struct Host {
    instancer: Instancer,
    uploaded: BTreeMap<u64, Geometry>,
    uploads: u32,
    nodes: BTreeMap<u32, (u64, Vec<Transform>)>,
}

/// The box around some triangles, and the volume that their winding gives them.
#[derive(Debug)]
struct Outline([[f32; 3]; 2], f32);

fn cross(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

fn triple([a, b, c]: [[f32; 3]; 3]) -> f32 {
    cross(a, b).into_iter().zip(c).map(|(one, other)| one * other).sum()
}

fn outline(corners: &[[f32; 3]]) -> Outline {
    let end = |pick: fn(f32, f32) -> f32| [0, 1, 2].map(|axis| corners.iter().map(|at| at[axis]).reduce(pick).unwrap());
    let from_first = |at: [f32; 3]| [0, 1, 2].map(|axis| at[axis] - corners[0][axis]);
    let volume = corners.as_chunks::<3>().0.iter().map(|triangle| triple(triangle.map(from_first)) / 6.0).sum();
    Outline([end(f32::min), end(f32::max)], volume)
}

impl Host {
    /// Gives how many transforms it was sent.
    fn update(&mut self, world: &World, fraction: f32) -> usize {
        self.instancer.update(world, fraction);
        self.instancer.removed().iter().for_each(|id| assert!(self.nodes.remove(id).is_some()));
        self.instancer.unused_geometry().iter().for_each(|key| _ = self.uploaded.remove(key));
        for instance in self.instancer.changed() {
            let geometry = instance.geometry();
            if instance.is_new() {
                self.uploads += u32::from(self.uploaded.insert(geometry.key(), geometry.clone()).is_none());
                let joints = vec![Transform::IDENTITY; instance.transforms().len()];
                assert!(self.nodes.insert(instance.id(), (geometry.key(), joints)).is_none());
            }
            for &piece in instance.moved() {
                self.nodes.get_mut(&instance.id()).unwrap().1[piece as usize] = instance.transforms()[piece as usize];
            }
        }
        self.instancer.changed().map(|instance| instance.moved().len()).sum()
    }

    fn outlines(&self) -> Vec<Outline> {
        let mut pieces: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (&id, (key, joints)) in &self.nodes {
            let (geometry, [least, greatest]) = (&self.uploaded[key], self.instancer.instance(id).unwrap().bounds());
            for &index in geometry.indices() {
                let joint = geometry.joints()[index as usize];
                let transform = joints[joint as usize];
                if transform.axes != [[0.0; 3]; 3] {
                    let at = transform.apply(geometry.vertices()[index as usize].position);
                    assert!(triple(transform.axes) >= 0.0, "a joint mirrors");
                    assert!((0..3).all(|axis| (least[axis] - 1e-3..greatest[axis] + 1e-3).contains(&at[axis])));
                    pieces.entry((id, joint)).or_default().push(at);
                }
            }
        }
        pieces.values().map(|corners| outline(corners)).collect()
    }

    fn assert_shows(&mut self, world: &World, fraction: f32) {
        self.update(world, fraction);
        let (mut list, mut shown) = (DrawList::default(), self.outlines());
        world.draw_between(fraction, &mut list);
        shown.extend(self.instancer.effects().meshes.iter().map(|drawn| outline(&corners(drawn))));
        for drawn in list.meshes.iter().filter(|drawn| drawn.transform.axes != [[0.0; 3]; 3]) {
            let Outline(ends, volume) = outline(&corners(drawn));
            let volume = volume * triple(drawn.transform.axes).signum();
            let is_it = |Outline(own, own_volume): &Outline| {
                let is_wound_alike =
                    drawn.style != DrawStyle::Solid || (volume - own_volume).abs() <= 1e-4 + volume.abs() * 0.01;
                distance(own[0], ends[0]) + distance(own[1], ends[1]) < 2e-3 && is_wound_alike
            };
            let found = shown.iter().position(is_it);
            shown.swap_remove(found.unwrap_or_else(|| panic!("step {}: {ends:?} is not shown", world.steps())));
        }
        assert!(shown.is_empty(), "step {}: {shown:?} should have gone", world.steps());
        let sprites =
            |list: &DrawList| Vec::from_iter(list.sprites.iter().map(|it| (it.identity, it.position, it.tint)));
        assert_eq!(sprites(self.instancer.effects()), sprites(&list));
    }
}

fn stone(size: [f32; 3], pieces: u32) -> Fracture {
    Fracture::new(&Mesh::cuboid(size).unwrap(), &CutDef::default().made_of(Substance::stone()).pieces(pieces)).unwrap()
}

#[test]
fn whatever_happens_between_updates_is_shown() {
    let (props, wall) = ([stone([1.0; 3], 6), crate_in(5)], stone([2.0, 1.5, 0.2], 16));
    let puffs = effect(ball().look(LayerLook::Sprites(vec![sequence(1, 100, true)])).count(2.0).life(3.0));
    for seed in 0..8 {
        let (mut world, mut host, mut stream) = (floored(), Host::default(), Stream::new(seed));
        let (mut pick, mut saved) = (|count: usize| stream.next_u32() as usize % count, world.snapshot());
        for _ in 0..250 {
            let at = [pick(9) as f32 - 4.0, 0.8, pick(9) as f32 - 4.0];
            let flight =
                world.flights().nth(pick(world.flight_count().max(1) as usize)).map(|it| (it.id(), it.launch()));
            match (pick(40), flight) {
                (0..=2, _) => {
                    let scale = [[1.0; 3], [0.7; 3], [-1.0, 1.0, 1.0], [1.0, 0.5, 1.5]][pick(4)];
                    let turn = [UNTURNED, [0.0, 1.0, 0.0, 0.0], [0.5; 4], [0.6, 0.0, 0.8, 0.0]][pick(4)];
                    let def = ShatterDef::default().transform(Transform::new(at, turn, scale)).spin(0.0..=4000.0);
                    let def = def.life([0.0, 0.4, 3.5][pick(3)]).grit(pick(3) == 0);
                    world.shatter(&props[pick(2)], &def).unwrap();
                }
                (3, _) if world.objects().count() < 2 => {
                    let def = ObjectDef::breakable(&wall).structure(StructureDef::default());
                    world.add_object(&def.transform(Transform::at([at[0], 0.75, at[2]]))).unwrap();
                }
                (4..=6, _) => {
                    let aim = world.objects().next().map_or(at, |wall| wall.transform.apply([at[0] / 5.0, 0.4, 0.1]));
                    world.hit(aim, [0.0, 0.0, -1.0], &Blow::default().strength(1e6)).unwrap();
                }
                (7, _) => world.blast(at, &Blast::default()).unwrap(),
                (8, _) => _ = world.emit(&puffs, &EmitDef::at(at)).unwrap(),
                (9, Some((_, launch))) => world.fade(launch, 0.5).unwrap(),
                (10, Some((_, launch))) => world.discard(launch).unwrap(),
                (11, Some((flight, _))) => world.remove_flight(flight).unwrap(),
                (12, Some((flight, _))) => _ = world.break_piece(flight, None),
                (13, _) => world.snapshot_into(&mut saved),
                (14, _) => world.restore(&saved),
                (15, _) => (0..150).for_each(|_| world.step()),
                _ => (0..pick(4)).for_each(|_| world.step()),
            }
            if pick(4) > 0 {
                host.assert_shows(&world, [0.0, 0.3, 0.8, 1.0][pick(4)]);
            }
        }
        host.assert_shows(&World::default(), 1.0);
        assert!(host.uploads > 5 && host.nodes.is_empty());
    }
}

#[test]
fn a_fracture_is_uploaded_once_and_sleepers_are_not_sent() {
    let (mut world, mut host, block) = (floored(), Host::default(), block_in(12));
    for turn in 0..5 {
        let (sin, cos) = (turn as f32).sin_cos();
        let transform = Transform::new([turn as f32 * 20.0, 1.0, 0.0], [0.0, sin, 0.0, cos], [1.0 + cos / 2.0; 3]);
        world.shatter(&block, &ShatterDef::default().transform(transform)).unwrap();
    }
    assert_eq!((host.update(&world, 1.0), host.uploads), (60, 1));
    settle(&mut world);
    host.assert_shows(&world, 1.0);

    let (rest, piece) = (world.snapshot(), world.flights().next().unwrap().id());
    world.step();
    assert_eq!(host.update(&world, 0.5), 0);
    world.restore(&rest);
    assert_eq!(host.update(&world, 0.5), 0, "a rollback leaves sleepers alone");
    world.apply_impulse(piece, [0.0, 500.0, 0.0], None).unwrap();
    world.step();
    assert_eq!(host.update(&world, 1.0) as u32, world.flight_count() - world.resting_count());
}

#[test]
fn all_that_falls_from_a_wall_is_one_instance() {
    let (mut world, mut host, wall) = (floored(), Host::default(), stone([4.0, 1.0, 0.2], 60));
    let def = ObjectDef::breakable(&wall).structure(StructureDef::default().chips(false));
    world.add_object(&def.transform(Transform::at([0.0, 0.5, 0.0]))).unwrap();
    for x in [-1.5, 0.0, 1.5] {
        assert!(world.hit([x, 0.9, 0.1], [0.0, 0.0, -1.0], &Blow::default().strength(1e6)).unwrap() > 0);
        world.step();
        host.assert_shows(&world, 1.0);
    }
    assert_eq!((host.nodes.len(), host.uploaded.len()), (2, 2), "what stands, and what has fallen");
}

#[test]
fn more_ends_than_the_world_remembers_are_caught_up_with() {
    let (mut world, mut host) = (floored(), Host::default());
    let launch = world.shatter(&block_in(8), &standing()).unwrap();
    host.assert_shows(&world, 1.0);
    world.discard(launch).unwrap();
    world.emit(&effect(Layer::default().count(10_000.0).life(0.01)), &EmitDef::default()).unwrap();
    run(&mut world, 2);
    host.assert_shows(&world, 1.0);
}

#[test]
fn a_frame_of_moving_pieces_allocates_nothing() {
    let (mut world, mut instancer) = (floored(), Instancer::default());
    world.shatter(&stone([1.0; 3], 30), &standing()).unwrap();
    let mut frame = |_| {
        world.step();
        instancer.update(&world, 0.5);
    };
    (0..10).for_each(&mut frame);
    assert_eq!(allocation_counter::measure(|| (0..200).for_each(frame)).count_total, 0);
}

#[test]
fn tangents_run_along_u() {
    let mut builder = MeshBuilder::default();
    let corners = [([0.0, 0.0, 0.0], [0.0, 1.0]), ([0.0, 0.0, -1.0], [1.0, 1.0]), ([0.0, 1.0, 0.0], [0.0, 0.0])];
    let face = corners.map(|(position, uv)| builder.add_vertex(Vertex::at(position).uv(uv)));
    let material = builder.add_material(Material::default());
    builder.add_face(&face, material);
    let (mut world, mut instancer) = (World::default(), Instancer::default());
    world.add_object(&ObjectDef::new(&builder.build().unwrap())).unwrap();
    instancer.update(&world, 1.0);
    assert_eq!(instancer.instances().next().unwrap().geometry().tangents(), [[0.0, 0.0, -1.0, 1.0]; 3]);
}
