class_name GrapnelInput
extends Node
## Gives a [GrapnelClient] its controls, from the input map.
##
## Each of the server's buttons is the action of the same name, such as [code]hook[/code] or a game's own
## [code]dash[/code]. Walking is [code]move_left[/code], [code]move_right[/code], [code]move_forward[/code] and
## [code]move_back[/code]. A gamepad turns with [code]look_left[/code] and so on. An action that the project
## lacks is added, with the key and the gamepad button that the game suggests.

const _AIM_RANGE := 400.0
const _PITCH_LIMIT := 1.55
const _USUAL: Dictionary[StringName, Array] = {
	&"move_left": ["KeyA", JOY_AXIS_LEFT_X, -1],
	&"move_right": ["KeyD", JOY_AXIS_LEFT_X, 1],
	&"move_forward": ["KeyW", JOY_AXIS_LEFT_Y, -1],
	&"move_back": ["KeyS", JOY_AXIS_LEFT_Y, 1],
	&"look_left": ["ArrowLeft", JOY_AXIS_RIGHT_X, -1],
	&"look_right": ["ArrowRight", JOY_AXIS_RIGHT_X, 1],
	&"look_up": ["ArrowUp", JOY_AXIS_RIGHT_Y, -1],
	&"look_down": ["ArrowDown", JOY_AXIS_RIGHT_Y, 1],
	&"jump": ["Space", "A"],
	&"hook": ["Mouse2", JOY_AXIS_TRIGGER_LEFT, 1],
	&"fire": ["Mouse0", JOY_AXIS_TRIGGER_RIGHT, 1],
	&"reel_in": ["ShiftLeft", "LB"],
	&"reel_out": ["KeyZ", ""],
	&"grab": ["KeyG", ""],
	&"throw": ["KeyV", "RB"],
	&"use": ["KeyF", ""],
}
const _MOUSE_BUTTONS: Array[MouseButton] = [
	MOUSE_BUTTON_LEFT, MOUSE_BUTTON_MIDDLE, MOUSE_BUTTON_RIGHT, MOUSE_BUTTON_XBUTTON1, MOUSE_BUTTON_XBUTTON2
]
const _PAD_BUTTONS: Dictionary[String, JoyButton] = {
	"A": JOY_BUTTON_A, "B": JOY_BUTTON_B, "X": JOY_BUTTON_X, "Y": JOY_BUTTON_Y,
	"LB": JOY_BUTTON_LEFT_SHOULDER, "RB": JOY_BUTTON_RIGHT_SHOULDER,
	"LS": JOY_BUTTON_LEFT_STICK, "RS": JOY_BUTTON_RIGHT_STICK,
	"Back": JOY_BUTTON_BACK, "Start": JOY_BUTTON_START,
	"Up": JOY_BUTTON_DPAD_UP, "Down": JOY_BUTTON_DPAD_DOWN,
	"Left": JOY_BUTTON_DPAD_LEFT, "Right": JOY_BUTTON_DPAD_RIGHT,
}
const _PAD_TRIGGERS: Dictionary[String, JoyAxis] = {"LT": JOY_AXIS_TRIGGER_LEFT, "RT": JOY_AXIS_TRIGGER_RIGHT}

## The client to steer.
@export var client: GrapnelClient
## If set, the player aims at what is in the middle of its view. Shots leave from the player, not the camera.
@export var camera: Camera3D
## While false, nothing is held and the view does not turn. Clear it for a menu or a chat box.
@export var enabled := true
## Radians for each pixel that a captured mouse moves.
@export var mouse_sensitivity := 0.002
## Radians a second, at a stick's full tilt.
@export var stick_speed := 3.0

## Where the person looks, in radians. Turn your camera by these.
var yaw := 0.0
## Positive looks up.
var pitch := 0.0

var _buttons: Array[StringName] = []
var _suggested: Array[StringName] = []


func _ready() -> void:
	assert(client, "GrapnelInput needs a client")
	_learn_buttons()
	client.level_changed.connect(_learn_buttons)
	client.updating.connect(_steer)


func _unhandled_input(event: InputEvent) -> void:
	var motion := event as InputEventMouseMotion
	if motion and enabled and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		_turn(motion.screen_relative * mouse_sensitivity)


func _turn(by: Vector2) -> void:
	yaw = wrapf(yaw - by.x, -PI, PI)
	pitch = clampf(pitch - by.y, -_PITCH_LIMIT, _PITCH_LIMIT)


func _learn_buttons() -> void:
	for action in _suggested:
		InputMap.erase_action(action)
	_suggested.clear()
	for action in _USUAL:
		_suggest(action, _USUAL[action])
	_buttons.clear()
	for button: Dictionary in client.get_buttons():
		_buttons.append(button.name)
		_suggest(button.name, [button.key, button.pad])


func _steer() -> void:
	var live := enabled and can_process()
	var move := Input.get_vector(&"move_left", &"move_right", &"move_forward", &"move_back") * float(live)
	var look := Input.get_vector(&"look_left", &"look_right", &"look_up", &"look_down") * float(live)
	_turn(look * stick_speed * get_process_delta_time())
	client.set_move(move)
	client.set_flight(Vector3(-look.y, -look.x, move.x), maxf(-move.y, 0), maxf(move.y, 0))
	for button in _buttons:
		client.set_button(button, live and (Input.is_action_pressed(button) or Input.is_action_just_pressed(button)))
	_aim()


func _aim() -> void:
	var body := client.get_body(client.get_player_id())
	if not camera or not body:
		client.set_aim(yaw, pitch)
		return
	var centre: Vector3 = body.transform.origin
	var ahead := Basis.from_euler(Vector3(pitch, yaw, 0)) * Vector3.FORWARD
	# From beside the player, so that nothing behind them is aimed at.
	var from := camera.global_position + ahead * ahead.dot(centre - camera.global_position)
	var target: Vector3 = client.cast_ray(from, from + ahead * _AIM_RANGE).get(&"point", from + ahead * _AIM_RANGE)
	for id in client.get_bodies(&"player"):
		var other := client.get_body(id)
		var place: Vector3 = other.transform.origin
		var nearest := Geometry3D.get_closest_point_to_segment(place, from, target)
		if id != body.id and not other.hidden and nearest.distance_to(place) < other.half_size.y and nearest != from:
			target = nearest
	var aim := target - centre
	client.set_aim(atan2(-aim.x, -aim.z), atan2(aim.y, Vector2(aim.x, aim.z).length()))


# The inputs are a browser's name for a key, and then a gamepad's button, or its axis and which way.
func _suggest(action: StringName, inputs: Array) -> void:
	if InputMap.has_action(action):
		return
	InputMap.add_action(action)
	var pad: Array = [_PAD_TRIGGERS[inputs[1]], 1] if str(inputs[1]) in _PAD_TRIGGERS else inputs.slice(1)
	for event: InputEvent in [_key_event(inputs[0]), _pad_event(pad)]:
		if not event:
			continue
		# The game's own buttons come last, and take their keys from the usual ones.
		for earlier in _suggested:
			InputMap.action_erase_event(earlier, event)
		InputMap.action_add_event(action, event)
	_suggested.append(action)


func _key_event(code: String) -> InputEvent:
	if code.begins_with("Mouse"):
		var click := InputEventMouseButton.new()
		click.button_index = _MOUSE_BUTTONS[code.to_int()]
		return click
	var key_name := code.trim_prefix("Key").trim_prefix("Digit").replace("Control", "Ctrl").replace("Numpad", "Kp ")
	if key_name.begins_with("Arrow"):
		key_name = key_name.trim_prefix("Arrow")
	elif not key_name.begins_with("Bracket"):
		key_name = key_name.trim_suffix("Left").trim_suffix("Right")
	var key := InputEventKey.new()
	key.physical_keycode = OS.find_keycode_from_string(key_name.replace("Backquote", "QuoteLeft"))
	return key if key.physical_keycode else null


func _pad_event(pad: Array) -> InputEvent:
	if pad.size() == 2:
		var motion := InputEventJoypadMotion.new()
		motion.axis = pad[0]
		motion.axis_value = pad[1]
		return motion
	if pad[0] not in _PAD_BUTTONS:
		return null
	var press := InputEventJoypadButton.new()
	press.button_index = _PAD_BUTTONS[pad[0]]
	return press
