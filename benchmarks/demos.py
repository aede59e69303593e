"""Whole frames of each demo in the player's window: `python benchmarks/demos.py [gl] [NAME...]`.

Each is timed while it is left alone, and then while it is played hard.
"""

import math
import sys
from collections.abc import Iterator
from time import perf_counter

import numpy as np
import pygame
from pygame.event import Event

from tuftfx.catalogue import demo_names
from tuftfx.player import window
from tuftfx.player.play import Player

FRAMES, SECONDS = 150, 1 / 60
# What is tapped, four times a second, beside the left button.
KEYS = {
    "adventure": ["right", "space", "x", "v"],
    "campfire": ["space", "right"],
    "fireworks": ["f"],
    "garden": ["space", "right"],
    "hair": ["space", "c"],
    "rain": ["3", "space"],
}
ZOOMED_IN = {"galaxy", "springs"}


def hard_play(name: str, size: tuple[int, int], frame: int) -> Iterator[Event]:
    """One frame's input: the pointer sweeps the picture, and the button and keys are rarely up."""
    time = frame * SECONDS
    at = (
        round(size[0] * (0.5 + 0.4 * math.sin(7 * time))),
        round(size[1] * (0.55 + 0.4 * math.sin(2 * time))),
    )
    yield Event(pygame.MOUSEMOTION, pos=at, rel=(0, 0), buttons=(1, 0, 0))
    if frame % 15:
        return
    for kind in (pygame.MOUSEBUTTONUP, pygame.MOUSEBUTTONDOWN):
        yield Event(kind, pos=at, button=pygame.BUTTON_LEFT)
    for key in KEYS.get(name, ()):
        yield from (
            Event(kind, key=pygame.key.key_code(key)) for kind in (pygame.KEYUP, pygame.KEYDOWN)
        )
    if name in ZOOMED_IN:
        yield Event(pygame.MOUSEWHEEL, y=3)


def frame_times(player: Player, name: str, *, is_played: bool) -> str:
    """Run the demo, and return the mean and the 99th percentile in milliseconds, as two columns."""
    times = []
    for frame in range(FRAMES * (1 + is_played)):
        started = perf_counter()
        pygame.event.get()
        for event in hard_play(name, player.playback.scene.size, frame) if is_played else ():
            player.playback.handle(event)
        player._frame(SECONDS)
        times.append(1000 * (perf_counter() - started))
    return f"{np.mean(times):8.1f}{np.percentile(times, 99):8.1f}"


def main() -> None:
    if not window.has_display():
        sys.exit("This needs a display; Xvfb will do.")
    window.FRAME_RATE = 0  # no waiting
    screen = window.PlayerWindow("gl" if "gl" in sys.argv else "surface", (960, 672))
    print(
        f"{'':12}{'Left alone':>16}{'Played hard':>16}\n{'ms':12}" + f"{'mean':>8}{'99th':>8}" * 2
    )
    for name in [name for name in sys.argv[1:] if name != "gl"] or demo_names():
        player = Player(name)
        player._window = screen
        for _ in range(round(player.playback.scene.picture_time / SECONDS)):
            player.playback.update(SECONDS)
        player._frame(SECONDS)  # the first draws the backdrop
        figures = (frame_times(player, name, is_played=is_played) for is_played in (False, True))
        print(f"{name:12}{''.join(figures)}", flush=True)
        player._close_renderer()
        player.playback.close()


if __name__ == "__main__":
    main()
