"""`tuftfx edit` in a real window, under Xvfb, with input from xdotool."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import time

import pytest
from PIL import ImageGrab
from support import ROOT, unavailable
from support.editor import rectangles_of
from support.windows import x_display  # noqa: F401

import tuftfx as fx

# The command itself, which also says after each frame what it has drawn and where.
PROGRAM = """
import json, os, sys
import pygame, pytest
from imgui_bundle import imgui
from support.editor import WidgetLog
from tuftfx.cli import main

log, flip, before = WidgetLog(pytest.MonkeyPatch()), pygame.display.flip, []

def flip_and_report():
    flip()
    state = {"drawn": [], "title": pygame.display.get_caption()[0]}
    if imgui.get_current_context():
        io = imgui.get_io()
        state.update(pointer=[*io.mouse_pos], size=[*io.display_size], typing=io.want_text_input)
        state["drawn"] = [each for each in log.drawn if each in before]  # a popup moves as it opens
    before[:], log.drawn[:] = log.drawn, []
    with open("state.new", "w") as file:
        json.dump(state, file)
    os.replace("state.new", "state.json")

pygame.display.flip = flip_and_report
sys.exit(main(sys.argv[1:]))
"""


class User:
    """Works a window at the screen's top left. It waits for states, and never for a time."""

    def __init__(self, process, environment):
        self._process, self._environment = process, environment

    def do(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.check_output(command, env=self._environment, text=True)

    def until(self, condition):
        """Return the first true result of a function of the window's state."""
        state, deadline = None, time.monotonic() + 180
        while time.monotonic() < deadline:
            assert self._process.poll() is None
            with contextlib.suppress(FileNotFoundError), open("state.json") as file:
                if result := condition(state := json.load(file)):
                    return result
            time.sleep(0.03)
        pytest.fail(f"it never happened: {state}")

    def find(self, label):
        return self.until(lambda state: rectangles_of(state["drawn"], label))[-1]

    def click(self, *labels):
        for label in labels:
            point = [round(each) for each in self.find(label).center]
            self.do("mousemove", *point)
            self.until(lambda state, point=point: state["pointer"] == point)
            self.do("click", 1)

    def type(self, text):
        self.until(lambda state: state["typing"])
        self.do("type", text)


@contextlib.contextmanager
def running(display, *arguments):
    settings = {"SDL_VIDEO_WINDOW_POS": "0,0", "PYTHONPATH": str(ROOT / "tests")}
    environment = os.environ | display | settings
    with subprocess.Popen([sys.executable, "-c", PROGRAM, *arguments], env=environment) as process:
        try:
            yield User(process, environment)
            assert process.wait(180) == 0
        finally:
            process.kill()
    os.remove("state.json")


def test_making_saving_and_reopening_an_effect(x_display, gl, tmp_path):  # noqa: F811
    if not shutil.which("xdotool"):
        unavailable("xdotool is not installed")
    with running(x_display, "edit") as user:
        user.click("Blank: steady", "Play or pause (Space)", "Add", "Burst emitter")
        user.find("Composite")
        user.do("key", "F2")
        user.type("flash")
        user.do("key", "ctrl+a", "ctrl+c", "End", "ctrl+v", "BackSpace", "Return")
        user.find("flashflas")
        user.do("key", "ctrl+q")
        user.click("Save")
        user.type("my blast")
        user.do("key", "Return")
    saved = tmp_path / "my blast.toml"
    assert [part.name for part in fx.load_effect(saved)][1:] == ["flashflas"]

    with running(x_display, "edit", saved.name) as user:
        user.click("Play or pause (Space)", "timeline")
        user.find("2.00 s")
        window = user.do("getmouselocation").partition("window:")[2].strip()
        user.do("windowsize", window, 990, 690)
        user.until(lambda state: state["size"] == [990, 690])

        def glows(state):
            x, y = map(round, rectangles_of(state["drawn"], "viewport")[0].center)
            picture = ImageGrab.grab(
                (x - 30, y - 30, x + 30, y + 30), xdisplay=x_display["DISPLAY"]
            )
            return sum(count for count, (red, _, _) in picture.getcolors(3600) if red > 200) > 300

        user.until(lambda state: rectangles_of(state["drawn"], "viewport") and glows(state))
        user.click("flashflas", "Delete (Del)")
        user.until(lambda state: state["title"].startswith("*my blast.toml"))
        user.do("key", "ctrl+s", "ctrl+q")
    assert len(fx.load_effect(saved)) == 1
