//! The readers and writers, through their public API.

mod track;

mod aseprite_in;
mod bake;
mod baked_materials;
mod determinism;
mod effects_in;
mod fuzz_readers;
mod gltf_in;
mod named_files;
mod obj_in;
mod output_files;
mod pictures_in;
mod reference;
mod samples;
mod scenes;
mod sheets_in;
mod text_in;
mod tmd_in;
mod upright;
