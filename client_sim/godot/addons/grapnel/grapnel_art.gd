class_name GrapnelArt
extends Node
## Fetches the models and sounds that the server's game names, from its web port.
##
## It is optional: a game that ships its own scenes does without. A file that Godot cannot read is left out.

## The art has arrived, or has been dropped because the server now has other art.
signal changed

const _CACHE := "user://grapnel_art"
const _KINDS: Array[String] = ["glb", "gltf", "wav", "ogg", "mp3"]
# The limits of a server's art, to which a hostile one is held.
const _FILE_BYTES_MAX := 256 << 20
const _ART_BYTES_MAX := 1 << 30
const _FETCH_SECONDS_MAX := 600.0
const _LAMP_ENERGY := 2.0
const _LAMP_RANGE := 20.0

## The client whose game this is.
@export var client: GrapnelClient
## Such as [code]https://game.example.com[/code]. If empty, it is port 7780 at the client's address.
@export var web_url := ""

## What game.lua declares, by keys such as [code]weapon.rifle.model[/code].
var looks: Dictionary = {}

var _digest := ""
var _is_fetching := false
var _bytes_left := 0
var _level: Dictionary = {}
var _level_files: Array[GLTFState] = []
var _resources: Dictionary[String, Resource] = {}


func _ready() -> void:
	assert(client, "GrapnelArt needs a client")
	client.updated.connect(_follow)


## The sound that the game names for a key such as [code]sound.dash.file[/code], or null.
func get_sound(key: String) -> AudioStream:
	return _resources.get(looks.get(key, "")) as AudioStream


## A new copy of the model for a key such as [code]thing.flag.model[/code], or null. It faces -Z.
func make_model(key: String) -> Node3D:
	var scene := _resources.get(looks.get(key, "")) as PackedScene
	if not scene:
		return null
	var model: Node3D = scene.instantiate()
	model.rotate_y(PI)
	return model


## A node that shows that body as the game has it, or null.
func dress(body: Dictionary) -> Node3D:
	var key: String = {&"thing": "thing.%s.model", &"bullet": "weapon.%s.shot_model"}.get(body.kind, "%s") % body.sort
	var figure := GrapnelFigure.new()
	figure.art = self
	figure.key = key
	if figure.find_key(client, body) in looks:
		return figure
	figure.free()
	return null


## Whether [method dress_level] has anything to add.
func has_level() -> bool:
	return _digest == client.get_art() and not _level_files.is_empty() and null not in _level_files


## Adds the level's scenery under [param root], and each platform's under its node.
func dress_level(root: Node3D, platforms: Array[Node3D]) -> void:
	for placing: Dictionary in _level.scenes:
		var state := _level_files[int(placing.file)]
		var axes: Array = placing.axes.map(_vector)
		var scene: Node3D = state.get_meta(&"scene").instantiate()
		scene.transform = Transform3D(axes[0], axes[1], axes[2], _vector(placing.origin))
		root.add_child(scene)
		var parts: Array = placing.nodes.map(
			func(link: Dictionary) -> Node: return scene.get_node_or_null(state.get_meta(&"paths")[int(link.node)])
		)
		for i in parts.size():
			if parts[i] is Node3D:
				_take_part(parts[i], placing.nodes[i], root, platforms)
		if placing.has("platform"):
			scene.reparent(platforms[int(placing.platform)], false)


# A platform's part moves with it, a thing's is the spawner's to draw, and the rest are markers.
func _take_part(part: Node3D, link: Dictionary, root: Node3D, platforms: Array[Node3D]) -> void:
	if link.has("platform"):
		var frame := Transform3D(Basis(Vector3.UP, deg_to_rad(link.get("yaw", 0))), _vector(link.origin))
		var placed := (root.global_transform * frame).affine_inverse() * part.global_transform
		part.owner = null
		part.reparent(platforms[int(link.platform)], false)
		part.transform = placed
	elif link.has("placement"):
		part.hide()
	elif part is VisualInstance3D:
		part.set(&"layers", 0)


func _vector(numbers: Array) -> Vector3:
	return Vector3(numbers[0], numbers[1], numbers[2])


func _follow() -> void:
	if client.get_art() == _digest or _is_fetching:
		return
	_digest = client.get_art()
	looks = {}
	_level_files = []
	_resources = {}
	changed.emit()
	_is_fetching = true
	_trim_cache()
	_bytes_left = _ART_BYTES_MAX
	await _fetch_all()
	_is_fetching = false


# It may pass the limit by one game's art.
func _trim_cache() -> void:
	DirAccess.make_dir_recursive_absolute(_CACHE)
	var paths := Array(DirAccess.get_files_at(_CACHE)).map(func(each: String) -> String: return _CACHE.path_join(each))
	if paths.reduce(func(sum: int, path: String) -> int: return sum + FileAccess.get_size(path), 0) > _ART_BYTES_MAX:
		paths.map(DirAccess.remove_absolute)


func _fetch_all() -> void:
	var path := await _fetch("art/%s.json" % _digest) if _digest else ""
	if not path:
		return
	var manifest: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(path))
	var level_files: Array[GLTFState] = []
	var resources: Dictionary[String, Resource] = {}
	for file: Dictionary in manifest.level.files:
		level_files.append(await _load(file) as GLTFState)
	for file_name: String in manifest.files:
		var loaded := await _load(manifest.files[file_name])
		resources[file_name] = loaded.get_meta(&"scene") if loaded is GLTFState else loaded
	if _digest != client.get_art():
		return
	looks = manifest.looks
	_level = manifest.level
	_level_files = level_files
	_resources = resources
	changed.emit()


# A glTF file that refers to others would have Godot open paths of the server's choosing, so it is left out.
func _load(file: Dictionary) -> Resource:
	var path := await _fetch(file.url) if str(file.get("url")).get_extension() in _KINDS and not file.get("uses") else ""
	match path.get_extension():
		"glb", "gltf":
			return _load_gltf(path)
		"wav":
			return AudioStreamWAV.load_from_file(path)
		"ogg":
			return AudioStreamOggVorbis.load_from_file(path)
		"mp3":
			return AudioStreamMP3.load_from_file(path)
	return null


func _load_gltf(path: String) -> GLTFState:
	var document := GLTFDocument.new()
	var state := GLTFState.new()
	if document.append_from_buffer(FileAccess.get_file_as_bytes(path), "", state) != OK:
		return null
	var root := document.generate_scene(state)
	_tame_lamps(root)
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	state.set_meta(&"scene", scene)
	state.set_meta(&"paths", state.get_nodes().map(func(node: GLTFNode) -> NodePath: return node.get_scene_node_path(state)))
	return state


# glTF counts in candelas, which Godot would take for thousands of suns.
func _tame_lamps(root: Node) -> void:
	var lamps := root.find_children("*", "Light3D")
	var brightest: float = lamps.reduce(func(most: float, lamp: Light3D) -> float: return maxf(most, lamp.light_energy), 0.0)
	for lamp: Light3D in lamps:
		lamp.light_energy *= _LAMP_ENERGY / maxf(brightest, _LAMP_ENERGY)
		lamp.set_param(Light3D.PARAM_RANGE, minf(lamp.get_param(Light3D.PARAM_RANGE), _LAMP_RANGE))


# Returns the file's path, or "". Its name is its SHA-256, so no server can put a false one in the cache.
func _fetch(url: String) -> String:
	var path := _CACHE.path_join(url.get_file().validate_filename())
	if FileAccess.file_exists(path):
		return path
	if _digest != client.get_art() or _bytes_left <= 0:
		return ""
	var host := client.address.get_slice(":", 0) if client.address else "127.0.0.1"
	var address := (web_url if web_url else "http://%s:7780" % host).path_join(url)
	var request := HTTPRequest.new()
	request.use_threads = true
	request.max_redirects = 0
	request.timeout = _FETCH_SECONDS_MAX
	request.body_size_limit = mini(_FILE_BYTES_MAX, _bytes_left)
	add_child(request)
	var body := PackedByteArray()
	if request.request(address) == OK:
		body = (await request.request_completed)[3]
	request.queue_free()
	_bytes_left -= maxi(body.size(), 1 << 16)
	var hashing := HashingContext.new()
	hashing.start(HashingContext.HASH_SHA256)
	if body:
		hashing.update(body)
	if hashing.finish().hex_encode() != path.get_file().get_basename():
		push_warning("Grapnel could not fetch %s. Is web_url right?" % address)
		return ""
	var file := FileAccess.open(path + ".part", FileAccess.WRITE)
	if not file or not file.store_buffer(body):
		return ""
	file.close()
	return path if DirAccess.rename_absolute(path + ".part", path) == OK else ""
