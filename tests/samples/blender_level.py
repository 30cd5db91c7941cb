# Makes blender_level.glb:  blender --background --factory-startup --python blender_level.py -- OUT.glb
# Blender's axes are used here, so Z is up.
import math
import sys

import bpy


def add(name, at, half_size=(1, 1, 1), turn=(0, 0, 0), empty=False, parent=None, **properties):
    if empty:
        bpy.ops.object.empty_add(type="CUBE")
    else:
        bpy.ops.mesh.primitive_cube_add()
    thing = bpy.context.object
    thing.name, thing.location, thing.scale = name, at, half_size
    thing.rotation_euler = [math.radians(angle) for angle in turn]
    for key, value in properties.items():
        thing[key] = value
    if parent:
        bpy.context.view_layer.update()
        thing.parent = parent
        thing.matrix_parent_inverse = parent.matrix_world.inverted()
    return thing


bpy.ops.object.select_all(action="SELECT")
bpy.ops.object.delete()
add("바닥", (0, 0, -0.5), (30, 30, 0.5))
add("glass-nohook", (0, 20, 3), (4, 0.1, 3))
add("tower", (-20, 20, 5), (2, 2, 5), hookable=False)
add("sky-noimp", (0, 0, 0), (50000, 50000, 50000))
add("spawn", (0, -10, 0), empty=True)
add("spawn.001", (4, -10, 0), turn=(0, 0, 90), empty=True, team=2)
add("spwan", (8, -10, 0), empty=True)
add("crate", (6, 0, 0.75), (0.5, 1, 0.75), turn=(0, 0, 30))
add("hill-trigger", (0, 0, 2), (4, 3, 2), turn=(10, 20, 30))
for name, x in (("checkpoint.002", 0), ("checkpoint", 10), ("checkpoint.001", -10)):
    add(name, (x, 10, 2), (2, 0.5, 2), empty=True)
add("lava", (20, -20, 0), (3, 3, 0.5), grapnel="kill_zone")
add("pad-jumppad", (-10, -10, 0), (1, 1, 0.2), turn=(0, 30, 0), speed=10)
lift = add("lift-platform", (15, 5, 0.25), (2, 2, 0.25), speed=2)
add("waypoint", (15, 5, 8.25), empty=True, parent=lift)
add("waypoint.001", (25, 5, 8.25), empty=True, parent=lift)
add("disc", (-15, 0, 0.2), (3, 3, 0.1), grapnel="platform", spin=45)
bpy.ops.export_scene.gltf(filepath=sys.argv[-1], export_extras=True, export_normals=False, export_texcoords=False)
