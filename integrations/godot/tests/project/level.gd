extends "suite.gd"


## The height at which debris would meet the level, or NAN.
func height(world: FlindersWorld, x: float, z: float = 0) -> float:
	world.step()
	var found: Dictionary = world.cast_ray(Vector3(x, 9, z), Vector3(x, -9, z))
	return found.position.y if found else NAN


func test_every_shape_is_where_godot_has_it() -> void:
	var hull: ConvexPolygonShape3D = ConvexPolygonShape3D.new()
	hull.points = [Vector3(-1, 0, -1), Vector3(1, 0, -1), Vector3(0, 0, 1), Vector3.UP]
	var terrain: HeightMapShape3D = HeightMapShape3D.new()
	terrain.map_data = [0, 1, 0.5, 0.2]
	var slope: WorldBoundaryShape3D = WorldBoundaryShape3D.new()
	slope.plane = Plane(Vector3(0.6, 0.8, 0), 0.5)
	var shapes: Array[Shape3D] = [hull, terrain, slope, PrismMesh.new().create_trimesh_shape()]
	shapes += [BoxShape3D.new(), SphereShape3D.new(), CapsuleShape3D.new(), CylinderShape3D.new()]
	var world: FlindersWorld = manual_world()
	for shape: Shape3D in shapes:
		var body: StaticBody3D = add_body(shape, Vector3.UP)
		body.rotation = Vector3(0.1, 0.5, 0.2)
		await frames(1)
		var theirs: Vector3 = solid_between(Vector3(0.1, 9, 0.2), Vector3(0.1, -9, 0.2)).position
		check(absf(height(world, 0.1, 0.2) - theirs.y) < 0.02, shape)
		body.free()
	check(is_nan(height(world, 0)))


func test_colliders_follow_their_nodes() -> void:
	var world: FlindersWorld = manual_world()
	var shape: BoxShape3D = BoxShape3D.new()
	var body: StaticBody3D = add_body(shape, Vector3.ZERO)
	check(absf(height(world, 0) - 0.5) < 0.01)
	body.position.y = 1
	check(absf(height(world, 0) - 1.5) < 0.01)
	shape.size.y = 3
	check(absf(height(world, 0) - 2.5) < 0.01)
	body.get_child(0).set("disabled", true)
	check(is_nan(height(world, 0)))


func test_csg_grid_maps_and_bare_meshes_are_met() -> void:
	var world: FlindersWorld = manual_world()
	var csg: CSGBox3D = CSGBox3D.new()
	csg.use_collision = true
	add_child(csg)
	var map: GridMap = GridMap.new()
	map.mesh_library = MeshLibrary.new()
	map.mesh_library.create_item(0)
	map.mesh_library.set_item_mesh(0, BoxMesh.new())
	map.mesh_library.set_item_shapes(0, [BoxShape3D.new(), Transform3D.IDENTITY])
	map.set_cell_item(Vector3i(2, 0, 0), 0)
	add_child(map)
	var bare: FlindersCollider = FlindersCollider.new()
	bare.position.x = -4
	bare.add_child(box(Vector3(1, 4, 1)))
	add_child(bare)
	await frames(2)
	var found: Vector3 = Vector3(height(world, 0), height(world, 5, 1), height(world, -4))
	check(found.distance_to(Vector3(0.5, 1.5, 2)) < 0.01, found)
	map.clear()
	world.refresh_colliders(map)
	check(is_nan(height(world, 5, 1)))


func test_a_piece_can_be_found_and_kicked() -> void:
	var world: FlindersWorld = manual_world()
	add_floor()
	var settings: Dictionary = {"pieces": 1, "options": STILL.merged({"gravity": 1}, true)}
	var crate: FlindersBreakable = add_breakable(box(Vector3.ONE), Vector3.UP * 0.5, settings)
	crate.shatter()
	steps(world, 120)
	var found: Dictionary = world.cast_ray(Vector3.UP * 9, Vector3.ZERO)
	check(found.node == crate and world.get_resting_count() == 1)
	world.apply_impulse(found.piece, Vector3.UP * 20000, Vector3.UP * 0.5)
	steps(world, 10)
	check(height(world, 0) > 1.3)
