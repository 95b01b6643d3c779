@tool
class_name FlindersEffectLoader
extends ResourceFormatLoader
## Makes a [FlindersEffect] of each [code].effect.toml[/code] file. Godot finds it by itself.

const Effect: GDScript = preload("effect.gd")
const ENDING: String = ".effect.toml"


func _get_recognized_extensions() -> PackedStringArray:
	return ["toml"]


func _recognize_path(path: String, _type: StringName) -> bool:
	return path.ends_with(ENDING)


func _handles_type(type: StringName) -> bool:
	return type == &"Resource"


func _get_resource_type(path: String) -> String:
	return "Resource" if path.ends_with(ENDING) else ""


func _get_resource_script_class(path: String) -> String:
	return "FlindersEffect" if path.ends_with(ENDING) else ""


func _load(path: String, _original_path: String, _use_sub_threads: bool, _cache: int) -> Variant:
	if not FileAccess.file_exists(path):
		return ERR_FILE_NOT_FOUND
	var effect: Effect = Effect.new()
	effect.source = path
	return effect
