extends CharacterBody3D

const Grenade: PackedScene = preload("grenade.tscn")
const WALK_SPEED: float = 3.0
const TURN_SPEED: float = 1.8
const THROW_SPEED: float = 11.0

@onready var _camera: Camera3D = $Camera


func _physics_process(delta: float) -> void:
	rotate_y(_axis(KEY_D, KEY_A) * TURN_SPEED * delta)
	var falling: Vector3 = Vector3.UP * velocity.y + get_gravity() * delta
	velocity = basis.z * _axis(KEY_W, KEY_S) * WALK_SPEED + falling
	move_and_slide()


func _unhandled_input(event: InputEvent) -> void:
	var click: InputEventMouseButton = event as InputEventMouseButton
	if click and click.pressed:
		var aim: Vector3 = _camera.project_ray_normal(click.position)
		if click.button_index == MOUSE_BUTTON_LEFT:
			_shoot(aim)
		elif click.button_index == MOUSE_BUTTON_RIGHT:
			_throw(aim)
	var key: InputEventKey = event as InputEventKey
	if key and key.pressed and key.physical_keycode == KEY_R:
		get_tree().reload_current_scene()


func _axis(less: Key, more: Key) -> float:
	return float(Input.is_physical_key_pressed(more)) - float(Input.is_physical_key_pressed(less))


func _shoot(aim: Vector3) -> void:
	var eye: Vector3 = _camera.global_position
	var ray: PhysicsRayQueryParameters3D = PhysicsRayQueryParameters3D.create(eye, eye + aim * 100)
	ray.exclude = [get_rid()]
	var found: Dictionary = get_world_3d().direct_space_state.intersect_ray(ray)
	if found.is_empty():
		return
	var breakable: FlindersBreakable = FlindersBreakable.of(found.collider)
	if breakable:
		breakable.hit(found.position, aim)
	else:
		FlindersWorld.of(self).emit_effect("bullet-hole", found.position, found.normal)


func _throw(aim: Vector3) -> void:
	var grenade: RigidBody3D = Grenade.instantiate()
	grenade.position = _camera.global_position + aim * 0.6
	grenade.linear_velocity = aim * THROW_SPEED + Vector3.UP * 2
	add_sibling(grenade)
