extends SceneTree
## Runs each test in a scene of its own.

const Suite: GDScript = preload("suite.gd")
const SUITES: Array[String] = ["breaking", "level", "effects", "rollback"]


func _initialize() -> void:
	var passed: int = 0
	var failed: int = 0
	await process_frame
	for file: String in SUITES:
		var script: GDScript = load("res://%s.gd" % file)
		for method: Dictionary in script.get_script_method_list():
			var test: String = method.name
			if not test.begins_with("test_"):
				continue
			var suite: Suite = script.new()
			root.add_child(suite)
			await suite.call(test)
			var is_good: bool = suite.checks > 0 and suite.faults == 0
			print("ok " if is_good else "FAILED ", test)
			passed += int(is_good)
			failed += int(not is_good)
			suite.free()
			await process_frame
	print(passed, " passed")
	quit(1 if failed > 0 or passed == 0 else 0)
