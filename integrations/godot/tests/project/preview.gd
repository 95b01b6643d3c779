@tool
extends Node3D
## Run in the editor: the preview spreads the pieces, goes away again, and is not saved.


func _ready() -> void:
	if "--test-preview" not in OS.get_cmdline_user_args():
		return
	var crate: FlindersBreakable = $Crate
	var widths: Array[int] = []
	var saved: PackedScene = PackedScene.new()
	for spread: float in [0.0, 0.8, 0.0]:
		crate.preview = spread
		for _wait: int in 10:
			await get_tree().create_timer(0.2).timeout
		widths.append(_magenta_width())
		if spread > 0:
			saved.pack(self)
			get_tree().root.get_texture().get_image().save_png(
				OS.get_environment("SHOTS").path_join("editor.png")
			)
	var is_good: bool = widths[0] > 10 and widths[1] > widths[0] * 1.3 and widths[2] == widths[0]
	is_good = is_good and saved.get_state().get_node_count() == 3 and crate.visible
	var files: EditorFileSystem = EditorInterface.get_resource_filesystem()
	is_good = is_good and files.get_file_type("res://shrapnel.effect.toml") == "Resource"
	print("ok" if is_good else "FAILED", " the editor's preview: ", widths)
	get_tree().quit(0 if is_good else 1)


func _magenta_width() -> int:
	var image: Image = EditorInterface.get_editor_viewport_3d().get_texture().get_image()
	var columns: Array[int] = [image.get_width() / 2]
	for x: int in image.get_width():
		for y: int in image.get_height():
			var color: Color = image.get_pixel(x, y)
			if color.r > 0.8 and color.b > 0.8 and color.g < 0.3:
				columns.append(x)
	return columns.max() - columns.min()
