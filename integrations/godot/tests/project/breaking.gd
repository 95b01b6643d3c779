extends "suite.gd"


func test_a_crate_alone_gets_a_world_breaks_and_comes_to_rest() -> void:
	var ground: StaticBody3D = add_floor()
	var crate: FlindersBreakable = add_breakable(box(Vector3.ONE), Vector3.UP, {"pieces": 12})
	var heard: Array[Object] = []
	crate.debris_hit.connect(
		func(_at: Vector3, _normal: Vector3, _speed: float, on: Node) -> void: heard.append(on)
	)
	await frames(2)
	var found: Dictionary = solid_between(Vector3(0, 1, 5), Vector3.UP)
	check(FlindersBreakable.of(found.collider) == crate and FlindersBreakable.of(ground) == null)
	check(crate.shatter() and not crate.shatter() and crate.is_broken() and not crate.visible)
	var world: FlindersWorld = FlindersWorld.of(self)
	steps(world, 400)
	await frames(1)
	check([world.get_flight_count(), world.get_resting_count()] == [12, 12])
	check(ground in heard and solid_between(Vector3(0, 1, 5), Vector3.UP).is_empty())
	crate.mend()
	await frames(1)
	check(crate.visible and not solid_between(Vector3(0, 1, 5), Vector3.UP).is_empty())
	world.clear_debris(0.1)
	steps(world, 10)
	check(world.get_flight_count() == 0)


func test_pieces_are_drawn_where_the_mesh_was_in_its_materials() -> void:
	var shader: ShaderMaterial = ShaderMaterial.new()
	shader.shader = Shader.new()
	shader.shader.code = (
		"shader_type spatial; render_mode unshaded;" + "void fragment() { ALBEDO = vec3(0, 1, 0); }"
	)
	var model: MeshInstance3D = box(Vector3.ONE, plain(Color.RED))
	var lid: MeshInstance3D = box(Vector3(0.5, 1, 0.5), shader)
	lid.position.y = 1
	model.add_child(lid)
	var crate: FlindersBreakable = add_breakable(model, Vector3.RIGHT, {"options": STILL})
	crate.scale = Vector3(-2, 1, 1)
	crate.shatter()
	crate.free()
	await check_seen(Color.RED, Rect2(0, -0.5, 2, 1))
	await check_seen(Color.GREEN, Rect2(0.5, 0.5, 1, 1))


func test_pieces_move_and_show_their_inside_material() -> void:
	var settings: Dictionary = {"inside_material": plain(Color.BLUE), "pieces": 20}
	var world: FlindersWorld = manual_world()
	add_breakable(box(Vector3.ONE, plain(Color.RED)), Vector3.ZERO, settings).shatter()
	await check_seen(Color.RED, Rect2(-0.5, -0.5, 1, 1))
	steps(world, 25)
	check((await seen(Color.BLUE)).size.x > 1.5 and (await seen(Color.RED)).size.x > 1.5)


func test_an_imported_skinned_scene_breaks_in_its_pose() -> void:
	var scene: PackedScene = load("res://limb.gltf")
	var model: Node3D = scene.instantiate()
	var limb: FlindersBreakable = add_breakable(model, Vector3.ZERO, {"options": STILL})
	await frames(1)
	var skeleton: Skeleton3D = model.find_children("", "Skeleton3D")[0]
	skeleton.set_bone_pose_position(1, Vector3(2, 3, 0))
	check(limb.shatter() and FlindersWorld.of(self).get_flight_count() > 2)
	await check_seen(Color.RED, Rect2(-0.5, 0, 3, 3))


func test_a_childless_breakable_breaks_its_parent_at_its_speed() -> void:
	var body: RigidBody3D = RigidBody3D.new()
	var breakable: FlindersBreakable = FlindersBreakable.new()
	breakable.options = STILL.merged({"drag": 0})
	body.linear_velocity = Vector3.RIGHT * 3
	body.add_child(box(Vector3.ONE, plain(Color.RED)))
	body.add_child(breakable)
	var world: FlindersWorld = manual_world()
	add_child(body)
	check(breakable.shatter() and not body.visible and body.collision_layer == 0)
	steps(world, 40)
	await check_seen(Color.RED, Rect2(1.5, -0.5, 1, 1))


func test_a_player_walks_through_a_hole_and_not_through_the_wall() -> void:
	add_floor()
	var wall: FlindersBreakable = add_wall()
	var shares: Array[float] = []
	wall.damaged.connect(shares.append)
	var player: CharacterBody3D = CharacterBody3D.new()
	var holder: CollisionShape3D = CollisionShape3D.new()
	var capsule: CapsuleShape3D = CapsuleShape3D.new()
	capsule.radius = 0.3
	capsule.height = 1.2
	holder.shape = capsule
	player.add_child(holder)
	player.position = Vector3(0, 0.8, 2)
	add_child(player)
	await frames(2)
	check(player.test_move(player.transform, Vector3.FORWARD * 4))
	check(wall.hit(Vector3(0, 0.7, 0.1), Vector3.FORWARD, 1.1))
	await frames(2)
	check(not player.test_move(player.transform, Vector3.FORWARD * 4))
	check(player.test_move(player.transform.translated(Vector3.RIGHT * 1.7), Vector3.FORWARD * 4))
	check(shares.size() > 0 and shares[0] > 0.4 and shares[0] < 0.9, shares)


func test_a_handler_may_break_and_free_things() -> void:
	add_floor()
	var first: FlindersBreakable = add_breakable(box(Vector3.ONE), Vector3.UP, {"pieces": 5})
	var second: FlindersBreakable = add_breakable(box(Vector3.ONE), Vector3.ONE * 3, {"pieces": 7})
	first.broke.connect(second.shatter)
	first.broke.connect(first.queue_free)
	second.broke.connect(second.queue_free)
	var world: FlindersWorld = FlindersWorld.of(self)
	world.debris_hit.connect((func() -> void: world.clear_debris(0.1)).unbind(6))
	first.shatter()
	check(world.get_flight_count() == 12)
	await frames(150)
	check(world.get_flight_count() == 0 and not is_instance_valid(second))


func test_nodes_may_be_freed_between_steps() -> void:
	var world: FlindersWorld = manual_world()
	var body: StaticBody3D = add_body(BoxShape3D.new(), Vector3.ZERO)
	var crate: FlindersBreakable = add_breakable(box(Vector3.ONE), Vector3.UP, {"pieces": 5})
	body.reparent(crate)
	var others: Array[Node] = [add_wall(), add_floor(), FlindersEmitter.new(), body]
	add_child(others[2])
	world.step()
	for other: Node in others:
		other.free()
	add_floor()
	add_child(FlindersEmitter.new())
	world.blast(Vector3.UP)
	check(crate.shatter() and FlindersBreakable.of(add_wall()) != null)
	world.step()


func test_a_script_may_have_its_own_callbacks() -> void:
	var script: GDScript = GDScript.new()
	script.source_code = "extends Node3D\n"
	for callback: String in ["_enter_tree()", "_ready()", "_physics_process(_delta: float)"]:
		script.source_code += "func %s -> void: pass\n" % callback
	script.reload()
	var world: FlindersWorld = FlindersWorld.new()
	world.set_script(script)
	var crate: FlindersBreakable = add_breakable(box(Vector3.ONE), Vector3.ZERO, {"script": script})
	add_child(world)
	await frames(2)
	check(solid_between(Vector3.UP, Vector3.ZERO) and crate.shatter())
	var before: int = world.get_hash()
	await frames(2)
	check(world.get_hash() != before)


func test_a_crate_that_is_the_whole_scene_does_not_hide_its_pieces() -> void:
	var crate: FlindersBreakable = FlindersBreakable.new()
	crate.options = STILL
	crate.add_child(box(Vector3.ONE, plain(Color.RED)))
	get_tree().root.add_child(crate)
	crate.shatter()
	await check_seen(Color.RED, Rect2(-0.5, -0.5, 1, 1))
	crate.free()
	FlindersWorld.of(self).free()


func test_what_is_wrong_stays_whole() -> void:
	for settings: Dictionary in [{"made_of": "cheese"}, {"options": {"peices": 3}}]:
		settings["name"] = "Refused"
		var crate: FlindersBreakable = add_breakable(box(Vector3.ONE), Vector3.ZERO, settings)
		check(not crate.shatter() and crate.visible)
		crate.free()
	check(not add_breakable(Node3D.new(), Vector3.ZERO, {"name": "Refused"}).shatter())
