"""The modes demo: a grid that compares the looks."""

import math
from typing import Any, NamedTuple

import pygame

import tuftfx as fx
from tuftfx.scenes.scenery.events import numbered_choice, pressed_key
from tuftfx.scenes.scenery.text import draw_text

WIDTH, HEIGHT = fx.Scene.size
COLUMNS, ARMS = 4, 3
CELL = pygame.Rect(0, 0, WIDTH // COLUMNS, HEIGHT // 2)
LIFE = 1.5

FACETS = [(math.cos(angle), math.sin(angle)) for angle in (n * math.pi / 3 for n in range(6))]
GEM = fx.Mesh(
    [(0, 0), *((0.5 * x, 0.36 * y) for x, y in FACETS)],
    [(0, 1 + n, 1 + (n + 1) % 6) for n in range(6)],
    colors=["white", *("#606060", "#e0e0e0") * 3],
)
SHARD = fx.Mesh(
    [(0.6, 0), (-0.4, 0.4), (-0.3, -0.4)], [(0, 1, 2)], colors=["white", "gray45", "gray80"]
)
STREAK = fx.OrientedSprite("spark", stretch=8)
TAIL, BAND = fx.Ribbon(length=0.6, taper=True), fx.Ribbon("soft", through="emitter")


class Sample(NamedTuple):
    """A look, with the rate, the size, the scatter and the colours that show it best."""

    look: fx.Point | fx.Line | fx.Sprite | fx.Object | fx.Ribbon
    rate: float
    size: float
    jitter: float
    colors: tuple[str, str]


SAMPLES = {
    "Point": Sample(fx.Point(), 5400, 1, 15, ("#ffe08a", "#ff6a3d")),
    "Line": Sample(fx.Line(), 1600, 1, 22, ("#8affea", "#2b8cff")),
    "Sprite": Sample(fx.Sprite(), 330, 16, 20, ("#ff7ab8", "#8a3dff")),
    "OrientedSprite": Sample(STREAK, 300, 4, 24, ("#d6ff7a", "#14c98a")),
    "RadialSprite": Sample(fx.RadialSprite(center="emitter"), 66, 9, 8, ("#7ad4ff", "#5a4dff")),
    "Object": Sample(fx.Object([GEM, SHARD]), 72, 17, 14, ("#ffb35c", "#ff2e63")),
    "Ribbon, by path": Sample(TAIL, 66, 3.6, 12, ("#e0a8ff", "#4d7dff")),
    "Ribbon, by emitter": Sample(BAND, 180, 24, 0, ("#ffd75c", "#ff3d6e")),
}
MOTIONS: dict[str, dict[str, Any]] = {
    "spiral": {"speed": 150, "drag": 1.5, "tangential_acceleration": -150},
    "fountain": {"speed": 420, "acceleration": (0, 350), "drag": 0.6},
    "ripple": {"speed": 68},
}


class Modes(fx.Scene):
    """Every look side by side, each on the same motion."""

    sky = ("#05060d", "#05060d")
    picture_time = 2
    controls = {"Mouse": "stir", "Hold click": "push away", "1-3": "motion", "B": "blend"}  # noqa: RUF012

    def __init__(self) -> None:
        self.world = fx.World(seed=4)
        self.motion, self.blend = "spiral", "add"
        self.push = fx.Magnet(0, radius=32)
        pointer = self.world.add(fx.Transform((-2000, 0)), fx.Vortex(260, radius=40), self.push)
        self.entities = {"pointer": pointer}
        self.arms: dict[str, list[int]] = {}
        for name in SAMPLES:
            self.arms[name] = [self.world.add(fx.Transform()) for _ in range(ARMS)]
            self.entities |= {f"{name} {n}": arm for n, arm in enumerate(self.arms[name], 1)}
        self.restyle()

    def restyle(self) -> None:
        """Start every sample again, with the current motion and blend."""
        self.world.clear()
        self.effects = {name: self.effect_of(sample) for name, sample in SAMPLES.items()}
        for index, (name, sample) in enumerate(SAMPLES.items()):
            drop = 88 if self.motion == "fountain" else 0
            for arm in self.arms[name]:
                self.world.teleport(arm, pygame.Vector2(cell(index).center) + (0, drop - 14))  # noqa: RUF005
                self.world.set(arm, fx.Emitter(self.effects[name], fx.Rate(sample.rate / ARMS)))
        self.status = f"{self.motion}, {self.blend} blend"

    def effect_of(self, sample: Sample) -> fx.Effect:
        young, old = sample.colors
        is_solid = isinstance(sample.look, fx.Object)
        # Young particles are crowded, so their light would add up to white.
        colors = {0: young + "20", 0.3: young + "90", 0.7: old + "e0", 1: old + "00"}
        solid_colors = {0: "white", 0.3: young, 0.8: old, 1: old + "00"}
        return fx.Effect(
            life=LIFE,
            jitter=sample.jitter,
            size=fx.Curve({0: 0.3, 0.45: 1, 1: 0.6}, scale=sample.size),
            color=fx.Gradient(solid_colors if is_solid else colors),
            spin=(-260, 260) if is_solid else 0,
            look=sample.look.replace(blend="alpha" if is_solid else self.blend),
            **MOTIONS[self.motion],
        )

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.MOUSEMOTION:
            self.world.teleport(self.entities["pointer"], event.pos)
        elif getattr(event, "button", None) == pygame.BUTTON_LEFT:
            self.push.force = -0.16 if event.type == pygame.MOUSEBUTTONDOWN else 0
        elif motion := numbered_choice(event, MOTIONS):
            self.motion = motion
            self.restyle()
        elif pressed_key(event) == pygame.K_b:
            self.blend = "alpha" if self.blend == "add" else "add"
            self.restyle()

    def update(self, seconds: float) -> None:
        time = self.world.time
        for arms in self.arms.values():
            for n, arm in enumerate(arms):
                angle = 150 * time + n * 360 / ARMS
                if self.motion == "fountain":
                    angle = -90 + 13 * math.sin(math.radians(angle))
                elif self.motion == "ripple":
                    angle = n * 360 / ARMS + 20 * time + 42 * math.sin(6 * time)
                self.world.get(arm, fx.Transform).rotation = angle
        self.world.update(seconds)

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        for index, (name, sample) in enumerate(SAMPLES.items()):
            card = cell(index).inflate(-8, -8)
            tint = pygame.Color("#0a0c18").lerp(sample.colors[1], 0.045)
            pygame.draw.rect(surface, tint, card, border_radius=12)
            draw_text(surface, name, (card.centerx, card.bottom - 20), 23, sample.colors[0])


def cell(index: int) -> pygame.Rect:
    """A sample's rectangle in the grid, counting row by row."""
    return CELL.move(index % COLUMNS * CELL.width, index // COLUMNS * CELL.height)
