//! Cuts of generated meshes, measured by arithmetic that the cutter does not use.

mod bad_meshes;
mod measure;
mod patterns;
mod shapes;
