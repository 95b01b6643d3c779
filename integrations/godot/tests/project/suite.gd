extends Node3D
## What the tests build their scenes from. A node that should report an error is called Refused.

const STILL: Dictionary = {"speed": 0, "lift": 0, "scatter": 0, "spin": 0, "gravity": 0}

var checks: int = 0
var faults: int = 0


func check(is_true: bool, what: Variant = "") -> void:
	checks += 1
	if not is_true:
		faults += 1
		push_error("check %d failed: %s" % [checks, what])


func frames(count: int) -> void:
	for _frame: int in count:
		await get_tree().physics_frame
	await get_tree().process_frame


func steps(world: FlindersWorld, count: int) -> void:
	for _step: int in count:
		world.step()


func manual_world() -> FlindersWorld:
	var world: FlindersWorld = FlindersWorld.new()
	world.auto_step = false
	add_child(world)
	return world


func add_floor() -> StaticBody3D:
	return add_body(WorldBoundaryShape3D.new(), Vector3.ZERO)


func add_body(shape: Shape3D, at: Vector3) -> StaticBody3D:
	var body: StaticBody3D = StaticBody3D.new()
	var holder: CollisionShape3D = CollisionShape3D.new()
	holder.shape = shape
	body.position = at
	body.add_child(holder)
	add_child(body)
	return body


func plain(color: Color) -> StandardMaterial3D:
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.albedo_color = color
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	return material


func box(size: Vector3, material: Material = null) -> MeshInstance3D:
	var mesh: BoxMesh = BoxMesh.new()
	mesh.size = size
	mesh.material = material
	var node: MeshInstance3D = MeshInstance3D.new()
	node.mesh = mesh
	return node


func add_breakable(model: Node3D, at: Vector3, settings: Dictionary = {}) -> FlindersBreakable:
	var node: FlindersBreakable = FlindersBreakable.new()
	node.position = at
	for key: String in settings:
		node.set(key, settings[key])
	node.add_child(model)
	add_child(node)
	return node


func add_wall() -> FlindersBreakable:
	var settings: Dictionary = {"made_of": "brick", "structure": true}
	return add_breakable(box(Vector3(4, 2.5, 0.2)), Vector3(0, 1.25, 0), settings)


## What Godot's own physics finds.
func solid_between(from: Vector3, to: Vector3) -> Dictionary:
	return get_world_3d().direct_space_state.intersect_ray(
		PhysicsRayQueryParameters3D.create(from, to)
	)


## The box around the pixels of a color, in metres, as seen from +z on a screen 8 m high.
func seen(color: Color) -> Rect2:
	var camera: Camera3D = Camera3D.new()
	camera.position.z = 20
	camera.set_orthogonal(8, 1, 40)
	add_child(camera)
	camera.make_current()
	await frames(2)
	await RenderingServer.frame_post_draw
	var image: Image = get_viewport().get_texture().get_image()
	var found: Rect2 = Rect2()
	for y: int in image.get_height():
		for x: int in image.get_width():
			var gap: Color = image.get_pixel(x, y) - color
			if Vector3(gap.r, gap.g, gap.b).length() < 0.2:
				var corner: Vector3 = camera.project_position(Vector2(x, y + 1), 20)
				var pixel: Rect2 = Rect2(corner.x, corner.y, 1 / 30.0, 1 / 30.0)
				found = found.merge(pixel) if found.has_area() else pixel
	camera.queue_free()
	return found


func check_seen(color: Color, expected: Rect2) -> void:
	var found: Rect2 = await seen(color)
	var gaps: Vector2 = (
		(found.position - expected.position).abs() + (found.end - expected.end).abs()
	)
	check(gaps.length() < 0.15, found)
