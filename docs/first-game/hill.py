# Makes hill.glb:  blender --background --factory-startup --python hill.py -- hill.glb
# Blender's axes are used here, so Z is up.
import math
import sys

import bpy


def place(name, at, half_size=(1, 1, 1), turn=0):
    thing = bpy.context.object
    thing.name, thing.location, thing.scale = name, at, half_size
    thing.rotation_euler.z = math.radians(turn)


def box(name, at, half_size):
    bpy.ops.mesh.primitive_cube_add()
    place(name, at, half_size)


bpy.ops.object.select_all(action="SELECT")
bpy.ops.object.delete()
box("ground", (0, 0, -0.5), (60, 60, 0.5))
bpy.ops.mesh.primitive_cone_add(vertices=12, radius1=18, radius2=6, depth=3)
place("hill", (0, 0, 1.5))
box("hill-trigger", (0, 0, 5), (5, 5, 2))
for turn in (0, 90, 180, 270):
    x, y = math.sin(math.radians(turn)), -math.cos(math.radians(turn))
    box("tower", (22 * (x - y), 22 * (x + y), 15), (3, 3, 15))
    bpy.ops.object.empty_add()
    place("spawn", (45 * x, 45 * y, 0), turn=turn)
bpy.ops.export_scene.gltf(filepath=sys.argv[-1], export_normals=False, export_texcoords=False)
