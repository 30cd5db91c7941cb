# Makes blender_movers.glb:  blender --background --factory-startup --python blender_movers.py -- OUT.glb
# It also prints where Blender has a corner of each platform, as glTF has its axes, for gltf_mover_test.c.
import math
import sys

import bpy
from mathutils import Vector


def add(name, at, half_size=(1, 1, 1), empty=False, parent=None, **properties):
    if empty:
        bpy.ops.object.empty_add()
    else:
        bpy.ops.mesh.primitive_cube_add()
    thing = bpy.context.object
    thing.name, thing.location, thing.scale, thing.parent = name, at, half_size, parent
    for key, value in properties.items():
        thing[key] = value
    return thing


def animate(thing, path, *keys):
    for frame, value in keys:
        setattr(thing, path, value)
        thing.keyframe_insert(path, frame=frame)


bpy.ops.object.select_all(action="SELECT")
bpy.ops.object.delete()
add("floor", (0, 0, -0.5), (40, 40, 0.5))
add("spawn", (0, -10, 0), empty=True)
add("red flag", (5, 5, 0.5), (0.5, 0.5, 0.5), kind="flag", team=2, motto="ours")
add("camera spot", (1, 2, 3), empty=True, zoom=1.5)
# It eases up, waits, and eases down.
lift = add("lift-platform", (15, 0, 0.25), (2, 2, 0.25))
animate(lift, "location", (0, (15, 0, 0.25)), (48, (15, 0, 6.25)), (72, (15, 0, 6.25)), (120, (15, 0, 0.25)))
# Only its hinge has keyframes.
hinge = add("hinge", (-15, 0, 0.2), empty=True)
animate(hinge, "rotation_euler", (0, (0, 0, 0)), (48, (math.radians(80), 0, 0)))
bridge = add("bridge-platform", (0, 4, 0), (2, 4, 0.2), parent=hinge, driven=True)
disc = add("disc-platform", (0, 20, 0.2), (3, 3, 0.1))
animate(disc, "rotation_euler", (0, (0, 0, 0)), (96, (0, 0, 2 * math.pi)))
for frame in (12, 30, 48, 60, 90):
    bpy.context.scene.frame_set(frame)
    corners = [thing.matrix_world @ Vector((1, 1, 1)) for thing in (lift, bridge, disc)]
    print("{%d, {%s}}," % (frame, ", ".join("{%.4f, %.4f, %.4f}" % (at.x, at.z, -at.y) for at in corners)))
bpy.context.scene.frame_set(0)
bpy.context.scene.frame_start = 0
bpy.ops.export_scene.gltf(filepath=sys.argv[-1], export_extras=True, export_normals=False, export_texcoords=False)
