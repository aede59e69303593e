import math

import numpy as np
import pygame
from pygame.math import clamp

import tuftfx as fx
from tuftfx.scenes.scenery.direction_keys import Keys
from tuftfx.scenes.scenery.geometry_3d import Array, Solid, X, Y, globe, lit, pointed_at, rotation
from tuftfx.scenes.scenery.meadow_art import flower, valley

BLADES, FLOWERS = 2_200, 34
RADIUS, TOP_SPEED = 0.7, 3.4
EYE, TARGET, FOV = (0, 5, 8.6), (0, 2.2, 0), 42
FIELD_LOW, FIELD_HIGH = (-4.4, RADIUS, -4.6), (4.4, RADIUS, 1.7)
GREEN, STRAW, SUNLIT = np.array([(92, 184, 64), (244, 226, 104), (255, 226, 130)])

POLLEN = fx.Effect(
    life=(4, 7), jitter=0.2, size=(0.04, 0.1), drag=1.1, area=(0.6, 1.2),
    color=fx.Gradient("#fff3c000", "#fff3c0", "#fff3c0", "#fff3c000"),
)  # fmt: skip
CHAFF = POLLEN.replace(
    life=(1, 2.4), velocity=(0, 2, 0), jitter=1.2, inherit=0.3, drag=1.8, size=(0.06, 0.13),
    color=fx.Gradient({0.6: "#fffbe8", 1: "#fffbe800"}),
)  # fmt: skip


def on_the_hilltop(count: int, random: np.random.Generator) -> tuple[Array, Array]:
    """Roots that thin out as they shrink on screen, and each one's share of the way to the brow."""
    share, across = random.random(count), random.uniform(-1, 1, count)
    distance = 5.4 * ((15.5 - 2.6 * across**2) / 5.4) ** share
    roots = np.column_stack([across * (0.58 * distance + 1.7), 0 * share, EYE[2] - distance])
    return roots, share


def field(random: np.random.Generator) -> fx.GrassPatch:
    roots, share = on_the_hilltop(BLADES, random)
    x, _, z = roots.T
    lush = 0.5 + 0.25 * np.sin(0.9 * x + 2 * np.sin(0.6 * z)) + 0.25 * np.sin(0.8 * z - 0.4 * x)
    dry = (0.7 - 0.7 * lush + random.uniform(-0.25, 0.25, BLADES)).clip(0, 1)[:, None]
    tips, glow = GREEN + (STRAW - GREEN) * dry, 0.75 * share[:, None] ** 2.5
    return fx.GrassPatch(
        roots,
        height=(0.62 + 0.38 * lush) * random.uniform(0.75, 1.25, BLADES),
        width=0.125 + 0.05 * share,
        lean=(-12, 12),
        curl=(-50, 50),
        color=(tips + (SUNLIT - tips) * glow) * (0.72 + 0.28 * share[:, None] ** 0.5),
        root_color=np.array((20, 66, 42)) + glow * (110, 100, 20),
        tension=45,
        drag=5,
        grabbing=True,
        break_angle=30,
        elastic_angle=8,
        recovery_rate=7,
    )


def flowers(random: np.random.Generator) -> fx.GrassPatch:
    poppy, daisy = flower("#ff4a2e", "#38101c", 5), flower("#fffaf0", "#ffc020", 11)
    return fx.GrassPatch(
        on_the_hilltop(FLOWERS, random)[0], textures=[poppy, poppy, daisy], height=(1, 1.3),
        lean=(-8, 8), tangent=(0.85, 0, 0.5), facing=(-0.5, 0, 0.85), root_color="white",
        tension=80, break_angle=40, recovery_rate=12,
    )  # fmt: skip


def gourd() -> tuple[Array, Array, Array]:
    """Its vertices, its faces and its colours."""
    vertices, faces = globe(10, 36)
    groove = (np.arange(len(vertices)) % 4 == 0)[:, None]
    colors = np.where(groove, (216, 92, 16), (255, 168, 44))
    colors = np.where(np.abs(vertices[:, 1:2]) > 0.99, (86, 104, 36), colors)
    return vertices * RADIUS * (1.06, 0.88, 1.06) * (1 - 0.014 * groove), faces, colors


class Meadow(fx.Scene):
    """Roll a gourd through tall grass in a gusting wind."""

    picture_time = 5.2
    controls = {  # noqa: RUF012
        "Mouse or arrows": "roll",
        "Wheel": "wind",
        "B": "buckling",
    }

    def __init__(self) -> None:
        random = np.random.default_rng(3)
        self.world = world = fx.World(dims=3)
        self.view = self.camera = fx.Camera3D(EYE, TARGET, fov=FOV)
        self.field, self.place = field(random), fx.Transform((-3, RADIUS, 0))
        self.wind = fx.GlobalWind(1.5, gusts=0.95, gust_time=3, gust_length=11)
        motes = fx.Emitter(POLLEN, fx.Rate(22), shape=fx.BoxShape((16, 1.6, 9)), prewarm=4)
        chaff = fx.Emitter(CHAFF, fx.PerDistance(16), shape=fx.SphereShape(RADIUS, hollow=True))
        self.entities = {
            "grass": world.add(self.field),
            "flowers": world.add(flowers(random)),
            "gourd": world.add(self.place, fx.Pusher(RADIUS), chaff),
            "wind": world.add(fx.Transform(toward=(1, 0, 0.3)), self.wind),
            "pollen": world.add(fx.Transform((-3, 1.7, -1)), motes),
        }
        self.keys, self.velocity = Keys(), np.zeros(3)
        self.goal: Array | None = None
        self.vertices, faces, self.colors = gourd()
        self.gourd = Solid(self.view, faces)
        self.turn = rotation(X, 0.9)

    def handle(self, event: pygame.event.Event) -> None:
        self.keys.handle(event)
        if event.type == pygame.MOUSEMOTION:
            self.goal = pointed_at(self.view, self.size, event.pos, level=RADIUS)
        elif event.type == pygame.MOUSEWHEEL:
            self.wind.force = clamp(self.wind.force + 0.4 * event.y, -6, 6)
        elif event.type == pygame.KEYDOWN and event.key == pygame.K_b:
            self.field.break_angle = None if self.field.break_angle else 30

    def update(self, seconds: float) -> None:
        seconds, position = min(seconds, 0.1), np.array(self.place.position)
        self.velocity += (self.wanted_velocity(position) - self.velocity) * min(3 * seconds, 1)
        step = (position + self.velocity * seconds).clip(FIELD_LOW, FIELD_HIGH) - position
        if distance := math.hypot(step[0], step[2]):
            self.turn = self.turn @ rotation(np.cross(Y, step / distance), distance / RADIUS)
        self.place.position = position + step
        self.world.update(seconds)
        points = self.vertices @ self.turn
        colors = lit(points / RADIUS, self.colors * (0.55, 0.36, 0.6), self.colors)
        self.gourd.show(self.world, points, colors, at=position + step)
        buckling = "on" if self.field.break_angle else "off"
        self.status = f"{BLADES:,} blades, wind {self.wind.force:.1f}, buckling {buckling}"

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        valley(surface)

    def wanted_velocity(self, position: Array) -> Array:
        if way := self.keys.way:
            self.goal = None
        if self.goal is None and self.keys.used:
            return np.array((way.x * TOP_SPEED, 0, way.y * TOP_SPEED))
        time = self.world.time
        tour = (3.6 * math.sin(0.55 * time - 1.6), 0, -1 + 2.4 * math.sin(1.1 * time + 2))
        toward = 2 * ((tour if self.goal is None else self.goal) - position) * (1, 0, 1)
        return np.asarray(toward / max(float(np.linalg.norm(toward)) / TOP_SPEED, 1))
