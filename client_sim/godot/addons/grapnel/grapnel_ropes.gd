class_name GrapnelRopes
extends MultiMeshInstance3D
## Draws every player's ropes, round the edges that they wrap, and sagging when they are slack.
##
## Set [member GeometryInstance3D.material_override] to change how they look.

const _SAG_PIECES := 10

## The client whose ropes these are.
@export var client: GrapnelClient
## In metres.
@export var thickness := 0.05


func _ready() -> void:
	assert(client, "GrapnelRopes needs a client")
	var piece := CylinderMesh.new()
	piece.height = 1
	piece.radial_segments = 6
	piece.rings = 0
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = piece
	client.updated.connect(_draw_all)
	client.closed.connect(_draw_all.unbind(2))


func _draw_all() -> void:
	var pieces: Array[Transform3D] = []
	for id in client.get_bodies(&"player"):
		for hand in 2:
			var rope := client.get_rope(id, hand)
			var points := _hang(rope.points, rope.slack) if rope else PackedVector3Array()
			for i in points.size() - 1:
				if not points[i].is_equal_approx(points[i + 1]):
					pieces.append(_between(points[i], points[i + 1]))
	if pieces.size() > multimesh.instance_count:
		multimesh.instance_count = 2 * pieces.size()
	multimesh.visible_instance_count = pieces.size()
	for i in pieces.size():
		multimesh.set_instance_transform(i, pieces[i])


# Only the last stretch is slack. A parabola that sags by s over a span d is longer by 8 s² / 3 d.
func _hang(corners: PackedVector3Array, slack: float) -> PackedVector3Array:
	var from := corners[-2]
	var to := corners[-1]
	var sag := sqrt(3 * from.distance_to(to) * slack / 8)
	var points := corners.slice(0, -1)
	for i in range(1, _SAG_PIECES + 1):
		var along := float(i) / _SAG_PIECES
		points.append(from.lerp(to, along) + Vector3.DOWN * 4 * sag * along * (1 - along))
	return points


func _between(from: Vector3, to: Vector3) -> Transform3D:
	var turn := Basis(Quaternion(Vector3.UP, from.direction_to(to)))
	return Transform3D(turn * Basis.from_scale(Vector3(thickness, from.distance_to(to), thickness)), (from + to) / 2)
