use std::collections::HashMap;

use flinders::*;
use flinders_math::Stream;
use proptest::prelude::*;

type Point = [f64; 3];
const CUTS: [Cut; 4] = [Cut::Auto, Cut::Quarter, Cut::Fan, Cut::Chunks];

fn minus(a: Point, b: Point) -> Point {
    [0, 1, 2].map(|axis| a[axis] - b[axis])
}

pub(crate) fn dot(a: Point, b: Point) -> f64 {
    (0..3).map(|axis| a[axis] * b[axis]).sum()
}

/// Twice the area long.
pub(crate) fn normal([a, b, c]: [Point; 3]) -> Point {
    let (u, v) = (minus(b, a), minus(c, a));
    [0, 1, 2].map(|axis| u[(axis + 1) % 3] * v[(axis + 2) % 3] - u[(axis + 2) % 3] * v[(axis + 1) % 3])
}

pub(crate) fn corners(mesh: &Mesh, triangle: u32) -> [Point; 3] {
    mesh.triangles()[triangle as usize].map(|vertex| mesh.vertex(vertex).position.map(f64::from))
}

pub(crate) fn middle(corners: [Point; 3]) -> Point {
    [0, 1, 2].map(|axis| corners.iter().map(|corner| corner[axis] / 3.0).sum())
}

/// For each material: its area, and the integrals over it of the normal, the position and the texture coordinates.
fn integrals(mesh: &Mesh, scale: Point) -> Vec<[f64; 8]> {
    let mut sums = vec![[0.0; 8]; mesh.materials().len()];
    for (triangle, vertices) in (0..).zip(mesh.triangles()) {
        let corners = corners(mesh, triangle).map(|corner| [0, 1, 2].map(|axis| corner[axis] * scale[axis]));
        let (normal, [x, y, z]) = (normal(corners), middle(corners));
        let (area, u) =
            (dot(normal, normal).sqrt(), vertices.iter().map(|&v| f64::from(mesh.vertex(v).uv[0])).sum::<f64>());
        let terms = [area, normal[0], normal[1], normal[2], area * x, area * y, area * z, area * u];
        let sums = &mut sums[mesh.face_material(mesh.triangle_face(triangle)) as usize];
        sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
    }
    sums
}

fn lies_on(point: Point, [a, b, c]: [Point; 3]) -> bool {
    let up = normal([a, b, c]);
    let margin = 1e-4 * dot(up, up).sqrt();
    margin > 0.0
        && dot(minus(point, a), up).abs() <= margin
        && [[point, b, c], [a, point, c], [a, b, point]].iter().all(|&part| dot(normal(part), up) >= -margin)
}

/// 1 inside a closed mesh and 0 outside, from the solid angles of its triangles.
fn winding(mesh: &Mesh, point: Point) -> f64 {
    let angle = |triangle| {
        let [a, b, c] = corners(mesh, triangle).map(|corner| minus(corner, point));
        let [la, lb, lc] = [a, b, c].map(|v| dot(v, v).sqrt());
        dot(a, normal([[0.0; 3], b, c])).atan2(la * lb * lc + dot(a, b) * lc + dot(b, c) * la + dot(c, a) * lb)
    };
    (0..mesh.triangles().len() as u32).map(angle).sum::<f64>() / std::f64::consts::TAU
}

/// Random triangles, bent quads and stars on shared vertices: open, non-manifold and in many parts.
fn soup(seed: u64, faces: usize) -> Mesh {
    let (mut builder, mut stream) = (MeshBuilder::default(), Stream::new(seed));
    let materials = [0, 1, 2].map(|_| builder.add_material(Material::default()));
    let vertex = |at: [f32; 3]| Vertex::at(at).uv([at[0] + at[1], at[2]]);
    let shared = [(); 12].map(|()| builder.add_vertex(vertex([(); 3].map(|()| stream.between(-8, 8) as f32 / 8.0))));
    for face in 0..faces {
        let corners: Vec<_> = if face % 5 == 0 {
            let (count, z) = (stream.between(4, 9), stream.between(-8, 8) as f32 / 8.0);
            let point = |index| {
                let (angle, radius) =
                    (index as f32 / count as f32 * std::f32::consts::TAU, stream.between(1, 9) as f32 / 9.0);
                builder.add_vertex(vertex([radius * angle.cos(), radius * angle.sin(), z]))
            };
            (0..count).map(point).collect()
        } else {
            let first = stream.between(0, 11) as usize;
            (0..stream.between(3, 4) as usize).map(|index| shared[(first + index) % 12]).collect()
        };
        builder.add_face(&corners, materials[face % 3]);
    }
    builder.build().unwrap()
}

/// A closed ball with deep dents and thin spikes.
fn lumpy_ball(seed: u64) -> Mesh {
    let ball = Mesh::sphere(1.0, 10).unwrap();
    let lumpy = |vertex: Vertex| {
        let key = vertex.position.iter().fold(0, |key, value| key * 1009 + (value * 100.0 + 200.5) as u64);
        let height = Stream::new(seed).branch(key).between(15, 100) as f32 / 100.0;
        vertex.position.map(|value| value * height)
    };
    ball.posed(&ball.vertices().map(lumpy).collect::<Vec<_>>(), None).unwrap()
}

fn triangle_box() -> Mesh {
    let cube = Mesh::cuboid([1.0; 3]).unwrap();
    Mesh::from_triangles(&cube.vertices().map(|vertex| vertex.position).collect::<Vec<_>>(), cube.triangles()).unwrap()
}

fn thin(mesh: &Mesh, cut: Cut) -> Fracture {
    Fracture::new(mesh, &CutDef::default().cut(cut).thickness(0.0)).unwrap()
}

pub(crate) fn is_closed(mesh: &Mesh, piece: &Piece) -> bool {
    let mut edges = HashMap::new();
    for triangle in piece.triangles() {
        let [a, b, c] = corners(mesh, triangle).map(|corner| corner.map(f64::to_bits));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *edges.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
        }
    }
    edges.values().all(|&excess| excess == 0)
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(128))]

    #[test]
    fn thin_pieces_add_up_to_the_model(
        seed: u64, faces in 1..30usize, cut in prop::sample::select(&CUTS[..]), pieces in 1..400u32,
        scale in [-3.0..3.0f64, -3.0..3.0f64, -3.0..3.0f64], struck: [i8; 3],
    ) {
        let mesh = soup(seed, faces);
        let def = CutDef::default().cut(cut).pieces(pieces).thickness(0.0).seed(seed).struck(struck.map(|v| f32::from(v) / 64.0));
        let fracture = Fracture::new(&mesh, &def).unwrap();
        prop_assert!(fracture.pieces().len() <= pieces as usize && !fracture.is_thick());
        prop_assert_eq!(fracture.mesh().materials(), mesh.materials());
        for (whole, parts) in integrals(&mesh, scale).iter().zip(integrals(fracture.mesh(), scale)) {
            prop_assert!(whole.iter().zip(parts).all(|(a, b)| (a - b).abs() <= 2e-4 * (1.0 + whole[0])), "{whole:?} {parts:?}");
        }
        let mut next = 0;
        for piece in fracture.pieces() {
            prop_assert_eq!(std::mem::replace(&mut next, piece.triangles().end), piece.triangles().start);
            for triangle in piece.triangles() {
                let sources = || piece.faces().iter().flat_map(|&face| mesh.face_triangles(face)).map(|index| corners(&mesh, index));
                let [a, b, c] = corners(fracture.mesh(), triangle);
                let on_source = |point| sources().any(|source| lies_on(point, source));
                let area = normal([a, b, c]);
                prop_assert!(dot(area, area) < 1e-12 || [a, b, c, middle([a, b, c])].into_iter().all(on_source));
            }
        }
        prop_assert_eq!(next as usize, fracture.mesh().triangles().len());
    }

    #[test]
    fn thick_pieces_of_any_mesh_are_closed(seed: u64, faces in 1..12usize, cut in prop::sample::select(&CUTS[..]), pieces in 1..99u32) {
        let fracture = Fracture::new(&soup(seed, faces), &CutDef::default().cut(cut).pieces(pieces).seed(seed)).unwrap();
        let first_inside = |piece: &Piece| piece.surface_triangles().end;
        for piece in fracture.pieces() {
            // Where two faces lie back to back there is no room behind them, and they stay bare.
            let bare = fracture.mesh().materials()[..3].iter().any(|material| material.double_sided);
            prop_assert!(bare || first_inside(piece) == piece.triangles().end || is_closed(fracture.mesh(), piece));
        }
    }
}

#[test]
fn backs_and_rims_close_each_piece_and_stay_inside_the_model() {
    let plate = Mesh::cuboid([2.0, 0.01, 1.0]).unwrap();
    let models = [plate, triangle_box(), Mesh::dodecahedron(1.0).unwrap()].into_iter().chain((0..6).map(lumpy_ball));
    for (mesh, seed) in models.zip(0..) {
        for (cut, thickness) in CUTS.into_iter().zip([None, Some(0.1), None, Some(5.0)]) {
            let mut def = CutDef::default().cut(cut).seed(seed).pieces(if cut == Cut::Fan { 400 } else { 100 });
            def.thickness = thickness;
            let fracture = Fracture::new(&mesh, &def).unwrap();
            for piece in fracture.pieces() {
                assert!(is_closed(fracture.mesh(), piece), "{cut:?} of model {seed}");
                for triangle in piece.surface_triangles().end..piece.triangles().end {
                    let point = middle(corners(fracture.mesh(), triangle));
                    assert!(winding(&mesh, point) > 0.4, "{cut:?} of model {seed} pokes out at {point:?}");
                }
            }
        }
    }
}

#[test]
fn a_wall_is_as_thick_as_was_asked() {
    let def = CutDef::default().thickness(0.1).inside([9, 8, 7]);
    let fracture = Fracture::new(&triangle_box(), &def).unwrap();
    let volume =
        |triangle| dot(corners(fracture.mesh(), triangle)[0], normal(corners(fracture.mesh(), triangle))) / 6.0;
    let total: f64 = (0..fracture.mesh().triangles().len() as u32).map(volume).sum();
    assert!((total - (1.0 - 0.8f64.powi(3))).abs() < 0.01, "{total}");
    assert_eq!(fracture.mesh().materials()[1].colour, [9, 8, 7, 255]);
}

#[test]
fn cut_out_cards_get_no_back() {
    let texture = |alpha| Texture::new(2, 1, vec![0, 200, 0, 255, 0, 200, 0, alpha]).unwrap();
    let is_thick = |alpha| {
        let material = Material::default().texture(texture(alpha)).blend(Blend::Mask);
        Fracture::new(
            &Mesh::cuboid([1.0; 3]).unwrap().with_material(0, material).unwrap(),
            &CutDef::default().cut(Cut::Chunks),
        )
        .unwrap()
        .is_thick()
    };
    assert_eq!([is_thick(0), is_thick(255)], [false, true]);
}

#[test]
fn chunks_come_in_the_number_asked_for_at_any_scale() {
    for (pieces, size) in [(1, 1.0), (2, 1e-9), (3, 1e9), (17, 0.3), (200, 7.0), (5000, 1.0)] {
        for mesh in [triangle_box(), Mesh::sphere(size, 32).unwrap()] {
            let fracture = Fracture::new(&mesh, &CutDef::default().cut(Cut::Chunks).pieces(pieces)).unwrap();
            assert_eq!(fracture.pieces().len(), pieces as usize);
        }
    }
}

#[test]
fn chunks_are_smaller_near_the_point_struck() {
    let def = CutDef::default().cut(Cut::Chunks).pieces(100).struck([1.0, 0.0, 0.0]);
    let fracture = Fracture::new(&Mesh::sphere(1.0, 24).unwrap(), &def).unwrap();
    let mean_area = |side: f32| {
        let areas: Vec<_> =
            fracture.pieces().iter().filter(|piece| piece.centre()[0] * side > 0.5).map(Piece::area).collect();
        areas.iter().sum::<f64>() / areas.len() as f64
    };
    assert!(mean_area(1.0) * 2.0 < mean_area(-1.0));
}

#[test]
fn a_small_part_far_from_the_rest_is_a_piece_by_itself() {
    let cube = triangle_box();
    let mut positions: Vec<_> = cube.vertices().map(|vertex| vertex.position).collect();
    positions.extend([[3.0, 0.0, 0.0], [3.01, 0.0, 0.0], [3.0, 0.01, 0.0]]);
    let mesh = Mesh::from_triangles(&positions, &[cube.triangles(), &[[24, 25, 26]]].concat()).unwrap();
    let fracture = Fracture::new(&mesh, &CutDef::default().pieces(10)).unwrap();
    assert!(fracture.pieces().iter().any(|piece| piece.faces() == [12]));
}

#[test]
fn without_a_budget_separate_parts_do_not_share_a_piece() {
    let corners = |index: u32| {
        [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]
            .map(|[x, y]| [x + 3.0 * (index % 10) as f32, y + 3.0 * (index / 10) as f32, 0.0])
    };
    let triangles: Vec<_> = (0..100).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect();
    let mesh = Mesh::from_triangles(&(0..100).flat_map(corners).collect::<Vec<_>>(), &triangles).unwrap();
    assert!(Fracture::new(&mesh, &CutDef::default()).unwrap().pieces().iter().all(|piece| piece.faces().len() == 1));
    assert_eq!(Fracture::new(&mesh, &CutDef::default().pieces(30)).unwrap().pieces().len(), 30);
}

#[test]
fn a_fan_has_a_triangle_for_each_edge_and_knows_its_face() {
    for (mesh, edges) in [(Mesh::cuboid([1.0, 2.0, 3.0]).unwrap(), 4), (Mesh::dodecahedron(1.0).unwrap(), 5)] {
        let fracture = thin(&mesh, Cut::Fan);
        assert_eq!(fracture.pieces().len() as u32, [24, 60][edges as usize - 4]);
        assert!(
            (0..)
                .zip(fracture.pieces())
                .all(|(index, piece)| piece.faces() == [index / edges] && piece.triangles().len() == 1)
        );
        assert!((winding(&mesh, [0.0; 3]) - 1.0).abs() < 1e-6);
    }
}

#[test]
fn the_fan_of_a_concave_face_does_not_spill() {
    let ell = vec![[0, 0], [5, 0], [5, 1], [1, 1], [1, 5], [0, 5]];
    let horseshoe = vec![[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]];
    for (outline, area) in [(ell, 9.0), (horseshoe, 7.0)] {
        let mesh = Mesh::polygon(&outline.iter().map(|&[x, y]| [x as f32, y as f32, 0.0]).collect::<Vec<_>>()).unwrap();
        assert!((thin(&mesh, Cut::Fan).mesh().area() - area).abs() < 1e-5);
    }
}

#[test]
fn quartering_stops_at_the_size_or_the_budget() {
    let cube = Mesh::cuboid([1.0; 3]).unwrap();
    let count = |size, budget| {
        Fracture::new(&cube, &CutDef::default().cut(Cut::Quarter).size(size).pieces(budget)).unwrap().pieces().len()
    };
    assert_eq!([count(1.0, 999), count(0.5, 999), count(0.4, 999), count(0.0, 95), count(0.1, 5)], [6, 24, 96, 24, 5]);
}

#[test]
fn bad_settings_are_refused() {
    let def = CutDef::default;
    let bad = [
        def().pieces(0),
        def().pieces(u32::MAX),
        def().thickness(-1.0),
        def().thickness(f32::NAN),
        def().struck([f32::NAN; 3]),
    ];
    assert!(bad.iter().all(|def| Fracture::new(&triangle_box(), def).is_err()));
    let line = Mesh::from_triangles(&[[0.0; 3], [1.0; 3], [2.0; 3]], &[[0, 1, 2]]).unwrap();
    assert!(Fracture::new(&line, &def()).is_err());
    assert!(triangle_box().posed(&[[0.0; 3]], None).is_err() && Mesh::domino(1.0, [0, 10]).is_err());
}

/// Sections of so many right triangles with legs of `leg` units. A packet's corners are 0, x and y.
fn console_model(sections: &[(Section, u32)], leg: f32) -> Mesh {
    let mut builder = MeshBuilder::default();
    let material = builder.add_material(Material::default());
    let corners = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0]]
        .map(|[u, v]| builder.add_vertex(Vertex::at([u * leg, v * leg, 0.0]).uv([u, v])));
    for &(kind, faces) in sections {
        builder.begin_section(kind);
        (0..faces).for_each(|_| builder.add_face(&corners, material));
    }
    builder.build().unwrap()
}

#[test]
fn classic_shattering_takes_32_faces_of_each_section_until_another_kind() {
    use Section::{FlatTextured, Other};
    let faces = |sections: &[_]| -> Vec<_> {
        Fracture::classic(&console_model(sections, 100.0), Some(100), 999)
            .unwrap()
            .pieces()
            .iter()
            .map(|piece| piece.faces()[0])
            .collect()
    };
    assert_eq!(
        faces(&[(FlatTextured, 40), (FlatTextured, 2), (Other, 1), (FlatTextured, 5)]),
        (0..32).chain(40..42).collect::<Vec<_>>()
    );
    assert_eq!(faces(&[(Other, 1), (FlatTextured, 5)]), []);
}

#[test]
fn classic_shattering_quarters_depth_first_with_the_middle_last() {
    let model = |leg| console_model(&[(Section::FlatTextured, 1)], leg);
    let centres = |leg, radius, most| -> Vec<_> {
        let fracture = Fracture::classic(&model(leg), Some(radius), most).unwrap();
        fracture.pieces().iter().map(|piece| [piece.centre()[0], piece.centre()[1]]).collect()
    };
    assert_eq!(centres(1200.0, 5000, 10), [[200.0, 200.0], [800.0, 200.0], [200.0, 800.0], [400.0, 400.0]]);
    assert_eq!(
        centres(1200.0, 300, 5),
        [[100.0, 100.0], [400.0, 100.0], [100.0, 400.0], [200.0, 200.0], [700.0, 100.0]]
    );
    assert_eq!((centres(1024.0, 5000, 10).len(), centres(32_767.0, 0, 10).len()), (1, 10));
    let halved = Fracture::classic(&model(1200.0), None, 1).unwrap();
    assert_eq!(
        halved.mesh().vertices().map(|vertex| vertex.uv).collect::<Vec<_>>(),
        [[0.0, 0.0], [0.0, 0.5], [0.5, 0.0]]
    );
}

#[test]
fn classic_shattering_takes_a_quad_in_the_order_of_its_packet() {
    let mut builder = MeshBuilder::default();
    let material = builder.add_material(Material::default());
    let packet = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]
        .map(|[x, y]| builder.add_vertex(Vertex::at([x * 2048.0, y * 2048.0, 0.0])));
    builder.begin_section(Section::FlatTextured);
    builder.add_face(&[1, 0, 2, 3].map(|corner| packet[corner]), material);
    let quad = builder.build().unwrap();
    let centres = |radius| -> Vec<_> {
        let fracture = Fracture::classic(&quad, Some(radius), 5).unwrap();
        fracture.pieces().iter().map(|piece| [0, 1].map(|axis| piece.centre()[axis] as i32)).collect()
    };
    assert_eq!(centres(1024), [[512, 512], [1536, 512], [512, 1536], [1536, 1536]]);
    assert_eq!(centres(512), [[256, 256], [768, 256], [256, 768], [768, 768], [1280, 256]]);
}

#[test]
fn classic_shattering_gives_pieces_for_an_ordinary_model() {
    for size in [0.5, 1024.0] {
        let fracture = Fracture::classic(&Mesh::cuboid([size; 3]).unwrap(), None, 10).unwrap();
        assert_eq!(fracture.pieces().len(), if size < 1.0 { 6 } else { 10 });
        assert!(
            fracture
                .pieces()
                .iter()
                .all(|piece| piece.area() > 0.0 && piece.centre().iter().all(|value| value.fract() == 0.0))
        );
    }
}
