"""Draws a scene off screen, with either renderer."""

from typing import Self

import numpy as np
import pygame
from numpy.typing import NDArray

from tuftfx.capture.canvases import offscreen_canvas
from tuftfx.components.base import checks
from tuftfx.scene import Scene

_BLACK, _WHITE = pygame.Color("black"), pygame.Color("white")


class SceneRenderer:
    """Draws frames of one scene off screen, over a backdrop that it draws once.

    `renderer` is "surface" or "gl". `canvas` holds the last frame that was drawn.
    """

    def __init__(self, scene: Scene, renderer: str) -> None:
        self.scene = scene
        self.canvas, self._backdrop = (offscreen_canvas(renderer, scene.size) for _ in range(2))
        self._backdrop.blit(_draw_backdrop(scene))

    def draw(self, background: pygame.Color | None = None) -> None:
        """Draw over the scene's backdrop, or over one colour."""
        if background is None:
            self.canvas.copy(self._backdrop, pygame.Rect((0, 0), self.canvas.size))
        else:
            self.canvas.fill(background)
        self.scene.draw(self.canvas)

    def picture(self, background: pygame.Color | None = None) -> pygame.Surface:
        """The scene now, at its size on screen. A clear `background` gives it per-pixel alpha."""
        if background is None or background.a:
            self.draw(background)
            return self._upscaled(self.canvas.read())
        return self._upscaled(self._picture_with_alpha())

    def backdrop_picture(self) -> pygame.Surface:
        """The backdrop alone."""
        return self._upscaled(self._backdrop.read())

    def _upscaled(self, picture: pygame.Surface) -> pygame.Surface:
        zoom = self.scene.upscale
        return pygame.transform.scale_by(picture, zoom) if zoom > 1 else picture

    def _picture_with_alpha(self) -> pygame.Surface:
        """Recover straight alpha from the difference between drawing on white and on black.

        That holds for every blend and both renderers, and gives added light the least alpha that
        can carry it.
        """
        on_black, on_white = (self._pixels_over(color) for color in (_BLACK, _WHITE))
        alpha = np.maximum(255 - (on_white - on_black).min(axis=2), on_black.max(axis=2))
        alpha = alpha.clip(0, 255)[..., None]
        color = (on_black * 255 + alpha // 2) // np.maximum(alpha, 1)
        pixels = np.concatenate([color, alpha], axis=2).astype(np.uint8)
        return pygame.image.frombytes(pixels.tobytes(), self.canvas.size, "RGBA")

    def _pixels_over(self, color: pygame.Color) -> NDArray[np.int32]:
        self.draw(color)
        return pygame.surfarray.array3d(self.canvas.read()).swapaxes(0, 1).astype(np.int32)

    def close(self) -> None:
        self.canvas.close()
        self._backdrop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


def sky_picture(scene: Scene, size: tuple[int, int]) -> pygame.Surface:
    """The gradient of a scene's sky, at any size."""
    top, bottom = (np.array(checks.color(color)[:3]) for color in scene.sky)
    rows = top + (bottom - top) * np.linspace(0, 1, size[1])[:, None] ** 1.5
    dither = np.random.default_rng(0).random((*size, 1))  # hides a dark gradient's banding
    sky = pygame.Surface(size, depth=32)
    pygame.surfarray.blit_array(sky, (rows + dither).astype(np.uint8))
    return sky


def _draw_backdrop(scene: Scene) -> pygame.Surface:
    """The sky's gradient, with the scene's fixed scenery over it."""
    scene.draw_backdrop(backdrop := sky_picture(scene, scene.size))
    return backdrop
