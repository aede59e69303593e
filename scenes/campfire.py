"""The campfire demo: a preset, effects and grass that share one wind, drawn in layers."""

import math
import random

import numpy as np
import pygame
from pygame.math import clamp

import tuftfx as fx
from tuftfx.scenes.scenery import landscape
from tuftfx.scenes.scenery.events import horizontal_arrow, pressed_key
from tuftfx.scenes.scenery.pen import Pen, smooth_pen

WIDTH, HEIGHT = fx.Scene.size
HEARTH, TENT = (430, 505), (690, 474)
FAR_EDGE = 448
MAX_WIND = 260

COOLING = fx.Gradient({0: "#fff2c0", 0.2: "#ffb040", 0.7: "#ff5a14", 1: "#c0200000"})
EMBER = fx.Effect(
    life=(1.2, 4), speed=(90, 260), spread=24, drag=1, acceleration=(0, -135), area=(0.8, 1.6),
    size=fx.Curve(1, 0.7, 1.1, 0.6, 1, 0.5, scale=(1.8, 4)), color=COOLING, layer="air",
    look=fx.OrientedSprite(blend="add", stretch=4),
)  # fmt: skip
SPARK = EMBER.replace(
    life=(0.25, 0.9),
    speed=0,
    jitter=260,
    drag=2.5,
    acceleration=(0, 220),
    inherit=0.15,
    area=0.5,
    look=fx.OrientedSprite(blend="add", stretch=3),
)
SMOKE = fx.Effect(
    life=(3.2, 4.4), speed=(80, 110), spread=10, drag=0.7, acceleration=(0, -58), area=(0.6, 0.8),
    size=fx.Curve({0: 50, 0.3: 105, 1: 190}, scale=(0.75, 1.1)), rotation=(0, 360), spin=(-25, 25),
    color=fx.Gradient({0: "#ff903000", 0.14: "#d0805878", 0.4: "#8c80a068", 1: "#7078a800"}),
    look=fx.Sprite("smoke"), layer="smoke", interactors=fx.GlobalWind,
)  # fmt: skip
FIRELIGHT = fx.Effect(
    life=0.3, size=(300, 360), interactors=(), look=fx.Sprite(blend="add"), layer="air",
    color=fx.Gradient("#ff701800", "#ff701828", "#ff701800"),
)  # fmt: skip


def grass_patch(count: int, top: float, bottom: float, layer: str) -> fx.GrassPatch:
    """Up to `count` blades between two values of y, clear of the fire and the tent.

    Blades are larger when they are nearer, and warmer when they are closer to the fire.
    """
    rng = np.random.default_rng(int(top))
    x, y = rng.uniform(-30, WIDTH + 30, count), np.sort(rng.uniform(top, bottom, count))
    distance = np.hypot(x - HEARTH[0], 3.4 * (y - HEARTH[1]))
    is_untrodden = distance > rng.uniform(115, 190, count)
    is_untrodden &= (abs(x - TENT[0] - 22) > 118) | (y > TENT[1] + 4)
    x, y, distance = x[is_untrodden], y[is_untrodden], distance[is_untrodden]
    nearness = (y - FAR_EDGE) / (HEIGHT - FAR_EDGE)
    clumps = 1 + 0.3 * np.sin(x / 31 + y / 9) * np.sin(x / 83)
    height = (16 + 58 * nearness) * clumps * np.clip(distance / 400, 0.5, 1.3)
    lit = (np.exp(-((distance / 300) ** 2)) * rng.uniform(0.45, 1.25, len(x))).clip(0, 1)[:, None]
    moonlit = np.outer(rng.uniform(0.45, 1.1, len(x)) * (1 - 0.45 * nearness), (36, 72, 88))
    return fx.GrassPatch(
        np.column_stack([x, y]), height=height * rng.uniform(0.6, 1.3, len(x)),
        width=1.9 + 3.4 * nearness, lean=(-14, 14), curl=(-40, 40),
        tension=50 if layer == "near" else 130, layer=layer,
        color=moonlit * (1 - lit) + lit * (250, 176, 62),
        root_color=(1 - lit) * (7, 12, 20) + lit * (62, 34, 16),
    )  # fmt: skip


class Campfire(fx.Scene):
    """Fire, smoke, embers and grass, all in one wind."""

    sky = ("#070b22", "#8a4a78")
    picture_time = 4
    controls = {  # noqa: RUF012
        "Mouse": "brush the grass",
        "Hold click": "sparkler",
        "Left/Right or wheel": "wind",
        "Space": "poke the fire",
    }

    def __init__(self) -> None:
        self.wind = fx.GlobalWind(80, gusts=0.8, gust_time=3, gust_length=700)
        self.sparkler = fx.Emitter(SPARK, fx.Rate(420), enabled=False)
        self.hand = fx.Transform((-200, 0))
        self.effects = {"ember": EMBER}
        self.logs_image = logs_image()
        self.world = fx.World(seed=3)
        add, (x, y) = self.world.add, HEARTH
        embers = fx.Emitter(EMBER, fx.Rate(70), shape=fx.DiscShape(30), direction=(0, -1))
        fire = fx.presets.fire(scale=2.3, layer="fire")
        fire.effect = fire.effect.replace(attached=())  # this scene has its own glow and embers
        self.entities = {
            "embers": add(fx.Transform((x, y - 40)), embers),
            "fire": add(fx.Transform((x, y - 36)), fire),
            "smoke": add(fx.Transform((x, y - 100), toward=(0, -1)), fx.Emitter(SMOKE, fx.Rate(9))),
            "firelight": add(fx.Transform((x, y - 50)), fx.Emitter(FIRELIGHT, fx.Rate(7))),
            "hand": add(self.hand, self.sparkler, fx.Pusher(30)),
            "air": add(self.wind, fx.Turbulence(130, size=110)),
            "far grass": add(grass_patch(3400, FAR_EDGE, y, "far")),
            "near grass": add(grass_patch(2200, y, HEIGHT + 25, "near")),
        }

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.MOUSEMOTION:
            self.hand.position = event.pos
        elif getattr(event, "button", None) == pygame.BUTTON_LEFT:
            self.sparkler.enabled = event.type == pygame.MOUSEBUTTONDOWN
        elif event.type == pygame.MOUSEWHEEL:
            self.change_wind(20 * event.y)
        elif side := horizontal_arrow(event):
            self.change_wind(40 * side)
        elif pressed_key(event) == pygame.K_SPACE:
            ember = self.effects["ember"]
            self.world.burst(ember, 200, at=HEARTH, toward=(0, -1), speed=(80, 560), spread=38)

    def change_wind(self, change: float) -> None:
        self.wind.force = clamp(self.wind.force + change, -MAX_WIND, MAX_WIND)

    def update(self, seconds: float) -> None:
        self.status = f"wind {self.wind.force:+.0f}"
        self.world.update(seconds)

    def draw(self, canvas: fx.Canvas) -> None:
        canvas.draw(self.world, layer=["far", "smoke", "fire"])
        canvas.blit(self.logs_image, self.logs_image.get_rect(center=HEARTH).topleft)
        canvas.draw(self.world, layer=["near", "air"], debug=self.debug)

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        landscape.glow(surface, (700, 360), 560, "#70382c", aspect=3)
        landscape.stars(surface, 700, 330, seed=2)
        landscape.glow(surface, (190, 116), 130, "#343c60")
        with smooth_pen(surface) as pen:
            landscape.crescent(pen, "#f4efd8", (196, 112), 24)
            landscape.hill(pen, "#241f48", landscape.ridge(318, 34, 520, 12))
            landscape.forest(pen, "#181838", landscape.ridge(384, 14, 640, 5), 36, 1)
            landscape.forest(pen, "#10142c", landscape.ridge(446, 5, 500, 7), 92, 4)
            rng = random.Random(5)
            for x, height in ((22, 400), (104, 290), (872, 300), (940, 420)):
                landscape.pine(pen, "#080b1a", (x, FAR_EDGE + 12), height, rng)
            landscape.hill(pen, "#090e18", lambda x: FAR_EDGE)
            draw_tent(pen, *TENT)
        landscape.glow(surface, (668, 440), 110, "#70400c")
        landscape.glow(surface, (HEARTH[0], HEARTH[1] + 8), 330, "#c86020", aspect=4)
        landscape.glow(surface, (HEARTH[0], HEARTH[1] - 60), 380, "#4a1e08")


def draw_tent(pen: Pen, x: float, y: float) -> None:
    peak, back = (x - 22, y - 112), (x + 78, y - 100)
    pen.polygon("#4a2630", [peak, back, (x + 150, y - 10), (x + 56, y)])
    pen.polygon("#9a4a30", [peak, (x + 56, y), (x - 100, y - 2)])
    pen.polygon("#e8a048", [(x - 22, y - 96), (x + 6, y - 1), (x - 50, y - 2)])
    pen.polygon("#6e3028", [(x - 22, y - 96), (x + 6, y - 1), (x + 24, y - 30)])
    pen.stroke("#1c1018", [(x - 22, y - 122), peak, back], 2.5)


def logs_image() -> pygame.Surface:
    """What stands in front of the flames: logs, and the near half of a ring of stones."""
    image, rng = pygame.Surface((240, 110), pygame.SRCALPHA), random.Random(4)
    image.fill("#40180c00")
    with smooth_pen(image) as pen:
        for foot, head in (((58, 58), (124, 24)), ((184, 60), (116, 20)), ((92, 70), (134, 30)),
                           ((160, 72), (108, 38))):  # fmt: skip
            pen.stroke("#ff8a28", [(foot[0], foot[1] - 2), (head[0], head[1] - 2)], 16, 12)
            pen.stroke("#2a120c", [foot, head], 17, 12)
            for _ in range(7):
                x, y = pygame.Vector2(foot).lerp(head, rng.uniform(0.3, 1))
                crack = [(x, y + rng.uniform(-4, 4)), (x + rng.uniform(-5, 5), y)]
                pen.stroke(rng.choice(("#ff6a18", "#c03810", "#ffb040")), crack, 1.6)
            pen.ellipse("#6a3a20", foot, 7, 7)
        for angle in (0.05, 3.09, 0.42, 2.72, 0.75, 2.39, 1.08, 2.06, 1.41, 1.73):
            x, y = 120 + 96 * math.cos(angle), 58 + 27 * math.sin(angle)
            across, down = rng.uniform(14, 18), rng.uniform(9, 13)
            pen.ellipse("#e08038", (x - 2 * math.cos(angle), y - 2), across - 1, down)
            pen.ellipse("#54302a", (x, y), across, down)
            pen.ellipse("#2c1c22", (x + 2 * math.cos(angle), y + 3), across - 1, down - 2.5)
    return image
