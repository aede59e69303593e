"""The player's window: it can be resized, and can change its renderer."""

import os

import pygame

from tuftfx.capture.canvases import open_window
from tuftfx.player.text import BAR

FRAMES_A_SECOND = 60


def has_display() -> bool:
    try:
        pygame.display.init()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in ("dummy", "offscreen")


class Window:
    def __init__(self, renderer: str, size: tuple[int, int]) -> None:
        pygame.display.init()
        if pygame.display.get_driver() == "x11":
            # SDL would show a Surface through OpenGL, which is slow with no GPU.
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        desktop = pygame.display.get_desktop_sizes()[0]
        self.renderer = renderer
        self.canvas = open_window(
            renderer, (min(size[0], desktop[0]), min(size[1], desktop[1])), pygame.RESIZABLE
        )
        self._clock = pygame.time.Clock()

    def switch_renderer(self) -> None:
        """Close all other canvases first. If OpenGL will not start, this stays as it was."""
        size, other = self.canvas.size, "gl" if self.renderer == "surface" else "surface"
        self.canvas.close()
        try:
            self.canvas, self.renderer = open_window(other, size, pygame.RESIZABLE), other
        except RuntimeError:
            self.canvas = open_window(self.renderer, size, pygame.RESIZABLE)
            raise

    def begin_frame(self) -> None:
        self.canvas.size = pygame.display.get_window_size()
        self.canvas.fill(pygame.Color(BAR))

    def end_frame(self) -> None:
        pygame.display.flip()
        self._clock.tick(FRAMES_A_SECOND)


def fitted(size: tuple[int, int], room: pygame.Rect, *, crisp: bool = False) -> pygame.Rect:
    """The largest place for a picture in the middle of a room. Crisp pixels stay of one size."""
    zoom = min(room.width / size[0], room.height / size[1])
    zoom = int(zoom) if crisp and zoom >= 1 else zoom
    area = pygame.Rect(0, 0, max(round(size[0] * zoom), 1), max(round(size[1] * zoom), 1))
    area.center = room.center
    return area
