"""Draws a scene off screen, with either renderer."""

from typing import Any, Self

import numpy as np
import pygame

from tuftfx.capture.canvases import offscreen
from tuftfx.components.base import checks
from tuftfx.scene import Scene

_BLACK, _WHITE = pygame.Color("black"), pygame.Color("white")


class View:
    """A scene's canvas and its backdrop. `canvas` holds the last frame that was drawn."""

    def __init__(self, scene: Scene, renderer: str) -> None:
        self._scene = scene
        self.canvas, self._backdrop = (offscreen(renderer, scene.size) for _ in range(2))
        self._backdrop.blit(_backdrop_of(scene))

    def draw(self, background: pygame.Color | None = None) -> None:
        """Draw over the scene's backdrop, or over one colour."""
        if background is None:
            self.canvas.copy(self._backdrop, pygame.Rect((0, 0), self.canvas.size))
        else:
            self.canvas.fill(background)
        self._scene.draw(self.canvas)

    def picture(self, background: pygame.Color | None = None) -> pygame.Surface:
        """The scene now, at its size on screen. A clear `background` gives it per-pixel alpha."""
        if background is None or background.a:
            self.draw(background)
            return self._enlarged(self.canvas.read())
        return self._enlarged(self._cut_out())

    def bare_picture(self) -> pygame.Surface:
        """The backdrop alone."""
        return self._enlarged(self._backdrop.read())

    def _enlarged(self, picture: pygame.Surface) -> pygame.Surface:
        zoom = self._scene.upscale
        return pygame.transform.scale_by(picture, zoom) if zoom > 1 else picture

    def _cut_out(self) -> pygame.Surface:
        """What shows through is the difference between drawing on white and drawing on black.

        That holds for every blend and both renderers, and gives added light the least alpha
        that can carry it.
        """
        dark, light = (self._pixels_over(color) for color in (_BLACK, _WHITE))
        alpha = np.maximum(255 - (light - dark).min(axis=2), dark.max(axis=2)).clip(0, 255)
        alpha = alpha[..., None]
        color = (dark * 255 + alpha // 2) // np.maximum(alpha, 1)
        pixels = np.concatenate([color, alpha], axis=2).astype(np.uint8)
        return pygame.image.frombytes(pixels.tobytes(), self.canvas.size, "RGBA")

    def _pixels_over(self, color: pygame.Color) -> Any:
        self.draw(color)
        return pygame.surfarray.array3d(self.canvas.read()).swapaxes(0, 1).astype(np.int32)

    def close(self) -> None:
        self.canvas.close()
        self._backdrop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        self.close()


def _backdrop_of(scene: Scene) -> pygame.Surface:
    top, bottom = (np.array(checks.color(color)[:3]) for color in scene.sky)
    rows = top + (bottom - top) * np.linspace(0, 1, scene.size[1])[:, None] ** 1.5
    grain = np.random.default_rng(0).random((*scene.size, 1))  # hides the bands of a dark gradient
    backdrop = pygame.Surface(scene.size, depth=32)
    pygame.surfarray.blit_array(backdrop, (rows + grain).astype(np.uint8))
    scene.draw_backdrop(backdrop)
    return backdrop
