//! Prints what `tests/scenario.c` and then `tests/rollback.cpp` must, with no C in between. Run it in `tests`.

use flinders::track::{PathPoint, Race, RaceDef, Track, TrackDef};
use flinders::{
    Batcher, ColliderDef, Cut, CutDef, DrawList, DrawMesh, EmitDef, EventKind, Fracture, Material, Mesh, MeshBuilder,
    Rules, ShatterDef, Texture, Transform, Vertex, Viewpoint, World, WorldDef,
};
use flinders_assets::{EffectFile, wooden_crate};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const UNTURNED: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

fn main() -> Result {
    let mesh = pyramid()?;
    modern(&mesh)?;
    classic(&mesh)?;
    race()?;
    smash_crate()
}

fn pyramid() -> Result<Mesh> {
    let mut builder = MeshBuilder::default();
    builder.add_material(Material::default());
    let texture = Texture::new(2, 1, vec![10, 20, 30, 255, 200, 100, 50, 255])?;
    builder.add_material(Material::default().tag(77).texture(texture));
    for [u, v] in [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]] {
        builder.add_vertex(Vertex::at([2.0 * u - 1.0, 0.0, 2.0 * v - 1.0]).uv([u, v]));
    }
    let apex = builder.add_vertex(Vertex::at([0.0, 2.0, 0.0]).uv([0.5; 2]).colour([255, 0, 0, 255]));
    builder.add_face(&[0, 1, 2, 3], 0);
    (0..4).for_each(|side| builder.add_face(&[(side + 1) % 4, side, apex], 1));
    Ok(builder.build()?)
}

fn hit_tags(world: &World) -> impl Iterator<Item = u64> {
    world.events().filter_map(|event| if let EventKind::Hit(hit) = event.kind { Some(hit.collider_tag) } else { None })
}

fn modern(mesh: &Mesh) -> Result {
    let mut world = World::new(&WorldDef::default().seed(7).step_rate(64))?;
    let mut add = |shape: ColliderDef, x, tag| world.add_collider(&shape.position([x, 0.0, 0.0]).tag(tag));
    add(ColliderDef::floor(0.0), -2.0, 100)?;
    let ball = add(ColliderDef::sphere(0.5), -1.0, 101)?;
    let lift = add(ColliderDef::cuboid([1.0; 3]), 0.0, 102)?;
    add(ColliderDef::mesh(mesh), 1.0, 103)?;

    let blow = ShatterDef::default().transform(Transform::at([0.0, 2.5, 0.0])).struck([0.0, 4.0, 1.0]).lift(0.0..=1.0);
    world.shatter(&Fracture::new(mesh, &CutDef::default().cut(Cut::Chunks).pieces(12))?, &blow.tag(5))?;
    let chips = world.emit(&EffectFile::load("chips.toml")?.effect, &EmitDef::at([0.0, 1.0, 0.0]))?;
    let mut tags = 0;
    for step in 0..90 {
        if step < 70 {
            world.move_emitter(chips, &Transform::at([0.0, 1.0, step as f32 / 32.0]))?;
        }
        match step {
            60 => world.remove_collider(ball)?,
            70 => world.stop(chips)?,
            _ => {}
        }
        world.move_collider(lift, [0.0, step as f32 / 128.0, 0.0], UNTURNED)?;
        world.step();
        tags += hit_tags(&world).sum::<u64>();
    }
    println!("modern {:016x} {tags}", world.hash());
    frame(&world, mesh)
}

fn frame(world: &World, whole: &Mesh) -> Result {
    let (mut list, mut batcher) = (DrawList::default(), Batcher::default());
    world.draw_between(0.5, &mut list);
    list.meshes.push(DrawMesh::new(whole, Transform::new([5.0, 0.0, 0.0], UNTURNED, [-1.0, 1.0, 1.0])));
    batcher.fill(&list, &Viewpoint::looking_at([0.0, 2.0, 6.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]).ok_or("no view")?);
    let corners = batcher.indices().iter().map(|&index| batcher.vertices()[index as usize]);
    let floats = corners.flat_map(|vertex| [&vertex.position[..], &vertex.normal, &vertex.uv, &vertex.colour].concat());
    let sum = floats.fold(0u32, |sum, float| sum.wrapping_mul(31).wrapping_add(float.to_bits()));
    println!("frame {} {sum}", batcher.batches().len());
    Ok(())
}

fn classic(mesh: &Mesh) -> Result {
    let large: Vec<_> =
        mesh.vertices().map(|vertex| vertex.position).map(|[x, y, z]| [400.0 * x, -400.0 * y, 400.0 * z]).collect();
    let mut world = World::new(&WorldDef::default().rules(Rules::classic()))?;
    world.shatter(&Fracture::classic(&mesh.posed(&large, None)?, None, 10)?, &ShatterDef::default())?;
    world.emit(&EffectFile::load("sparks")?.effect, &EmitDef::default())?;
    (5..15).try_for_each(|ticks| world.step_ticks(ticks))?;
    println!("classic {:016x}", world.hash());
    Ok(())
}

fn race() -> Result {
    let corners = [[0.0, 0.0, 0.0], [300.0, 0.0, 0.0], [300.0, 0.0, 200.0], [0.0, 0.0, 200.0]];
    let track = Track::new(&TrackDef::circuit(corners.map(|corner| PathPoint::at(corner).width(12.0).walls(true))))?;
    let mut race = Race::new(&track, &RaceDef::default().cars(2))?;
    for step in 0..230 {
        let pose = track.pose_along(0, f64::from(step * 5 % 1000)).ok_or("no pose")?;
        race.report(0, &pose, track.ground(pose.position, 1.0, 1.0).map(|ground| ground.face))?;
        match step {
            30 => race.place(1, &pose)?,
            60 => race.ask_put_back(1)?,
            _ => {}
        }
        race.step(0.125)?;
    }
    race.impact(0, [200.0, 0.5, 0.0], 30.0)?;
    println!("race {:016x}", race.hash());
    Ok(())
}

fn smash_crate() -> Result {
    let (mut world, mut hits) = (World::default(), 0);
    world.add_collider(&ColliderDef::floor(0.0))?;
    world.shatter(&Fracture::new(&wooden_crate(), &CutDef::default().pieces(16))?, &ShatterDef::default())?;
    for _ in 0..80 {
        world.step();
        hits += hit_tags(&world).count();
    }
    println!("crate {:016x} {hits}", world.hash());
    Ok(())
}
