"""Writes a play-through as a scene test."""

import contextlib
import math
import os
from pathlib import Path

import pygame

from tuftfx.formats.io.disk import write_atomically
from tuftfx.formats.scene_toml.toml_text import dumps
from tuftfx.formats.scene_toml.type_registry import VERSION
from tuftfx.scene import Scene
from tuftfx.testing.inputs import BUTTONS, START_POINTER, key_name
from tuftfx.testing.scene_test import SceneTest

_BUTTON_NAMES = {number: name for name, number in BUTTONS.items()}
_MAX_FRAME_SECONDS = 0.25
_COUNT_TOLERANCE = 0.02  # of a count, which another processor's last bits can move a little
_PICTURE_SCALE = 0.5


class Recording:
    """Takes a scene's input and time in its place, and writes them down as a test file at `path`.

    The scene must be fresh. It is played through a `SceneTest`, so a replay cannot differ. `source`
    is the demo's name or the path that the scene came from.
    """

    def __init__(self, scene: Scene, source: str, path: Path) -> None:
        self.path = path
        self._source = _relative(scene.files[0], path.parent) if scene.files else source
        self._test, self._debug = SceneTest(scene, path, update=True), scene.debug
        self._steps: list[dict[str, object]] = []
        self._accumulator, self._written_time, self._checkpoints = 0.0, 0.0, 0
        self._pointer = self._recorded_pointer = list(START_POINTER)

    def handle(self, event: pygame.event.Event) -> None:
        """Record a key, a button, the wheel or a move of the pointer, and pass it to the scene."""
        if event.type == pygame.MOUSEMOTION:
            self._pointer = list(event.pos)  # of a frame's many moves, only the last is kept
        elif event.type in (pygame.KEYDOWN, pygame.KEYUP) and event.key >= pygame.K_BACKSPACE:
            self._act("key_down" if event.type == pygame.KEYDOWN else "key_up", key_name(event.key))
        elif event.type == pygame.MOUSEWHEEL:
            self._act("wheel", event.y)
        elif getattr(event, "button", None) in _BUTTON_NAMES and hasattr(event, "pos"):
            self._pointer = list(event.pos)
            action = "button_down" if event.type == pygame.MOUSEBUTTONDOWN else "button_up"
            self._act(action, _BUTTON_NAMES[event.button])

    def update(self, seconds: float) -> None:
        """Let a frame's time pass, but only in whole steps, as it will in the test."""
        dt = self._test.world.dt
        self._accumulator += min(seconds, max(_MAX_FRAME_SECONDS, dt))
        steps = round(self._accumulator / dt)
        self._accumulator -= steps * dt
        if steps:
            self._flush_pointer()
            self._test.wait(steps * dt)

    def checkpoint(self, name: str = "") -> None:
        """Expect what is there now: the count, the status and the picture."""
        self._checkpoints += 1
        scene, name = self._test.scene, name or str(self._checkpoints)
        shown, scene.debug = scene.debug, self._debug
        try:
            self._test.expect_picture(name, scale=_PICTURE_SCALE)
        finally:
            scene.debug = shown
        alive = scene.world.stats.alive
        tolerance = math.ceil(alive * _COUNT_TOLERANCE)
        expect: dict[str, object] = {
            "count": {"min": max(alive - tolerance, 0), "max": alive + tolerance} if alive else 0,
            "picture": {"name": name, "scale": _PICTURE_SCALE},
        }
        self._add_to_step("expect", expect | ({"status": scene.status} if scene.status else {}))

    def finish(self) -> None:
        """Add a last checkpoint, and write the test file."""
        self.checkpoint("end")
        test = {"tuftfx": VERSION, "scene": self._source, "step": self._steps}
        write_atomically(self.path, dumps(test).encode())

    def _flush_pointer(self) -> None:
        if self._pointer != self._recorded_pointer:
            self._recorded_pointer = self._pointer
            self._act("pointer", self._pointer)

    def _act(self, action: str, value: object) -> None:
        self._flush_pointer()
        getattr(self._test, action)(value)
        self._add_to_step(action, value)

    def _add_to_step(self, key: str, value: object) -> None:
        """Add a key to the last step, or to a new one if time has passed or order would be lost."""
        time = round(self._test.time, 1 + math.ceil(-math.log10(self._test.world.dt)))
        if time != self._written_time:
            self._steps.append({"at": time})
        elif not self._steps or not self._steps[-1].keys().isdisjoint((key, "expect")):
            self._steps.append({})
        self._steps[-1][key], self._written_time = value, time


def _relative(path: Path, folder: Path) -> str:
    with contextlib.suppress(ValueError):  # there is no way from one of Windows' drives to another
        path = Path(os.path.relpath(path, folder))
    return path.as_posix() if path.suffix else f"./{path.as_posix()}"
