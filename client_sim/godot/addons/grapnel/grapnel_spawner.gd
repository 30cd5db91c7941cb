class_name GrapnelSpawner
extends Node3D
## Keeps a child node for each of a [GrapnelClient]'s bodies, where that body is.
##
## A body takes the first of: your scene for it, the server's model, and a plain shape. If its node has the
## method [code]_grapnel_update(client: GrapnelClient, body: Dictionary)[/code], that is called each frame.

## A body has got its node. [param body] is from [method GrapnelClient.get_body].
signal spawned(node: Node3D, body: Dictionary)
## That node is about to be freed.
signal despawned(node: Node3D)

## The client whose bodies these are.
@export var client: GrapnelClient
## Scenes with a [Node3D] at the root. A key is a sort, such as [code]flag[/code] or [code]launcher[/code], or a
## kind, such as [code]player[/code]. [code]own_player[/code] is this client's. An empty value draws nothing.
@export var scenes: Dictionary[StringName, PackedScene] = {}
## Optional. It has the server's models.
@export var art: GrapnelArt

var _nodes: Dictionary[int, Node3D] = {}


func _ready() -> void:
	assert(client, "GrapnelSpawner needs a client")
	client.updated.connect(_follow)
	client.level_changed.connect(_clear)
	client.closed.connect(_clear.unbind(2))
	if art:
		art.changed.connect(_clear)


## The node of that body, or null.
func get_node_of(id: int) -> Node3D:
	return _nodes.get(id)


func _follow() -> void:
	var gone := _nodes.duplicate()
	for id in client.get_bodies():
		var body := client.get_body(id)
		if not body or body.kind == &"platform":
			continue
		gone.erase(id)
		var is_new := id not in _nodes
		if is_new:
			_nodes[id] = _make(body)
			add_child(_nodes[id])
		var node := _nodes[id]
		node.transform = body.transform
		node.visible = not body.hidden
		if is_new:
			spawned.emit(node, body)
		if node.has_method(&"_grapnel_update"):
			node.call(&"_grapnel_update", client, body)
	for id: int in gone:
		_despawn(id)


func _make(body: Dictionary) -> Node3D:
	var own := &"own_player" if body.id == client.get_player_id() else &""
	for key: StringName in [own, body.sort, body.kind]:
		if key and key in scenes:
			return scenes[key].instantiate() if scenes[key] else Node3D.new()
	var model := art.dress(body) if art else null
	return model if model else _plain_shape(body)


func _plain_shape(body: Dictionary) -> Node3D:
	var size: Vector3 = (2 * body.half_size).maxf(0.1)
	var shape := MeshInstance3D.new()
	shape.mesh = CapsuleMesh.new() if body.kind == &"player" else BoxMesh.new()
	shape.scale = size / shape.mesh.get_aabb().size
	var node := Node3D.new()
	node.add_child(shape)
	return node


func _despawn(id: int) -> void:
	var node: Node3D = _nodes.get(id)
	if _nodes.erase(id):
		despawned.emit(node)
		node.queue_free()


func _clear() -> void:
	for id: int in _nodes.keys():
		_despawn(id)
