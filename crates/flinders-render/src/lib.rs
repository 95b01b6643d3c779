//! Draws a Flinders draw list on the CPU: textures, depth, light and soft shadows, with no window
//! and no graphics card.
//!
//! ```
//! use flinders::{DrawList, DrawMesh, Mesh, Transform};
//! use flinders_render::{Camera, Floor, Picture, Renderer, Stage};
//!
//! let mesh = Mesh::from_triangles(&[[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]], &[[0, 1, 2]])?;
//! let mut list = DrawList::default();
//! list.meshes.push(DrawMesh::new(&mesh, Transform::IDENTITY));
//!
//! let camera = Camera::new([2.0, 3.0, 6.0], [0.0, 1.0, 0.0]);
//! let stage = Stage::default().floor(Floor::new([0.0; 3], 1.0));
//! let mut picture = Picture::new(320, 200);
//! Renderer::default().render(&mut list, &camera, &stage, &mut picture);
//! assert_eq!(picture.rgba().len(), 320 * 200 * 4);
//! # Ok::<(), flinders::Error>(())
//! ```
//!
//! A [`Film`] draws a whole run as a GIF, an APNG or a sprite sheet.
//!
//! Pictures are made with floats, so unlike the simulation they may differ a little between
//! machines. On one machine they do not depend on the number of threads.

#[macro_use]
mod lanes;

mod backdrop;
mod band;
mod cache;
mod camera;
mod colour;
mod cutaway;
mod encode;
mod enlarge;
mod film;
mod font;
mod framing;
mod geometry;
mod lamps;
mod mips;
mod patches;
mod picture;
mod prepared;
mod project;
mod raster;
mod renderer;
mod shade;
mod shadow;
mod stage;
mod threads;

pub use camera::{Camera, Ray};
pub use encode::{AnimationEncoder, AnimationWriter, EncodedFrame, FilmError, SheetWriter};
pub use film::{Film, Overlay, Shot};
pub use framing::Framing;
pub use picture::Picture;
pub use renderer::{Look, Renderer};
pub use stage::{Floor, Sky, Stage};
