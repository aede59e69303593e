"""A small live picture of an emitter, for the start screen."""

import math

import numpy as np
import pygame

from tuftfx.components.composite import EmitterOrComposite, parts_of
from tuftfx.components.transform import Transform
from tuftfx.editing.durations import needs_motion, spans_of
from tuftfx.render.cameras import Camera2D
from tuftfx.world.world import World

_BACKGROUND = "#0b0d16"
_SOFT_SPAN, _CRISP_SPAN = 260, 84  # world units across the picture
_TURNS_PER_SECOND = 0.8
_LONGEST_START = 1.5  # seconds


class PresetPicture:
    """Plays a 2D emitter again and again. One that emits as it moves goes round in a circle."""

    def __init__(self, emitter: EmitterOrComposite, aspect: float, crisp: bool) -> None:
        span = _CRISP_SPAN if crisp else _SOFT_SPAN
        self._span, self._crisp = pygame.Vector2(span, round(span / aspect)), crisp
        self._emitter = emitter.replace(remove_when_finished=False)
        self._middle = pygame.Vector2()
        self._moves = any(map(needs_motion, parts_of(emitter)))
        self._radius = pygame.Vector2(self._span.y / 3 * self._moves, 0)
        self._place = Transform(self._radius)
        self._world = World()
        self._world.add(self._place, self._emitter)
        if not self._moves:
            self._frame()

    def update(self, seconds: float) -> None:
        if self._moves:
            angle = 360 * _TURNS_PER_SECOND * self._world.time
            self._place.position = self._radius.rotate(angle)
        self._world.update(seconds)
        if any(event.kind == "finished" for event in self._world.events()):
            self._emitter.restart()

    def picture(self, width: float) -> pygame.Surface:
        """It is about `width` pixels wide, unless it is pixel art, which keeps its own size."""
        scale = 1 if self._crisp else width / self._span.x
        surface = pygame.Surface([math.ceil(side * scale) for side in self._span], depth=32)
        surface.fill(_BACKGROUND)
        scroll = round(self._middle - self._span / 2)
        self._world.draw(surface, camera=Camera2D(scroll, zoom=scale))
        return surface

    def close(self) -> None:
        self._world.close()

    def _frame(self) -> None:
        """Run until it is under way, and look between its source and where its particles are."""
        end = max(end for _, end in spans_of(self._emitter))
        self._world.step(round(min(end / 4, _LONGEST_START) / self._world.dt))
        if len(positions := self._world.particles().position):
            low, middle, high = np.quantile(positions, (0.05, 0.5, 0.95), axis=0)
            self._middle = pygame.Vector2(*middle) * 0.7
            if not self._crisp:
                self._span *= float(np.clip(((high - low) / [*self._span]).max(), 1, 1.6))
