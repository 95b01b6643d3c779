extends "suite.gd"

const CORNERS: Array[int] = [0, 6, 4, 0, 2, 6, 1, 7, 3, 1, 5, 7, 0, 5, 1, 0, 4, 5]
const MORE_CORNERS: Array[int] = [2, 7, 6, 2, 3, 7, 0, 3, 2, 0, 1, 3, 4, 7, 5, 4, 6, 7]


## With no normals, as every host has it.
func bare_box(size: Vector3) -> MeshInstance3D:
	var points: PackedVector3Array = []
	for corner: int in 8:
		points.append(size * (Vector3(corner & 1, corner >> 1 & 1, corner >> 2) - Vector3.ONE / 2))
	var arrays: Array = []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = points
	arrays[Mesh.ARRAY_INDEX] = PackedInt32Array(CORNERS + MORE_CORNERS)
	var mesh: ArrayMesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	var node: MeshInstance3D = MeshInstance3D.new()
	node.mesh = mesh
	return node


func test_the_scene_that_every_host_plays_has_the_same_hash() -> void:
	var world: FlindersWorld = manual_world()
	add_floor()
	var bricks: Dictionary = {"made_of": "brick", "structure": true}
	add_breakable(bare_box(Vector3(3, 2, 0.25)), Vector3(0, 1, -2), bricks)
	var stone: Dictionary = {"made_of": "stone", "pieces": 24, "make_collision": false}
	var block: FlindersBreakable = add_breakable(bare_box(Vector3.ONE), Vector3(0, 0.5, 1), stone)
	steps(world, 10)
	block.hit(Vector3(0, 0.5, 1.5), Vector3.ZERO)
	steps(world, 30)
	world.hit(Vector3(0.5, 1.25, -1.875), Vector3(0, 0, -1))
	steps(world, 30)
	world.emit_effect("explosion", Vector3(0, 0.25, 0))
	steps(world, 110)
	var found: String = String.num_uint64(world.get_hash(), 16).lpad(16, "0")
	check(found == FileAccess.get_file_as_string("res://scene.hash").strip_edges(), found)


func test_a_restore_mends_the_scene_and_repeats_no_signal() -> void:
	var world: FlindersWorld = manual_world()
	add_floor()
	var wall: FlindersBreakable = add_wall()
	var crate: FlindersBreakable = add_breakable(box(Vector3.ONE), Vector3(0, 0.5, 2))
	var hits: Array[bool] = []
	world.debris_hit.connect(hits.append.bind(true).unbind(6))
	steps(world, 2)
	var snapshot: FlindersSnapshot = world.save_snapshot()
	var rounds: Array[Array] = []
	for _round: int in 2:
		crate.shatter()
		wall.hit(Vector3(0, 1, 0.1), Vector3.FORWARD)
		steps(world, 60)
		rounds.append([world.get_hash(), hits.size(), wall.visible, crate.is_broken()])
		world.restore_snapshot(snapshot)
		await frames(1)
		check(wall.visible and crate.visible and world.get_flight_count() == 0)
		check(not solid_between(Vector3(0, 1, 1), Vector3(0, 1, -1)).is_empty())
	check(rounds[0] == rounds[1] and not hits.is_empty(), rounds)
