"""From starting Python to the first frame: cold, from the kernel cache, and from the module."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import Contender, measure, verdict

FIRST_FRAME = """
import pygame, tuftfx as fx
world, screen = fx.World(), pygame.Surface((640, 360), depth=32)
world.add(fx.Transform((320, 180)), fx.Emitter(fx.Effect(size=8, jitter=99), fx.Rate(600)))
world.update(1 / 30)
world.draw(screen)
assert screen.get_at((320, 180)).r
"""


def start():
    """Print the time of a whole process for each source of kernels, beside the bare imports."""
    with tempfile.TemporaryDirectory() as scratch:

        def python(cache, *arguments):
            """A whole process, which keeps its bytecode, as an installed package does."""
            environment = os.environ | {
                "TUFTFX_CACHE_DIR": str(Path(scratch, cache)),
                "PYTHONPYCACHEPREFIX": str(Path(scratch, "bytecode")),
                "PYTHONDONTWRITEBYTECODE": "",
            }
            command = [sys.executable, *arguments]
            return lambda: subprocess.run(command, env=environment, capture_output=True, check=True)

        def seconds(run):
            started = time.perf_counter()
            run()
            return time.perf_counter() - started

        python("warm", "-c", "import tuftfx.systems.kernels.compiler.frontend")()
        cold = seconds(python("warm", "-c", FIRST_FRAME))
        shutil.copytree(Path(scratch, "warm"), Path(scratch, "native"))
        linking = seconds(python("native", "-m", "tuftfx", "compile"))
        warm, native, bare = contenders = [
            Contender("tuftfx, from its cache", python("warm", "-c", FIRST_FRAME), int),
            Contender("after tuftfx compile", python("native", "-c", FIRST_FRAME), int),
            Contender("import numpy, pygame", python("warm", "-c", "import numpy, pygame"), int),
        ]
        measure(contenders, 12)
    print("\nStart: import, a world, the first frame")
    for contender in contenders:
        print(f"  {contender.name:30}{contender.mean:5.2f} s; slowest {max(contender.seconds):.2f}")
    verdict("Warm, against the imports", warm.mean / bare.mean, 6, at_most=True)
    verdict("After tuftfx compile", native.mean / bare.mean, 2, at_most=True)
    print(f"  Cold: {cold:.0f} s, for a target of about 30. Then tuftfx compile: {linking:.0f} s")
