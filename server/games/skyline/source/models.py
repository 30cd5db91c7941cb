"""The players, their weapons and the things. Each faces +Z, and a material named Team takes a team's colour."""
import math

import bpy
from shapes import Shape, begin, blender, export, material, node

# Each bone's head and its parent. All point up, so that they share the model's axes.
BONES = {"hips": ((0, 0.95, 0), None), "chest": ((0, 1.05, 0), "hips")}
for side, x in (("right", -1), ("left", 1)):
    BONES[f"{side} arm"] = ((0.3 * x, 1.42, 0), "chest")
    BONES[f"{side} thigh"] = ((0.12 * x, 0.92, 0), "hips")
    BONES[f"{side} shin"] = ((0.12 * x, 0.5, 0), f"{side} thigh")
BONES["hand"] = ((-0.3, 0.92, 0), "right arm")

AIMING = -70
# A clip is its seconds, and for each bone the degrees that it pitches forward, at even steps through the clip.
CLIPS = {
    "stand": (2.4, {"chest": (0, 3, 0), "left arm": (4, -3, 4), "right thigh": (8,), "left thigh": (-8,), "left shin": (10,)}),
    "run": (0.6, {"chest": (14, 18, 14, 18, 14), "left arm": (-50, 0, 50, 0, -50),
                  "right thigh": (-55, -10, 35, -15, -55), "right shin": (15, 10, 45, 105, 15),
                  "left thigh": (35, -15, -55, -10, 35), "left shin": (45, 105, 15, 10, 45)}),
    "fall": (1.0, {"left arm": (50, 70, 50), "right thigh": (-55, -45, -55), "right shin": (80,), "left thigh": (10,), "left shin": (45,)}),
    "swing": (1.2, {"left arm": (-175,), "right thigh": (-30, -10, -30), "right shin": (45,), "left thigh": (10, 25, 10), "left shin": (55,)}),
    "dash": (0.35, {"hips": (20, 55, 30), "left arm": (70,), "right thigh": (-30,), "right shin": (70,), "left thigh": (25,)}),
    "double_jump": (0.45, {"hips": (0, 120, 240, 359), "right thigh": (-100,), "right shin": (120,), "left thigh": (-100,), "left shin": (120,)}),
    "slide": (0.7, {"hips": (-45,), "chest": (25,), "left arm": (60,), "right thigh": (-35,), "left thigh": (-10,), "left shin": (80,)}),
}


def paints():
    begin()
    return (material("Team", rough=0.5), material("suit", "#262b3a"), material("plate", "#e6e9f0", rough=0.4),
            material("visor", "#ffe9a8", glow=True))


def skeleton():
    rig = node("rig", data=bpy.data.armatures.new("rig"))
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (head, parent) in BONES.items():
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = blender(head), blender((head[0], head[1] + 0.1, head[2]))
        bone.parent = rig.data.edit_bones.get(parent or "")
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def animate(rig):
    rig.animation_data_create()
    for name, (seconds, pitches) in CLIPS.items():
        rig.animation_data.action = action = bpy.data.actions.new(name)
        for bone in rig.pose.bones:
            steps = pitches.get(bone.name, (AIMING if bone.name == "right arm" else 0,))
            steps = steps if len(steps) > 1 else 2 * steps
            bone.rotation_mode = "XYZ"
            for i, degrees in enumerate(steps):
                bone.rotation_euler.x = math.radians(degrees)
                bone.keyframe_insert("rotation_euler", frame=30 * seconds * i / (len(steps) - 1))
        track = rig.animation_data.nla_tracks.new()
        track.name = name
        track.strips.new(name, 0, action)
    rig.animation_data.action = None


def runner(file, bulk):
    team, suit, plate, visor = paints()
    body = Shape().box((0, 0.97, 0), (0.36 * bulk, 0.2, 0.24 * bulk), suit, bone="hips")
    body.box((0, 1.28, 0), (0.34 * bulk, 0.44, 0.24 * bulk), team, taper=1.3, bone="chest")
    body.box((0, 1.3, -0.19 * bulk), (0.28 * bulk, 0.34, 0.14 * bulk), plate, bone="chest")
    body.box((0, 1.3, -0.265 * bulk), (0.06, 0.24, 0.02), visor, bone="chest")
    body.box((0, 1.67, 0), (0.27, 0.26, 0.29), plate, top=team, taper=0.82, bone="chest")
    body.box((0, 1.67, 0.115), (0.22, 0.08, 0.06), visor, bone="chest")
    for side, x in (("right", -1), ("left", 1)):
        out = x * (0.2 + 0.1 * bulk)
        body.box((out, 1.43, 0), (0.19 * bulk, 0.16 * bulk, 0.22 * bulk), plate, taper=0.7, bone=f"{side} arm")
        body.box((out, 1.2, 0), (0.11 * bulk, 0.36, 0.12 * bulk), suit, bone=f"{side} arm")
        body.box((out, 1, 0), (0.13 * bulk, 0.2, 0.14 * bulk), team, bone=f"{side} arm")
        body.box((x * 0.12, 0.7, 0), (0.13 * bulk, 0.44, 0.15 * bulk), suit, taper=1.2, bone=f"{side} thigh")
        body.box((x * 0.12, 0.3, 0), (0.13 * bulk, 0.42, 0.15 * bulk), team, taper=1.15, bone=f"{side} shin")
        body.box((x * 0.12, 0.05, 0.04), (0.15 * bulk, 0.1, 0.28), plate, bone=f"{side} shin")
    rig, skin = skeleton(), body.place("body")
    for name in BONES:
        skin.vertex_groups.new(name=name).add([i for i, bone in enumerate(body.bones) if bone == name], 1, "REPLACE")
    skin.parent = skin.modifiers.new("rig", "ARMATURE").object = rig
    animate(rig)
    export(file, export_texcoords=False)


def prop(file, build, **options):
    build(Shape(), *paints()).place(file.split(".")[0])
    export(file, export_texcoords=False, **options)


def rifle(shape, team, suit, plate, visor):
    shape.box((0, 0.07, 0.12), (0.07, 0.1, 0.5), plate).box((0, 0.08, 0.5), (0.035, 0.035, 0.3), suit)
    shape.box((0, -0.03, 0), (0.05, 0.14, 0.06), suit).box((0, -0.02, 0.18), (0.045, 0.16, 0.08), team)
    return shape.box((0, 0.13, 0.12), (0.025, 0.03, 0.26), team).box((0, 0.11, 0.62), (0.012, 0.03, 0.012), visor)


def launcher(shape, team, suit, plate, visor):
    shape.box((0, 0.12, 0.2), (0.14, 0.14, 0.7), suit, turn=(0, 0, 45)).box((0, -0.02, 0), (0.05, 0.14, 0.06), plate)
    return shape.box((0, 0.12, 0.52), (0.18, 0.18, 0.14), team, turn=(0, 0, 45)).box((0, 0.23, 0.2), (0.02, 0.02, 0.3), visor)


def baton(shape, team, suit, _, visor):
    shape.box((0, 0.02, 0), (0.05, 0.2, 0.05), suit).box((0, 0.13, 0.01), (0.09, 0.04, 0.12), team)
    return shape.box((0, 0.38, 0.14), (0.035, 0.6, 0.05), visor, turn=(28, 0, 0))


def rocket(shape, team, _, plate, visor, x=0.0, turn=(90, 0, 0)):
    along = (lambda step: (x, 0, step)) if turn[0] else (lambda step: (x, step, 0))
    shape.box(along(0), (0.16, 0.5, 0.16), plate, turn=turn).box(along(0.35), (0.16, 0.2, 0.16), team, turn=turn, taper=0.1)
    return shape.box(along(-0.32), (0.2, 0.14, 0.2), visor, turn=turn, taper=0.6)


def rockets(shape, _, suit, plate, visor):
    for x in (-0.24, 0, 0.24):
        rocket(shape, material("warhead", "#ff8a2c"), suit, plate, visor, x, turn=(0, 0, 0))
    return shape.box((0, -0.05, 0), (0.72, 0.12, 0.2), suit)


def medkit(shape, _team, _suit, plate, _visor):
    green = material("green", "#3dff8f", glow=True)
    return shape.box((0, 0, 0), (0.8, 0.6, 0.3), plate).box((0, 0, 0), (0.42, 0.14, 0.34), green).box((0, 0, 0), (0.14, 0.42, 0.34), green)


def flag(shape, team, _, plate, visor):
    shape.box((0, 1.2, 0), (0.07, 2.4, 0.07), plate).box((0, 2.45, 0), (0.16, 0.16, 0.16), visor, turn=(45, 45, 0))
    for i in range(4):
        shape.box((0.04 * (-1) ** i, 1.95, -0.2 - 0.3 * i), (0.04, 0.8 - 0.1 * i, 0.33), team, turn=(0, 15 * (-1) ** (i + 1), 0))
    return shape


def make():
    runner("scout.glb", 1)
    runner("heavy.glb", 1.45)
    for build in (rifle, launcher, baton, rocket, rockets, medkit, flag):
        prop(f"{build.__name__}.glb", build)
