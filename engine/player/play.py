"""The player's loop, and still pictures."""

from time import perf_counter

import pygame

from tuftfx.player.overlay import BAR_HEIGHT, Overlay
from tuftfx.player.screens import SCREENS, backdrop_of
from tuftfx.scene import Scene

_FRAMES_A_SECOND = 60


def has_display() -> bool:
    try:
        pygame.display.init()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in ("dummy", "offscreen")


def play(kind: type[Scene], renderer: str) -> None:
    demo = kind()  # before the window opens, which would not answer during a cold compile
    screen = SCREENS[renderer](demo.size, hidden=False)
    pygame.display.set_caption(f"tuftfx: {kind.__name__.lower()}")
    backdrop, overlay, clock = backdrop_of(demo), Overlay(demo), pygame.time.Clock()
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
                demo = kind()
            else:
                demo.handle(event)
        screen.paste(backdrop)
        started = perf_counter()
        demo.update(started - last)
        updated = perf_counter()
        screen.draw(demo)
        overlay.note(demo, started - last, updated - started, perf_counter() - updated)
        screen.paste(overlay.top)
        screen.paste(overlay.bottom, demo.size[1] - BAR_HEIGHT)
        pygame.display.flip()
        clock.tick(_FRAMES_A_SECOND)
        last = started


def picture(kind: type[Scene], renderer: str, seconds: float | None = None) -> pygame.Surface:
    """The demo after `seconds` with no input. It needs no display."""
    screen = SCREENS[renderer](kind.size, hidden=True)
    demo = kind()
    for _ in range(round((demo.warm_up if seconds is None else seconds) * _FRAMES_A_SECOND)):
        demo.update(1 / _FRAMES_A_SECOND)
    screen.paste(backdrop_of(demo))
    screen.draw(demo)
    demo.world.close()
    return screen.read()
