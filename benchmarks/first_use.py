"""What a game pays for something new: a preset's first frame, and a new image in every frame."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import time

import numpy as np
import pygame
from harness import Contender, measure, report, verdict, yardstick

import tuftfx as fx

FRAME, SIZE = 1 / 60, (640, 360)
PROCESSES = 5
WEATHER = ("rain", "snow", "leaves")
PRESETS = [name + form for form in ("", " crisp") for name in fx.presets.__all__]


def in_new_processes(script, cases, repeats):
    """Run `python SCRIPT CASE` for each case, and return the median of each figure that it prints.

    The processes keep their bytecode, as an installed package does.
    """
    with tempfile.TemporaryDirectory() as bytecode:
        kept = {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}

        def run(case):
            command, environment = [sys.executable, script, case], os.environ | kept
            printed = subprocess.run(command, env=environment, capture_output=True, check=True)
            return json.loads(printed.stdout.splitlines()[-1])

        run(cases[0])
        rounds = [[run(case) for case in cases] for _ in range(repeats)]
    return dict(zip(cases, np.median(rounds, axis=0).tolist(), strict=True))


def make_preset(preset, **options):
    """The emitter of one of `PRESETS`."""
    name, _, form = preset.partition(" ")
    return getattr(fx.presets, name)(crisp=bool(form), **options)


def place_for(preset):
    return fx.Transform((320, 0) if preset.startswith(WEATHER) else (320, 250))


def _first_frame(preset, *, preloaded=False, **options):
    """The seconds to make a preset, add it to a new world, update and draw."""
    world, screen = fx.World(), pygame.Surface(SIZE, depth=32)
    screen.fill("black")  # a game's screen is in memory already
    if preloaded:
        world.preload(make_preset(preset, **options))
    started = time.perf_counter()
    world.add(place_for(preset), make_preset(preset, **options))
    world.update(FRAME)
    world.draw(screen)
    return time.perf_counter() - started


def _time_in_this_process(case):
    """A first frame in a new process, in a second world and at another scale, and a yardstick."""
    preset, _, preloaded = case.partition("+")
    seconds = [_first_frame(preset, preloaded=bool(preloaded))]
    seconds += [_first_frame(preset), _first_frame(preset, scale=1.5)]
    measure([stick := yardstick()], 12)
    return [each / stick.mean for each in seconds] + [stick.mean]


def first_frame():
    """Each preset's first frame. Every process times its own yardstick, straight afterwards."""
    timed = in_new_processes(__file__, PRESETS + [f"{p}+preload" for p in PRESETS], PROCESSES)
    stick = np.median([figures[-1] for figures in timed.values()])
    print(f"\nFirst frame: make, add, update and draw, in yardsticks of {stick * 1e3:.2f} ms")
    print(f"  {'':20}{'new process':>15}{'second world':>15}{'another scale':>15}{'preloaded':>15}")
    rows = [[*timed[preset][:3], timed[f"{preset}+preload"][0]] for preset in PRESETS]
    for preset, row in zip(PRESETS, rows, strict=True):
        print(f"  {preset:20}{''.join(f'{figure:15.2f}' for figure in row)}")
    first, second, scaled, _ = np.max(rows, axis=0)
    verdict("The worst, in a new process", first, 1.5, at_most=True)
    verdict(
        "The worst, in a second world or at another scale", max(second, scaled), 0.5, at_most=True
    )


def _damage_numbers(name, numbers):
    """In each frame one number is rendered, which is not timed, and then rises and fades."""
    world, screen, font = fx.World(), pygame.Surface(SIZE, depth=32), pygame.font.Font(None, 32)
    rising = fx.Effect(life=0.6, velocity=(0, -60), size=48, end_color=(255, 255, 255, 0))
    places, rendered = itertools.cycle(range(40, 600, 37)), []

    def render():
        rendered[:] = [font.render(str(next(numbers)), True, "gold")]

    def frame():
        world.burst(rising, 1, at=(next(places), 200), look=fx.Sprite(rendered[0]))
        world.update(FRAME)
        world.draw(screen)

    return Contender(name, frame, lambda: world.stats.alive, render)


def new_image():
    """A burst whose image no frame has had before, beside one whose image every frame has."""
    pygame.font.init()
    new, repeated = contenders = [
        _damage_numbers("a new number each time", itertools.count(1000)),
        _damage_numbers("the same number", itertools.repeat(1000)),
    ]
    measure(contenders, 2400)
    report("New image: a damage number in each frame", contenders, items=1, work_name="alive")
    verdict("Beside a repeated one", new.mean / repeated.mean, 2, at_most=True)


if __name__ == "__main__":
    print(json.dumps(_time_in_this_process(sys.argv[1])))
