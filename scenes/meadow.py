"""The meadow demo: 3D grass that sways in gusts, and buckles under a pusher."""

import math

import numpy as np
import pygame
from pygame.math import clamp

import tuftfx as fx
from tuftfx.scenes.scenery import geometry_3d
from tuftfx.scenes.scenery.direction_keys import DirectionKeys
from tuftfx.scenes.scenery.events import pressed_key
from tuftfx.scenes.scenery.geometry_3d import Array, SmoothMesh, X, Y, rotation_matrix, shaded
from tuftfx.scenes.scenery.meadow_art import draw_valley, flower_image

NEAR_BLADES, FAR_BLADES, FLOWERS = 4_600, 9_400, 220
BLADES = NEAR_BLADES + FAR_BLADES
RADIUS, MAX_SPEED = 0.7, 3.4
EYE, TARGET, FOV = (0, 5, 8.6), (0, 2.2, 0), 42
FIELD_LOW, FIELD_HIGH = (-4.4, RADIUS, -4.6), (4.4, RADIUS, 1.7)
NEAREST, BROW, FURTHEST = 5.4, 14, 130
"""Distances from the eye. The field is level up to the brow, and then rolls down a valley."""

HORIZON_SLOPE = 0.205  # how steeply the eye looks down at the furthest blades
GREEN, STRAW = np.array([(92, 184, 64), (244, 226, 104)])
SHADE, SUNLIT = np.array([(20, 66, 42), (255, 228, 140)])

POLLEN = fx.Effect(
    life=(4, 7), jitter=0.2, size=(0.04, 0.1), drag=1.1, area=(0.6, 1.2),
    color=fx.Gradient("#fff3c000", "#fff3c0", "#fff3c0", "#fff3c000"),
)  # fmt: skip
FAR_FLOWER = fx.Effect(life=1e6, size=(0.16, 0.28), look=fx.Sprite("disc"), interactors=())
CHAFF = POLLEN.replace(
    life=(1, 2.4), velocity=(0, 2, 0), jitter=1.2, inherit=0.3, drag=1.8, size=(0.06, 0.13),
    color=fx.Gradient({0.6: "#fffbe8", 1: "#fffbe800"}),
)  # fmt: skip


def scattered_roots(near: int, far: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Roots that fill the view, and how far each is: from -1, to 0 at the brow, to 1."""
    depth = np.concatenate([-(rng.random(near) ** 1.25), rng.random(far) ** 0.7])
    distance = BROW * np.where(depth < 0, BROW / NEAREST, FURTHEST / BROW) ** depth
    x = rng.uniform(-1, 1, near + far) * (0.62 * distance + 1.4)
    beyond = depth.clip(0)
    swell = np.sin(6 * x / distance + 9 * depth) + 0.6 * np.sin(11 * x / distance - 17 * depth)
    slope = HORIZON_SLOPE + (EYE[1] / BROW - HORIZON_SLOPE) * (1 - beyond) ** 1.15
    slope += 0.045 * swell * beyond * (1 - beyond)
    y = np.where(depth > 0, EYE[1] - distance * slope, 0)
    return np.column_stack([x, y, EYE[2] - distance]), depth


def drifts(roots: Array, length: float, phase: float) -> Array:
    """From 0 to 1, in patches about `length` across nearby, and wider further off."""
    distance = EYE[2] - roots[:, 2]
    x = roots[:, 0] / (length * np.maximum(distance / BROW, 1) ** 0.7)
    z = BROW * np.log(distance) / length
    waves = np.sin(6 * x + 2 * np.sin(4 * z) + phase) + np.sin(5 * z - 3 * x + 2 * phase)
    return np.asarray(0.5 + 0.25 * waves)


def grass_patch(rng: np.random.Generator) -> fx.GrassPatch:
    """Far blades are wider than life, and paler in the haze."""
    roots, depth = scattered_roots(NEAR_BLADES, FAR_BLADES, rng)
    lush, haze = drifts(roots, 7, 0), ((depth[:, None] + 0.6) / 1.6).clip(0)
    dry = (0.75 - 0.8 * lush + rng.uniform(-0.22, 0.22, BLADES)).clip(0, 1)[:, None]
    tips = GREEN + (STRAW - GREEN) * dry
    tips += (SUNLIT - tips) * 0.55 * haze
    bases = SHADE + haze * (SUNLIT - SHADE) * (1 - 0.7 * lush[:, None])
    return fx.GrassPatch(
        roots,
        height=(0.62 + 0.38 * lush) * rng.uniform(0.75, 1.25, BLADES) * 1.3 ** depth.clip(0),
        width=0.115 * np.where(depth < 0, 1.3, 3.6) ** depth,
        color=tips * (1 + 0.28 * depth[:, None].clip(max=0) ** 3),
        root_color=bases,
        lean=(-12, 12),
        curl=(-50, 50),
        tension=45,
        drag=5,
        grabbing=True,
        break_angle=30,
        elastic_angle=8,
        recovery_rate=7,
    )


def flower_patch(rng: np.random.Generator) -> fx.GrassPatch:
    poppy, daisy = flower_image("#ff4a2e", "#38101c", 5), flower_image("#fffaf0", "#ffc020", 11)
    roots, depth = scattered_roots(FLOWERS // 5, FLOWERS - FLOWERS // 5, rng)
    return fx.GrassPatch(
        roots[depth < 0.5], textures=[poppy, poppy, daisy], height=(0.95, 1.25),
        lean=(-8, 8), tangent=(0.85, 0, 0.5), facing=(-0.5, 0, 0.85), root_color="white",
        tension=80, break_angle=40, recovery_rate=12,
    )  # fmt: skip


def sow_far_flowers(world: fx.World, rng: np.random.Generator) -> None:
    """Add drifts of flowers that are too far off to be seen to sway, so each is only a dot."""
    for color, phase, count in (("#f4563a", 2, 9000), ("#fffaec", 5, 3500)):
        roots, depth = scattered_roots(0, count, rng)
        is_sown = (depth > 0.42) & (rng.random(count) < 2.5 * drifts(roots, 9, phase) - 1.75)
        heads = fx.PointsShape((roots + Y * 1.1)[is_sown], order="in_turn")
        once = fx.Bursts((0, int(is_sown.sum())))
        world.add(fx.Emitter(FAR_FLOWER.replace(color=color), once, shape=heads))


def gourd_mesh() -> tuple[Array, Array, Array]:
    """The gourd's vertices, faces and colours."""
    vertices, faces = geometry_3d.unit_sphere(12, 40)
    groove = (np.arange(len(vertices)) % 4 == 0)[:, None]
    colors = np.where(groove, (216, 92, 16), (255, 168, 44))
    colors = np.where(np.abs(vertices[:, 1:2]) > 0.99, (86, 104, 36), colors)
    return vertices * RADIUS * (1.06, 0.88, 1.06) * (1 - 0.014 * groove), faces, colors


class Meadow(fx.Scene):
    """Roll a gourd through tall grass in a gusting wind."""

    picture_time = 5.2
    controls = {"Mouse or arrows": "roll", "Wheel": "wind", "B": "buckling"}  # noqa: RUF012

    def __init__(self) -> None:
        rng = np.random.default_rng(3)
        self.world = world = fx.World(dims=3)
        self.view = self.camera = fx.Camera3D(EYE, TARGET, fov=FOV)
        self.grass, self.transform = grass_patch(rng), fx.Transform((-3, RADIUS, 0))
        self.wind = fx.GlobalWind(1.5, gusts=0.95, gust_time=3, gust_length=11)
        motes = fx.Emitter(POLLEN, fx.Rate(22), shape=fx.BoxShape((16, 1.6, 9)), prewarm=4)
        chaff = fx.Emitter(CHAFF, fx.PerDistance(16), shape=fx.SphereShape(RADIUS, hollow=True))
        self.entities = {
            "grass": world.add(self.grass),
            "flowers": world.add(flower_patch(rng)),
            "gourd": world.add(self.transform, fx.Pusher(RADIUS), chaff),
            "wind": world.add(fx.Transform(toward=(1, 0, 0.3)), self.wind),
            "pollen": world.add(fx.Transform((-3, 1.7, -1)), motes),
        }
        sow_far_flowers(world, rng)
        self.keys, self.velocity = DirectionKeys(), np.zeros(3)
        self.goal: Array | None = None
        self.vertices, faces, self.colors = gourd_mesh()
        self.gourd = SmoothMesh(self.view, faces)
        self.rotation = rotation_matrix(X, 0.9)

    def handle(self, event: pygame.event.Event) -> None:
        self.keys.handle(event)
        if event.type == pygame.MOUSEMOTION:
            self.goal = geometry_3d.point_under_pixel(self.view, self.size, event.pos, level=RADIUS)
        elif event.type == pygame.MOUSEWHEEL:
            self.wind.force = clamp(self.wind.force + 0.4 * event.y, -6, 6)
        elif pressed_key(event) == pygame.K_b:
            self.grass.break_angle = None if self.grass.break_angle else 30

    def update(self, seconds: float) -> None:
        seconds, position = min(seconds, 0.1), np.array(self.transform.position)
        self.velocity += (self.wanted_velocity(position) - self.velocity) * min(3 * seconds, 1)
        step = (position + self.velocity * seconds).clip(FIELD_LOW, FIELD_HIGH) - position
        if distance := math.hypot(step[0], step[2]):
            axis = np.cross(Y, step / distance)
            self.rotation = self.rotation @ rotation_matrix(axis, distance / RADIUS)
        self.transform.position = position + step
        self.world.update(seconds)
        points = self.vertices @ self.rotation
        colors = shaded(points / RADIUS, self.colors * (0.55, 0.36, 0.6), self.colors)
        self.gourd.show(self.world, points, colors, at=position + step)
        buckling = "on" if self.grass.break_angle else "off"
        self.status = f"{BLADES:,} blades, wind {self.wind.force:.1f}, buckling {buckling}"

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        draw_valley(surface)

    def wanted_velocity(self, position: Array) -> Array:
        """Where the keys or the pointer send the gourd. Until they do, it tours the field."""
        if direction := self.keys.direction:
            self.goal = None
        if self.goal is None and self.keys.used:
            return np.array((direction.x * MAX_SPEED, 0, direction.y * MAX_SPEED))
        time = self.world.time
        tour = (3.6 * math.sin(0.55 * time - 1.6), 0, -1 + 2.4 * math.sin(1.1 * time + 2))
        toward = 2 * ((tour if self.goal is None else self.goal) - position) * (1, 0, 1)
        return np.asarray(toward / max(float(np.linalg.norm(toward)) / MAX_SPEED, 1))
