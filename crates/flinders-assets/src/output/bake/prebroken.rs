//! A fracture as a file of pieces in their places, for another engine to move.

use flinders::{DrawMesh, DrawStyle, Fracture, Transform};
use glam::{DVec3, Vec3, Vec4};
use serde_json::json;

use super::document::Document;
use super::shape::NodeGeometry;
use super::{EncodeError, parent};

/// How to write a pre-broken `.glb`: one with no animation, and a node `piece.N` at each piece's centre of mass.
///
/// A node's `extras` give its `substance`, whether it is `solid`, and its `mass`, `volume`, `inertia` and `neighbours`.
///
/// ```
/// use flinders::{CutDef, Fracture, Mesh};
///
/// let fracture = Fracture::new(&Mesh::cuboid([1.0; 3])?, &CutDef::default())?;
/// assert!(flinders_assets::Prebroken::default().hulls(32).to_glb(&fracture)?.starts_with(b"glTF"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Prebroken {
    hull_points: Option<usize>,
    y_down: bool,
    offset: [f64; 3],
}

impl Prebroken {
    /// Gives each piece an unseen child `hull.N`, which is its convex hull with at most so many points.
    #[must_use]
    pub fn hulls(self, most_points: usize) -> Self {
        Self { hull_points: Some(most_points), ..self }
    }

    /// Says that the model has +y down. A parent node then turns it upright.
    #[must_use]
    pub fn y_down(self, y_down: bool) -> Self {
        Self { y_down, ..self }
    }

    /// Has a parent node move everything, such as by a [`Model::offset`](crate::Model::offset).
    #[must_use]
    pub fn offset(self, offset: [f64; 3]) -> Self {
        Self { offset, ..self }
    }

    /// The file.
    pub fn to_glb(&self, fracture: &Fracture) -> Result<Vec<u8>, EncodeError> {
        let mut document = Document::default();
        let style = if fracture.is_thick() { DrawStyle::Solid } else { DrawStyle::TwoSided };
        for (number, piece) in fracture.pieces().iter().enumerate() {
            let draw = DrawMesh::new(fracture.mesh(), Transform::IDENTITY).triangles(piece.triangles()).style(style);
            let pivot = DVec3::from(Vec3::from(piece.centre()));
            let shape = NodeGeometry { pivot, ..NodeGeometry::in_place(&draw) };
            let node = document.add_node(&format!("piece.{number}"), &shape, Vec4::ONE)?;
            let ([[xx, xy, xz], [_, yy, yz], [.., zz]], touching) =
                (fracture.inertia(piece), piece.neighbours().iter());
            let extras = json!({
                "substance": fracture.substance(piece).name,
                "solid": piece.is_solid(),
                "mass": short(piece.mass()),
                "volume": short(piece.volume()),
                "inertia": ([xx, yy, zz, xy, xz, yz].map(short)),
                "neighbours": Vec::from_iter(touching.clone().map(|it| it.piece)),
                "shared_areas": Vec::from_iter(touching.map(|it| short(it.area))),
            });
            document.set_extras(node, extras);
            if let Some(hull) = self.hull_points.map(|most| fracture.hull(piece, most)) {
                document.add_hull(node, &format!("hull.{number}"), &hull);
            }
        }
        document.finish(parent(self.y_down, self.offset))
    }
}

/// To five figures, which keeps the JSON small.
fn short(number: f64) -> f64 {
    format!("{number:.4e}").parse().unwrap_or(number)
}
