extends RigidBody3D

const REACH: float = 1.8


func _on_body_entered(_body: Node) -> void:
	if is_queued_for_deletion():
		return
	var ball: SphereShape3D = SphereShape3D.new()
	ball.radius = REACH
	var query: PhysicsShapeQueryParameters3D = PhysicsShapeQueryParameters3D.new()
	query.shape = ball
	query.transform = global_transform
	for found: Dictionary in get_world_3d().direct_space_state.intersect_shape(query):
		var breakable: FlindersBreakable = FlindersBreakable.of(found.collider)
		if breakable and not breakable.structure:
			breakable.hit(global_position, breakable.global_position - global_position)
	# The effect's own blast hits the structures, and throws what is loose.
	FlindersWorld.of(self).emit_effect("explosion", global_position)
	queue_free()
