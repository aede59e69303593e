"""Whole frames of each demo in the player's window: `python benchmarks/demos.py [gl] [NAME...]`."""

import sys
from time import perf_counter

import numpy as np
import pygame

from tuftfx.catalogue import demo_names
from tuftfx.player import window
from tuftfx.player.play import Player

FRAMES, SECONDS = 90, 1 / 60


def main() -> None:
    if not window.has_display():
        sys.exit("This needs a display; Xvfb will do.")
    window.FRAMES_A_SECOND = 0  # no waiting
    screen = window.Window("gl" if "gl" in sys.argv else "surface", (960, 672))
    for name in [name for name in sys.argv[1:] if name != "gl"] or demo_names():
        player, times = Player(name), []
        player._window = screen
        for _ in range(round(player.playback.scene.picture_time / SECONDS)):
            player.playback.update(SECONDS)
        for _ in range(1 + FRAMES):
            started = perf_counter()
            pygame.event.get()
            player._frame(SECONDS)
            times.append(1000 * (perf_counter() - started))
        mean, worst = np.mean(times[1:]), np.percentile(times[1:], 99)  # the first paints scenery
        print(f"{name:12}mean {mean:5.1f} ms, 99th percentile {worst:5.1f} ms", flush=True)
        player._close_view()
        player.playback.close()


if __name__ == "__main__":
    main()
