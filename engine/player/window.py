"""The player's window: it can be resized, and can change its renderer."""

import os

import pygame

from tuftfx.capture.canvases import open_window
from tuftfx.player.text import BAR

FRAME_RATE = 60


def has_display() -> bool:
    """Whether a window that opened would be seen."""
    try:
        pygame.display.init()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in ("dummy", "offscreen")


class PlayerWindow:
    """The window that the player draws in, with a `canvas` of the `renderer` that is in use.

    It is pygame's one display, and is no larger than the desktop when it opens.
    """

    def __init__(self, renderer: str, size: tuple[int, int]) -> None:
        pygame.display.init()
        if pygame.display.get_driver() == "x11":
            # SDL would show a Surface through OpenGL, which is slow with no GPU.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        desktop = pygame.display.get_desktop_sizes()[0]
        self.renderer = renderer
        size = min(size[0], desktop[0]), min(size[1], desktop[1])
        self.canvas = open_window(renderer, size, pygame.RESIZABLE)
        self._clock = pygame.time.Clock()

    def switch_renderer(self) -> None:
        """Open the window again with the other renderer. Close all other canvases first.

        If OpenGL will not start, this raises `RuntimeError` and keeps the renderer that it had.
        """
        size, other = self.canvas.size, "gl" if self.renderer == "surface" else "surface"
        self.canvas.close()
        try:
            self.canvas, self.renderer = open_window(other, size, pygame.RESIZABLE), other
        except RuntimeError:
            self.canvas = open_window(self.renderer, size, pygame.RESIZABLE)
            raise

    def begin_frame(self) -> None:
        """Follow any resize, and clear the window."""
        self.canvas.size = pygame.display.get_window_size()
        self.canvas.fill(pygame.Color(BAR))

    def end_frame(self) -> None:
        """Show the frame, and wait so as to keep to the frame rate."""
        pygame.display.flip()
        self._clock.tick(FRAME_RATE)


def fitted(size: tuple[int, int], bounds: pygame.Rect, *, crisp: bool = False) -> pygame.Rect:
    """The largest rectangle of a picture's shape that fits in the middle of `bounds`.

    With `crisp`, it is enlarged only by an integer, so that its pixels are all of one size.
    """
    zoom = min(bounds.width / size[0], bounds.height / size[1])
    zoom = int(zoom) if crisp and zoom >= 1 else zoom
    area = pygame.Rect(0, 0, max(round(size[0] * zoom), 1), max(round(size[1] * zoom), 1))
    area.center = bounds.center
    return area
