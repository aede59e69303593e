import os
import sys

if sys.platform == "linux":
    os.environ["SDL_VIDEODRIVER"] = "offscreen"  # a real GL context on Mesa, with no display
else:  # pygame's Windows wheel lacks that driver. Name "windows" or "cocoa" to run the GL tests.
    os.environ.setdefault("SDL_VIDEODRIVER", "dummy")

import pygame
import pytest
from hypothesis import HealthCheck, settings
from support import PICTURE, GLPainter, SurfacePainter, unavailable

import tuftfx as fx

settings.register_profile(
    "tuftfx",
    derandomize=True,
    deadline=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("tuftfx")


@pytest.fixture(scope="session", autouse=True)
def _kernels():
    fx.World().close()


@pytest.fixture(scope="session", autouse=True)
def _state_folder(tmp_path_factory):
    """Keeps the editor's recovery files out of the user's own."""
    os.environ["TUFTFX_STATE_DIR"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def gl():
    """Draws with the GL renderer."""
    try:
        from tuftfx.gl.canvas import hidden_canvas

        return GLPainter(hidden_canvas(PICTURE))
    except (ImportError, AttributeError, pygame.error) as error:
        unavailable(f"there is no OpenGL 3.3: {error}")


@pytest.fixture(params=["surface", "gl"])
def draw(request):
    """Draws a world with each renderer in turn, and returns the pixels as [y, x, rgb]."""
    return SurfacePainter() if request.param == "surface" else request.getfixturevalue("gl")


@pytest.fixture(params=[1 / 30, 1 / 60, 1 / 100, 1 / 240], ids=lambda dt: f"{1 / dt:.0f}Hz")
def dt(request):
    return request.param


@pytest.fixture(params=[2, 3], ids=["2D", "3D"])
def dims(request):
    return request.param
