"""The fountain demo: one effect whose look and blend change while it runs."""

import math

import pygame
from pygame.math import clamp

import tuftfx as fx
from tuftfx.scenes.scenery import landscape
from tuftfx.scenes.scenery.events import horizontal_arrow, numbered_choice, pressed_key
from tuftfx.scenes.scenery.pen import Pen, smooth_pen
from tuftfx.scenes.scenery.water import Water

WIDTH, HEIGHT = fx.Scene.size
FLOOR, MAX_WIND = HEIGHT - 70, 450
WATER = fx.Gradient(
    {0: "#ffc87860", 0.12: "#60c8ffa0", 0.45: "#3d8bffe0", 0.8: "#8a4dffc0", 1: "#ff3d9a00"}
)
EMBERS = fx.Gradient("white", "gold", "#ff5a1f", "#ff200000")

# Each mode's look, with the size and the rate that suit it.
MODES: dict[str, tuple[type[fx.Sprite | fx.Point | fx.Line], tuple[float, float], float]] = {
    "point": (fx.Point, (1, 1), 11000),
    "line": (fx.Line, (1, 1), 4000),
    "sprite": (fx.Sprite, (3, 11), 2600),
    "oriented sprite": (fx.OrientedSprite, (2, 5), 3000),
    "radial sprite": (fx.RadialSprite, (1, 4), 110),
}


class Fountain(fx.Scene):
    """A fountain that follows the mouse, in each of the five render modes."""

    sky = ("#040818", "#1c3c68")
    controls = {  # noqa: RUF012
        "Mouse": "move it",
        "Click": "burst",
        "1-5": "mode",
        "B": "blend",
        "Left/Right": "wind",
    }

    def __init__(self) -> None:
        self.mode, self.blend = "oriented sprite", "add"
        self.spout = fx.Transform((WIDTH / 2, FLOOR - 12), toward=(0, -1))
        self.target = pygame.Vector2(WIDTH / 2, FLOOR - 12)
        self.wind = fx.GlobalWind(0)
        self.jet, self.skirt = fx.Emitter(fx.Effect()), fx.Emitter(fx.Effect())
        glow = fx.Effect(
            life=0.35, size=(70, 150), color=fx.Gradient("#00000000", "#4a7cff20", "#00000000"),
            weight=0, area=0, look=fx.Sprite(blend="add"),
        )  # fmt: skip
        self.basin = Water(self.size, FLOOR, "#061024")
        self.restyle()

        self.world = fx.World(seed=1)
        add = self.world.add
        halo = add(self.spout, fx.Emitter(glow, fx.Rate(40), space="local"))
        self.entities = {
            "jet": add(self.spout, self.jet),
            "skirt": add(self.spout, self.skirt),
            "glow": halo,
            "air": add(fx.Gravity(520), fx.Atmosphere(0.15), self.wind),
            "floor": add(fx.Transform((0, FLOOR)), fx.InfinitePlaneDeflector(friction=0.12)),
        }

    def restyle(self) -> None:
        """Rebuild the effects for the current mode and blend."""
        kind, size, rate = MODES[self.mode]
        look = kind(blend=self.blend)
        if isinstance(look, fx.OrientedSprite):
            look = look.replace(stretch=2.2)
        elif isinstance(look, fx.RadialSprite):
            look = look.replace(center="emitter")
        water = fx.Effect(
            life=(2.2, 3.4), speed=(520, 700), spread=5, jitter=32, inherit=0.25, size=size,
            color=WATER, bounce=(0.15, 0.5), area=(0.6, 1.4), look=look,
        )  # fmt: skip
        self.jet.effect, self.jet.generators = water, [fx.Rate(0.6 * rate)]
        arcs = fx.choice(-34, -19, 19, 34)
        spray = water.replace(life=(1.6, 2.6), speed=(440, 470), spread=1.2, jitter=9, yaw=arcs)
        self.skirt.effect, self.skirt.generators = spray, [fx.Rate(0.4 * rate)]
        embers = water.replace(speed=(60, 420), life=(0.6, 1.6), color=EMBERS)
        self.effects = {"water": water, "embers": embers}
        self.status = f"{self.mode}, {self.blend} blend"

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.MOUSEMOTION:
            self.target.update(event.pos[0], min(event.pos[1], FLOOR - 12))
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            count = round(MODES[self.mode][2] / 5)
            self.world.burst(self.effects["embers"], count, at=self.target)
        elif mode := numbered_choice(event, MODES):
            self.mode = mode
            self.restyle()
        elif pressed_key(event) == pygame.K_b:
            self.blend = "alpha" if self.blend == "add" else "add"
            self.restyle()
        elif side := horizontal_arrow(event):
            self.wind.force = clamp(self.wind.force + 90 * side, -MAX_WIND, MAX_WIND)

    def update(self, seconds: float) -> None:
        eased = 1 - math.exp(-14 * seconds)
        self.spout.position = pygame.Vector2(*self.spout.position).lerp(self.target, eased)
        self.spout.rotation = -90 + 3 * math.sin(1.3 * self.world.time)
        self.world.update(seconds)

    def draw(self, canvas: fx.Canvas) -> None:
        self.basin.reflect(canvas, self.world)
        super().draw(canvas)

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        landscape.stars(surface, 600, 380, seed=3)
        landscape.glow(surface, (790, 104), 150, "#28385c")
        with smooth_pen(surface) as pen:
            landscape.crescent(pen, "#e8ecf8", (796, 100), 22)
            landscape.hill(pen, "#102244", landscape.ridge(330, 20, 620, 4))
            landscape.forest(pen, "#0b1834", landscape.ridge(404, 8, 480, 2), 46, 5)
            draw_arcade(pen)
        for x in range(0, WIDTH + 1, 80):
            landscape.glow(surface, (x, FLOOR - 58), 60, "#70401c")
            landscape.glow(surface, (x, FLOOR - 58), 8, "#ffe0a0")
        self.basin.reflect_scenery(surface)


def draw_arcade(pen: Pen) -> None:
    top, arch_base = FLOOR - 104, FLOOR - 56
    for x in range(40, WIDTH, 80):
        arch = [(x + 30 * math.cos(n / 5.1), arch_base - 32 * math.sin(n / 5.1)) for n in range(17)]
        piers = [(x - 30, FLOOR), (x - 40, FLOOR), (x - 40, top), (x + 40, top), (x + 40, FLOOR)]
        pen.polygon("#1a2448", [*piers, (x + 30, FLOOR), *arch])
        pen.stroke("#2c3868", arch, 2.5)
    for x in range(0, WIDTH + 1, 8):
        pen.stroke("#1a2448", [(x, top), (x, top - 13)], 3 if x % 80 else 9)
    for y, thickness in ((top - 13, 3), (top, 4), (FLOOR - 4, 8)):
        pen.stroke("#2c3868", [(0, y), (WIDTH, y)], thickness)
