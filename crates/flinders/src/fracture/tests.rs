//! What only the crate can see: bodies, recipes and budgets.

use alloc::vec::Vec;

use flinders_math::{ONE, Vector};

use super::*;

fn models() -> [Mesh; 4] {
    [Mesh::cuboid([1.0, 2.0, 0.5]), Mesh::sphere(3.0, 96), Mesh::dodecahedron(0.01), Mesh::domino(1.0, [3, 6])]
        .map(Result::unwrap)
}

fn assert_lies_steadily(body: &RestShape, points: &[Vector]) {
    let radius = i64::from(body.radius);
    let points: Vec<_> = points.iter().map(|&point| point - body.centre.into()).collect();
    assert!(points.iter().all(|point| point.length() <= radius));
    for rest in body.rests {
        let (down, depth) = (Vector::from(rest.down), i64::from(rest.depth));
        assert!((down.length() - ONE).abs() < 16);
        assert_eq!(points.iter().map(|point| point.along(down)).max().unwrap().max(0), depth);
        // Whichever way it is pushed, a point on the ground lies beyond the centre on that side.
        let touching: Vec<_> = points.iter().filter(|point| point.along(down) >= depth - radius / 200).collect();
        let mut stream = flinders_math::Stream::new(1);
        for _ in 0..64 {
            let push = stream.direction().cross(down).try_normalize().unwrap();
            assert!(touching.iter().any(|point| point.along(push) > 0), "{body:?} tips over");
        }
    }
}

#[test]
fn every_piece_rests_on_a_face_that_is_under_its_centre() {
    for (mesh, seed) in models().iter().zip(0..) {
        for (pieces, thickness) in [(2, None), (7, Some(0.0)), (60, None), (300, Some(0.0))] {
            let fracture =
                Fracture::new(mesh, &CutDef { thickness, ..CutDef::default().pieces(pieces).seed(seed) }).unwrap();
            for piece in fracture.pieces() {
                let corners =
                    |index| geometry::triangle_at(fracture.mesh(), fracture.mesh().triangles()[index as usize]);
                assert_lies_steadily(&piece.body, &piece.triangles().flat_map(corners).collect::<Vec<_>>());
            }
        }
    }
}

#[test]
fn a_brick_rests_on_its_two_broadest_faces() {
    let mesh = Mesh::cuboid([4.0, 1.0, 2.0]).unwrap();
    let body = RestShape::of_mesh(&mesh);
    let mut downs = body.rests.map(|rest| rest.down);
    downs.sort_unstable();
    assert_eq!(downs, [[0, -ONE as i32, 0], [0, ONE as i32, 0]]);
    assert_eq!(body.rests.map(|rest| f64::from(rest.depth) * mesh.step()), [0.5; 2]);
}

#[test]
fn a_recipe_makes_the_same_cut_again() {
    for mesh in models() {
        let first = Fracture::new(&mesh, &CutDef::default().struck([1.0, 0.0, 0.0]).seed(9)).unwrap();
        let again = Fracture::from_recipe(&mesh, first.recipe(), first.makeup().clone()).unwrap();
        assert_eq!((first.key(), first.mesh()), (again.key(), again.mesh()));
        assert_ne!(first.key(), Fracture::new(&mesh, &CutDef::default()).unwrap().key());
    }
}

#[test]
fn a_coarser_cut_fits_and_loses_nothing() {
    let cube = Mesh::cuboid([1.0; 3]).unwrap();
    for cut in [Cut::Fan, Cut::Quarter, Cut::Chunks] {
        for budget in [1, 5, 23] {
            let coarser = Fracture::new(&cube, &CutDef::default().cut(cut)).unwrap().coarser(budget);
            assert!(coarser.pieces().len() <= budget as usize);
            assert!((coarser.pieces().iter().map(Piece::area).sum::<f64>() - 6.0).abs() < 1e-6);
        }
    }
}
