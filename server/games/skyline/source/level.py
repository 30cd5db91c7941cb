"""The top of a tower, far above a city at dusk. Each half is the other turned about: red's is at +Z."""
import math
import random

import bpy
import numpy
from shapes import Shape, begin, export, linear, material, node

ROOF = 10  # of a base
TEAM_COLORS = {1: "#ff4f5e", 2: "#2fb8ff"}


def grain(size, cells, amount, seed):
    coarse = numpy.random.default_rng(seed).uniform(-amount, amount, (cells, cells))
    return numpy.kron(coarse, numpy.ones((size // cells, size // cells)))[..., None]


def tiles(color, count, seed, size=128):
    pixels = numpy.array(color) * (1 + grain(size, count, 0.05, seed) + grain(size, 32, 0.018, seed + 1))
    pixels[::size // count] *= 0.8
    pixels[:, ::size // count] *= 0.8
    return pixels


def windows(name, wall, count, share_lit, size=256):
    pixels, lights, cell = numpy.ones((size, size, 3)) * wall, numpy.zeros((size, size, 3)), size // count
    chance = random.Random(name)
    for row in range(0, size, cell):
        pixels[row:row + 2] *= 0.8
        for column in range(0, size, cell):
            pane = numpy.s_[row + cell // 4:row + cell * 3 // 4, column + cell // 8:column + cell * 7 // 8]
            pixels[pane] = numpy.array((0.16, 0.22, 0.34)) * chance.uniform(0.8, 1.3)
            if chance.random() < share_lit:
                lights[pane] = numpy.array((1, 0.78, 0.45)) * chance.uniform(0.5, 0.95)
    return material(name, picture=pixels, lights=lights, rough=0.5)


class Paints:
    def __init__(self):
        self.paving = material("paving", picture=tiles((0.6, 0.6, 0.66), 2, 1))
        self.roofing = material("roofing", picture=tiles((0.45, 0.48, 0.56), 4, 2))
        self.concrete = material("concrete", picture=tiles((0.8, 0.77, 0.74), 1, 3))
        self.offices = windows("offices", (0.74, 0.7, 0.7), 8, 0.4)
        self.towers = windows("towers", (0.3, 0.3, 0.42), 16, 0.3)
        self.steel = material("steel", "#39404f", metal=0.4, rough=0.5)
        self.crane = material("crane", "#ffb02e", rough=0.55)
        self.leaves = material("leaves", "#4f9464")
        self.green = material("green glow", "#4dffa6", glow=True)
        self.warm = material("warm glow", "#ffe2a8", glow=True)
        self.team = {team: material(f"paint {team}", color, rough=0.6) for team, color in TEAM_COLORS.items()}
        self.neon = {team: material(f"neon {team}", color, glow=True) for team, color in TEAM_COLORS.items()}


class Half:
    """All is given as it is on red's side."""

    def __init__(self, team, paints):
        self.team, self.paints, self.name = team, paints, ("red", "blue")[team - 1]
        self.sign, self.yaw = (1, 0) if team == 1 else (-1, 180)
        self.solid, self.walls, self.trim = Shape(), Shape(texture_metres=24), Shape()
        self.color, self.neon = paints.team[team], paints.neon[team]

    def at(self, point):
        return (self.sign * point[0], point[1], self.sign * point[2])

    def mark(self, name, point, yaw=0, **properties):
        return node(name, self.at(point), self.yaw + yaw, **properties)

    def building(self, x, z, width, depth, height):
        self.walls.box((x, (height - 0.6) / 2, z), (width, height - 0.6, depth), self.paints.offices)
        self.solid.box((x, height - 0.3, z), (width, 0.6, depth), self.paints.concrete, top=self.paints.roofing)
        self.trim.box((x, height - 0.7, z), (width + 0.1, 0.16, depth + 0.1), self.neon)

    def ramp(self, low, high, width):
        rise, run = high[1] - low[1], high[2] - low[2]
        slope = math.atan(rise / run)
        centre = (low[0], (low[1] + high[1]) / 2 - 0.2 * math.cos(slope), (low[2] + high[2]) / 2 + 0.2 * math.sin(slope))
        turn = (-math.degrees(slope), 0, 0)
        self.solid.box(centre, (width, 0.4, math.hypot(rise, run)), self.paints.concrete, top=self.paints.roofing, turn=turn)
        for side in (-1, 1):
            self.trim.box((centre[0] + side * width / 2, *centre[1:]), (0.16, 0.5, math.hypot(rise, run)), self.color, turn=turn)

    def lamp(self, point, color, watts):
        light = bpy.data.lights.new("lamp", "POINT")
        light.color, light.energy = linear(color), watts
        self.mark("lamp", point, data=light)

    def flag_room(self):
        """Its ways in are a door at the front, an arch at the back, and the skylight."""
        concrete, middle = self.paints.concrete, ROOF + 2.5
        for side in (-1, 1):
            self.solid.box((side * 6, middle, 60), (0.6, 5, 10.6), concrete)
            for z in (55, 65):
                self.solid.box((side * 3.85, middle, z), (3.7, 5, 0.6), concrete)
            self.solid.box((side * 4.4, ROOF + 5.2, 60), (4.4, 0.4, 11.2), self.color)
            self.solid.box((0, ROOF + 5.2, 60 + side * 3.9), (4.4, 0.4, 3.4), self.color)
            self.trim.box((side * 2.1, ROOF + 1.75, 54.66), (0.16, 3.5, 0.1), self.neon)
        for z in (55, 65):
            self.solid.box((0, ROOF + 4.25, z), (4, 1.5, 0.6), concrete)
        self.trim.box((0, ROOF + 0.02, 60), (2.6, 0.04, 2.6), self.neon, turn=(0, 45, 0))
        self.trim.box((0, ROOF + 0.03, 60), (2.2, 0.05, 2.2), self.paints.steel, turn=(0, 45, 0))
        self.lamp((0, ROOF + 3.6, 60), TEAM_COLORS[self.team], 260)
        self.mark(f"{self.name} flag", (0, ROOF + 0.6, 60), kind="flag", team=self.team)
        door = Shape().box((0, 0, 0), (4, 3.5, 0.3), self.paints.steel).box((0, 0, 0), (3.4, 0.5, 0.36), self.color)
        door.place(f"{self.name} door-platform", self.at((0, ROOF + 1.75, 55)), self.yaw, driven=1, path=[[self.sign * 3.8, 0.0, 0.0]])
        self.mark(f"{self.name} door-trigger", (0, ROOF + 1.5, 55), size=[6.0, 3.0, 10.0])

    def lift(self):
        deck = Shape().box((0, 0, 0), (5, 0.3, 5), self.paints.crane).box((0, 0.02, 0), (4.4, 0.3, 4.4), self.paints.steel)
        deck.place(f"{self.name} lift-platform", self.at((9, -0.05, 45.45)), self.yaw, driven=1, path=[[0.0, float(ROOF), 0.0]])
        self.mark(f"{self.name} lift-trigger", (9, ROOF / 2 + 1, 45.45), size=[4.0, ROOF + 2.0, 4.0])
        for x in (6.3, 11.7):
            self.trim.box((x, ROOF / 2, 47.9), (0.3, ROOF, 0.3), self.paints.crane)

    def base(self):
        self.building(0, 60, 32, 24, ROOF)
        self.ramp((-13.5, 0, 26), (-13.5, ROOF, 48), 5)
        self.flag_room()
        self.lift()
        for x in (-13, -10, 10, 13, 11.5):
            self.mark(f"spawn-team{self.team}", (x, ROOF, 66 if x == 11.5 else 69))
        for x in (-5, 3):
            self.solid.box((x, ROOF + 0.6, 49.5), (3, 1.2, 0.8), self.paints.concrete, top=self.color)
        self.solid.box((0, ROOF + 8, 71), (1, 16, 1), self.paints.steel)
        self.solid.box((0, ROOF + 13, 70.3), (14, 5, 0.4), self.paints.steel)
        for i in (-1, 0, 1):
            self.trim.box((3.6 * i, ROOF + 13, 70.05), (1.6, 3.6, 0.1), self.neon, turn=(0, 0, -18))
        self.mark("medkit", (-11, ROOF + 0.8, 56), kind="medkit")

    def gantry(self, z, height):
        """Something to swing from, across the whole field."""
        crane = self.paints.crane
        for x in (-31, 31):
            self.solid.box((x, height / 2, z), (1.4, height, 1.4), crane)
        for y in (height, height + 2.6):
            self.solid.box((0, y, z), (63.4, 0.9, 1.6), crane)
        for i in range(-11, 12):
            self.trim.box((2.6 * i, height + 1.3, z), (0.25, 3.4, 0.25), crane, turn=(0, 0, 45 if i % 2 else -45))
        for x in (-18, 0, 18):
            self.trim.box((x, height - 0.5, z), (3, 0.12, 0.8), self.paints.warm)

    def field(self):
        paints = self.paints
        self.solid.box((0, -1, 37), (68, 2, 74), paints.concrete, top=paints.paving)
        for x in (-33.5, 33.5):
            self.solid.box((x, 0.6, 37), (1, 1.2, 74), paints.concrete, top=self.color)
        self.solid.box((0, 0.6, 73.5), (66, 1.2, 1), paints.concrete, top=self.color)
        self.building(21, 19, 14, 16, 7)
        self.solid.box((27.7, 10.5, 19), (0.6, 7, 16), paints.steel)  # a wall to run along
        self.trim.box((27.35, 10.5, 19), (0.1, 0.5, 14), self.neon)
        self.mark("rockets", (21, 7.8, 19), kind="rockets")
        self.mark("pad-jumppad", (21, 0.5, 33), size=[2.6, 1.0, 2.6], velocity=[0.0, 20.0, self.sign * -6.0])
        self.trim.box((21, 0.02, 33), (2.6, 0.04, 2.6), paints.green)
        self.gantry(27, 27)
        for x, z, width, depth in ((-22, 12, 8, 3), (-4, 20, 3, 7), (5, 34, 7, 3), (-26, 40, 3, 8)):
            self.solid.box((x, 0.5, z), (width, 1, depth), paints.concrete)
            self.solid.box((x, 1.5, z), (width - 0.6, 1, depth - 0.6), paints.leaves, taper=0.9)
        for z in range(12, 46, 6):
            for side in (-1, 1):
                self.trim.box((side * 0.55 + 9 * (z > 38), 0.01, z), (0.3, 0.02, 1.7), self.color, turn=(0, side * 40, 0))
        self.mark("medkit", (-22, 0.8, 16), kind="medkit")

    def build(self):
        self.base()
        self.field()
        for shape, name in ((self.solid, "structure"), (self.walls, "walls"), (self.trim, "trim-nocol")):
            shape.place(f"{self.name} {name}", yaw=self.yaw)


def middle(paints):
    arch = Shape()
    for x in (-5, 5):
        for z in (-5, 5):
            arch.box((x, 6.5, z), (1.6, 13, 1.6), paints.concrete)
    arch.box((0, 13.4, 0), (13, 0.8, 13), paints.concrete, top=paints.roofing)
    arch.box((0, 24, 0), (2, 21, 2), paints.steel, taper=0.4).place("arch")
    Shape().box((0, 12.95, 0), (8, 0.1, 8), paints.warm).box((0, 35, 0), (1, 1, 1), paints.warm).place("arch lights-nocol")
    node("rockets", (0, 0.8, 0), kind="rockets")
    node("fall-killzone", (0, -40, 0), size=[600.0, 20.0, 600.0])


def city(paints):
    chance, far = random.Random(7), Shape(texture_metres=56)
    far.box((0, -102, 0), (66, 200, 146), paints.towers)
    for _ in range(90):
        angle, distance = chance.uniform(0, 2 * math.pi), chance.uniform(150, 480)
        x, z, width = distance * math.cos(angle), 1.2 * distance * math.sin(angle), chance.uniform(26, 50)
        top = chance.uniform(-70, 10 + distance / 5)
        far.box((x, (top - 200) / 2, z), (width, top + 200, width), paints.towers, top=paints.steel)
        if chance.random() < 0.4:
            far.box((x, top + 14, z), (width / 2, 28, width / 2), paints.towers, top=paints.steel)
    far.place("city-nocol")


def make():
    begin()
    paints = Paints()
    for team in TEAM_COLORS:
        Half(team, paints).build()
    middle(paints)
    city(paints)
    export("rooftops.glb")
