use flinders::{
    Batcher, Blend, CutDef, DrawList, DrawMesh, DrawSprite, DrawStyle, Fracture, Material, Mesh, Rules, ShatterDef,
    Sprite, Texture, Transform, Viewpoint, World, WorldDef,
};

const UNTURNED: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

fn batched(meshes: impl IntoIterator<Item = DrawMesh>) -> Batcher {
    let (mut list, mut batcher) = (DrawList::default(), Batcher::default());
    list.meshes.extend(meshes);
    batcher.fill(&list, &Viewpoint::default());
    batcher
}

/// Each triangle's normal by its winding, twice as long as its area, beside its first vertex's.
fn normals(batcher: &Batcher) -> Vec<([f32; 3], [f32; 3])> {
    let of = |triangle: &[u32]| {
        let [a, b, c] = [0, 1, 2].map(|corner| batcher.vertices()[triangle[corner] as usize]);
        let [u, v] = [b, c].map(|end| [0, 1, 2].map(|axis| end.position[axis] - a.position[axis]));
        ([0, 1, 2].map(|i| u[(i + 1) % 3] * v[(i + 2) % 3] - u[(i + 2) % 3] * v[(i + 1) % 3]), a.normal)
    };
    batcher.indices().chunks(3).map(of).collect()
}

fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    (0..3).map(|axis| a[axis] * b[axis]).sum()
}

fn assert_normals_follow_the_winding(batcher: &Batcher) {
    for (wound, stored) in normals(batcher) {
        assert!((dot(wound, stored) / dot(wound, wound).sqrt() - 1.0).abs() < 1e-4, "{wound:?} and {stored:?}");
    }
}

fn sprite(shade: u8, z: f32, blend: Blend) -> DrawSprite {
    let sheet = Texture::new(1, 1, vec![shade; 4]).unwrap();
    DrawSprite::new(&Sprite::new(sheet), [0.0, 0.0, z], [1.0; 2]).blend(blend)
}

fn sprite_depths(batcher: &Batcher) -> Vec<Vec<f32>> {
    let depths = |batch: &flinders::Batch| {
        batch.vertices().step_by(4).map(|i| -batcher.vertices()[i as usize].position[2]).collect()
    };
    batcher.batches().iter().map(depths).collect()
}

#[test]
fn a_stretched_or_mirrored_solid_still_faces_outwards() {
    let solid = Mesh::dodecahedron(1.0).unwrap();
    for scale in [[1.0, 3.0, 0.5], [-1.0, 3.0, 0.5], [-2.0, -1.0, 1.0]] {
        let batcher = batched([DrawMesh::new(&solid, Transform::new([0.0; 3], UNTURNED, scale))]);
        assert_eq!(batcher.indices().len(), 36 * 3);
        assert_normals_follow_the_winding(&batcher);
        assert!(batcher.vertices().iter().all(|vertex| dot(vertex.position, vertex.normal) > 0.0));
    }
}

#[test]
fn a_sheet_gets_a_back_unless_its_material_has_one() {
    let sheet = Mesh::from_triangles(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], &[[0, 1, 2]]).unwrap();
    let two_sided = |mesh: &Mesh| batched([DrawMesh::new(mesh, Transform::IDENTITY).style(DrawStyle::TwoSided)]);
    assert_eq!(normals(&two_sided(&sheet)), [([0.0, 0.0, 1.0], [0.0, 0.0, 1.0]), ([0.0, 0.0, -1.0], [0.0, 0.0, -1.0])]);
    assert_eq!(two_sided(&sheet.with_material(0, Material::default().double_sided(true)).unwrap()).indices().len(), 3);
}

#[test]
fn equal_materials_share_a_batch_and_faded_ones_come_last() {
    let [cube, ball] = [Mesh::cuboid([1.0; 3]), Mesh::sphere(1.0, 8)]
        .map(|mesh| mesh.unwrap().with_material(0, Material::default()).unwrap());
    let red = cube.with_material(0, Material::default().colour([255, 0, 0, 255])).unwrap();
    let plain = |mesh| DrawMesh::new(mesh, Transform::IDENTITY);
    let batcher = batched([plain(&cube).tint([1.0, 1.0, 1.0, 0.5]), plain(&cube), plain(&red), plain(&ball)]);
    let looks: Vec<_> = batcher
        .batches()
        .iter()
        .map(|batch| (batch.material().unwrap().colour[1], batch.blend(), batch.indices().len() / 3))
        .collect();
    assert_eq!(
        looks,
        [(255, Blend::Opaque, 12 + ball.triangles().len()), (0, Blend::Opaque, 12), (255, Blend::Alpha, 12)]
    );
    for batch in batcher.batches() {
        assert!(batch.indices().all(|index| batch.vertices().contains(&batcher.indices()[index as usize])));
    }
    assert_eq!(batcher.vertices().last().unwrap().colour, [1.0, 1.0, 1.0, 0.5]);
}

#[test]
fn the_pieces_of_a_break_cover_the_model_frame_after_frame() {
    let fracture = Fracture::new(&Mesh::cuboid([1.0, 2.0, 3.0]).unwrap(), &CutDef::default().pieces(30)).unwrap();
    let (mut world, mut list, mut batcher) = (World::default(), DrawList::default(), Batcher::default());
    world.shatter(&fracture, &ShatterDef::default()).unwrap();
    for _ in 0..3 {
        world.step();
        world.draw(&mut list);
        batcher.fill(&list, &Viewpoint::default());
        let outside = &normals(&batcher)[..batcher.batches()[0].indices().len() / 3];
        let area: f32 = outside.iter().map(|&(wound, _)| dot(wound, wound).sqrt() / 2.0).sum();
        assert!((area - 22.0).abs() < 0.01, "{area}");
    }
}

#[test]
fn sprites_face_the_camera_and_run_from_far_to_near() {
    let (mut list, mut batcher) = (DrawList::default(), Batcher::default());
    list.sprites.extend([
        sprite(9, -4.0, Blend::Add),
        sprite(1, -1.0, Blend::Alpha),
        sprite(2, -2.0, Blend::Alpha),
        sprite(1, -3.0, Blend::Alpha),
    ]);
    batcher.fill(&list, &Viewpoint::default());
    assert_eq!(sprite_depths(&batcher), [vec![3.0, 1.0], vec![2.0], vec![4.0]]);
    batcher.set_interleaved(true);
    batcher.fill(&list, &Viewpoint::default());
    assert_eq!(sprite_depths(&batcher), [[4.0], [3.0], [2.0], [1.0]]);
    batcher.fill(&list, &Viewpoint::looking_at([5.0, 3.0, 1.0], [0.0; 3], [0.0, 1.0, 0.0]).unwrap());
    assert_normals_follow_the_winding(&batcher);
}

#[test]
fn classic_rules_draw_the_first_64_sprites_ahead() {
    let (mut list, mut batcher) = (DrawList::default(), Batcher::default());
    World::new(&WorldDef::default().rules(Rules::classic())).unwrap().draw(&mut list);
    list.sprites.extend((-5..100).map(|depth| sprite(1, -0.5 - depth as f32, Blend::Alpha)));
    batcher.fill(&list, &Viewpoint::default());
    assert_eq!(sprite_depths(&batcher), [(0..64).rev().map(|depth| depth as f32 + 0.5).collect::<Vec<_>>()]);
}

#[test]
fn nonsense_is_drawn_without_a_panic() {
    let cube = Mesh::cuboid([1.0; 3]).unwrap();
    let flat = Transform::new([f32::NAN; 3], UNTURNED, [0.0; 3]);
    let batcher = batched([DrawMesh::new(&cube, flat).triangles(10..99), DrawMesh::new(&cube, flat).triangles(50..60)]);
    assert_eq!(batcher.indices().len(), 6);
    assert_eq!(Viewpoint::looking_at([0.0; 3], [0.0, 1.0, 0.0], [0.0, 1.0, 0.0]), None);
}

#[test]
fn pieces_give_back_the_tags_of_materials_that_are_otherwise_alike() {
    let (mut world, mut list) = (World::default(), DrawList::default());
    for tag in [7, u64::MAX] {
        let mesh = Mesh::cuboid([1.0; 3]).unwrap().with_material(0, Material::default().tag(tag)).unwrap();
        world.shatter(&Fracture::new(&mesh, &CutDef::default()).unwrap(), &ShatterDef::default()).unwrap();
    }
    world.draw(&mut list);
    let mut tags = Vec::from_iter(batched(list.meshes).batches().iter().map(flinders::Batch::tag));
    tags.sort_unstable();
    assert_eq!(tags, [0, 7, u64::MAX], "the insides have none");
}
