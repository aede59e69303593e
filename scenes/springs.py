import math

import numpy as np
import pygame

import tuftfx as fx

WIDTH, HEIGHT = fx.Scene.size
SPACING = 16
ROWS, COLUMNS = HEIGHT // SPACING + 3, WIDTH // SPACING + 3
STRENGTH = 0.9


class Springs(fx.Scene):
    """A net of points on springs, which the cursor repels or attracts."""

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
        top_to_bottom = fx.Gradient("#2fe6c8a0", "#3d8bffa0", "#a45cffb0", "#ff4d8da0")
        beads = fx.Effect(
            size=6, color=fx.driven("burst_position", top_to_bottom), look=fx.Sprite(blend="add")
        )
        self.net = fx.SpringPoints(
            homes,
            spring_return=0.018,
            spring_bounce=0.3,
            damping=0.93,
            effect=beads,
            grid=(COLUMNS, ROWS),
        )
        self.attractor = fx.Attractor(strength=-STRENGTH, radius=150, falloff_power=1.6)
        self.cursor = fx.Transform((WIDTH / 2, HEIGHT / 2))
        self.wandering = True
        self.world = fx.World()
        self.entities = {
            "net": self.world.add(self.net),
            "cursor": self.world.add(self.cursor, self.attractor),
        }

    def handle(self, event: pygame.event.Event) -> None:
        if event.type == pygame.MOUSEMOTION:
            self.cursor.position, self.wandering = event.pos, False
        elif (
            event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP)
            and event.button == pygame.BUTTON_LEFT
        ):
            self.attractor.strength = (
                STRENGTH if event.type == pygame.MOUSEBUTTONDOWN else -STRENGTH
            )
        elif event.type == pygame.MOUSEWHEEL:
            self.attractor.radius = min(max(self.attractor.radius * 1.12**event.y, 30), 500)
        elif event.type == pygame.KEYDOWN and event.key == pygame.K_g:
            self.net.grid = None if self.net.grid else (COLUMNS, ROWS)
        elif event.type == pygame.KEYDOWN and event.key in (pygame.K_UP, pygame.K_DOWN):
            factor = 1.4 if event.key == pygame.K_UP else 1 / 1.4
            self.net.spring_return = min(max(self.net.spring_return * factor, 0.003), 0.4)

    def update(self, seconds: float) -> None:
        if self.wandering:
            time = self.world.time
            self.cursor.position = (
                WIDTH / 2 + 300 * math.sin(1.3 * time),
                HEIGHT / 2 + 150 * math.sin(2.1 * time),
            )
        verb = "attracting" if self.attractor.strength > 0 else "repelling"
        self.status = (
            f"{verb} {ROWS * COLUMNS:,} points, spring return {self.net.spring_return:.3f}"
        )
        self.world.update(seconds)
