"""Boxes, materials and export for Blender, in Grapnel's axes: +Y is up."""
import math
import os

import bpy
import numpy
from mathutils import Euler, Matrix, Vector

numpy.bool = bool  # Blender 3.4's exporter still asks for it

ART = os.path.join(os.path.dirname(os.path.abspath(__file__)), "..", "art")
TEXTURE_METRES = 4
CORNERS = [(x, y, z) for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)]
SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def blender(point):
    return Vector((point[0], -point[2], point[1]))


def linear(color):
    return [(int(color[i:i + 2], 16) / 255) ** 2.2 for i in (1, 3, 5)]


def begin():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps = 30


def export(name, **options):
    bpy.ops.export_scene.gltf(filepath=os.path.join(ART, name), export_extras=True, export_lights=True, **options)


def image(name, pixels):
    height, width, _ = pixels.shape
    made = bpy.data.images.new(name, width, height)
    made.pixels = numpy.dstack([pixels.clip(0, 1), numpy.ones((height, width))]).ravel()
    made.pack()
    return made


def material(name, color="#ffffff", glow=False, metal=0.0, rough=0.85, picture=None, lights=None):
    made = bpy.data.materials.new(name)
    made.use_nodes = made.use_backface_culling = True
    nodes, inputs = made.node_tree.nodes, made.node_tree.nodes["Principled BSDF"].inputs
    inputs["Base Color"].default_value = [*linear("#000000" if glow else color), 1]
    inputs["Emission"].default_value = [*linear(color if glow else "#000000"), 1]
    inputs["Metallic"].default_value, inputs["Roughness"].default_value = metal, rough
    for socket, pixels in (("Base Color", picture), ("Emission", lights)):
        if pixels is not None:
            node = nodes.new("ShaderNodeTexImage")
            node.image = image(f"{name} {socket}", pixels)
            made.node_tree.links.new(node.outputs["Color"], inputs[socket])
    return made


class Shape:
    """Boxes that become one mesh. Textures keep their size, whatever a box's is."""

    def __init__(self, texture_metres=TEXTURE_METRES):
        self.corners, self.faces, self.paints, self.bones = [], [], [], []
        self.texture_metres = texture_metres

    def box(self, centre, size, paint, top=None, turn=(0, 0, 0), taper=1.0, bone=None):
        rotation = Euler([math.radians(angle) for angle in turn], "XZY").to_matrix()
        first = len(self.corners)
        for x, y, z in CORNERS:
            narrow = taper if y > 0 else 1
            self.corners.append(Vector(centre) + rotation @ Vector((x * size[0] * narrow, y * size[1], z * size[2] * narrow)))
            self.bones.append(bone)
        self.faces += [[first + corner for corner in side] for side in SIDES]
        self.paints += [top if top and side == 3 else paint for side in range(6)]
        return self

    def place(self, name, position=(0, 0, 0), yaw=0, **properties):
        mesh = bpy.data.meshes.new(name)
        mesh.from_pydata([blender(corner) for corner in self.corners], [], self.faces)
        paints, uvs = list(dict.fromkeys(self.paints)), mesh.uv_layers.new().data
        for paint in paints:
            mesh.materials.append(paint)
        for face, paint in zip(mesh.polygons, self.paints):
            face.material_index = paints.index(paint)
            axis = max(range(3), key=lambda i, normal=face.normal: abs(normal[i]))
            for loop, corner in zip(face.loop_indices, face.vertices):
                uvs[loop].uv = [value / self.texture_metres for i, value in enumerate(mesh.vertices[corner].co) if i != axis]
        return node(name, position, yaw, mesh, **properties)


def node(name, position=(0, 0, 0), yaw=0, data=None, **properties):
    made = bpy.data.objects.new(name, data)
    made.matrix_world = Matrix.Translation(blender(position)) @ Matrix.Rotation(math.radians(yaw), 4, "Z")
    for key, value in properties.items():
        made[key] = value
    bpy.context.scene.collection.objects.link(made)
    return made
