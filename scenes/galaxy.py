"""The galaxy demo: very many points in 3D, as many as the frame time allows."""

import math
from time import perf_counter

import numpy as np
import pygame
from pygame.math import clamp

import tuftfx as fx
from tuftfx.scenes.scenery import landscape
from tuftfx.scenes.scenery.geometry_3d import Array, point_under_pixel

WIDTH, HEIGHT = fx.Scene.size
LIFE = (5, 9)
MIN_STARS, USUAL_STARS, MAX_STARS = 15_000, 64_000, 5_000_000
FRAME_BUDGET = 1 / 45
PATTERN_SPEED = 5  # degrees a second
STAR = fx.Effect(life=LIFE, jitter=0.05, look=fx.Point(blend="add"))


def arm_points(count: int, blur: float, seed: int) -> Array:
    """Points about two logarithmic spirals and their spurs, gathered into clumps."""
    rng = np.random.default_rng(seed)
    radius = 1 + rng.gamma(2, 2.1, count) % 10
    arm = rng.choice([0, math.pi, 1.3, 1.3 + math.pi], count, p=[0.42, 0.42, 0.08, 0.08])
    angle = arm - 3.1 * np.log(radius) + rng.normal(0, blur, count)
    radius = radius + 0.13 * np.sin(9 * angle) * np.sqrt(radius)
    height = rng.normal(0, 0.07, count)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle), height])


def fading(color: str) -> fx.Gradient:
    """A gradient that fades in to a "#rrggbbaa" colour, and out again."""
    return fx.Gradient({0: color[:7] + "00", 0.15: color, 0.6: color, 1: color[:7] + "00"})


class Galaxy(fx.Scene):
    """A spiral galaxy. With --backend gl it grows to as many stars as the machine can turn."""

    sky = ("#020208", "#060616")
    picture_time = 0.5
    controls = {"Hold click": "black hole", "Right drag": "tilt", "Wheel": "zoom"}  # noqa: RUF012

    def __init__(self) -> None:
        world = self.world = fx.World(dims=3, seed=3)
        self.view = self.camera = fx.Camera3D(up=(0, 0, 1), fov=40, sort=False)
        self.tilt, self.distance, self.pointer = 42.0, 20.5, (WIDTH / 2, HEIGHT / 2)
        self.pattern, self.hole = fx.Transform(), fx.Transform()
        self.pull, self.swirl = fx.Magnet(0, radius=0.9), fx.Vortex(0, radius=0.9)
        world.add(fx.Vortex(16, radius=5))  # the stars overtake their arms, or lag behind
        world.add(self.hole, self.pull, self.swirl)

        rng = np.random.default_rng(0)
        bulge = rng.normal(size=(20_000, 3)) * rng.gamma(2, 0.45, (20_000, 1)) * (1, 0.8, 0.45)
        star_points = (arm_points(60_000, 0.16, 1), arm_points(60_000, 0.9, 2), bulge)
        self.stars = [
            fx.Emitter(fx.Effect(), shape=fx.PointsShape(points), prewarm=LIFE[1])
            for points in star_points
        ]
        self.set_star_count(USUAL_STARS)
        arms = arm_points(4000, 0.1, 4)
        inner_arms = arms[np.linalg.norm(arms, axis=1) < 7]  # further out, clouds would be blots
        self.clouds: list[fx.Emitter] = []
        glow = STAR.replace(look=fx.Sprite(blend="add"))
        for points, rate, effect in (
            (inner_arms, 70, glow.replace(size=(1, 1.6), color=fading("#3558ff15"))),
            (bulge[:300] * 0.5, 3, glow.replace(size=(1.5, 3), color=fading("#ffa05a1c"))),
            (arm_points(90, 0.1, 3), 55, glow.replace(size=(0.1, 0.4), color=fading("#ff4f9c70"))),
            (star_points[0], 70, glow.replace(size=(0.07, 0.16), color=fading("#d8e8ffff"))),
        ):
            shape = fx.PointsShape(points)
            self.clouds.append(fx.Emitter(effect, fx.Rate(rate), shape=shape, prewarm=LIFE[1]))
        for emitter in (*self.clouds, *self.stars):
            world.add(self.pattern, emitter)
        self.aim()
        self.last_frame, self.frame_times = perf_counter(), list[float]()

    def set_star_count(self, count: float) -> None:
        """Emit at the rate that keeps `count` stars alive. The more there are, the fainter."""
        alpha = round(clamp(200 * (USUAL_STARS / count) ** 0.9, 5, 255))
        kinds = (("#6f9cff", 0.6), ("#7a60b0", 0.26), ("#9a6c40", 0.14))
        for emitter, (color, fraction) in zip(self.stars, kinds, strict=True):
            emitter.effect = STAR.replace(color=fading(f"{color}{alpha:02x}"))
            emitter.generators = [fx.Rate(fraction * count / (sum(LIFE) / 2))]

    def aim(self) -> None:
        """Place the camera, and the black hole where the pointer meets the disc."""
        sin, cos = math.sin(math.radians(self.tilt)), math.cos(math.radians(self.tilt))
        self.view.position = (0, -self.distance * cos, self.distance * sin)
        self.hole.position = point_under_pixel(self.view, self.size, self.pointer)

    def handle(self, event: pygame.event.Event) -> None:
        self.pointer = getattr(event, "pos", self.pointer)
        if event.type == pygame.MOUSEMOTION and event.buttons[2]:
            self.tilt = clamp(self.tilt + 0.25 * event.rel[1], 6, 89)
        elif event.type == pygame.MOUSEWHEEL:
            self.distance = clamp(self.distance * 0.9**event.y, 14, 40)
        elif getattr(event, "button", None) == pygame.BUTTON_LEFT:
            is_held = event.type == pygame.MOUSEBUTTONDOWN
            self.pull.force, self.swirl.force = 0.035 * is_held, 500 * is_held
        self.aim()

    def update(self, seconds: float) -> None:
        self.pattern.rotation = PATTERN_SPEED * self.world.time
        self.world.update(min(seconds, 1 / 30))  # catching up would slow a slow machine further
        self.status = f"{self.world.stats.alive:,} stars on the {self.world.backend} back end"
        taken, self.last_frame = perf_counter() - self.last_frame, perf_counter()
        if self.world.backend == "gl" and abs(taken - seconds) < 0.1 * taken:  # it is being played
            self.frame_times.append(seconds)
        if sum(self.frame_times) > 0.7 and len(self.frame_times) >= 5:
            self.resize(FRAME_BUDGET / float(np.median(self.frame_times)))
            self.frame_times.clear()

    def resize(self, headroom: float) -> None:
        """Fit the number of stars to `headroom`, the frame budget over the frame time.

        The galaxy grows by births. A machine that is far too slow starts again with fewer.
        """
        alive, is_overloaded = self.world.stats.alive, headroom < 0.5
        wanted = alive * (headroom if is_overloaded else min(headroom**4, 4))
        self.set_star_count(clamp(wanted, MIN_STARS, MAX_STARS))
        if is_overloaded and alive > 1.5 * MIN_STARS:
            self.world.clear()
            for emitter in (*self.stars, *self.clouds):
                emitter.restart()

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        landscape.stars(surface, 900, HEIGHT, seed=5)
        landscape.glow(surface, (WIDTH / 2, HEIGHT / 2 + 20), 640, "#242468", aspect=1.5)
        landscape.glow(surface, (WIDTH / 2, HEIGHT / 2), 190, "#8a5020", aspect=1.3)
