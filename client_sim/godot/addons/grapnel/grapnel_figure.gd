class_name GrapnelFigure
extends Node3D
## A body in the model that the server's game gives it. [method GrapnelArt.dress] makes these.

## Where the model comes from.
var art: GrapnelArt
## The model's key in [member GrapnelArt.looks]. A player's follows the character that the mode gives them.
var key := ""

var _model: Node3D
var _worn := ""
var _clips: AnimationPlayer


## The key of the model that the body should have now.
func find_key(client: GrapnelClient, body: Dictionary) -> String:
	if body.kind != &"player":
		return key
	var chosen: Variant = client.get_value(&"_character", body.id)
	if chosen is String:
		return "character.%s.model" % chosen
	var keys := art.looks.keys().filter(func(each: String) -> bool: return each.match("character.*.model"))
	return keys[0] if keys else ""


func _grapnel_update(client: GrapnelClient, body: Dictionary) -> void:
	var player := client.get_player(body.id)
	var team: Variant = player.team if player else client.get_field(body.id, "%s.team" % body.sort)
	var color: String = art.looks.get("teams.%d.color" % (int(team) if team else 0), "")
	var wanted := find_key(client, body)
	if wanted + color != _worn:
		_worn = wanted + color
		_wear(wanted, color, 2 * body.half_size)
	if player and _clips:
		var clip := "run" if body.velocity.length() > 0.5 else "stand"
		if not player.grounded:
			clip = "swing" if client.get_rope(body.id, 0) or client.get_rope(body.id, 1) else "fall"
		if _clips.has_animation(clip):
			_clips.play(clip, 0.15)


# Unless the game gives a scale, the model is made to fit its body.
func _wear(wanted: String, color: String, size: Vector3) -> void:
	if _model:
		_model.queue_free()
	_model = art.make_model(wanted)
	_clips = null
	if not _model:
		return
	add_child(_model)
	var bounds := AABB()
	for mesh: MeshInstance3D in _model.find_children("*", "MeshInstance3D"):
		var box := global_transform.affine_inverse() * mesh.global_transform * mesh.get_aabb()
		bounds = bounds.merge(box) if bounds.has_surface() else box
		if color:
			_paint(mesh, Color(color))
	var room := size / bounds.size
	var fit := room.y if wanted.begins_with("character.") else room[room.min_axis_index()]
	var factor: float = art.looks.get(wanted.get_basename() + ".scale", 1.0 if wanted.ends_with("shot_model") else fit)
	_model.scale *= factor
	_model.position.y = -size.y / 2 - bounds.position.y * factor
	_clips = _model.find_child("AnimationPlayer")


func _paint(mesh: MeshInstance3D, color: Color) -> void:
	for surface in mesh.get_surface_override_material_count():
		var material := mesh.get_active_material(surface) as BaseMaterial3D
		if material and material.resource_name.begins_with("Team"):
			var painted: BaseMaterial3D = material.duplicate()
			painted.albedo_color = color
			mesh.set_surface_override_material(surface, painted)
