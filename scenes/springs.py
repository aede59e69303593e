"""The springs demo: spring points, with and without a grid, and an attractor."""

import math

import numpy as np
import pygame
from pygame.math import clamp

import tuftfx as fx
from tuftfx.scenes.scenery import landscape
from tuftfx.scenes.scenery.events import pressed_key
from tuftfx.scenes.scenery.text import text_image

WIDTH, HEIGHT = fx.Scene.size
SPACING = 16
ROWS, COLUMNS = HEIGHT // SPACING + 3, WIDTH // SPACING + 3
STRENGTH = 0.9

LIGHT = fx.Sprite(blend="add")
DUSK = fx.Gradient("#2fe6c850", "#3d8bff70", "#a45cff70", "#ff4d8d50")
NEON = fx.Gradient("#20f0c0", "#30a0ff", "#b060ff", "#ff4090", "#ffa030")
KNOT = fx.Effect(size=5, color=fx.driven("burst_position", DUSK), look=LIGHT)
BEAD = KNOT.replace(size=(8, 11), color=fx.driven("burst_position", NEON))
GLOW = fx.Effect(
    life=0.3, size=46, end_size=8, color="#c0d8ff40", end_color="#6040ff00", look=LIGHT
)


def text_points(text: str) -> list[tuple[float, float]]:
    """Points in a honeycomb that fill a word in the middle of the picture, from left to right."""
    image = text_image(text, 330, "white")
    bounds, center = image.get_bounding_rect(), pygame.Vector2(WIDTH, HEIGHT) / 2
    return [
        (center.x + x - bounds.centerx, center.y + y - bounds.centery)
        for x in range(bounds.left, bounds.right, 5)
        for y in range(bounds.top + x % 2 * 3, bounds.bottom, 6)
        if image.get_at((x, y)).a > 127
    ]


class Springs(fx.Scene):
    """A net and a word of points on springs, which the cursor repels or attracts."""

    picture_time = 2.2
    controls = {  # noqa: RUF012
        "Mouse": "repel",
        "Hold click": "attract",
        "Wheel": "radius",
        "G": "lines",
        "Up/Down": "stiffness",
    }

    def __init__(self) -> None:
        rows, columns = np.mgrid[:ROWS, :COLUMNS]
        homes = (np.column_stack([columns.ravel(), rows.ravel()]) - 1) * SPACING
        self.net = fx.SpringPoints(
            homes, spring_return=0.018, spring_bounce=0.3, damping=0.93, effect=KNOT,
            grid=(COLUMNS, ROWS),
        )  # fmt: skip
        letters = text_points("springs")
        self.word = self.net.replace(points=letters, effect=BEAD, grid=None, damping=0.96)
        self.attractor = fx.Attractor(strength=-STRENGTH, radius=150, falloff_power=1.6)
        self.cursor = fx.Transform((WIDTH / 2, HEIGHT / 2))
        self.wandering = True
        self.world = fx.World()
        self.entities = {
            "net": self.world.add(self.net),
            "word": self.world.add(self.word),
            "cursor": self.world.add(self.cursor, self.attractor, fx.Emitter(GLOW, fx.Rate(120))),
        }

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.MOUSEMOTION:
            self.cursor.position, self.wandering = event.pos, False
        elif getattr(event, "button", None) == pygame.BUTTON_LEFT:
            is_held = event.type == pygame.MOUSEBUTTONDOWN
            self.attractor.strength = STRENGTH if is_held else -STRENGTH
        elif event.type == pygame.MOUSEWHEEL:
            self.attractor.radius = clamp(self.attractor.radius * 1.12**event.y, 30, 500)
        elif pressed_key(event) == pygame.K_g:
            self.net.grid = None if self.net.grid else (COLUMNS, ROWS)
        elif pressed_key(event) in (pygame.K_UP, pygame.K_DOWN):
            factor = 1.4 if event.key == pygame.K_UP else 1 / 1.4
            self.net.spring_return = clamp(self.net.spring_return * factor, 0.003, 0.4)
            self.word.spring_return = self.net.spring_return

    def update(self, seconds: float) -> None:
        if self.wandering:
            time = self.world.time
            x, y = 300 * math.sin(1.3 * time), 110 * math.sin(2.1 * time)
            self.cursor.position = (WIDTH / 2 + x, HEIGHT / 2 + y)
        verb = "attracting" if self.attractor.strength > 0 else "repelling"
        count = len(self.net.points) + len(self.word.points)
        self.status = f"{verb} {count:,} points, spring return {self.net.spring_return:.3f}"
        self.world.update(seconds)

    def draw_backdrop(self, surface: pygame.Surface) -> None:
        for x, color in ((200, "#08405c"), (480, "#301c70"), (760, "#581838")):
            landscape.glow(surface, (x, HEIGHT / 2), 380, color, aspect=1.3)
