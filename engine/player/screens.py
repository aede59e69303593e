"""Where a demo is drawn: a Surface, or an OpenGL context."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
import pygame

from tuftfx.scene import Scene


class Screen(Protocol):
    def paste(self, surface: pygame.Surface, top: int = 0) -> None: ...
    def draw(self, demo: Scene) -> None: ...
    def read(self) -> pygame.Surface: ...


class SurfaceScreen:
    def __init__(self, size: tuple[int, int], *, hidden: bool) -> None:
        self._surface = pygame.Surface(size, depth=32) if hidden else pygame.display.set_mode(size)

    def paste(self, surface: pygame.Surface, top: int = 0) -> None:
        self._surface.blit(surface, (0, top))

    def draw(self, demo: Scene) -> None:
        demo.world.draw(self._surface, camera=demo.camera, debug=demo.debug)

    def read(self) -> pygame.Surface:
        return self._surface


class GLScreen:
    def __init__(self, size: tuple[int, int], *, hidden: bool) -> None:
        try:
            from tuftfx.gl import Renderer
            from tuftfx.gl.window import Window

            window = Window(size, hidden=hidden)
        except (ImportError, AttributeError, pygame.error) as error:
            raise RuntimeError(
                f"OpenGL 3.3 is not available ({error}); use --renderer surface"
            ) from None
        self._window, self._renderer = window, Renderer()

    def paste(self, surface: pygame.Surface, top: int = 0) -> None:
        self._window.paste(surface, top)

    def draw(self, demo: Scene) -> None:
        self._renderer.draw(demo.world, camera=demo.camera, debug=demo.debug)

    def read(self) -> pygame.Surface:
        return self._window.read()


SCREENS: dict[str, Callable[..., Screen]] = {"surface": SurfaceScreen, "gl": GLScreen}


def backdrop_of(demo: Scene) -> pygame.Surface:
    top, bottom = (np.array(tuple(pygame.Color(color))[:3]) for color in demo.sky)
    rows = top + (bottom - top) * np.linspace(0, 1, demo.size[1])[:, None] ** 1.5
    grain = np.random.default_rng(0).random((*demo.size, 1))  # hides the bands of a dark gradient
    backdrop = pygame.Surface(demo.size, depth=32)
    pygame.surfarray.blit_array(backdrop, (rows + grain).astype(np.uint8))
    demo.draw_backdrop(backdrop)
    return backdrop
