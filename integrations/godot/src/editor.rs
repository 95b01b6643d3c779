//! Effects' files in the editor, and in an exported game.

use std::collections::BTreeSet;

use godot::classes::{EditorExportPlugin, EditorFileSystemDirectory, EditorInterface, EditorPlugin, FileAccess};
use godot::classes::{IEditorExportPlugin, IEditorPlugin};
use godot::prelude::*;

use crate::effects::files_of;

/// The path of each effect's file, with the type that the editor takes it for.
fn effects_in(folder: Option<Gd<EditorFileSystemDirectory>>) -> Vec<(GString, StringName)> {
    let Some(folder) = folder else { return Vec::new() };
    let own = (0..folder.get_file_count()).map(|index| (folder.get_file_path(index), folder.get_file_type(index)));
    let below = (0..folder.get_subdir_count()).flat_map(|index| effects_in(folder.get_subdir(index)));
    own.filter(|(path, _)| path.ends_with(".effect.toml")).chain(below).collect()
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct FlindersEditor {
    exporter: Option<Gd<FlindersExporter>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for FlindersEditor {
    fn enter_tree(&mut self) {
        let exporter = self.exporter.insert(FlindersExporter::new_gd()).clone();
        self.base_mut().add_export_plugin(&exporter);
    }

    fn exit_tree(&mut self) {
        self.exporter.take().inspect(|exporter| self.base_mut().remove_export_plugin(exporter));
    }

    /// A project's first scan comes before its scripts' loaders, and takes these for plain text ever after.
    fn process(&mut self, _: f64) {
        let files = EditorInterface::singleton().get_resource_filesystem();
        let Some(mut files) = files.filter(|files| !files.is_scanning()) else { return };
        self.base_mut().set_process(false);
        for (path, _) in effects_in(files.get_filesystem()).into_iter().filter(|(_, kind)| *kind != "Resource") {
            files.update_file(&path);
        }
    }
}

/// Godot would leave out what it does not know, and have only imported forms of pictures and models.
#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorExportPlugin)]
struct FlindersExporter {
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for FlindersExporter {
    fn get_name(&self) -> GString {
        "Flinders".into()
    }

    fn customize_resource(&mut self, _: Gd<Resource>, _: GString) -> Option<Gd<Resource>> {
        None
    }

    fn customize_scene(&mut self, _: Gd<Node>, _: GString) -> Option<Gd<Node>> {
        None
    }

    fn get_customization_configuration_hash(&self) -> u64 {
        0
    }

    fn export_begin(&mut self, _features: PackedStringArray, _is_debug: bool, _path: GString, _flags: u32) {
        let root = EditorInterface::singleton().get_resource_filesystem().and_then(|files| files.get_filesystem());
        let wanted = effects_in(root).into_iter().flat_map(|(path, _)| files_of(&path.to_string()));
        for path in BTreeSet::from_iter(wanted).into_iter().filter(|path| FileAccess::file_exists(path)) {
            self.base_mut().add_file(&path, &FileAccess::get_file_as_bytes(&path), false);
        }
    }
}
