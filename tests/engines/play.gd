extends SceneTree
## Plays the demo through the input map. Its arguments are the demo's, a picture to save, an offline level, and a
## command that changes the server's level.

var main: Node3D
var client: GrapnelClient
var input: GrapnelInput
var cues: Array[StringName] = []
var lines: Array[String] = []
var arguments := OS.get_cmdline_user_args()


func _initialize() -> void:
	main = load("res://main.tscn").instantiate()
	root.add_child(main)
	client = main.get_node("Client")
	input = main.get_node("Input")
	client.cue.connect(func(cue: StringName, _point: Vector3, player: int) -> void: if player == client.get_player_id(): cues.append(cue))
	client.chat.connect(func(speaker: String, text: String) -> void: lines.append(speaker + ": " + text))
	for part: Callable in [join, swing, dash, change_level, play_offline, be_refused]:
		await part.call()
		print("ok ", part.get_method())
	quit()


func check(holds: bool, what: String) -> void:
	if not holds:
		printerr("FAILED: ", what)
		OS.kill(OS.get_process_id())


func until(holds: Callable, what: String) -> void:
	var deadline := Time.get_ticks_msec() + 60000
	while not holds.call():
		check(Time.get_ticks_msec() < deadline, "waited in vain for %s: %s" % [what, client.get_stats()])
		await process_frame


func place() -> Vector3:
	return client.get_body(client.get_player_id()).transform.origin


func join() -> void:
	var art: GrapnelArt = main.get_node("Art")
	await until(func() -> bool: return art.has_level() and client.get_standings().size() == 10, "the art and the bots")
	check(client.get_level_name() == "rooftops", "the level's name")
	check(client.get_value(&"time") is float and client.get_value(&"nothing") == null, "values by name")
	check(art.get_sound("sound.dash.file") != null, "a sound")
	check(InputMap.action_get_events(&"dash")[0].physical_keycode == KEY_Q, "the game's own key")
	# Compiling the art's shaders in software can take so long that the client must reconnect.
	var frames := Engine.get_frames_drawn()
	await until(func() -> bool: return Engine.get_frames_drawn() > frames + 20 and client.get_state() == GrapnelClient.STATE_PLAYING, "steady frames")
	client.set_link_conditions(0.1)
	check(client.say("héllo [b]"), "saying")
	await until(func() -> bool: return "Godot: héllo [b]" in lines, "the chat line")
	var own: Node3D = main.get_node("Spawner").get_node_of(client.get_player_id())
	check(own is GrapnelFigure and own.position.distance_to(place()) < 0.01, "the player's node")


func swing() -> void:
	input.pitch = 0.3
	while true:
		await process_frame
		var hit := client.find_hook(input.yaw, input.pitch)
		if hit and hit.point.distance_to(place()) > 12:
			break
		input.yaw += 0.15
	var start := place()
	await process_frame
	for action: StringName in [&"hook", &"reel_in", &"move_right", &"jump"]:
		Input.action_press(action)
	await until(func() -> bool: return client.get_stats().hooks_accepted > 0 and place().distance_to(start) > 3, "a swing")
	check(main.get_node("Ropes").multimesh.visible_instance_count > 0, "a rope on view")
	await RenderingServer.frame_post_draw
	check(root.get_texture().get_image().save_png(arguments[2]) == OK, "saving the picture")
	for action: StringName in [&"hook", &"reel_in", &"move_right", &"jump"]:
		Input.action_release(action)


func dash() -> void:
	Input.action_press(&"dash")
	await until(func() -> bool: return &"dash" in cues, "the dash's cue")
	Input.action_release(&"dash")
	check(client.get_field(client.get_player_id(), &"dash.wait") > 0, "a field by name")
	var ticks: int = client.get_stats().ticks
	await until(func() -> bool: return client.get_stats().ticks > ticks + 120, "the server's verdict")
	check(client.get_stats().corrections_mismatch == 0, "no mismatch: %s" % client.get_stats())


func change_level() -> void:
	var own := PackedScene.new()
	var node := Node3D.new()
	node.name = "Mine"
	own.pack(node)
	node.free()
	var level: GrapnelLevel = main.get_node("Level")
	level.scenes["flat"] = own
	check(OS.create_process(arguments[4], arguments.slice(5)) > 0, "running grapnel-admin")
	await until(func() -> bool: return client.get_level_name() == "flat" and client.get_state() == GrapnelClient.STATE_PLAYING, "the next level")
	check(level.has_node("Mine"), "the project's own scene")


func play_offline() -> void:
	client.play_offline(FileAccess.get_file_as_bytes(arguments[3]))
	await client.updated
	var faces := client.get_faces()
	var floor_hit := client.cast_ray(place(), place() + Vector3.DOWN * 50)
	check(floor_hit.normal.is_equal_approx(Vector3.UP), "the ground")
	var tops := 0
	for i in range(0, faces.size(), 3):
		var plane := Plane(faces[i], faces[i + 1], faces[i + 2])
		tops += int(plane.has_point(floor_hit.point, 0.01) and plane.normal.is_equal_approx(Vector3.UP))
	check(tops >= 2, "faces that Godot sees from outside")
	input.yaw = PI / 2
	input.pitch = 0
	var start := place()
	Input.action_press(&"move_forward")
	await until(func() -> bool: return place().x < start.x - 2, "walking the way that the camera looks")
	paused = true
	var ticks: int = client.get_stats().ticks
	await create_timer(0.3).timeout
	check(client.get_stats().ticks == ticks, "a pause")
	paused = false


func be_refused() -> void:
	client.room = "lobby"
	client.connect_to_server()
	check((await client.closed)[0] == &"no_such_room", "the reason")
	check(client.get_body(1).is_empty() and client.get_state() == GrapnelClient.STATE_CLOSED, "getters with no match")
