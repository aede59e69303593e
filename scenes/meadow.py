import math

import numpy as np
import pygame

import tuftfx as fx
from tuftfx.scenes._solids import Array, globe, rotation, show
from tuftfx.scenes._walking import Keys

BLADES, POPPIES = 5_500, 40
RADIUS, TOP_SPEED = 0.62, 3.2
EYE, TARGET, FOV = np.array((0, 3.7, 8.6)), np.array((0, 1.05, 0)), 42
FIELD_LOW, FIELD_HIGH = (-3.6, 0, -5), (3.6, 0, 3)
HAZE, SOIL = np.array((214, 196, 132)), (22, 40, 24)
HORIZON = 143


def _roots(count: int, random: np.random.Generator, furthest: float) -> tuple[Array, Array]:
    """They thin out with distance, as they shrink on screen. Also returns each one's distance."""
    distance = 3.9 * (furthest / 3.9) ** random.random(count)
    x = random.uniform(-1, 1, count) * (0.63 * distance + 1.4)
    return np.column_stack([x, np.zeros(count), EYE[2] - distance]), distance


def _field(random: np.random.Generator) -> fx.GrassPatch:
    roots, distance = _roots(BLADES, random, 34)
    x, _, z = roots.T
    lush = 0.5 + 0.25 * np.sin(0.9 * x + 2 * np.sin(0.6 * z)) + 0.25 * np.sin(0.8 * z - 0.4 * x)
    dry = (0.75 - 0.6 * lush + random.uniform(-0.25, 0.25, BLADES)).clip(0, 1)[:, None]
    haze = ((distance[:, None] - 9) / 34).clip(0, 1)
    tips = np.array((104, 176, 62)) * (1 - dry) + np.array((246, 226, 116)) * dry
    return fx.GrassPatch(
        roots,
        height=(0.62 + 0.4 * lush) * random.uniform(0.75, 1.25, BLADES),
        width=0.056 + 0.0072 * distance,
        lean=(-10, 10),
        curl=(-45, 45),
        color=tips * (1 - haze) + HAZE * haze,
        root_color=np.array((18, 52, 30)) * (1 - haze) + HAZE * haze * 0.8,
        tension=45,
        drag=5,
        grabbing=True,
        break_angle=30,
        elastic_angle=8,
        recovery_rate=7,
    )


def _poppies(random: np.random.Generator) -> fx.GrassPatch:
    image = pygame.Surface((20, 128), pygame.SRCALPHA)
    pygame.draw.line(image, "#4d8a3a", (9, 127), (9, 12), 2)
    pygame.draw.ellipse(image, "#d8281c", (0, 2, 20, 15))
    pygame.draw.ellipse(image, "#ff5a36", (2, 0, 15, 10))
    pygame.draw.circle(image, "#40141a", (10, 5), 2)
    roots = _roots(POPPIES, random, 18)[0]
    return fx.GrassPatch(
        roots, textures=[image], height=(0.95, 1.25), lean=(-8, 8), tangent=(1, 0, 0),
        facing=(0, 0, 1), tension=80, break_angle=40, recovery_rate=12,
    )  # fmt: skip


def _gourd() -> tuple[Array, Array, Array]:
    vertices, faces = globe(12, 30)
    groove = (np.arange(len(vertices)) % 3 == 0)[:, None]
    at_pole = np.abs(vertices[:, 1:2]) ** 12
    colors = np.where(groove, (226, 104, 18), (255, 168, 44))
    colors = np.where(at_pole > 0.9, (96, 104, 40), colors)
    return vertices * RADIUS * (1.04 - 0.06 * groove - 0.17 * at_pole), faces, colors


class Meadow(fx.Scene):
    """Roll a gourd through tall grass in a gusting wind."""

    sky = ("#6f9fd0", "#ffe9b8")
    picture_time = 5.2
    controls = {  # noqa: RUF012
        "Mouse or arrows": "roll",
        "Wheel": "wind",
        "B": "buckling",
    }

    def __init__(self) -> None:
        random = np.random.default_rng(3)
        self.world = world = fx.World(dims=3)
        self.camera = fx.Camera3D(EYE, TARGET, fov=FOV)
        self.field, self.place = _field(random), fx.Transform((-3, RADIUS, 0))
        self.wind = fx.GlobalWind(1.5, gusts=0.95, gust_time=3, gust_length=11)
        pollen = fx.Effect(
            life=(4, 7), jitter=0.2, size=(0.03, 0.07), drag=1.1, area=(0.6, 1.2),
            color=fx.Gradient("#fff3c000", "#fff3c0", "#fff3c0", "#fff3c000"),
        )  # fmt: skip
        motes = fx.Emitter(pollen, fx.Rate(22), shape=fx.BoxShape((16, 1.6, 11)), prewarm=4)
        self.entities = {
            "grass": world.add(self.field),
            "poppies": world.add(_poppies(random)),
            "gourd": world.add(self.place, fx.Pusher(RADIUS)),
            "wind": world.add(fx.Transform(toward=(1, 0, 0.3)), self.wind),
            "pollen": world.add(fx.Transform((-3, 1.7, -1)), motes),
        }
        self.keys, self.velocity = Keys(), np.zeros(3)
        self.goal: Array | None = None
        self.vertices, self.faces, self.colors = _gourd()
        self.turn = rotation(np.array((1, 0, 0)), 0.9)

    def handle(self, event: pygame.event.Event) -> None:
        self.keys.handle(event)
        if event.type == pygame.MOUSEMOTION:
            self.goal = self._ground_under(event.pos)
        elif event.type == pygame.MOUSEWHEEL:
            self.wind.force = min(max(self.wind.force + 0.4 * event.y, -6), 6)
        elif event.type == pygame.KEYDOWN and event.key == pygame.K_b:
            self.field.break_angle = None if self.field.break_angle else 30

    def update(self, seconds: float) -> None:
        seconds, position = min(seconds, 0.1), np.array(self.place.position)
        self.velocity += (self._wanted_velocity(position) - self.velocity) * min(3 * seconds, 1)
        step = (position + self.velocity * seconds).clip(FIELD_LOW, FIELD_HIGH) * (1, 0, 1)
        step -= position * (1, 0, 1)
        if distance := float(np.linalg.norm(step)):
            self.turn = self.turn @ rotation(
                np.cross((0, 1, 0), step / distance), distance / RADIUS
            )
        self.place.position = position + step
        self.world.update(seconds)
        gourd = fx.Mesh(self.vertices @ self.turn, self.faces, colors=self.colors)
        show(self.world, [gourd], self.place.position)
        buckling = "on" if self.field.break_angle else "off"
        self.status = f"{BLADES:,} blades, wind {self.wind.force:.1f}, buckling {buckling}"

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        width, height = surface.get_size()
        for y in range(HORIZON):
            color = pygame.Color(self.sky[0]).lerp(self.sky[1], (y / HORIZON) ** 1.3)
            surface.fill(color, (0, y, width, 1))
        pygame.draw.circle(surface, "#fff8dc", (210, 62), 24)
        for base, tall, wave, shade in ((96, 20, 130, "#a9b7b4"), (118, 13, 83, "#a3ad86")):
            ridge = [
                (x, base + tall * math.sin(x / wave + base) + 5 * math.sin(x / 37))
                for x in range(0, width + 8, 8)
            ]
            pygame.draw.polygon(surface, shade, [*ridge, (width, height), (0, height)])
        for y in range(HORIZON, height):
            nearness = min((y - HORIZON) / 150, 1) ** 0.7
            surface.fill(pygame.Color(*HAZE.tolist()).lerp(SOIL, nearness), (0, y, width, 1))

    def _wanted_velocity(self, position: Array) -> Array:
        if way := self.keys.way:
            self.goal = None
        if self.goal is None and self.keys.used:
            return np.array((way.x * TOP_SPEED, 0, way.y * TOP_SPEED))
        time = self.world.time
        tour = (3.2 * math.sin(0.55 * time - 1.6), 0, 0.2 + 2.2 * math.sin(1.1 * time + 2))
        toward = 2 * ((tour if self.goal is None else self.goal) - position) * (1, 0, 1)
        return np.asarray(toward / max(float(np.linalg.norm(toward)) / TOP_SPEED, 1))

    def _ground_under(self, pixel: tuple[int, int]) -> Array:
        ahead = (TARGET - EYE) / np.linalg.norm(TARGET - EYE)
        x, y = (np.array(pixel) - np.array(self.size) / 2) / self.size[1]
        spread = 2 * math.tan(math.radians(FOV) / 2)
        ray = ahead + (np.array((x, 0, 0)) - y * np.cross((1, 0, 0), ahead)) * spread
        return np.asarray(EYE + ray * (EYE[1] - RADIUS) / max(-ray[1], 1e-3))
