"""Every demo renders with `--backend gl`, and looks as it does with the CPU back end."""

import numpy as np
import pygame
import pytest
from support import pixels_of
from support.gpu import RUNS_ALL, device, strict_device  # noqa: F401
from support.windows import run_program

from tuftfx.catalogue import demo_names

RENDER = """
from tuftfx.catalogue import demo_names
from tuftfx.cli import main
for name in demo_names():
    for backend in ("cpu", "gl"):
        options = ["--renderer", "gl", "--backend", backend, "--seconds", "1"]
        assert main(["render", name, *options, "-o", f"{folder}/{name}-{backend}.png"]) == 0
"""


@pytest.mark.skipif(not RUNS_ALL, reason="it compiles the collision shaders")
@pytest.mark.usefixtures("device")
def test_every_demo_looks_the_same_on_both_back_ends(tmp_path):
    run_program(f"folder = {str(tmp_path)!r}{RENDER}")  # each render makes a context of its own

    def share_that_differs(name):
        paths = (tmp_path / f"{name}-{backend}.png" for backend in ("cpu", "gl"))
        expected, found = (pixels_of(pygame.image.load(path)) for path in paths)
        return np.mean(np.abs(found - expected).max(axis=2) > 16)

    shares = {name: share_that_differs(name) for name in demo_names()}
    assert {name: share for name, share in shares.items() if share > 0.001} == {}
