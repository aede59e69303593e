"""Times implementations side by side, and prints their figures and whether a target is met."""

import platform
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path

import numpy as np
import pygame

ROUNDS = 12
MAX_SECONDS = 3
"""With `may_cut`, a slow contender's turns are cut short, to run for about this long in all."""


@dataclass
class Contender:
    """One implementation in a comparison, and the seconds that each of its frames took.

    `frame` is what is timed. `prepare` runs before each frame, and is not timed. `work` says how
    much the last frame did, so that the contenders can be checked against each other.
    """

    name: str
    frame: Callable[[], object]
    work: Callable[[], float]
    prepare: Callable[[], object] = lambda: None
    seconds: list[float] = field(default_factory=list)

    @property
    def mean(self):
        return float(np.mean(self.seconds))


def yardstick():
    """A fixed job that puts a time into a unit which carries from one machine to another.

    It is `fblits` of 500 soft 96 px images with per-pixel alpha, spread over a 1280x720 Surface.
    Measure it along with the contenders, and leave it out of their `report`.
    """
    side, size = 96, (1280, 720)
    surface, image = pygame.Surface(size, depth=32), pygame.Surface((side, side), pygame.SRCALPHA)
    image.fill((200, 180, 160))
    radius = np.hypot(*(np.mgrid[:side, :side] - (side - 1) / 2)) / (side / 2)
    pygame.surfarray.pixels_alpha(image)[:] = 200 * np.clip(1 - radius, 0, 1)
    corners = np.random.default_rng(0).integers(0, np.subtract(size, side), (500, 2)).tolist()
    blits = [(image, corner) for corner in corners]
    return Contender("the yardstick", lambda: surface.fblits(blits), lambda: len(blits))


def measure(contenders, frames, *, may_cut=False):
    """Time about `frames` frames of each contender, and add the times to its `seconds`.

    They take turns in short rounds, so that a slow spell of the machine falls on all alike.
    """
    for _ in range(ROUNDS):
        for contender in contenders:
            deadline = time.perf_counter() + MAX_SECONDS / ROUNDS
            for frame in range(-2, frames // ROUNDS):  # the first two bring its data into cache
                contender.prepare()
                started = time.perf_counter()
                contender.frame()
                if frame >= 0:
                    contender.seconds.append(time.perf_counter() - started)
                    if may_cut and started > deadline:
                        break


def report(title, contenders, *, items, work_name, tolerance=0.03):
    """Print a table that compares each contender with the first, which is tuftfx.

    `items` divides the time, for the column "each". It exits if a contender's work differs from the
    first's by more than the fraction `tolerance`, unless that is None.
    """
    ours = contenders[0]
    print(f"\n{title}")
    print(f"  {'':30}{'mean':>11}{'99th pct':>11}{'each':>14}{work_name:>14}{'/ tuftfx':>10}")
    for contender in contenders:
        work, p99 = contender.work(), np.percentile(contender.seconds, 99)
        print(
            f"  {contender.name:30}{contender.mean * 1e6:8.1f} us{p99 * 1e6:8.1f} us"
            f"{contender.mean / items * 1e9:11.2f} ns{work:14,.0f}"
            f"{contender.mean / ours.mean:9.2f}x"
        )
        if tolerance is not None and abs(work - ours.work()) > tolerance * ours.work():
            raise SystemExit(f"{contender.name} did not do the same work as {ours.name}")


def verdict(claim, ratio, target, *, at_most=False):
    """Print a ratio, and whether it is at least its target or, with `at_most`, no more."""
    met = ratio <= target if at_most else ratio >= target
    bound = "at most" if at_most else "at least"
    outcome = "met" if met else "MISSED"
    print(f"  {claim}: {ratio:.2f}x; the target of {bound} {target:g}x is {outcome}")


def verdict_in_yardsticks(claim, seconds, stick, target):
    """Print a time as a multiple of a measured `yardstick`, and whether it is within its target."""
    claim = f"{claim}, in yardsticks of {stick.mean * 1e3:.2f} ms"
    verdict(claim, seconds / stick.mean, target, at_most=True)


def describe_machine():
    """Print the processor, the platform and the versions that the figures depend on."""
    info = Path("/proc/cpuinfo")
    names = [s for s in info.read_text().splitlines() if "model name" in s] if info.exists() else []
    processor = f"{len(names)} x {names[0].split(': ')[1]}" if names else platform.processor()
    print(
        f"{processor}; {platform.system()} {platform.machine()}; Python {platform.python_version()}"
    )
    wanted = {"tuftfx", "numpy", "numba", "pygame-ce", "pygame", "pyopengl", "particlefx"}
    wanted |= {"panda3d", "arcade"}
    found = {d.name: d.version for d in metadata.distributions() if d.name.lower() in wanted}
    print(", ".join(f"{name} {version}" for name, version in sorted(found.items())))


def resident_bytes():
    import psutil

    return psutil.Process().memory_info().rss
