"""Opens a canvas for either renderer, in a window or off screen."""

from collections.abc import Sequence
from typing import Any, Protocol, Self

import pygame

from tuftfx.scene import Canvas
from tuftfx.world.world import World

RENDERERS = ("surface", "gl")


class CaptureCanvas(Canvas, Protocol):
    """A `Canvas` that can also be cleared, copied and read, as the player and capture need."""

    size: tuple[int, int]

    def fill(self, color: pygame.Color) -> None:
        """Set every pixel to one colour."""

    def copy(self, source: Self, area: pygame.Rect, *, crisp: bool = True) -> None:
        """Stretch all of another canvas of the same renderer over an area of this one."""

    def read(self) -> pygame.Surface:
        """A copy of its pixels."""

    def close(self) -> None:
        """Free what it holds."""


class SurfaceCanvas:
    """A `CaptureCanvas` that draws on a pygame Surface."""

    def __init__(self, surface: pygame.Surface) -> None:
        self._surface, self.size = surface, surface.get_size()

    def fill(self, color: pygame.Color) -> None:
        self._surface.fill(color)

    def draw(self, world: World, **options: Any) -> None:
        world.draw(self._surface, **options)

    def blit(self, image: pygame.Surface, at: Sequence[float] = (0, 0)) -> None:
        self._surface.blit(image, (int(at[0]), int(at[1])))

    def copy(self, source: "SurfaceCanvas", area: pygame.Rect, *, crisp: bool = True) -> None:
        scale = pygame.transform.scale if crisp else pygame.transform.smoothscale
        fits = area.size == source.size
        self._surface.blit(source._surface if fits else scale(source._surface, area.size), area)

    def read(self) -> pygame.Surface:
        return self._surface.copy()

    def close(self) -> None:
        """A Surface needs no closing."""


def open_window(renderer: str, size: tuple[int, int], flags: int = 0) -> CaptureCanvas:
    """Open pygame's display, and return its canvas.

    `flags` are pygame's. It raises `RuntimeError` if the renderer is "gl" and that cannot start.
    """
    if renderer == "surface":
        return SurfaceCanvas(pygame.display.set_mode(size, flags))
    try:
        from tuftfx.gl.canvas import GLCanvas, open_context

        open_context(size, flags)
    except (ImportError, AttributeError, pygame.error) as error:
        message = f"OpenGL 3.3 is not available ({error}); use the surface renderer"
        raise RuntimeError(message) from None
    return GLCanvas(size, is_window=True)


def offscreen_canvas(renderer: str, size: tuple[int, int]) -> CaptureCanvas:
    """A canvas that no window shows. For OpenGL, it opens a hidden one if there is no context."""
    if renderer == "surface":
        return SurfaceCanvas(pygame.Surface(size, depth=32))
    window = pygame.display.get_surface() if pygame.display.get_init() else None
    if window is None or not window.get_flags() & pygame.OPENGL:
        open_window(renderer, (16, 16), pygame.HIDDEN).close()
    from tuftfx.gl.canvas import GLCanvas

    return GLCanvas(size)
