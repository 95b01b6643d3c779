extends "suite.gd"

const LAMP: String = """
version = 1
[[layer]]
sprite = "glow"
count = %d
speed = 0
gravity = 0
size = 3
life = 9
colour = "%s"
"""


func write(path: String, text: String) -> void:
	FileAccess.open(path, FileAccess.WRITE).store_string(text)


func add_emitter(effect: FlindersEffect) -> FlindersEmitter:
	var emitter: FlindersEmitter = FlindersEmitter.new()
	emitter.effect = effect
	add_child(emitter)
	return emitter


func test_every_built_in_effect_that_the_inspector_offers_fires() -> void:
	var world: FlindersWorld = manual_world()
	add_floor()
	var properties: Array[Dictionary] = FlindersEffect.new().get_property_list()
	var names: String = properties.back().hint_string
	for preset: String in names.split(","):
		var before: int = world.get_hash()
		world.emit_effect(preset, Vector3.UP)
		check(world.get_hash() != before, preset)


func test_a_file_is_a_resource_that_is_read_again_when_it_is_edited() -> void:
	write("user://lamp.effect.toml", LAMP % [9, "#ff0000"])
	var emitter: FlindersEmitter = add_emitter(load("user://lamp.effect.toml"))
	emitter.position.x = 2
	var found: Rect2 = await seen(Color.RED)
	check(found.get_center().distance_to(Vector2(2, 0)) < 0.1, found)
	write("user://lamp.effect.toml", LAMP % [20, "#00ff00"])
	await frames(40)
	check(FlindersWorld.of(self).get_flight_count() == 29)


func test_a_file_and_its_model_are_exported() -> void:
	var world: FlindersWorld = manual_world()
	world.emit_effect(load("res://shrapnel.effect.toml"), Vector3.UP)
	world.step()
	check(world.get_flight_count() == 3)


func test_an_emitter_finishes_restarts_and_stops() -> void:
	var world: FlindersWorld = manual_world()
	var effect: FlindersEffect = FlindersEffect.new()
	effect.source = "burst"
	var emitter: FlindersEmitter = add_emitter(effect)
	var ends: Array[bool] = []
	emitter.finished.connect(ends.append.bind(true))
	steps(world, 300)
	emitter.restart()
	steps(world, 300)
	check(ends.size() == 2 and not emitter.emitting, ends)
	effect.source = "torch"
	emitter.emitting = true
	steps(world, 600)
	check(ends.size() == 2 and world.get_flight_count() > 0)
	emitter.emitting = false
	steps(world, 600)
	check(world.get_flight_count() == 0)


func test_an_explosion_is_heard_and_holes_a_wall() -> void:
	var world: FlindersWorld = manual_world()
	add_floor()
	add_wall()
	var cues: Array[StringName] = []
	world.sound.connect(func(cue: StringName, _at: Vector3) -> void: cues.append(cue))
	world.emit_effect("explosion", Vector3(0, 1, 0.3))
	steps(world, 30)
	await frames(1)
	check(not cues.is_empty() and solid_between(Vector3(0, 1, 2), Vector3(0, 1, -2)).is_empty())
