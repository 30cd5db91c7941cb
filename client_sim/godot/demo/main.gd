extends Node3D
## Plays Skyline: godot --path FOLDER -- [ADDRESS [WEB_URL]]

const CAMERA_DISTANCE := 4.5

@onready var client: GrapnelClient = $Client
@onready var input: GrapnelInput = $Input
@onready var art: GrapnelArt = $Art
@onready var camera: Camera3D = $Camera
@onready var status: Label = $Status
@onready var crosshair: ColorRect = $Crosshair


func _ready() -> void:
	var arguments := OS.get_cmdline_user_args()
	art.web_url = arguments[1] if arguments.size() > 1 else ""
	client.updated.connect(_follow_player)
	client.cue.connect(_on_cue)
	client.event.connect(_on_event)
	client.closed.connect(func(_reason: StringName, text: String) -> void: status.text = "Not connected: " + text)
	client.connect_to_server(arguments[0] if arguments else "")
	status.text = "Connecting"


func _unhandled_input(event: InputEvent) -> void:
	if event is InputEventMouseButton:
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event.is_action_pressed(&"ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func _follow_player() -> void:
	var id := client.get_player_id()
	var body := client.get_body(id)
	if not body:
		return
	var pivot: Vector3 = body.transform.origin + Vector3.UP * (body.half_size.y + 0.5)
	camera.rotation = Vector3(input.pitch, input.yaw, 0)
	var behind := pivot + camera.basis.z * CAMERA_DISTANCE
	camera.position = pivot.lerp(client.cast_ray(pivot, behind).get(&"point", behind), 0.9)
	crosshair.color = Color.GREEN if client.find_hook(input.yaw, input.pitch) else Color.WHITE
	status.text = _describe(id)


func _describe(id: int) -> String:
	var player := client.get_player(id)
	var room := client.get_values()
	var lines: PackedStringArray = [
		"Red %d   Blue %d   %d s   %s" % [room.get(&"_red", 0), room.get(&"_blue", 0), room.get(&"time", 0), room.get(&"banner", "")],
		"Health %d   %s %s" % [player.health, player.weapon, str(player.ammo) if player.ammo >= 0 else ""],
		"Dash in %.1f s" % client.get_field(id, &"dash.wait") if client.get_field(id, &"dash.wait") else "",
	]
	if Input.mouse_mode != Input.MOUSE_MODE_CAPTURED:
		for action: StringName in [&"hook", &"fire", &"jump", &"dash", &"slide", &"swap"]:
			if InputMap.has_action(action) and InputMap.action_get_events(action):
				lines.append("%s: %s" % [action, InputMap.action_get_events(action)[0].as_text().trim_suffix(" - Physical")])
	return "\n".join(lines)


func _on_cue(cue: StringName, point: Vector3, player: int) -> void:
	var weapon: StringName = client.get_player(player).get(&"weapon", &"")
	_play(art.get_sound("weapon.%s.sound" % weapon if cue == &"shot" else "sound.%s.file" % cue), point)


func _on_event(type: StringName, details: Dictionary) -> void:
	if type == &"message":
		_play(art.get_sound("sound.%s.file" % details.name), camera.position)
	elif type == &"level_changed" or (type == &"respawned" and details.player == client.get_player_id()):
		input.yaw = client.get_player(client.get_player_id()).get(&"facing", 0.0)


func _play(sound: AudioStream, point: Vector3) -> void:
	if not sound:
		return
	var speaker := AudioStreamPlayer3D.new()
	speaker.stream = sound
	speaker.position = point
	speaker.autoplay = true
	speaker.finished.connect(speaker.queue_free)
	add_child(speaker)
