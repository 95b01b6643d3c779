//! Solid pieces and substances. `flinders-solid` has the tests of the geometry on bad meshes.

use flinders::*;

use crate::cut::{corners, dot, is_closed, middle, normal};

fn block(size: [f32; 3]) -> Mesh {
    Mesh::cuboid(size).unwrap()
}

fn of(mesh: &Mesh, word: &str) -> Fracture {
    Fracture::new(mesh, &CutDef::default().made_of(Substance::named(word).unwrap())).unwrap()
}

fn total(fracture: &Fracture, measure: impl Fn(&Piece) -> f64) -> f64 {
    fracture.pieces().iter().map(measure).sum()
}

/// One mesh of several, each moved and in a material of its own.
fn joined(parts: &[(Mesh, [f32; 3], Material)]) -> Mesh {
    let mut builder = MeshBuilder::default();
    for (mesh, offset, material) in parts {
        let material = builder.add_material(material.clone());
        let moved = |vertex: Vertex| Vertex::at([0, 1, 2].map(|axis| vertex.position[axis] + offset[axis]));
        let numbers: Vec<_> = mesh.vertices().map(|vertex| builder.add_vertex(moved(vertex))).collect();
        mesh.triangles().iter().for_each(|it| builder.add_face(&it.map(|vertex| numbers[vertex as usize]), material));
    }
    builder.build().unwrap()
}

#[test]
fn every_substance_fills_a_block_with_few_closed_pieces() {
    let mesh = block([1.0, 2.0, 0.5]);
    for name in Substance::NAMES {
        let fracture = of(&mesh, &format!("solid {name}"));
        assert!(fracture.pieces().iter().all(|piece| piece.is_solid() && is_closed(fracture.mesh(), piece)), "{name}");
        assert!(
            (total(&fracture, Piece::volume) - 1.0).abs() < 1e-4 && (total(&fracture, Piece::area) - 7.0).abs() < 1e-3
        );
        assert!((total(&fracture, Piece::mass) / f64::from(fracture.substances()[0].density) - 1.0).abs() < 1e-4);
        assert!(fracture.mesh().triangles().len() <= 24 + 60 * fracture.pieces().len(), "{name}");
    }
}

#[test]
fn the_rounding_of_a_tiled_texture_adds_no_triangles_but_a_fold_in_it_does() {
    // A block with a corner in the middle of each triangle, which is off by some of the texture's 60 repeats.
    let triangles = |error: f32| {
        let (mut builder, mesh) = (MeshBuilder::default(), block([1.0; 3]));
        let material = builder.add_material(Material::default());
        for corners in mesh.triangles().iter().map(|it| it.map(|vertex| mesh.vertex(vertex).position)) {
            let [a, b, c] = corners;
            let middle = [0, 1, 2].map(|axis| (a[axis] + b[axis] + c[axis]) / 3.0);
            let [a, b, c, middle] = [(a, 0.0), (b, 0.0), (c, 0.0), (middle, error)].map(|([x, y, z], error)| {
                let mut vertex = Vertex::at([x, y, z]);
                vertex.uv = [60.0 * (x + 0.5 * y) + error, 60.0 * (z - 0.5 * y + 0.3 * x)];
                builder.add_vertex(vertex)
            });
            [[a, b, middle], [b, c, middle], [c, a, middle]].iter().for_each(|face| builder.add_face(face, material));
        }
        Fracture::new(&builder.build().unwrap(), &CutDef::default()).unwrap().mesh().triangles().len()
    };
    assert_eq!(triangles(0.005), triangles(0.0));
    assert!(triangles(0.3) > triangles(0.0) + 200, "{} and {}", triangles(0.3), triangles(0.0));
}

#[test]
fn any_pattern_can_be_hollow() {
    for name in Substance::NAMES {
        let def = CutDef::default().made_of(Substance::named(name).unwrap()).thickness(10.0).units_per_metre(100.0);
        let fracture = Fracture::new(&block([100.0; 3]), &def).unwrap();
        let cubic_metres = total(&fracture, Piece::mass) / f64::from(fracture.substances()[0].density);
        assert!((cubic_metres - (1.0 - 0.8f64.powi(3))).abs() < 0.005, "{name}: {cubic_metres}");
    }
}

#[test]
fn the_pieces_inertias_add_up_to_the_blocks() {
    let (fracture, mut sum) = (of(&block([1.0, 2.0, 3.0]), "stone"), [[0.0; 3]; 3]);
    for piece in fracture.pieces() {
        let (own, at) = (fracture.inertia(piece), piece.centre().map(f64::from));
        for (i, j) in (0..9).map(|index| (index / 3, index % 3)) {
            sum[i][j] += own[i][j] + piece.mass() * (f64::from(i == j) * dot(at, at) - at[i] * at[j]);
        }
    }
    for (i, j) in (0..9).map(|index| (index / 3, index % 3)) {
        let expected = f64::from(i == j) * 2600.0 * 6.0 / 12.0 * [13.0, 10.0, 5.0][i];
        assert!((sum[i][j] - expected).abs() < 1.0, "{sum:?}");
    }
}

#[test]
fn the_hull_of_a_convex_piece_has_its_volume() {
    let fracture = of(&block([1.0; 3]), "stone");
    for piece in fracture.pieces() {
        let hull = fracture.hull(piece, 255);
        let faces = hull.triangles.iter().map(|corners| corners.map(|at| hull.points[at as usize].map(f64::from)));
        let volume: f64 = faces.map(|face| dot(face[0], normal(face)) / 6.0).sum();
        assert!((volume / piece.volume() - 1.0).abs() < 0.01 && fracture.hull(piece, 6).points.len() <= 6);
    }
}

#[test]
fn both_sides_of_a_crack_agree_on_its_area_and_its_texture() {
    let fracture = of(&block([2.0, 0.3, 0.2]), "wood");
    let (mesh, pieces) = (fracture.mesh(), fracture.pieces());
    for (piece, number) in pieces.iter().zip(0..) {
        assert!(!piece.neighbours().is_empty());
        for neighbour in piece.neighbours() {
            let triangles = |of: &Piece, toward: u32| {
                Vec::from_iter(
                    of.cracks().iter().filter(|it| it.neighbour == toward).flat_map(|it| it.triangles.clone()),
                )
            };
            let (own, others) =
                (triangles(piece, neighbour.piece), triangles(&pieces[neighbour.piece as usize], number));
            // The integrals of 1, u and v.
            let integrals = |triangles: &[u32]| {
                triangles.iter().fold([0.0; 3], |sums, &triangle| {
                    let out = normal(corners(mesh, triangle));
                    let uvs = mesh.triangles()[triangle as usize].map(|vertex| mesh.vertex(vertex).uv.map(f64::from));
                    let means = middle(uvs.map(|[u, v]| [1.0, u, v]));
                    [0, 1, 2].map(|at| sums[at] + means[at] * dot(out, out).sqrt() / 2.0)
                })
            };
            assert!(own.iter().all(|&triangle| triangle >= piece.surface_triangles().end));
            assert!((integrals(&own)[0] - neighbour.area).abs() < 1e-5);
            assert!(integrals(&own).iter().zip(integrals(&others)).all(|(a, b)| (a - b).abs() < 1e-4));
        }
    }
}

#[test]
fn the_surface_keeps_its_texture_and_a_mirrored_model_faces_out() {
    let ball = Mesh::sphere(1.0, 12).unwrap();
    let mirrored = Vec::from_iter(ball.vertices().map(|vertex| vertex.position).map(|[x, y, z]| [-x, y, z]));
    for mesh in [ball.posed(&mirrored, None).unwrap(), ball] {
        let fracture = of(&mesh, "stone");
        let cut = fracture.mesh();
        for triangle in fracture.pieces().iter().flat_map(Piece::surface_triangles) {
            for vertex in cut.triangles()[triangle as usize].map(|vertex| cut.vertex(vertex)) {
                let at = vertex.position.map(f64::from);
                assert!(dot(at, vertex.normal.map(f64::from)) > 0.8 && dot(at, normal(corners(cut, triangle))) > -1e-9);
                assert!((f64::from(vertex.uv[1]) - at[1].clamp(-1.0, 1.0).acos() / std::f64::consts::PI).abs() < 0.05);
            }
        }
    }
}

#[test]
fn each_part_breaks_as_it_says_and_a_leaf_stays_a_sheet() {
    let leaf = Mesh::polygon(&[[0.0, 0.0, 0.0], [0.5, 0.0, 0.0], [0.5, 0.5, 0.0], [0.0, 0.5, 0.0]]).unwrap();
    let mesh = joined(&[
        (block([1.0, 0.1, 0.1]), [0.0, -0.55, 0.0], Material::default().made_of("Oak")),
        (block([1.0, 1.0, 0.01]), [0.0; 3], Material::default().colour([200, 220, 255, 90]).blend(Blend::Alpha)),
        (leaf, [0.5, 0.0, 0.0], Material::default()),
    ]);
    let def =
        CutDef::default().substances(vec![Substance::wood().name("oak").density(750.0)]).made_of(Substance::stone());
    let fracture = Fracture::new(&mesh, &def).unwrap();
    let of = |name: &'static str| {
        fracture.pieces().iter().filter(|piece| fracture.substance(piece).name == name).collect::<Vec<_>>()
    };
    assert!((of("oak").into_iter().map(Piece::mass).sum::<f64>() - 7.5).abs() < 0.01);
    assert!((of("glass").into_iter().map(Piece::mass).sum::<f64>() - 25.0).abs() < 0.02);
    assert!((of("stone").into_iter().map(Piece::area).sum::<f64>() - 0.25).abs() < 1e-4);
    assert!(
        of("stone").iter().all(|piece| !piece.is_solid() && !piece.neighbours().is_empty() && piece.faces()[0] >= 24)
    );
    for most in [1, 2, 3, 10] {
        assert!(Fracture::new(&mesh, &def.clone().pieces(most)).unwrap().pieces().len() <= most as usize);
    }
}

#[test]
fn the_inside_takes_a_colour_or_a_material() {
    let inside = |def: CutDef| Fracture::new(&block([1.0; 3]), &def).unwrap().mesh().materials()[1].clone();
    assert_eq!(inside(CutDef::default().made_of(Substance::flesh()).inside([1, 2, 3])).colour, [1, 2, 3, 255]);
    assert_eq!(inside(CutDef::default().inside_material(Material::default().tag(9))), Material::default().tag(9));
    assert_eq!(inside(CutDef::default().cut(Cut::Chunks).inside_material(Material::default().tag(9))).tag, 9);
}

#[test]
fn a_budget_of_triangles_makes_pieces_fewer_and_then_plainer() {
    let (ball, def) = (Mesh::sphere(1.0, 16).unwrap(), CutDef::default().made_of(Substance::pottery()));
    let all = Fracture::new(&ball, &def).unwrap().mesh().triangles().len() as u32;
    let [full, fewer, plainer, bare] = [all, all * 85 / 100, 640, 260].map(|most| {
        let fracture = Fracture::new(&ball, &def.clone().triangles(most)).unwrap();
        assert!(fracture.mesh().triangles().len() <= most as usize);
        assert!((total(&fracture, Piece::area) / ball.area() - 1.0).abs() < 1e-3);
        fracture
    });
    assert!(fewer.pieces().len() < full.pieces().len() && fewer.substances()[0].hollow);
    assert!(!plainer.substances()[0].hollow && !bare.is_thick());
    assert!(matches!(Fracture::new(&ball, &def.triangles(100)), Err(Error::TooMany { count: 224, .. })));
}

#[test]
fn a_plane_slices_solids_and_sheets_in_two() {
    let slice = |mesh: &Mesh, point| {
        Fracture::new(mesh, &CutDef::default().made_of(Substance::stone()).slice([point, [1.0, 0.0, 0.0]]))
    };
    let sheet = Mesh::polygon(&[[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]]).unwrap();
    for mesh in [block([2.0, 1.0, 1.0]), sheet] {
        let halves = slice(&mesh, [0.5, 70.0, 0.0]).unwrap();
        let [one, other] = halves.pieces() else { panic!("{} pieces", halves.pieces().len()) };
        assert!((one.volume().max(other.volume()) / one.volume().min(other.volume()) - 3.0).abs() < 1e-3);
        assert!(slice(&mesh, [1.5, 0.0, 0.0]).is_err());
    }
}

#[test]
fn flesh_parts_at_the_joints_in_its_pose() {
    let ball = Mesh::sphere(1.0, 16).unwrap();
    let skinned = ball.with_joints(&Vec::from_iter(ball.vertices().map(|it| u16::from(it.position[1] > 0.1)))).unwrap();
    let lying = Vec::from_iter(ball.vertices().map(|vertex| vertex.position).map(|[x, y, z]| [3.0 * y, -x, z]));
    let limbs = of(&skinned, "flesh").of_pose(&skinned.posed(&lying, None).unwrap()).unwrap();
    let [one, other] = limbs.pieces() else { panic!("{} pieces", limbs.pieces().len()) };
    assert!((one.centre()[0] - other.centre()[0]).abs() > 2.0 && one.centre()[1].abs() < 0.05);
}

fn thrown(fracture: &Fracture, def: ShatterDef) -> World {
    let mut world = World::default();
    world.add_collider(&ColliderDef::floor(-1.0)).unwrap();
    world.shatter(fracture, &def).unwrap();
    world
}

#[test]
fn a_blow_drives_a_panes_shards_out_behind_it() {
    let pane = of(&block([1.6, 1.2, 0.008]), "glass");
    let turned = Transform::new([0.0; 3], [0.0, 0.5f32.sqrt(), 0.0, 0.5f32.sqrt()], [1.0; 3]);
    for (def, axis, sign) in [
        (ShatterDef::default().struck([0.2, 0.1, 0.004]), 2, -1.0),
        (ShatterDef::default().struck([0.2, 0.1, -0.004]), 2, 1.0),
        (ShatterDef::default().transform(turned).struck([-0.004, 0.0, 0.0]), 0, 1.0),
        (ShatterDef::default().struck([0.2, 0.1, 0.004]).toward([0.0, 0.0, 5.0]), 2, 1.0),
    ] {
        assert!(thrown(&pane, def).flights().all(|flight| flight.velocity()[axis] * sign > 0.0));
    }
}

#[test]
fn a_substance_sets_the_sounds_the_dust_and_the_bounce() {
    let rubber = Substance::stone().bounce(0.9.into()).break_sound("pop");
    let ball = Fracture::new(&block([0.2; 3]), &CutDef::default().made_of(rubber).pieces(1)).unwrap();
    let dropped = ShatterDef::default().speed(0.0).lift(0.0).scatter(0.0).spin(0.0);
    let watch = |def: ShatterDef| {
        let (mut world, mut list) = (thrown(&ball, def), DrawList::default());
        let (mut cues, mut fastest_rise, mut dusty_steps) = (Vec::new(), 0.0f32, 0);
        for _ in 0..120 {
            world.step();
            world.draw(&mut list);
            cues.extend(
                world.events().filter_map(|it| if let EventKind::Sound(cue) = it.kind { Some(cue) } else { None }),
            );
            fastest_rise = fastest_rise.max(world.flights().next().unwrap().velocity()[1]);
            dusty_steps += list.sprites.len();
        }
        assert!(
            cues[..2] == ["pop".into(), "stone-hit".into()]
                && world.flight_count() == 1
                && (50..=90).contains(&dusty_steps)
        );
        // It lands at 4.2 m/s.
        fastest_rise / 4.2
    };
    assert!((watch(dropped.clone()) - 0.9).abs() < 0.1 && (watch(dropped.bounce(0.3)) - 0.3).abs() < 0.1);
}
