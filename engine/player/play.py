"""The player's loop, and still pictures."""

from collections.abc import Callable
from time import perf_counter

import pygame

from tuftfx.filming.canvases import open_window
from tuftfx.filming.view import View
from tuftfx.player.overlay import BAR_HEIGHT, Overlay
from tuftfx.scene import Scene

_FRAMES_A_SECOND = 60


def has_display() -> bool:
    try:
        pygame.display.init()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in ("dummy", "offscreen")


def play(kind: Callable[[], Scene], renderer: str) -> None:
    demo = kind()  # before the window opens, which would not answer during a cold compile
    area = pygame.Rect(0, 0, *(side * demo.pixel_size for side in demo.size))
    screen = open_window(renderer, area.size)
    pygame.display.set_caption(f"tuftfx: {type(demo).__name__.lower()}")
    view, overlay, clock = View(demo, renderer), Overlay(demo), pygame.time.Clock()
    last = perf_counter()
    while True:
        for event in pygame.event.get():
            key = event.key if event.type == pygame.KEYDOWN else None
            if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                return
            if key == pygame.K_p:
                demo.world.time_scale = 0 if demo.world.time_scale else 1
            elif key == pygame.K_TAB:
                demo.debug = not demo.debug
            elif key == pygame.K_r:
                demo.world.close()
                view.close()
                demo = kind()
                view = View(demo, renderer)
            else:
                if hasattr(event, "pos"):
                    event.pos = tuple(axis // demo.pixel_size for axis in event.pos)
                demo.handle(event)
        started = perf_counter()
        demo.update(started - last)
        updated = perf_counter()
        view.draw()
        screen.copy(view.canvas, area)
        overlay.note(demo, started - last, updated - started, perf_counter() - updated)
        screen.blit(overlay.top)
        screen.blit(overlay.bottom, (0, area.height - BAR_HEIGHT))
        pygame.display.flip()
        clock.tick(_FRAMES_A_SECOND)
        last = started


def picture(
    kind: Callable[[], Scene], renderer: str, seconds: float | None = None
) -> pygame.Surface:
    """The demo after `seconds` with no input. It needs no display."""
    demo = kind()
    for _ in range(round((demo.warm_up if seconds is None else seconds) * _FRAMES_A_SECOND)):
        demo.update(1 / _FRAMES_A_SECOND)
    with demo.world, View(demo, renderer) as view:
        return view.picture()
