class_name GrapnelLevel
extends Node3D
## Shows the level that a [GrapnelClient] plays on, and moves its platforms.
##
## It takes the first of: your scene for that level, the server's art, and the triangles that players collide with.

## The level has been built, or built again with its art.
signal built

## The client whose level this is.
@export var client: GrapnelClient
## Your own scenes, by the level's name. A node that has a platform's name moves with that platform, so its
## origin should be the platform's. Other platforms are drawn plain.
@export var scenes: Dictionary[String, PackedScene] = {}
## Optional. It has the server's own glTF files.
@export var art: GrapnelArt
## For the plain triangles.
@export var material: Material

var _platforms: Dictionary[int, Node3D] = {}


func _ready() -> void:
	assert(client, "GrapnelLevel needs a client")
	if not material:
		var plain := StandardMaterial3D.new()
		plain.albedo_color = Color(0.6, 0.62, 0.66)
		plain.cull_mode = BaseMaterial3D.CULL_DISABLED
		material = plain
	client.level_changed.connect(_build)
	client.updated.connect(_move_platforms)
	if art:
		art.changed.connect(_build)


func _build() -> void:
	for child in get_children(true):
		if child not in get_children():
			remove_child(child)
			child.queue_free()
	_platforms.clear()
	var own: PackedScene = scenes.get(client.get_level_name())
	var root: Node3D = own.instantiate() if own else Node3D.new()
	add_child(root, false, INTERNAL_MODE_BACK)
	var dressed := not own and art != null and art.has_level()
	if not own:
		root.add_child(_plain(0, dressed))
	for id in client.get_bodies(&"platform"):
		var called: String = client.get_body(id).name
		var node: Node3D = root.find_child(called.validate_node_name()) if own and called else null
		if not node:
			node = _plain(id, dressed)
			root.add_child(node)
		_platforms[id] = node
	if dressed:
		art.dress_level(root, _platforms.values())
	_move_platforms()
	built.emit()


func _plain(body: int, skips_art: bool) -> MeshInstance3D:
	var node := MeshInstance3D.new()
	var faces := client.get_faces(body, skips_art)
	if faces:
		var arrays := []
		arrays.resize(Mesh.ARRAY_MAX)
		arrays[Mesh.ARRAY_VERTEX] = faces
		arrays[Mesh.ARRAY_NORMAL] = _flat_normals(faces)
		var mesh := ArrayMesh.new()
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
		node.mesh = mesh
		node.material_override = material
	return node


func _flat_normals(faces: PackedVector3Array) -> PackedVector3Array:
	var normals := faces.duplicate()
	for i in range(0, faces.size(), 3):
		var normal := Plane(faces[i], faces[i + 1], faces[i + 2]).normal
		normals[i] = normal
		normals[i + 1] = normal
		normals[i + 2] = normal
	return normals


func _move_platforms() -> void:
	for id in _platforms:
		var body := client.get_body(id)
		if body:
			_platforms[id].global_transform = global_transform * body.transform
