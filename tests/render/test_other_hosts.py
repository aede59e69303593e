"""Runs each program of docs/hosts.md in a real window, moves the mouse, and checks the picture."""

import re
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image
from support import ROOT, lit, unavailable
from support.windows import run_program, x_display  # noqa: F401

PAGE = (ROOT / "docs" / "hosts.md").read_text("utf-8")
PROGRAMS = dict(re.findall(r"(?ms)^## (\S+)\n(?:(?!^## ).)*?^```py\n(.*?)```", PAGE))

# Each frame lasts a quarter of a second. After the first, the mouse is 160 pixels from the top.
STEADY_CLOCK = """
import tuftfx as fx
frames, update = [], fx.World.update
fx.World.update = lambda world, seconds: frames.append(update(world, 0.25))
"""
IN_PYGLET = """
import time, pyglet
def run(*arguments, **keywords):
    (window,) = pyglet.app.windows
    window._enable_event_queue = False
    for frame in range(6):
        time.sleep(0.02)
        pyglet.clock.tick()
        window.switch_to()
        window.dispatch_event("on_draw")
        window.dispatch_event("on_mouse_motion", 200, 200, 0, 0)
    pyglet.image.get_buffer_manager().get_color_buffer().save({path!r})
pyglet.app.run = run
"""
IN_SDL2 = """
import pygame
from pygame._sdl2 import video
class Renderer(video.Renderer):
    def present(self):
        pygame.event.post(pygame.event.Event(pygame.MOUSEMOTION, pos=(200, 160)))
        if len(frames) == 6:
            pygame.image.save(self.to_surface(), {path!r})
            pygame.event.post(pygame.event.Event(pygame.QUIT))
        super().present()
video.Renderer = Renderer
"""


def test_the_page_has_these_programs():
    assert list(PROGRAMS) == ["Arcade", "pyglet", "pygame._sdl2"]


@pytest.mark.parametrize("host", PROGRAMS)
def test_a_fire_burns_upward_among_the_hosts_own_drawing(host, x_display, tmp_path):  # noqa: F811
    if host == "Arcade" and not find_spec("arcade"):
        pytest.skip("Arcade pins an older Pillow, so it has an extra of its own: .[hosts]")
    if host == "pyglet" and not find_spec("pyglet"):
        unavailable("pyglet is not installed")
    path = tmp_path / "frame.png"
    driver = (IN_SDL2 if host == "pygame._sdl2" else IN_PYGLET).format(path=str(path))
    run_program(STEADY_CLOCK + driver + PROGRAMS[host], **x_display)
    with Image.open(path) as image:
        picture = np.array(image.convert("RGB"), int)
    red, green, blue = np.moveaxis(picture, 2, 0)

    assert (picture[12:18, 12:108] == (220, 40, 60)).all(), "the host's drawing, after ours"
    assert (picture[324:] == (70, 50, 40)).all(), "the host's drawing, before ours"
    left, top, width, height = lit(((red > 200) & (green > 100) & (blue < green))[..., None])
    assert 160 < left < 200 < left + width < 240
    assert top < 110, "the flames rise from the mouse"
    assert 155 < top + height < 195
    left, top, width, height = lit((green > red + 20)[..., None])
    assert width > 630
    assert 290 < top < 300
    assert 319 <= top + height <= 322
