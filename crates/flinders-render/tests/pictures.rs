//! Pictures are checked against geometry and arithmetic worked out here, not against stored images.

use flinders::{
    Blend, ColliderDef, Curve, Decal, DrawList, DrawMesh, DrawSprite, DrawStyle, Effect, EffectDef, EmitDef, Layer,
    Material, Mesh, MeshBuilder, Ribbon, RibbonKind, Sprite, SpriteFacing, Texture, Transform, Vertex, World,
};
use flinders_render::{Camera, Film, Floor, Framing, Look, Picture, Renderer, Shot, Sky, Stage};

const SIZE: [u32; 2] = [96, 64];
const LOOKS: [Look; 3] = [Look::Smooth, Look::Fast, Look::Psx];
const GREY: [u8; 4] = [100, 100, 100, 255];
const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

fn grey_stage() -> Stage {
    Stage::default().sky(Some(Sky::new([100; 3], [100; 3], [[100; 3]; 2])))
}

fn head_on() -> Camera {
    Camera::new([0.0, 0.0, 6.0], [0.0; 3])
}

fn unlit(colour: [u8; 4]) -> Material {
    Material::default().colour(colour).unlit(true)
}

fn quad(corners: [[f32; 3]; 4], material: Material) -> Mesh {
    let mut builder = MeshBuilder::default();
    let material = builder.add_material(material);
    let uvs = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
    let corners = [0, 1, 2, 3].map(|at| builder.add_vertex(Vertex::at(corners[at]).uv(uvs[at])));
    builder.add_face(&corners, material);
    builder.build().unwrap()
}

fn wall(z: f32, material: Material) -> DrawMesh {
    let mesh = quad([[-1.0, -1.0, z], [1.0, -1.0, z], [1.0, 1.0, z], [-1.0, 1.0, z]], material);
    DrawMesh::new(&mesh, Transform::IDENTITY)
}

fn ground(half: f32, y: f32, material: Material) -> DrawMesh {
    let mesh = quad([[-half, y, half], [half, y, half], [half, y, -half], [-half, y, -half]], material);
    DrawMesh::new(&mesh, Transform::IDENTITY)
}

fn list(meshes: impl IntoIterator<Item = DrawMesh>) -> DrawList {
    let mut list = DrawList::default();
    list.meshes.extend(meshes);
    list
}

fn render(mut renderer: Renderer, mut list: DrawList, camera: &Camera, stage: &Stage) -> Picture {
    let mut picture = Picture::new(SIZE[0], SIZE[1]);
    renderer.render(&mut list, camera, stage, &mut picture);
    picture
}

fn colour_at(picture: &Picture, camera: &Camera, point: [f32; 3]) -> [u8; 4] {
    let [x, y] = camera.project(point, SIZE).unwrap();
    picture.pixels()[y as usize * SIZE[0] as usize + x as usize]
}

fn middle(list: DrawList) -> [u8; 4] {
    colour_at(&render(Renderer::default(), list, &head_on(), &grey_stage()), &head_on(), [0.0; 3])
}

#[track_caller]
fn assert_near(found: [u8; 4], wanted: [u8; 4]) {
    assert!(found.iter().zip(wanted).all(|(a, b)| a.abs_diff(b) <= 2), "{found:?} is not {wanted:?}");
}

#[test]
fn a_square_covers_the_area_that_perspective_gives_it() {
    let picture = render(Renderer::default(), list([wall(0.0, unlit(RED))]), &head_on(), &Stage::default().sky(None));
    let covered: f32 = picture.pixels().iter().map(|pixel| f32::from(pixel[3]) / 255.0).sum();
    let side = SIZE[1] as f32 / 18f32.to_radians().tan() / 6.0;
    assert!((covered.sqrt() - side).abs() < 0.25, "samples are a quarter of a pixel apart: {covered}");
    assert!(picture.pixels().iter().any(|pixel| (1..255).contains(&pixel[3])), "edges are smoothed");
    assert!(picture.pixels().iter().all(|pixel| pixel[3] == 0 || pixel[0] >= 253), "alpha is straight");
}

#[test]
fn the_nearer_surface_wins_in_either_order() {
    assert_eq!(middle(list([wall(0.01, unlit(RED)), wall(0.0, unlit(BLUE))])), RED);
    assert_eq!(middle(list([wall(0.0, unlit(BLUE)), wall(0.01, unlit(RED))])), RED);
}

#[test]
fn backs_show_only_when_asked_for_and_mirrors_keep_fronts() {
    let posed = |mut draw: DrawMesh, scale: [f32; 3]| {
        draw.transform = Transform::new([0.0; 3], [0.0, 0.0, 0.0, 1.0], scale);
        list([draw])
    };
    let (mirrored, turned) = ([-1.0, 1.0, 1.0], [-1.0, 1.0, -1.0]);
    assert_eq!(middle(posed(wall(0.0, unlit(RED)), mirrored)), RED);
    assert_eq!(middle(posed(wall(0.0, unlit(RED)), turned)), GREY);
    assert_eq!(middle(posed(wall(0.0, unlit(RED).double_sided(true)), turned)), RED);
    assert_eq!(middle(posed(wall(0.0, unlit(RED)).style(DrawStyle::TwoSided), turned)), RED);
}

#[test]
fn meshes_and_sprites_blend_by_the_formulas() {
    let cases = [
        (Blend::Opaque, 0, [80, 40, 200, 255]),
        (Blend::Mask, 127, GREY),
        (Blend::Mask, 128, [80, 40, 200, 255]),
        (Blend::Alpha, 51, [96, 88, 120, 255]),
        (Blend::Average, 255, [90, 70, 150, 255]),
        (Blend::Add, 255, [180, 140, 255, 255]),
        (Blend::Add, 51, [116, 108, 140, 255]),
        (Blend::Subtract, 255, [20, 60, 0, 255]),
        (Blend::AddQuarter, 255, [120, 110, 150, 255]),
    ];
    for (blend, alpha, wanted) in cases {
        assert_near(middle(list([wall(0.0, unlit([80, 40, 200, alpha]).blend(blend))])), wanted);
        let sprite = Sprite::new(Texture::new(1, 1, vec![80, 40, 200, alpha]).unwrap());
        let mut sprites = DrawList::default();
        sprites.sprites.push(DrawSprite::new(&sprite, [0.0; 3], [1.0; 2]).blend(blend));
        assert_near(middle(sprites), wanted);
    }
}

#[test]
fn see_through_things_are_drawn_from_the_back_with_no_seam() {
    let glass = |z, [r, g, b, _]: [u8; 4]| wall(z, unlit([r, g, b, 128]).blend(Blend::Alpha));
    let picture = render(Renderer::default(), list([glass(0.5, RED), glass(0.0, BLUE)]), &head_on(), &grey_stage());
    for step in -8..=8 {
        assert_near(colour_at(&picture, &head_on(), [step as f32 / 10.0, step as f32 / 10.0, 0.0]), [153, 25, 89, 255]);
    }
}

#[test]
fn textures_keep_their_perspective_and_melt_in_the_distance() {
    let halves = Texture::new(1, 2, [RED, BLUE].concat()).unwrap();
    let camera = Camera::new([0.0, 2.0, 6.0], [0.0; 3]);
    let floor = ground(5.0, 0.0, unlit([255; 4]).texture(halves).pixelated(true));
    let picture = render(Renderer::default(), list([floor]), &camera, &grey_stage());
    assert_eq!(colour_at(&picture, &camera, [0.5, 0.0, -0.3]), RED);
    assert_eq!(colour_at(&picture, &camera, [0.5, 0.0, 0.3]), BLUE);

    let chequer = (0..256 * 256).flat_map(|at| if (at + at / 256) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let fine = unlit([255; 4]).texture(Texture::new(256, 256, chequer.collect()).unwrap());
    assert_near(middle(list([wall(0.0, fine)])), [128, 128, 128, 255]);
}

#[test]
fn a_two_kilometre_ground_runs_under_the_camera_with_no_gap_and_hides_no_detail() {
    let camera = Camera::new([0.1, 0.5, 0.4], [0.0; 3]);
    for look in LOOKS {
        let things = list([ground(1000.0, 0.0, unlit(BLUE)), ground(0.02, 0.01, unlit(RED))]);
        let picture = render(Renderer::new(look), things, &camera, &grey_stage());
        assert!(picture.pixels().iter().all(|pixel| pixel[1] == 0), "{look:?}");
        assert_eq!(colour_at(&picture, &camera, [0.0, 0.01, 0.0]), RED, "{look:?}");
    }
}

fn roof_scene(scale: f32, sky: f32) -> (DrawList, Camera, Stage) {
    let mut roof = ground(1.0, 1.5, Material::default().double_sided(true));
    roof.transform = Transform::new([0.0; 3], [0.0, 0.0, 0.0, 1.0], [scale, scale * sky, scale]);
    let camera = Camera::new([0.0, 4.0 * scale * sky, 8.0 * scale], [0.0; 3]).up([0.0, sky, 0.0]);
    let stage = grey_stage().floor(Floor::new([0.0; 3], scale)).y_down(sky < 0.0).sun([-1.0, 1.0, 0.0]);
    (list([roof]), camera, stage)
}

#[test]
fn shadows_fall_away_from_the_sun_on_floors_and_on_levels() {
    for (sky, on_level) in [(1.0, false), (-1.0, false), (1.0, true)] {
        let (mut things, camera, stage) = roof_scene(1.0, sky);
        things.meshes.extend(on_level.then(|| ground(1000.0, 0.0, Material::default().colour(GREY))));
        let picture = render(Renderer::default(), things, &camera, &stage);
        let red = |x: f32| colour_at(&picture, &camera, [x, 0.0, 0.0])[0];
        assert!(red(0.8) < 75 && red(2.2) < 75, "shadow from x = 0.5 to 2.5");
        assert!(red(0.2) >= 100 && red(2.8) >= 100 && red(-2.0) >= 100);
    }
}

#[test]
fn scale_and_threads_change_nothing() {
    let draw = |renderer, scale| {
        let (things, camera, stage) = roof_scene(scale, 1.0);
        render(renderer, things, &camera, &stage)
    };
    for look in LOOKS {
        let usual = draw(Renderer::new(look), 1.0);
        assert_eq!(draw(Renderer::new(look).threads(3), 1.0), usual);
        assert_eq!(draw(Renderer::new(look), 1.0 / 256.0), usual);
        assert_eq!(draw(Renderer::new(look), 4096.0), usual);
    }
}

#[test]
fn a_used_renderer_draws_as_a_new_one_does() {
    let (things, camera, stage) = roof_scene(1.0, 1.0);
    let mut used = Renderer::default();
    used.render(&mut list([wall(0.0, unlit(RED))]), &head_on(), &Stage::default(), &mut Picture::new(200, 31));
    assert_eq!(render(used, things.clone(), &camera, &stage), render(Renderer::default(), things, &camera, &stage));
}

#[test]
fn the_shadows_of_scenery_that_kept_still_follow_it_when_it_moves() {
    let ((scene, camera, stage), mut used) = (roof_scene(1.0, 1.0), Renderer::default());
    for (roof, chip) in [(0.0, 0.0), (0.0, 0.3), (0.0, 0.6), (0.0, 0.9), (0.7, 0.9), (0.7, 0.0), (0.7, 0.3)] {
        let (mut scene, mut picture) = (scene.clone(), Picture::new(SIZE[0], SIZE[1]));
        scene.meshes[0].transform.translation[0] += roof;
        scene.meshes.push(DrawMesh::new(&Mesh::cuboid([0.4; 3]).unwrap(), Transform::at([chip - 2.0, 0.6, 1.0])));
        used.render(&mut scene, &camera, &stage, &mut picture);
        assert!(picture.pixels() == render(Renderer::default(), scene, &camera, &stage).pixels(), "{roof} {chip}");
    }
}

#[test]
fn a_mesh_far_finer_than_the_pixels_keeps_its_outline() {
    let ball = Mesh::sphere(1.0, 200).unwrap().with_material(0, unlit(RED)).unwrap();
    let things = list([DrawMesh::new(&ball, Transform::IDENTITY)]);
    let picture = render(Renderer::default(), things, &head_on(), &Stage::default().sky(None));
    let covered: f32 = picture.pixels().iter().map(|pixel| f32::from(pixel[3]) / 255.0).sum();
    let radius = SIZE[1] as f32 / 2.0 / 18f32.to_radians().tan() / 35f32.sqrt();
    assert!(((covered / std::f32::consts::PI).sqrt() - radius).abs() < 0.25, "{covered}");
}

#[test]
fn fog_fades_to_the_horizon() {
    let picture = render(Renderer::default(), list([wall(0.0, unlit(RED))]), &head_on(), &grey_stage().fog(4.0, 8.0));
    assert_near(colour_at(&picture, &head_on(), [0.0; 3]), [178, 50, 50, 255]);
}

#[test]
fn an_outline_has_bright_edges_and_no_diagonal() {
    let outline = wall(0.0, unlit(BLUE)).style(DrawStyle::Outline).tint([1.0, 0.0, 0.0, 1.0]);
    let picture = render(Renderer::default(), list([outline]), &head_on(), &grey_stage());
    assert!(colour_at(&picture, &head_on(), [1.0, 0.0, 0.0])[0] > 200);
    assert!((105..140).contains(&colour_at(&picture, &head_on(), [0.0; 3])[0]));
}

#[test]
fn the_console_look_has_large_pixels_of_15_bits() {
    let (mut things, camera, _) = roof_scene(1.0, 1.0);
    let mut picture = Picture::new(64, 480);
    Renderer::new(Look::Psx).render(&mut things, &camera, &Stage::default(), &mut picture);
    assert!(picture.rgba().iter().all(|byte| byte & 7 == byte >> 5));
    assert!(picture.pixels().chunks(128).all(|rows| rows[..64] == rows[64..] && rows[0] == rows[1]));
}

#[test]
fn a_ray_picks_what_its_pixel_shows() {
    let things = list([wall(0.0, unlit(BLUE)).tag(1), wall(1.0, unlit(RED)).tag(2)]);
    let ray = head_on().ray(head_on().project([0.5, -0.25, 1.0], SIZE).unwrap(), SIZE);
    let (picked, distance) = ray.pick(&things).unwrap();
    assert_eq!((picked.tag, ray.at(distance).map(|value| (value * 100.0).round())), (2, [50.0, -25.0, 100.0]));
    assert!(head_on().ray([0.0; 2], SIZE).pick(&things).is_none());
}

#[test]
fn framing_fills_the_picture_and_goes_round_a_wall() {
    let mut framing = Framing::from_angles(0.0, 0.0);
    framing.keep_box([[-0.1; 3], [0.1; 3]]);
    let camera = framing.camera(SIZE);
    let top = camera.project([0.1; 3], SIZE).unwrap()[1];
    assert!((1.0..5.0).contains(&top), "{top}");
    framing.avoid(&wall(0.2, unlit(RED)));
    assert!(framing.camera(SIZE).eye[2] < 0.25);
}

#[test]
fn framing_keeps_the_peak_of_a_burst_however_brief() {
    let (mut framing, piece) = (Framing::default(), Mesh::cuboid([0.2; 3]).unwrap());
    for height in [0.0; 200].into_iter().chain([3.0]) {
        framing.follow(&list([DrawMesh::new(&piece, Transform::at([0.0, height, 0.0]))]));
    }
    let top = framing.camera(SIZE).project([0.0, 3.1, 0.0], SIZE).unwrap()[1];
    assert!((0.0..8.0).contains(&top), "{top}");
}

#[test]
fn a_film_shows_the_inside_of_a_closed_room_in_sunlight() {
    let subject = Mesh::cuboid([1.0; 3]).unwrap().with_material(0, unlit(RED)).unwrap();
    let shown = |scenery: Vec<DrawMesh>| {
        let (mut film, mut bytes) = (Film::new(grey_stage(), Look::Fast), Vec::new());
        film.framing.keep_box([[-1.0, -0.5, -1.0], [1.0, 0.5, 1.0]]);
        film.scenery = scenery;
        film.push(Shot::new(list([DrawMesh::new(&subject, Transform::IDENTITY)]), 40)).unwrap();
        film.write_apng(&mut bytes, SIZE, |_, _| {}).unwrap();
        let mut rgba = Picture::new(SIZE[0], SIZE[1]).rgba().to_vec();
        png::Decoder::new(std::io::Cursor::new(bytes)).read_info().unwrap().next_frame(&mut rgba).unwrap();
        let count = |test: fn(&[u8]) -> bool| rgba.chunks(4).filter(|pixel| test(pixel)).count();
        (count(|pixel| pixel == RED), count(|pixel| pixel[1] > 215))
    };
    let (outdoors, _) = shown(Vec::new());
    // The camera is outside the first room, and inside the second.
    for (width, height) in [(3.0, 1.5), (40.0, 9.0)] {
        for (facing, double_sided) in [(1.0, false), (-1.0, false), (1.0, true)] {
            let room = Mesh::cuboid([width, height, width]).unwrap();
            let corners = Vec::from_iter(room.vertices().map(|vertex| vertex.position.map(|value| value * facing)));
            let room = room.posed(&corners, None).unwrap();
            let room = room.with_material(0, Material::default().double_sided(double_sided)).unwrap();
            let (red, sunlit) = shown(vec![DrawMesh::new(&room, Transform::at([0.0, height / 2.0 - 0.51, 0.0]))]);
            assert!(red == outdoors && red > 300 && sunlit > 300, "{width} {facing} {double_sided}: {red} {sunlit}");
        }
    }
}

#[test]
fn a_trimmed_film_ends_soon_after_the_last_that_can_be_seen() {
    let mut film = Film::new(grey_stage(), Look::Fast);
    for (colour, milliseconds) in [(RED, 40), ([0; 4], 50), (BLUE, 60), ([0; 4], 900), ([255, 0, 0, 0], 900)] {
        film.push(Shot::new(list([wall(0.0, unlit(colour).blend(Blend::Alpha))]), milliseconds)).unwrap();
    }
    film.trim(SIZE);
    assert_eq!(Vec::from_iter(film.shots_mut().iter().map(|shot| shot.milliseconds)), [40, 50, 60, 200]);
}

#[test]
fn white_ground_in_the_sun_shows_its_slopes() {
    let camera = Camera::new([0.0, 4.0, 4.0], [0.0; 3]);
    for white in [Material::default(), Material::default().texture(Texture::new(1, 1, vec![255; 4]).unwrap())] {
        let [away, level, towards] = [-0.2, 0.0, 0.2].map(|y| {
            let mesh = quad([[-1.0, -y, 1.0], [1.0, y, 1.0], [1.0, y, -1.0], [-1.0, -y, -1.0]], white.clone());
            let things = list([DrawMesh::new(&mesh, Transform::IDENTITY)]);
            colour_at(&render(Renderer::default(), things, &camera, &grey_stage()), &camera, [0.0; 3])[0]
        });
        assert!(200 < away && away + 3 < level && level + 3 < towards && towards < 255, "{away} {level} {towards}");
    }
}

#[test]
fn haze_never_shows_on_a_surface_that_it_lies_in() {
    let tilted = quad([[-1.0, -1.0, 0.7], [1.0, -1.0, 0.1], [1.0, 1.0, -0.7], [-1.0, 1.0, -0.1]], unlit(BLUE));
    let solid = DrawMesh::new(&tilted, Transform::IDENTITY);
    let larger = DrawMesh::new(&tilted, Transform::new([0.0; 3], [0.0, 0.0, 0.0, 1.0], [1.3; 3]));
    let things = list([solid, larger.style(DrawStyle::Outline)]);
    let picture = render(Renderer::default(), things, &head_on(), &grey_stage());
    for step in -8..=8 {
        assert_eq!(colour_at(&picture, &head_on(), [step as f32 / 12.0, step as f32 / 16.0, 0.0]), BLUE);
    }
}

#[test]
fn wild_numbers_do_not_panic() {
    let sprite = Sprite::new(Texture::new(3, 1, vec![200; 12]).unwrap());
    for wild in [f32::NAN, f32::INFINITY, f32::MIN, 1e20, 1e-30, 0.0] {
        let (mut things, camera, stage) = roof_scene(1.0, 1.0);
        let mut odd = wall(0.0, Material::default().texture(sprite.texture.clone())).tint([wild; 4]);
        things.meshes.push(odd.clone().triangles(1..9));
        odd.transform.axes[0] = [wild; 3];
        things.meshes.extend([odd.clone().tint([1.0; 4]), odd.style(DrawStyle::Outline)]);
        things.sprites.push(DrawSprite::new(&sprite, [0.0; 3], [wild, 1.0]));
        things.sprites.push(DrawSprite::new(&sprite, [wild; 3], [1.0; 2]).roll(wild));
        let odd_stage = stage.fog(wild, wild).floor(Floor::new([wild; 3], wild)).sun([wild; 3]);
        for look in LOOKS {
            for (camera, stage) in [(camera, stage), (camera, odd_stage), (Camera::new([wild; 3], [0.0; 3]), stage)] {
                let picture = render(Renderer::new(look), things.clone(), &camera, &stage);
                assert_eq!(picture.size(), SIZE);
            }
        }
    }
}

#[test]
fn overlays_blend_and_stay_within_their_size() {
    let mut picture = Picture::new(40, 20);
    picture.rectangle([-5, -5], [u32::MAX; 2], GREY);
    picture.rectangle([39, 19], [9, 9], [200, 0, 0, 128]);
    assert_near(picture.pixels()[799], [150, 50, 50, 255]);
    picture.text([0, 0], "Hi", 2, RED);
    assert_eq!(Picture::text_size("Hi", 2), [24, 20]);
    let inked: Vec<_> = (0..800).filter(|&at| picture.pixels()[at] == RED).collect();
    assert!(inked.len() > 60 && inked.iter().all(|at| at % 40 < 24));
}

#[test]
fn a_glow_shows_on_black_by_its_own_map_and_not_through_a_cut_out() {
    let texture = |texel: [u8; 4]| Texture::new(1, 1, texel.into()).unwrap();
    let glowing = Material::default()
        .colour([0, 0, 0, 255])
        .glow(flinders::Glow::new([255, 128, 0]).texture(texture([200, 255, 255, 0])));
    assert_near(middle(list([wall(0.0, glowing.clone())])), [200, 128, 0, 255]);
    assert_near(middle(list([wall(0.0, glowing.texture(texture([0; 4])).blend(Blend::Mask))])), GREY);
}

#[test]
fn vertex_colours_mix_as_light_does() {
    let mut builder = MeshBuilder::default();
    let material = builder.add_material(unlit([255; 4]));
    let corner = |(x, y, level)| builder.add_vertex(Vertex::at([x, y, 0.0]).colour([level, level, level, 255]));
    let corners = [(-2.0, -1.0, 0), (2.0, -1.0, 255), (2.0, 1.0, 255), (-2.0, 1.0, 0)].map(corner);
    builder.add_face(&corners, material);
    let [level, ..] = middle(list([DrawMesh::new(&builder.build().unwrap(), Transform::IDENTITY)]));
    assert!(level.abs_diff(188) <= 8, "half of the light is 188, and not {level}");
}

/// An effect that is fired at the origin, on and with some scenery.
fn fired(effect: EffectDef, scenery: DrawMesh) -> DrawList {
    let (mut world, mut things) = (World::default(), DrawList::default());
    world.add_collider(&ColliderDef::mesh(&scenery.mesh)).unwrap();
    world.emit(&Effect::new(effect).unwrap(), &EmitDef::default()).unwrap();
    world.draw(&mut things);
    things.meshes.push(scenery);
    things
}

#[test]
fn a_decal_is_whole_from_every_side_in_every_look_and_hidden_by_what_is_on_it() {
    let stain = EffectDef::default().decal(Decal::default().size(1.0).unlit(true).colours(vec![RED]));
    let mut things = fired(stain, ground(7.0, 0.0, unlit(BLUE)));
    for (look, step) in LOOKS.into_iter().flat_map(|look| (0..60).map(move |step| (look, step as f32))) {
        let camera = Camera::new([4.0 * step.sin(), 1.0 + step / 10.0, 4.0 * step.cos()], [0.0; 3]);
        let picture = render(Renderer::new(look), things.clone(), &camera, &grey_stage());
        for [x, z] in [[0.0, 0.0], [0.5, 0.5], [-0.5, 0.5], [0.5, -0.5], [-0.5, -0.5]] {
            assert_eq!(colour_at(&picture, &camera, [x, 0.0, z]), RED, "{look:?} {step}");
        }
    }
    things.meshes.push(ground(0.3, 0.2, unlit(GREY)));
    let camera = Camera::new([0.0, 4.0, 3.0], [0.0; 3]);
    let picture = render(Renderer::default(), things, &camera, &grey_stage());
    assert_eq!([[0.0, 0.2, 0.0], [1.3, 0.0, 0.0]].map(|point| colour_at(&picture, &camera, point)), [GREY, BLUE]);
}

#[test]
fn a_beam_is_as_wide_from_any_side_and_changes_colour_along_its_length() {
    let colours = Curve::new([(0.0, [1.0, 0.0, 0.0, 1.0]), (1.0, [0.0, 1.0, 0.0, 1.0])]);
    let beam = Ribbon::default().kind(RibbonKind::Beam).from([0.0, -1.0, 0.0]).to([0.0, 1.0, 0.0]).width(1.0);
    let things = fired(EffectDef::default().ribbon(beam.colour_along(colours)), ground(0.01, -9.0, unlit(BLUE)));
    for (look, [x, z]) in LOOKS.into_iter().flat_map(|look| [(look, [0.0, 1.0]), (look, [1.0, 0.0])]) {
        let camera = Camera::new([6.0 * x, 0.0, 6.0 * z], [0.0; 3]);
        let picture = render(Renderer::new(look), things.clone(), &camera, &grey_stage());
        let at = |across: f32, y| colour_at(&picture, &camera, [across * z, y, across * x]);
        let [red, green, blue, _] = at(0.4, -0.5);
        assert!(red.abs_diff(191) < 16 && green.abs_diff(64) < 16 && blue == 0, "{look:?}: {:?}", at(0.4, -0.5));
        assert!(at(-0.4, 0.9)[1] > 220 && at(0.6, 0.0)[2] > 90, "{look:?}");
    }
}

#[test]
fn a_sprite_that_lies_on_the_ground_stays_flat_and_is_not_buried() {
    let (sprite, camera) =
        (Sprite::new(Texture::new(1, 1, RED.into()).unwrap()), Camera::new([0.0, 2.0, 6.0], [0.0; 3]));
    let mut things = list([ground(20.0, 0.0, unlit(BLUE))]);
    let flat = SpriteFacing::Fixed([[1.0, 0.0, 0.0], [0.0, 0.0, -1.0]]);
    things.sprites.push(DrawSprite::new(&sprite, [0.0; 3], [1.0; 2]).facing(flat));
    for look in LOOKS {
        let picture = render(Renderer::new(look), things.clone(), &camera, &grey_stage());
        let found =
            [[0.7, 0.0, 0.7], [-0.7, 0.0, -0.6], [0.0, 0.7, 0.0]].map(|point| colour_at(&picture, &camera, point));
        assert_eq!(found, [RED, RED, BLUE], "{look:?}");
    }
}

#[test]
fn a_light_colours_what_is_within_its_range() {
    let lamp = Layer::default().offset([0.0.into(), 0.5.into(), 0.0.into()]).colours(vec![RED]).light(1.5);
    let (camera, floor) = (Camera::new([0.0, 4.0, 4.0], [0.0; 3]), ground(7.0, 0.0, Material::default().colour(GREY)));
    for look in LOOKS {
        let [dark, lit] = [list([floor.clone()]), fired(EffectDef::default().layer(lamp.clone()), floor.clone())]
            .map(|things| render(Renderer::new(look), things, &camera, &grey_stage()));
        let [near, far] = [0.0, 1.8].map(|x| [&dark, &lit].map(|picture| colour_at(picture, &camera, [x, 0.0, 0.0])));
        assert!(near[1][0] > near[0][0] + 12 && near[1][1] == near[0][1] && far[0] == far[1], "{look:?}: {near:?}");
    }
}
