# Makes a 40 m floor with a skinned flag, whose cloth spans (3, 4, -2) to (7, 6, -2) in glTF's axes:
#   blender --background --factory-startup --python skinned_flag.py -- flag.glb
#   gltfpack -kn -i flag.glb -o skinned_flag_packed.glb
# skinned_flag_draco.glb is flag.glb after glTF Transform's draco(), with its defaults.
import sys

import bpy

bpy.ops.object.select_all(action="SELECT")
bpy.ops.object.delete()
bpy.ops.mesh.primitive_plane_add(size=40)
bpy.context.object.name = "floor-col"
bpy.ops.mesh.primitive_cube_add(size=4, location=(-10, 0, 2))
bpy.context.object.name = "lava-killzone"
bpy.ops.object.armature_add(location=(3, 2, 4))
rig = bpy.context.object
bpy.ops.mesh.primitive_plane_add(size=2, location=(5, 2, 5))
flag = bpy.context.object
flag.name, flag.scale, flag.rotation_euler = "flag", (2, 1, 1), (1.5707963, 0, 0)
rig.select_set(True)
bpy.context.view_layer.objects.active = rig
bpy.ops.object.parent_set(type="ARMATURE_NAME")
flag.vertex_groups[0].add(range(4), 1, "REPLACE")
bpy.ops.export_scene.gltf(filepath=sys.argv[-1], export_normals=False, export_texcoords=False)
